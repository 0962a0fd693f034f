import { statusTree } from 'crosswave';
import { expect, test } from 'vitest';
import { KINDS, REFUSALS } from '../stand-in';
import { claim, IAM_ROLE, type Operated, ROLE } from './operated';

const IAM_PROVIDER = 'crossplane-contrib-provider-aws-iam';
const isIamProvider = ({ metadata }) => metadata.name === IAM_PROVIDER;

export function duringInstallOnAws(eks: Operated) {
  test('status names the first thing that holds back the rest, at each stage of the install', async () => {
    const blocked = (rule: string, chart: string) =>
      eks.install.waitFor(rule, async () => {
        const result = await eks.status();
        return result.blocker?.rule === rule && result.charts.find(({ holdUp }) => holdUp)?.name === chart && result;
      });
    Object.assign(eks.faults, { unhealthyPackage: isIamProvider, unauthenticated: () => true });
    await eks.install.bootstrap();

    const first = await blocked('status/package-unhealthy', 'providers');
    expect(first).toMatchObject({ ready: false, blocker: { object: { kind: 'Provider', name: IAM_PROVIDER } } });
    expect(first.charts.map(({ name }) => name).join()).toBe(
      'core,providers,provider-configs,compositions,monitoring,resources,tenant.canary',
    );

    delete eks.faults.unhealthyPackage;
    const second = await blocked('status/trust-mismatch', 'provider-configs');
    expect(second.blocker!.message).toContain(REFUSALS.aws);
    expect(second.probes).toMatchObject([{ synced: false, lifecycle: 'observe' }]);
    const { code, stdout } = await eks.cli('status');
    expect(stdout).toMatch(/provider-configs .*<- holds back the rest[^]*The platform is not ready/);
    expect(code).toBe(1);

    await eks.recover();
  });
}

