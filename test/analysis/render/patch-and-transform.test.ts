import { describe, expect, test } from 'vitest';
import { PipelineError, render } from '../../../src/analysis/render';
import { composition, document, failureOf, live, patchStep, READY, run, store, templateStep, xrd } from './fixtures';

const TYPE = 'example.com/v1 Thing';
const base = (spec?: object) => ({ apiVersion: 'example.com/v1', kind: 'Thing', spec });
const thing = (fields: object, more: object = {}) => [
  patchStep({ resources: [{ name: 'thing', base: base(), ...fields }], ...more }),
];
const copy = { fromFieldPath: 'spec.in', toFieldPath: 'spec.out' };

function patched(value: unknown, patch: object, spec?: object) {
  return run(thing({ base: base(spec), patches: [{ ...copy, ...patch }] }), { xr: store({ in: value }) }).resources
    .thing.spec;
}

const string = (type: string, options: object) => ({ type: 'string', string: { type, ...options } });
const format = (fmt: string) => string('Format', { fmt });
const change = (convert: string) => string('Convert', { convert });
const convert = (toType: string, from?: string) => ({ type: 'convert', convert: { toType, format: from } });
const math = (type: string, options: object) => ({ type: 'math', math: { type, ...options } });
const patterns = [
  { type: 'literal', literal: 'a', result: 1 },
  { type: 'regexp', regexp: '(?i)^B', result: { two: 2 } },
];
const match = (options: object = {}) => ({ type: 'match', match: { patterns, ...options } });

describe('transforms', () => {
  test.each<[unknown, object[], unknown]>([
    ['eu', [{ type: 'map', map: { eu: { region: 'eu-west-1' } } }], { region: 'eu-west-1' }],
    ['a', [match()], 1],
    ['bc', [match()], { two: 2 }],
    ['z', [match({ fallbackValue: 'other' })], 'other'],
    ['z', [match({ fallbackTo: 'Input' })], 'z'],
    ['z', [match()], null],
    [1.5, [math('Multiply', { multiply: 3 })], 4.5],
    [1, [math('ClampMin', { clampMin: 2 })], 2],
    [2.5, [math('ClampMax', { clampMax: 2 })], 2.5],
    [3, [math('ClampMax', { clampMax: 2 }), format('%d')], '2'],
    ['é', [format('%s-%%')], 'é-%'],
    [3, [format('%d')], '%!d(float64=3)'],
    [3, [convert('int'), math('Multiply', { multiply: 2 }), format('%03d')], '006'],
    [21000000, [format('%v')], '2.1e+07'],
    ['aß', [change('ToUpper')], 'Aß'],
    ['AÉ', [change('ToLower')], 'aé'],
    [{ b: '<', a: [1] }, [change('ToJson')], '{"a":[1],"b":"\\u003c"}'],
    ['é', [change('ToBase64')], 'w6k='],
    ['w6k=', [change('FromBase64')], 'é'],
    ['abc', [change('ToSha1')], 'a9993e364706816aba3e25717850c26c9cd0d89d'],
    ['abc', [change('ToSha256')], expect.stringMatching(/^ba7816bf\w{56}$/)],
    ['abc', [change('ToSha512')], expect.stringMatching(/^ddaf35a1\w{120}$/)],
    ['Wikipedia', [change('ToAdler32')], String(0x11e60398)],
    ['aab', [string('TrimPrefix', { trim: 'a' })], 'ab'],
    ['abb', [string('TrimSuffix', { trim: 'b' })], 'ab'],
    ['abb', [string('TrimSuffix', { trim: '' })], 'abb'],
    ['arn:aws:iam::42:x', [string('Regexp', { regexp: { match: '::(\\d+):', group: 1 } })], '42'],
    [['a', 1], [string('Join', { join: { separator: ',' } })], 'a,1'],
    [['a', 'b'], [string('Join', { join: { separator: ', ' } })], 'a, b,'],
    ['a.b.c', [string('Replace', { replace: { search: '.', replace: '$&' } })], 'a$&b$&c'],
    ['-12', [convert('int64')], -12],
    ['T', [convert('bool')], true],
    ['1e3', [convert('float64')], 1000],
    ['1.5Gi', [convert('float64', 'quantity')], 1610612736],
    ['250m', [convert('float64', 'quantity')], 0.25],
    ['{"a":1}', [convert('object', 'json')], { a: 1 }],
    ['[1]', [convert('array', 'json')], [1]],
    [1e21, [convert('string')], '1000000000000000000000'],
    [1.5e-7, [convert('string')], '0.00000015'],
    [-2.9, [convert('int')], -2],
    [2, [convert('bool')], false],
    [true, [convert('int'), convert('string')], '1'],
  ])('%j through %j is %j', (value, transforms, expected) => {
    expect(patched(value, { transforms }).out).toEqual(expected);
  });

  test.each<[unknown, object, RegExp]>([
    ['constructor', { type: 'map', map: { eu: 1 } }, /no key "constructor"/],
    [1, match(), /must be a string, not float64/],
    ['z', match({ fallbackTo: 'Input', fallbackValue: 1 }), /together/],
    ['1', math('Multiply', { multiply: 2 }), /must be a number/],
    ['a', { type: 'string', string: { fmt: '%s' } }, /string.type is required/],
    ['a', change('FromBase64'), /not base64/],
    ['a', string('Regexp', { regexp: { match: 'b' } }), /no match/],
    ['a', string('Regexp', { regexp: { match: '(?=a)' } }), /not a regexp/],
    ['1.0', convert('int'), /not an integer/],
    ['{}', convert('object'), /cannot be converted/],
    ['[]', convert('object', 'json'), /not a JSON object/],
  ])('%j through %j is fatal', (value, transform, says) => {
    const error = failureOf(() => patched(value, { transforms: [transform] }));
    expect(error).toBeInstanceOf(PipelineError);
    expect(error.message).toMatch(says);
    expect(error.message).toContain('resource "thing": patches[0]: transforms[0]');
  });
});

