import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { afterAll, beforeAll, expect, test } from 'vitest';
import type { Migration } from '../../src/analysis/migrate';
import { planClusterRetirement } from '../../src/analysis/migrate/retire';
import { render } from '../../src/analysis/render';
import { crdsOfXrd } from '../../src/analysis/schema/definition';
import {
  AWS_SECRET,
  bucket,
  claim,
  composition,
  keyedConfig,
  keySecret,
  migrated,
  objectsOf,
  provider,
} from '../analysis/migrate/support';
import { STORE_FIELDS, storeResources, XR, xrd } from '../analysis/migrate/support';
import { crosswave } from '../support/cli';
import { tempFolder } from '../support/files';
import { KINDS, type StandIn, startStandIn } from './stand-in';
import { ignoring, isTrue, type Live, type Rig, startRig } from './support/rig';

// The stand-in has no claims and no legacy XRs, so the test makes the old XR and applies what it composes. The tests
// build on one another.

const POD = {
  args: ['--debug'],
  podSecurityContext: { fsGroup: 2000 },
  nodeSelector: { pool: 'system' },
  env: [{ name: 'A', value: 'b' }],
};
const CONTROLLER_CONFIG = {
  apiVersion: 'pkg.crossplane.io/v1alpha1',
  kind: 'ControllerConfig',
  metadata: { name: 'aws' },
  spec: POD,
};
const CLAIM = claim('invoices', { name: 'acme-invoices' });
// No webhook converts here, so an old resource must have the shape in which it is stored.
const [BUCKET, { base }] = storeResources();
const forProvider = { ...base.spec.forProvider, versioningConfiguration: { status: 'Enabled' } };
const VERSIONING = {
  name: 'versioning',
  base: { ...base, apiVersion: 's3.aws.upbound.io/v1beta2', spec: { ...base.spec, forProvider } },
};
const V1 = [
  CONTROLLER_CONFIG,
  provider('s3', 'upbound/provider-aws-s3:v1.1.0', { controllerConfigRef: { name: 'aws' } }),
  {
    ...KINDS.activationPolicy,
    metadata: { name: 'aws' },
    spec: { activate: ['buckets.s3.aws.upbound.io', 'bucketversionings.s3.aws.upbound.io'] },
  },
  keyedConfig('platform'),
  xrd(STORE_FIELDS),
  composition([BUCKET, VERSIONING]),
  bucket({}, { name: 'logs' }),
  CLAIM,
];
const KINDS_IN_CLOUD = ['Bucket', 'BucketVersioning'];

let rig: Rig;
let standIn: StandIn;
let kubeconfig: any;
let oldXr: Live;

beforeAll(async () => {
  rig = await startRig();
  kubeconfig = load(readFileSync(rig.kubeconfig, 'utf8'));
  standIn = await startStandIn(rig.api, { installed: true, faults: { ignore: ({ kind }) => kind === XR.kind } });
  await rig.api.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'team-a' } });
  await rig.installCrds(crdsOfXrd(xrd(STORE_FIELDS))[1] as any);
});
afterAll(async () => {
  await standIn?.stop();
  await rig?.stop();
});

const until = <T>(what: string, probe: () => Promise<T>) =>
  rig.waitFor(what, probe, { timeout: 240, explain: standIn.explain });
/** A kind is served only some time after what brings it. */
const apply = (object: any) => until(`${object.kind} to be accepted`, () => rig.api.apply(object));

async function managed(group: string) {
  const lists = KINDS_IN_CLOUD.map((kind) => rig.api.list({ apiVersion: `${group}/v1beta1`, kind }));
  return (await Promise.all(lists)).flat();
}

function settled(group: string, holds: (resource: Live) => boolean = () => true) {
  return until(`the resources of ${group} to settle`, async () => {
    const all = await managed(group);
    return all.length === 3 && all.every((each) => isTrue(each, 'Ready') && isTrue(each, 'Synced') && holds(each));
  });
}

async function commit(result: Migration['result']) {
  const from = objectsOf({ result });
  for (const object of from) await apply(object);
  if (!from.some(({ apiVersion }) => apiVersion === CLAIM.apiVersion)) return;
  const claimRef = { apiVersion: CLAIM.apiVersion, kind: CLAIM.kind, ...CLAIM.metadata };
  oldXr ??= await apply({ ...XR, metadata: { name: 'invoices-x7k2p' }, spec: { ...CLAIM.spec, claimRef } });
  for (const resource of Object.values(render({ xr: oldXr, from }).resources)) await apply(resource);
}

