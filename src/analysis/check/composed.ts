import type { FieldPath, KubeObject } from '../../base/manifest/object';
import type { Manifest } from '../../base/manifest/read';
import { flowOf } from '../flow';
import { lineOfPlace } from './places';
import { renderingsIn } from './renderings';
import type { ComposedManifest } from './rule';
import type { ClusterView } from './view';

/** Finds the resource by its name or, where a template computes that, by its kind. */
function lineIn(
  composition: Manifest,
  resource: string,
  { kind }: KubeObject,
  field: FieldPath = [],
): number | undefined {
  const { resources } = flowOf(composition.object);
  const ofKind = resources.filter((each) => each.kind === kind);
  const written =
    ofKind.findLast(({ name }) => name === resource) ??
    ofKind.find(({ name }) => name === undefined) ??
    resources.find(({ name }) => name === resource);
  return lineOfPlace(composition, written?.placeOf(field) ?? { field: ['spec', 'pipeline'] });
}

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
        lineOf: (field) => lineIn(composition, resource, object, field),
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
