import { managedFacts } from '../../../../base/crossplane/managed';
import { allows } from '../../../../base/crossplane/policies';
import { groupKindOf, type KubeObject } from '../../../../base/manifest/object';
import type { Manifest } from '../../../../base/manifest/read';
import type { Placement } from '../../../gitops';
import { kindsDefinedBy } from '../../../schema/definition';
import { composedIn } from '../../composed';
import { type ClusterView, XRD } from '../../view';

function losesData(object: KubeObject): boolean {
  if (groupKindOf(object) === 'PersistentVolumeClaim') return true;
  return managedFacts(object).data === 'holds' && allows(object, 'Delete');
}

/** The objects whose deletion loses data, each with what is lost. */
export function dataIn(cluster: ClusterView): Map<Manifest, string> {
  const losses = new Map<Manifest, string>();
  for (const manifest of cluster.manifests) if (losesData(manifest.object)) losses.set(manifest, 'its data');
  for (const { object, composedBy } of composedIn(cluster)) {
    if (composedBy.claim && losesData(object)) losses.set(composedBy.claim, `the data of its ${object.kind}`);
  }

  const holders = [...losses.keys()].flatMap(
    (manifest): Placement | [] => cluster.deployment.placementOf(manifest) ?? [],
  );
  const namespaces = new Set(holders.map(({ namespace }) => namespace));
  const kinds = new Set(holders.map(({ manifest }) => groupKindOf(manifest.object)));
  for (const manifest of cluster.all('Namespace')) {
    if (namespaces.has(manifest.object.metadata?.name)) losses.set(manifest, 'the data of what is in it');
  }
  for (const manifest of cluster.all('CustomResourceDefinition.apiextensions.k8s.io')) {
    const isUsed = kindsDefinedBy(manifest.object).some(({ kind, group }) => kinds.has(`${kind}.${group}`));
    if (isUsed) losses.set(manifest, 'the data of every object of its kind');
  }
  // Claims made with kubectl are not in Git, so an XRD counts even with none in sight.
  for (const manifest of cluster.all(XRD)) losses.set(manifest, 'every claim of its kind, and what those compose');
  return losses;
}
