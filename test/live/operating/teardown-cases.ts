import { CompositeApi, type IamRoleApi, teardown, type TeardownOptions, Tenant } from 'crosswave';
import { Role } from 'crosswave/aws/iam';
import { ServiceAccount } from 'crosswave/gcp/cloudplatform';
import { CustomResource } from 'crosswave/resource';
import { expect, test } from 'vitest';
import { KINDS } from '../stand-in';
import type { MotoCloud } from '../stand-in/moto-cloud';
import { isTrue } from '../support/api';
import { hasSeen } from '../support/install';
import { claim, IAM_ROLE, type Operated } from './operated';

const run = (cluster: Operated, options: Partial<TeardownOptions> = {}) =>
  teardown({ ...cluster.options, cluster: cluster.name, waitSeconds: 120, ...options });
const execute = (cluster: Operated, options: Partial<TeardownOptions> = {}) =>
  run(cluster, { confirm: () => cluster.name, ...options });

const TRUST = JSON.stringify({
  Version: '2012-10-17',
  Statement: [{ Effect: 'Allow', Principal: { Service: 'ec2.amazonaws.com' }, Action: 'sts:AssumeRole' }],
});

export function teardownOnAws(eks: Operated) {
  const roles = () => (eks.cloud as MotoCloud).roles();
  const push = (tenant?: { retiring: boolean }) =>
    eks.push((cluster, platform) => {
      const forProvider = {
        assumeRolePolicy: TRUST,
        permissionsBoundary: 'arn:aws:iam::111122223333:policy/crossplane-pilot-eks-boundary',
      };
      new Role(cluster.resources, 'kept', { lifecycle: 'retain', externalName: 'xp-pilot-eks--kept', forProvider });
      if (!tenant) return;
      const old = new Tenant(cluster, 'old', { synthetic: true, ...tenant });
      (platform.node.findChild('iam-role') as IamRoleApi).claim(old, 'app', claim('app').spec as any);
    });

  test('teardown --tenant removes a retiring tenant and no other, and then the tree is Healthy', async () => {
    await eks.install.settled(await push({ retiring: false }));
    await expect(execute(eks, { tenant: 'old' })).rejects.toThrow('is not marked as retiring');
    await expect(execute(eks, { api: 'IamRole' })).rejects.toThrow('is not marked as retiring');
    const before = await roles();
    expect(before.join()).toContain('--old-app-');

    await eks.install.settled(await push({ retiring: true }));
    expect(await execute(eks, { tenant: 'old' })).toMatchObject({ executed: true, findings: [], kept: [] });
    expect(await roles()).toEqual(before.filter((name) => !name.includes('--old-app-')));

    const revision = await push();
    await eks.install.waitFor(
      'the root to see it',
      async () => (await eks.api.get(eks.install.root)).status.sync.revision === revision,
    );
    expect((await eks.status()).leftovers).toContainEqual(
      expect.objectContaining({ name: 'acme.pilot-eks.tenant.old' }),
    );
    expect(await execute(eks, { tenant: 'old' })).toMatchObject({ executed: true, findings: [] });
    await eks.install.settled(revision);
    expect(await eks.status()).toMatchObject({ ready: true, leftovers: [], claims: [{ object: { name: 'smoke' } }] });
  });

  test('teardown only prints, until it is given --execute and the cluster’s name', async () => {
    const writes = eks.cloud.writes.length;
    const cli = (...args: string[]) => eks.cli('teardown', '--cluster=pilot-eks', ...args);
    const [shown, unconfirmed, wrong] = await Promise.all([
      cli(),
      cli('--execute'),
      cli('--execute', '--confirm=pilot-gke'),
    ]);

    expect([...shown.stdout.matchAll(/\d+\. (?:Delete )?([\w. -]+?)(?::| of)/g)].map(([, name]) => name)).toEqual([
      ...['Stop the self-healing', 'claims', 'managed resources', 'tenant.canary', 'monitoring'],
      ...['compositions', 'provider-configs', 'providers', 'core', 'delivery'],
    ]);
    expect(shown.stdout).toMatch(
      /Destroyed in the cloud: 2\n[^]*xp-pilot-eks--canary-smoke[^]*Kept in the cloud: 2\n[^]*--kept/,
    );
    expect([shown.code, unconfirmed.code, wrong.code]).toEqual([0, 2, 2]);
    expect(wrong.stderr).toContain('Nothing was changed.');
    expect((await eks.api.get(eks.install.root)).spec.syncPolicy.automated).toBeDefined();
    expect(eks.cloud.writes).toHaveLength(writes);
  });

  test('teardown removes all in reverse order, and the cloud keeps what it said', async () => {
    const { charts, standIn } = eks.install;
    const { code, stdout } = await eks.cli('teardown', '--cluster=pilot-eks', '--execute', '--confirm=pilot-eks');

    expect(stdout).toContain('The platform has left pilot-eks.');
    expect(code).toBe(0);
    expect(await roles()).toEqual(['xp-pilot-eks--kept']);
    expect(await eks.install.rig.applications()).toEqual([]);
    const goneAt = (kind: string) =>
      charts
        .flatMap(({ objects }) => objects.filter((each) => each.kind === kind))
        .map((each) => standIn.timeline.of(each)!.deleted!);
    const order = ['IamRole', 'CompositeResourceDefinition', 'ClusterProviderConfig', 'Provider', 'Deployment'].map(
      goneAt,
    );
    for (const [index, earlier] of order.slice(0, -1).entries()) {
      expect(Math.max(...earlier)).toBeLessThan(Math.min(...order[index + 1]!));
    }
  });
}

