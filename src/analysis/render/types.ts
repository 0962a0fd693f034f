import type { KubeObject } from '../../base/manifest/object';

export interface RenderOptions {
  /** The composite resource, or the claim of a legacy XRD. */
  readonly xr: KubeObject;

  /** The platform: Compositions, and any XRDs, Functions, CRDs and EnvironmentConfigs. */
  readonly from: readonly KubeObject[];

  /**
   * What the cluster holds: composed resources with their `crossplane.io/composition-resource-name` annotation, their
   * connection Secrets, and the XR itself for its status. The `observed` of an earlier result fits here.
   *
   * @default - nothing exists yet
   */
  readonly observed?: readonly KubeObject[];

  /**
   * Objects that a step may ask for, and Secrets that hold a step's credentials.
   *
   * @default - only those in `from`
   */
  readonly required?: readonly KubeObject[];

  /**
   * Connection details in plain text, by composition resource name and key. They count once that resource is observed.
   *
   * @default - those in the observed connection Secrets
   */
  readonly connectionDetails?: Readonly<Record<string, Readonly<Record<string, string>>>>;

  /**
   * Whether to repeat with made-up observed values until nothing more appears.
   *
   * @default false
   */
  readonly settle?: boolean;

  /**
   * Name of the Composition to run.
   *
   * @default - the one that Crossplane would select
   */
  readonly composition?: string;
}

export interface RenderResult {
  /** The XR with its defaults, its references and its new status. */
  readonly xr: KubeObject;

  /** What Crossplane would apply, by composition resource name. Secrets are not masked. */
  readonly resources: Readonly<Record<string, KubeObject>>;

  /** Whether the XR is Ready. */
  readonly ready: boolean;

  /** Name of the Composition that ran. */
  readonly composition: string;

  /** The given observed resources that Crossplane would delete, even if a later reconcile makes them again. */
  readonly deleted: Readonly<Record<string, KubeObject>>;

  /** What the last reconcile saw. With `settle`, that is the cluster at rest. */
  readonly observed: readonly KubeObject[];

  /** Each resource that a step asked for and the input does not hold. A cluster that has it may give another result. */
  readonly missing: readonly string[];

  /** The template functions that were called and give a random or time-dependent value. */
  readonly unrepeatable: readonly string[];

  readonly warnings: readonly string[];
}
