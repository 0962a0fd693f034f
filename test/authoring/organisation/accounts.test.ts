import { describe, expect, test } from 'vitest';
import { check, LocalCluster, render, steps, Tenant } from 'crosswave';
import { Bucket } from 'crosswave/aws/s3';
import { Bucket as GcsBucket } from 'crosswave/gcp/storage';
import { objectsOf, renderClaim } from 'crosswave/testing';
import { iamRole, staticSite } from '../../support/catalog';
import { aks, all, eks, gke, newApi, newPlatform, one } from '../../support/platform';
import { blocksOf, findingsOf, synth } from '../clouds/fixtures';
import { isAllowed } from '../clouds/simulate';
import { AZURE, CROSSPLANE, GKE_ISSUER, moduleOf, onAws, onAzure, onGcp, PAYMENTS } from './support';
import { policyIn, refusals, rolesApi, sitesApi } from './support';

const ROLE = `arn:aws:iam::${PAYMENTS}:role/crossplane-east`;
const TOKEN = '/var/run/secrets/crosswave/cloud-token/token';
const claimIn = (namespace: string) => iamRole({ access: [] }, 'app', namespace);
const configsOf = ({ resources }) =>
  new Set(Object.values<any>(resources).flatMap(({ spec }) => spec?.providerConfigRef?.name ?? []));

describe('a cluster with a further account', () => {
  const cluster = eks();
  const payments = onAws(cluster);
  onAws(cluster, { accountId: '777788889999' }, 'unused');
  cluster.offer(rolesApi(cluster));
  new Tenant(cluster, 'team-a', { account: payments });
  new Tenant(cluster, 'team-b');
  new Bucket(payments.resources, 'logs', { externalName: 'acme-logs', forProvider: { region: 'eu-west-1' } });

  test('composes in the account of the claim’s namespace, with that account’s boundary and OIDC provider', () => {
    const [a, b] = ['team-a', 'team-b'].map((name): any => renderClaim(cluster, claimIn(name)));
    expect([configsOf(a), configsOf(b)]).toEqual([new Set(['account-payments']), new Set(['platform'])]);
    const { permissionsBoundary, assumeRolePolicy } = a.resources.role.spec.forProvider;
    expect(permissionsBoundary).toBe(`arn:aws:iam::${PAYMENTS}:policy/crossplane-east-boundary`);
    expect(assumeRolePolicy).toContain(`arn:aws:iam::${PAYMENTS}:oidc-provider/oidc.eks.`);
  });

  test('changes nothing that is composed for a tenant which stays in the cluster’s own', () => {
    const before = eks();
    before.offer(rolesApi(before));
    expect(renderClaim(cluster, claimIn('team-b')).resources).toEqual(renderClaim(before, claimIn('team-b')).resources);
  });

  test('fails closed in a namespace with no account, at admission and in the Composition', () => {
    expect(refusals(cluster, { object: claimIn('default') })).toEqual([
      expect.stringContaining('has no account on aws'),
    ]);
    expect(() => render({ xr: claimIn('default'), from: objectsOf(cluster) })).toThrow(
      /"default" has no account on aws/,
    );
  });

  test.each([
    { namespace: 'team-a', config: 'account-payments', admitted: true },
    { namespace: 'team-a', config: 'platform', admitted: false },
    { namespace: 'team-b', config: 'platform', admitted: true },
    { namespace: 'team-b', config: 'account-payments', admitted: false },
    { namespace: 'default', config: 'platform', admitted: false },
    { namespace: 'crossplane-system', config: 'account-unused', admitted: true },
    { namespace: 'crossplane-system', config: 'default', admitted: false },
    { namespace: 'team-a', config: 'account-payments', kind: 'ProviderConfig', admitted: false },
    { namespace: 'default', config: 'platform', group: 'helm.m.crossplane.io', admitted: true },
  ])('admission: $config in $namespace ($kind $group) is admitted: $admitted', (row) => {
    const { namespace, config, admitted, kind = 'ClusterProviderConfig', group = 's3.aws.m.upbound.io' } = row;
    const spec = { forProvider: { region: 'eu-west-1' }, providerConfigRef: { kind, name: config } };
    const object = { apiVersion: `${group}/v1beta1`, kind: 'Bucket', metadata: { name: 'b', namespace }, spec };
    expect(refusals(cluster, { object, user: CROSSPLANE })).toHaveLength(admitted ? 0 : 1);
  });

  test('has a probe for each account, through that account’s config', () => {
    const probes = all(cluster, 'Role').filter(({ spec }) => spec?.providerConfigRef);
    expect(
      Object.fromEntries(probes.map(({ metadata, spec }) => [metadata.name, spec.providerConfigRef.name])),
    ).toEqual({
      'platform-probe': 'platform',
      'account-payments-probe': 'account-payments',
      'account-unused-probe': 'account-unused',
    });
  });

  test('gives each account’s role only what is used in that account', async () => {
    const [own, used, unused] = [undefined, 'payments', 'unused'].map((name) => policyIn(moduleOf(cluster, name)));
    expect(one(cluster, 'Bucket', 'logs').spec.providerConfigRef.name).toBe('account-payments');
    expect(await isAllowed(used, 's3:CreateBucket', 'arn:aws:s3:::acme-logs')).toBe(true);
    expect(await isAllowed(own, 's3:CreateBucket', 'arn:aws:s3:::acme-logs')).toBe(false);
    expect(await isAllowed(own, 'sts:AssumeRole', ROLE)).toBe(true);
    expect(await isAllowed(own, 'sts:AssumeRole', ROLE.replace('crossplane-east', 'admin'))).toBe(false);
    const allowed = ({ policy }) =>
      policy.Statement.flatMap(({ Effect, Action }) => (Effect === 'Allow' ? Action : []));
    expect(allowed(used)).toContain('iam:CreateRole');
    expect(allowed(unused).filter((action) => !/:(Get|List)/.test(action))).toEqual([]);
  });

  test('passes every check, in synth and on the files', () => {
    const { outdir, findings } = synth(cluster.platform);
    expect([...findings, ...check([outdir]).findings]).toEqual([]);
  });
});

