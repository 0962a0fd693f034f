import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { auditCluster, type AuditVerb, type ClusterAudit } from '../../src/analysis/audit';
import {
  accessTo,
  account,
  binding,
  group,
  holder,
  IAM,
  PROVIDER,
  RBAC,
  role,
  routesTo,
  rule,
  S3,
  subjectIn,
  user,
} from '../analysis/audit/cases';
import { auditOf } from '../analysis/audit/support';
import { crosswave } from '../support/cli';
import { ROOT, tempFolder } from '../support/files';
import { type Api, ignoring, type Rig, startRig } from './support/rig';

const NAMESPACES = ['red', 'blue'];
const KINDS = [
  { resource: 'roles', group: IAM, namespaced: true },
  { resource: 'buckets', group: S3, namespaced: true },
  { resource: 'providerconfigs', group: 'aws.m.upbound.io', namespaced: true },
  { resource: 'clusterproviderconfigs', group: 'aws.m.upbound.io' },
  { resource: 'compositions', group: 'apiextensions.crossplane.io' },
  { resource: 'providers', group: 'pkg.crossplane.io' },
];
const VERBS: Record<AuditVerb, string[]> = {
  create: ['create'],
  change: ['update', 'patch'],
  delete: ['delete', 'deletecollection'],
};
const SUBJECTS: Record<string, string>[] = [
  ...['u0', 'u1', 'u2', 'u3', 'u4', 'u5'].map(user),
  ...['g0', 'g1', 'system:serviceaccounts:red'].map(group),
  ...NAMESPACES.flatMap((namespace) => [account(namespace, 'a0'), account(namespace, 'a1')]),
];

/** Roles with wildcards, near misses and names, two levels of aggregation, and bindings of every form. */
function seededRbac(seed: number) {
  const below = (limit: number) => (seed = (seed * 48271) % 2147483647) % limit;
  const pick = <T>(choices: readonly T[]) => choices[below(choices.length)];
  const times = <T>(amount: number, make: (index: number) => T) => Array.from({ length: amount }, (_, i) => make(i));
  const someRule = () => {
    const { group: own, resource } = pick(KINDS);
    return rule(
      pick([own, own, own, '*', '*.upbound.io']),
      pick([resource, resource, resource, '*', `${resource}/status`, '*/status']),
      times(2, () => pick([...Object.values(VERBS).flat(), 'get', 'list', '*'])).join(' '),
      pick([undefined, undefined, undefined, 'one']),
    );
  };
  const aggregating = (name: string, selector: object, labels?: Record<string, string>) => ({
    ...role(name, [someRule()], undefined, labels),
    aggregationRule: { clusterRoleSelectors: [selector] },
  });
  const labels = [undefined, { tier: 'low' }, { tier: 'mid' }, { [`${RBAC}/aggregate-to-edit`]: 'true' }];
  const clusterRoles = [
    ...times(12, (index) =>
      role(`c${index}`, times(2, someRule), undefined, labels[index % 4] as Record<string, string>),
    ),
    aggregating('mid', { matchLabels: { tier: 'low' } }, { tier: 'mid' }),
    aggregating('top', { matchExpressions: [{ key: 'tier', operator: 'In', values: ['mid'] }] }),
    aggregating('none', { matchLabels: { tier: 'absent' } }),
  ];
  const names = [...clusterRoles.map(({ metadata }) => metadata.name), 'admin', 'edit', 'view'];
  const spelled = ({ kind, namespace, name }: Record<string, string>) =>
    namespace && below(2) ? user(`system:serviceaccount:${namespace}:${name}`) : { kind, namespace, name };
  return [
    ...clusterRoles,
    ...NAMESPACES.map((namespace) => role('local', times(3, someRule), namespace)),
    ...SUBJECTS.map((subject, index) => binding(`wide${index}`, pick(names), [spelled(subject)])),
    ...[...names, 'cluster-admin', 'Role/local', 'Role/local'].map((name, index) =>
      binding(`local${index}`, name, [spelled(pick(SUBJECTS))], pick(NAMESPACES)),
    ),
    role('everyone', [rule(S3, 'buckets', 'patch', 'one')]),
    binding('everyone', 'everyone', [group('system:authenticated')], 'blue'),
  ];
}

const MINT = rule(IAM, 'roles', 'create');
const HERE = { namespace: 'green' };
const RUNNER = { containers: [{ name: 'main', image: 'example.com/main' }], serviceAccountName: 'provider-aws' };

const bindTo = (name: string) => (api: Api) => api.create(binding(`gained-${name}`, 'mint', [user(name)], 'green'));
const widen = (name: string) => (api: Api) =>
  api.patch(role(name, [], 'green'), [{ op: 'add', path: '/rules/-', value: MINT }]);
