import { SYNC_OPTIONS } from '../../../../base/manifest/argocd';
import { stringAt } from '../../../../base/manifest/object';
import { count } from '../../../../base/text';
import type { Placement, Unit } from '../../../gitops';
import { cascadingFinalizerOf } from '../../../gitops/argocd/application';
import { groupBy } from '../../../gitops/collections';
import type { ClusterRule } from '../../rule';
import type { ClusterView } from '../../view';
import { describe } from '../order/need';
import { dataIn } from './data';

type Removal = 'prune' | 'cascade';

/** The members that hold data and go by themselves, with their file or with their Application. */
function exposedIn(cluster: ClusterView, removal: Removal): Placement[] {
  return cluster.deployment.placements.filter(
    (placement) =>
      placement[removal] === 'automatic' &&
      placement.unit?.manifest.object.kind === 'Application' &&
      cluster.memo(dataIn).has(placement.manifest),
  );
}

export function summarize(cluster: ClusterView, exposed: readonly Placement[]): string {
  const [first] = exposed;
  if (!first) return '';
  const more = exposed.length > 1 ? ` The same goes for ${count(exposed.length - 1, 'other object')}.` : '';
  return `${describe(first.manifest)}, and with it ${cluster.memo(dataIn).get(first.manifest)}.${more}`;
}

export const prunesData: ClusterRule = {
  id: 'argocd/prunes-data',
  severity: 'warning',
  why: 'With automatic pruning, a commit that drops or renames a file deletes the object at once, and its data with it.',
  fix: 'Set automated.prune to false, or give each such object the sync option Prune=false or Prune=confirm.',
  *check(cluster) {
    const field = ['spec', 'syncPolicy', 'automated', 'prune'];
    for (const [unit, exposed] of groupBy(exposedIn(cluster, 'prune'), (placement) => placement.unit)) {
      yield { object: unit?.manifest, field, message: `Removing its file deletes ${summarize(cluster, exposed)}` };
    }
    // A child that is pruned takes its own objects along, if it has the finalizer.
    for (const [child, exposed] of groupBy(exposedIn(cluster, 'cascade'), ({ unit }) => prunedAbove(unit))) {
      if (!child) continue;
      const message = `Removing the file of Application ${child.name} deletes ${summarize(cluster, exposed)}`;
      yield { object: child.placement.unit?.manifest, field, message };
    }
  },
};

/** The nearest Application that is pruned automatically, and whose deletion reaches this one. */
function prunedAbove(unit: Unit | undefined): Unit | undefined {
  if (!unit || unit.placement.prune === 'automatic') return unit;
  return unit.placement.cascade === 'automatic' ? prunedAbove(unit.placement.unit) : undefined;
}

export const cascadesToData: ClusterRule = {
  id: 'argocd/cascades-to-data',
  severity: 'warning',
  why: 'With the resources finalizer, deleting an Application deletes its objects, even those marked Prune=false.',
  fix: 'Remove the finalizer, or give each such object the sync option Delete=false.',
  *check(cluster) {
    for (const [unit, exposed] of groupBy(exposedIn(cluster, 'cascade'), (placement) => placement.unit)) {
      if (!unit) continue;
      yield {
        object: unit.manifest,
        field: ['metadata', 'finalizers', cascadingFinalizerOf(unit.manifest.object)],
        message: `Deleting this Application deletes ${summarize(cluster, exposed)}`,
      };
    }
  },
};

export const replacesData: ClusterRule = {
  id: 'argocd/replaces-data',
  severity: 'error',
  why:
    'Replace=true overwrites what controllers wrote on an object, such as its external name and its references. ' +
    'With Force=true, each sync deletes the object and creates it again.',
  fix: 'Remove Replace=true. For an object that is too large, use ServerSideApply=true.',
  *check(cluster) {
    const replaced = cluster.deployment.placements.filter(
      ({ options, manifest }) => options.get('Replace') === 'true' && cluster.memo(dataIn).has(manifest),
    );
    const asksItself = ({ manifest }: Placement): boolean =>
      /\b(?:Replace|Force)=true/.test(stringAt(manifest.object, 'metadata', 'annotations', SYNC_OPTIONS) ?? '');
    for (const [object, exposed] of groupBy(replaced, (one) => (asksItself(one) ? one.manifest : one.unit?.manifest))) {
      const isForced = exposed.some(({ options }) => options.get('Force') === 'true');
      yield {
        object,
        field: exposed.some(asksItself)
          ? ['metadata', 'annotations', SYNC_OPTIONS]
          : ['spec', 'syncPolicy', 'syncOptions'],
        severity: isForced ? 'error' : 'warning',
        message: `${isForced ? 'A sync deletes' : 'A sync replaces, and a forced one deletes,'} ${summarize(cluster, exposed)}`,
      };
    }
  },
};
