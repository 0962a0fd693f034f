import { expect, test } from 'vitest';
import { claim, composed, composition, effects, flagsIn, graveEffects, LOGS, namespace, pipeline } from './fixtures';
import { pkg, planOf, SHARDS, templateStep, when, xrd } from './fixtures';

const DATA = composed('data');
const store = (template: string, ...claims: object[]) => [xrd(), composition(template), ...claims];
const kcl = (source: string) =>
  pipeline([
    { step: 'kcl', functionRef: { name: 'function-kcl' }, input: { apiVersion: 'krm.kcl.dev/v1alpha1', source } },
  ]);
const A = claim('a');

test.each([
  {
    given: 'a resource is removed',
    base: store(DATA + composed('b'), A),
    head: store(DATA, A),
    says: ['destroy Bucket a/b'],
  },
  {
    given: 'a claim turns a condition off',
    base: store(DATA + LOGS, claim('a', { logs: true })),
    head: store(DATA + LOGS, claim('a', { logs: false })),
    says: ['destroy Bucket a/logs'],
  },
  {
    given: 'a loop key changes',
    base: store(SHARDS, claim('a', { shards: ['x', 'y'] })),
    head: store(SHARDS, claim('a', { shards: ['x', 'z'] })),
    says: ['destroy Bucket a/shard-y'],
  },
  {
    given: 'a claim goes',
    base: store(DATA + composed('kept', { retain: true }), A),
    head: store(DATA + composed('kept', { retain: true })),
    says: ['destroy Bucket a/data', 'orphan Bucket a/kept'],
  },
  {
    given: 'the XRD goes and the claim stays in Git',
    base: store(DATA, A),
    head: [composition(DATA), A],
    says: ['destroy Bucket a/data', 'destroy CompositeResourceDefinition stores.example.org'],
  },
  {
    given: 'the namespace goes',
    base: store(DATA, A, namespace('team')),
    head: store(DATA, A),
    says: ['destroy Bucket a/data', 'destroy Namespace team'],
  },
  {
    given: 'the XRD drops the field that a condition reads',
    base: store(LOGS + DATA, claim('a', { logs: true })),
    head: [xrd('Store', { logs: undefined }), composition(LOGS + DATA), claim('a', { logs: true })],
    says: ['destroy Bucket a/logs'],
  },
  {
    given: 'a resource that only appears once another is observed is removed',
    base: store(DATA + when('getComposedResource . "data"', composed('late')), A),
    head: store(DATA, A),
    says: ['destroy Bucket a/late'],
  },
  {
    given: 'a resource starts to wait for a new one',
    base: store(DATA, A),
    head: store(composed('key') + when('getComposedResource . "key"', DATA), A),
    says: ['destroy Bucket a/data'],
  },
  {
    given: 'retention comes in the same commit as the removal',
    base: store(DATA, A),
    head: store(composed('data', { retain: true })),
    says: ['destroy Bucket a/data'],
  },
  {
    given: 'the external name changes',
    base: store(DATA, A),
    head: store(composed('data', { name: 'other' }), A),
    says: ['replace Bucket a/data'],
  },
  {
    given: 'the kind changes under one id',
    base: store(DATA, A),
    head: store(DATA.replace('kind: Bucket', 'kind: DirectoryBucket'), A),
    says: ['replace Bucket a/data'],
  },
  {
    given: 'an opaque pipeline changes',
    base: [xrd(), kcl('1'), A],
    head: [xrd(), kcl('2'), A],
    says: ['unknown Store a'],
  },
  {
    given: 'the claim of an opaque pipeline changes',
    base: [xrd(), kcl('1'), A],
    head: [xrd(), kcl('1'), claim('a', { logs: true })],
    says: ['unknown Store a'],
  },
  {
    given: 'an opaque function is upgraded',
    base: [xrd(), kcl('1'), A, pkg('Function', 'function-kcl', 'v1.0.0')],
    head: [xrd(), kcl('1'), A, pkg('Function', 'function-kcl', 'v2.0.0')],
    says: ['unknown Store a'],
  },
  {
    given: 'an opaque pipeline with no claim changes',
    base: [xrd(), kcl('1')],
    head: [xrd(), kcl('2')],
    says: ['unknown Store sample'],
  },
  {
    given: 'the claim of an opaque pipeline goes',
    base: [xrd(), kcl('1'), A],
    head: [xrd(), kcl('1')],
    says: ['destroy Store a'],
  },
  {
    given: 'something beside an opaque pipeline changes',
    base: [xrd(), kcl('1'), A],
    head: [xrd(), kcl('1'), A, namespace('b')],
    says: [],
  },
  {
    given: 'the new template fails',
    base: store(DATA, A),
    head: store('{{ fail "no" }}', A),
    says: ['unknown Store a'],
  },
  {
    given: 'the new template does not parse',
    base: store(DATA, A),
    head: store('{{ if }', A),
    says: ['unknown Store a'],
  },
  {
    given: 'a Composition changes with no XRD or claim',
    base: [composition(DATA)],
    head: [composition(LOGS)],
    says: ['unknown Composition store'],
  },
  {
    given: 'a claim changes with no Composition in sight',
    base: [xrd(), A],
    head: [xrd(), claim('a', { logs: true })],
    says: ['unknown Store a'],
  },
  {
    given: 'only claims outside Git could show it',
    base: store(DATA + LOGS, A, claim('b')),
    head: store(DATA, A, claim('b')),
    says: ['destroy Bucket ?/logs'],
  },
  {
    given: 'a known claim shows what a loop loses',
    base: store(DATA + SHARDS, claim('a', { shards: ['x'] })),
    head: store(DATA, claim('a', { shards: ['x'] })),
    says: ['destroy Bucket a/shard-x'],
  },
  {
    given: 'a claim picks another Composition',
    base: [
      ...store(DATA, claim('a', { crossplane: { compositionRef: { name: 'store' } } })),
      composition(LOGS, 'Store', 'bare'),
    ],
    head: [
      ...store(DATA, claim('a', { crossplane: { compositionRef: { name: 'bare' } } })),
      composition(LOGS, 'Store', 'bare'),
    ],
    says: ['destroy Bucket a/data'],
  },
  {
    given: 'a second Composition is added',
    base: store(DATA, A),
    head: [...store(DATA, A), composition(LOGS, 'Store', 'bare')],
    says: [],
  },
])('when $given', ({ base, head, says }) => {
  const result = planOf(base, head);
  expect(graveEffects(result)).toEqual(says);
  expect(result.blocked).toBe(says.length > 0);
});

