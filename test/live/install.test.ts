import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ApiObject } from 'cdk8s';
import { type Cluster, Tenant } from 'crosswave';
import { SubnetGroup } from 'crosswave/aws/rds';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createPilot } from '../../apps/pilot';
import { ProviderConfig as DummyConfig } from '../../imports/dummy.upbound.io';
import { Robot } from '../../imports/iam.dummy.upbound.io';
import { identityOf } from '../../src/base/manifest/object';
import { toYaml } from '../../src/base/manifest/write-yaml';
import { crd, GROUP } from '../codegen/fixtures';
import { writeFiles } from '../support/files';
import { KINDS, REFUSALS } from './stand-in';
import { hasSeen, prepareInstall, type Install } from './support/install';
import { APPLICATION, type Live } from './support/rig';

// Three rigs run side by side, since they mostly wait. On each, the tests run in turn and build on one another.
const SIDE_BY_SIDE = { concurrent: true };
const IN_TURN = { concurrent: false };

/** Longer than the 2 s that Argo CD leaves between waves, so that a gate that does not hold is seen. */
const DELAY = 3000;

const scratch = mkdtempSync(join(tmpdir(), 'crosswave-'));
afterAll(() => rmSync(scratch, { recursive: true }));

function newFolder(files: Record<string, string> = {}) {
  const folder = mkdtempSync(join(scratch, 'case-'));
  writeFiles(folder, files);
  return folder;
}

/** The pilot's output, with changes to one cluster. */
function pilotWith(name: string, ...changes: ((cluster: Cluster) => unknown)[]) {
  const platform = createPilot();
  for (const change of changes) change(platform.node.findChild(name) as Cluster);
  const outdir = newFolder();
  platform.synth({ outdir });
  return outdir;
}

const objectsOf = (install: Install) => install.charts.flatMap((chart) => chart.objects);

async function expectInstalledInOrder(install: Install) {
  await install.settled();
  await install.waitFor('every object to be there and healthy', () =>
    objectsOf(install).every((object) => install.doneAt(object) < Infinity),
  );
  expectInOrder(install);
}

function expectInOrder(install: Install) {
  expect(install.outOfOrder()).toEqual([]);
}

/** A new kind has no health check until argocd-cm is patched again, so its Application may be Healthy first. */
function expectCreated(install: Install, kind: string) {
  return install.waitFor(`the cloud to create a ${kind}`, () =>
    install.standIn.cloud.writes.some(({ verb, type }) => verb === 'create' && type.includes(kind)),
  );
}

/** The files themselves go to kubectl, so that Kubernetes' own YAML reader is tested too. */
async function expectAccepted(install: Install) {
  const applyStrictly = (...files: unknown[]) =>
    install.rig.kubectl(
      ...['apply', '--server-side', '--force-conflicts', '--dry-run=server', '--validate=strict', '--output=name'],
      ...[...new Set(files)].map((file) => `--filename=${file}`),
    );
  const manifests = install.manifests();
  const accepted = await applyStrictly(...manifests.map(({ file }) => file));
  expect(accepted.trim().split('\n')).toHaveLength(manifests.length);

  const provider = manifests.find(({ object }) => object.kind === 'Provider')!.object as Live;
  const typo = newFolder({ 'typo.yaml': toYaml({ ...provider, spec: { ...provider.spec, pakage: 'x' } }) });
  await expect(applyStrictly(typo)).rejects.toThrow(/pakage/);
}

/** Waits until the root's sync has met this chart, found it Degraded and begun to try again. */
async function expectHeldAt(install: Install, folder: string, heldBack: string[]) {
  const { name } = install.chart(folder).application.metadata;
  await install.waitFor(`the root to fail on ${folder}`, async () => {
    const { operationState, resources } = (await install.rig.api.get(install.root)).status;
    const { health } = resources.find((each: any) => each.kind === 'Application' && each.name === name);
    return health.status === 'Degraded' && operationState.retryCount > 0;
  });
  for (const later of heldBack) expect(await install.rig.api.find(install.chart(later).application)).toBeUndefined();
}

