import { describe, expect, test } from 'vitest';
import { Equivalence } from '../../../src/analysis/migrate/v2/equivalence';
import { render } from '../../../src/analysis/render';
import { SchemaRegistry } from '../../../src/analysis/schema/registry';
import { bucket, claim, composition, migrated, objectsOf, rulesOf, xrd } from './support';

const FIELDS = {
  text: { type: 'string' },
  size: { type: 'integer' },
  list: { type: 'array', items: { type: 'string' } },
  tags: { type: 'object', additionalProperties: { type: 'string' } },
};
const CLAIM = claim('invoices', {
  text: 'Eu-West',
  size: 2_000_000,
  list: ['a', 'b'],
  tags: { team: 'a', tier: 'new' },
});
const base = (spec: object = {}) => ({ apiVersion: 'example.com/v1', kind: 'Thing', spec });
const CONFIG = {
  apiVersion: 'apiextensions.crossplane.io/v1alpha1',
  kind: 'EnvironmentConfig',
  metadata: { name: 'shared', labels: { stage: 'dev' } },
  data: { zone: 'z1' },
};

async function composed(resource: object, more: object = {}) {
  const migration = await migrated([
    xrd(FIELDS),
    composition([{ name: 'thing', base: base(), ...resource }], more),
    CLAIM,
    CONFIG,
  ]);
  expect(migration.compositions).toMatchObject({ found: 1, converted: 1 });
  const result = render({ xr: CLAIM, from: objectsOf(migration), settle: true });
  return { migration, result, spec: result.resources.thing?.spec as any };
}

describe('a transform gives what it gave on v1', () => {
  const string = (options: object) => ({ type: 'string', string: options });
  const convert = (name: string) => string({ type: 'Convert', convert: name });
  const to = (toType: string, format?: string) => ({ type: 'convert', convert: { toType, format } });
  const fixed = (value: string) => ({ type: 'match', match: { patterns: [{ literal: 'Eu-West', result: value }] } });
  const cases: [string, string, object[], unknown][] = [
    ['map', 'text', [{ type: 'map', map: { 'Eu-West': 'dublin' } }], 'dublin'],
    ['match, with no pattern type', 'text', [fixed('yes')], 'yes'],
    [
      'match by regexp',
      'text',
      [{ type: 'match', match: { patterns: [{ type: 'regexp', regexp: '^Eu', result: 1 }] } }],
      1,
    ],
    [
      'match with a fallback',
      'text',
      [{ type: 'match', match: { patterns: [{ literal: 'x', result: 1 }], fallbackTo: 'Input' } }],
      'Eu-West',
    ],
    ['math, with no type', 'size', [{ type: 'math', math: { multiply: 2 } }], 4_000_000],
    ['ClampMin', 'size', [{ type: 'math', math: { type: 'ClampMin', clampMin: 3_000_000 } }], 3_000_000],
    ['ClampMax', 'size', [{ type: 'math', math: { type: 'ClampMax', clampMax: 5 } }], 5],
    ['a format, with no type', 'text', [string({ fmt: 'in-%s' })], 'in-Eu-West'],
    ['%d', 'size', [string({ fmt: '%dMi' })], '2000000Mi'],
    ['%v of a large integer', 'size', [string({ fmt: '%v' })], '2000000'],
    ['%d after math', 'size', [{ type: 'math', math: { multiply: 2 } }, string({ fmt: '%d' })], '4000000'],
    ['ToUpper', 'text', [convert('ToUpper')], 'EU-WEST'],
    ['ToLower', 'text', [convert('ToLower')], 'eu-west'],
    ['ToBase64', 'text', [convert('ToBase64')], 'RXUtV2VzdA=='],
    ['FromBase64', 'text', [fixed('YQ=='), convert('FromBase64')], 'a'],
    ['ToJson', 'list', [convert('ToJson')], '["a","b"]'],
    ['ToSha1', 'text', [fixed('a'), convert('ToSha1')], expect.stringMatching(/^86f7e437/)],
    ['ToSha256', 'text', [fixed('a'), convert('ToSha256')], expect.stringMatching(/^ca978112/)],
    ['ToSha512', 'text', [fixed('a'), convert('ToSha512')], expect.stringMatching(/^1f40fc92/)],
    ['ToAdler32', 'text', [fixed('a'), convert('ToAdler32')], '6422626'],
    ['TrimPrefix', 'text', [string({ type: 'TrimPrefix', trim: 'Eu-' })], 'West'],
    ['TrimSuffix', 'text', [string({ type: 'TrimSuffix', trim: '-West' })], 'Eu'],
    ['Regexp', 'text', [string({ type: 'Regexp', regexp: { match: '-(.*)', group: 1 } })], 'West'],
    ['Join', 'list', [string({ type: 'Join', join: { separator: ',' } })], 'a,b'],
    ['Join with a long separator', 'list', [string({ type: 'Join', join: { separator: ' or ' } })], 'a or b'],
    ['convert to string', 'size', [to('string')], '2000000'],
    ['convert to int', 'text', [fixed('7'), to('int')], 7],
    ['convert to int64', 'text', [fixed('7'), to('int64')], 7],
    ['convert to float64', 'text', [fixed('1.5'), to('float64')], 1.5],
    ['convert to bool', 'text', [fixed('true'), to('bool')], true],
    ['convert a quantity', 'text', [fixed('1Ki'), to('float64', 'quantity')], 1024],
    ['convert to object', 'text', [fixed('{"a":1}'), to('object', 'json')], { a: 1 }],
    ['convert to array', 'text', [fixed('[1]'), to('array', 'json')], [1]],
  ];

  test('each kind of transform', async () => {
    const patches = cases.map(([name, from, transforms]) => ({
      fromFieldPath: `spec.${from}`,
      toFieldPath: `spec[${name}]`,
      transforms,
    }));
    const { spec, migration } = await composed({ patches });
    expect(spec).toEqual(Object.fromEntries(cases.map(([name, , , value]) => [name, value])));
    expect(migration.compositions.trials).toBeGreaterThan(0);
    expect(migration.findings).toEqual([]);
  });
});

