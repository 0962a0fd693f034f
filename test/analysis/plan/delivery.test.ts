import { expect, test } from 'vitest';
import { application, bucket, claim, composed, composition, effects, flagsIn, graveEffects } from './fixtures';
import { namespace, NEVER_PRUNE, planOf, RETAIN, type Tree, xrd } from './fixtures';

const [A, B] = [bucket('a'), bucket('b')];
const PRUNE = { prune: true };

/** A cluster with one child Application for the folder `x`. */
function cluster(objects: object[], child: object | undefined, more: Tree = {}) {
  return {
    'prod/root.yaml': [application('apps', PRUNE)],
    'prod/apps/all.yaml': [application('y'), ...(child ? [child] : [])],
    'prod/y/all.yaml': [namespace('other')],
    ...(objects.length > 0 && { 'prod/x/all.yaml': objects }),
    ...more,
  };
}
const [keeping, pruning] = [application('x'), application('x', PRUNE)];
const EMPTY = { 'prod/x/.gitkeep': '' };
const inY = { 'prod/y/b.yaml': [B] };

test.each([
  { given: 'pruning', base: cluster([A, B], pruning), head: cluster([A], pruning), says: ['destroy Bucket b'] },
  { given: 'no pruning', base: cluster([A, B], keeping), head: cluster([A], keeping), says: ['leftover Bucket b'] },
  {
    given: 'pruning that ends',
    base: cluster([A, B], pruning),
    head: cluster([A], keeping),
    says: ['destroy Bucket b'],
  },
  {
    given: 'pruning that starts',
    base: cluster([A, B], keeping),
    head: cluster([A], pruning),
    says: ['destroy Bucket b', 'unknown Application x'],
  },
  {
    given: 'Prune=false',
    base: cluster([A, bucket('b', { annotations: NEVER_PRUNE })], pruning),
    head: cluster([A], pruning),
    says: ['leftover Bucket b'],
  },
  { given: 'a lost folder', base: cluster([B], pruning), head: cluster([], pruning), says: ['leftover Bucket b'] },
  {
    given: 'an emptied folder',
    base: cluster([B], pruning),
    head: cluster([], pruning, EMPTY),
    says: ['leftover Bucket b'],
  },
  {
    given: 'allowEmpty',
    base: cluster([B], application('x', { prune: true, allowEmpty: true })),
    head: cluster([], application('x', { prune: true, allowEmpty: true }), EMPTY),
    says: ['destroy Bucket b'],
  },
  {
    given: 'a deleted Application',
    base: cluster([B], pruning),
    head: cluster([], undefined),
    says: ['destroy Application x', 'leftover Bucket b'],
  },
  {
    given: 'a deleted Application with the finalizer, whose folder stays',
    base: cluster([B], application('x', { cascade: true })),
    head: cluster([B], undefined),
    says: ['destroy Application x', 'destroy Bucket b'],
  },
  {
    given: 'a move to a folder that is not synced',
    base: cluster([A, B], pruning),
    head: cluster([A], pruning, { 'prod/x/z/b.yaml': [B] }),
    says: ['destroy Bucket b'],
  },
  {
    given: 'a move out of a pruning Application',
    base: cluster([A, B], pruning),
    head: cluster([A], pruning, inY),
    says: ['destroy Bucket b'],
  },
  {
    given: 'a move out of one that does not prune',
    base: cluster([A, B], keeping),
    head: cluster([A], keeping, inY),
    says: [],
  },
  {
    given: 'a move between files',
    base: cluster([A, B], pruning),
    head: cluster([A], pruning, { 'prod/x/b.yaml': [B] }),
    says: [],
  },
  {
    given: 'a move between loose folders',
    base: { 'a/all.yaml': [A, B] },
    head: { 'b/1.yaml': [B], 'c/2.yaml': [A] },
    says: [],
  },
  {
    given: 'one of two environments',
    base: { 'dev/b.yaml': [B], 'prod/b.yaml': [B] },
    head: { 'dev/b.yaml': [B] },
    says: ['destroy Bucket b'],
  },
  {
    given: 'a second environment',
    base: { 'a.yaml': [A], 'dev/b.yaml': [B] },
    head: { 'a.yaml': [A], 'dev/b.yaml': [B], 'prod/b.yaml': [B] },
    says: ['create Bucket b'],
  },
  {
    given: 'a kustomization that hides a file',
    base: cluster([A, B], pruning),
    head: cluster([A, B], pruning, { 'prod/x/kustomization.yaml': 'resources: []\n' }),
    says: ['unknown File prod/x/kustomization.yaml'],
  },
  {
    given: 'a kustomization that lists one more file',
    base: { 'a.yaml': [A], 'kustomization.yaml': 'resources: [a.yaml]' },
    head: { 'a.yaml': [A], 'b.yaml': [B], 'kustomization.yaml': 'resources: [b.yaml, a.yaml]' },
    says: ['create Bucket b'],
  },
  {
    given: 'Helm values',
    base: { 'Chart.yaml': 'name: x', 'values.yaml': 'a: 1' },
    head: { 'Chart.yaml': 'name: x', 'values.yaml': 'a: 2' },
    says: ['unknown File values.yaml'],
  },
  {
    given: 'a base that cannot be read',
    base: { 'a.yaml': 'apiVersion: v1\nkind: [\n' },
    head: { 'a.yaml': '' },
    says: ['unknown File a.yaml'],
  },
])('plans $given', ({ base, head, says }) => {
  expect(effects(planOf(base, head)).filter((label) => label !== 'update Application x')).toEqual(says);
});