test('the API server refuses the v1 manifests, and accepts what migrate makes of them', async () => {
  await expect(rig.api.apply(V1[1], { dryRun: true })).rejects.toThrow('controllerConfigRef');
  await expect(rig.api.apply(composition(storeResources()), { dryRun: true })).rejects.toThrow('resources');
  await commit((await migrated(V1)).result);
  await settled('s3.aws.upbound.io');
  expect(standIn.cloud.resources.size).toBe(3);
});

test('--retire finds the old objects and the key, in commands that kubectl takes, and changes nothing', async () => {
  const secret = await rig.api.apply(keySecret());
  const context = kubeconfig['current-context'];
  const { code, stdout } = await crosswave(['migrate', '--retire', '--context', context, '--format', 'json'], {
    env: rig.env,
  });
  const { leftovers, keys, order } = JSON.parse(stdout);
  expect(code).toBe(0);
  expect(stdout).not.toContain(AWS_SECRET);
  expect(keys).toMatchObject([{ id: 'AKIAEXAMPLE', inFiles: false, usedBy: [{ name: 'platform' }] }]);
  expect(
    leftovers
      .find(({ object }) => object.kind === 'ProviderConfig')
      .usedBy.map(({ kind }) => kind)
      .sort(),
  ).toEqual(['Bucket', 'Bucket', 'BucketVersioning', 'Composition']);
  const commands: string[] = order.flatMap((step) => step.commands).filter((command) => command.startsWith('kubectl'));
  expect(commands.map((command) => command.split('/').at(-1))).toEqual([
    'invoices',
    'logs',
    'xstores.platform.acme.io',
    'store',
    'platform',
    's3',
    'keys',
  ]);
  for (const command of commands) await rig.kubectl(...command.split(' ').slice(1), '--dry-run=server');
  expect(await rig.api.get(secret)).toEqual(secret);

  const [admin] = kubeconfig.users;
  const limited = { ...kubeconfig, users: [{ ...admin, user: { ...admin.user, as: 'nobody' } }] };
  const { unread } = await planClusterRetirement({
    kubeconfig: join(tempFolder({ config: JSON.stringify(limited) }), 'config'),
  });
  expect(unread).toContainEqual(expect.stringMatching(/secrets with 403/));
});

test('each step of the hand-over is accepted, and no cloud resource is made or deleted', async () => {
  const { cloud } = standIn;
  const [before, written] = [[...cloud.resources.keys()], cloud.writes.length];
  const migration = await migrated(V1, {
    namespaced: true,
    kubeconfig: rig.kubeconfig,
    context: kubeconfig['current-context'],
  });
  expect(migration.complete).toBe(true);
  const tree = (step: string) => migration.steps.find(({ name }) => name === step)!.tree;
  const observes = ({ spec }: Live) => spec.managementPolicies.join() === 'Observe';

  await commit(tree('upgrade-providers'));
  await commit(tree('keep'));
  await settled('s3.aws.upbound.io', observes);
  await commit(tree('adopt'));
  await settled('s3.aws.m.upbound.io', observes);
  expect(cloud.writes.slice(written)).toEqual([]);
  await commit(tree('take-control'));
  await settled('s3.aws.m.upbound.io', (resource) => !observes(resource));
  await commit(tree('remove-old'));
  for (const object of [CLAIM, oldXr, ...(await managed('s3.aws.upbound.io'))])
    await rig.api.delete(object).catch(ignoring(404));
  await until('the old resources to go', async () => (await managed('s3.aws.upbound.io')).length === 0);

  await settled('s3.aws.m.upbound.io');
  expect([...cloud.resources.keys()]).toEqual(before);
  expect(cloud.writes.slice(written).filter(({ verb }) => verb !== 'update')).toEqual([]);
});

test('a block that was a list of one item is accepted in its new shape', async () => {
  const from = objectsOf(
    await migrated([xrd(STORE_FIELDS), composition(storeResources()), CLAIM], { namespaced: true }),
  );
  const xr = await rig.api.get(from.find(({ kind }) => kind === CLAIM.kind));
  for (const object of from) await rig.api.apply(object, { dryRun: true });
  const { versioning } = render({ xr, from }).resources as any;
  const accepted = await rig.api.apply(versioning, { dryRun: true });
  expect(accepted.spec.forProvider.versioningConfiguration).toEqual({ status: 'Enabled' });
});