test('each type of patch, and the environment', async () => {
  const combine = (fmt: string, ...paths: string[]) => ({
    strategy: 'string',
    string: { fmt },
    variables: paths.map((fromFieldPath) => ({ fromFieldPath })),
  });
  const patches = [
    { type: 'PatchSet', patchSetName: 'common' },
    {
      type: 'CombineFromComposite',
      combine: combine('%s-%03d-%[2]v', 'spec.text', 'spec.size'),
      toFieldPath: 'spec.combined',
    },
    { type: 'FromEnvironmentFieldPath', fromFieldPath: 'zone', toFieldPath: 'spec.zone' },
    { type: 'CombineFromEnvironment', combine: combine('%s/%s', 'fallback', 'copied'), toFieldPath: 'spec.place' },
    { type: 'ToCompositeFieldPath', fromFieldPath: 'spec.text', toFieldPath: 'status.text' },
    { type: 'CombineToComposite', combine: combine('%s!', 'spec.zone'), toFieldPath: 'status.zone' },
    { type: 'ToEnvironmentFieldPath', fromFieldPath: 'spec.text', toFieldPath: 'back' },
    { type: 'CombineToEnvironment', combine: combine('%s?', 'spec.text'), toFieldPath: 'asked' },
    { type: 'CombineFromEnvironment', combine: combine('%s %s', 'back', 'asked'), toFieldPath: 'spec.round' },
  ];
  const { spec, result, migration } = await composed(
    { patches },
    {
      patchSets: [{ name: 'common', patches: [{ fromFieldPath: 'spec.text' }] }],
      environment: {
        defaultData: { fallback: 'none' },
        environmentConfigs: [{ ref: { name: 'shared' } }],
        patches: [{ fromFieldPath: 'spec.text', toFieldPath: 'copied' }],
      },
    },
  );
  expect(spec).toEqual({
    text: 'Eu-West',
    combined: 'Eu-West-2000000-2000000',
    zone: 'z1',
    place: 'none/Eu-West',
    round: 'Eu-West Eu-West?',
  });
  expect(result.xr.status).toMatchObject({ text: 'Eu-West', zone: 'z1!' });
  expect(objectsOf(migration, 'Function').map(({ metadata }) => metadata.name)).toEqual([
    'function-environment-configs',
    'function-patch-and-transform',
  ]);
  expect(objectsOf(migration, 'EnvironmentConfig')[0].apiVersion).toBe('apiextensions.crossplane.io/v1beta1');
});

