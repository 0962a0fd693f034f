import type { k8s } from 'cdk8s-plus-28';
import { AGGREGATE_TO_CROSSPLANE, COMPOSABLE_WITHOUT_RBAC } from '../../base/crossplane/composing';
import { groupKindOf, groupOf } from '../../base/manifest/object';
import { compareText } from '../../base/text';
import { addFinding } from '../../synth/construct-findings';
import { addClusterRole, addRole, addRoleBinding, RBAC_GROUP } from './built-ins';
import type { Cluster } from './cluster';
import type { Installation } from './needs';
import type { Tenant } from './tenant';

const READ = ['get', 'list', 'watch'];
const WRITE = [...READ, 'create', 'update', 'patch', 'delete'];
const TENANT_ROLE = 'crosswave-tenant';

function rules(kinds: readonly { apiVersion: string; plural?: string }[], verbs: string[]): k8s.PolicyRule[] {
  const groups = [...new Set(kinds.map(groupOf))].sort(compareText);
  return groups.flatMap((group) => {
    const resources = new Set(kinds.flatMap((kind) => (groupOf(kind) === group && kind.plural) || []));
    return resources.size > 0 ? { apiGroups: [group], resources: [...resources].sort(compareText), verbs } : [];
  });
}

/** Lets Crossplane write the composed kinds that neither its chart nor its RBAC manager covers. */
export function deriveComposerRbac(cluster: Cluster, installations: readonly Installation[]): void {
  const offered = new Set(installations.map(({ api }) => groupKindOf(api.KIND)));
  for (const { api, composes } of installations) {
    const kinds = composes.filter(
      (used) => !used.isManaged && !COMPOSABLE_WITHOUT_RBAC.has(groupKindOf(used)) && !offered.has(groupKindOf(used)),
    );
    for (const used of kinds.filter(({ plural }) => !plural)) {
      addFinding(used.usedBy, {
        rule: 'kind/unknown-plural',
        message: `Crossplane cannot be allowed to compose ${groupKindOf(used)} without its plural name.`,
        fix: 'Import its CRD with `crosswave import`, or give `plural` where the kind is declared.',
      });
    }
    if (kinds.length === 0) continue;

    // Kubernetes lets nobody make a role, or bind one, that grants more than the maker has.
    const composed = new Set(kinds.map(groupKindOf));
    const onRoles = [
      ...(composed.has(`Role.${RBAC_GROUP}`) ? ['escalate'] : []),
      ...(composed.has(`RoleBinding.${RBAC_GROUP}`) ? ['bind'] : []),
    ];
    addClusterRole(cluster.compositions, `crosswave:compose:${api.KIND.plural}.${groupOf(api.KIND)}`, {
      metadata: { labels: { [AGGREGATE_TO_CROSSPLANE]: 'true' } },
      rules: [
        ...rules(kinds, WRITE),
        ...(onRoles.length > 0 ? [{ apiGroups: [RBAC_GROUP], resources: ['roles'], verbs: onRoles }] : []),
      ],
    });
  }
}

/** A tenant's groups manage the offered claims, and read what those compose, short of Secrets. */
export function deriveTenantRbac(tenant: Tenant, installations: readonly Installation[]): void {
  const namespaced = installations.filter(({ api }) => api.KIND.scope === 'Namespaced');
  const claims = namespaced.map(({ api }) => api.KIND);
  const composed = namespaced.flatMap(({ composes }) => composes).filter((used) => groupKindOf(used) !== 'Secret');
  addRole(tenant, `${TENANT_ROLE}-role`, {
    metadata: { name: TENANT_ROLE },
    rules: [...rules(claims, WRITE), ...rules(composed, READ)],
  });
  // Written even with no groups: a binding that left Git would stay in the cluster, with the last group in it.
  addRoleBinding(tenant, `${TENANT_ROLE}-binding`, {
    metadata: { name: TENANT_ROLE },
    roleRef: { apiGroup: RBAC_GROUP, kind: 'Role', name: TENANT_ROLE },
    subjects: tenant.groups.map((name) => ({ apiGroup: RBAC_GROUP, kind: 'Group', name })),
  });
}
