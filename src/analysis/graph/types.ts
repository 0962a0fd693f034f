import type { Lifecycle } from '../../base/crossplane/managed';
import type { ObjectRef } from '../../base/manifest/object';

export interface Graph {
  /** Each cluster that an Application deploys to. */
  readonly clusters: readonly GraphCluster[];
  /** One for each Composition. Clusters share an entry if theirs give the same picture. */
  readonly apis: readonly GraphApi[];
}

export interface GraphCluster {
  readonly name: string;
  /** The roots. */
  readonly applications: readonly GraphApplication[];
}

export interface GraphApplication {
  readonly name: string;
  readonly file?: string;
  /** Its sync wave within its parent. */
  readonly wave: number;
  /** Set if it is a hook, which runs before or after all waves. */
  readonly hook?: 'PreSync' | 'PostSync';
  /** Whether its parent's later waves wait until it is healthy. `unknown`: Argo CD's settings are not in the input. */
  readonly gate: 'waits' | 'none' | 'unknown';
  /** Absent for the cluster that Argo CD runs in. */
  readonly destination?: string;
  readonly sources: readonly { readonly repository: string; readonly path?: string; readonly chart?: string }[];
  /** What it deploys, by wave. */
  readonly objects: readonly (ObjectRef & { readonly wave: number })[];
  /** Why it may deploy more than is listed. */
  readonly unknown: readonly string[];
  /** By wave. */
  readonly children: readonly GraphApplication[];
}

export interface GraphApi {
  readonly apiVersion: string;
  readonly kind: string;
  /** Absent for an XRD that no Composition implements. */
  readonly composition?: string;
  /** Of the first cluster that has it. */
  readonly file?: string;
  readonly clusters: readonly string[];
  readonly functions: readonly string[];
  readonly resources: readonly GraphResource[];
  /** What could not be worked out offline. */
  readonly unknown: readonly string[];
}

export interface GraphResource {
  /** The composition resource name. */
  readonly name: string;
  readonly apiVersion?: string;
  readonly kind?: string;
  /** Absent unless it is a managed resource. `varies`: it depends on the claim. */
  readonly lifecycle?: Lifecycle | 'varies' | 'unknown';
  /** `sometimes`: only for some claims. `unknown`: the Composition has it, and no claim that was tried reached it. */
  readonly composed: 'always' | 'sometimes' | 'unknown';
  readonly references: readonly GraphReference[];
}

export interface GraphReference {
  /** The name of the resource that is referred to. */
  readonly to: string;
  /** `value`: it takes something that is observed of it. `name` and `selector`: it points at it. */
  readonly by: 'value' | 'name' | 'selector';
  /** Where it does so. Absent if the other resource decides whether it is composed at all. */
  readonly field?: string;
}
