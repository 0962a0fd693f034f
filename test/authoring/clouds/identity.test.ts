import { JsonPatch } from 'cdk8s';
import { type Cluster, LocalCluster } from 'crosswave';
import { Instance } from 'crosswave/aws/ec2';
import { RolePolicy } from 'crosswave/aws/iam';
import { Bucket } from 'crosswave/aws/s3';
import { RoleAssignment } from 'crosswave/azure/authorization';
import { ProjectIAMMember } from 'crosswave/gcp/cloudplatform';
import { describe, expect, test } from 'vitest';
import { shorten } from '../../../src/base/names';
import { all } from '../../support/platform';
import {
  aks,
  blocksOf,
  CLIENT_ID,
  eks,
  findingsOf,
  gke,
  GROUP,
  IAM,
  mainOf,
  newPlatform,
  offer,
  rulesOf,
  synth,
} from './fixtures';
import { busyGke } from './samples';

const LONG = `a-${'x'.repeat(60)}`;

function manifestsOf(cluster: Cluster) {
  const { metadata } = all(cluster, 'ServiceAccount')[0];
  const [config, probe]: any[] = cluster.providerConfigs.toJson();
  return {
    account: metadata,
    subject: `system:serviceaccount:${metadata.namespace}:${metadata.name}`,
    config: config.spec,
    probed: probe.metadata.annotations['crossplane.io/external-name'],
    probe: probe.spec.forProvider,
  };
}

const terraformOf = (files: object, cluster: string) =>
  Object.keys(files).filter((path) => path.startsWith(`${cluster}/terraform/`));

describe.each(['a', `${LONG}1`])('the module and the manifests of %s agree, within the limits', (name) => {
  test('under IRSA', () => {
    const cluster = eks(newPlatform(), name);
    const { account, subject, probed } = manifestsOf(cluster);
    const main = mainOf(cluster);
    const role = main['aws_iam_role.controller'];

    expect(role.name).toMatch(/^crossplane-a[-\w]{0,52}$/);
    expect([account.annotations['eks.amazonaws.com/role-arn'], probed]).toEqual([
      `${IAM}:role/${role.name}`,
      role.name,
    ]);
    expect(role.assume_role_policy.Statement[0].Condition.StringEquals).toEqual({
      [`${cluster.facts.oidcProvider}:aud`]: 'sts.amazonaws.com',
      [`${cluster.facts.oidcProvider}:sub`]: subject,
    });
    expect(`${IAM}:policy/${main['aws_iam_policy.boundary'].name}`).toBe(cluster.facts.permissionsBoundary);
  });

  test('under Pod Identity', () => {
    const cluster = eks(newPlatform(), name, { credentials: 'PodIdentity', eksName: 'Prod_1' });
    const { account, config } = manifestsOf(cluster);
    const main = mainOf(cluster);

    expect([account.annotations, config.credentials.source]).toEqual([undefined, 'PodIdentity']);
    expect(main['aws_eks_pod_identity_association.controller']).toMatchObject({
      cluster_name: 'Prod_1',
      namespace: account.namespace,
      service_account: account.name,
    });
    expect(main['aws_iam_role.controller'].assume_role_policy.Statement[0].Condition.StringEquals).toEqual({
      'aws:RequestTag/eks-cluster-arn': 'arn:aws:eks:eu-central-1:111122223333:cluster/Prod_1',
      'aws:RequestTag/kubernetes-namespace': account.namespace,
      'aws:RequestTag/kubernetes-service-account': account.name,
    });
  });

  test('on GKE', () => {
    const cluster = busyGke(newPlatform(), name);
    const { account, probed } = manifestsOf(cluster);
    const main = mainOf(cluster);

    expect(main['google_service_account.controller'].account_id).toBe(probed);
    expect(probed).toMatch(/^crossplane-a[-\w]{0,18}$/);
    expect(account.annotations['iam.gke.io/gcp-service-account']).toBe(`${probed}@acme-dev.iam.gserviceaccount.com`);
    expect(main['google_service_account_iam_member.workload_identity'].member).toBe(
      `serviceAccount:acme-dev.svc.id.goog[${account.namespace}/${account.name}]`,
    );
    for (const role of blocksOf(main, 'google_project_iam_custom_role')) expect(role.role_id).toMatch(/^[\w.]{3,64}$/);
  });

  test('on AKS', () => {
    const cluster = aks(newPlatform(), name);
    const { subject, probe, probed } = manifestsOf(cluster);
    const main = mainOf(cluster);

    expect(main['azurerm_user_assigned_identity.controller'].name).toBe(probe.name);
    expect(main['azurerm_federated_identity_credential.controller']).toMatchObject({
      subject,
      issuer: cluster.facts.issuer,
    });
    expect(blocksOf(main, 'azurerm_role_assignment').map(({ scope }) => scope)).toEqual([probed]);
  });
});

