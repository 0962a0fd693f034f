import type { AuditVerb, ClusterAudit } from '../../../src/analysis/audit';

export const RBAC = 'rbac.authorization.k8s.io';
export const IAM = 'iam.aws.m.upbound.io';
export const S3 = 's3.aws.m.upbound.io';
export const ROLES = `roles.${IAM}`;
export const BUCKETS = `buckets.${S3}`;

export function rule(groups: string, resources: string, verbs: string, names?: string) {
  const [apiGroups, ...rest] = [groups, resources, verbs].map((list) => list.split(' '));
  return { apiGroups, resources: rest[0], verbs: rest[1], ...(names && { resourceNames: names.split(' ') }) };
}

export const user = (name: string) => ({ kind: 'User', name });
export const group = (name: string) => ({ kind: 'Group', name });
export const account = (namespace: string, name: string) => ({ kind: 'ServiceAccount', namespace, name });

export function role(name: string, rules: object[], namespace?: string, labels?: Record<string, string>) {
  const metadata = { name, namespace, labels };
  return { apiVersion: `${RBAC}/v1`, kind: namespace ? 'Role' : 'ClusterRole', metadata, rules };
}

/** `to` is a ClusterRole's name, or `Role/NAME`. */
export function binding(name: string, to: string, subjects: object[], namespace?: string) {
  return {
    apiVersion: `${RBAC}/v1`,
    kind: namespace ? 'RoleBinding' : 'ClusterRoleBinding',
    metadata: { name, namespace },
    roleRef: { apiGroup: RBAC, kind: to.startsWith('Role/') ? 'Role' : 'ClusterRole', name: to.replace('Role/', '') },
    subjects,
  };
}

/** A user with these rules, through a role and a binding of the same name. */
export function holder(name: string, rules: object[], namespace?: string) {
  return [role(name, rules, namespace), binding(name, namespace ? `Role/${name}` : name, [user(name)], namespace)];
}

export const PROVIDER = [
  {
    apiVersion: 'pkg.crossplane.io/v1beta1',
    kind: 'DeploymentRuntimeConfig',
    metadata: { name: 'aws' },
    spec: { serviceAccountTemplate: { metadata: { name: 'provider-aws' } } },
  },
  {
    apiVersion: 'pkg.crossplane.io/v1',
    kind: 'Provider',
    metadata: { name: 'aws-iam' },
    spec: {
      package: 'xpkg.crossplane.io/crossplane-contrib/provider-aws-iam:v2.6.0',
      runtimeConfigRef: { name: 'aws' },
    },
  },
];

export function subjectIn({ subjects }: ClusterAudit, { kind, name, namespace }: Record<string, string>) {
  return subjects.find((one) => one.kind === kind && one.name === name && one.namespace === namespace);
}

export interface Question {
  readonly verb?: AuditVerb;
  readonly resource?: string;
  readonly namespace?: string;
  readonly name?: string;
}

/** The entries by which a subject can do one thing. */
export function accessTo(
  cluster: ClusterAudit,
  subject: Record<string, string>,
  { verb = 'create', resource = ROLES, namespace, name = 'other' }: Question = {},
) {
  return (subjectIn(cluster, subject)?.access ?? []).filter(
    (one) =>
      one.verbs.includes(verb) &&
      one.resources.includes(resource) &&
      [undefined, namespace, namespace && '*'].includes(one.namespace) &&
      (one.names?.includes(name) ?? true),
  );
}

/** Each route as its steps, such as `binding bind`. */
export function routesTo(...args: Parameters<typeof accessTo>) {
  return accessTo(...args).map(({ via }) => via.map(({ how }) => how).join(' '));
}