describe('patches', () => {
  test.each([
    { toFieldPath: 'spec.list[1].a', out: { list: [null, { a: 'v' }] } },
    { toFieldPath: 'spec.tags[a.b/c]', out: { tags: { 'a.b/c': 'v' } } },
    { toFieldPath: 'spec.tags["a.b"]', out: { tags: { 'a.b': 'v' } } },
    { toFieldPath: undefined, out: { in: 'v' } },
  ])('write to $toFieldPath', ({ toFieldPath, out }) => {
    expect(patched('v', { toFieldPath })).toEqual(out);
  });

  test('write a key named __proto__ as any other', () => {
    expect(JSON.stringify(patched('v', { toFieldPath: 'spec.__proto__.x' }))).toBe('{"__proto__":{"x":"v"}}');
  });

  test('write through a wildcard to the fields that exist', () => {
    expect(patched('v', { toFieldPath: 'spec.list[*].a' }, { list: [{ a: 1 }, {}, { a: 2 }] })).toEqual({
      list: [{ a: 'v' }, {}, { a: 'v' }],
    });
  });

  test.each([
    { patch: { toFieldPath: 'spec.list[*].b' }, says: /matches no field/ },
    { patch: { toFieldPath: 'spec..a' }, says: /not a field path/ },
    { patch: { toFieldPath: 'spec.list.a' }, says: /spec.list is not an object/ },
    { patch: { toFieldPath: 'spec.list[9999999]' }, says: /past the limit/ },
    { patch: { type: 'PatchSet', patchSetName: 'x' }, says: /no patch set named "x"/ },
    { patch: { policy: { mergeOptions: {} } }, says: /policy.mergeOptions is not one of/ },
  ])('are fatal for $patch', ({ patch, says }) => {
    expect(() => patched('v', patch, { list: [{ a: 1 }] })).toThrow(says);
  });

  test.each([
    { policy: 'Replace', out: { a: 2, empty: 'x', list: [1, 2] } },
    { policy: 'MergeObjects', out: { a: 1, own: 1, empty: 'x', list: [1] } },
    { policy: 'MergeObjectsAppendArrays', out: { a: 1, own: 1, empty: 'x', list: [1, 1, 2] } },
    { policy: 'ForceMergeObjects', out: { a: 2, own: 1, empty: 'x', list: [1, 2] } },
    { policy: 'ForceMergeObjectsAppendArrays', out: { a: 2, own: 1, empty: 'x', list: [1, 1, 2] } },
  ])('merge by the policy $policy', ({ policy, out }) => {
    const present = { out: { a: 1, own: 1, empty: '', list: [1] } };
    expect(patched({ a: 2, empty: 'x', list: [1, 2] }, { policy: { toFieldPath: policy } }, present)).toEqual({ out });
  });

  test('append to a list only what it lacks', () => {
    expect(patched([1, 2], { policy: { toFieldPath: 'AppendArray' } }, { out: [1] })).toEqual({ out: [1, 2] });
  });

  const combine = (fmt: string, ...fields: string[]) => ({
    strategy: 'string',
    string: { fmt },
    variables: fields.map((fromFieldPath) => ({ fromFieldPath })),
  });

  test('combine fields, once all are there', () => {
    const patch = (field: string) => ({
      type: 'CombineFromComposite',
      combine: combine('%s/%s', 'metadata.name', field),
    });
    expect(patched('v', patch('spec.in'))).toEqual({ out: 'invoices/v' });
    expect(patched('v', patch('spec.absent'), {})).toEqual({});
  });

  test('pass values between the XR, the environment and resources', () => {
    const input = {
      environment: {
        patches: [
          { fromFieldPath: 'spec.size', toFieldPath: 'size' },
          { type: 'ToCompositeFieldPath', fromFieldPath: 'size', toFieldPath: 'status.size' },
        ],
      },
      patchSets: [
        {
          name: 'common',
          patches: [{ type: 'FromEnvironmentFieldPath', fromFieldPath: 'id', toFieldPath: 'spec.id' }],
        },
      ],
      resources: [
        {
          name: 'first',
          base: base(),
          patches: [
            { type: 'ToCompositeFieldPath', fromFieldPath: 'status.id' },
            { type: 'CombineToComposite', combine: combine('<%s>', 'status.id'), toFieldPath: 'status.tag' },
            { type: 'ToEnvironmentFieldPath', fromFieldPath: 'status.id', toFieldPath: 'id' },
            { type: 'CombineToEnvironment', combine: combine('%s!', 'kind'), toFieldPath: 'loud' },
          ],
        },
        {
          name: 'second',
          base: base(),
          patches: [
            { type: 'PatchSet', patchSetName: 'common' },
            { type: 'CombineFromEnvironment', combine: combine('%s%d', 'loud', 'size'), toFieldPath: 'spec.both' },
          ],
        },
      ],
    };
    const { xr, resources } = run([patchStep(input)], {
      xr: store({ size: 3 }),
      observed: [live('first', { status: { id: 'i' } }, TYPE)],
    });
    expect(xr.status).toMatchObject({ size: 3, id: 'i', tag: '<i>' });
    expect(resources.second.spec).toEqual({ id: 'i', both: 'Thing!3' });
  });

  test('hold back a new resource for a required field, but never an existing one', () => {
    const steps = thing({ patches: [{ ...copy, policy: { fromFieldPath: 'Required' } }] });
    expect(run(steps)).toMatchObject({ ready: false, warnings: [expect.stringContaining('requires spec.in')] });
    expect(run(steps).resources).toEqual({});
    expect(run(steps, { observed: [live('thing', { status: READY }, TYPE)] })).toMatchObject({
      ready: true,
      resources: { thing: {} },
    });
  });

  test("apply to an earlier step's resource where there is no base", () => {
    const steps = thing({ base: undefined, patches: [{ fromFieldPath: 'kind', toFieldPath: 'data.b' }] });
    expect(run([templateStep(document('thing', 'data: { a: x }')), ...steps]).resources.thing.data).toEqual({
      a: 'x',
      b: 'Store',
    });
    expect(() => run(steps)).toThrow(/no base/);
  });
});

