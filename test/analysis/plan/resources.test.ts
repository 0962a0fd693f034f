import { expect, test } from 'vitest';
import { bucket, claim, composed, composition, config, effects, flagsIn, graveEffects, namespace } from './fixtures';
import { application, PINNED, pkg, planOf, resource, RETAIN, xrd } from './fixtures';

const B = bucket('b');
const policy = (...Statement: object[]) => JSON.stringify({ Version: '2012-10-17', Statement });
const allow = (Action: string | string[], more = {}) => ({
  Effect: 'Allow',
  Action,
  Resource: 'arn:aws:s3:::a/*',
  ...more,
});
const rolePolicy = (document: string) => resource('RolePolicy.iam.aws', 'p', { role: 'r', policy: document });
const role = (fields: object) => resource('Role.iam.aws', 'r', fields);
const account = (name: string, id: string) =>
  config(name, {
    credentials: { source: 'IRSA' },
    assumeRoleChain: [{ roleARN: `arn:aws:iam::${id.repeat(12)}:role/x` }],
  });
const using = (name: string) => bucket('b', { providerConfigRef: { ...PINNED, name } });
const legacy = (spec: object) => ({
  apiVersion: 's3.aws.upbound.io/v1beta2',
  kind: 'Bucket',
  metadata: { name: 'b' },
  spec: { forProvider: { region: 'eu-west-1' }, ...spec },
});

test.each([
  { given: 'a removal', base: [B], head: [], says: ['destroy Bucket b'], blocked: true },
  {
    given: 'a retained removal',
    base: [bucket('b', { managementPolicies: RETAIN })],
    head: [],
    says: ['orphan Bucket b'],
  },
  { given: 'a legacy orphan', base: [legacy({ deletionPolicy: 'Orphan' })], head: [], says: ['orphan Bucket b'] },
  {
    given: 'Orphan on a namespaced kind, which has no such field',
    base: [bucket('b', { deletionPolicy: 'Orphan' })],
    head: [],
    says: ['destroy Bucket b'],
    blocked: true,
  },
  {
    given: 'a listed Delete beside Orphan',
    base: [legacy({ deletionPolicy: 'Orphan', managementPolicies: [...RETAIN, 'Delete'] })],
    head: [],
    says: ['destroy Bucket b'],
    blocked: true,
  },
  {
    given: 'a new region',
    base: [B],
    head: [bucket('b', { region: 'us-east-1' })],
    says: ['replace Bucket b'],
    blocked: true,
  },
  {
    given: 'a new external name',
    base: [B],
    head: [bucket('b', { external: 'x' })],
    says: ['replace Bucket b'],
    blocked: true,
  },
  {
    given: 'a dropped external name',
    base: [B],
    head: [bucket('b', { external: '' })],
    says: ['replace Bucket b'],
    blocked: true,
  },
  {
    given: 'the default name spelled out',
    base: [bucket('b', { external: '' })],
    head: [bucket('b', { external: 'b' })],
    says: ['update Bucket b'],
  },
  {
    given: 'an immutable field',
    base: [role({ path: '/a/' })],
    head: [role({ path: '/b/' })],
    says: ['replace Role r'],
    blocked: true,
  },
  {
    given: 'a mutable field',
    base: [role({ description: 'a' })],
    head: [role({ description: 'b' })],
    says: ['update Role r'],
  },
  {
    given: 'another thing to observe',
    base: [bucket('b', { managementPolicies: ['Observe'] })],
    head: [bucket('b', { managementPolicies: ['Observe'], external: 'x' })],
    says: ['update Bucket b'],
  },
  { given: 'a default spelled out', base: [B], head: [bucket('b', { managementPolicies: ['*'] })], says: [] },
  {
    given: 'policies in another order',
    base: [bucket('b', { managementPolicies: RETAIN })],
    head: [bucket('b', { managementPolicies: RETAIN.toReversed() })],
    says: [],
  },
  {
    given: 'reformatted JSON',
    base: [rolePolicy(policy(allow(['s3:A', 's3:B'])))],
    head: [rolePolicy(JSON.stringify(JSON.parse(policy(allow(['s3:B', 's3:A']))), undefined, 2))],
    says: [],
  },
  {
    given: 'a config that leads to another account',
    base: [B, account('platform', '1')],
    head: [B, account('platform', '2')],
    says: ['replace Bucket b', 'update ClusterProviderConfig platform'],
    blocked: true,
  },
  {
    given: 'another config for the same account',
    base: [using('x'), account('x', '1'), account('y', '1')],
    head: [using('y'), account('x', '1'), account('y', '1')],
    says: ['update Bucket b'],
  },
  { given: 'a config out of sight', base: [using('x')], head: [using('y')], says: ['replace Bucket b'], blocked: true },
  {
    given: 'a config with other keys',
    base: [B, config('platform', { credentials: { source: 'Secret', secretRef: { name: 'a' } } })],
    head: [B, config('platform', { credentials: { source: 'Secret', secretRef: { name: 'b' } } })],
    says: ['unknown ClusterProviderConfig platform'],
    blocked: true,
  },
  {
    given: 'retain turned into delete',
    base: [bucket('b', { managementPolicies: RETAIN })],
    head: [B],
    says: ['update Bucket b'],
    blocked: true,
  },
  {
    given: 'delete turned into retain',
    base: [B],
    head: [bucket('b', { managementPolicies: RETAIN })],
    says: ['update Bucket b'],
  },
  {
    given: 'a rename that stops retaining',
    base: [bucket('b', { managementPolicies: RETAIN })],
    head: [bucket('c', { external: 'acme-b' })],
    says: ['orphan Bucket b'],
    blocked: true,
  },
])('plans $given', ({ base, head, says, blocked = false }) => {
  const result = planOf(base, head);
  expect(effects(result)).toEqual(says);
  expect(result.blocked).toBe(blocked);
});

