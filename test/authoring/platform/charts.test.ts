import { ApiObject, Chart, Lazy, Testing } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import { Construct } from 'constructs';
import { describe, expect, test } from 'vitest';
import { json, Tenant } from 'crosswave';
import { Role } from 'crosswave/aws/iam';
import { Bucket, BucketVersioning } from 'crosswave/aws/s3';
import { EnvironmentConfig } from 'crosswave/crossplane/apiextensions';
import { Bucket as GcsBucket } from 'crosswave/gcp/storage';
import { crd, GROUP } from '../../codegen/fixtures';
import { all, eks, errorsOf, gke, newPlatform, offerApi, one, rulesOf } from '../../support/platform';

const forProvider = { region: 'eu-central-1' };
const externalName = ({ metadata }) => metadata.annotations?.['crossplane.io/external-name'];
const RETAIN = ['Observe', 'Create', 'Update', 'LateInitialize'];

describe('the platform’s own managed resources', () => {
  const bucketWith = (props, cluster = eks()): any =>
    new Bucket(cluster.resources, 'logs', { forProvider, ...props }).toJson();

  test.each([
    { lifecycle: undefined, policies: RETAIN },
    { lifecycle: 'retain', policies: RETAIN },
    { lifecycle: 'manage', policies: ['*'] },
    { lifecycle: 'observe', policies: ['Observe'] },
  ])('a bucket with lifecycle $lifecycle has the policies $policies', ({ lifecycle, policies }) => {
    expect(bucketWith({ lifecycle }).spec.managementPolicies).toEqual(policies);
  });

  test('a bucket’s settings are retained, and a role is not', () => {
    const { resources } = eks();
    expect(new BucketVersioning(resources, 'a', { forProvider }).lifecycle).toBe('retain');
    expect(new Role(resources, 'b', { forProvider: {} }).lifecycle).toBe('manage');
  });

  test('get the pinned config and the platform’s tags, which the user cannot override', () => {
    expect(
      bucketWith({ forProvider: { ...forProvider, tags: { team: 'a', 'crosswave-cluster': 'other' } } }).spec,
    ).toMatchObject({
      providerConfigRef: { kind: 'ClusterProviderConfig', name: 'platform' },
      forProvider: { tags: { team: 'a', 'crosswave-cluster': 'east', 'crosswave-environment': 'dev' } },
    });
  });

  test('on GCP the tags are labels', () => {
    const bucket: any = new GcsBucket(gke().resources, 'logs', { forProvider: { location: 'EU' } }).toJson();
    expect(bucket.spec.forProvider.labels).toEqual({ 'crosswave-cluster': 'west', 'crosswave-environment': 'dev' });
  });

  test('externalName adopts, and without it the name is the cluster’s own', () => {
    expect(externalName(bucketWith({ externalName: 'acme-logs' }))).toBe('acme-logs');
    // Cloud names must never change between releases.
    expect(externalName(bucketWith({}))).toBe('xp-east--crossplane-system-logs-7c68ec98088084b3');
  });

  test('an adopted role keeps its own permissions boundary', () => {
    const boundary = (props) =>
      (new Role(eks().resources, 'r', { forProvider: {}, ...props }).toJson() as any).spec.forProvider
        .permissionsBoundary;
    expect(boundary({})).toBe('arn:aws:iam::111122223333:policy/crossplane-east-boundary');
    expect(boundary({ externalName: 'old' })).toBeUndefined();
  });

  test('formerId keeps the object as it was', () => {
    expect(new Bucket(eks().resources, 'audit', { forProvider, formerId: 'logs' }).toJson()).toEqual(bucketWith({}));
  });

  test('namePart is refused where the platform chooses no name', () => {
    const versioning = new BucketVersioning(eks().resources, 'a', { forProvider, namePart: 'logs' });
    expect(errorsOf(versioning)).toMatchObject([{ rule: 'props/invalid', field: 'namePart' }]);
  });

  test('json gives a plain string in a chart', () => {
    const role: any = new Role(eks().resources, 'r', { forProvider: { assumeRolePolicy: json({ a: [1] }) } }).toJson();
    expect(role.spec.forProvider.assumeRolePolicy).toBe('{"a":[1]}');
  });

  test.each([
    {
      given: 'an unknown field',
      props: { forProvider: { ...forProvider, regoin: 'x' } },
      rule: 'schema/unknown-field',
    },
    { given: 'a provider config', props: { providerConfigRef: { name: 'admin' } }, rule: 'props/unknown' },
    { given: 'an unknown lifecycle', props: { lifecycle: 'orphan' }, rule: 'props/invalid' },
    { given: 'a Date', props: { forProvider: { region: new Date() } }, rule: 'construct/not-data' },
  ])('$given is an error', ({ props, rule }) => {
    const cluster = eks();
    new Bucket(cluster.resources, 'logs', { forProvider, ...props } as any);
    expect(errorsOf(cluster)).toMatchObject([{ rule, path: 'east/resources/logs' }]);
  });
});

