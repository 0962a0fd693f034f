import { describe, expect, test } from 'vitest';
import { Tenant } from 'crosswave';
import { iamRole, staticSite } from '../../support/catalog';
import { eks, one } from '../../support/platform';
import { synth } from '../clouds/fixtures';
import { CROSSPLANE, refusals, rolesApi, sitesApi } from './support';

function build(retiring: { tenant?: boolean; api?: boolean }) {
  const cluster = eks();
  const [roles, sites] = [rolesApi(cluster, { read: { aws: [] } }), sitesApi(cluster)];
  cluster.offer(roles);
  cluster.offer(sites, { retiring: retiring.api });
  const source = { repoUrl: 'https://github.com/acme/team-a.git' };
  const tenant = new Tenant(cluster, 'team-a', { retiring: retiring.tenant, source });
  new Tenant(cluster, 'team-b');
  sites.claim(tenant, 'app', staticSite().spec as any);
  return cluster;
}

let before: Record<string, string> | undefined;

describe.each([
  {
    what: 'a tenant',
    cluster: build({ tenant: true }),
    refused: [iamRole(), staticSite()],
    admitted: [iamRole({}, 'app', 'team-b')],
    changed: /^east\/(apps\/app\w+_argocd_acme\.east\.(tenant|claims)\.team-a|tenants\/team-a\/namespace_)/,
  },
  {
    what: 'an API',
    cluster: build({ api: true }),
    refused: [staticSite(), staticSite({}, 'app', 'team-b')],
    admitted: [iamRole()],
    changed: /^east\/compositions\/compositeresourcedefinition_staticsites/,
  },
])('$what that is retiring', ({ cluster, refused, admitted, changed }) => {
  test('admits no new claim, and lets the old ones be changed and deleted', () => {
    for (const object of refused) {
      expect(refusals(cluster, { object })).toEqual([expect.stringContaining('is retiring, and admits no new claim')]);
      expect(refusals(cluster, { object, oldObject: object })).toEqual([]);
      expect(refusals(cluster, { object, operation: 'DELETE' })).toEqual([]);
      // An existing claim may compose it.
      expect(refusals(cluster, { object, user: CROSSPLANE })).toEqual([]);
    }
    for (const object of admitted) expect(refusals(cluster, { object })).toEqual([]);
  });

  test('keeps every file, its claims, providers and permissions among them, and is marked', () => {
    before ??= synth(build({}).platform).files;
    const { files, findings } = synth(cluster.platform);
    expect(Object.keys(files)).toEqual(Object.keys(before));
    const differing = Object.keys(files).filter((file) => files[file] !== before![file] && !file.endsWith('.json'));
    const marked = differing.filter((file) => !file.endsWith('policy_crosswave-claims.yaml'));
    expect(marked).toEqual(Object.keys(files).filter((file) => changed.test(file)));
    for (const file of marked) expect(files[file]).toContain('crosswave.io/retiring: "true"');
    expect(findings).toMatchObject([{ severity: 'warning', path: 'east/tenants/team-a/app' }]);
  });
});

test('the root neither heeds nor protects a retiring tenant’s Application, whose deletion takes nothing with it', () => {
  const cluster = build({ tenant: true });
  const { metadata, spec } = one(cluster, 'Application', 'acme.east.tenant.team-a');
  expect(metadata.labels).toEqual({ 'crosswave.io/tenant': 'team-a', 'crosswave.io/retiring': 'true' });
  expect(metadata.annotations['argocd.argoproj.io/sync-options']).toBeUndefined();
  expect(spec.syncPolicy.syncOptions).toContain('Delete=false');
});
