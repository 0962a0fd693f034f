import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { type Action, type Plan, plan } from '../../src/analysis/plan';
import { application, bucket, claim, composed, composition, config, filesOf } from '../analysis/plan/fixtures';
import { LOGS, namespace, NEVER_PRUNE, pipeline, pkg, RETAIN, SHARDS } from '../analysis/plan/fixtures';
import { templateStep, when, xrd } from '../analysis/plan/fixtures';
import { writeFiles } from '../support/files';
import { KINDS, startStandIn, type StandIn } from './stand-in';
import { hasSeen } from './support/install';
import { APPLICATION, type Rig, startRig } from './support/rig';

// Every scenario is in one pair of commits, and is known by the names of its buckets in the cloud.

const PRUNING = { prune: true };
const ROOT = application('apps', PRUNING);
const BUCKET = { apiVersion: 's3.aws.m.upbound.io/v1beta1', kind: 'Bucket' };

const ENVIRONMENT = {
  apiVersion: 'apiextensions.crossplane.io/v1beta1',
  kind: 'EnvironmentConfig',
  metadata: { name: 'outside-git' },
  data: { old: true, new: false },
};

/** What it composes depends on an object that only the cluster has. */
function hidden(key: string) {
  const spec = { environmentConfigs: [{ type: 'Reference', ref: { name: ENVIRONMENT.metadata.name } }] };
  const input = { apiVersion: 'environmentconfigs.fn.crossplane.io/v1beta1', kind: 'Input', spec };
  const template = when(`index .context "apiextensions.crossplane.io/environment" "${key}"`, composed('data'));
  const load = { step: 'load', functionRef: { name: 'function-environment-configs' }, input };
  return pipeline([load, templateStep(template)], 'Hidden');
}

function version(isBase: boolean) {
  const pick = <T>(base: T, head: T) => (isBase ? base : head);
  const onlyInBase = (...objects: object[]) => pick(objects, []);
  const store = composed('data', { tag: pick('a', 'b') }) + composed('archive', { retain: true }) + LOGS + SHARDS;
  return {
    'prod/root.yaml': [ROOT],
    'prod/apps/all.yaml': [
      ...['platform', 'pruned', 'emptied', 'lost', 'donor'].map((folder) => application(folder, PRUNING)),
      application('kept'),
      ...onlyInBase(application('cascading', { cascade: true }), application('dropped', PRUNING)),
    ],
    'prod/platform/all.yaml': [
      xrd('Store', { cache: { type: 'boolean', default: pick(true, false) } }),
      composition(store + when('and $xr.spec.cache (eq $xr.metadata.name "defaulted")', composed('cache'))),
      xrd('Site'),
      composition(pick(composed('old') + composed('extra'), composed('new')), 'Site'),
      xrd('Hidden'),
      hidden(pick('old', 'new')),
      ...onlyInBase(xrd('Retired'), namespace('closing')),
      composition(composed('data'), 'Retired'),
    ],
    'prod/pruned/all.yaml': [
      claim('switched', { logs: pick(true, false) }),
      claim('looped', { shards: pick(['a', 'b'], ['a', 'c']) }),
      claim('defaulted'),
      claim('site', {}, { kind: 'Site' }),
      claim('hidden', {}, { kind: 'Hidden' }),
      ...onlyInBase(claim('unclaimed'), bucket('removed'), bucket('retained', { managementPolicies: RETAIN })),
      ...onlyInBase(bucket('annotated', { annotations: NEVER_PRUNE }), bucket('unsynced')),
      bucket('renamed', { external: pick('acme-first', 'acme-second') }),
      bucket('tagged', { tags: { owner: pick('a', 'b') } }),
      ...pick([], [bucket('added')]),
    ],
    [`prod/pruned/${pick('here', 'there')}.yaml`]: [bucket('moved')],
    ...pick({}, { 'prod/pruned/below/all.yaml': [bucket('unsynced')] }),
    'prod/kept/all.yaml': [bucket('anchor'), ...onlyInBase(bucket('left'), claim('abandoned'))],
    'prod/donor/all.yaml': [bucket('untouched')],
    'prod/emptied/all.yaml': onlyInBase(bucket('last')),
    ...pick({ 'prod/lost/all.yaml': [bucket('lost')] }, {}),
    ...pick({ 'prod/cascading/all.yaml': [bucket('cascaded')], 'prod/dropped/all.yaml': [bucket('dropped')] }, {}),
  };
}

