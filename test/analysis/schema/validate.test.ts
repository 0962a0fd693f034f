import { expect, test } from 'vitest';
import { compileCel, toCel, UNKNOWN_AUTHORIZER } from '../../../src/analysis/schema/cel/program';
import { definitionProblems } from '../../../src/analysis/schema/definition-problems';
import { SchemaRegistry } from '../../../src/analysis/schema/registry';
import { applyDefaults, prune, validateObject, validateValue } from '../../../src/analysis/schema/validate';
import { CEL_TRUTHS, crdOf, I, object, REFUSED_SCHEMAS, rules, S, VALUE_CASES } from '../../support/schema-cases';

const standard = SchemaRegistry.standard();
const kinds = (problems: { kind: string }[]) => problems.map(({ kind }) => kind);

function judge(schema: object, spec: unknown, oldSpec?: unknown) {
  const header = { apiVersion: 'example.com/v1', kind: 'Kthings', metadata: { name: 'a' } };
  const definition = standard.with([crdOf('things', schema)]).find(header)!;
  return validateObject(
    { ...header, spec },
    definition,
    oldSpec === undefined ? undefined : { ...header, spec: oldSpec },
  );
}

test.each(VALUE_CASES)('judges values by %j', (schema, good, bad) => {
  expect(definitionProblems(crdOf('things', schema))).toEqual([]);
  for (const value of good) expect(judge(schema, value)).toEqual([]);
  for (const value of bad) expect(kinds(judge(schema, value))[0], JSON.stringify(value)).toMatch(/^(?!not-checked)/);
});

// The live server refuses these two in a CRD: the first as too new, and the second for its estimated cost.
const OFFLINE_TRUTHS = ['[[2, 1], [2]].flatten().distinct().sort() == [1, 2]', "['a', 'b'].join('-') == 'a-b'"];

test.each([...CEL_TRUTHS, ...OFFLINE_TRUTHS])('%s', (truth) => {
  expect(compileCel(truth).evaluate({})).toEqual({ status: 'value', value: true });
  expect(definitionProblems(crdOf('things', { ...I, ...rules(truth) }))).toEqual([]);
});

test.each(REFUSED_SCHEMAS)('refuses the schema %j', (schema) => {
  expect(kinds(definitionProblems(crdOf('things', schema)))[0]).toMatch(/^(?!not-checked)/);
});

test('what cannot be evaluated is not checked, unless the rest decides', () => {
  expect(kinds(judge({ ...I, ...rules('uint(self) > 1u') }, 1))).toEqual(['not-checked']);
  const program = compileCel("object.ok || authorizer.path('/').check('get').allowed()");
  const run = (ok: boolean) => program.evaluate({ object: toCel({ ok }), authorizer: UNKNOWN_AUTHORIZER }).status;
  expect([run(true), run(false)]).toEqual(['value', 'not-checked']);
});

test('an update meets transition rules, and may keep a value that is no longer valid', () => {
  const schema = object({ id: { ...S, ...rules('self == oldSelf') }, size: { ...I, minimum: 5 } });
  expect(kinds(judge(schema, { id: 'b', size: 1 }, { id: 'a', size: 1 }))).toEqual(['transition']);
  expect(kinds(judge(schema, { id: 'a', size: 2 }, { id: 'a', size: 1 }))).toEqual(['bounds']);
});

test('suggests the field that was meant', () => {
  expect(judge(object({ region: S }), { regoin: 'a' })).toMatchObject([
    { path: ['spec', 'regoin'], fix: 'Did you mean "region"?' },
  ]);
});

test('defaults only below a parent that exists, and leaves its input alone', () => {
  const schema: any = object({ a: object({ n: { ...I, default: 1 } }), b: object({ n: { ...I, default: 1 } }) });
  const given = { a: { n: null }, z: 1 };
  expect(applyDefaults(given, schema)).toEqual({ a: { n: 1 }, z: 1 });
  expect(prune({ ...given, a: {} }, schema)).toEqual({ a: {} });
  expect(given).toEqual({ a: { n: null }, z: 1 });
});

test('never prints the values of a Secret, or a password', () => {
  const secret = {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'a' },
    data: { a: 'hunter2!' },
    stringData: { b: 90210 },
  };
  const problems = [
    ...validateObject(secret, standard.find(secret)!),
    ...validateValue({ password: 90210 }, object({ password: S }) as any),
  ];
  expect(kinds(problems)).toEqual(['format', 'type', 'type']);
  expect(JSON.stringify(problems)).not.toMatch(/hunter2|90210/);
});

test.each([
  ['apps/v1', 'Deployment', { status: 'found' }],
  ['extensions/v1beta1', 'Ingress', { status: 'version-not-served', summary: { group: 'networking.k8s.io' } }],
  ['pkg.crossplane.io/v9', 'Provider', { status: 'version-not-served' }],
  ['iam.aws.m.upbound.io/v1beta1', 'Rolee', { status: 'unknown-kind', groupIsComplete: true, suggestion: 'Role' }],
  ['ec2.aws.m.upbound.io/v1beta1', 'VPC', { status: 'unknown-kind', groupIsComplete: false }],
  ['example.com/v1', 'Kthings', { status: 'unknown-group' }],
])('looks up %s %s', (apiVersion, kind, result) => expect(standard.lookup({ apiVersion, kind })).toMatchObject(result));

test.each([
  ['v2', 'Namespaced', { crossplane: { compositionRef: { name: 'a' } } }, { compositionRef: { name: 'a' } }],
  ['v1', 'Cluster', { compositionRef: { name: 'a' } }, { crossplane: {} }],
])("an XR of a %s XRD is %s, has Crossplane's fields, and a name that fits a label", (version, scope, good, bad) => {
  const xrd = {
    apiVersion: `apiextensions.crossplane.io/${version}`,
    kind: 'CompositeResourceDefinition',
    metadata: { name: 'wrong' },
    spec: {
      group: 'a.io',
      names: { kind: 'X', plural: 'xs' },
      versions: [{ name: 'v1', served: true, referenceable: true, schema: { openAPIV3Schema: { type: 'object' } } }],
    },
  };
  const xr = { apiVersion: 'a.io/v1', kind: 'X', metadata: { name: 'a' }, spec: good };
  const definition = standard.with([xrd]).find(xr)!;
  expect(definition.scope).toBe(scope);
  expect(validateObject(xr, definition)).toEqual([]);
  expect(kinds(validateObject({ ...xr, metadata: { name: 'a'.repeat(64) }, spec: bad }, definition))).toEqual([
    'unknown-field',
    'bounds',
  ]);
  expect(definitionProblems(xrd)).toMatchObject([{ fix: 'Name it xs.a.io.' }]);
});