describe('signing in', () => {
  const configOf = (cluster) => one(cluster, 'ClusterProviderConfig', 'account-payments').spec;
  const podOf = (cluster, cloud) =>
    one(cluster, 'DeploymentRuntimeConfig', cloud).spec.deploymentTemplate.spec.template;
  const trustOf = (cluster) => moduleOf(cluster, 'payments')['aws_iam_role.controller'].assume_role_policy.Statement;

  /** The audience of the token that the pod has at this path. */
  function audienceAt({ spec }, file: string) {
    const mount = spec.containers[0].volumeMounts.find(({ mountPath }) => file.startsWith(`${mountPath}/`));
    const [{ serviceAccountToken }] = spec.volumes.find(({ name }) => name === mount.name).projected.sources;
    return `${mount.mountPath}/${serviceAccountToken.path}` === file && serviceAccountToken.audience;
  }

  test.each([
    { credentials: 'IRSA', actions: ['sts:AssumeRole'] },
    { credentials: 'PodIdentity', actions: ['sts:AssumeRole', 'sts:TagSession'] },
  ])('EKS under $credentials chains to a role that trusts its controller alone', ({ credentials, actions }) => {
    const cluster = onAws(eks({ credentials })).cluster;
    expect(configOf(cluster)).toEqual({ credentials: { source: credentials }, assumeRoleChain: [{ roleARN: ROLE }] });
    expect(trustOf(cluster)).toMatchObject([
      {
        Action: actions,
        Condition: { ArnEquals: { 'aws:PrincipalArn': 'arn:aws:iam::111122223333:role/crossplane-east' } },
      },
    ]);
  });

  test('GKE reaches AWS with a token of the providers’ ServiceAccount, and makes a bucket there', () => {
    const cluster = gke({ oidcIssuer: GKE_ISSUER });
    new Tenant(cluster, 'team-a', { account: onAws(cluster) });
    cluster.offer(sitesApi(cluster));
    const pod = podOf(cluster, 'aws');
    expect(audienceAt(pod, configOf(cluster).credentials.webIdentity.tokenConfig.fs.path)).toBe('sts.amazonaws.com');
    expect(trustOf(cluster)[0].Condition.StringEquals).toEqual({
      [`${GKE_ISSUER.slice(8)}:aud`]: 'sts.amazonaws.com',
      [`${GKE_ISSUER.slice(8)}:sub`]: `system:serviceaccount:crossplane-system:${pod.spec.serviceAccountName}`,
    });
    for (const { spec } of all(cluster, 'Provider')) expect(spec.package).toContain(spec.runtimeConfigRef.name);
    expect(configsOf(renderClaim(cluster, staticSite()))).toEqual(new Set(['account-payments']));
    expect(one(cluster, 'ValidatingAdmissionPolicy', 'crosswave-providers-aws').spec.paramKind.apiVersion).toMatch(
      /^aws/,
    );
  });

  test('GKE impersonates a service account in the other project, whose roles trust the cluster’s own pool', () => {
    const cluster = gke();
    new Tenant(cluster, 'team-a', { account: onGcp(cluster, { projectNumber: undefined }) });
    cluster.offer(rolesApi(cluster));
    expect(configOf(cluster)).toEqual({
      projectID: 'acme-payments',
      credentials: {
        source: 'ImpersonateServiceAccount',
        impersonateServiceAccount: { name: 'crossplane-west@acme-payments.iam.gserviceaccount.com' },
      },
    });
    expect(moduleOf(cluster, 'payments')['google_service_account_iam_member.cluster']).toMatchObject({
      role: 'roles/iam.serviceAccountTokenCreator',
      member: 'serviceAccount:crossplane-west@acme-dev.iam.gserviceaccount.com',
    });
    const { resources }: any = renderClaim(cluster, claimIn('team-a'));
    expect(resources['workload-identity'].spec.forProvider).toMatchObject({
      serviceAccountId: expect.stringMatching(/^projects\/acme-payments\//),
      member: 'serviceAccount:acme-dev.svc.id.goog[team-a/worker]',
    });
  });

  test('EKS reaches GCP by federation, through a file that holds no key', () => {
    const { cluster } = onGcp(eks());
    const pod = podOf(cluster, 'gcp');
    const [{ data, metadata }] = all(cluster, 'ConfigMap');
    const volume = pod.spec.volumes.find(({ configMap }) => configMap?.name === metadata.name);
    const { mountPath } = pod.spec.containers[0].volumeMounts.find(({ name }) => name === volume.name);
    const exchange = JSON.parse(data[configOf(cluster).credentials.fs.path.slice(mountPath.length + 1)]);
    const [provider] = blocksOf(moduleOf(cluster, 'payments'), 'google_iam_workload_identity_pool_provider');
    expect(provider.oidc.allowed_audiences).toEqual([audienceAt(pod, exchange.credential_source.file)]);
    expect(provider.attribute_condition).toContain(`crossplane-system:${pod.spec.serviceAccountName}'`);
    expect(exchange.audience).toBe(
      '//iam.googleapis.com/projects/1234/locations/global/workloadIdentityPools/crossplane-east/providers/cluster',
    );
    expect(findingsOf(cluster.platform)).toEqual([]);
  });

  test.each([
    { from: 'AKS', make: aks, file: undefined },
    { from: 'EKS', make: eks, file: TOKEN },
  ])('$from reaches a subscription as an identity there', ({ make, file }) => {
    const { cluster } = onAzure(make());
    const pod = podOf(cluster, 'azure');
    expect(configOf(cluster)).toEqual({
      credentials: { source: 'OIDCTokenFile' },
      clientID: AZURE.clientId,
      tenantID: AZURE.tenantId,
      subscriptionID: AZURE.subscriptionId,
      oidcTokenFilePath: file,
    });
    expect(moduleOf(cluster, 'payments')['azurerm_federated_identity_credential.controller']).toMatchObject({
      issuer: cluster.facts.issuer,
      subject: `system:serviceaccount:crossplane-system:${pod.spec.serviceAccountName}`,
      audience: [file ? audienceAt(pod, file) : 'api://AzureADTokenExchange'],
    });
  });

  test('a pending subscription gets its whole module and no config, and the rest of the cluster is written', () => {
    const [pending, done] = ['pending', AZURE.clientId].map((clientId) => {
      const cluster = aks();
      new Tenant(cluster, 'team-a', { account: onAzure(cluster, { clientId }) });
      cluster.offer(rolesApi(cluster));
      return cluster;
    });
    expect(all(pending, 'ClusterProviderConfig').map(({ metadata }) => metadata.name)).toEqual(['platform']);
    expect(refusals(pending, { object: claimIn('team-a') })).toHaveLength(1);
    const roles = (cluster) => blocksOf(moduleOf(cluster, 'payments'), 'azurerm_role_definition');
    expect(roles(pending)).toEqual(roles(done));
  });
});

test('`cloud` picks among an API’s implementations', () => {
  const cluster = gke({ oidcIssuer: GKE_ISSUER });
  new Tenant(cluster, 'team-a', { account: onAws(cluster).name });
  cluster.offer(rolesApi(cluster), { cloud: 'aws' });
  expect(renderClaim(cluster, claimIn('team-a')).resources.role.apiVersion).toBe('iam.aws.m.upbound.io/v1beta1');
});

describe('bad input', () => {
  const fromGke = () => gke({ oidcIssuer: GKE_ISSUER });
  const tenant = (cluster, account) => new Tenant(cluster, 'team-a', { account });

  test.each<[string, string, string, string, () => any]>([
    [
      'a misspelt account',
      'account/unknown',
      'east/tenants/team-a',
      'Did you mean "payments"',
      () => tenant(onAws(eks()).cluster, 'paymnts'),
    ],
    ['an account that is no name', 'account/unknown', 'east/tenants/team-a', 'new AwsAccount', () => tenant(eks(), 7)],
    [
      'another cluster’s account',
      'account/unknown',
      'other/tenants/team-a',
      'new AwsAccount',
      () => {
        const account = onAws(eks());
        return tenant(eks({}, account.cluster.platform, 'other'), account);
      },
    ],
    [
      'two accounts in one cloud',
      'account/two-in-one-cloud',
      'east/tenants/team-a',
      'a tenant for each',
      () => {
        const cluster = eks();
        return tenant(cluster, [onAws(cluster), onAws(cluster, { accountId: '777788889999' }, 'other')]);
      },
    ],
    [
      'the cluster’s own account',
      'account/duplicate',
      'east/accounts/payments',
      'Remove it',
      () => onAws(eks(), { accountId: '111122223333' }),
    ],
    [
      'one account twice',
      'account/duplicate',
      'east/accounts/again',
      'Use "payments"',
      () => onAws(onAws(eks()).cluster, {}, 'again'),
    ],
    [
      'an account id as a number',
      'props/invalid',
      'east/accounts/payments',
      '12 digits',
      () => onAws(eks(), { accountId: 444455556666 }),
    ],
    [
      'another partition',
      'props/invalid',
      'east/accounts/payments',
      'that partition',
      () => onAws(eks(), { region: 'cn-north-1' }),
    ],
    [
      'no region in another cloud',
      'props/invalid',
      'west/accounts/payments',
      'an AWS region',
      () => onAws(fromGke(), { region: undefined }),
    ],
    [
      'no project number',
      'props/invalid',
      'east/accounts/payments',
      'number',
      () => onGcp(eks(), { projectNumber: undefined }),
    ],
    ['no issuer', 'account/no-issuer', 'west/accounts/payments', 'oidcIssuer', () => onAws(gke())],
    [
      'no cloud',
      'cluster/no-account',
      'kind/accounts/payments',
      'EksCluster',
      () => onAws(new LocalCluster(newPlatform(), 'kind', { environment: 'dev' })),
    ],
    [
      'a resource outside its account',
      'cluster/no-account',
      'west/resources/b',
      'these accounts: payments',
      () => new Bucket(onAws(fromGke()).cluster.resources, 'b', { forProvider: { region: 'eu-west-1' } }),
    ],
    [
      'a claim of a tenant with no account',
      'claim/no-account',
      'west/tenants/team-a/site',
      '`account`: payments',
      () => {
        const { cluster } = onAws(fromGke());
        const sites = sitesApi(cluster);
        cluster.offer(sites);
        return sites.claim(tenant(cluster, undefined), 'site', { bucketName: 'site', region: 'eu-west-1' });
      },
    ],
    [
      'Workload Identity from outside GKE',
      'cluster/no-account',
      'east',
      'run on gcp',
      () => {
        const cluster = eks();
        cluster.offer(rolesApi(cluster), { cloud: 'gcp' });
        return tenant(cluster, onGcp(cluster));
      },
    ],
    [
      'two clouds in one Composition',
      'api/two-clouds',
      'west',
      'an API for each cloud',
      () => {
        const { cluster } = onAws(fromGke());
        const api = newApi(cluster);
        api.usePipeline('any', { steps: [steps.autoReady()], composes: [Bucket, GcsBucket] });
        cluster.offer(api);
        return cluster;
      },
    ],
  ])('%s stops synth with %s at %s', (_, rule, path, fix, make) => {
    const errors = findingsOf(make().node.root).filter(({ severity }) => severity === 'error');
    expect(errors).toMatchObject([{ rule, path, fix: expect.stringContaining(fix) }]);
  });

  test('a written pipeline that never names a tenant’s config is a warning', () => {
    const cluster = eks();
    tenant(cluster, onAws(cluster));
    const api = newApi(cluster);
    api.usePipeline('aws', { steps: [steps.autoReady()], composes: [Bucket] });
    cluster.offer(api);
    expect(findingsOf(cluster.platform)).toMatchObject([{ rule: 'account/written-pipeline', severity: 'warning' }]);
  });
});
