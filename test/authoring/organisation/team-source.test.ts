import Ajv from 'ajv';
import { describe, expect, test } from 'vitest';
import { schema as s, Tenant } from 'crosswave';
import { iamRole, staticSite } from '../../support/catalog';
import { eks, errorsOf, offerApi, one } from '../../support/platform';
import { synth } from '../clouds/fixtures';
import { rolesApi, sitesApi } from './support';

const REPO = 'git@github.com:acme/team-a.git';
const NAME = 'acme.east.claims.team-a';

describe('a tenant with a source', () => {
  const cluster = eks();
  cluster.offer(rolesApi(cluster, { read: { aws: [] } }));
  cluster.offer(sitesApi(cluster));
  offerApi(cluster, { kind: 'Network', scope: 'Cluster' });
  offerApi(cluster, {
    kind: 'Queue',
    spec: { name: s.string({ pattern: /^[a-z]+$/i }), tags: s.map(s.string(), { optional: true }) },
  });
  new Tenant(cluster, 'team-a', { source: { repoUrl: REPO, path: 'claims', revision: 'main' } });
  new Tenant(cluster, 'team-b');

  test('may deploy only the offered claims, from that repository, to its namespace', () => {
    expect(one(cluster, 'AppProject', NAME).spec).toEqual({
      sourceRepos: [REPO],
      destinations: [{ server: 'https://kubernetes.default.svc', namespace: 'team-a' }],
      namespaceResourceWhitelist: ['IamRole', 'Queue', 'StaticSite'].map((kind) => ({
        group: 'platform.acme.io',
        kind,
      })),
    });
    expect(one(cluster, 'Application', NAME).spec).toMatchObject({
      project: NAME,
      source: { repoURL: REPO, path: 'claims', targetRevision: 'main' },
      syncPolicy: { automated: { prune: false } },
    });
    expect(one(cluster, 'AppProject', 'acme.east.tenant.team-a').spec.sourceRepos).not.toContain(REPO);
  });

  test('cannot degrade the root with a bad commit', () => {
    expect(one(cluster, 'Application', NAME).metadata.labels).toEqual({ 'crosswave.io/tenant': 'team-a' });
  });

  describe('gets JSON Schemas', () => {
    let files;
    const accepts = (file: string, claim: object) =>
      new Ajv().validate(JSON.parse((files ??= synth(cluster.platform).files)[`east/schemas/${file}`]), claim);
    const queue = (spec) => ({ apiVersion: 'platform.acme.io/v1', kind: 'Queue', metadata: { name: 'q' }, spec });

    test.each([
      { given: 'a role', claim: iamRole(), valid: true },
      { given: 'a site', claim: staticSite(), valid: true },
      { given: 'a default left out', claim: iamRole({ access: undefined }), valid: true },
      { given: 'a pattern that only RE2 reads', claim: queue({ name: 'Abc', tags: { a: 'b' } }), valid: true },
      { given: 'a map of the wrong type', claim: queue({ name: 'a', tags: { a: 1 } }), valid: false },
      { given: 'an unknown access', claim: iamRole({ access: ['admin'] }), valid: false },
      { given: 'an access twice', claim: iamRole({ access: ['read', 'read'] }), valid: false },
      { given: 'a misspelt field', claim: iamRole({ acess: [] }), valid: false },
      { given: 'a missing field', claim: staticSite({ region: undefined }), valid: false },
      { given: 'a broken pattern', claim: staticSite({ bucketName: 'Landing' }), valid: false },
      { given: 'a choice of Composition', claim: iamRole({ crossplane: {} }), valid: false },
      { given: 'a cluster-scoped kind', claim: { ...queue({}), kind: 'Network' }, valid: false },
    ])('by which $given is valid: $valid', ({ claim, valid }) => {
      expect(accepts('claims.json', claim)).toBe(valid);
    });

    test('of each kind alone', () => {
      const file = 'platform.acme.io/iamrole_v1alpha1.json';
      expect([accepts(file, iamRole()), accepts(file, staticSite())]).toEqual([true, false]);
    });
  });
});

test('with no API on offer, the project allows no kind', () => {
  const { cluster } = new Tenant(eks(), 'team-a', { source: { repoUrl: REPO } });
  expect(one(cluster, 'AppProject', NAME).spec.namespaceResourceBlacklist).toEqual([{ group: '*', kind: '*' }]);
});

test.each([
  { field: 'source.repoUrl', source: { repoUrl: 'https://ann:hunter2@github.com/acme/a.git' } },
  { field: 'source.path', source: { repoUrl: REPO, path: '../other' } },
  { field: 'branch', source: { repoUrl: REPO, branch: 'main' } },
  { field: 'source', source: 'https://ann:hunter2@github.com/acme/a.git' },
])('a bad $field stops synth, and prints no password', ({ field, source }: any) => {
  const errors = errorsOf(new Tenant(eks(), 'team-a', { source }));
  expect(errors).toMatchObject([{ field, path: 'east/tenants/team-a' }]);
  expect(JSON.stringify(errors)).not.toContain('hunter2');
});
