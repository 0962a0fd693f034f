import { Environment } from '@marcbachmann/cel-js';
import { type Cluster, IamRoleApi } from 'crosswave';
import { ProjectIAMMember, ServiceAccount } from 'crosswave/gcp/cloudplatform';
import { Bucket, BucketIAMMember } from 'crosswave/gcp/storage';
import { expect, test } from 'vitest';
import { blocksOf, gke, mainOf, newPlatform } from './fixtures';
import { busyGke } from './samples';

const cel = new Environment({ unlistedVariablesAreDyn: true })
  .registerFunction('map.getAttribute(string, list): list', (api, name, absent) => api[name] ?? absent)
  .registerFunction('list.hasOnly(list): bool', (list, allowed) => list.every((item) => allowed.includes(item)));

/** Whether a binding on the project gives the permission, with its condition evaluated as CEL. */
function may(cluster: Cluster, permission: string, { role = '', bucket = '', project = 'acme-dev' } = {}) {
  const main = mainOf(cluster);
  const request = {
    resource: { name: bucket && `projects/_/buckets/${bucket}` },
    api: role ? { 'iam.googleapis.com/modifiedGrantsByRole': [role] } : {},
  };
  return blocksOf(main, 'google_project_iam_member').some((binding) => {
    const held = main[binding.role.replace(/\.name$/, '')];
    if (binding.project !== project || held.project !== project || !held.permissions.includes(permission)) return false;
    return !binding.condition || cel.evaluate(binding.condition.expression, request);
  });
}

const VIEWER = 'roles/storage.objectViewer';
const ON_PROJECT = 'resourcemanager.projects.setIamPolicy';
const ON_BUCKET = 'storage.buckets.setIamPolicy';
const ON_ACCOUNT = 'iam.serviceAccounts.setIamPolicy';
const busy = busyGke(newPlatform(), 'dev');

test.each([
  [ON_PROJECT, { role: 'roles/pubsub.subscriber' }, true],
  [ON_PROJECT, { role: 'roles/owner' }, false],
  [ON_PROJECT, { role: VIEWER }, false],
  [ON_BUCKET, { role: VIEWER, bucket: 'acme-artifacts' }, true],
  [ON_BUCKET, { role: VIEWER, bucket: 'acme-artifacts-2' }, false],
  [ON_BUCKET, { role: 'roles/storage.admin', bucket: 'acme-artifacts' }, false],
  [ON_BUCKET, { role: VIEWER, bucket: 'acme-shared', project: 'acme-shared' }, true],
  [ON_ACCOUNT, { role: 'roles/iam.workloadIdentityUser' }, true],
  [ON_ACCOUNT, { role: 'roles/iam.serviceAccountTokenCreator' }, false],
  ['storage.buckets.getIamPolicy', { bucket: 'acme-artifacts' }, true],
  ['storage.buckets.delete', { bucket: 'dev--shop-files-0123' }, true],
  ['storage.buckets.delete', { bucket: 'dev-2--shop-files-0123' }, false],
  ['storage.buckets.delete', { bucket: 'dev-backups' }, false],
  ['storage.buckets.delete', { bucket: 'acme-artifacts' }, false],
  ['iam.serviceAccountKeys.create', {}, false],
])('%s with %o: %s', (permission, request, allowed) => {
  expect(may(busy, permission, request)).toBe(allowed);
});

test("an IamRoleApi's table is what may be granted", () => {
  const cluster = gke(newPlatform(), 'dev');
  const access = { read: { gcp: [{ role: VIEWER, bucket: 'acme-artifacts' }] } };
  cluster.offer(new IamRoleApi(cluster.platform, 'roles', { group: 'acme.io', access }));

  expect(may(cluster, 'iam.serviceAccounts.create')).toBe(true);
  expect(may(cluster, ON_BUCKET, { role: VIEWER, bucket: 'acme-artifacts' })).toBe(true);
  expect(may(cluster, ON_PROJECT, { role: VIEWER })).toBe(false);
});