test('an object with no namespace moves with the destination of its Application', () => {
  const bare = { ...B, metadata: { ...B.metadata, namespace: undefined } };
  const moved = application('x', PRUNE);
  moved.spec.destination.namespace = 'elsewhere';
  expect(graveEffects(planOf(cluster([bare], pruning), cluster([bare], moved)))).toEqual(['destroy Bucket b']);
});

test('a leftover claim still follows its Composition, and says what pruning would destroy', () => {
  const kept = composed('data') + composed('archive', { retain: true });
  const result = planOf(
    cluster([xrd(), composition(kept + composed('logs')), claim('c')], keeping),
    cluster([xrd(), composition(kept)], keeping),
  );
  expect(graveEffects(result)).toEqual(['destroy Bucket c/logs', 'leftover Store c']);
  expect(result.changes[1]!.wouldDestroy).toHaveLength(1);
});

test('a leftover namespace says what is in it', () => {
  const held = [A, bucket('b', { managementPolicies: RETAIN })];
  const [change] = planOf(cluster([...held, namespace('team')], keeping), cluster(held, keeping)).changes;
  expect(change!.wouldDestroy!.map(({ name }) => name)).toEqual(['team', 'a']);
});

function chart(name: string, targetRevision: string) {
  const app = application('core');
  app.spec.source = { repoURL: 'https://charts.crossplane.io/stable', chart: name, targetRevision };
  return [app];
}

test.each([
  ['2.1.0', '2.3.4', true],
  ['1.19.2', '2.0.0', true],
  ['1.20.1', '2.1.0', true],
  ['1.20.1', '2.0.2', false],
  ['2.2.9', '2.3.0', false],
])('Crossplane from %s to %s skips a release: %s', (from, to, skips) => {
  const result = planOf(chart('crossplane', from), chart('crossplane', to));
  expect(flagsIn(result)).toEqual(skips ? ['skips-release Application'] : []);
  expect(result.blocked).toBe(false);
});

test('another version of a chart that is not in sight is unknown', () => {
  expect(effects(planOf(chart('buckets', '1.0.0'), chart('buckets', '2.0.0')))).toEqual(['unknown Application core']);
});

test('a head that cannot be read stops the plan', () => {
  expect(() => planOf([A], { 'a.yaml': 'apiVersion: v1\nkind: [\n' })).toThrow(/head\/a\.yaml/);
});

const heldBack = application('x', PRUNE);
heldBack.spec.syncPolicy.syncOptions.push('Prune=false');

test.each([
  { given: 'its folder comes back', base: cluster([], pruning), head: cluster([A], pruning) },
  { given: 'its empty folder gets an object', base: cluster([], pruning, EMPTY), head: cluster([A], pruning) },
  {
    given: 'it gets allowEmpty',
    base: cluster([], pruning, EMPTY),
    head: cluster([], application('x', { prune: true, allowEmpty: true }), EMPTY),
  },
  { given: 'it loses Prune=false', base: cluster([A], heldBack), head: cluster([A], pruning) },
])('an Application prunes earlier leftovers once $given', ({ base, head }) => {
  expect(graveEffects(planOf(base, head))).toEqual(['unknown Application x']);
});

const withValues = application('x');
withValues.spec.source.helm = { valueFiles: ['../envs/prod.yaml'] };
const generator = {
  apiVersion: 'argoproj.io/v1alpha1',
  kind: 'ApplicationSet',
  metadata: { name: 'teams' },
  spec: { generators: [{ git: { files: [{ path: 'envs/*.yaml' }] } }] },
};

test.each([
  { given: 'is in a chart', beside: { 'Chart.yaml': 'name: x' }, isRead: true },
  { given: 'an Application names', beside: { 'app.yaml': [withValues] }, isRead: true },
  { given: 'a generator matches', beside: { 'set.yaml': [generator] }, isRead: true },
  { given: 'Jsonnet imports', beside: { 'main.jsonnet': "importstr 'envs/prod.yaml'" }, isRead: true },
  { given: 'nothing reads', beside: { 'app.yaml': [application('x')] }, isRead: false },
])('a change to a file of data that $given', ({ beside, isRead }) => {
  const listing = (names: string) => ({ ...beside, 'envs/prod.yaml': `buckets: [${names}]` }) as Tree;
  expect(graveEffects(planOf(listing('a, b'), listing('a')))).toEqual(isRead ? ['unknown File envs/prod.yaml'] : []);
});