const activation = (...activate: string[]) => ({
  apiVersion: 'apiextensions.crossplane.io/v1alpha1',
  kind: 'ManagedResourceActivationPolicy',
  metadata: { name: 'p' },
  spec: { activate },
});
const rbac = (...verbs: string[]) => ({
  apiVersion: 'rbac.authorization.k8s.io/v1',
  kind: 'ClusterRole',
  metadata: { name: 'r' },
  rules: [{ apiGroups: [''], resources: ['secrets'], verbs }],
});
const block = (blockPublicAcls: boolean) =>
  resource('BucketPublicAccessBlock.s3.aws', 'k', { bucket: 'b', blockPublicAcls });
const STORE = [xrd(), composition(composed('data')), claim('a')];

test.each([
  {
    given: 'a renamed resource',
    base: [B],
    head: [bucket('c', { external: 'acme-b' })],
    flags: ['rename Bucket', 'shared-resource Bucket'],
  },
  { given: 'an unrelated pair', base: [B], head: [bucket('c')], flags: [] },
  {
    given: 'a second owner',
    base: [B],
    head: [B, bucket('c', { external: 'acme-b' })],
    flags: ['shared-resource Bucket'],
  },
  {
    given: 'an observer',
    base: [B],
    head: [B, bucket('c', { external: 'acme-b', managementPolicies: ['Observe'] })],
    flags: [],
  },
  {
    given: 'an owner of what a claim composes',
    base: STORE,
    head: [...STORE, bucket('c', { external: 'a-data' })],
    flags: ['shared-resource Bucket'],
  },
  {
    given: 'observe turned into retain',
    base: [bucket('b', { managementPolicies: ['Observe'] })],
    head: [bucket('b', { managementPolicies: RETAIN })],
    flags: ['takes-control Bucket'],
  },
  {
    given: 'forceDestroy',
    base: [resource('Bucket.s3.aws', 'b', {})],
    head: [resource('Bucket.s3.aws', 'b', { forceDestroy: true })],
    flags: ['wipes-data Bucket'],
  },
  { given: 'another config', base: [using('x')], head: [using('y')], flags: ['provider-config-changed Bucket'] },
  { given: 'a provider in use', base: [B, pkg('Provider', 'provider-aws-s3')], head: [B], flags: ['in-use Provider'] },
  {
    given: 'a family that goes with its last user',
    base: [B, pkg('Provider', 'provider-family-aws')],
    head: [],
    flags: ['in-use Provider'],
  },
  { given: 'an idle provider', base: [B, pkg('Provider', 'provider-aws-iam')], head: [B], flags: [] },
  { given: 'a config in use', base: [...STORE, config()], head: STORE, flags: ['in-use ClusterProviderConfig'] },
  {
    given: 'a function in use',
    base: [...STORE, pkg('Function', 'function-go-templating')],
    head: STORE,
    flags: ['in-use Function'],
  },
  { given: 'a Composition in use', base: STORE, head: [xrd(), claim('a')], flags: ['in-use Composition'] },
  {
    given: 'a narrower activation',
    base: [B, activation('*.m.upbound.io')],
    head: [B, activation('roles.*')],
    flags: ['in-use ManagedResourceActivationPolicy'],
  },
  { given: 'an activation that still fits', base: [B, activation('*')], head: [B, activation('buckets.*')], flags: [] },
  {
    given: 'a namespace with resources',
    base: [B, namespace('team')],
    head: [],
    flags: ['namespace-with-resources Namespace'],
  },
  {
    given: 'a wider action',
    base: [rolePolicy(policy(allow('s3:GetObject')))],
    head: [rolePolicy(policy(allow('s3:*')))],
    flags: ['access-widens RolePolicy'],
  },
  {
    given: 'a narrower action',
    base: [rolePolicy(policy(allow('s3:*')))],
    head: [rolePolicy(policy(allow('s3:GetObject')))],
    flags: [],
  },
  {
    given: 'merged statements',
    base: [rolePolicy(policy(allow('s3:A'), allow('s3:B')))],
    head: [rolePolicy(policy(allow(['s3:A', 's3:B'])))],
    flags: [],
  },
  {
    given: 'a dropped condition',
    base: [rolePolicy(policy(allow('s3:A', { Condition: { Bool: { x: 'true' } } })))],
    head: [rolePolicy(policy(allow('s3:A')))],
    flags: ['access-widens RolePolicy'],
  },
  {
    given: 'a dropped denial',
    base: [rolePolicy(policy(allow('*'), allow('s3:A', { Effect: 'Deny' })))],
    head: [rolePolicy(policy(allow('*')))],
    flags: ['access-widens RolePolicy'],
  },
  {
    given: 'a dropped boundary',
    base: [role({ permissionsBoundary: 'arn:x' })],
    head: [role({})],
    flags: ['access-widens Role'],
  },
  {
    given: 'a new grant',
    base: [B],
    head: [B, resource('ProjectIAMMember.cloudplatform.gcp', 'm', { role: 'roles/owner' })],
    flags: ['access-widens ProjectIAMMember'],
  },
  {
    given: 'public access',
    base: [block(true)],
    head: [block(false)],
    flags: ['access-widens BucketPublicAccessBlock'],
  },
  { given: 'another verb', base: [rbac('get')], head: [rbac('get', 'list')], flags: ['access-widens ClusterRole'] },
  { given: 'fewer verbs', base: [rbac('*')], head: [rbac('get')], flags: [] },
])('flags $flags for $given', ({ base, head, flags }) => {
  expect(flagsIn(planOf(base, head))).toEqual(flags);
});

