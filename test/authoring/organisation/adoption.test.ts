import { describe, expect, test } from 'vitest';
import { schema as s, Tenant } from 'crosswave';
import { Bucket } from 'crosswave/aws/s3';
import { UserAssignedIdentity } from 'crosswave/azure/managedidentity';
import { ServiceAccount } from 'crosswave/gcp/cloudplatform';
import { Bucket as GcsBucket, BucketIAMMember } from 'crosswave/gcp/storage';
import { renderClaim } from 'crosswave/testing';
import { iamRole, staticSite } from '../../support/catalog';
import { aks, eks, errorsOf, gke, newApi, offerApi, one } from '../../support/platform';
import { blocksOf, findingsOf, SUBSCRIPTION } from '../clouds/fixtures';
import { isAllowed } from '../clouds/simulate';
import { moduleOf, onAws, policyIn, rolesApi, sitesApi } from './support';

const OLD = 'arn:aws:s3:::acme-old';
const nameOf = ({ metadata }: any) => metadata.annotations['crossplane.io/external-name'];

function site(adoption?: object, account?: string) {
  const cluster = eks();
  if (account) onAws(cluster, {}, account);
  const sites = sitesApi(cluster);
  cluster.offer(sites);
  const tenant = new Tenant(cluster, 'team-a', { account });
  new Tenant(cluster, 'team-b');
  if (adoption) sites.adopt(tenant, 'app', { bucket: { externalName: 'acme-old', ...adoption } });
  return cluster;
}

describe('a claim’s resource', () => {
  const [plain, observing, controlling] = [site(), site({}), site({ lifecycle: 'retain' })];

  test('is first only observed, and nothing is composed that would change it or give access to it', async () => {
    const { resources, xr }: any = renderClaim(observing, staticSite());
    expect(Object.keys(resources).sort()).toEqual(['bucket', 'credentials', 'key', 'user']);
    expect([nameOf(resources.bucket), resources.bucket.spec.managementPolicies]).toEqual(['acme-old', ['Observe']]);
    expect(xr.status.waitingFor).toBeUndefined();

    const policy = policyIn(moduleOf(observing));
    expect(await isAllowed(policy, 's3:GetBucketTagging', OLD)).toBe(true);
    expect(await isAllowed(policy, 's3:GetBucketTagging', `${OLD}er`)).toBe(false);
    expect(await isAllowed(policy, 's3:PutEncryptionConfiguration', OLD)).toBe(false);
    expect(JSON.stringify(moduleOf(observing)['aws_iam_policy.boundary'])).not.toContain(OLD);
  });

  test('is then controlled, and whatever used its name follows', async () => {
    const { resources, xr }: any = renderClaim(controlling, staticSite());
    expect(Object.keys(resources)).toEqual(Object.keys(renderClaim(plain, staticSite()).resources));
    expect(resources.bucket.spec.managementPolicies).toEqual(['Observe', 'Create', 'Update', 'LateInitialize']);
    expect(resources.policy.spec.forProvider.policy).toContain(`"${OLD}/*"`);
    expect(xr.status.bucketName).toBe('acme-old');

    const main = moduleOf(controlling);
    expect(await isAllowed(policyIn(main), 's3:PutEncryptionConfiguration', OLD)).toBe(true);
    expect(await isAllowed(policyIn(main), 's3:DeleteBucket', OLD)).toBe(false);
    const minted = {
      policy: JSON.parse(resources.policy.spec.forProvider.policy),
      boundary: main['aws_iam_policy.boundary'].policy,
    };
    expect(await isAllowed(minted, 's3:PutObject', `${OLD}/index.html`)).toBe(true);
  });

  test.each([
    { who: 'another claim', claim: staticSite({}, 'other') },
    { who: 'the same name in another namespace', claim: staticSite({}, 'app', 'team-b') },
  ])('is not bound for $who', ({ claim }) => {
    expect(renderClaim(observing, claim).resources).toEqual(renderClaim(plain, claim).resources);
  });

  test('can have settings of its own, and is reached through its tenant’s account alone', () => {
    const cluster = site({ forProvider: { region: 'us-east-1', objectLockEnabled: true } }, 'payments');
    const [own, other] = ['app', 'other'].map(
      (name): any => renderClaim(cluster, staticSite({}, name)).resources.bucket,
    );
    expect(own.spec.forProvider).toMatchObject({ region: 'us-east-1', objectLockEnabled: true });
    expect(other.spec.forProvider).toEqual({ region: 'eu-central-1', tags: expect.anything() });
    expect(['payments', undefined].map((name) => JSON.stringify(moduleOf(cluster, name)).includes(OLD))).toEqual([
      true,
      false,
    ]);
    expect(findingsOf(cluster.platform)).toEqual([]);
  });
});