test.each([
  { check: undefined, good: READY, bad: {} },
  { check: { type: 'NonEmpty', fieldPath: 'status.a' }, good: { a: '' }, bad: {} },
  { check: { type: 'MatchString', fieldPath: 'status.a', matchString: 'up' }, good: { a: 'up' }, bad: { a: 1 } },
  { check: { type: 'MatchInteger', fieldPath: 'status.a', matchInteger: 0 }, good: { a: 0 }, bad: { a: 1 } },
  { check: { type: 'MatchTrue', fieldPath: 'status.a' }, good: { a: true }, bad: { a: false } },
  { check: { type: 'MatchFalse', fieldPath: 'status.a' }, good: { a: false }, bad: {} },
  { check: { type: 'MatchCondition', matchCondition: { type: 'Ready', status: 'Unknown' } }, good: {}, bad: READY },
  { check: { type: 'None' }, good: {}, bad: undefined },
])('judges readiness by $check', ({ check, good, bad }) => {
  const isReady = (status?: object) =>
    run(thing({ readinessChecks: check && [check] }), { observed: status && [live('thing', { status }, TYPE)] }).ready;
  expect([isReady(good), isReady(bad)]).toEqual([true, false]);
});

describe('connection details', () => {
  const connectionDetails = [
    { name: 'a', type: 'FromValue', value: '1' },
    { name: 'b', type: 'FromConnectionSecretKey', fromConnectionSecretKey: 'key' },
    { name: 'c', type: 'FromFieldPath', fromFieldPath: 'status.port' },
    { name: 'd', type: 'FromFieldPath', fromFieldPath: 'status.absent' },
  ];
  const options = {
    observed: [live('thing', { status: { port: 3 } }, TYPE)],
    connectionDetails: { thing: { key: '2' } },
  };
  const data = { a: 'MQ==', b: 'Mg==', c: 'Mw==' };

  test('become a composed Secret', () => {
    const secret = run(thing({ connectionDetails }), options).resources['invoices-connection-secret'];
    expect(secret).toMatchObject({
      kind: 'Secret',
      metadata: { name: 'invoices-connection' },
      type: 'connection.crossplane.io/v1alpha1',
    });
    expect(secret.data).toEqual(data);
  });

  test('go to the Secret that the input names', () => {
    const writeConnectionSecretToRef = { patches: [{ fromFieldPath: 'metadata.namespace', toFieldPath: 'name' }] };
    const { resources } = run(thing({ connectionDetails }, { writeConnectionSecretToRef }), options);
    expect(resources['invoices-connection-secret'].metadata.name).toBe('team-a');
  });

  test('are published by a legacy XR itself', () => {
    const from = [
      { ...xrd(), apiVersion: 'apiextensions.crossplane.io/v1' },
      composition(thing({ connectionDetails })),
    ];
    const xr = store({ writeConnectionSecretToRef: { name: 'out', namespace: 'x' } });
    const { resources, observed } = render({ xr, from, ...options, settle: true });
    expect(Object.keys(resources)).toEqual(['thing']);
    expect(observed.at(-1)).toMatchObject({ kind: 'Secret', metadata: { name: 'out', namespace: 'x' }, data });
  });
});
