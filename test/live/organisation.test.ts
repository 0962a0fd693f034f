import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { CompositeApi, schema as s, Tenant } from 'crosswave';
import { Bucket } from 'crosswave/aws/s3';
import { toYaml } from '../../src/base/manifest/write-yaml';
import { onAws, PAYMENTS, rolesApi } from '../authoring/organisation/support';
import { crosswave } from '../support/cli';
import { tempFolder } from '../support/files';
import { EKS, eks, REPO } from '../support/platform';
import { hasSeen, type Install, prepareInstall } from './support/install';
import { APPLICATION } from './support/rig';

// One cluster goes through three commits. The tests run in turn, and build on one another.

const OWN = EKS.accountId;
const TEAM_PATH = 'teams/marketing';
const BUCKET = { apiVersion: 's3.aws.m.upbound.io/v1beta1', kind: 'Bucket' };
const OLD = { account: OWN, type: 'Bucket.s3.aws', externalName: 'acme-old', fields: { region: 'eu-central-1' } };

const scratch = mkdtempSync(join(tmpdir(), 'crosswave-'));
const reading = (bucket: string) => [{ actions: ['s3:GetObject'], resources: [`arn:aws:s3:::${bucket}/*`] }];

/** The second commit changes everything at once, and the third drops what retired. */
function output(commit: 1 | 2 | 3) {
  const isLater = commit > 1;
  const cluster = eks({ environment: 'prod' });
  const roles = rolesApi(cluster, {
    read: { aws: reading('dev-files'), environments: { prod: { aws: reading('prod-files') } } },
    ledger: { aws: reading('ledger'), tenants: ['payments'] },
  });
  const [stores, caches] = ['Store', 'Cache'].map((kind) => {
    const api = new CompositeApi(cluster.platform, kind.toLowerCase(), {
      ...{ group: 'platform.acme.io', kind, version: 'v1' },
      spec: { 'speed-class': s.enum(['slow', 'fast'], { default: 'slow' }) },
      values: { owner: s.string({ default: 'all' }) },
    });
    for (const name of [undefined, 'next']) {
      api.compose(
        'aws',
        (scope) => {
          const tags = { owner: scope.cluster.values.owner, stage: name ?? 'first' };
          new Bucket(scope, 'bucket', { lifecycle: 'manage', forProvider: { region: scope.cluster.region, tags } });
        },
        { name },
      );
    }
    return api;
  });
  stores.restrict([{ field: 'speed-class', value: 'fast', tenants: ['payments'] }]);
  cluster.offer(roles);
  cluster.offer(stores, {
    accountValues: { payments: { owner: 'finance' } },
    implementation: isLater ? 'next' : undefined,
  });
  if (commit < 3) cluster.offer(caches, { retiring: isLater });

  const payments = new Tenant(cluster, 'payments', { account: onAws(cluster), groups: ['payments'] });
  roles.claim(payments, 'ledger', { serviceAccountName: 'ledger', access: ['read', 'ledger'] });
  stores.claim(payments, 'data', {});
  const search = new Tenant(cluster, 'search', { groups: ['search'] });
  stores.claim(search, 'old', {});
  stores.adopt(search, 'old', { bucket: { externalName: 'acme-old', lifecycle: isLater ? 'retain' : 'observe' } });
  stores.claim(new Tenant(cluster, 'mover', { account: isLater ? 'payments' : undefined }), 'data', {});
  // The rig serves one repository, so the team's is a folder in it.
  if (isLater) new Tenant(cluster, 'marketing', { source: { repoUrl: REPO, path: TEAM_PATH } });
  if (commit < 3) {
    const labs = new Tenant(cluster, 'labs', { groups: ['labs'], retiring: isLater });
    if (!isLater) roles.claim(labs, 'trial', { serviceAccountName: 'trial' });
  }
  const outdir = join(scratch, String(commit));
  cluster.platform.synth({ outdir });
  return outdir;
}

const claim = (kind: string, namespace: string | undefined, name: string, spec = {}) => ({
  apiVersion: `platform.acme.io/${kind === 'IamRole' ? 'v1alpha1' : 'v1'}`,
  kind,
  metadata: { name, namespace },
  spec,
});
const role = (namespace: string, access: string[] = [], name = 'new') =>
  claim('IamRole', namespace, name, { serviceAccountName: name, access });

