import type { KubeObject, ObjectRef } from '../../../base/manifest/object';

export interface TrackedObject {
  readonly ref: ObjectRef;
  /** Whether it has left Git. */
  readonly leftover: boolean;
}

/** How the live units of one GitOps tool are read and stopped. */
export interface UnitKind {
  readonly type: Pick<ObjectRef, 'apiVersion' | 'kind'>;
  objectsOf(unit: KubeObject): TrackedObject[];
  /** In the tool's own words. */
  stateOf(unit: KubeObject): { readonly sync?: string; readonly health?: string };
  /** Why it is not done. */
  holdUpOf(unit: KubeObject): string | undefined;
  /** Its place in the order of installation, among its siblings. */
  rankOf(unit: KubeObject, siblings: readonly KubeObject[]): number;
  /** For a cluster's root: the cluster's name. */
  clusterOf(unit: KubeObject): string | undefined;
  /** Whether it would apply again what is deleted. */
  isHealing(unit: KubeObject): boolean;
  /** The merge patch that ends that. */
  pausing(unit: KubeObject): object;
  /** The name of the unit that applied an object. */
  trackerOf(object: KubeObject): string | undefined;
}