test('one item of a loop is adopted by its key, in a cluster-scoped API too', () => {
  const cluster = eks();
  const api = newApi(cluster, { scope: 'Cluster', spec: { names: s.array(s.string(), { unique: true }) } });
  api.compose('aws', (scope, xr: any) =>
    scope.forEach(xr.spec.names, () => {
      new Bucket(scope, 'bucket', {
        metadata: { namespace: 'crossplane-system' },
        forProvider: { region: 'eu-west-1' },
      });
    }),
  );
  cluster.offer(api);
  const claim = api.claim(cluster.resources, 'all', { names: ['a', 'b'] });
  api.adopt(cluster.resources, 'all', { 'bucket-b': { externalName: 'acme-old' } });
  expect(Object.values(renderClaim(cluster, claim).resources).map(nameOf)).toEqual([
    expect.stringMatching(/^xp-/),
    'acme-old',
  ]);
});

test('an Azure identity is adopted by its id, and a Google one by its name', () => {
  const id =
    '/subscriptions/11111111-1111-1111-1111-111111111111/resourceGroups/acme-dev/providers/Microsoft.ManagedIdentity/userAssignedIdentities/old';
  const [azure, google] = (
    [
      [aks(), 'identity', id],
      [gke(), 'account', 'old-worker'],
    ] as const
  ).map(([cluster, resource, externalName]) => {
    const roles = rolesApi(cluster);
    cluster.offer(roles);
    roles.adopt(new Tenant(cluster, 'team-a'), 'app', { [resource]: { externalName } });
    const { resources }: any = renderClaim(cluster, iamRole({ access: [] }));
    expect(Object.keys(resources)).toEqual([resource, 'service-account']);
    expect(JSON.stringify(moduleOf(cluster))).toContain(externalName);
    return resources[resource];
  });
  expect([nameOf(azure), azure.spec.forProvider.name, nameOf(google)]).toEqual([id, 'old', 'old-worker']);
});

test('one of the platform’s own is observed until it is given a lifecycle', () => {
  const cluster = eks();
  const forProvider = { region: 'eu-west-1' };
  new Bucket(cluster.resources, 'first', { adopt: 'acme-old', forProvider });
  new Bucket(cluster.resources, 'second', { adopt: 'acme-older', lifecycle: 'manage', forProvider });
  const seen = ['first', 'second'].map((id) => one(cluster, 'Bucket', id));
  expect(seen.map((bucket) => [nameOf(bucket), bucket.spec.managementPolicies])).toEqual([
    ['acme-old', ['Observe']],
    ['acme-older', ['*']],
  ]);
});

