import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CompositeApi, schema as s, steps, Tenant } from 'crosswave';
import { Bucket } from 'crosswave/aws/s3';
import { validateObject } from '../../../src/analysis/schema/validate';
import { toYamlStream } from '../../../src/base/manifest/write-yaml';
import { tempFolder } from '../../support/files';
import { all, eks, errorsOf, gke, newApi, offerApi, rulesOf } from '../../support/platform';

function xrdOf(props) {
  const cluster = eks();
  offerApi(cluster, props);
  expect(errorsOf(cluster)).toEqual([]);
  return all(cluster, 'CompositeResourceDefinition')[0];
}
const specOf = (spec) => xrdOf({ spec }).spec.versions[0].schema.openAPIV3Schema.properties.spec;

describe('the schema builder', () => {
  test.each([
    {
      field: s.string({ pattern: /^a$/i, maxLength: 3, description: 'A.' }),
      schema: { type: 'string', pattern: '(?i)^a$', maxLength: 3, description: 'A.' },
    },
    {
      field: s.integer({ minimum: 0, maximum: 9, default: 0 }),
      schema: { type: 'integer', minimum: 0, maximum: 9, default: 0 },
    },
    { field: s.boolean({ default: false }), schema: { type: 'boolean', default: false } },
    { field: s.enum(['on', 'no']), schema: { type: 'string', enum: ['on', 'no'] } },
    {
      field: s.array(s.number(), { unique: true }),
      schema: { type: 'array', items: { type: 'number' }, 'x-kubernetes-list-type': 'set' },
    },
    {
      field: s.map(s.string(), { default: {} }),
      schema: { type: 'object', additionalProperties: { type: 'string' }, default: {} },
    },
    {
      field: s.array(s.object({ name: s.string() }), { key: 'name' }),
      schema: {
        type: 'array',
        items: { type: 'object', properties: { name: { type: 'string' } }, required: ['name'] },
        'x-kubernetes-list-type': 'map',
        'x-kubernetes-list-map-keys': ['name'],
      },
    },
  ])('gives $schema', ({ field, schema }) => {
    expect(specOf({ field }).properties.field).toEqual(schema);
  });

  test('a field is required unless it is optional or has a default', () => {
    expect(specOf({ a: s.string(), b: s.string({ optional: true }), c: s.string({ default: '' }) }).required).toEqual([
      'a',
    ]);
  });

  test.each([
    { change: 'nothing', from: { 'db-name': 'a' }, to: { 'db-name': 'a' }, allowed: true },
    { change: 'the value', from: { 'db-name': 'a' }, to: { 'db-name': 'b' }, allowed: false },
    { change: 'removing it', from: { 'db-name': 'a' }, to: {}, allowed: false },
    { change: 'removing its parent', from: { net: { zone: 'a' } }, to: {}, allowed: false },
    { change: 'adding a parent without it', from: {}, to: { net: {} }, allowed: true },
  ])('an immutable field: $change is allowed: $allowed', ({ from, to, allowed }) => {
    const fixed = s.string({ optional: true, immutable: true });
    const xrd = xrdOf({ spec: { 'db-name': fixed, net: s.object({ zone: fixed }, { optional: true }) } });
    const claim = (spec) => ({
      apiVersion: 'platform.acme.io/v1',
      kind: 'Thing',
      metadata: { name: 'a', namespace: 'b' },
      spec,
    });
    const definition = eks().platform.schemas.with([xrd]).find(claim({}))!;
    expect(validateObject(claim(to), definition, claim(from)).length === 0).toBe(allowed);
  });

  test('the XRD is v2 and namespaced, with its Composition enforced', () => {
    expect(xrdOf({ kind: 'Policy' })).toMatchObject({
      apiVersion: 'apiextensions.crossplane.io/v2',
      metadata: { name: 'policies.platform.acme.io' },
      spec: { scope: 'Namespaced', enforcedCompositionRef: { name: 'policies.platform.acme.io' } },
    });
  });

  test('serves further versions, with printer columns', () => {
    const { versions } = xrdOf({
      columns: [{ name: 'SIZE', jsonPath: '.spec.size', type: 'integer' }],
      otherVersions: [{ name: 'v1alpha1', deprecationWarning: 'Use v1.' }],
    }).spec;
    const additionalPrinterColumns = [{ name: 'SIZE', jsonPath: '.spec.size', type: 'integer' }];
    expect(versions).toMatchObject([
      { name: 'v1', served: true, referenceable: true, additionalPrinterColumns },
      { name: 'v1alpha1', served: true, referenceable: false, deprecated: true, additionalPrinterColumns },
    ]);
  });

  test.each([
    { given: 'a kind in lower case', props: { kind: 'thing' } },
    { given: 'a reserved field', props: { spec: { crossplane: s.string() } } },
    { given: 'a misspelt option', props: { spec: { a: s.string({ defualt: 'x' } as any) } } },
    { given: 'plain OpenAPI', props: { spec: { a: { type: 'string' } } } },
    { given: 'a default out of bounds', props: { spec: { a: s.integer({ default: 5, maximum: 3 }) } } },
    { given: 'a rule on a missing field', props: { rules: [{ rule: 'self.nope > 1', message: 'No.' }] } },
    { given: 'an empty enum', props: { spec: { a: s.enum([]) } } },
    { given: 'crossed bounds', props: { spec: { a: s.string({ minLength: 5, maxLength: 1 }) } } },
    { given: 'a column with no dot', props: { columns: [{ name: 'A', jsonPath: 'spec.size' }] } },
    { given: 'a version given twice', props: { otherVersions: [{ name: 'v1' }] } },
    { given: 'immutable strings without bounds', props: { spec: { a: s.map(s.string({ immutable: true })) } } },
  ])('$given is one error, at the API', ({ props }) => {
    const cluster = eks();
    const api = offerApi(cluster, props);
    expect(errorsOf(cluster)).toMatchObject([{ path: api.node.path }]);
  });
});