let install: Install;
beforeAll(async () => {
  install = await prepareInstall('east', { dist: output(1) });
  install.standIn.cloud.seed(OLD);
  await install.bootstrap();
  await install.settled();
});
afterAll(async () => {
  await install?.stop();
  rmSync(scratch, { recursive: true });
});

const member = (group: string) => install.rig.api.as({ name: 'ann', groups: [group] });
const tryAs = (group: string, object: any) => member(group).create(object, { dryRun: true });
const inCloud = (type: string, text = '') =>
  [...install.standIn.cloud.resources.values()].filter(
    (one) => one.type === type && JSON.stringify(one).includes(text),
  );
const bucketsOf = (namespace: string) => inCloud('Bucket.s3.aws', `-${namespace}-`);

test('each tenant’s resources are in its own account, with that account’s values', () => {
  expect(bucketsOf('payments')).toMatchObject([{ account: PAYMENTS, fields: { tags: { owner: 'finance' } } }]);
  expect(bucketsOf('mover')).toMatchObject([{ account: OWN, fields: { tags: { owner: 'all' } } }]);
  expect(inCloud('Role.iam.aws', 'payments:ledger')).toMatchObject([{ account: PAYMENTS }]);
});

test('admission holds the same map, and a namespace with no account fails closed', async () => {
  const { api } = install.rig;
  const crossplane = api.as('system:serviceaccount:crossplane-system:crossplane');
  const compose = (namespace: string, name: string) => {
    const spec = {
      forProvider: { region: 'eu-central-1' },
      providerConfigRef: { kind: 'ClusterProviderConfig', name },
    };
    return crossplane.create({ ...BUCKET, metadata: { name: 'new', namespace }, spec }, { dryRun: true });
  };
  await compose('payments', 'account-payments');
  await expect(compose('payments', 'platform')).rejects.toThrow(/config of its namespace: account-payments/);
  await expect(compose('search', 'account-payments')).rejects.toThrow(/config of its namespace: platform/);
  await expect(compose('default', 'platform')).rejects.toThrow(/has no account/);
  await expect(api.create(role('default'), { dryRun: true })).rejects.toThrow(/default has no account on aws/);
});

test('an access name grants what its environment says, and only to the tenants that it names', async () => {
  expect([
    inCloud('RolePolicy.iam.aws', 'prod-files').length,
    inCloud('RolePolicy.iam.aws', 'dev-files').length,
  ]).toEqual([1, 0]);
  await tryAs('payments', role('payments', ['ledger']));
  await tryAs('search', role('search', ['read']));
  await expect(tryAs('search', role('search', ['read', 'ledger']))).rejects.toThrow(/search may not have "ledger"/);

  const fast = { 'speed-class': 'fast' };
  await tryAs('payments', claim('Store', 'payments', 'new', fast));
  const raised = member('search').patch(claim('Store', 'search', 'old'), { spec: fast }, { dryRun: true });
  await expect(raised).rejects.toThrow(/search may not have "fast"/);
});

test('an adopted bucket is read, and not written to', async () => {
  const [bucket] = await install.rig.api.list(BUCKET, { namespace: 'search' });
  expect(bucket!.status.atProvider.arn).toBe('arn:aws:s3:::acme-old');
  expect(install.standIn.cloud.writes.filter(({ externalName }) => externalName === 'acme-old')).toEqual([]);
});

test('another implementation changes the resources in place, under the same Composition', async () => {
  await member('search').create(claim('Cache', 'search', 'pages'));
  await install.waitFor('the cache', () => bucketsOf('search').length === 1);
  const [{ externalName }] = bucketsOf('payments');

  await install.rig.commit(tempFolder({ 'site.yaml': toYaml(claim('Store', undefined, 'site')) }), TEAM_PATH);
  await install.push(output(2));
  await install.waitFor('the new tags', () => bucketsOf('payments')[0]?.fields.tags.stage === 'next');
  expect(bucketsOf('payments')).toMatchObject([{ externalName }]);
});

