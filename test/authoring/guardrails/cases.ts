import { CompositeApi, EksCluster, Platform, schema as s, type Settings, steps, Tenant } from 'crosswave';
import { Role } from 'crosswave/aws/iam';
import type { AdmissionRequest, AdmissionUser } from '../../../src/analysis/admission';

// One platform and one table of requests, judged offline by the unit tests and by a real API server in the live ones.

const TEMPLATE = `---
apiVersion: iam.aws.m.upbound.io/v1beta1
kind: Role
metadata:
  annotations:
    gotemplating.fn.crossplane.io/composition-resource-name: role
spec:
  providerConfigRef: {kind: ClusterProviderConfig, name: platform}
  forProvider:
    assumeRolePolicy: "{}"
    description: {{ quote .observed.composite.resource.spec.purpose }}
`;

export function guardedPlatform(settings: Settings = {}) {
  const platform = new Platform({ name: 'acme', repoUrl: 'https://github.com/acme/platform.git', ...settings });
  const cluster = new EksCluster(platform, 'eks', {
    environment: 'dev',
    accountId: '111122223333',
    region: 'eu-central-1',
    oidcIssuer: 'https://oidc.example.com/id/1',
  });
  const api = new CompositeApi(platform, 'badge', {
    group: 'platform.acme.io',
    kind: 'Badge',
    version: 'v1',
    spec: { purpose: s.string() },
  });
  api.usePipeline('any', { steps: [steps.goTemplating({ template: TEMPLATE }), steps.autoReady()], composes: [Role] });
  cluster.offer(api);
  cluster.addProvider('provider-aws-s3');
  const tenant = new Tenant(cluster, 'team-a', { synthetic: true, groups: ['team-a'] });
  new Tenant(cluster, 'team-b', { synthetic: true, prune: true });
  api.claim(tenant, 'smoke', { purpose: 'test' });
  return { platform, cluster, tenant, objects: () => cluster.charts.flatMap((chart) => chart.toJson()) };
}

export const NAMED = { platformUsers: ['o\'neil\\"@acme.io'], platformGroups: ['on-call'] };

const EVERYTHING = [{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }];
const GROUPS = ['iam.aws.m', 'iam.aws', 'aws.m', 'aws'].map((group) => `${group}.upbound.io`);
/** RBAC that is too wide, so that only admission stands in the way. */
const TOO_MUCH = [{ apiGroups: [...GROUPS, 'platform.acme.io'], resources: ['*'], verbs: ['*'] }];

export const USERS = {
  argocd: { name: 'system:serviceaccount:argocd:argocd-application-controller', rules: EVERYTHING },
  otherArgocd: { name: 'system:serviceaccount:kube-system:argocd-manager', rules: EVERYTHING },
  admin: { name: 'root@acme.io', rules: EVERYTHING },
  crossplane: { name: 'system:serviceaccount:crossplane-system:crossplane', rules: TOO_MUCH },
  provider: { name: 'system:serviceaccount:crossplane-system:provider-aws-iam-0123abcd', rules: TOO_MUCH },
  lookalike: { name: 'system:serviceaccount:team-a:crossplane', rules: TOO_MUCH },
  developer: { name: 'dev@acme.io', groups: ['team-a'], rules: TOO_MUCH },
  namedUser: { name: NAMED.platformUsers[0]!, rules: TOO_MUCH },
  namedGroup: { name: 'sre@acme.io', groups: NAMED.platformGroups, rules: TOO_MUCH },
} satisfies Record<string, AdmissionUser>;

const PINNED = { kind: 'ClusterProviderConfig', name: 'platform' };
const forProvider = { assumeRolePolicy: '{}' };

export const role = (providerConfigRef: object | null = PINNED, metadata: object = {}) => ({
  apiVersion: 'iam.aws.m.upbound.io/v1beta1',
  kind: 'Role',
  metadata: { name: 'new', namespace: 'team-a', ...metadata },
  spec: { forProvider, ...(providerConfigRef && { providerConfigRef }) },
});
const legacyRole = (name: string) => ({
  apiVersion: 'iam.aws.upbound.io/v1beta1',
  kind: 'Role',
  metadata: { name: 'new' },
  spec: { forProvider, providerConfigRef: { name } },
});
export const config = (kind: string, apiVersion = 'aws.m.upbound.io/v1beta1', metadata: object = {}) => ({
  apiVersion,
  kind,
  metadata: { name: 'new', ...metadata },
  spec: { credentials: { source: 'IRSA' } },
});
export const claim = (crossplane?: object, name = 'new', purpose = 'test') => ({
  apiVersion: 'platform.acme.io/v1',
  kind: 'Badge',
  metadata: { name, namespace: 'team-a' },
  spec: { purpose, ...(crossplane && { crossplane }) },
});

const OLD = { name: 'old', finalizers: ['example.com/hold'] };
const OWN = { kind: 'ProviderConfig', name: 'own' };
const REFS = [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'mine' }];
const WRITTEN = {
  compositionRef: { name: 'badge' },
  compositionRevisionRef: { name: 'badge-1' },
  compositionUpdatePolicy: 'Automatic',
  resourceRefs: REFS,
};
const localConfig = (metadata: object = {}) =>
  config('ProviderConfig', undefined, { namespace: 'team-a', ...metadata });

/** What was in the cluster before the guardrails were. */
export const OLDER = { role: role(OWN, OLD), config: localConfig(OLD), claim: claim(WRITTEN, 'old') };

export interface Case extends AdmissionRequest {
  readonly name: string;
  readonly user: AdmissionUser;
  /** Absent if it is admitted. */
  readonly refused?: RegExp;
}

