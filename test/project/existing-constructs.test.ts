import { join } from 'node:path';
import { ApiObject, Include, JsonPatch } from 'cdk8s';
import type { Construct } from 'constructs';
import { expect, test } from 'vitest';
import { asString, CompositeApi, schema as s, Tenant } from '../../src';
import { assertComposes, objectsOf } from '../../src/testing';
import { context } from '../docs/context';
import { tempFolder } from '../support/files';

/** Like a class of `cdk8s import`, it takes props under other names than the manifest's, and renames them in `toJson`. */
class ImportedBucket extends ApiObject {
  constructor(scope: Construct, id: string, location: string, config = 'platform') {
    super(scope, id, { apiVersion: 's3.aws.m.upbound.io/v1beta1', kind: 'Bucket', spec: { location, config } });
  }

  public override toJson() {
    const { spec, ...rest } = super.toJson();
    const providerConfigRef = { kind: 'ClusterProviderConfig', name: spec.config };
    return { ...rest, spec: { forProvider: { region: spec.location }, providerConfigRef } };
  }
}

test('an imported cdk8s class is written as it writes itself, and brings its provider', () => {
  const { platform, cluster } = context();
  const bucket = new ImportedBucket(cluster.resources, 'logs', 'eu-west-1');
  bucket.addJsonPatch(JsonPatch.replace('/spec/location', 'eu-west-2'));

  expect(platform.synth({ outdir: tempFolder() }).findings).toEqual([]);
  expect(cluster.resources.toJson()).toMatchObject([
    { metadata: { name: 'logs' }, spec: { forProvider: { region: 'eu-west-2' } } },
  ]);
  expect(objectsOf(cluster).map(({ metadata }) => metadata?.name)).toContain('crossplane-contrib-provider-aws-s3');
});

test('it takes a symbolic value inside compose', () => {
  const { platform, cluster } = context();
  const spec = { region: s.string() };
  const api = new CompositeApi(platform, 'store', { group: 'acme.io', kind: 'Store', version: 'v1', spec });
  api.compose('aws', (scope, xr) => void new ImportedBucket(scope, 'logs', asString(xr.spec.region)));
  cluster.offer(api);
  const claim = api.claim(new Tenant(cluster, 'canary', { synthetic: true }), 'one', { region: 'eu-west-3' });

  assertComposes(cluster, claim, { kind: 'Bucket', spec: { forProvider: { region: 'eu-west-3' } } });
});

test('it stops synth unless it names the pinned config', () => {
  const { platform, cluster } = context();
  new ImportedBucket(cluster.resources, 'logs', 'eu-west-1', 'default');

  expect(() => platform.synth({ outdir: tempFolder() })).toThrow('identity/config-missing');
});

test("cdk8s's Include gives the chart's namespace to namespaced kinds alone", () => {
  const { cluster } = context();
  const folder = tempFolder({
    'all.yaml': [
      '{ apiVersion: v1, kind: ConfigMap, metadata: { name: a } }',
      '{ apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: { name: b } }',
    ].join('\n---\n'),
  });
  new Include(cluster.resources, 'old', { url: join(folder, 'all.yaml') });

  expect(cluster.resources.toJson().map(({ metadata }) => metadata)).toEqual([
    { name: 'a', namespace: 'crossplane-system' },
    { name: 'b' },
  ]);
});
