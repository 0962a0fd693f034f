import { APPLY_ORDER, DELETE_POLICY } from '../../../base/manifest/component-operator';
import { stringAt } from '../../../base/manifest/object';
import type { Manifest } from '../../../base/manifest/read';
import type { Placement, Unit } from '../model';

const SERVER_SIDE: ReadonlyMap<string, string> = new Map([['ServerSideApply', 'true']]);

/** Gives the function that places each member of a Component. By default the operator deletes. */
export function componentPlacer(unit: Unit): (manifest: Manifest) => Placement {
  const inherited = stringAt(unit.manifest.object, 'spec', 'deletePolicy') === 'Orphan' ? 'orphan' : 'delete';
  return (manifest) => {
    const annotation = (key: string): string | undefined => stringAt(manifest.object, 'metadata', 'annotations', key);
    // The operator takes `OrphanOnApply` for `orphan-on-apply`.
    const own =
      annotation(DELETE_POLICY)
        ?.replace(/[-_. ]/g, '')
        .toLowerCase() || 'default';
    const policy = own === 'default' ? inherited : own;
    const removal = (exception: string): Placement['prune'] =>
      policy === 'orphan' || policy === exception.replaceAll('-', '') ? 'never' : 'automatic';
    const wave = Number(annotation(APPLY_ORDER)) || 0;
    return {
      manifest,
      unit,
      namespace: stringAt(manifest.object, 'metadata', 'namespace') || unit.namespace,
      phase: 0,
      wave,
      waves: [...unit.placement.waves, wave],
      options: SERVER_SIDE,
      prune: removal('orphan-on-apply'),
      cascade: removal('orphan-on-delete'),
    };
  };
}
