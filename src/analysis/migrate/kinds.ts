import { parsePackage } from '../../base/crossplane/packages';
import {
  groupKindOf,
  isKubeObject,
  isRecord,
  type JsonRecord,
  type KubeObject,
  listAt,
  groupOf,
  stringAt,
  valueAt,
} from '../../base/manifest/object';

export const COMPOSITION = 'Composition.apiextensions.crossplane.io';
export const XRD = 'CompositeResourceDefinition.apiextensions.crossplane.io';
export const PROVIDER = 'Provider.pkg.crossplane.io';
export const FUNCTION = 'Function.pkg.crossplane.io';
export const CONTROLLER_CONFIG = 'ControllerConfig.pkg.crossplane.io';
export const RUNTIME_CONFIG = 'DeploymentRuntimeConfig.pkg.crossplane.io';
/** The `crossplane.yaml` of a package's source. */
export const PACKAGE_SOURCE = 'Configuration.meta.pkg.crossplane.io';

export const nameOf = (object: KubeObject): string => String(object.metadata?.name ?? '');

export const isKind = (object: KubeObject, kind: string): boolean => groupKindOf(object) === kind;

/** The maps in the list at a path. They are the list's own, so a change to one is a change to `root`. */
export function recordsAt(root: unknown, ...path: string[]): JsonRecord[] {
  return listAt(root, ...path).filter(isRecord);
}

/** The XR's kind and the claim's, as `groupKindOf` spells them. */
export function kindsOfXrd(xrd: KubeObject): { xr: string; claim?: string } {
  const [xr, claim] = ['names', 'claimNames'].map((key) => stringAt(xrd, 'spec', key, 'kind'));
  const group = stringAt(xrd, 'spec', 'group') ?? groupOf(xrd);
  return { xr: `${xr}.${group}`, claim: claim && `${claim}.${group}` };
}

export function controllerOf(object: KubeObject): unknown {
  return listAt(object, 'metadata', 'ownerReferences').find((each) => valueAt(each, 'controller') === true);
}

export const packageOf = (object: KubeObject): ReturnType<typeof parsePackage> =>
  parsePackage(stringAt(object, 'spec', 'package') ?? '');

export function compositeTypeOf(composition: KubeObject): KubeObject {
  const type = valueAt(composition, 'spec', 'compositeTypeRef');
  return isKubeObject(type) ? type : { apiVersion: '', kind: '' };
}
