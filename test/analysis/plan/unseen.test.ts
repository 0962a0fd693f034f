import { expect, test } from 'vitest';
import { claim, composed, composition, flagsIn, graveEffects, LOGS, pipeline, planOf, resource } from './fixtures';
import { when, xrd } from './fixtures';

// Destroys that rendering the known claims on each side does not show.

const DATA = composed('data');
const FIELDS = { tier: { type: 'string' }, size: { type: 'integer' } };
const store = (template: string, ...claims: object[]) => [xrd('Store', FIELDS), composition(template), ...claims];
const vault = (condition: string, options = {}) => DATA + when(condition, composed('vault', options));

const GOLD = 'eq (default "" $xr.spec.tier) "gold"';
const ACTIVE = 'eq (dig "resources" "data" "resource" "status" "atProvider" "id" "" .observed) "real"';
const below = (size: number) => `lt (int $xr.spec.size) ${size}`;

test.each([
  { given: 'it is removed', base: vault(GOLD), head: DATA, says: ['destroy Bucket ?/vault'] },
  {
    given: 'the text changes',
    base: vault(GOLD),
    head: vault(GOLD.replace('g', 'G')),
    says: ['destroy Bucket ?/vault'],
  },
  { given: 'a bound tightens', base: vault(below(100)), head: vault(below(50)), says: ['destroy Bucket ?/vault'] },
  { given: 'a bound loosens', base: vault(below(50)), head: vault(below(100)), says: [] },
  {
    given: 'an exception is added',
    base: vault('$xr.spec.logs'),
    head: vault(`and $xr.spec.logs\n  (not (${GOLD}))`),
    says: ['destroy Bucket ?/vault'],
  },
  {
    given: 'a namespace is left out',
    base: vault('true'),
    head: vault('ne $xr.metadata.namespace "sandbox"'),
    says: ['destroy Bucket ?/vault'],
  },
  { given: 'something else changes', base: vault(GOLD), head: vault(GOLD).replace('tag: a', 'tag: b'), says: [] },
])('a resource under a condition that the schema does not tell of: $given', ({ base, head, says }) => {
  expect(graveEffects(planOf(store(base), store(head)))).toEqual(says);
});

test('a known claim takes the place of a made-up one', () => {
  const gold = claim('a', { tier: 'gold' });
  expect(graveEffects(planOf(store(vault(GOLD), gold), store(DATA, gold)))).toEqual(['destroy Bucket a/vault']);
});

const perZone = (id: string) =>
  `${DATA}{{- range dig "resources" "data" "resource" "status" "atProvider" "zones" list .observed }}\n` +
  `${composed(`${id}-{{ . }}`).replace('kind: Bucket', 'kind: Object')}{{- end }}\n`;

test.each([
  { given: 'it is removed', base: vault(ACTIVE), head: DATA },
  {
    given: 'a later line of its condition changes',
    base: vault(`and true\n (${ACTIVE})`),
    head: vault(`and true\n (${ACTIVE.replace('real', 'other')})`),
  },
  { given: 'it is no longer retained', base: vault(ACTIVE, { retain: true }), head: vault(ACTIVE) },
  { given: 'its computed id changes', base: perZone('old'), head: perZone('new') },
])('a resource that waits for a real status is unknown if $given', ({ base, head }) => {
  expect(graveEffects(planOf(store(base, claim('a')), store(head, claim('a'))))).toEqual(['unknown Composition store']);
});

test('a resource that waits for a real status makes a change of its claim unknown, and no other change', () => {
  const template = vault(`and $xr.spec.logs (${ACTIVE})`);
  const [on, off] = [claim('a', { logs: true }), claim('a', { logs: false })];
  expect(graveEffects(planOf(store(template, on), store(template, off)))).toEqual(['unknown Store a']);
  expect(graveEffects(planOf(store(template, on), store(template.replace('tag: a', 'tag: b'), on)))).toEqual([]);
});