describe('a further version', () => {
  const spec = {
    name: s.string({ immutable: true }),
    size: s.integer(),
    disks: s.array(s.object({ gb: s.integer() }), { default: [] }),
  };
  const { name, size } = spec;

  test.each([
    { given: 'leaves out a field with a default', served: { name, size }, fields: [] },
    { given: 'adds a field', served: { ...spec, more: s.string() }, fields: ['spec.more'] },
    { given: 'leaves out a required field', served: { name }, fields: ['spec.size'] },
    { given: 'frees an immutable field', served: { name: s.string(), size }, fields: ['spec.name'] },
    {
      given: 'changes a type',
      served: { ...spec, disks: s.array(s.object({ gb: s.string() })) },
      fields: ['spec.disks[].gb'],
    },
  ])('that $given has errors at $fields', ({ served, fields }) => {
    const cluster = eks();
    offerApi(cluster, { spec, otherVersions: [{ name: 'v1beta1', spec: served }] });
    expect(errorsOf(cluster)).toMatchObject(fields.map((field) => ({ rule: 'api/version-mismatch', field })));
  });
});

describe('offering and claiming', () => {
  test.each([true, false])('an API whose claims are composed must be offered too: it is %s', (isOffered) => {
    const cluster = eks();
    const inner = isOffered ? offerApi(cluster, { kind: 'Inner' }) : newApi(cluster, { kind: 'Inner' });
    offerApi(cluster, {}, [inner]);
    expect(rulesOf(cluster)).toEqual(isOffered ? [] : ['claim/not-offered']);
  });

  test('`claim` inside `compose` says what to write', () => {
    const cluster = eks();
    const inner = offerApi(cluster, { kind: 'Inner' });
    const outer = newApi(cluster);
    outer.compose('aws', (scope) => void inner.claim(scope as any, 'inner', {}));
    cluster.offer(outer);
    expect(errorsOf(cluster)).toMatchObject([{ fix: expect.stringContaining('new CustomResource') }]);
  });

  test('the implementation for the cluster’s cloud wins over the one for any', () => {
    const east = eks();
    const west = gke({}, east.platform);
    const api = newApi(east);
    for (const on of ['any', 'aws'] as const)
      api.usePipeline(on, { steps: [steps.autoReady({ step: on })], composes: [] });
    for (const cluster of [east, west]) cluster.offer(api);
    expect([east, west].map((cluster) => all(cluster, 'Composition')[0].spec.pipeline[0].step)).toEqual(['aws', 'any']);
  });

  test('an API with no implementation for the cloud cannot be offered', () => {
    const cluster = gke();
    const api = newApi(cluster);
    api.usePipeline('aws', { steps: [steps.autoReady()], composes: [] });
    cluster.offer(api);
    expect(rulesOf(cluster)).toEqual(['api/not-implemented']);
  });

  test('Crossplane gets RBAC for just the composed kinds that it lacks it for', () => {
    const cluster = eks();
    offerApi(cluster, {}, [
      Bucket,
      { apiVersion: 'apps/v1', kind: 'Deployment' },
      { apiVersion: 'batch/v1', kind: 'CronJob' },
    ]);
    const [role] = all(cluster, 'ClusterRole').filter(
      ({ metadata }) => metadata.labels?.['rbac.crossplane.io/aggregate-to-crossplane'],
    );
    expect(role.rules).toMatchObject([{ apiGroups: ['batch'], resources: ['cronjobs'] }]);
  });

  test('a claim is held to the schema and its rules', () => {
    const cluster = eks();
    const api = offerApi(cluster, { rules: [{ rule: 'self.size < 5', message: 'Too big.' }] });
    api.claim(new Tenant(cluster, 'team-a'), 'big', { size: 9 });
    expect(errorsOf(cluster)).toMatchObject([
      { path: 'east/tenants/team-a/big', message: expect.stringContaining('Too big.') },
    ]);
  });

  test('a claim cannot choose its Composition', () => {
    const cluster = eks();
    offerApi(cluster).claim(new Tenant(cluster, 'team-a'), 'a', { crossplane: { compositionRef: { name: 'other' } } });
    expect(rulesOf(cluster)).toEqual(['claim/chooses-composition']);
  });

  test('a cluster-scoped claim has no namespace, and does not belong to a tenant', () => {
    const [good, bad] = [eks(), eks()];
    const claim = offerApi(good, { scope: 'Cluster' }).claim(good.resources, 'a', {});
    offerApi(bad, { scope: 'Cluster' }).claim(new Tenant(bad, 'team-a'), 'a', {});
    expect(claim.toJson().metadata).toEqual({ name: 'a' });
    expect([rulesOf(good), rulesOf(bad)]).toEqual([[], ['claim/wrong-chart']]);
  });
});

