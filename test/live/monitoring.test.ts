import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, expect, test } from 'vitest';
import { createPilot } from '../../apps/pilot';
import { tempFolder } from '../support/files';
import { type Install, prepareInstall } from './support/install';

// The script in Argo CD's manual: it would make the root wait for any child that lacks our label.
const COPY_HEALTH = 'return ((obj.status or {}).health or { status = "Progressing" })';

let install: Install;
afterAll(() => install?.stop());

test('a cluster without the Prometheus operator converges', async () => {
  const dist = tempFolder();
  createPilot({ otherApplicationsHealth: COPY_HEALTH }).synth({ outdir: dist });
  install = await prepareInstall('pilot-eks', { dist, prometheusOperator: false });
  // By the commands in its README, which end only once the root is done.
  const commands = readFileSync(join(install.folder, 'README.md'), 'utf8').match(/(?<=^ +)kubectl .*/gm)!;
  const env = { ...process.env, ...install.rig.env };
  await promisify(execFile)('bash', ['-ec', commands.join('\n')], { cwd: install.folder, env, timeout: 500_000 });

  const monitoring = install.chart('monitoring');
  await install.waitFor('the monitoring Application to miss its CRDs', async () => {
    const operation = (await install.rig.api.find(monitoring.application))?.status?.operationState;
    return operation?.retryCount > 0 && operation.message.includes('monitoring.coreos.com');
  });
  const others = install.charts.filter((chart) => chart !== monitoring).map(({ application }) => application);
  await install.settled(undefined, [install.root, ...others]);
  await install.rig.api.get(monitoring.objects.find(({ kind }) => kind === 'ConfigMap')!);
});

test('once the operator comes, the monitors and the rules follow unaided', async () => {
  await install.rig.installCrds('prometheus-operator');
  await install.settled();
  const { objects } = install.chart('monitoring');
  expect(objects.map(({ kind }) => kind).sort()).toEqual(['ConfigMap', 'PodMonitor', 'PodMonitor', 'PrometheusRule']);
  for (const object of objects) expect(await install.rig.api.get(object)).toMatchObject(object);
});
