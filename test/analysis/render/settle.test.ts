import { describe, expect, test } from 'vitest';
import { SchemaRegistry } from '../../../src/analysis/schema/registry';
import { validateValue } from '../../../src/analysis/schema/validate';
import { BUCKET, document, live, patchStep, READY_STEP, run, store, templateStep, xrDocument } from './fixtures';

const ROLE = 'iam.aws.m.upbound.io/v1beta1 Role';
const arnOf = (name: string) => `((((((.observed).resources).${name}).resource).status).atProvider).arn`;
const bucket = (name = 'bucket', annotations = '', region = 'eu-west-1') =>
  document(name, `spec: { forProvider: { region: ${region} } }`, BUCKET, annotations);
const after = (name: string, needed: string) =>
  `{{ with ${arnOf(needed)} }}${document(name, 'spec: { forProvider: { description: {{ quote . }} } }', ROLE)}{{ end }}`;
const settle = (text: string, options: object = {}) =>
  run([templateStep(text), READY_STEP], { settle: true, ...options });
const atProvider = (result: any, kind: string) =>
  result.observed.find((each: any) => each.kind === kind).status.atProvider;

const CHAIN =
  bucket() +
  after('first', 'bucket') +
  after('second', 'first') +
  `{{ with ${arnOf('second')} }}${xrDocument('status: { arn: {{ quote . }} }')}{{ end }}`;

test('follows a chain to its end, the same way on every run', () => {
  expect(Object.keys(run([templateStep(CHAIN)]).resources)).toEqual(['bucket']);

  const result = settle(CHAIN);

  const { bucket, first, second } = result.resources;
  expect(result).toMatchObject({ ready: true, warnings: [] });
  expect(first.spec.forProvider.description).toBe(`arn:aws:s3:::${bucket.metadata.name}`);
  expect(second.spec.forProvider.description).toBe(`arn:aws:iam::123456789012:role/${first.metadata.name}`);
  expect(result.xr.status.arn).toBe(`arn:aws:iam::123456789012:role/${second.metadata.name}`);
  expect(settle(CHAIN)).toEqual(result);
});

describe('made-up values', () => {
  test('echo forProvider and follow the external name', () => {
    const text = bucket('bucket', 'crossplane.io/external-name: acme-data');
    expect(atProvider(settle(text), 'Bucket')).toMatchObject({
      id: 'acme-data',
      arn: 'arn:aws:s3:::acme-data',
      region: 'eu-west-1',
    });
  });

  test('differ between claims, even for objects of one name', () => {
    const text = document(
      'id',
      '  name: app\nspec: { forProvider: {} }',
      'managedidentity.azure.m.upbound.io/v1beta1 UserAssignedIdentity',
    );
    const [a, b] = ['a', 'b'].map((namespace) =>
      atProvider(settle(text, { xr: store({}, { namespace }) }), 'UserAssignedIdentity'),
    );
    expect(a.clientId).toMatch(/^[0-9a-f-]{36}$/);
    expect(new Set([a.clientId, a.principalId, a.id, b.clientId, b.principalId, b.id]).size).toBe(6);
  });

  test('fit the schema of every pinned managed kind', () => {
    const schemas = SchemaRegistry.standard();
    const kinds = schemas.kinds().filter(({ managed }) => managed);
    const text = kinds.map(({ group, kind, versions }, index) =>
      document(`r${index}`, 'spec: { forProvider: {} }', `${group}/${versions[0]} ${kind}`),
    );
    const observed = settle(text.join('')).observed.slice(1);
    expect(observed).toHaveLength(kinds.length);
    expect(kinds.length).toBeGreaterThan(20);
    expect(
      observed.flatMap((each: any) => validateValue(each.status, schemas.find(each)!.schema.properties!.status!)),
    ).toEqual([]);
  });

  test('are few, with a warning, for a kind with no schema', () => {
    const result = settle(
      document('queue', 'spec: { forProvider: { region: r } }', 'sqs.aws.m.upbound.io/v1beta1 Queue'),
    );
    expect(Object.keys(atProvider(result, 'Queue'))).toEqual(['id', 'arn', 'region']);
    expect(result.warnings).toEqual([expect.stringContaining('no CRD for Queue')]);
  });
});