export function teardownOnGcp(gke: Operated) {
  /** Two more APIs: a Bot is a service account, and a Crew composes a Bot. */
  const pushApis = (retiring: boolean) =>
    gke.push((cluster, platform) => {
      const canary = cluster.node.findAll().find((each) => each instanceof Tenant)!;
      const [bots, crews] = ['Bot', 'Crew'].map(
        (kind) => new CompositeApi(platform, kind, { group: 'platform.acme.io', kind, version: 'v1', spec: {} }),
      );
      bots.compose(
        'gcp',
        (scope) => void new ServiceAccount(scope, 'account', { lifecycle: 'manage', forProvider: {} }),
      );
      crews.compose('gcp', (scope) => void new CustomResource(scope, 'bot', bots.KIND, { spec: {} }));
      for (const api of [bots, crews]) {
        cluster.offer(api, { retiring });
        if (!retiring) api.claim(canary, 'one', {});
      }
    });

  test('teardown --api removes a retiring API, and spares what a claim of another has composed', async () => {
    const before = [...gke.cloud.resources.keys()];
    const seenByAll = (revision: string) =>
      gke.install.waitFor('Argo CD to see it', async () =>
        (await gke.install.rig.applications()).every((app) => hasSeen(app, revision) && !app.operation),
      );
    await gke.install.settled(await pushApis(false));
    await seenByAll(await pushApis(true));
    const isRetiring = ({ metadata }) => metadata.labels?.['crosswave.io/retiring'];
    await gke.install.waitFor('the marks', async () => (await gke.api.list(KINDS.definition)).filter(isRetiring)[1]);

    expect(await execute(gke, { api: 'Bot' })).toMatchObject({
      steps: [{ name: 'claims', objects: [{ kind: 'Bot', name: 'one' }], done: true }],
      destroyed: { length: 1 },
      findings: [],
    });
    const revision = await gke.push();
    await seenByAll(revision);
    expect(await execute(gke, { api: 'Bot' })).toMatchObject({
      executed: false,
      findings: [{ rule: 'teardown/in-use', message: expect.stringContaining('Crew canary/one') }],
    });
    expect([...gke.cloud.resources.keys()]).toHaveLength(before.length + 1);

    for (const api of ['Crew', 'Bot'])
      expect(await execute(gke, { api })).toMatchObject({ executed: true, findings: [] });
    await gke.install.settled(revision);
    expect([...gke.cloud.resources.keys()]).toEqual(before);
    expect(await gke.api.list(KINDS.definition)).toHaveLength(1);
    expect(await gke.status()).toMatchObject({ ready: true, leftovers: [], undeclared: [] });
  });

  test('teardown stops at a claim that it did not declare', async () => {
    await gke.api.create(claim('by-hand'));
    await gke.install.waitFor('the claim', async () => isTrue(await gke.api.get(claim('by-hand')), 'Ready'));

    expect(await execute(gke)).toMatchObject({
      executed: false,
      findings: [{ rule: 'teardown/undeclared', object: { name: 'by-hand' } }],
    });
    expect(await gke.api.list(IAM_ROLE)).toHaveLength(2);
    await gke.api.delete(claim('by-hand'));
  });

  test('teardown keeps the providers while a resource will not go, and goes on when it is run again', async () => {
    const providers = await gke.api.list(KINDS.provider);
    gke.cloud.refuse = (verb) =>
      verb === 'delete' ? "Error 403: Permission 'iam.serviceAccounts.delete' denied" : undefined;
    const stuck = await execute(gke, { waitSeconds: 10 });

    expect(stuck.findings).toMatchObject([{ rule: 'teardown/timed-out' }]);
    expect(stuck.findings[0]!.message).toContain('iam.serviceAccounts.delete');
    expect(await gke.api.list(KINDS.provider)).toHaveLength(providers.length);
    const paused = (await gke.status()).findings.filter(({ rule }) => rule === 'status/not-healing');
    expect(paused.map(({ object }) => object?.name).sort()).toEqual(
      stuck.steps[0]!.objects.map(({ name }) => name).sort(),
    );

    gke.cloud.refuse = undefined;
    const interrupt = new AbortController();
    const onEvent = (event) => event.step?.name === 'compositions' && interrupt.abort();
    expect((await execute(gke, { signal: interrupt.signal, onEvent })).findings).toMatchObject([
      { rule: 'teardown/interrupted' },
    ]);

    expect(await execute(gke)).toMatchObject({ executed: true, findings: [] });
    expect([...gke.cloud.resources.keys()]).toEqual([]);
    expect(await gke.api.list(KINDS.provider)).toEqual([]);
  });
}