describe('taking control extends the controller to one name', () => {
  const group = `/subscriptions/${SUBSCRIPTION}/resourceGroups/legacy`;
  const id = `${group}/providers/Microsoft.ManagedIdentity/userAssignedIdentities/old`;
  const scopesOf = (cluster, action: string) =>
    Object.entries(moduleOf(cluster))
      .filter(([, body]) => body.permissions?.actions?.some((one) => one.endsWith(action)))
      .map(([address]) => moduleOf(cluster)[address.replace('definition', 'assignment')].scope);

  test('on AWS, although the platform once minted that name', async () => {
    const cluster = site({ externalName: 'xp-east--old', lifecycle: 'manage' });
    const forProvider = { region: 'eu-west-1' };
    new Bucket(cluster.resources, 'own', { adopt: 'xp-east--own', lifecycle: 'manage', forProvider });
    const policy = policyIn(moduleOf(cluster));
    const mayDelete = (name) => isAllowed(policy, 's3:DeleteBucket', `arn:aws:s3:::xp-east--${name}`);
    expect(await Promise.all(['old', 'own', 'other'].map(mayDelete))).toEqual([true, true, false]);
  });

  test('on GCP', () => {
    const cluster = gke();
    const { namePrefix } = cluster.factsIn(cluster.account) as any;
    const forProvider = { location: 'EU' };
    new GcsBucket(cluster.resources, 'bucket', { adopt: `${namePrefix}old`, lifecycle: 'manage', forProvider });
    new ServiceAccount(cluster.resources, 'account', { adopt: 'old-worker', lifecycle: 'retain', forProvider: {} });
    const main = moduleOf(cluster);
    expect(blocksOf(main, 'google_project_iam_member').map(({ condition }) => condition?.expression)).toEqual(
      Array(3).fill(`(resource.name == 'projects/_/buckets/${namePrefix}old')`),
    );
    expect(main['google_project_iam_custom_role.update_account'].permissions).toEqual(['iam.serviceAccounts.update']);
    expect(main['google_service_account_iam_member.update_account_old-worker']).toBeDefined();
  });

  test('on GCP, where what may be granted on minted buckets may be granted on it', () => {
    const cluster = gke();
    const api = newApi(cluster);
    const role = 'roles/storage.objectViewer';
    api.compose('gcp', (scope) => {
      const bucket = new GcsBucket(scope, 'bucket', { forProvider: { location: 'EU' } }).cloudName;
      new BucketIAMMember(scope, 'reader', { forProvider: { bucket, role, member: 'group:all@acme.io' } });
    });
    api.needs({ gcp: ({ namePrefix }) => ({ grants: [{ role, bucket: `${namePrefix}*` }] }) });
    cluster.offer(api);
    const tenant = new Tenant(cluster, 'team-a');
    api.adopt(tenant, 'a', { bucket: { externalName: 'acme-old', lifecycle: 'retain' } });
    api.adopt(tenant, 'b', { bucket: { externalName: 'acme-seen' } });
    const granting = blocksOf(moduleOf(cluster), 'google_project_iam_member')
      .map(({ condition }) => condition?.expression)
      .filter((expression) => expression?.includes(role));
    expect(granting.join().match(/acme-(?:old|seen)/g)).toEqual(['acme-old']);
  });

  test('on Azure, which must still be able to tell that it is gone', () => {
    const cluster = aks();
    const forProvider = { name: 'old', location: 'westeurope', resourceGroupName: 'legacy' };
    new UserAssignedIdentity(cluster.resources, 'old', { adopt: id, lifecycle: 'manage', forProvider });
    expect(['/write', '/delete'].map((verb) => scopesOf(cluster, verb))).toEqual([[id], [id]]);
    expect(scopesOf(cluster, '/read')).toContain(group);
  });

  test('on Azure, for a claim, in the resource group that it is in', () => {
    const cluster = aks();
    const roles = rolesApi(cluster);
    cluster.offer(roles);
    roles.adopt(new Tenant(cluster, 'team-a'), 'app', { identity: { externalName: id, lifecycle: 'retain' } });
    const { resources }: any = renderClaim(cluster, iamRole({ access: [] }));
    expect(resources.identity.spec.forProvider.resourceGroupName).toBe('legacy');
    for (const action of ['Identities/write', 'Credentials/write'])
      expect(scopesOf(cluster, action).filter((scope) => scope.startsWith(group))).toEqual([id]);
  });
});

test('inline policies of one name are no rivals, since each is in its own role', () => {
  const cluster = eks();
  const roles = rolesApi(cluster, { read: { aws: [{ actions: ['s3:GetObject'], resources: [`${OLD}/*`] }] } });
  cluster.offer(roles);
  const tenant = new Tenant(cluster, 'team-a');
  for (const name of ['a', 'b']) {
    const [role, policy] = [`old-${name}`, 'read'].map(
      (externalName) => ({ externalName, lifecycle: 'retain' }) as const,
    );
    roles.adopt(tenant, name, { role: role!, 'access-read': policy! });
  }
  expect(errorsOf(cluster)).toEqual([]);
});

