import { describe, expect, test } from 'vitest';
import {
  accessTo,
  account,
  binding,
  BUCKETS,
  group,
  holder,
  IAM,
  PROVIDER,
  RBAC,
  role,
  ROLES,
  routesTo,
  rule,
  S3,
  subjectIn,
  user,
} from './cases';
import { auditOf } from './support';

const ann = user('ann');
const inTeam = { namespace: 'team' };
const MINT = rule(IAM, 'roles', 'create');

describe('what a binding grants', () => {
  test('names the binding, its role and its place', () => {
    expect(subjectIn(auditOf(...holder('ann', [MINT], 'team')), ann)?.access).toEqual([
      {
        ...{ category: 'managed', verbs: ['create'], resources: [ROLES], namespace: 'team' },
        ...{ risks: ['mints-identity'], guardrails: [] },
        via: [
          {
            how: 'binding',
            object: { kind: 'RoleBinding', namespace: 'team', name: 'ann' },
            role: { kind: 'Role', namespace: 'team', name: 'ann' },
            ...{ file: 'rbac.yaml', line: 3 },
          },
        ],
      },
    ]);
  });

  test.each([
    { given: rule('*', 'roles', 'create'), can: true },
    { given: rule(IAM, '*', '*'), can: true },
    { given: rule('*.upbound.io', '*', '*'), can: false },
    { given: rule(IAM, 'roles/status */status roles/*', '*'), can: false },
    { given: rule(IAM, 'roles', 'get list watch'), can: false },
    { given: rule(IAM, 'roles', 'create', 'one'), can: false },
  ])('$given.apiGroups $given.resources $given.verbs: $can', ({ given, can }) => {
    expect(routesTo(auditOf(...holder('ann', [given], 'team')), ann, inTeam).includes('binding')).toBe(can);
  });

  test('a RoleBinding gives nothing cluster-scoped, even of cluster-admin', () => {
    const cluster = auditOf(binding('ann', 'cluster-admin', [ann], 'team'));
    const resources = subjectIn(cluster, ann)?.access.flatMap((one) => one.resources);
    expect(resources).toContain('providerconfigs.aws.m.upbound.io');
    expect(resources).not.toContain('roles.iam.aws.upbound.io');
    expect(resources).not.toContain('compositions.apiextensions.crossplane.io');
  });

  test('lists each binding of one right, since each must be revoked', () => {
    const cluster = auditOf(...holder('ann', [MINT]), binding('again', 'ann', [ann]));
    expect(accessTo(cluster, ann).map(({ via }) => via[0].object.name)).toEqual(['ann', 'again']);
  });

  test('follows aggregation through several roles, and ends on a cycle', () => {
    const aggregating = (name: string, from: string, into: string) => ({
      ...role(name, [], undefined, { into }),
      aggregationRule: { clusterRoleSelectors: [{ matchLabels: { into: from } }] },
    });
    const roles = [aggregating('a', 'a', 'b'), aggregating('b', 'b', 'a'), role('c', [MINT], undefined, { into: 'b' })];
    expect(routesTo(auditOf(...roles, binding('ann', 'a', [ann])), ann)).toEqual(['binding']);
  });

  test('a ServiceAccount has the rights of its groups, however it is spelled', () => {
    const cluster = auditOf(
      role('mint', [MINT]),
      binding('all', 'mint', [group('system:serviceaccounts:ci')]),
      binding('one', 'view', [user('system:serviceaccount:ci:runner'), account('other', 'runner')]),
    );
    expect(accessTo(cluster, account('ci', 'runner'))[0].via[0].group).toBe('system:serviceaccounts:ci');
    expect(subjectIn(cluster, account('other', 'runner'))).toBeUndefined();
  });
});

