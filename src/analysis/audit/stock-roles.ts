import { familyOf, providerOfGroup } from '../../base/crossplane/packages';
import type { KubeObject } from '../../base/manifest/object';
import { type Inventory, RBAC } from './inventory';
import type { ProviderAccount } from './providers';
import { EVERYTHING, type Rule, rule } from './rules';
import { isOfProvider, type Target } from './targets';
import type { AuditSubject } from './types';

// What Kubernetes 1.34 and Crossplane 2.3 create by themselves, cut down to the rights that the audit follows.

const KUBERNETES_LABEL = `${RBAC}/aggregate-to-`;
const CROSSPLANE_LABEL = 'rbac.crossplane.io/aggregate-to-';
const CROSSPLANE_GROUPS = 'apiextensions.crossplane.io pkg.crossplane.io ops.crossplane.io';
const EDIT = 'create update patch delete';

function role(name: string, rules: readonly Rule[], prefix = '', ...into: string[]): KubeObject {
  const labels = Object.fromEntries(into.map((parent) => [prefix + parent, 'true']));
  return { apiVersion: `${RBAC}/v1`, kind: 'ClusterRole', metadata: { name, labels }, rules };
}

function aggregated(name: string, prefix: string, label: string, ...into: string[]): KubeObject {
  const aggregationRule = { clusterRoleSelectors: [{ matchLabels: { [prefix + label]: 'true' } }] };
  return { ...role(name, [], prefix, ...into), aggregationRule };
}

function binding(name: string, subject: AuditSubject): KubeObject {
  const roleRef = { kind: 'ClusterRole', name };
  return { apiVersion: `${RBAC}/v1`, kind: 'ClusterRoleBinding', metadata: { name }, roleRef, subjects: [subject] };
}

function boundRole(name: string, subject: AuditSubject, rules: readonly Rule[]): KubeObject[] {
  return [role(name, rules), binding(name, subject)];
}

const HARMLESS = ['auth-delegator', 'basic-user', 'discovery', 'monitoring', 'public-info-viewer'];

const KUBERNETES: readonly KubeObject[] = [
  ...boundRole('cluster-admin', { kind: 'Group', name: 'system:masters' }, EVERYTHING),
  aggregated('admin', KUBERNETES_LABEL, 'admin'),
  aggregated('edit', KUBERNETES_LABEL, 'edit', 'admin'),
  aggregated('view', KUBERNETES_LABEL, 'view', 'edit'),
  role('system:aggregate-to-admin', [rule(RBAC, 'roles rolebindings', EDIT)], KUBERNETES_LABEL, 'admin'),
  role(
    'system:aggregate-to-edit',
    [
      rule('', 'pods pods/exec pods/attach replicationcontrollers secrets', `get ${EDIT}`),
      rule('apps', 'daemonsets deployments replicasets statefulsets', EDIT),
      rule('batch', 'cronjobs jobs', EDIT),
      rule('', 'serviceaccounts', 'impersonate'),
      rule('', 'serviceaccounts/token', 'create'),
    ],
    KUBERNETES_LABEL,
    'edit',
  ),
  ...HARMLESS.map((name) => role(`system:${name}`, [])),
  // The one controller that makes a pod in kube-system worth as much as cluster-admin.
  ...boundRole(
    'system:controller:clusterrole-aggregation-controller',
    { kind: 'ServiceAccount', namespace: 'kube-system', name: 'clusterrole-aggregation-controller' },
    [rule(RBAC, 'clusterroles', 'escalate update patch')],
  ),
];

function rulesFor(targets: readonly Target[], verbs: string): Rule[] {
  return targets.map(({ group, plural }) => rule(group, plural, verbs));
}

function crossplane(core: AuditSubject, targets: readonly Target[]): KubeObject[] {
  const ofCrossplane = [rule(CROSSPLANE_GROUPS, '*', '*'), rule('', 'secrets', '*')];
  const part = (name: string, rules: readonly Rule[], ...into: string[]): KubeObject =>
    role(`crossplane:${name}`, rules, CROSSPLANE_LABEL, ...into);
  const claims = targets.filter(({ category }) => category === 'claim');
  return [
    ...['admin', 'edit', 'view', 'browse'].map((level) => aggregated(`crossplane-${level}`, CROSSPLANE_LABEL, level)),
    aggregated('crossplane', CROSSPLANE_LABEL, 'crossplane'),
    part('aggregate-to-admin', [...ofCrossplane, rule(RBAC, 'rolebindings clusterrolebindings', '*')], 'admin'),
    part('aggregate-to-edit', ofCrossplane, 'edit'),
    part('system:aggregate-to-crossplane', [...ofCrossplane, rule('apps', 'deployments', EDIT)], 'crossplane'),
    // The RBAC manager makes one of these for each provider revision, and for each XRD.
    part('provider:*:aggregate-to-edit', rulesFor(targets.filter(isOfProvider), '*'), 'admin', 'edit', 'crossplane'),
    part('composite:*:aggregate-to-edit', rulesFor(claims, '*'), 'admin', 'edit', 'ns-admin', 'ns-edit', 'crossplane'),
    binding('crossplane', core),
    binding('crossplane-admin', { kind: 'Group', name: 'crossplane:masters' }),
    ...boundRole('crossplane-rbac-manager', { ...core, name: 'rbac-manager' }, [
      rule(RBAC, 'clusterroles roles', 'create update patch escalate'),
      rule(RBAC, 'clusterroles', 'bind'),
      rule(RBAC, 'clusterrolebindings', '*'),
    ]),
  ];
}

/** A provider may write, but not delete, the kinds of its whole family. */
function providerRoles(
  { serviceAccount, providers, packages }: ProviderAccount,
  targets: readonly Target[],
): KubeObject[] {
  const families = new Set(packages.map((name) => familyOf(name) ?? name));
  const own = targets.filter(({ group }) => {
    const name = providerOfGroup(group);
    return name !== undefined && families.has(familyOf(name) ?? name);
  });
  const rules = [...rulesFor(own, 'create update patch'), rule('', 'secrets', '*')];
  return packages.length === 0 ? [] : boundRole(`crossplane:provider:${providers[0]}-*:system`, serviceAccount, rules);
}

/** The roles and bindings that a cluster has and its manifests lack. */
export function stockRbac(
  inventory: Inventory,
  core: AuditSubject,
  accounts: readonly ProviderAccount[],
  targets: readonly Target[],
): KubeObject[] {
  if (inventory.isLive) return [];
  inventory.unknown.add(
    'Bindings that are not in the input, such as those of your cloud, of Argo CD and of most Kubernetes controllers. ' +
      'The stock roles of Kubernetes and Crossplane are assumed. --context reads the real ones.',
  );
  for (const name of accounts.flatMap(({ packages }) => packages)) {
    if (!familyOf(name)) inventory.unknown.add(`The kinds of ${name}, unless the input holds their CRDs.`);
  }
  return [...KUBERNETES, ...crossplane(core, targets), ...accounts.flatMap((one) => providerRoles(one, targets))];
}
