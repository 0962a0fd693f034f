import { expect, test } from 'vitest';
import { Bucket } from '../../../imports/s3.aws.m.upbound.io';
import { CompositeApi, EksCluster, IamRoleApi, Platform, schema as s, StaticSiteApi, Tenant } from '../../../src';
import { plan } from '../../../src/analysis/plan';
import { tempFolder } from '../../support/files';
import { effects, flagsIn, graveEffects } from './fixtures';

type Build = (cluster: EksCluster, tenant: Tenant) => void;

const region = 'eu-central-1';
const group = 'platform.acme.io';

function synth(build: Build) {
  const platform = new Platform({ name: 'acme', repoUrl: 'https://github.com/acme/platform.git' });
  const cluster = new EksCluster(platform, 'prod', {
    environment: 'dev',
    accountId: '111122223333',
    region,
    oidcIssuer: 'https://oidc.eks.eu-central-1.amazonaws.com/id/0123456789ABCDEF0123456789ABCDEF',
  });
  build(cluster, new Tenant(cluster, 'team', { synthetic: true, prune: true }));
  const outdir = tempFolder();
  platform.synth({ outdir });
  return outdir;
}

const between = (base: Build, head: Build) => plan({ base: synth(base), head: synth(head) });

function stores(id: string, formerId?: string): Build {
  return (cluster, tenant) => {
    const api = new CompositeApi(cluster.platform, 'store', {
      group,
      kind: 'Store',
      version: 'v1',
      spec: { note: s.string({ default: '' }) },
    });
    api.compose('aws', (scope) => {
      if (formerId) scope.renamed(id, formerId);
      new Bucket(scope, id, { lifecycle: 'manage', forProvider: { region } });
    });
    cluster.offer(api);
    api.claim(tenant, 'a', {});
  };
}

test('the advice for a renamed id makes the plan empty', () => {
  const careless = between(stores('data'), stores('files'));
  expect(graveEffects(careless)).toEqual(['destroy Bucket a/data']);
  expect(careless.changes[0]!.flags[0]!.message).toContain('scope.renamed("files", "data")');
  expect(effects(between(stores('data'), stores('files', 'data')))).toEqual([]);
});

test('the advice for a renamed managed resource makes the plan empty', () => {
  const own =
    (id: string, formerId?: string): Build =>
    (cluster) =>
      new Bucket(cluster.resources, id, { formerId, forProvider: { region } });
  const careless = between(own('data'), own('files'));
  expect(effects(careless)).toEqual(['leftover Bucket data']);
  expect(careless.changes[0]!.flags[0]!.message).toMatch(/A new, empty one is made.*formerId: "data"/);
  expect(effects(between(own('data'), own('files', 'data')))).toEqual([]);
});

function roles(actions: string[], access: 'read'[]): Build {
  return (cluster, tenant) => {
    const read = { aws: [{ actions, resources: ['arn:aws:s3:::acme-artifacts/*'] }] };
    const api = new IamRoleApi(cluster.platform, 'roles', { group, access: { read } });
    cluster.offer(api);
    api.claim(tenant, 'a', { serviceAccountName: 'a', access });
  };
}

test('an access name that grants more is flagged, and needs Terraform first', () => {
  const result = between(roles(['s3:GetObject'], ['read']), roles(['s3:GetObject', 's3:PutObject'], ['read']));
  expect(graveEffects(result)).toEqual([]);
  expect(flagsIn(result)).toEqual(['access-widens RolePolicy']);
  expect(result.steps).toContainEqual(
    expect.objectContaining({ when: 'before-merge', file: expect.stringContaining('terraform/') }),
  );
});

test('a claim that gives up an access loses that policy alone', () => {
  const result = between(roles(['s3:GetObject'], ['read']), roles(['s3:GetObject'], []));
  expect(graveEffects(result)).toEqual([expect.stringMatching(/^destroy RolePolicy a\//)]);
});

test('a site that is pruned keeps its bucket private and loses its key', () => {
  const sites =
    (...names: string[]): Build =>
    (cluster, tenant) => {
      const api = new StaticSiteApi(cluster.platform, 'sites', { group });
      cluster.offer(api);
      for (const name of names) api.claim(tenant, name, { bucketName: name, region });
    };
  const { changes } = between(sites('docs'), sites());
  const actionOn = (kind: string) => changes.find(({ object }) => object.kind === kind)?.action;
  expect(['Bucket', 'BucketPublicAccessBlock', 'AccessKey', 'StaticSite'].map(actionOn)).toEqual([
    'orphan',
    'orphan',
    'destroy',
    undefined,
  ]);
});