describe('bad input', () => {
  const bucket = { externalName: 'acme-old' };
  const controlled = { bucket: { ...bucket, lifecycle: 'retain' } };

  test.each<[string, string, (sites, tenant) => unknown]>([
    [
      'a misspelt resource',
      'adoption/unknown-resource',
      (sites, tenant) => sites.adopt(tenant, 'app', { buckt: bucket }),
    ],
    [
      'a resource that is not managed',
      'adoption/unknown-resource',
      (sites, tenant) => sites.adopt(tenant, 'app', { credentials: bucket }),
    ],
    [
      'a wildcard',
      'props/invalid',
      (sites, tenant) => sites.adopt(tenant, 'app', { bucket: { externalName: 'acme-*' } }),
    ],
    ['a bare name', 'props/invalid', (sites, tenant) => sites.adopt(tenant, 'app', { bucket: 'acme-old' })],
    [
      'one resource twice',
      'adoption/twice',
      (sites, tenant) => [1, 2].map(() => sites.adopt(tenant, 'app', { bucket })),
    ],
    [
      'two claims in control',
      'adoption/twice',
      (sites, tenant) => ['a', 'b'].map((name) => sites.adopt(tenant, name, controlled)),
    ],
    [
      'two tenants in control',
      'adoption/twice',
      (sites, tenant) =>
        [new Tenant(tenant.cluster, 'team-b'), tenant].map((each) => sites.adopt(each, 'a', controlled)),
    ],
    [
      'a claim and the platform in control',
      'adoption/twice',
      (sites, tenant) => {
        const forProvider = { region: 'eu-west-1' };
        new Bucket(tenant.cluster.resources, 'own', { adopt: 'acme-old', lifecycle: 'retain', forProvider });
        sites.adopt(tenant, 'app', controlled);
      },
    ],
    [
      'claims of two APIs in control',
      'adoption/twice',
      (sites, tenant) => {
        const other = newApi(tenant.cluster);
        other.compose('aws', (scope) => void new Bucket(scope, 'bucket', { forProvider: { region: 'eu-west-1' } }));
        tenant.cluster.offer(other);
        for (const api of [sites, other]) api.adopt(tenant, 'app', controlled);
      },
    ],
    [
      'a misspelt setting',
      'adoption/invalid-setting',
      (sites, tenant) => sites.adopt(tenant, 'app', { bucket: { ...bucket, forProvider: { regoin: 'eu-west-1' } } }),
    ],
    [
      'a setting of the wrong type',
      'adoption/invalid-setting',
      (sites, tenant) => sites.adopt(tenant, 'app', { bucket: { ...bucket, forProvider: { forceDestroy: 'no' } } }),
    ],
    [
      'an API that is not offered',
      'claim/not-offered',
      (_, tenant) => rolesApi(tenant).adopt(tenant, 'app', { role: bucket }),
    ],
    [
      'a written pipeline',
      'adoption/not-composed',
      (_, tenant) => offerApi(tenant.cluster).adopt(tenant, 'app', { bucket }),
    ],
  ])('%s stops synth with %s, at the tenant', (_, rule, act) => {
    const cluster = eks();
    const sites = sitesApi(cluster);
    cluster.offer(sites);
    act(sites, new Tenant(cluster, 'team-a'));
    expect(errorsOf(cluster)).toMatchObject([{ rule, path: 'east/tenants/team-a' }]);
  });

  test.each([
    ['role', eks, 'Role'],
    ['account', gke, 'ServiceAccount'],
    ['identity', aks, 'UserAssignedIdentity'],
  ] as const)('the controller’s own %s cannot be bound to a claim', (resource, make, kind) => {
    const externalName = nameOf(one(make(), kind, 'platform-probe'));
    const cluster = make();
    const roles = rolesApi(cluster);
    cluster.offer(roles);
    roles.adopt(new Tenant(cluster, 'team-a'), 'app', { [resource]: { externalName } });
    expect(errorsOf(cluster)).toMatchObject([{ rule: 'adoption/controller', field: resource }]);
  });

  test('`adopt` inside compose stops synth', () => {
    const api = newApi(eks());
    api.compose(
      'aws',
      (scope) => void new Bucket(scope, 'b', { adopt: 'acme-old', forProvider: { region: 'eu-west-1' } }),
    );
    expect(errorsOf(api)).toMatchObject([{ field: 'adopt', fix: expect.stringContaining('api.adopt') }]);
  });
});
