// component-operator itself cannot run here. Its part is played by `operate`, from the operator's source.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { status, teardown } from 'crosswave';
import { loadAll } from 'js-yaml';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createPilot } from '../../apps/pilot';
import { groupOf, identityOf } from '../../src/base/manifest/object';
import { readManifestsOrThrow } from '../../src/base/manifest/read';
import { synthExample } from '../support/examples';
import { readFiles, tempFolder, writeFiles } from '../support/files';
import { runOracle } from './oracle/oracle';
import { KINDS, type StandIn, startStandIn } from './stand-in';
import { isTrue, type Live, type Rig, rigTool, sharedPath, startRig } from './support/rig';

const COMPONENT = { apiVersion: 'core.cs.sap.com/v1alpha1', kind: 'Component' };
const PREFIX = 'component-operator.cs.sap.com/';

let rig: Rig;
let standIn: StandIn;
beforeAll(async () => {
  rig = await startRig({ crds: ['component-operator', 'source-controller'] });
  await rig.installCrds(
    ...objectsIn(sharedPath('crds/argo-cd@v3.4.3')).filter(({ spec }) => spec.names.kind !== 'ApplicationSet'),
  );
  for (const name of ['flux-system', 'argocd'])
    await rig.api.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
  standIn = await startStandIn(rig.api, { installed: true });
});
afterAll(async () => {
  await standIn?.stop();
  await rig?.stop();
});

const objectsIn = (folder: string) => readManifestsOrThrow([folder]).map(({ object }) => object as Live);
const orderOf = ({ metadata }: Live) => Number(metadata.annotations?.[`${PREFIX}apply-order`] ?? 0);

/** Applies a Component's objects in their order, waits as their hints say, and reports. */
async function operate(component: Live, objects: Live[]) {
  const annotations = { [`${PREFIX}owner-id`]: `operator/flux-system/${component.metadata.name}` };
  for (const object of objects.toSorted((a, b) => orderOf(a) - orderOf(b))) {
    const metadata = { ...object.metadata, annotations: { ...object.metadata.annotations, ...annotations } };
    await rig.waitFor(`${object.kind} to be accepted`, () => rig.api.apply({ ...object, metadata }));
    const hint: string = object.metadata.annotations?.[`${PREFIX}status-hint`] ?? '';
    for (const type of hint.replace('has-ready-condition', 'Ready').match(/[A-Z]\w+/g) ?? []) {
      await rig.waitFor(`${object.kind} to be ${type}`, async () => isTrue(await rig.api.get(object), type), standIn);
    }
  }
  const policies = {
    adoptionPolicy: 'IfUnowned',
    deletePolicy: 'Orphan',
    reconcilePolicy: 'Once',
    updatePolicy: 'SsaOverride',
  };
  const inventory = objects.map((object) => ({
    ...{ group: groupOf(object), version: object.apiVersion.split('/').at(-1), kind: object.kind },
    ...{ name: object.metadata.name, namespace: object.metadata.namespace, phase: 'Ready' },
    ...{ ...policies, applyOrder: 0, deleteOrder: 0, digest: 'x' },
  }));
  const conditions = [{ type: 'Ready', status: 'True' }];
  await rig.api.patchStatus(component, { observedGeneration: 1, state: 'Ready', conditions, inventory });
}

test('the example for kind is accepted, installs, shows in status and is torn down', async () => {
  const { result, objects } = await synthExample('../kind.ts');
  const folder = join(result.outdir, 'kind-flux');
  const options = { kubeconfig: rig.kubeconfig, dist: result.outdir, cluster: 'kind-flux', timeoutSeconds: 60 };
  const operateOn = async (part: string, from = part) => {
    const component = await rig.api.get({
      ...COMPONENT,
      namespace: 'flux-system',
      name: `demo.kind-flux${part && `.${part}`}`,
    });
    await operate(component, component.spec.sourceRef.fluxHelmChart ? [] : objectsIn(join(folder, from)));
  };
  await rig.kubectl('apply', '--server-side', '--validate=strict', `-f=${folder}/bootstrap/`);
  await operateOn('', 'apps');
  for (const part of ['core', 'crossplane']) await operateOn(part);

  expect(await status(options)).toMatchObject({
    ready: false,
    blocker: { object: { name: 'demo.kind-flux.providers' } },
  });
  const parts = ['providers', 'provider-configs', 'compositions', 'resources'];
  for (const part of parts) await operateOn(part);
  const { charts, ...rest } = await status(options);
  expect(charts.map(({ name }) => name)).toEqual(['core', 'crossplane', ...parts]);
  expect(rest).toMatchObject({
    ready: true,
    findings: [],
    undeclared: [],
    resources: [{ object: { kind: 'Robot' }, ready: true }],
  });

  const root = { ...COMPONENT, namespace: 'flux-system', name: 'demo.kind-flux' };
  await rig.kubectl(
    'patch',
    'component',
    root.name,
    '-n',
    root.namespace,
    '--type=merge',
    '-p={"spec":{"suspend":true}}',
  );
  expect((await status(options)).findings).toContainEqual(
    expect.objectContaining({ rule: 'status/not-healing', object: root }),
  );
  await rig.kubectl(
    'patch',
    'component',
    root.name,
    '-n',
    root.namespace,
    '--type=merge',
    '-p={"spec":{"suspend":null}}',
  );

  // Those of the other two targets too.
  for (const object of objects) await rig.api.apply(object as Live, { dryRun: true });
  expect(objects.map(({ kind }) => kind)).toEqual(expect.arrayContaining(['Application', 'Blueprint', 'HelmChart']));

  const done = await teardown({ ...options, confirm: () => 'kind-flux' });
  expect(done).toMatchObject({ executed: true, findings: [], destroyed: [{ object: { kind: 'Robot' } }] });
  expect(done.steps[0]).toMatchObject({ action: 'pause', objects: { length: 7 } });
  expect([...standIn.cloud.resources.keys()]).toEqual([]);
  const sources = ['GitRepository', 'HelmChart', 'HelmRepository'].map((kind) => ({
    apiVersion: 'source.toolkit.fluxcd.io/v1',
    kind,
  }));
  for (const kind of [COMPONENT, KINDS.provider, ...sources]) expect(await rig.api.list(kind)).toEqual([]);
  expect((await status({ ...options, cluster: undefined })).findings).toMatchObject([{ rule: 'status/no-platform' }]);
});

test('Compositions come through kustomize unchanged, and would not come through Go’s templates', async () => {
  const outdir = tempFolder();
  createPilot({ delivery: 'component-operator' }).synth({ outdir, clusters: ['pilot-eks'] });
  const folder = join(outdir, 'pilot-eks/compositions');
  const written = objectsIn(folder);
  const resources = readdirSync(folder).filter((file) => !file.startsWith('.'));
  const [, suffix] = /^templateSuffix: (.+)/m.exec(readFileSync(join(folder, '.component-config.yaml'), 'utf8'))!;
  expect(resources.filter((file) => file.endsWith(suffix))).toEqual([]);

  writeFiles(folder, { 'kustomization.yaml': JSON.stringify({ resources }) });
  const byIdentity = (objects: any[]) => Object.fromEntries(objects.map((object) => [identityOf(object), object]));
  expect(byIdentity(loadAll(await rigTool('kustomize', 'build', folder)))).toEqual(byIdentity(written));

  const template = readFiles(folder)['composition_iamroles.platform.acme.io.yaml'];
  const [[answer]] = runOracle([{ template, inputs: [{}] }]);
  expect(answer.text).not.toBe(template);
});
