import { readFileSync } from 'node:fs';
import { ApiObject, Chart, Duration } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import { expect, test } from 'vitest';
import { asNumber, asString, equals, isSet, lookup, schema as s, text } from 'crosswave';
import { AccessKey } from 'crosswave/aws/iam';
import { Bucket } from 'crosswave/aws/s3';
import { composed } from '../../support/compose';
import { eks, rulesOf } from '../../support/platform';

const props = {
  spec: {
    on: s.boolean(),
    size: s.integer(),
    name: s.string(),
    maybe: s.string({ optional: true }),
    list: s.array(s.string()),
    set: s.array(s.string(), { unique: true }),
    map: s.map(s.string()),
    disks: s.map(s.object({ zone: s.string({ optional: true }) })),
  },
  status: { note: s.string() },
};
const holder = (scope, data, id = 'holder') => new ApiObject(scope, id, { apiVersion: 'v1', kind: 'ConfigMap', data });
const bucket = (scope, id = 'bucket', region: any = 'eu-central-1') =>
  new Bucket(scope, id, { forProvider: { region } });
const password = (scope) => new AccessKey(scope, 'key', { forProvider: {} }).connectionDetail('password');
const orX = (spec) => spec.maybe ?? 'x';

// Each case is one line, so that the reported line can be checked.
// prettier-ignore
const CASES: [string, string, (scope: any, xr: any) => unknown][] = [
  ['if on a reference', 'unused', (scope, xr) => { if (xr.spec.on) holder(scope, {}); }],
  ['if on an operator', 'unused', (scope, xr) => { if (equals(xr.spec.name, 'a')) holder(scope, {}); }],
  ['if on a variable that is also used', 'not-a-value', (scope, xr) => { const { on } = xr.spec; if (on) holder(scope, { a: text`${on}` }); }],
  ['a ternary', 'unused', (scope, xr) => holder(scope, { a: xr.spec.on ? 'y' : 'n' })],
  ['a nullish default', 'not-a-value', (scope, xr) => holder(scope, { a: xr.spec.maybe ?? 'x' })],
  ['an or default', 'not-a-value', (scope, xr) => holder(scope, { a: xr.spec.maybe || 'x' })],
  ['a default for a field of an item', 'not-a-value', (scope, xr) => scope.forEach(xr.spec.disks, (disk) => holder(scope, { a: disk.zone ?? 'x' }))],
  ['a default for a destructured item', 'not-a-value', (scope, xr) => scope.forEach(xr.spec.disks, ({ zone }) => holder(scope, { a: zone ?? 'x' }))],
  ['a default on a destructured spec', 'not-a-value', (scope, { spec }) => holder(scope, { a: spec.maybe ?? 'x' })],
  ['a default in a destructuring', 'not-a-value', (scope, xr) => { const { maybe = 'x' } = xr.spec; holder(scope, { maybe }); }],
  ['a default for a renamed field', 'not-a-value', (scope, xr) => { const { maybe: a } = xr.spec; holder(scope, { b: a ?? 'x' }); }],
  ['a default for a variable', 'not-a-value', (scope, xr) => { const a = xr.spec.maybe; holder(scope, { b: a || 'x' }); }],
  ['strict equality', 'unused', (scope) => holder(scope, { a: String(scope.cluster.environment === 'prod') })],
  ['arithmetic', 'not-a-value', (scope, xr) => holder(scope, { a: xr.spec.size + 1 })],
  ['a template literal', 'not-a-value', (scope, xr) => holder(scope, { a: `a-${xr.name}` })],
  ['JSON.stringify', 'not-a-value', (scope, xr) => holder(scope, { a: JSON.stringify({ a: xr.spec.name }) })],
  ['map', 'not-a-value', (scope, xr) => holder(scope, { a: xr.spec.list.map(String) })],
  ['toUpperCase', 'not-a-value', (scope, xr) => holder(scope, { a: xr.spec.name.toUpperCase() })],
  ['for-of', 'not-a-value', (scope, xr) => { for (const item of xr.spec.set) holder(scope, { item }); }],
  ['a spread', 'not-a-value', (scope, xr) => holder(scope, { ...xr.spec.map })],
  ['a misspelt field', 'unknown-field', (scope, xr) => holder(scope, { a: xr.spec.nmae })],
  ['a field of xr itself', 'unknown-field', (scope, xr) => holder(scope, { a: xr.size })],
  ['a misspelt observed field', 'unknown-field', (scope) => holder(scope, { a: (bucket(scope).atProvider as any).anr })],
  ['an undeclared status field', 'unknown-field', () => ({ nope: 'a' })],
  ['an optional value in a text', 'optional', (scope, xr) => holder(scope, { a: text`a${xr.spec.maybe}` })],
  ['an optional token in a text', 'optional', (scope, xr) => holder(scope, { a: `a${asString(xr.spec.maybe)}` })],
  ['a list in a text', 'wrong-type', (scope, xr) => holder(scope, { a: text`a${xr.spec.list}` })],
  ['an object from a table in a text', 'wrong-type', (scope, xr) => holder(scope, { a: text`${lookup({ a: {} }, xr.name, {}) as any}` })],
  ['a claim’s map as annotations', 'not-a-value', (scope, xr) => new Bucket(scope, 'b', { metadata: { annotations: xr.spec.map }, forProvider: { region: 'a' } })],
  ['a token in another case', 'token-altered', (scope, xr) => holder(scope, { a: asString(xr.name).toLowerCase() })],
  ['a token cut short', 'token-altered', (scope, xr) => holder(scope, { a: asString(xr.name).slice(0, -2) })],
  ['a token in base64', 'unused', (scope, xr) => holder(scope, { a: btoa(asString(xr.name)) })],
  ['a number token plus one', 'token-altered', (scope, xr) => holder(scope, { a: asNumber(xr.spec.size) + 1 })],
  ['a number token doubled', 'token-altered', (scope, xr) => holder(scope, { a: asNumber(xr.spec.size) * 2 })],
  ['a number token used, and doubled', 'token-altered', (scope, xr) => { const n = asNumber(xr.spec.size); holder(scope, { a: `${n}`, b: `${n * 2}` }); }],
  ['a number token used, and rounded', 'token-altered', (scope, xr) => { const n = asNumber(xr.spec.size); holder(scope, { a: `${n}`, b: `${Math.ceil(n / 2)}` }); }],
  ['a default in a helper', 'not-a-value', (scope, xr) => holder(scope, { a: orX(xr.spec) })],
  ['JSON written as text', 'json-in-text', (scope, xr) => holder(scope, { a: text`{"a": "${xr.spec.name}", "b": ${xr.spec.size}}` })],
  ['an assignment inside a condition', 'empty-block', (scope, xr) => { let a = 'read'; scope.when(xr.spec.on, () => (a = 'write')); holder(scope, { a }); }],
  ['a push inside a condition', 'changed-in-block', (scope, xr) => { const may = ['read']; scope.when(xr.spec.on, () => { bucket(scope); may.push('write'); }); holder(scope, { a: may.join() }); }],
  ['a value outside its whenSet', 'escaped', (scope, xr) => holder(scope, { a: scope.whenSet(xr.spec.maybe, (maybe) => (bucket(scope), text`a${maybe}`)) })],
  ['another namespace', 'namespace', (scope) => new kplus.ConfigMap(scope, 'a', { metadata: { namespace: 'other' } })],
  ['a chart inside', 'nested-chart', (scope) => new kplus.ConfigMap(new Chart(scope, 'chart'), 'a')],
  ['a misspelt path to observe', 'unknown-field', (scope) => holder(scope, { a: scope.observe(bucket(scope), 'status', 'atProvider', 'anr') })],
  ['a list indexed by a string', 'unknown-field', (scope) => holder(scope, { a: scope.observe(bucket(scope), 'status', 'conditions', '0') })],
  ['a loop by position', 'no-loop-key', (scope, xr) => scope.forEach(xr.spec.list, () => bucket(scope))],
  ['an item outside its loop', 'escaped', (scope, xr) => { let a; scope.forEach(xr.spec.set, (item) => { a = item; bucket(scope); }); holder(scope, { a }); }],
  ['a condition on an observed value', 'observed-condition', (scope) => scope.when(isSet(bucket(scope).atProvider.arn), () => holder(scope, {}))],
  ['a change inside a condition', 'changed-in-block', (scope, xr) => { const one = holder(scope, {}); scope.when(xr.spec.on, () => one.metadata.addLabel('a', 'b')); }],
  ['waiting for a conditional resource', 'waits-for-conditional', (scope, xr) => holder(scope, { a: scope.when(xr.spec.on, () => bucket(scope)).atProvider.id })],
  ['waiting for itself', 'cycle', (scope) => { const one = bucket(scope); one.metadata.addLabel('a', asString(one.atProvider.id)); }],
  ['two resources of one id', 'duplicate-id', (scope) => void [bucket(scope), bucket(scope)]],
  ['a cluster-scoped kind', 'cluster-scoped', (scope) => new kplus.Namespace(scope, 'space')],
  ['a connection detail in a ConfigMap', 'secret-exposed', (scope) => holder(scope, { a: password(scope) })],
  ['a connection detail in the status', 'secret-exposed', (scope) => ({ note: password(scope) })],
  ['an annotation whose key the claim picks', 'wrong-type', (scope, xr) => bucket(scope).metadata.addAnnotation(asString(xr.spec.name), 'a')],
  ['a former id that nothing takes', 'unused-rename', (scope) => scope.renamed('a', 'b')],
  ['an async function', 'async', async () => undefined],
];