test('follows a claim that another claim composes', () => {
  const inner = `---
apiVersion: example.org/v1
kind: Store
metadata: {name: inner, annotations: {gotemplating.fn.crossplane.io/composition-resource-name: store}}
spec: {logs: {{ $xr.spec.logs }}}
`;
  const platform = (logs: boolean) => [
    ...store(LOGS),
    xrd('Site'),
    composition(inner, 'Site'),
    claim('a', { logs }, { kind: 'Site' }),
  ];
  expect(graveEffects(planOf(platform(true), platform(false)))).toEqual(['destroy Bucket inner/logs']);
});

test('finds the platform of claims that stand in folders of their own', () => {
  const claims = { 'dev/a.yaml': [A], 'prod/a.yaml': [A] };
  const result = planOf({ ...claims, 'api.yaml': store(DATA + composed('b')) }, { ...claims, 'api.yaml': store(DATA) });
  expect(result.changes.filter(({ action }) => action === 'destroy').map(({ file }) => file)).toEqual([
    'dev/a.yaml',
    'prod/a.yaml',
  ]);
  expect(new Set(result.changes.map(({ id }) => id)).size).toBe(result.changes.length);
});

test('takes claims from an export, in place of a hypothetical one', () => {
  const exported = [{ ...claim('live', { logs: true }), status: { conditions: [] } }, A];
  expect(graveEffects(planOf(store(DATA + LOGS, A), store(DATA, A), { exported }))).toEqual([
    'destroy Bucket live/logs',
  ]);
});

test('a step that reads what is not in the input makes a change unknown', () => {
  const requiredResources = [
    { requirementName: 'x', apiVersion: 'v1', kind: 'ConfigMap', name: 'x', namespace: 'team' },
  ];
  const reading = (text: string) => [
    xrd(),
    pipeline([{ ...templateStep(text), requirements: { requiredResources } }]),
    A,
  ];
  expect(graveEffects(planOf(reading(DATA), reading(composed('data', { tag: 'b' }))))).toEqual(['unknown Store a']);
});

test('a stored default outlives a change of the default', () => {
  const platform = (logs: boolean) => [
    xrd('Store', { logs: { type: 'boolean', default: logs } }),
    composition(LOGS),
    A,
  ];
  const result = planOf(platform(true), platform(false));
  expect(graveEffects(result)).toEqual([]);
  expect(flagsIn(result)).toEqual(['default-changed CompositeResourceDefinition']);
});

test('an immutable field of a claim is refused, so nothing that it composes changes', () => {
  const logs = { type: 'boolean', 'x-kubernetes-validations': [{ rule: 'self == oldSelf', message: 'is immutable' }] };
  const platform = (value: boolean) => [xrd('Store', { logs }), composition(LOGS), claim('a', { logs: value })];
  const result = planOf(platform(true), platform(false));
  expect(effects(result)).toEqual(['replace Store a']);
  expect(flagsIn(result)).toEqual(['immutable-field Store']);
});

test('shows a renamed id as one change, with the safe way', () => {
  const { changes } = planOf(store(DATA, A), store(composed('bucket', { name: 'data' }), A));
  expect(changes.filter(({ object }) => object.kind === 'Bucket')).toMatchObject([
    {
      action: 'destroy',
      flags: [
        { code: 'rename', message: expect.stringContaining('scope.renamed("bucket", "data")') },
        { code: 'shared-resource' },
      ],
    },
  ]);
});

test('shows a renamed claim as one change for each resource', () => {
  expect(flagsIn(planOf(store(DATA, A), store(DATA, claim('b'))))).toEqual(['rename Bucket']);
});

test('blocks a deleted claim whose Composition stops retaining in the same commit', () => {
  const result = planOf(store(composed('data', { retain: true }), A), store(DATA));
  expect(result.changes.find(({ action }) => action === 'orphan')?.approval).toBe('needed');
});

test.each([
  { given: 'a claim in Git', claims: [A], names: /Store team\/a/ },
  { given: 'claims outside Git', claims: [], names: /outside Git/ },
])('flags an XRD that breaks $given', ({ claims, names }) => {
  const strict = xrd();
  strict.spec.versions[0].schema.openAPIV3Schema.properties.spec.required = ['logs'];
  const { changes } = planOf(store(DATA, ...claims), [strict, composition(DATA), ...claims]);
  expect(changes).toMatchObject([{ flags: [{ code: 'breaks-claims', message: expect.stringMatching(names) }] }]);
});

test.each(['Namespaced', undefined])('an immutable field of an XRD is refused, if it was %s', (scope) => {
  const result = planOf([xrd('Store', {}, { scope })], [xrd('Store', {}, { scope: 'Cluster' })]);
  expect(effects(result)).toEqual(['replace CompositeResourceDefinition stores.example.org']);
  expect(flagsIn(result)).toContain('immutable-field CompositeResourceDefinition');
});