export function statusOnAws(eks: Operated) {
  const smokeRole = async () => (await eks.api.list(ROLE, { namespace: 'canary' }))[0]!;

  test('status lists every resource, and a claim’s tree', async () => {
    const role = await smokeRole();
    const externalName = role.metadata.annotations['crossplane.io/external-name'];
    const [all, tree] = await Promise.all([eks.cli('status'), eks.cli('status', 'iamrole/smoke', '-n', 'canary')]);

    expect(all.stdout).toMatch(
      new RegExp(
        `canary +Role.iam.aws/${role.metadata.name} +True +True +${externalName} +manage +IamRole/smoke +\\d+[sm]`,
      ),
    );
    expect(all.stdout).toContain('The platform is ready.');
    expect(tree.stdout).toMatch(/IamRole\/smoke +True +True[^]*├─ Role[^]*└─ /);
    expect([all.code, tree.code]).toEqual([0, 0]);
    expect(await eks.status()).toMatchObject({ undeclared: [], leftovers: [], notSeen: [] });
    expect((await eks.status({ namespace: 'elsewhere' })).resources).toEqual([]);
    await expect(statusTree('iamrole/nobody', eks.options)).rejects.toThrow('There is no IamRole nobody');
  });

  test('status needs no right but to read, and says which kinds it did not see', async () => {
    const apiGroups = ['argoproj.io', 'pkg.crossplane.io', 'platform.acme.io'];
    const rules = [{ apiGroups, resources: ['*'], verbs: ['get', 'list'] }];
    const kubeconfig = await eks.kubeconfigFor({ name: 'reader' }, rules);
    const result = await eks.install.waitFor('the role', async () => {
      const seen = await eks.status({ kubeconfig });
      return seen.claims.length > 0 && seen;
    });

    expect(result.resources).toEqual([]);
    expect(result.notSeen).toContain('Role.iam.aws.m.upbound.io, which this user may not list');
    const { tree } = await statusTree('iamroles/smoke', { ...eks.options, kubeconfig });
    expect(new Set(tree.children.map(({ presence }) => presence))).toEqual(new Set(['not-seen']));
  });

  test('status explains a blind controller, with the action that it lacks', async () => {
    eks.cloud.refuse = (_, { type }) =>
      type === 'RolePolicy.iam.aws'
        ? 'AccessDenied: User: x is not authorized to perform: iam:GetRolePolicy'
        : undefined;
    const { message, object } = await eks.findingOf('status/access-denied');

    expect(message).toMatch(/Ready but not Synced.*may not call iam:GetRolePolicy/);
    expect(object!.kind).toBe('RolePolicy');
    await eks.recover();
  });

  test('status names a paused resource, and health keys that argocd-cm lacks', async () => {
    const role = await smokeRole();
    const settings = { apiVersion: 'v1', kind: 'ConfigMap', namespace: 'argocd', name: 'argocd-cm' };
    const key = 'resource.customizations.health.pkg.crossplane.io_Provider';
    const script = (await eks.api.get(settings)).data[key];
    await eks.api.patch(role, { metadata: { annotations: { 'crossplane.io/paused': 'true' } } });
    await eks.api.patch(settings, { data: { [key]: null } });

    expect((await eks.findingOf('status/health-keys-missing')).message).toContain('pkg.crossplane.io_Provider');
    expect((await eks.findingOf('status/paused')).object!.name).toBe(role.metadata.name);

    await eks.api.patch(role, { metadata: { annotations: { 'crossplane.io/paused': null } } });
    await eks.api.patch(settings, { data: { [key]: script } });
    await eks.recover();
  });

  test('status names what nobody declared, and what is stuck on its finalizer while its provider is down', async () => {
    await eks.api.create(claim('by-hand'));
    await eks.install.waitFor('the claim', async () =>
      (await eks.status()).claims.find(({ object, ready }) => object.name === 'by-hand' && ready),
    );
    expect((await eks.status()).undeclared).toEqual([{ ...IAM_ROLE, namespace: 'canary', name: 'by-hand' }]);

    eks.faults.unhealthyPackage = isIamProvider;
    await eks.findingOf('status/package-unhealthy');
    await eks.api.delete(claim('by-hand'));
    const { message, fix, object } = await eks.findingOf('status/stuck-on-finalizer');
    expect(message).toContain('Its provider, provider-aws-iam, is unhealthy.');
    expect(fix).toMatch(/^Restore provider-aws-iam.*Do not remove the finalizer/);
    expect((await eks.api.get(object!)).metadata.finalizers).toHaveLength(1);

    await eks.recover();
    await eks.install.waitFor('the deletion', async () => (await eks.status()).resources.length === 3);
  });

  test('status names a kind that is not activated, and a missing function', async () => {
    const policy = {
      ...KINDS.activationPolicy,
      metadata: { name: 'more' },
      spec: { activate: ['buckets.s3.aws.m.upbound.io'] },
    };
    const composition = {
      ...KINDS.composition,
      metadata: { name: 'other' },
      spec: {
        compositeTypeRef: { apiVersion: 'other.acme.io/v1', kind: 'Other' },
        pipeline: [{ step: 'one', functionRef: { name: 'function-kcl' } }],
      },
    };
    for (const object of [policy, composition]) await eks.api.create(object);

    expect((await eks.findingOf('status/kind-not-activated')).message).toContain('buckets.s3.aws.m.upbound.io');
    expect((await eks.findingOf('status/function-missing')).message).toContain('function-kcl');
    for (const object of [policy, composition]) await eks.api.delete(object);
  });

  test.each([['status'], ['verify', '--cluster=pilot-eks'], ['teardown', '--cluster=pilot-eks']])(
    '%s exits with 2 for a token that the server does not take',
    async (...args) => {
      const { code, stderr } = await eks.cli(
        ...args,
        `--kubeconfig=${eks.kubeconfigWith({ token: 'expired-secret' })}`,
      );

      expect(stderr).toMatch(/401.*Log in again/);
      expect(stderr).not.toContain('expired-secret');
      expect(code).toBe(2);
    },
  );
}

export function statusOnGcp(gke: Operated) {
  test('status gives the principal that a deny policy must except', async () => {
    gke.cloud.refuse = (_, { type }) =>
      type.includes('IAMMember')
        ? 'Error setting IAM policy for service account: googleapi: Error 403: denied'
        : undefined;

    expect((await gke.findingOf('status/deny-policy')).fix).toMatch(
      /principal:\/\/iam.googleapis.com\/projects\/-\/serviceAccounts\/[\w-]+@acme-dev.iam.gserviceaccount.com/,
    );
    await gke.install.waitFor(
      'it to be named as what the tenant waits on',
      async () => (await gke.status()).blocker?.rule === 'status/deny-policy',
    );
    await gke.recover();
  });
}