const BY_HAND = [claim('retired', {}, { kind: 'Retired' }), claim('evicted', {}, { namespace: 'closing' })];

const EXPECTED = {
  destroy: [
    ...['switched-logs', 'looped-shard-b', 'site-old', 'site-extra', 'unclaimed-data', 'retired-data', 'evicted-data'],
    ...['acme-removed', 'acme-unsynced', 'acme-cascaded'],
  ],
  orphan: ['acme-retained', 'unclaimed-archive', 'evicted-archive'],
  leftover: ['acme-annotated', 'acme-left', 'acme-last', 'acme-lost', 'acme-dropped'],
  replace: ['acme-first'],
  create: ['acme-added', 'looped-shard-c'],
  update: ['acme-tagged', 'switched-data', 'looped-data', 'defaulted-data', 'abandoned-data'],
};
const UNCHANGED = ['acme-moved', 'acme-anchor', 'acme-untouched', 'defaulted-cache', 'looped-shard-a'];
const RETAINED = ['switched', 'looped', 'defaulted', 'abandoned'].map((name) => `${name}-archive`);

let folder: string;
let rig: Rig;
let standIn: StandIn;
let planned: Plan;
let writes: { verb: string; externalName: string }[];

const inCloud = () => [...standIn.cloud.resources.values()].map(({ externalName }) => externalName);
const written = (verb: string) =>
  [...new Set(writes.filter((each) => each.verb === verb).map((each) => each.externalName))].sort();
const inCluster = async () =>
  (await rig.api.list(BUCKET)).map(({ metadata }) => metadata.annotations?.['crossplane.io/external-name']);
const waitFor = (what: string, probe: () => unknown) =>
  rig.waitFor(what, probe, { timeout: 240, explain: standIn.explain });

function said(action: Action) {
  const known = planned.changes.filter((change) => change.action === action && !change.hypothetical);
  return known.flatMap(({ object, externalName }) => (object.kind === 'Bucket' ? externalName! : [])).sort();
}

/** Waits until the list is empty, and names what is left in it if that never happens. */
function untilNone(what: string, pending: () => string[] | Promise<string[]>) {
  return waitFor(what, async () => {
    const left = await pending();
    if (left.length > 0) throw new Error(left.join(', '));
    return true;
  });
}

async function installBase() {
  const functions = ['go-templating', 'environment-configs'].map((name) => pkg('Function', `function-${name}`));
  const activation = {
    ...KINDS.activationPolicy,
    metadata: { name: 's3' },
    spec: { activate: ['buckets.s3.aws.m.upbound.io'] },
  };
  const provider = pkg('Provider', 'provider-aws-s3');
  for (const object of [namespace('team'), provider, ...functions, activation, ENVIRONMENT, config()]) {
    await waitFor(`${object.kind} to be served`, () => rig.api.apply(object));
  }
  const everything = {
    sourceRepos: ['*'],
    destinations: [{ server: '*', namespace: '*' }],
    clusterResourceWhitelist: [{ group: '*', kind: '*' }],
  };
  await rig.api.apply({
    ...APPLICATION,
    kind: 'AppProject',
    metadata: { name: 'default', namespace: 'argocd' },
    spec: everything,
  });
  await rig.commit(join(folder, 'base'));
  await rig.api.apply(ROOT);
  for (const object of BY_HAND) await waitFor(`${object.kind} to be served`, () => rig.api.apply(object));
  const existing = Object.values({ ...EXPECTED, create: [] }).flat();
  const all = [...existing, ...UNCHANGED, ...RETAINED, 'hidden-data'];
  await untilNone('the base to reach the cloud', () => all.filter((name) => !inCloud().includes(name)));
}

/** Whether Argo CD has done all that it will do about a commit. */
async function busyApplications(revision: string) {
  const isIdle = (app: any) => !app.operation && app.status?.operationState?.phase !== 'Running';
  const hasFailed = (app: any) => app.status?.conditions?.some(({ type }: any) => type === 'ComparisonError');
  const applications = await rig.applications();
  return applications
    .filter((app) => !isIdle(app) || !(hasSeen(app, revision) || hasFailed(app)))
    .map((app) => app.metadata.name);
}

beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), 'crosswave-'));
  writeFiles(folder, { ...filesOf(version(true), 'base/'), ...filesOf(version(false), 'head/') });
  rig = await startRig({ argocd: true });
  standIn = await startStandIn(rig.api, { installed: true });
  await installBase();

  const claims = join(folder, 'claims.yaml');
  writeFileSync(claims, await rig.kubectl('get', 'stores,retireds', '--all-namespaces', '--output', 'yaml'));
  planned = plan({ base: join(folder, 'base'), head: join(folder, 'head'), claims: [claims] });

  const start = standIn.cloud.writes.length;
  const revision = await rig.commit(join(folder, 'head'));
  await rig.refresh();
  const going = [...EXPECTED.destroy, ...EXPECTED.orphan, 'hidden-data'];
  await untilNone('the objects to go', async () => (await inCluster()).filter((name) => going.includes(name)));
  await untilNone('the head to reach the cloud', () => {
    const done = standIn.cloud.writes.slice(start).map(({ externalName }) => externalName);
    return [...EXPECTED.create, ...EXPECTED.update, 'acme-second', 'site-new'].filter((name) => !done.includes(name));
  });
  await untilNone('Argo CD to rest', () => busyApplications(revision));
  await untilNone('deletions to end', async () =>
    (await rig.api.list(BUCKET))
      .filter(({ metadata }) => metadata.deletionTimestamp)
      .map(({ metadata }) => metadata.name),
  );
  writes = standIn.cloud.writes.slice(start);
}, 600_000);

afterAll(async () => {
  await standIn?.stop();
  await rig?.stop();
  rmSync(folder, { recursive: true, force: true });
});

test('destroy: what is deleted in the cloud is what the plan said, besides what it called unknown', () => {
  expect(said('destroy')).toEqual(EXPECTED.destroy.toSorted());
  expect(written('delete').filter((name) => name !== 'hidden-data')).toEqual(said('destroy'));
});

test('unknown: a pipeline that reads what only the cluster has does delete something', () => {
  const unknown = planned.changes.filter(({ action }) => action === 'unknown');
  expect(unknown.map(({ object }) => object.name)).toEqual(['hidden']);
  expect(written('delete')).toContain('hidden-data');
});

test('orphan: the object goes and the cloud resource stays', async () => {
  expect(said('orphan')).toEqual(EXPECTED.orphan.toSorted());
  expect(inCloud()).toEqual(expect.arrayContaining(said('orphan')));
  expect((await inCluster()).filter((name) => said('orphan').includes(name))).toEqual([]);
});

test('leftover: the object stays, and a claim still follows its Composition', async () => {
  expect(said('leftover')).toEqual(EXPECTED.leftover.toSorted());
  expect(await inCluster()).toEqual(expect.arrayContaining(said('leftover')));
  expect(planned.changes.find(({ object }) => object.name === 'abandoned')).toMatchObject({
    action: 'leftover',
    wouldDestroy: [{ kind: 'Bucket' }],
  });
  expect(written('update')).toContain('abandoned-data');
});

test('replace: a second resource is made and the first is abandoned', async () => {
  expect(said('replace')).toEqual(EXPECTED.replace);
  expect(inCloud()).toEqual(expect.arrayContaining(['acme-first', 'acme-second']));
  expect(await inCluster()).not.toContain('acme-first');
});

test('create: what is made is what the plan said, with the new halves of a rename and a replace', () => {
  const renamed = planned.changes.filter(
    ({ flags, hypothetical }) => !hypothetical && flags.some(({ code }) => code === 'rename'),
  );
  const heirs = [...renamed, ...planned.changes.filter(({ action }) => action === 'replace')].flatMap(({ fields }) =>
    fields.filter(({ path }) => path.includes('external-name')).map(({ after }) => after),
  );
  expect([...said('create'), ...heirs].sort()).toEqual(written('create'));
});

test('update: what is changed is what the plan said', () => {
  expect(said('update')).toEqual(EXPECTED.update.toSorted());
  // A claim that is on its way out may first meet the new Composition.
  expect(written('update').filter((name) => !said('destroy').includes(name))).toEqual(said('update'));
});
