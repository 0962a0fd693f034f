import { renderingsIn } from './renderings';
import type { ComposedManifest } from './rule';
import type { ClusterView } from './view';

function compose(cluster: ClusterView): ComposedManifest[] {
  const manifests: ComposedManifest[] = [];
  const madeUp = new Set<string>();
  for (const { composition, claim, result } of renderingsIn(cluster).all) {
    for (const [resource, object] of Object.entries(result?.resources ?? {})) {
      // Most variants of a made-up claim leave most resources as they are.
      if (!claim && madeUp.size === madeUp.add(result?.composition + JSON.stringify(object)).size) continue;
      manifests.push({
        object,
        file: composition.file,
        lineOf: () => composition.lineOf(['spec', 'pipeline']),
        composedBy: { composition, resource, claim },
      });
    }
  }
  return manifests;
}

/**
 * What the cluster's claims compose once they have settled, worked out on first use. A Composition that no claim uses
 * is tried with claims made from its schema: what those compose has no `composedBy.claim`, and may hold several
 * variants of one resource. What could not be rendered is left out here, and reported by the composition rules.
 */
export function composedIn(cluster: ClusterView): readonly ComposedManifest[] {
  return cluster.memo(compose);
}