test.each(['dev', 'a-cluster-whose-name-is-rather-long-1'])(
  'the controller of %s reaches a bucket that it names',
  (name) => {
    const cluster = gke(newPlatform(), name);
    const bucket = new Bucket(cluster.resources, 'files', { forProvider: { location: 'EU' } });
    const chosen = bucket.toJson().metadata.annotations['crossplane.io/external-name'];
    expect(may(cluster, 'storage.buckets.update', { bucket: chosen })).toBe(true);
    expect(may(cluster, 'storage.buckets.update', { bucket: `${name}-backups` })).toBe(false);
  },
);

test('a cluster that offers nothing has no role on the project, and can read its own account', () => {
  const main = mainOf(gke(newPlatform(), 'dev'));
  expect(blocksOf(main, 'google_project_iam_member')).toEqual([]);
  expect(main['google_service_account_iam_member.probe']).toMatchObject({
    service_account_id: 'google_service_account.controller.name',
    role: 'google_project_iam_custom_role.read_account.name',
  });
  expect(main['google_project_iam_custom_role.read_account'].permissions).toEqual(['iam.serviceAccounts.get']);
});

test("a chart's own resources get what they name, and no more", () => {
  const cluster = gke(newPlatform(), 'dev');
  const { resources } = cluster;
  const member = 'group:ops@acme.io';
  new Bucket(resources, 'logs', { externalName: 'acme-logs', forProvider: { location: 'EU' } });
  new BucketIAMMember(resources, 'reader', { forProvider: { bucket: 'acme-logs', role: VIEWER, member } });
  new ProjectIAMMember(resources, 'ops', { forProvider: { project: 'acme-ops', role: 'roles/viewer', member } });
  new ServiceAccount(resources, 'ci', { externalName: 'ci-runner', lifecycle: 'observe', forProvider: {} });

  expect(may(cluster, 'storage.buckets.update', { bucket: 'acme-logs' })).toBe(true);
  expect(may(cluster, 'storage.buckets.update', { bucket: 'dev--other' })).toBe(false);
  expect(may(cluster, 'storage.buckets.delete', { bucket: 'acme-logs' })).toBe(false);
  expect(may(cluster, ON_BUCKET, { role: VIEWER, bucket: 'acme-logs' })).toBe(true);
  expect(may(cluster, ON_PROJECT, { role: 'roles/viewer', project: 'acme-ops' })).toBe(true);
  expect(may(cluster, ON_PROJECT, { role: 'roles/viewer' })).toBe(false);
  expect(may(cluster, 'iam.serviceAccounts.get')).toBe(false);
  expect(mainOf(cluster)['google_service_account_iam_member.read_account_ci-runner'].service_account_id).toBe(
    'projects/acme-dev/serviceAccounts/ci-runner@acme-dev.iam.gserviceaccount.com',
  );
});

test("many grants are spread within IAM's limits, and none is lost or crossed", () => {
  const cluster = gke(newPlatform(), 'dev');
  const grants = Array.from({ length: 25 }, (_, n) => [
    { role: `roles/p${n}` },
    { role: `roles/b${n}`, bucket: `own-${n}` },
    { role: VIEWER, bucket: `seen-${n}` },
  ]).flat();
  cluster.needs({ gcp: { grants } });

  const bindings = blocksOf(mainOf(cluster), 'google_project_iam_member');
  for (const { role, condition } of bindings) {
    expect(bindings.filter((other) => other.role === role).length).toBeLessThanOrEqual(20);
    expect(condition.expression.match(/'roles\//g).length).toBeLessThanOrEqual(10);
    expect(condition.expression.match(/\|\||&&/g)?.length ?? 0).toBeLessThanOrEqual(12);
  }
  for (const grant of grants) expect(may(cluster, 'bucket' in grant ? ON_BUCKET : ON_PROJECT, grant)).toBe(true);
  expect(may(cluster, ON_BUCKET, { role: 'roles/b1', bucket: 'own-2' })).toBe(false);
});