test('default data still applies where no EnvironmentConfig is named', async () => {
  const patches = [{ type: 'FromEnvironmentFieldPath', fromFieldPath: 'tier', toFieldPath: 'spec.tier' }];
  expect((await composed({ patches }, { environment: { defaultData: { tier: 'gold' } } })).spec).toEqual({
    tier: 'gold',
  });
});

test.each([
  { mergeOptions: { keepMapValues: true }, tier: 'old', list: ['z'] },
  { mergeOptions: { keepMapValues: true, appendSlice: true }, tier: 'old', list: ['z', 'a', 'b'] },
  { mergeOptions: { appendSlice: true }, tier: 'new', list: ['z', 'a', 'b'] },
  { mergeOptions: {}, tier: 'new', list: ['a', 'b'] },
])('mergeOptions $mergeOptions', async ({ mergeOptions, tier, list }) => {
  const patches = ['spec.tags', 'spec.list'].map((fromFieldPath) => ({ fromFieldPath, policy: { mergeOptions } }));
  const { spec, migration } = await composed({ base: base({ tags: { tier: 'old', own: 'x' }, list: ['z'] }), patches });
  expect(spec).toEqual({ tags: { team: 'a', own: 'x', tier }, list });
  expect(rulesOf(migration)).toEqual(['behaves-differently']);
});

test('connection details and readiness checks get what v1 inferred', async () => {
  const checks = [
    { type: 'None' },
    { type: 'NonEmpty', fieldPath: 'spec.a' },
    { type: 'MatchString', fieldPath: 'spec.a', matchString: 'b' },
    { type: 'MatchInteger', fieldPath: 'spec.count', matchInteger: 2 },
    { type: 'MatchTrue', fieldPath: 'spec.up' },
    { type: 'MatchFalse', fieldPath: 'spec.down' },
  ];
  const { migration, result } = await composed({
    base: base({ a: 'b', count: 2, up: true, down: false }),
    connectionDetails: [
      { fromConnectionSecretKey: 'password' },
      { name: 'port', value: '1' },
      { name: 'a', fromFieldPath: 'spec.a' },
    ],
    readinessChecks: [...checks, { type: 'MatchCondition', matchCondition: {} }],
  });
  expect(objectsOf(migration, 'Composition')[0].spec.pipeline[0].input.resources[0]).toMatchObject({
    connectionDetails: [
      { name: 'password', type: 'FromConnectionSecretKey' },
      { type: 'FromValue' },
      { type: 'FromFieldPath' },
    ],
    readinessChecks: [...checks, { matchCondition: { type: 'Ready', status: 'True' } }],
  });
  expect(result.ready).toBe(true);
});

test('what v1 ignored does not start to take effect', async () => {
  const patches = [
    { fromFieldPath: 'spec.text', toFieldPath: 'metadata.labels.a', typo: 1, policy: { toFieldPath: 'MergeObjects' } },
  ];
  const { migration, result } = await composed({ base: { ...base(), metadata: { name: 'shared-by-all' } }, patches });
  expect(result.resources.thing?.metadata?.name).toMatch(/^invoices-/);
  expect(rulesOf(migration)).toEqual(['had-no-effect', 'had-no-effect', 'had-no-effect']);
  const empty = await composed({ base: { ...base(), metadata: null }, patches });
  expect(empty.result.resources.thing?.metadata?.labels?.a).toBe('Eu-West');
});

test('unnamed resources are named in a step of their own, and the pipeline keeps those names', async () => {
  const old = composition([{ base: bucket() }, { base: bucket() }, { base: { ...base(), kind: 'DBSubnetGroup' } }]);
  const migration = await migrated([xrd(), old]);
  const names = ['bucket', 'bucket-2', 'db-subnet-group'];
  expect(migration.steps.map(({ folder }) => folder)).toEqual(['1-name-resources', '2-ready-for-v2']);
  expect(objectsOf({ result: migration.steps[0].tree })).toEqual([
    xrd(),
    composition(old.spec.resources.map((each, index) => ({ name: names[index], ...each }))),
  ]);
  expect(objectsOf(migration, 'Composition')[0].spec.pipeline[0].input.resources.map(({ name }: any) => name)).toEqual(
    names,
  );
});