const lines = readFileSync(__filename, 'utf8').split('\n');

test.each(CASES)('%s stops synth with compose/%s', (_given, rule, describe) => {
  expect(composed(props, describe).errors()).toMatchObject([
    { rule: `compose/${rule}`, fix: expect.stringMatching(/\w/) },
  ]);
});

test.each(CASES.slice(0, 23))('%s is reported at its line', (given, _rule, describe) => {
  const [{ file, line }] = composed(props, describe).errors();
  expect(file).toBe('test/authoring/compose/misuse.test.ts');
  expect(lines[line! - 1]).toContain(`['${given}'`);
});

test('an operator on a plain value with a field’s name is no mistake', () => {
  const settings: any = { spec: {} };
  const api = composed(props, (scope, xr) => {
    // Is it maybe?
    const { maybe } = xr.spec;
    holder(scope, { maybe, a: settings.spec.maybe ?? 'maybe?', b: xr.spec.maybe, c: `${asNumber(xr.spec.size)}` });
    scope.when(xr.spec.on, () => {
      const own: string[] = [];
      own.push('a');
      holder(scope, { a: own.join() }, 'own');
    });
    holder(scope, { account: '111122223333', bytes: String(2 ** 40) }, 'numbers');
  });
  expect(api.errors()).toEqual([]);
});