test('a module has pinned versions, and no provider configuration, backend or key', () => {
  const platform = newPlatform();
  const names = [eks(platform, 'a'), gke(platform, 'b'), aks(platform, 'c')].map(({ name }) => name);
  new LocalCluster(platform, 'kind', { environment: 'dev' });
  const { files, findings } = synth(platform);

  expect([findings, terraformOf(files, 'kind')]).toEqual([[], []]);
  for (const name of names) {
    expect(files[`${name}/terraform/versions.tf`]).toMatch(/version = "~> \d+\.\d+"/);
    for (const path of terraformOf(files, name)) expect(files[path]).not.toMatch(/^ *(provider|backend) "|_key"/m);
  }
});

describe('an identity that the team has', () => {
  const roleArn = `${IAM}:role/infra/Crossplane`;
  const permissionsBoundary = `${IAM}:policy/workloads`;

  test('is what the manifests name, and gets no module and no warning about permissions', () => {
    const platform = newPlatform();
    const email = 'crossplane@acme-ops.iam.gserviceaccount.com';
    const a = eks(platform, 'a', { existingIdentity: { roleArn, permissionsBoundary } });
    const b = gke(platform, 'b', { existingIdentity: { email } });
    const c = aks(platform, 'c', { existingIdentity: { name: 'ours', resourceGroup: 'acme-dev-ids' } });
    offer(a, [Instance]);
    const { files, findings } = synth(platform);

    expect([findings, Object.keys(files).filter((path) => path.includes('terraform'))]).toEqual([[], []]);
    expect(manifestsOf(a)).toMatchObject({
      account: { annotations: { 'eks.amazonaws.com/role-arn': roleArn } },
      probed: 'Crossplane',
    });
    expect(a.facts.permissionsBoundary).toBe(permissionsBoundary);
    expect(manifestsOf(b)).toMatchObject({ probed: 'crossplane', probe: { project: 'acme-ops' } });
    expect(files['b/bootstrap/gcp-deny-exception.txt']).toBe(
      `principal://iam.googleapis.com/projects/-/serviceAccounts/${email}\n`,
    );
    expect(manifestsOf(c).probed).toBe(`${GROUP}-ids/providers/Microsoft.ManagedIdentity/userAssignedIdentities/ours`);
  });

  test.each([
    [eks, { roleArn }, 'existingIdentity.permissionsBoundary'],
    [eks, { roleArn: 'arn:aws:iam::444455556666:role/x', permissionsBoundary }, 'existingIdentity.roleArn'],
    [gke, { email: 'someone@acme.io' }, 'existingIdentity.email'],
    [aks, { name: 'ours', group: 'x' }, 'group'],
  ])('is refused when it is wrong (%#)', (make, existingIdentity, field) => {
    const platform = newPlatform();
    make(platform, 'a', { existingIdentity });
    expect(findingsOf(platform)).toMatchObject([{ severity: 'error', path: 'a', field }]);
  });
});

describe('two clusters', () => {
  test('whose names differ only at the end share nothing', () => {
    const platform = newPlatform();
    const pairs = [eks, gke].map((make, index) =>
      ['1', '2'].map((end) => make(platform, `${index ? 'b' : 'c'}${LONG.slice(1)}${end}`)),
    );
    expect(rulesOf(platform)).toEqual([]);
    for (const [one, two] of pairs.map((pair) => pair.map(manifestsOf))) {
      expect(one!.probed).not.toBe(two!.probed);
      expect(one!.subject).not.toBe(two!.subject);
    }
  });

  const shortened = shorten(`crossplane-${LONG}`, 30).replace('crossplane-', '');
  test.each([
    ['prefix', eks, shorten(LONG, 24), { accountId: '444455556666' }],
    ['service account', gke, shortened, { projectId: 'acme-prod' }],
    ['client id', aks, 'b', { clientId: CLIENT_ID.replace('a', 'f') }],
  ])('that would share a %s stop synth, unless they are apart', (what, make, second, apart) => {
    const findings = (props: object) => {
      const platform = newPlatform();
      make(platform, LONG);
      make(platform, second, props);
      return findingsOf(platform);
    };
    expect(findings({})).toMatchObject([
      { rule: 'identity/collision', severity: 'error', path: second, message: expect.stringContaining(what) },
    ]);
    expect([findings(apart), findings({ enabled: false })]).toEqual([[], []]);
  });
});

describe('a new AKS cluster', () => {
  test('gets only its module, the same but for the check of its client id', () => {
    const pending = aks(newPlatform(), 'a', { clientId: 'pending' });
    const { files, findings } = synth(pending.platform);

    expect(findings).toMatchObject([{ rule: 'identity/pending', severity: 'warning' }]);
    expect(Object.keys(files)).toEqual(['a/.crosswave.json', 'a/README.md', ...terraformOf(files, 'a')]);
    expect(pending.providerConfigs.toJson()).toEqual([]);
    expect(mainOf(pending)).toEqual({ ...mainOf(aks(newPlatform(), 'a')), 'check.client_id': expect.anything() });
  });

  test('is told of "pending" when it has no client id', () => {
    expect(findingsOf(aks(newPlatform(), 'a', { clientId: undefined }).platform)).toMatchObject([
      { severity: 'error', field: 'clientId', fix: expect.stringContaining('"pending"') },
    ]);
  });

  test('cannot be pending with an identity that exists', () => {
    const { platform } = aks(newPlatform(), 'a', { clientId: 'pending', existingIdentity: { name: 'ours' } });
    expect(rulesOf(platform)).toEqual(['props/invalid']);
  });
});