const GAINS = [
  {
    name: 'binder',
    rules: [rule(RBAC, 'rolebindings', 'create'), rule(RBAC, 'clusterroles', 'bind', 'mint')],
    act: bindTo,
    route: 'binding bind',
  },
  { name: 'no-bind', rules: [rule(RBAC, 'rolebindings', 'create')], act: bindTo },
  {
    name: 'other-bind',
    rules: [rule(RBAC, 'rolebindings', 'create'), rule(RBAC, 'clusterroles', 'bind', 'view')],
    act: bindTo,
  },
  {
    name: 'escalator',
    rules: [rule(RBAC, 'roles', 'patch escalate', 'escalator')],
    act: widen,
    route: 'binding escalate',
  },
  { name: 'no-escalate', rules: [rule(RBAC, 'roles', 'patch')], act: widen },
];
const IMPERSONATORS = [
  { name: 'actor', rules: [rule('', 'users', 'impersonate', 'minter')], route: 'binding impersonate binding' },
  { name: 'other-actor', rules: [rule('', 'users', 'impersonate', 'no-bind')] },
];
const STOCK = ['admin', 'edit', 'view'];

const OBJECTS = [
  ...seededRbac(20_260_101),
  ...PROVIDER,
  role('mint', [MINT]),
  binding('minter', 'mint', [user('minter')]),
  ...GAINS.flatMap(({ name, rules }) => holder(name, rules, 'green')),
  ...IMPERSONATORS.flatMap(({ name, rules }) => holder(name, rules)),
  ...STOCK.map((name) => binding(name, name, [user(name)], 'crossplane-system')),
];

let rig: Rig;
let audits: Record<'live' | 'offline', ClusterAudit>;

async function review({ kind, name, namespace }: Record<string, string>, resourceAttributes: object) {
  const accounts = namespace ? ['system:serviceaccounts', `system:serviceaccounts:${namespace}`] : [];
  const spec = {
    user: namespace ? `system:serviceaccount:${namespace}:${name}` : kind === 'User' ? name : 'member',
    groups: ['system:authenticated', ...accounts, ...(kind === 'Group' ? [name] : [])],
    resourceAttributes,
  };
  const path = '/apis/authorization.k8s.io/v1/subjectaccessreviews';
  return (await rig.api.request('POST', path, { body: { spec } })).status.allowed as boolean;
}

const canMint = (name: string) => review(user(name), { ...HERE, group: IAM, resource: 'roles', verb: 'create' });

beforeAll(async () => {
  const crds = [...KINDS.map((kind) => `${kind.resource}.${kind.group}`), 'deploymentruntimeconfigs.pkg.crossplane.io'];
  rig = await startRig({ crds });
  for (const name of [...NAMESPACES, 'green', 'crossplane-system']) {
    await rig.api.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
  }
  await rig.api.apply({
    apiVersion: 'v1',
    kind: 'ServiceAccount',
    metadata: { name: 'provider-aws', namespace: 'crossplane-system' },
  });
  for (const object of OBJECTS) await rig.api.apply(object);
  // Once a last rule has come through each chain of aggregation, all before it have.
  const mark = (name: string, labels: Record<string, string>) =>
    role(name, [rule('example.com', name, 'get')], undefined, labels);
  await rig.api.apply(mark('top-mark', { tier: 'low' }));
  await rig.api.apply(mark('admin-mark', { [`${RBAC}/aggregate-to-edit`]: 'true' }));
  for (const name of ['top', 'admin']) {
    await rig.api.apply(binding(`${name}-mark`, name, [user('mark')], 'default'));
    const attributes = { namespace: 'default', group: 'example.com', resource: `${name}-mark`, verb: 'get' };
    await rig.waitFor(`${name} to be aggregated`, () => review(user('mark'), attributes));
  }
  const { clusters } = await auditCluster({ kubeconfig: rig.kubeconfig });
  audits = { live: clusters[0], offline: auditOf(...OBJECTS) };
});
afterAll(() => rig?.stop());

test("the rights that bindings give are the API server's access reviews, live and from manifests", async () => {
  const questions = KINDS.flatMap((kind) =>
    [undefined, ...(kind.namespaced ? NAMESPACES : [])].flatMap((namespace) =>
      (Object.keys(VERBS) as AuditVerb[]).flatMap((verb) =>
        ['one', 'other'].map((name) => ({ kind, namespace, verb, name })),
      ),
    ),
  );
  const answers: boolean[] = [];
  for (const subject of SUBJECTS) {
    const compare = async ({ kind: { group: apiGroup, resource }, ...question }: (typeof questions)[number]) => {
      const ask = (verb: string) => review(subject, { ...question, group: apiGroup, resource, verb });
      const allowed = (await Promise.all(VERBS[question.verb].map(ask))).includes(true);
      const asked = { ...question, resource: `${resource}.${apiGroup}` };
      const says = (audit: ClusterAudit) => routesTo(audit, subject, asked).includes('binding');
      const said = { live: says(audits.live), offline: says(audits.offline) };
      expect(said, JSON.stringify({ subject, asked })).toEqual({ live: allowed, offline: allowed });
      answers.push(allowed);
    };
    for (let start = 0; start < questions.length; start += 12)
      await Promise.all(questions.slice(start, start + 12).map(compare));
  }
  const share = answers.filter(Boolean).length / answers.length;
  expect(share).toBeGreaterThan(0.15);
  expect(share).toBeLessThan(0.85);
});