test('an error of cdk8s about a token names the reference', () => {
  const api = composed(props, (scope, xr) => {
    const activeDeadline = Duration.minutes(asNumber(xr.spec.size));
    new kplus.Job(scope, 'job', { containers: [{ image: 'a' }], activeDeadline });
  });
  expect(api.errors()).toMatchObject([{ message: expect.stringContaining('<asNumber(xr.spec.size)> minutes') }]);
});

test.each([undefined, 'shared'])('a cluster-scoped claim’s Secret needs a namespace: it has %s', (namespace) => {
  const api = composed({ scope: 'Cluster' }, (scope) => scope.secret('a', { namespace, data: { a: 'b' } }));
  expect(api.errors().map(({ rule }) => rule)).toEqual(namespace ? [] : ['compose/namespace']);
});

test.each(['reference', 'token'])('a %s that escapes into a chart stops synth', (form) => {
  const cluster = eks();
  let escaped;
  composed(
    props,
    (scope, xr) => holder(scope, { a: (escaped = form === 'token' ? asString(xr.name) : xr.name) }),
    cluster,
  );
  bucket(cluster.resources, 'outside', escaped);
  expect(rulesOf(cluster)).toHaveLength(1);
  expect(() => cluster.platform.synth({ check: true })).toThrow('inside `compose`');
});