test('the second step takes control of the adopted bucket', async () => {
  await install.waitFor('its tags', () => inCloud('Bucket.s3.aws', 'acme-old')[0]?.fields.tags?.stage === 'next');
  const writes = install.standIn.cloud.writes.filter(({ externalName }) => externalName === 'acme-old');
  expect(new Set(writes.map(({ verb }) => verb))).toEqual(new Set(['update']));
});

test('a tenant that moves gets a second bucket, and the first is abandoned', async () => {
  await install.waitFor('the second bucket', () => bucketsOf('mover').length === 2);
  expect(bucketsOf('mover').map(({ account }) => account)).toEqual([OWN, PAYMENTS]);
});

test('what is retiring admits no new claim, and its old ones can be deleted with their resources', async () => {
  const { api } = install.rig;
  const refusal = (group: string, object: object) => tryAs(group, object).then(() => '', String);
  await install.waitFor('the policy', async () => (await refusal('labs', role('labs'))).includes('labs is retiring'));
  expect(await refusal('search', claim('Cache', 'search', 'new'))).toMatch(/Cache is retiring/);
  expect(await refusal('search', claim('Store', 'search', 'new'))).toBe('');

  const remaining = () => [...inCloud('Role.iam.aws', 'labs:trial'), ...bucketsOf('search')];
  expect(remaining()).toHaveLength(2);
  // Until then, Argo CD would put the tenant's claim back.
  await install.waitFor('the claim to have left Git', async () => {
    const { resources } = (await api.get(install.chart('tenants/labs').application)).status;
    return resources.some(({ requiresPruning }: any) => requiresPruning);
  });
  await member('labs').delete(role('labs', [], 'trial'));
  await member('search').delete(claim('Cache', 'search', 'pages'));
  await install.waitFor('their resources to go', () => remaining().length === 0);
});

test('a team’s repository deploys its claims, and nothing else, nowhere else', async () => {
  const { api } = install.rig;
  await install.waitFor('the team’s bucket', () => bucketsOf('marketing').length === 1);

  const strays = [
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'stray', namespace: 'marketing' } },
    role('payments', ['ledger']),
  ];
  const files = Object.fromEntries(strays.map((object, index) => [`${index}.yaml`, toYaml(object)]));
  await install.rig.commit(tempFolder(files), `${TEAM_PATH}/more`);
  await install.rig.refresh();
  await install.waitFor('Argo CD to refuse both', async () => {
    const { status } = await api.get({ ...APPLICATION, namespace: 'argocd', name: 'acme.east.claims.marketing' });
    const said = JSON.stringify([status.operationState, status.conditions]);
    return /ConfigMap is not permitted in project/.test(said) && /payments.{1,40}not (permitted|managed)/.test(said);
  });
  for (const object of strays) expect(await api.find(object)).toBeUndefined();
});

test('then what retired can leave the code, and the tree is Healthy, even with the team’s bad commit', async () => {
  const { root, rig } = install;
  const labs = install.chart('tenants/labs').application;
  await install.waitFor('the mark', async () => (await rig.api.get(labs)).metadata.labels['crosswave.io/retiring']);
  const revision = await install.push(output(3));
  await install.waitFor('the tenant’s Application to lose its folder', async () =>
    (await rig.api.get(labs)).status.conditions?.some(({ type }: any) => type === 'ComparisonError'),
  );
  await rig.refresh();
  const ours = [root, ...install.charts.map(({ application }) => application)].filter(
    ({ metadata }) => !metadata.name.includes('.claims.'),
  );
  await install.waitFor('the tree to be Healthy', async () => {
    const live = await Promise.all(ours.map((application) => rig.api.get(application)));
    const isFresh = ({ metadata }: any) => !metadata.annotations['argocd.argoproj.io/refresh'];
    return live.every(
      (one) => isFresh(one) && !one.operation && hasSeen(one, revision) && one.status.health.status === 'Healthy',
    );
  });

  const teardown = ['teardown', '--cluster', 'east', '--tenant', 'labs', '--execute', '--confirm', 'east'];
  expect(await crosswave(teardown, { cwd: rig.repo, env: rig.env })).toMatchObject({ code: 0 });
  await rig.refresh();
  await install.settled(revision, [root]);
});