describe('pilot-eks', SIDE_BY_SIDE, () => {
  let install: Install;
  beforeAll(async () => {
    const faults = { unhealthyPackage: (pkg: Live) => pkg.kind === 'Provider', unauthenticated: () => true };
    install = await prepareInstall('pilot-eks', { delay: 500, faults });
    await install.bootstrap();
  });
  afterAll(() => install?.stop());

  test('a provider that stays unhealthy holds back the configs and the compositions', IN_TURN, async () => {
    await expectHeldAt(install, 'providers', ['provider-configs', 'compositions']);
  });

  test("a probe that cannot authenticate holds back the compositions, with the cloud's error", IN_TURN, async () => {
    install.standIn.faults.unhealthyPackage = undefined;
    await install.waitFor("the cloud's error to show in Argo CD", async () => {
      const { resources } = (await install.rig.api.get(install.chart('provider-configs').application)).status;
      return resources.some(
        ({ health }: any) => health?.status === 'Degraded' && health.message.includes(REFUSALS.aws),
      );
    });
    await expectHeldAt(install, 'provider-configs', ['compositions']);
  });

  test('once they recover, the install finishes unaided and in order', IN_TURN, async () => {
    install.standIn.faults.unauthenticated = undefined;
    await expectInstalledInOrder(install);
  });

  test('the API server accepts every object under strict field validation', IN_TURN, () => expectAccepted(install));

  const addSubnets = (cluster: Cluster) =>
    new SubnetGroup(cluster.resources, 'subnets', { forProvider: { region: 'eu-central-1', subnetIds: ['subnet-1'] } });
  const addTenant = (cluster: Cluster) => new Tenant(cluster, 'latecomer', { synthetic: true });

  test('one commit that adds a provider and its first use converges by retry', IN_TURN, async () => {
    const { standIn, rig } = install;
    const isNewProvider = (object: Live) => object.kind === 'Provider' && object.spec.package.includes('-rds:');
    expect(objectsOf(install).filter(isNewProvider)).toEqual([]);

    standIn.faults.ignore = isNewProvider;
    const revision = await install.push(pilotWith('pilot-eks', addSubnets));
    await install.waitFor('the first use to fail', async () => {
      const { operationState } = (await rig.api.get(install.chart('resources').application)).status;
      return (
        operationState.retryCount > 0 &&
        /could not find|no matches for kind|failed to discover/.test(operationState.message)
      );
    });
    standIn.faults.ignore = undefined;
    await install.settled(revision);
    await expectCreated(install, 'SubnetGroup.rds.aws');
  });

  test('what leaves Git stays in the cluster, and blocks no later sync', IN_TURN, async () => {
    const { standIn, rig } = install;
    const before = objectsOf(install);
    const revision = await install.push(pilotWith('pilot-eks'));
    const remaining = new Set(objectsOf(install).map(identityOf));
    const leftovers = before.filter((object) => !remaining.has(identityOf(object)));
    expect(leftovers.map(({ kind }) => kind)).toEqual(expect.arrayContaining(['Provider', 'SubnetGroup']));
    await install.waitFor('Argo CD to see the leftovers', async () => {
      const providers = await rig.api.get(install.chart('providers').application);
      const idle = (await rig.applications()).every((app) => hasSeen(app, revision) && !app.operation);
      return idle && providers.status.resources.some((resource: any) => resource.requiresPruning);
    });

    // The root must pass the providers' gate to reach a new tenant.
    await install.push(pilotWith('pilot-eks', addTenant));
    await install.settled(undefined, [install.chart('tenants/latecomer').application]);
    for (const object of leftovers) expect((await rig.api.get(object)).metadata.deletionTimestamp).toBeUndefined();
    expect(standIn.timeline.deleted()).toEqual([]);
  });
});