describe('tenants', () => {
  test('before the milestone in-use only synthetic ones are admitted', () => {
    const cluster = eks({ milestone: 'platform-ready' });
    new Tenant(cluster, 'canary', { synthetic: true });
    new Tenant(cluster, 'team-a');
    expect(errorsOf(cluster)).toMatchObject([{ rule: 'tenant/before-milestone', path: 'east/tenants/team-a' }]);
  });

  test('an id may be that of a chart', () => {
    const cluster = eks();
    for (const id of ['core', 'providers', 'apps', 'tenants']) new Tenant(cluster, id);
    expect(rulesOf(cluster)).toEqual([]);
  });

  test.each(['crossplane-system', 'argocd', 'kube-system'])('%s cannot be one', (id) => {
    expect(rulesOf(new Tenant(eks(), id))).toEqual(['tenant/reserved-namespace']);
  });

  test('their groups write claims, and only read what those compose', () => {
    const cluster = eks();
    offerApi(cluster, {}, [Bucket, { apiVersion: 'v1', kind: 'Secret' }]);
    const objects: any[] = new Tenant(cluster, 'team-a', { groups: ['devs'] }).toJson();
    const { rules } = objects.find(({ kind }) => kind === 'Role');
    expect(rules.map(({ resources, verbs }) => [resources, verbs.includes('create')])).toEqual([
      [['things'], true],
      [['buckets'], false],
    ]);
    expect(objects.find(({ kind }) => kind === 'RoleBinding').subjects).toMatchObject([
      { kind: 'Group', name: 'devs' },
    ]);
  });

  test('cannot hold a managed resource', () => {
    expect(rulesOf(new Bucket(new Tenant(eks(), 'team-a'), 'logs', { forProvider }))).toEqual([
      'tenant/managed-resource',
    ]);
  });
});

describe('cdk8s', () => {
  function webApp(wrap: (scope: Construct) => Construct) {
    const tenant = new Tenant(eks(), 'team-a');
    const scope = wrap(tenant);
    new kplus.Deployment(scope, 'web', {
      containers: [{ image: 'example.com/web:1', portNumber: 80 }],
    }).exposeViaService();
    new kplus.Role(scope, 'reader').bind(new kplus.ServiceAccount(scope, 'reader-account'));
    return tenant;
  }

  test('moving constructs changes no name and no selector', () => {
    const objects = Testing.synth(webApp((tenant) => tenant));
    expect(objects.map(({ metadata }) => metadata.name)).toEqual(
      expect.arrayContaining(['web', 'web-service', 'reader-role-binding']),
    );
    expect(Testing.synth(webApp((tenant) => new Construct(tenant, 'moved')))).toEqual(objects);
  });

  test('only the path hashes of cdk8s-plus leave a name', () => {
    const tenant = new Tenant(eks(), 'team-a');
    const hashed = `settings-${'a'.repeat(32)}`;
    const [web, db] = ['web', 'db'].map((id) => new kplus.Deployment(tenant, id, { containers: [{ image: 'x:1' }] }));
    const accounts = ['one', 'two'].map((id) => new kplus.ServiceAccount(tenant, id));
    new kplus.ConfigMap(tenant, hashed);
    new kplus.Secret(tenant, 'key').permissions.grantRead(...accounts);
    web.connections.allowTo(db);
    expect(Testing.synth(tenant).map(({ metadata }) => metadata.name)).toEqual(
      expect.arrayContaining([
        hashed,
        'key-role',
        'key-role-role-binding',
        'web-allow-egress',
        'web-allow-ingress-team-a',
      ]),
    );
  });

  test('a chart’s project allows what was added to it', () => {
    expect(rulesOf(webApp((tenant) => tenant))).toEqual([]);
  });

  test('a cluster-scoped kind gets no namespace', () => {
    const cluster = eks();
    new kplus.ClusterRole(cluster.core, 'viewer');
    expect(all(cluster, 'ClusterRole').find(({ metadata }) => metadata.name === 'viewer').metadata).toEqual({
      name: 'viewer',
    });
  });

  test('a kind of unknown scope is allowed as either, and a CRD in the cluster settles it', () => {
    const cluster = eks();
    const definition = crd('Known');
    new ApiObject(cluster.core, 'crd', { ...definition, spec: { ...definition.spec, scope: 'Cluster' } });
    for (const kind of ['Known', 'Unknown'])
      new ApiObject(cluster.resources, kind, { apiVersion: `${GROUP}/v1`, kind });
    const { spec } = one(cluster, 'AppProject', 'acme.east.resources');
    expect(spec.clusterResourceWhitelist.map(({ kind }) => kind)).toEqual(['Namespace', 'Known', 'Unknown']);
    expect(spec.namespaceResourceWhitelist).toEqual([{ group: GROUP, kind: 'Unknown' }]);
    expect(all(cluster, 'Known')[0].metadata).toEqual({ name: 'known' });
  });

  test('a managed kind that was never imported is not left without its provider and activation', () => {
    const { resources } = eks();
    new ApiObject(resources, 'grant', { apiVersion: 'sql.m.crossplane.io/v1', kind: 'Grant' });
    expect(rulesOf(resources)).toEqual(['package/unknown', 'kind/unknown-plural']);
  });

  test('generated classes keep null and a key named constructor, and resolve lazy values', () => {
    const cluster = eks();
    const data = { constructor: 'a', nothing: null, late: Lazy.any({ produce: () => 1 }) };
    new EnvironmentConfig(cluster.compositions, 'values', { data });
    expect(one(cluster, 'EnvironmentConfig', 'values').data).toEqual({ constructor: 'a', nothing: null, late: 1 });
  });

  test('an object outside every chart of a cluster is an error, not lost', () => {
    const platform = newPlatform();
    new ApiObject(new Chart(platform, 'stray'), 'settings', { apiVersion: 'v1', kind: 'ConfigMap' });
    expect(errorsOf(platform)).toMatchObject([{ rule: 'construct/no-chart', path: 'stray/settings' }]);
  });

  test('a construct’s own validation stops synth', () => {
    const cluster = eks();
    new Construct(cluster.core, 'own').node.addValidation({ validate: () => ['It is wrong.'] });
    expect(errorsOf(cluster)).toMatchObject([{ message: 'It is wrong.', path: 'east/core/own' }]);
  });
});
