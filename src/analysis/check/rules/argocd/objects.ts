import { groupKindOf, type KubeObject, recordAt, stringAt } from '../../../../base/manifest/object';
import { type Placement, titleOf } from '../../../gitops';
import type { ClusterRule } from '../../rule';
import type { ClusterView } from '../../view';

/** What the API server allows for all of an object's annotations. */
const ANNOTATION_LIMIT = 256 * 1024;

const sizes = new WeakMap<KubeObject, number>();

/** The copy that kubectl keeps in an annotation, in which Go writes `<`, `>` and `&` as six bytes, and the others. */
function annotationBytes(object: KubeObject): number {
  let size = sizes.get(object);
  if (size === undefined) {
    const copy = JSON.stringify(object).replace(/[<>&]/g, '\\u0000');
    const others = Object.entries(recordAt(object, 'metadata', 'annotations')).flat();
    size = Buffer.byteLength(copy + others.filter((text) => typeof text === 'string').join(''));
    sizes.set(object, size);
  }
  return size;
}

export const tooLarge: ClusterRule = {
  id: 'argocd/too-large-for-client-side-apply',
  severity: 'error',
  why: 'Client-side apply keeps a copy of the object in an annotation, and annotations may not pass 256 KiB.',
  fix: 'Add the sync option ServerSideApply=true to the object or its Application. By hand, use "kubectl apply --server-side".',
  *check(cluster) {
    for (const { manifest, options, unit } of cluster.deployment.placements) {
      if (options.get('ServerSideApply') === 'true' || options.get('Replace') === 'true') continue;
      const size = annotationBytes(manifest.object);
      if (size <= ANNOTATION_LIMIT) continue;
      const how = unit ? `Application ${unit.name} applies it client-side` : 'nothing in sight says how it is applied';
      yield {
        object: manifest,
        severity: unit ? 'error' : 'warning',
        message: `It takes ${Math.ceil(size / 1024)} KiB, and ${how}.`,
      };
    }
  },
};

function liveIdentity({ manifest: { object }, namespace }: Placement, cluster: ClusterView): string {
  const isClusterScoped = cluster.schemas.summary(object)?.scope === 'Cluster';
  return `${groupKindOf(object)}/${isClusterScoped ? '' : namespace}/${object.metadata?.name}`;
}

export const sharedObject: ClusterRule = {
  id: 'argocd/shared-object',
  severity: 'error',
  why: 'Two Applications take one object from each other on every sync, and either may prune or delete it.',
  fix: 'Keep the object in one Application. Where folders overlap, narrow directory.recurse, include or exclude.',
  *check(cluster) {
    const owners = new Map<string, Placement>();
    for (const placement of cluster.deployment.placements) {
      const { unit, manifest } = placement;
      if (!unit || stringAt(manifest.object, 'metadata', 'name') === undefined) continue;
      const identity = liveIdentity(placement, cluster);
      const first = owners.get(identity);
      if (!first) owners.set(identity, placement);
      if (!first?.unit || first.unit === unit) continue;
      // Roots in separate files may be meant for separate clusters.
      const areSeparateRoots =
        !unit.placement.unit && !first.unit.placement.unit && unit.manifest.file !== first.unit.manifest.file;
      const from = first.manifest === manifest ? '' : `, from ${first.manifest.file}`;
      yield {
        object: manifest,
        severity: areSeparateRoots ? 'warning' : 'error',
        message: `${titleOf(unit)} deploys it, and so does ${first.unit.name}${from}.`,
      };
    }
  },
};