const PIN = /must use the pinned provider config\. Set spec.providerConfigRef to \{kind: Cluster\w+, name: platform\}/;
const NOT_YOURS = /only the platform may write one\. Make or change a claim instead/;
const NO_CONFIG = /only the platform may write one\. A claim needs none/;
const OWNS = /cannot choose the resources that it owns\. Leave spec.crossplane.resourceRefs to Crossplane/;
const { argocd, admin, crossplane, provider, developer } = USERS;

function row(name: string, user: AdmissionUser, object: any, refused?: RegExp, rest: object = {}): Case {
  return { name, user, object, refused, ...rest };
}
const change = (name: string, user: AdmissionUser, oldObject: object, object: object, refused?: RegExp) =>
  row(name, user, object, refused, { oldObject });

const CHOICES = {
  compositionRef: { name: 'other' },
  compositionSelector: { matchLabels: { a: 'b' } },
  compositionRevisionRef: { name: 'other-1' },
  compositionRevisionSelector: { matchLabels: { a: 'b' } },
  compositionUpdatePolicy: 'Manual',
};
const OUTSIDERS = ['developer', 'lookalike'];
const owner = { apiVersion: 'v1', kind: 'ConfigMap', name: 'gone', uid: '00000000-0000-0000-0000-000000000000' };

export const CASES: Case[] = [
  ...Object.entries(USERS).flatMap(([who, user]) => {
    const isOutsider = OUTSIDERS.includes(who);
    return [
      row(`${who} makes a pinned resource`, user, role(), isOutsider ? NOT_YOURS : undefined),
      row(`${who} makes a namespaced config`, user, localConfig(), isOutsider ? NO_CONFIG : undefined),
      row(`${who} makes a claim`, user, claim()),
      row(`${who} fills in resourceRefs`, user, claim({ resourceRefs: REFS }), who === 'crossplane' ? undefined : OWNS),
    ];
  }),

  row('another config', crossplane, role({ ...PINNED, name: 'other' }), PIN),
  row('another config, from an admin', admin, role({ ...PINNED, name: 'other' }), PIN),
  row('a namespaced config with the pinned name', argocd, role({ ...PINNED, kind: 'ProviderConfig' }), PIN),
  row('no config', argocd, role(null), PIN),
  row('a legacy resource with another config', argocd, legacyRole('default'), /to \{name: platform\}/),
  row('a legacy resource with the pinned config', argocd, legacyRole('platform')),
  change('an older resource moves to another config', admin, OLDER.role, role({ ...OWN, name: 'x' }, OLD), PIN),
  change('an older resource moves to the pinned config', admin, OLDER.role, role(PINNED, OLD)),
  change('an older resource loses its finalizer', provider, OLDER.role, role(OWN, { name: 'old' })),
  change('an outsider removes a finalizer', developer, OLDER.role, role(OWN, { name: 'old' })),
  ...Object.entries({
    annotations: { 'crossplane.io/external-name': 'admin' },
    labels: { 'crossplane.io/composite': 'mine' },
    ownerReferences: [owner],
  }).map(([field, value]) =>
    change(`an outsider sets ${field}`, developer, OLDER.role, role(OWN, { ...OLD, [field]: value }), NOT_YOURS),
  ),
  change('an outsider changes a spec', developer, OLDER.role, role(PINNED, OLD), NOT_YOURS),
  row('a status update', developer, { ...OLDER.role, status: { atProvider: { arn: 'x' } } }, undefined, {
    oldObject: OLDER.role,
    subresource: 'status',
  }),
  row('an outsider deletes a resource', developer, OLDER.role, NOT_YOURS, { operation: 'DELETE' }),
  row('Crossplane deletes an older resource', crossplane, OLDER.role, undefined, { operation: 'DELETE' }),

  row('an outsider makes a cluster config', developer, config('ClusterProviderConfig'), NO_CONFIG),
  row('an outsider makes a legacy config', developer, config('ProviderConfig', 'aws.upbound.io/v1beta1'), NO_CONFIG),
  row('Argo CD makes a cluster config', argocd, config('ClusterProviderConfig')),
  change(
    'an outsider changes a config',
    developer,
    OLDER.config,
    { ...OLDER.config, spec: { credentials: { source: 'PodIdentity' } } },
    NO_CONFIG,
  ),
  change('a config loses its finalizer', developer, OLDER.config, localConfig({ name: 'old' })),
  row('an outsider deletes a config', developer, OLDER.config, NO_CONFIG, { operation: 'DELETE' }),
  row('an admin deletes a config', admin, OLDER.config, undefined, { operation: 'DELETE' }),

  ...Object.entries(CHOICES).flatMap(([field, value]) => {
    const refused = new RegExp(`cannot choose .* Remove spec.crossplane.${field}\\.`);
    const changed = claim({ ...WRITTEN, [field]: value }, 'old');
    return [
      row(`a new claim sets ${field}`, argocd, claim({ [field]: value }), refused),
      change(`a claim changes ${field}`, developer, OLDER.claim, changed, refused),
      change(`Crossplane changes ${field}`, crossplane, OLDER.claim, changed),
    ];
  }),
  row('an empty spec.crossplane, which gets a default', developer, claim({})),
  change("a claim changes, with Crossplane's fields as they were", developer, OLDER.claim, claim(WRITTEN, 'old', 'x')),
  change('a claim gives up an older choice', developer, OLDER.claim, claim({ resourceRefs: REFS }, 'old')),
  change('a claim drops its resourceRefs', developer, OLDER.claim, claim(undefined, 'old'), OWNS),
  row('a claim is deleted', developer, OLDER.claim, undefined, { operation: 'DELETE' }),
];
