import { expect, test } from 'vitest';
import { sampleClaims } from '../../../src/analysis/samples';
import { SchemaRegistry } from '../../../src/analysis/schema/registry';
import { validateObject } from '../../../src/analysis/schema/validate';

function apiWith(spec: object) {
  const schema = { openAPIV3Schema: { type: 'object', properties: { spec: { type: 'object', ...spec } } } };
  const xrd = {
    apiVersion: 'apiextensions.crossplane.io/v2',
    kind: 'CompositeResourceDefinition',
    spec: {
      group: 'acme.io',
      names: { kind: 'Store', plural: 'stores' },
      versions: [{ name: 'v1', served: true, schema }],
    },
  };
  return SchemaRegistry.kubernetes().with([xrd]).find({ apiVersion: 'acme.io/v1', kind: 'Store' })!;
}

const specsOf = (spec: object) => sampleClaims(apiWith(spec)).map((claim) => claim.spec as Record<string, any>);
const STRING = { type: 'string' };
const rule = (text: string) => ({ 'x-kubernetes-validations': [{ rule: text }] });
const FORMATS = 'byte cidr date date-time duration email hostname ipv4 ipv6 mac uri uuid uuid5 k8s-short-name'.split(
  ' ',
);

test.each([
  ...[
    '^[0-9]{12}$',
    '^arn:aws:iam::\\d{12}:role/.+$',
    '^(dev|prod)-[A-Z]{2,3}$',
    '(?i)^[[:xdigit:]]+$',
    '^[^a-z]\\.é$',
    '^$',
  ].map((pattern) => ({ ...STRING, pattern })),
  ...FORMATS.map((format) => ({ ...STRING, format })),
  { ...STRING, pattern: '^(ab)+$', minLength: 9, maxLength: 10 },
  { ...STRING, minLength: 40 },
  { ...STRING, maxLength: 1 },
  { ...STRING, ...rule("self.startsWith('team-')") },
  { ...STRING, ...rule("self.matches('^v[0-9]+$')") },
  { type: 'integer', minimum: 20, exclusiveMinimum: true, multipleOf: 10 },
  { type: 'integer', maximum: -5 },
  { type: 'integer', ...rule('self > 100') },
  { type: 'number', minimum: 0, maximum: 1, exclusiveMinimum: true, exclusiveMaximum: true },
  { 'x-kubernetes-int-or-string': true },
  { 'x-kubernetes-preserve-unknown-fields': true },
  { type: 'array', minItems: 5, items: STRING, 'x-kubernetes-list-type': 'set' },
  { type: 'array', maxItems: 1, items: { ...STRING, enum: ['a'] }, 'x-kubernetes-list-type': 'set' },
  {
    type: 'array',
    minItems: 2,
    'x-kubernetes-list-type': 'map',
    'x-kubernetes-list-map-keys': ['id'],
    items: { type: 'object', required: ['id'], properties: { id: { ...STRING, pattern: '^[0-9]$' } } },
  },
  { type: 'object', minProperties: 1, additionalProperties: STRING },
  { type: 'object', properties: { a: STRING, b: STRING }, oneOf: [{ required: ['a'] }, { required: ['b'] }] },
  { type: 'object', properties: { a: STRING, b: STRING }, ...rule('has(self.a) != has(self.b)') },
  {
    type: 'object',
    required: ['min', 'max'],
    properties: { min: { type: 'integer' }, max: { type: 'integer' } },
    ...rule('self.min < self.max'),
  },
  { type: 'object', 'x-kubernetes-embedded-resource': true, 'x-kubernetes-preserve-unknown-fields': true },
])('meets %j', (value) => {
  const api = apiWith({ required: ['value'], properties: { value } });
  const claims = sampleClaims(api);
  expect(claims.length).toBeGreaterThan(0);
  expect(claims.flatMap((claim) => validateObject(claim, api))).toEqual([]);
});

test('starts with the least claim, then the fullest, and covers each switch', () => {
  const specs = specsOf({
    required: ['name'],
    properties: {
      name: STRING,
      on: { type: 'boolean', default: false },
      deep: { type: 'object', properties: { size: { ...STRING, enum: ['s', 'm', 'l'] } } },
      list: { type: 'array', items: STRING },
      map: { type: 'object', additionalProperties: STRING },
    },
  });
  expect(Object.keys(specs[0]!)).toEqual(['name']);
  expect(specs[1]).toMatchObject({ on: true, list: ['samplea', 'sampleb'], map: { key1: 'samplea' } });
  expect(new Set(specs.map((spec) => spec.deep?.size))).toEqual(new Set([undefined, 's', 'm', 'l']));
  expect(new Set(specs.map((spec) => spec.on))).toEqual(new Set([undefined, true, false]));
  expect(specs.some((spec) => 'crossplane' in spec)).toBe(false);
});

test('gives fields that exclude each other a claim each', () => {
  const specs = specsOf({ properties: { a: STRING, b: STRING }, ...rule('!(has(self.a) && has(self.b))') });
  expect(specs.map((spec) => Object.keys(spec).join())).toEqual(['', 'a', 'b']);
});

test('gives none where the schema cannot be met', () => {
  expect(specsOf({ properties: { a: STRING }, ...rule('false') })).toEqual([]);
});

test('stays small for a huge schema', () => {
  const nested = (depth: number): object => (depth === 0 ? STRING : { type: 'array', items: nested(depth - 1) });
  const values = Array.from({ length: 500 }, (_, index) => `v${index}`);
  const specs = specsOf({ properties: { choice: { ...STRING, enum: values }, lists: nested(40) } });
  expect(specs).toHaveLength(24);
  expect(JSON.stringify(specs[1]).length).toBeLessThan(500_000);
});

test('is valid for real kinds, with their CEL rules', () => {
  const schemas = SchemaRegistry.standard();
  const kinds = schemas.kinds('iam.aws.m.upbound.io').slice(0, 4);
  expect(kinds).toHaveLength(4);
  for (const { group, kind, versions } of kinds) {
    const api = schemas.find({ apiVersion: `${group}/${versions[0]}`, kind })!;
    const claims = sampleClaims(api);
    expect(claims.length).toBeGreaterThan(1);
    expect(claims.flatMap((claim) => validateObject(claim, api))).toEqual([]);
  }
});
