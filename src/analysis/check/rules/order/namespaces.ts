import { CROSSPLANE_NAMESPACE } from '../../../../base/crossplane/releases';
import { isComponent } from '../../../../base/manifest/component-operator';
import { stringAt } from '../../../../base/manifest/object';
import type { Placement } from '../../../gitops';
import { isArgoCd } from '../../../gitops/argocd/application';
import { append, groupBy } from '../../../gitops/collections';
import type { ClusterRule } from '../../rule';
import type { ClusterView } from '../../view';
import { actOf, isMovedAhead, lateness, placementsOf } from './need';

const BEFORE_ALL_HOOKS = -2;

/** A new cluster has Kubernetes' own, Argo CD's, and Crossplane's unless the tree installs Crossplane. */
export function existingIn({ deployment }: ClusterView): Set<string | undefined> {
  const own = deployment.placements.filter(({ unit, manifest }) => !unit && isArgoCd(manifest.object, 'Application'));
  return new Set([
    ...['default', 'kube-system', 'kube-public', 'kube-node-lease', 'argocd'],
    ...own.map(({ namespace }) => namespace),
    ...deployment.units.filter(({ destination }) => !destination).map(({ placement }) => placement.namespace),
    deployment.crossplane ? undefined : CROSSPLANE_NAMESPACE,
  ]);
}

export function creatorsIn(cluster: ClusterView): Map<string | undefined, Placement[]> {
  const creators = groupBy(
    placementsOf(cluster, cluster.all('Namespace')),
    ({ manifest }) => manifest.object.metadata?.name,
  );
  for (const unit of cluster.deployment.units) {
    if (unit.createsNamespace) append(creators, unit.namespace, actOf(unit, BEFORE_ALL_HOOKS));
  }
  return creators;
}

function isNamespaced({ manifest: { object } }: Placement, cluster: ClusterView): boolean {
  const scope = cluster.schemas.summary(object)?.scope;
  return scope ? scope === 'Namespaced' : !!stringAt(object, 'metadata', 'namespace');
}

/** What goes into a namespace that neither exists nor is made by its own Application. */
function usersIn(cluster: ClusterView): Placement[] {
  const existing = existingIn(cluster);
  const { placements, crossplane } = cluster.deployment;
  const isInDoubt = ({ namespace, unit }: Placement): boolean =>
    namespace !== undefined &&
    !existing.has(namespace) &&
    !(unit?.createsNamespace && (unit.namespace === namespace || isComponent(unit.manifest.object)));
  const chart = crossplane ? [{ ...actOf(crossplane.unit, 0), namespace: crossplane.unit.namespace }] : [];
  return [...chart.filter(isInDoubt), ...placements.filter((user) => isInDoubt(user) && isNamespaced(user, cluster))];
}

export const namespaceTooLate: ClusterRule = {
  id: 'order/namespace-too-late',
  severity: 'error',
  why: 'An object cannot be applied until its namespace exists, and a wave that fails keeps the later ones from starting.',
  fix: 'Move the Namespace to the Application that uses it, or to an earlier one.',
  *check(cluster) {
    for (const user of cluster.memo(usersIn)) {
      const suppliers = cluster.memo(creatorsIn).get(user.namespace) ?? [];
      if (isMovedAhead({ user, suppliers })) continue;
      yield* lateness({ user, suppliers, what: `the namespace ${user.namespace}`, blocks: true });
    }
  },
};

export const namespaceMissing: ClusterRule = {
  id: 'order/namespace-missing',
  severity: 'error',
  why: 'The API server refuses an object whose namespace does not exist.',
  fix: "Add the Namespace. The sync option CreateNamespace=true creates only the Application's destination namespace.",
  *check(cluster) {
    if (!cluster.complete) return;
    for (const { namespace, manifest } of cluster.memo(usersIn)) {
      if (cluster.memo(creatorsIn).has(namespace) || cluster.outside?.find('Namespace', namespace ?? '')) continue;
      yield {
        object: manifest,
        field: ['metadata', 'namespace'],
        message: `Nothing here creates the namespace ${namespace}.`,
      };
    }
  },
};