const flagged = (field: string, template: string, spec: object) => [
  xrd('Store', { [field]: { type: 'boolean' } }),
  composition(DATA + template),
  claim('a', spec),
];
const logsIf = (field: string) => when(`$xr.spec.${field}`, composed('logs'));

test.each([
  {
    given: 'a field is renamed everywhere at once',
    base: flagged('old', logsIf('old'), { old: true }),
    head: flagged('new', logsIf('new'), { new: true }),
    when: /new Composition syncs before its claim/,
  },
  {
    given: 'a resource becomes optional, and its claim opts in',
    base: store(DATA + composed('logs'), claim('a')),
    head: store(DATA + LOGS, claim('a', { logs: true })),
    when: /new Composition syncs before its claim/,
  },
  {
    given: 'a resource becomes standard, and its claim drops the option',
    base: store(DATA + LOGS, claim('a', { logs: true })),
    head: store(DATA + composed('logs'), claim('a')),
    when: /claim syncs before/,
  },
  {
    given: 'a resource becomes standard, and the XRD drops the option',
    base: [xrd('Store', { old: { type: 'boolean', default: true } }), composition(logsIf('old')), claim('a')],
    head: [xrd(), composition(composed('logs')), claim('a')],
    when: /XRD syncs before the new Composition/,
  },
])('a resource that both sides have is destroyed on the way when $given', ({ base, head, when: reason }) => {
  const result = planOf(base, head);
  expect(graveEffects(result)).toEqual(['destroy Bucket a/logs']);
  expect(result.changes[0]!.reason).toMatch(reason);
});

test('a new option and its first use are safe in one commit', () => {
  expect(graveEffects(planOf(store(DATA, claim('a')), flagged('more', logsIf('more'), { more: true })))).toEqual([]);
});

test('blocks an option that is turned off while its Composition stops retaining', () => {
  const retained = when('$xr.spec.logs', composed('logs', { retain: true }));
  const { changes } = planOf(store(DATA + retained, claim('a', { logs: true })), store(DATA + LOGS, claim('a')));
  expect(changes.find(({ action }) => action === 'orphan')).toMatchObject({ approval: 'needed' });
});

test('a claim that is pinned to a revision is unknown when it changes or goes', () => {
  const retained = composed('data', { retain: true });
  const pinned = (logs: boolean) => claim('a', { logs, crossplane: { compositionUpdatePolicy: 'Manual' } });
  const base = store(retained, pinned(true));
  expect(graveEffects(planOf(base, store(retained, pinned(false))))).toEqual(['unknown Store a']);
  expect(graveEffects(planOf(base, store(retained)))).toContain('unknown Store a');
  expect(graveEffects(planOf(base, [...base, claim('b')]))).toEqual([]);
});

test('a program that cannot be run is unknown when an object that it names changes', () => {
  const source = `wanted = {kind = "ConfigMap", name = 'sizes'}`;
  const step = { step: 'kcl', functionRef: { name: 'function-kcl' }, input: { apiVersion: 'krm.kcl.dev/v1', source } };
  const sized = (count: string) => [
    ...[xrd(), pipeline([step]), claim('a')],
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'sizes', namespace: 'team' }, data: { count } },
  ];
  expect(graveEffects(planOf(sized('2'), sized('1')))).toEqual(['unknown Store a']);
});

test.each([
  ['Workspace.tf', 'module'],
  ['Workspace.opentofu', 'module'],
  ['Release.helm', 'values'],
])('a %s holds resources of its own, so a change of its %s is unknown', (type, field) => {
  const holding = (value: string, more = {}) => [resource(type, 'w', { [field]: value }, more)];
  expect(graveEffects(planOf(holding('a'), holding('b')))).toEqual([`unknown ${type.split('.')[0]} w`]);
  const retained = planOf(holding('a'), holding('a', { managementPolicies: ['Observe'] }));
  expect([...graveEffects(retained), ...flagsIn(retained)]).toEqual([]);
});