describe('roles that manifests lack', () => {
  test.each([
    { name: 'cluster-admin', can: true },
    { name: 'crossplane-admin', can: true },
    { name: 'crossplane-edit', can: true },
    { name: 'crossplane-view', can: false },
    { name: 'admin', can: false },
    { name: 'edit', can: false },
    { name: 'view', can: false },
  ])('$name in a namespace can mint: $can', ({ name, can }) => {
    const cluster = auditOf(binding('ann', name, [ann], 'team'));
    expect(routesTo(cluster, ann, inTeam)).toEqual(can ? ['binding'] : []);
    expect(cluster.unknown.join()).not.toContain(`ClusterRole ${name}`);
  });

  test('a role that is aggregated to edit reaches admin', () => {
    const part = role('part', [MINT], undefined, { [`${RBAC}/aggregate-to-edit`]: 'true' });
    expect(routesTo(auditOf(part, binding('ann', 'admin', [ann], 'team')), ann, inTeam)).toEqual(['binding']);
  });

  test('a role out of sight is named, with who holds it', () => {
    expect(auditOf(binding('ops', 'legacy', [ann])).unknown).toContain(
      'ClusterRole legacy is not in the input. ClusterRoleBinding ops gives it to User ann.',
    );
  });

  test('a kind with no CRD is listed, with a risk that is unknown', () => {
    const cluster = auditOf(...holder('ann', [rule('sql.gcp.m.upbound.io', '*', 'delete')], 'team'));
    expect(subjectIn(cluster, ann)?.access).toMatchObject([
      { resources: ['*.sql.gcp.m.upbound.io'], risks: ['unknown'] },
    ]);
    expect(cluster.unknown.join()).toContain('*.sql.gcp.m.upbound.io');
  });
});

describe('gaining rights', () => {
  const writeBindings = rule(RBAC, 'rolebindings', 'create');
  const MINTER = [
    role('mint', [MINT]),
    binding('mint', 'mint', [account('team', 'robot'), group('ops'), user('boss')]),
  ];

  test.each([
    { what: 'bind any role', rules: [writeBindings, rule(RBAC, 'clusterroles', 'bind')], route: 'binding bind' },
    {
      what: 'bind that role',
      rules: [writeBindings, rule(RBAC, 'clusterroles', 'bind', 'mint')],
      route: 'binding bind',
    },
    { what: 'bind another role', rules: [writeBindings, rule(RBAC, 'clusterroles', 'bind', 'view')] },
    { what: 'only bind', rules: [rule(RBAC, 'clusterroles', 'bind')] },
    { what: 'only write bindings', rules: [writeBindings] },
    { what: 'escalate', rules: [rule(RBAC, 'roles', 'escalate patch')], route: 'binding escalate' },
    { what: 'escalate her role', rules: [rule(RBAC, 'roles', 'escalate patch', 'ann')], route: 'binding escalate' },
    { what: 'escalate a role that she lacks', rules: [rule(RBAC, 'roles', 'escalate patch', 'other')] },
    { what: 'only write roles', rules: [rule(RBAC, 'roles', 'create patch')] },
    { what: 'escalate ClusterRoles', rules: [rule(RBAC, 'clusterroles', 'escalate patch')] },
    {
      what: 'impersonate accounts',
      rules: [rule('', 'serviceaccounts', 'impersonate')],
      route: 'binding impersonate binding',
    },
    { what: 'impersonate another account', rules: [rule('', 'serviceaccounts', 'impersonate', 'other')] },
    { what: 'impersonate users', rules: [rule('', 'users groups', 'impersonate')] },
    { what: 'create pods', rules: [rule('', 'pods', 'create')], route: 'binding pod binding' },
    {
      what: 'patch one Deployment',
      rules: [rule('apps', 'deployments', 'patch', 'web')],
      route: 'binding pod binding',
    },
    { what: 'exec', rules: [rule('', '*/exec', 'get')], route: 'binding exec binding' },
    { what: 'request tokens', rules: [rule('', 'serviceaccounts/token', 'create')], route: 'binding token binding' },
    { what: 'create and read Secrets', rules: [rule('', 'secrets', 'create get')], route: 'binding token binding' },
    { what: 'delete pods', rules: [rule('', 'pods', 'delete get')] },
  ])('in a namespace, with the right to $what: $route', ({ rules, route }) => {
    expect(routesTo(auditOf(...MINTER, ...holder('ann', rules, 'team')), ann, inTeam)[0]).toBe(route);
    expect(routesTo(auditOf(...MINTER, ...holder('ann', rules, 'other')), ann, inTeam)).toEqual([]);
  });

  test.each([
    { what: 'a user', rules: [rule('', 'users', 'impersonate', 'boss')], as: 'boss' },
    { what: 'a group alone', rules: [rule('', 'groups', 'impersonate')] },
    { what: 'a group and a user', rules: [rule('', 'groups users', 'impersonate', 'ops ann')], as: 'ops' },
    { what: 'anybody', rules: [rule('', 'groups users', 'impersonate')], as: 'system:masters' },
  ])('impersonating $what acts as $as', ({ rules, as }) => {
    expect(accessTo(auditOf(...MINTER, ...holder('ann', rules)), ann)[0]?.via[1].object.name).toBe(as);
  });

  test('a chain is followed to its end, and a loop in it ends', () => {
    const cluster = auditOf(
      ...MINTER,
      binding('ann', 'edit', [ann, account('team', 'robot')], 'ci'),
      binding('ci', 'edit', [account('ci', 'runner')], 'team'),
    );
    expect(routesTo(cluster, ann)).toEqual(['binding pod binding pod binding']);
  });

  test.each([
    { rules: [rule('batch', 'jobs', 'create')], namespace: 'crossplane-system', how: 'pod' },
    { rules: [rule('pkg.crossplane.io', 'deploymentruntimeconfigs', 'patch')], how: 'package' },
    { rules: [rule('apiextensions.crossplane.io', 'compositions', 'create')], how: 'pod' },
    { rules: [rule('batch', 'jobs', 'create')], namespace: 'team' },
  ])("$rules.0.resources in $namespace leads to the provider's cloud identity by $how", ({ rules, namespace, how }) => {
    const [identity] = subjectIn(auditOf(...PROVIDER, ...holder('ann', rules, namespace)), ann)?.cloudIdentities ?? [];
    const object = account('crossplane-system', 'provider-aws');
    expect(identity?.via.at(-1)).toEqual(how && { how, object });
  });
});

