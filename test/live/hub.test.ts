import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { LocalCluster, status, teardown, verify } from 'crosswave';
import { load } from 'js-yaml';
import { expect, onTestFinished, test } from 'vitest';
import { createPilot } from '../../apps/pilot';
import { tempFolder } from '../support/files';
import { KINDS, startStandIn } from './stand-in';
import { Install } from './support/install';
import { APPLICATION, type Rig, startRig } from './support/rig';

/** One kubeconfig, with a context for each rig. */
function kubeconfigOf(rigs: Record<string, Rig>) {
  const config = { contexts: [] as object[], clusters: [] as object[], users: [] as object[] };
  for (const [name, rig] of Object.entries(rigs)) {
    const { clusters, users } = load(readFileSync(rig.kubeconfig, 'utf8')) as any;
    config.contexts.push({ name, context: { cluster: name, user: name } });
    config.clusters.push({ ...clusters[0], name });
    config.users.push({ ...users[0], name });
  }
  return join(tempFolder({ config: JSON.stringify(config) }), 'config');
}

async function started(argocd: boolean) {
  const rig = await startRig({ argocd });
  onTestFinished(() => rig.stop());
  return rig;
}

test('one Argo CD installs two API servers, each in order, and a broken cluster holds up no other', async () => {
  const outdir = tempFolder();
  const platform = createPilot({ delivery: 'argocd-hub', monitoring: false });
  // The hub is never told of this one. Its name sorts first.
  new LocalCluster(platform, 'absent', { environment: 'dev' });
  platform.synth({ outdir });
  const [hub, spoke] = [await started(true), await started(false)];
  await hub.commit(outdir);

  const installOn = async (rig: Rig, cluster: string) => {
    await hub.addCluster(cluster, rig);
    const watch = new Install(hub, undefined!, cluster).charts.flatMap(({ objects }) => objects);
    // Longer than the 2 s that Argo CD leaves between waves, so that a gate that does not hold is seen.
    const standIn = await startStandIn(rig.api, { watch, delay: 3000 });
    onTestFinished(() => standIn.stop());
    return new Install(hub, standIn, cluster);
  };
  const [eks, gke] = [await installOn(spoke, 'pilot-eks'), await installOn(hub, 'pilot-gke')];
  gke.standIn.faults.unhealthyPackage = ({ kind }) => kind === 'Provider';

  const bootstrap = join(hub.repo, 'dist/_hub/bootstrap');
  await hub.kubectl(
    '-n=argocd',
    'patch',
    'cm/argocd-cm',
    '--type=merge',
    `--patch-file=${bootstrap}/argocd-cm.patch.yaml`,
  );
  const files = ['appproject', 'application'].map((kind) => `-f=${bootstrap}/${kind}_argocd_acme.hub--root.yaml`);
  await hub.kubectl('apply', '--server-side', ...files);

  await eks.settled();
  expect(eks.outOfOrder()).toEqual([]);
  const packagesOn = async (rig: Rig) => (await rig.api.list(KINDS.provider)).map(({ spec }) => spec.package).join();
  expect(await packagesOn(spoke)).toMatch(/^(?!.*gcp).*aws/);
  expect(await packagesOn(hub)).toMatch(/^(?!.*aws).*gcp/);
  expect(await hub.api.list(KINDS.definition)).toEqual([]);

  const options = { kubeconfig: kubeconfigOf({ hub, spoke }), dist: outdir, hubContext: 'hub', timeoutSeconds: 60 };
  const ofEks = { ...options, context: 'spoke', cluster: 'pilot-eks' };
  expect(await status({ ...options, context: 'hub', cluster: 'pilot-gke' })).toMatchObject({
    ready: false,
    blocker: { rule: 'status/package-unhealthy' },
  });
  expect(await status(ofEks)).toMatchObject({ ready: true, findings: [], undeclared: [], leftovers: [] });
  await expect(verify({ ...ofEks, context: 'hub' })).rejects.toThrow('installed by acme.pilot-gke.core');

  delete gke.standIn.faults.unhealthyPackage;
  await gke.settled();
  expect(gke.outOfOrder()).toEqual([]);

  const confirm = () => 'pilot-eks';
  const { findings } = await teardown({ ...ofEks, confirm });
  expect(findings.map(({ object }) => object!.name)).toEqual(['acme.env--dev', 'acme.hub--root']);
  for (const { object } of findings.toReversed()) {
    await hub.api.patch({ ...object!, ...APPLICATION }, { spec: { syncPolicy: { automated: null } } });
  }
  expect(await teardown({ ...ofEks, confirm })).toMatchObject({ executed: true, findings: [] });
  expect(await packagesOn(spoke)).toBe('');
  expect((await hub.applications()).filter(({ metadata }) => metadata.name.includes('pilot-eks'))).toEqual([]);
  expect(await packagesOn(hub)).toContain('gcp');
});