test('names formerId as the safe way to rename a managed resource', () => {
  const [change] = planOf([B], [bucket('c', { external: 'acme-b' })]).changes;
  expect(change!.flags[0]!.message).toContain('formerId: "b"');
});

test('gives the field inside a JSON policy', () => {
  const { changes } = planOf(
    [rolePolicy(policy(allow('s3:A'), allow('s3:B')))],
    [rolePolicy(policy(allow('s3:A'), allow('s3:C')))],
  );
  expect(changes[0]!.fields).toEqual([
    { path: 'spec.forProvider.policy.Statement[1].Action', before: 's3:B', after: 's3:C' },
  ]);
});

test('shows that secrets change, and never their values', () => {
  const template = (value: string) => `${composed('data', { tag: '{{ $xr.spec.password }}' })}---
apiVersion: v1
kind: Secret
metadata: {annotations: {gotemplating.fn.crossplane.io/composition-resource-name: login}}
stringData: {token: ${value}-in-template}
`;
  const platform = (value: string) => [
    {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 's', namespace: 'team' },
      stringData: { a: `${value}-in-secret` },
    },
    {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: value.slice(7), namespace: 'team' },
      data: { a: btoa(value) },
    },
    resource('Thing.example', 't', {
      env: [{ name: 'DB_PASSWORD', value }],
      settings: JSON.stringify({ apiKey: `${value}-json` }),
    }),
    xrd('Store', { password: { type: 'string' } }),
    composition(template(value)),
    claim('a', { password: `${value}-in-claim` }),
  ];
  const result = planOf(platform('hunter2old'), platform('hunter2new'));
  expect(JSON.stringify(result)).not.toMatch(/hunter2|aHVudGVy/);
  expect(result.changes.find(({ object }) => object.name === 's')!.fields).toEqual([
    { path: 'data.a', before: '(hidden)', after: '(hidden)' },
  ]);
  expect(graveEffects(result)).toEqual(['destroy Secret old']);
});