test.each(GAINS)('$name gains a right exactly if the audit says so', async ({ name, act, route }) => {
  for (const audit of Object.values(audits)) expect(routesTo(audit, user(name), HERE)[0]).toBe(route);
  expect(await canMint(name)).toBe(false);
  const done = await act(name)(rig.api.as(name)).catch(ignoring(403));
  expect(done !== undefined).toBe(route !== undefined);
  if (done) await rig.waitFor(`${name} to hold the right`, () => canMint(name));
});

test.each(IMPERSONATORS)('$name impersonates exactly if the audit says so', async ({ name, route }) => {
  for (const audit of Object.values(audits)) expect(routesTo(audit, user(name), HERE)[0]).toBe(route);
  expect(await review(user(name), { resource: 'users', name: 'minter', verb: 'impersonate' })).toBe(
    route !== undefined,
  );
});

test.each(STOCK)(
  "the stock role %s runs a pod as the provider's ServiceAccount exactly if the audit says so",
  async (name) => {
    const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name, namespace: 'crossplane-system' }, spec: RUNNER };
    const ran = (await rig.api.as(name).create(pod, { dryRun: true }).catch(ignoring(403))) !== undefined;
    expect(ran).toBe(name !== 'view');
    for (const audit of Object.values(audits)) {
      expect(subjectIn(audit, user(name))?.cloudIdentities[0]?.via.at(-1)?.how).toBe(ran ? 'pod' : undefined);
    }
  },
);

test("the subjects that are assumed of Kubernetes are the cluster's", () => {
  for (const subject of [group('system:masters'), account('kube-system', 'clusterrole-aggregation-controller')]) {
    expect(accessTo(audits.live, subject)).toHaveLength(1);
    expect(routesTo(audits.offline, subject)).toEqual(routesTo(audits.live, subject));
  }
});

test("a provider's binding tells its ServiceAccount, and a guardrail stands beside the right that it denies", async () => {
  const revision = 'crossplane:provider:aws-iam-0123456789ab:system';
  await rig.api.apply(binding(revision, 'mint', [account('crossplane-system', 'aws-iam-0123456789ab')]));
  for (const kind of ['validatingadmissionpolicy', 'validatingadmissionpolicybinding']) {
    await rig.kubectl(
      'apply',
      '-f',
      join(ROOT, `dist/pilot-eks/compositions/${kind}_crosswave-managed-resources.yaml`),
    );
  }
  const [cluster] = (await auditCluster({ kubeconfig: rig.kubeconfig })).clusters;
  expect(subjectIn(cluster, user('edit'))?.cloudIdentities).toMatchObject([
    { serviceAccount: { name: 'aws-iam-0123456789ab' }, providers: ['aws-iam'] },
  ]);
  const [{ guardrails }] = accessTo(cluster, user('minter'), HERE);
  expect(guardrails).toMatchObject([{ policy: 'crosswave-managed-resources', effect: 'denies' }]);
  const object = {
    apiVersion: `${IAM}/v1beta1`,
    kind: 'Role',
    metadata: { name: 'x', ...HERE },
    spec: { forProvider: { assumeRolePolicy: '{}' } },
  };
  await rig.waitFor('the API server to say the same', () =>
    rig.api
      .as('minter')
      .create(object, { dryRun: true })
      .then(
        () => false,
        (error) => error.message.includes(guardrails[0].message),
      ),
  );
});

test('--context needs only to list RBAC, and names what else it could not read', async () => {
  const auditor = account('crossplane-system', 'auditor');
  await rig.kubectl('create', 'serviceaccount', auditor.name, '--namespace', auditor.namespace);
  const config = load(readFileSync(rig.kubeconfig, 'utf8')) as any;
  config.users[0].user.token = (
    await rig.kubectl('create', 'token', auditor.name, '--namespace', auditor.namespace)
  ).trim();
  const kubeconfig = join(tempFolder({ config: JSON.stringify(config) }), 'config');
  await expect(auditCluster({ kubeconfig })).rejects.toThrow(/403.*Use a context whose user has that permission/);

  await rig.api.apply(role('auditor', [rule(RBAC, '*', 'list')]));
  await rig.api.apply(binding('auditor', 'auditor', [auditor]));
  await rig.waitFor('the binding to hold', () => review(auditor, { group: RBAC, resource: 'roles', verb: 'list' }));
  const env = { ...rig.env, KUBECONFIG: kubeconfig };
  const { code, stdout } = await crosswave(['audit', '--context', config['current-context']], { env });
  expect(code).toBe(0);
  expect(stdout).toContain('through ClusterRoleBinding minter (ClusterRole mint)');
  expect(stdout).toContain('Every Provider.pkg.crossplane.io, which the user of this context may not list.');
});