describe('connection details', () => {
  const show = (type: string, spec: string, mention = '') =>
    `{{/* ${mention} */}}${document('source', `spec: ${spec}`, type)}${document('out', 'data: {{ toJson (((.observed).resources).source).connectionDetails }}', 'v1 Secret')}`;
  const KEY = 'iam.aws.m.upbound.io/v1beta1 AccessKey';
  const WRITES = '{ forProvider: {}, writeConnectionSecretToRef: { name: key } }';

  test('appear only for a resource that writes them', () => {
    const result = settle(show(KEY, WRITES));
    expect(atob(result.resources.out.data.username)).toBe(atProvider(result, 'AccessKey').id);
    expect(result.resources.out.data.password).toBe(result.resources.out.data['attribute.secret']);
    expect(settle(show(KEY, '{ forProvider: {} }')).resources.out.data).toBeNull();
  });

  test('have the keys that the pipeline mentions, unless we know the kind to lack them', () => {
    const mention = '.connectionDetails.host (index $x.connectionDetails "ca.crt")';
    expect(Object.keys(settle(show('db.example.com/v1 Database', WRITES, mention)).resources.out.data)).toEqual(
      expect.arrayContaining(['host', 'ca.crt']),
    );
    expect(settle(show(KEY, WRITES, mention)).resources.out.data.host).toBeUndefined();
  });

  test('that are given win, and come back through the result', () => {
    const first = settle(show(KEY, WRITES), { connectionDetails: { source: { password: 'given' } } });
    expect(atob(settle(show(KEY, WRITES), { observed: first.observed }).resources.out.data.password)).toBe('given');
  });
});

describe('from given state', () => {
  test('a settled result is at rest', () => {
    const base = settle(CHAIN);
    expect(settle(CHAIN, { observed: base.observed })).toEqual(base);
    expect(run([templateStep(CHAIN), READY_STEP], { observed: base.observed })).toEqual(base);
  });

  test('observed values win over made-up ones, and the rest become ready', () => {
    const status = { atProvider: { arn: 'real' }, conditions: [{ type: 'Ready', status: 'False' }] };
    const { resources, ready } = settle(CHAIN, { observed: [live('bucket', { status }, BUCKET)] });
    expect(resources.first.spec.forProvider.description).toBe('real');
    expect(ready).toBe(true);
  });

  test('a changed field is echoed, and a changed external name is another resource', () => {
    const named = (name: string, region?: string) => bucket('bucket', `crossplane.io/external-name: ${name}`, region);
    const { observed } = settle(named('old'));
    expect(atProvider(settle(named('old', 'us-west-2'), { observed }), 'Bucket')).toMatchObject({
      id: 'old',
      region: 'us-west-2',
    });
    expect(atProvider(settle(named('new'), { observed }), 'Bucket').arn).toBe('arn:aws:s3:::new');
  });

  test('a resource that drops out for one reconcile counts as deleted', () => {
    const base = settle(bucket() + after('role', 'bucket'));
    const head = settle(bucket() + bucket('logs') + after('role', 'logs'), { observed: base.observed });
    expect(Object.keys(head.resources)).toEqual(['bucket', 'logs', 'role']);
    expect(Object.keys(head.deleted)).toEqual(['role']);
  });

  test("a resource that waits for the XR's status is not deleted", () => {
    const steps = [
      patchStep({
        resources: [
          {
            name: 'a',
            base: { apiVersion: 'v1', kind: 'ConfigMap' },
            patches: [{ type: 'ToCompositeFieldPath', fromFieldPath: 'metadata.uid', toFieldPath: 'status.uid' }],
          },
        ],
      }),
      templateStep(`{{ if ((.observed.composite.resource).status).uid }}${document('b')}{{ end }}`),
    ];
    const base = run(steps, { settle: true });
    expect(Object.keys(base.resources)).toEqual(['a', 'b']);
    expect(run(steps, { settle: true, observed: base.observed }).deleted).toEqual({});
  });
});

describe('a pipeline that never rests', () => {
  test('is an error if resources come and go', () => {
    expect(() => settle(`{{ if not .observed.resources }}${document('flicker')}{{ end }}`)).toThrow(
      /never-settles.*flicker/s,
    );
  });

  test('is a warning if only values change', () => {
    const counter = xrDocument('status: { count: {{ add1 (.observed.composite.resource.status).count }} }');
    expect(settle(counter).warnings).toEqual(['some values change on every reconcile']);
  });

  test('is unrepeatable even if it draws a random value only once', () => {
    const text = document(
      'a',
      'data: { k: {{ ((((.observed.resources).a).resource).data).k | default (randAlpha 8) | quote }} }',
    );
    expect(settle(text).unrepeatable).toEqual(['randAlpha']);
  });
});
