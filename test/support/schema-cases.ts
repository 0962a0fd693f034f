// Cases with the verdict that they must get. The unit tests hold us to it, and the live tests the API server.

export function crdOf(plural: string, spec: unknown) {
  const openAPIV3Schema = { type: 'object', properties: { spec } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.example.com` },
    spec: {
      group: 'example.com',
      scope: 'Namespaced',
      names: { plural, kind: `K${plural}` },
      versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema } }],
    },
  };
}

export const S = { type: 'string' };
export const I = { type: 'integer' };
export const object = (properties: object, rest = {}) => ({ type: 'object', properties, ...rest });
export const list = (items: object, rest = {}) => ({ type: 'array', items, ...rest });
export const rules = (...all: (string | object)[]) => ({
  'x-kubernetes-validations': all.map((rule) => (typeof rule === 'string' ? { rule } : rule)),
});
export const keyed = (...keys: string[]) => ({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': keys });
export const SET = { 'x-kubernetes-list-type': 'set' };
export const OPEN = { 'x-kubernetes-preserve-unknown-fields': true };

/** A schema, values that fit it, and values that do not. */
// prettier-ignore
export const VALUE_CASES: [object, unknown[], unknown[]][] = [
  [S, ['', null], [1, true, {}, []]],
  [{ ...I, format: 'int32', minimum: 1, exclusiveMinimum: true, multipleOf: 2 }, [2, 2 ** 31], [1, 3, 2.5, '2']],
  [{ type: 'number', maximum: 1, multipleOf: 0.1 }, [0.3], [1, 1.1, 0.25]],
  [{ ...S, minLength: 2, maxLength: 2 }, ['ab', '\u{1f600}\u{1f600}'], ['\u{1f600}', 'abc']],
  [{ ...S, pattern: '^(?i)[[:alpha:]]+$' }, ['aB'], ['a1', 'a\n']],
  [{ ...S, pattern: '^[a-z]+$' }, ['ab'], ['aB', 'a\n']],
  [{ ...S, enum: ['a'], nullable: true }, ['a'], ['A']],
  [{ 'x-kubernetes-int-or-string': true }, [1, 'a'], [1.5, true, {}]],
  [list(S, { ...SET, maxItems: 2 }), [['a', 'b']], [['a', 'a'], [null], ['a', 'b', 'c']]],
  [list(object({ k: { ...S, default: 'x' }, v: I }), keyed('k')), [[{}, { k: 'y' }]], [[{ v: 1 }, { k: 'x' }]]],
  [object({ a: S }, { required: ['a'] }), [{ a: '' }], [{}, { a: null }, { a: '', b: 1 }, { a: '', b: null }]],
  [object({ a: object({ b: I }) }, OPEN), [{ z: { y: 1 } }], [{ a: { c: 1 } }]],
  [{ type: 'object', additionalProperties: I, minProperties: 1 }, [{ constructor: 1 }], [{}, { a: 'x' }, { a: null }]],
  [object({ a: S, b: S }, { oneOf: [{ required: ['a'] }, { required: ['b'] }] }), [{ a: '' }], [{}, { a: '', b: '' }]],
  [{ ...I, anyOf: [{ maximum: 1 }, { minimum: 5 }], allOf: [{ minimum: 0 }], not: { enum: [6] } }, [1, 5], [3, -1, 6]],
  [{ type: 'object', 'x-kubernetes-embedded-resource': true, ...OPEN }, [{ apiVersion: 'v1', kind: 'A', x: 1 }],
    [{ kind: 'A' }, { apiVersion: 'v1', kind: 'A b' }, { apiVersion: 'v1', kind: 'A', metadata: { x: 1 } }, { apiVersion: 'v1', kind: 'A', metadata: { labels: { a: '!' } } }]],
  [{ ...S, format: 'date-time' }, ['2024-02-29T10:00:00.5+01:00'], ['2023-02-29T10:00:00Z', '2024-01-01']],
  [{ ...S, format: 'byte' }, ['aGk='], ['aGk', '']],
  [{ ...S, format: 'duration' }, ['1h30m', '3 days'], ['soon']],
  [{ ...S, format: 'uri' }, ['https://a.b/c', '/a', 's3://b'], ['a.b', 'http://a b']],
  [{ ...S, format: 'email' }, ['a@b.c'], ['a']],
  [{ ...S, format: 'hostname' }, ['a.example.com'], ['a_b.com']],
  [{ ...S, format: 'cidr' }, ['10.0.0.1/8', '::/0'], ['10.0.0.0', '10.0.0.0/33']],
  [{ ...S, format: 'ipv4' }, ['10.0.0.1'], ['::1', '1.2.3']],
  [{ ...S, format: 'uuid' }, ['123e4567-e89b-12d3-a456-426614174000'], ['123']],
  [{ ...S, format: 'made-up' }, ['x'], []],
  [object({ a: I }, rules('self.a > 1')), [{ a: 2 }], [{ a: 1 }, {}]],
  [object({ 'a-b': I, namespace: S }, rules('has(self.a__dash__b) || has(self.__namespace__)')), [{ 'a-b': 1 }, { namespace: '' }], [{}]],
  [object({ l: list(object({ a: S })) }, rules('has(self.l[0].a)')), [{ l: [{ a: '' }] }], [{ l: [{}] }, { l: [] }]],
  [list(I, { ...SET, ...rules('self == [1, 2]') }), [[2, 1]], [[1]]],
  [{ type: 'number', ...rules('self / 2.0 == 0.5') }, [1], [2]],
  [object({ a: S }, rules("self.?a.orValue('x') == 'x'")), [{}], [{ a: 'y' }]],
];

/** Each is true. */
// prettier-ignore
export const CEL_TRUTHS = [
  "7 / 2 == 3 && -7 % 2 == -1 && 1 < 1.5", "1 / 0 == 1 || true", "!(1 / 0 == 1 && false)", "size('\u{1f600}') == 1",
  "'Ab'.matches('(?i)^ab$')", "'a1b22'.findAll('[0-9]+') == ['1', '22'] && 'a1'.find('[0-9]') == '1'",
  "'a,b,c'.split(',', 2) == ['a', 'b,c']", "'aaa'.replace('a', 'b', 2) == 'bba'", "'abcb'.indexOf('b', 2) == 3",
  "' a '.trim().upperAscii() == 'A' && 'abc'.substring(1) == 'bc' && 'abc'.charAt(1) == 'b'",
  "'%s=%d'.format(['a', 1]) == 'a=1'", "[1, 2].isSorted() && [1, 2].sum() == 3 && [2, 1].min() == 1",
  "sets.contains([1, 2], [2]) && !sets.intersects([1], [2])",
  "[1, 2].map(x, x > 1, x * 2) == [4] && [1, 2].exists_one(x, x == 1)", "{'a': 1}.all(k, v, k == 'a' && v == 1)",
  "[5].transformList(i, v, i + v) == [5] && [1].all(x, [2].all(y, x < y))", "optional.of(1).optMap(x, x + 1).value() == 2",
  "quantity('1Gi').isGreaterThan(quantity('1G')) && quantity('500m').add(1) == quantity('1.5') && !isQuantity('1GB')",
  "url('https://a.b:80/c?d=e').getHostname() == 'a.b' && !isURL('a.b')", "cidr('10.0.0.0/8').containsIP('10.1.2.3') && ip('::1').isLoopback()",
  "string(cidr('10.1.0.0/8').masked()) == '10.0.0.0/8'", "semver('1.10.0').isGreaterThan(semver('1.9.0')) && isSemver('v1', true)",
  "format.dns1123Label().validate('A').hasValue()", "duration('1h30m').getMinutes() == 90 && type(1) == int && int('-3') == -3",
  "timestamp('2024-01-01T01:00:00+01:00') + duration('1s') == timestamp('2024-01-01T00:00:01Z')",
];

// prettier-ignore
export const REFUSED_SCHEMAS: unknown[] = [
  {}, { type: 'int' }, { type: 'array' }, { type: ['string', 'null'] }, { ...S, required: true }, { ...S, $ref: '#/a' },
  { ...S, pattern: '(?=a)' }, list(S, { uniqueItems: true }), { ...I, default: 'a' }, { ...I, default: 1, minimum: 2 },
  object({ a: S }, { default: { b: 1 } }), object({ a: S }, { additionalProperties: false }), object({ a: null }),
  object({ a: S }, { oneOf: [{ type: 'object' }] }), list(object({ k: S }), keyed('k')), list(object({ k: S }), keyed()),
  list(object({ k: S }), SET), { ...S, ...SET }, { type: 'object', 'x-kubernetes-embedded-resource': true },
  { ...S, 'x-kubernetes-preserve-unknown-fields': false }, { ...S, descripton: 'x' },
  ...['self.', 'self.b == 1', 'has(self.b)', "self.a == 'x'", 'self.a == 1.0', 'self.a', 'self.a.lenght() > 0', 'x > 1',
    "self.a in ['x']", 'self.a != null', "'a'.matches('(')", { rule: 'true', messageExpression: '1' },
    { rule: 'true', fieldPath: '.b' }, { rule: 'true', optionalOldSelf: true }].map((rule) => object({ a: I }, rules(rule))),
  list({ ...I, ...rules('self == oldSelf') }, { maxItems: 2 }),
];