test('hides a password in a text or a URL, and spares an ARN', () => {
  const map = (word: string) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'm', namespace: 'team' },
    data: {
      ini: `user = a\npassword = hunter2${word}\n`,
      url: `postgres://a:hunter2${word}@db/x`,
      arn: `arn:aws:secretsmanager:::secret:${word}`,
    },
  });
  const { fields } = planOf([map('old')], [map('new')]).changes[0]!;
  expect(fields.map(({ after }) => after).sort()).toEqual([
    'arn:aws:secretsmanager:::secret:new',
    'password = (hidden)',
    'postgres://a:(hidden)@db/x',
  ]);
});

const OBSERVE = { managementPolicies: ['Observe'] };
const KEEP = { managementPolicies: RETAIN };

test.each([
  { given: 'a legacy orphan', from: legacy({ deletionPolicy: 'Orphan' }), to: {}, flags: ['permits-deletion'] },
  { given: 'a legacy orphan, and retains', from: legacy({ deletionPolicy: 'Orphan' }), to: KEEP, flags: [] },
  { given: 'a legacy observer', from: legacy(OBSERVE), to: {}, flags: ['permits-deletion', 'takes-control'] },
  { given: 'a legacy observer, and observes', from: legacy(OBSERVE), to: OBSERVE, flags: [] },
  {
    given: 'an observer of another name',
    from: bucket('old', { external: 'b', ...OBSERVE }),
    to: {},
    flags: ['permits-deletion', 'takes-control'],
  },
  { given: 'nobody', from: legacy({ deletionPolicy: 'Orphan' }), to: { external: 'other' }, flags: [] },
])('compares lifecycles when a new object takes over from $given', ({ from, to, flags }) => {
  const result = planOf([from], [bucket('new', { external: 'b', ...to })]);
  expect(flagsIn(result).filter((flag) => !flag.startsWith('rename'))).toEqual(flags.map((code) => `${code} Bucket`));
  expect(result.blocked).toBe(flags.includes('permits-deletion'));
});

test('blocks a retained bucket that moves to another cluster and is deletable there', () => {
  const fleet = (a: object[], b: object[]) => ({
    'a/root.yaml': [application('x', { cluster: 'a', prune: true })],
    'a/x/all.yaml': [namespace('team'), ...a],
    'b/root.yaml': [application('x', { cluster: 'b', prune: true })],
    'b/x/all.yaml': [namespace('team'), ...b],
  });
  const result = planOf(fleet([bucket('b', KEEP)], []), fleet([], [B]));
  expect(effects(result)).toEqual(['orphan Bucket b', 'create Bucket b']);
  expect(flagsIn(result)).toEqual(['permits-deletion Bucket']);
});
