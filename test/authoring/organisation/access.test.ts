import { describe, expect, test } from 'vitest';
import { render, schema as s, Tenant } from 'crosswave';
import { objectsOf, renderClaim } from 'crosswave/testing';
import { iamRole } from '../../support/catalog';
import { eks, errorsOf, gke, newPlatform, offerApi } from '../../support/platform';
import { moduleOf, onAws, refusals, rolesApi } from './support';

const on = (bucket: string) => [{ actions: ['s3:GetObject'], resources: [`arn:aws:s3:::${bucket}/*`] }];
const ACCESS = {
  read: { aws: on('dev-data'), environments: { prod: { aws: on('prod-data') } } },
  ledger: { aws: on('ledger'), gcp: [{ role: 'roles/spanner.viewer' }], tenants: ['team-a'] },
  debug: { environments: { dev: { aws: on('traces') } } },
};

function fleet(access: object = ACCESS) {
  const platform = newPlatform();
  const roles = rolesApi(platform, access);
  const [dev, prod, west] = [
    eks({}, platform, 'dev'),
    eks({ environment: 'prod' }, platform, 'prod'),
    gke({}, platform),
  ];
  onAws(prod);
  for (const cluster of [dev, prod, west]) {
    cluster.offer(roles);
    new Tenant(cluster, 'team-a', { account: cluster === prod ? 'payments' : undefined });
    new Tenant(cluster, 'team-b');
  }
  return { roles, dev, prod, west };
}

describe('an access name', () => {
  const { dev, prod, west } = fleet();
  const asking = (access: string[], tenant = 'team-b') => iamRole({ access }, 'app', tenant);
  const bucketsIn = (value) =>
    JSON.stringify(value)
      .match(/(?<=s3:::)[\w-]+/g)
      ?.sort();

  test('grants what its environment says, and the boundary holds no more', () => {
    expect([dev, prod].map((cluster) => bucketsIn(renderClaim(cluster, asking(['read'])).resources))).toEqual([
      ['dev-data'],
      ['prod-data'],
    ]);
    const boundary = (cluster, account?) => bucketsIn(moduleOf(cluster, account)['aws_iam_policy.boundary']);
    expect(boundary(dev)).toEqual(['dev-data', 'ledger', 'traces']);
    expect(boundary(prod, 'payments')).toEqual(['ledger', 'prod-data']);
    // No tenant in this account may have the ledger.
    expect(boundary(prod)).toEqual(['prod-data']);
  });

  test.each([
    { cluster: dev, tenant: 'team-a', access: 'ledger', admitted: true },
    { cluster: dev, tenant: 'team-b', access: 'ledger', admitted: false },
    { cluster: dev, tenant: 'default', access: 'ledger', admitted: false },
    { cluster: dev, tenant: 'team-b', access: 'debug', admitted: true },
    { cluster: prod, tenant: 'team-b', access: 'debug', admitted: false },
  ])('$access for $tenant on $cluster.name is admitted: $admitted', ({ cluster, tenant, access, admitted }) => {
    expect(refusals(cluster, { object: asking(['read', access], tenant) })).toEqual(
      admitted ? [] : [expect.stringContaining(`${tenant} may not have "${access}"`)],
    );
  });

  test('cannot be added by an update, while a claim that had it can still be changed', () => {
    expect(refusals(dev, { object: asking(['ledger']), oldObject: asking([]) })).toHaveLength(1);
    expect(refusals(dev, { object: asking(['ledger', 'read']), oldObject: asking(['ledger']) })).toEqual([]);
  });

  test.each([dev, west])('is not composed on $name for a tenant that has left the list', (cluster) => {
    const grantsOf = (tenant: string) =>
      Object.values(
        render({ xr: asking(['ledger'], tenant), from: objectsOf(cluster), settle: true }).resources,
      ).filter(({ kind }) => kind === 'RolePolicy' || kind === 'ProjectIAMMember');
    expect([grantsOf('team-a').length, grantsOf('team-b').length]).toEqual([1, 0]);
  });

  test('changes no other environment’s cluster when its grant changes in one', () => {
    const changed = fleet({ ...ACCESS, read: { ...ACCESS.read, environments: { prod: { aws: on('new') } } } });
    expect(objectsOf(changed.dev)).toEqual(objectsOf(dev));
  });
});

test('any API can keep a value of a nested field for some tenants', () => {
  const cluster = eks();
  const spec = { disk: s.object({ 'speed-class': s.enum(['slow', 'fast']) }, { optional: true }) };
  offerApi(cluster, { spec }).restrict([{ field: 'disk.speed-class', value: 'fast', tenants: ['team-a'] }]);
  new Tenant(cluster, 'team-a');
  const count = (namespace: string, speed?: string) => {
    const given = speed ? { disk: { 'speed-class': speed } } : {};
    const object = {
      apiVersion: 'platform.acme.io/v1',
      kind: 'Thing',
      metadata: { name: 'a', namespace },
      spec: given,
    };
    return refusals(cluster, { object }).length;
  };
  expect([count('team-a', 'fast'), count('team-b', 'fast'), count('team-b', 'slow'), count('team-b')]).toEqual([
    0, 1, 0, 0,
  ]);
});

test.each([
  { given: 'a tenant that does not exist', entry: { tenants: ['team-c'] }, rule: 'tenant/unknown' },
  {
    given: 'such a tenant in one environment',
    entry: { environments: { dev: { tenants: ['x'] } } },
    rule: 'tenant/unknown',
  },
  { given: 'a misspelt environment', entry: { environments: { devv: { aws: [] } } }, rule: 'api/unknown-environment' },
  { given: 'one tenant, not a list', entry: { tenants: 'team-a' }, rule: 'construct/invalid' },
  { given: 'a misspelt prop', entry: { environments: { dev: { tenant: ['team-a'] } } }, rule: 'construct/invalid' },
])('$given stops synth at the API', ({ entry, rule }) => {
  const cluster = eks();
  new Tenant(cluster, 'team-a');
  cluster.offer(rolesApi(cluster, { read: { aws: on('data'), ...entry } }));
  expect(errorsOf(cluster)).toMatchObject([{ rule, path: 'iam-role' }]);
});

test.each([
  { given: 'a field that the API lacks', field: 'sise', value: 'large' },
  { given: 'a value that the field never has', field: 'size', value: 'lage' },
])('a restriction of $given stops synth', ({ field, value }) => {
  const cluster = eks();
  offerApi(cluster, { spec: { size: s.enum(['small', 'large']) } }).restrict([{ field, value, tenants: [] }]);
  expect(errorsOf(cluster)).toMatchObject([{ rule: 'props/invalid', path: 'thing' }]);
});

test('a claim in the code that asks for another tenant’s access stops synth', () => {
  const cluster = eks();
  const roles = rolesApi(cluster, { ledger: ACCESS.ledger });
  cluster.offer(roles);
  new Tenant(cluster, 'team-a');
  roles.claim(new Tenant(cluster, 'team-b'), 'app', { serviceAccountName: 'app', access: ['ledger'] });
  expect(errorsOf(cluster)).toMatchObject([{ rule: 'admission/denied', path: 'east/tenants/team-b/app' }]);
});
