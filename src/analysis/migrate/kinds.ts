import { groupKindOf, isRecord, type JsonRecord, type KubeObject, listAt } from '../../base/manifest/object';

export const COMPOSITION = 'Composition.apiextensions.crossplane.io';
export const XRD = 'CompositeResourceDefinition.apiextensions.crossplane.io';
export const PROVIDER = 'Provider.pkg.crossplane.io';
export const FUNCTION = 'Function.pkg.crossplane.io';
export const CONTROLLER_CONFIG = 'ControllerConfig.pkg.crossplane.io';
/** The `crossplane.yaml` of a package's source. */
export const PACKAGE_SOURCE = 'Configuration.meta.pkg.crossplane.io';

export const nameOf = (object: KubeObject): string => String(object.metadata?.name ?? '');

export const isKind = (object: KubeObject, kind: string): boolean => groupKindOf(object) === kind;

/** The maps in the list at a path. They are the list's own, so a change to one is a change to `root`. */
export function recordsAt(root: unknown, ...path: string[]): JsonRecord[] {
  return listAt(root, ...path).filter(isRecord);
}