test.each([
  {
    given: 'a patch that reads what another writes to the spec of the XR',
    patches: [
      { type: 'ToCompositeFieldPath', fromFieldPath: 'status.id', toFieldPath: 'spec.text' },
      { fromFieldPath: 'spec.text' },
    ],
    says: 'another patch reads it',
  },
  {
    given: 'a patch set that does not exist',
    patches: [{ type: 'PatchSet', patchSetName: 'gone' }],
    says: 'no patch set',
  },
  {
    given: 'a format that would print another text',
    patches: [{ fromFieldPath: 'spec.size', transforms: [{ type: 'string', string: { fmt: '%T' } }] }].map((patch) => ({
      ...patch,
      fromFieldPath: 'spec.ratio',
    })),
    says: 'gets another spec.ratio',
  },
])('leaves a Composition as it is for $given', async ({ patches, says }) => {
  const old = composition([{ name: 'thing', base: base(), patches }]);
  const migration = await migrated([xrd({ ...FIELDS, ratio: { type: 'number' } }), old, claim('a', { ratio: 2 })]);
  expect(migration).toMatchObject({ complete: false, steps: [], compositions: { found: 1, converted: 0 } });
  expect(migration.findings).toMatchObject([
    { rule: 'migrate/not-converted', message: expect.stringContaining(says), line: expect.any(Number) },
  ]);
});

test('the comparison with v1 refuses a pipeline that only moves the resources', () => {
  const transforms = [{ type: 'string', string: { type: 'Format', fmt: '%d' } }];
  const resources = [{ name: 'thing', base: base(), patches: [{ fromFieldPath: 'spec.size', transforms }] }];
  const objects = [xrd(FIELDS), CLAIM];
  const equivalence = new Equivalence(objects, SchemaRegistry.standard().with(objects));
  expect(equivalence.flawOf(composition(resources), { resources })).toContain('gets another spec.size');
});

test('a pipeline with the old environment gets a step for it', async () => {
  const step = { step: 'own', functionRef: { name: 'own' } };
  const environment = {
    environmentConfigs: [
      { type: 'Selector', selector: { matchLabels: [{ key: 'stage', valueFromFieldPath: 'spec.text' }] } },
    ],
  };
  const migration = await migrated([
    composition([], { resources: undefined, mode: 'Pipeline', pipeline: [step], environment }),
  ]);
  const { spec } = objectsOf(migration, 'Composition')[0];
  expect(spec.environment).toBeUndefined();
  expect(spec.pipeline).toMatchObject([{ input: { spec: environment } }, step]);
  expect(migration.findings.map(({ message }) => message)).toEqual([
    expect.stringContaining('v1.18 dropped'),
    expect.stringContaining('chooses again'),
  ]);
});

test('function-environment-configs is at a release that runs on v1.20 and on v2', async () => {
  const name = 'function-environment-configs';
  const repository = `xpkg.crossplane.io/crossplane-contrib/${name}`;
  const old = composition([{ name: 'thing', base: base() }], { environment: { defaultData: { a: 'b' } } });
  const installed = (tag: string) => ({
    apiVersion: 'pkg.crossplane.io/v1',
    kind: 'Function',
    metadata: { name },
    spec: { package: `${repository}:${tag}` },
  });
  const packageAfter = async (input: object[]) =>
    objectsOf(await migrated(input), 'Function').find(({ metadata }) => metadata.name === name).spec.package;
  expect(await packageAfter([old])).toBe(`${repository}:v0.6.0`);
  expect(await packageAfter([installed('v0.2.0')])).toBe(`${repository}:v0.6.0`);
  expect(await packageAfter([installed('v0.3.0')])).toBe(`${repository}:v0.3.0`);
  const source = { apiVersion: 'meta.pkg.crossplane.io/v1', kind: 'Configuration', metadata: { name: 'a' }, spec: {} };
  expect(objectsOf(await migrated([source, old]), 'Configuration')[0].spec.dependsOn).toContainEqual({
    function: repository,
    version: '>=v0.6.0, <v0.7.0',
  });
});