describe('existing files', () => {
  function existing(change = (objects) => objects) {
    const source = eks();
    offerApi(source);
    const [xrd, composition] = ['CompositeResourceDefinition', 'Composition'].map((kind) => all(source, kind)[0]);
    composition.spec.pipeline[0].functionRef.name = 'crossplane-contrib-function-auto-ready';
    const text = `\ufeff${toYamlStream(change([xrd, composition])).replaceAll('\n', '\r\n')}`;
    return { xrd, composition, file: join(tempFolder({ 'api.yaml': text }), 'api.yaml') };
  }

  test('are installed as they are, with what they need', () => {
    const { xrd, composition, file } = existing();
    const cluster = eks();
    const api = CompositeApi.fromFile(cluster.platform, 'thing', { file });
    api.useFiles('aws', { files: [file], composes: [Bucket] });
    cluster.offer(api);
    api.claim(new Tenant(cluster, 'team-a'), 'a', { size: 2 });

    expect(errorsOf(cluster)).toEqual([]);
    expect([...all(cluster, 'CompositeResourceDefinition'), ...all(cluster, 'Composition')]).toEqual([
      xrd,
      composition,
    ]);
    expect(all(cluster, 'Function').map(({ metadata }) => metadata.name)).toEqual([
      'crossplane-contrib-function-auto-ready',
    ]);
    expect(all(cluster, 'Provider').map(({ metadata }) => metadata.name)).toContain(
      'crossplane-contrib-provider-aws-s3',
    );
  });

  test('an object that would be lost is refused, with its line', () => {
    const { file } = existing((objects) => [
      { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' } },
      ...objects,
    ]);
    expect(() => CompositeApi.fromFile(eks().platform, 'thing', { file })).toThrow(/api\.yaml:2: a ConfigMap/);
  });
});