describe('pilot-gke', SIDE_BY_SIDE, () => {
  let install: Install;
  beforeAll(async () => {
    install = await prepareInstall('pilot-gke', { delay: DELAY });
    await install.bootstrap();
  });
  afterAll(() => install?.stop());

  test('installs in order, and ends Synced and Healthy', IN_TURN, async () => {
    await expectInstalledInOrder(install);
  });

  test('activates only what the output names', IN_TURN, async () => {
    const policies = objectsOf(install).filter(({ kind }) => kind === KINDS.activationPolicy.kind);
    const live = await install.rig.api.list(KINDS.activationPolicy);
    expect(live.map(identityOf).sort()).toEqual(policies.map(identityOf).sort());
  });

  test('the API server accepts every object under strict field validation', IN_TURN, () => expectAccepted(install));

  test('a provider with no cloud identity, and a kind of unknown scope, install from one commit', IN_TURN, async () => {
    const definition = crd('Issuer');
    await install.rig.installCrds({ ...definition, spec: { ...definition.spec, scope: 'Cluster' } });
    const output = pilotWith('pilot-gke', ({ providerConfigs, resources }) => {
      new DummyConfig(providerConfigs, 'platform', { spec: { endpoint: 'http://dummy.crossplane-system.svc' } });
      new Robot(resources, 'robot', { forProvider: { color: 'blue' } });
      new ApiObject(resources, 'issuer', { apiVersion: `${GROUP}/v1`, kind: 'Issuer' });
    });
    await install.settled(await install.push(output));
    await expectCreated(install, 'Robot');
    await install.rig.api.get({ apiVersion: `${GROUP}/v1`, kind: 'Issuer', metadata: { name: 'issuer' } });
  });

  test('a hand edit is reverted', IN_TURN, async () => {
    const { api } = install.rig;
    const pkg = objectsOf(install).find(({ kind }) => kind === 'Function')!;
    await api.patch(pkg, { spec: { package: 'registry.example.com/x/by-hand:v0.0.1' } });
    await install.waitFor('the edit to be undone', async () => (await api.get(pkg)).spec.package === pkg.spec.package);
    await install.settled();
  });

  test("somebody else's app-of-apps is not gated", IN_TURN, async () => {
    const { rig, root } = install;
    const { repoURL } = root.spec.source;
    const app = (name: string, path: string, wave: string) => ({
      ...APPLICATION,
      metadata: { name, namespace: 'argocd', annotations: { 'argocd.argoproj.io/sync-wave': wave } },
      spec: {
        project: 'default',
        source: { repoURL, path },
        destination: root.spec.destination,
        syncPolicy: { automated: {} },
      },
    });
    // Our gate would never let the first one pass.
    const [first, second] = [app('broken', 'missing', '0'), app('after-broken', 'missing', '1')];
    await rig.commit(newFolder({ 'first.yaml': toYaml(first), 'second.yaml': toYaml(second) }), 'theirs');
    const theirs = app('theirs', 'theirs', '0');
    await rig.api.apply(theirs);
    await rig.refresh();
    await install.settled(undefined, [theirs]);
    await rig.api.get(second);
  });

  test('deleting an Application deletes nothing, even with cascade', IN_TURN, async () => {
    const { rig, standIn, root } = install;
    const children = install.charts.map((chart) => chart.application);
    const cascade = async (apps: Live[]) => {
      // Argo CD's UI and CLI cascade by adding this finalizer. It goes only when they have deleted all that they will.
      const metadata = { finalizers: ['resources-finalizer.argocd.argoproj.io'] };
      for (const app of apps) {
        await rig.api.patch(app, { metadata });
        await rig.api.delete(app);
      }
      for (const app of apps)
        await install.waitFor(`${app.metadata.name} to go`, async () => !(await rig.api.find(app)));
    };
    for (const app of [root, ...children]) expect((await rig.api.get(app)).metadata.finalizers).toBeUndefined();

    await cascade([root]);
    for (const app of children) expect((await rig.api.get(app)).metadata.deletionTimestamp).toBeUndefined();
    await cascade(children);
    for (const object of objectsOf(install)) {
      expect((await rig.api.get(object)).metadata.deletionTimestamp, identityOf(object)).toBeUndefined();
    }
    expect(standIn.cloud.writes.filter(({ verb }) => verb === 'delete')).toEqual([]);
  });
});

describe('without the health checks', SIDE_BY_SIDE, () => {
  test('the test of order fails: a probe that cannot authenticate holds nothing back', async ({ onTestFinished }) => {
    const install = await prepareInstall('pilot-eks', { delay: 500, faults: { unauthenticated: () => true } });
    onTestFinished(() => install.stop());
    await install.bootstrap({ healthChecks: false });

    const definition = install.chart('compositions').objects.find(({ kind }) => kind === KINDS.definition.kind)!;
    await install.waitFor('an XRD to be created', () => install.standIn.timeline.of(definition));
    expect(() => expectInOrder(install)).toThrow();
    expect(install.outOfOrder()).toContainEqual(expect.stringMatching(/^compositions: CompositeResourceDefinition /));
  });
});
