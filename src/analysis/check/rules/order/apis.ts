import { groupKindOf, groupOf, stringAt, valueAt } from '../../../../base/manifest/object';
import { kindsDefinedBy } from '../../../schema/definition';
import type { ClusterRule, FleetRule } from '../../rule';
import { type ClusterView, COMPOSITION, XRD } from '../../view';
import { prerequisitesOf } from './suppliers';

/** The kinds that a Composition here implements. */
function implementedIn(cluster: ClusterView): Set<string> {
  const kinds = cluster.all(COMPOSITION).map(({ object }) => {
    const at = (field: string): string => stringAt(object, 'spec', 'compositeTypeRef', field) ?? '';
    return groupKindOf({ apiVersion: at('apiVersion'), kind: at('kind') });
  });
  return new Set(kinds);
}

/** The kinds of the XRDs here. */
function definedIn(cluster: ClusterView): string[] {
  return cluster.all(XRD).flatMap(({ object }) => kindsDefinedBy(object).map(({ kind, group }) => `${kind}.${group}`));
}

export const definitionMissing: FleetRule = {
  id: 'order/definition-missing',
  severity: 'error',
  why: 'One object of a kind that the cluster does not serve fails the sync of its Application.',
  fix: 'Add the XRD or CRD to this cluster. If something else installs it, import it with crosswave import, or pass it to check with --with.',
  *checkFleet(clusters) {
    const claimKinds = new Set(clusters.flatMap((cluster) => [...definedIn(cluster), ...cluster.memo(implementedIn)]));
    for (const cluster of clusters.filter(({ complete }) => complete)) {
      for (const manifest of cluster.manifests) {
        const { object } = manifest;
        if (cluster.schemas.summary(object) || prerequisitesOf(object, cluster).length > 0) continue;
        const isClaim = claimKinds.has(groupKindOf(object)) || !!valueAt(object, 'spec', 'crossplane');
        // A wrong kind in a known group is for the schema rules.
        if (!isClaim && cluster.schemas.lookup(object).status !== 'unknown-group') continue;
        yield {
          cluster,
          object: manifest,
          field: ['kind'],
          // A cluster comes with CRDs of its own, such as its cloud's.
          severity: isClaim ? 'error' : 'warning',
          message: `Nothing here installs ${isClaim ? 'the XRD' : 'a CRD or an XRD'} of ${object.kind} in ${groupOf(object)}.`,
        };
      }
    }
  },
};

function isImplemented(kind: string, cluster: ClusterView | undefined): boolean {
  return !!cluster && (cluster.memo(implementedIn).has(kind) || isImplemented(kind, cluster.outside));
}

export const compositionMissing: ClusterRule = {
  id: 'order/composition-missing',
  severity: 'error',
  why: 'Crossplane accepts a claim of a kind that has no Composition, and then makes nothing for it.',
  fix: 'Add a Composition whose compositeTypeRef names this kind.',
  *check(cluster) {
    for (const { object } of cluster.complete ? cluster.all(XRD) : []) {
      // A v1 XRD defines the XR's kind, and then its claim's.
      const kinds = kindsDefinedBy(object).map(({ kind, group }) => `${kind}.${group}`);
      if (kinds[0] === undefined || isImplemented(kinds[0], cluster)) continue;
      for (const claim of kinds.flatMap((kind) => cluster.all(kind))) {
        yield { object: claim, field: ['kind'], message: `No Composition here is for ${kinds[0]}.` };
      }
    }
  },
};