describe('declarations', () => {
  const run = { actions: ['ec2:RunInstances'], resources: ['*'] };

  test('a kind that is activated by hand is for the cluster to declare', () => {
    const cluster = eks(newPlatform(), 'a');
    cluster.activate(Instance);
    expect(findingsOf(cluster.platform)).toMatchObject([{ fix: expect.stringContaining('`cluster.needs(') }]);
  });

  test('a kind that nobody knows is one warning at its API, and gets nothing', () => {
    const platform = newPlatform();
    const cluster = eks(platform, 'a');
    const api = offer(cluster, [Instance]);
    eks(platform, 'b').offer(api);

    expect(findingsOf(platform)).toMatchObject([
      {
        rule: 'identity/unknown-kind',
        severity: 'warning',
        path: api.node.path,
        message: expect.stringContaining('Instance.ec2.aws.m.upbound.io'),
      },
    ]);
    expect(mainOf(cluster)).toEqual(mainOf(eks(newPlatform(), 'a')));
  });

  test("an API's declaration does not speak for another API, and the cluster's does", () => {
    const rules = (ofCluster: boolean) => {
      const cluster = eks(newPlatform(), 'a');
      const needs = { aws: { kinds: [Instance], controller: [run] } };
      offer(cluster, [Instance], needs);
      offer(cluster, [Instance]);
      if (ofCluster) cluster.needs(needs);
      return rulesOf(cluster.platform);
    };
    expect([rules(false), rules(true)]).toEqual([['identity/unknown-kind'], []]);
  });

  test.each([
    ['aws', eks, RolePolicy],
    ['gcp', gke, ProjectIAMMember],
    ['azure', aks, RoleAssignment],
  ])('on %s, an API that gives access must say what', (cloud, make, kind) => {
    const rules = (needs?: object) => {
      const cluster = make(newPlatform(), 'a');
      offer(cluster, [kind], needs);
      return rulesOf(cluster.platform);
    };
    expect([rules(), rules({ [cloud]: { grants: [] } })]).toEqual([['identity/no-grants'], []]);
  });

  test.each([
    ['a cloud that is none', eks, { gce: {} }, 'gce'],
    ['a misspelt field', eks, { aws: { grant: [] } }, 'grant'],
    ['a function that returns nothing', eks, { aws: () => {} }, 'needs.aws'],
    ['a statement in place of a list', eks, { aws: { controller: run } }, 'needs.aws.controller'],
    ['a misspelt condition', eks, { aws: { grants: [{ ...run, condition: {} }] } }, 'needs.aws.grants[0]'],
    ['a name in place of an ARN', eks, { aws: { grants: [{ ...run, resources: ['b'] }] } }, 'needs.aws.grants[0]'],
    ['a kind by its name', eks, { aws: { kinds: ['Queue'] } }, 'needs.aws.kinds[0]'],
    ['a quote in a role', gke, { gcp: { grants: [{ role: "roles/a']) || true" }] } }, 'needs.gcp.grants[0]'],
    ['a misspelt bucket', gke, { gcp: { grants: [{ role: 'roles/a', buckets: 'b' }] } }, 'needs.gcp.grants[0]'],
    ['any grant on GCP', gke, { gcp: { controller: ['storage.buckets.setIamPolicy'] } }, 'needs.gcp.controller[0]'],
    [
      'any grant on Azure',
      aks,
      { azure: { controller: [{ actions: ['Microsoft.Authorization/*'] }] } },
      'needs.azure.controller[0]',
    ],
    ['a scope that is no id', aks, { azure: { grants: [{ role: 'Reader', scope: 'rg' }] } }, 'needs.azure.grants[0]'],
  ])('%s stops synth at the API', (_, make, needs, field) => {
    const cluster = make(newPlatform(), 'a');
    const api = offer(cluster, [], needs as never);
    expect(findingsOf(cluster.platform)).toMatchObject([{ severity: 'error', path: api.node.path, field }]);
  });

  test('cannot be added once the cluster is derived', () => {
    const cluster = eks(newPlatform(), 'a');
    cluster.core.toJson();
    expect(() => cluster.needs({})).toThrow('have been derived');
  });
});

test('a resource that cannot be written is reported by its chart alone', () => {
  const cluster = eks(newPlatform(), 'a');
  const bucket = new Bucket(cluster.resources, 'b', { forProvider: { region: 'eu-central-1' } });
  bucket.addJsonPatch(JsonPatch.replace('/no/such', 1));
  expect(rulesOf(cluster.platform)).toEqual(['construct/not-data']);
});