test('ranks what mints identities, deletes data or makes it public first', () => {
  const cluster = auditOf(
    ...holder('a-metrics', [rule(S3, 'bucketmetrics', '*')], 'team'),
    ...holder('b-config', [rule('aws.m.upbound.io', 'providerconfigs', 'create')], 'team'),
    ...holder('c-public', [rule(S3, 'bucketpublicaccessblocks', 'delete')], 'team'),
    ...holder('d-data', [rule(S3, 'bucketmetrics', 'create'), rule(S3, 'buckets', 'delete')], 'team'),
    ...holder('e-identity', [MINT], 'team'),
  );
  const users = cluster.subjects.filter(({ kind }) => kind === 'User');
  expect(users.map(({ name, risks }) => [name, ...risks])).toEqual([
    ['e-identity', 'mints-identity'],
    ['d-data', 'deletes-data'],
    ['c-public', 'makes-public'],
    ['b-config', 'chooses-credentials'],
    ['a-metrics'],
  ]);
  expect(cluster.subjects.slice(0, 3)).toEqual(users.slice(0, 3));
  expect(cluster.subjects.slice(-2)).toEqual(users.slice(-2));
  expect(users[1].access[0].resources).toEqual([BUCKETS]);
});

test('objects of the wrong shape do not stop it', () => {
  const odd = [null, 7, 'text', [], [null], [{}], { a: 1 }];
  for (const value of odd) {
    const objects = [
      { ...role('a', []), rules: value, aggregationRule: { clusterRoleSelectors: value } },
      role('b', [{ apiGroups: value, resources: value, verbs: value, resourceNames: value }]),
      { ...binding('a', 'a', [ann]), subjects: value },
      { ...binding('b', 'b', [ann]), metadata: value },
      { ...binding('c', 'c', [ann]), roleRef: value },
      ...PROVIDER.map((object) => ({ ...object, spec: value })),
    ];
    expect(routesTo(auditOf(...objects, ...holder('ann', [MINT])), ann)).toEqual(['binding']);
  }
});
