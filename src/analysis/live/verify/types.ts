import type { ObjectRef } from '../../../base/manifest/object';
import type { LiveOptions } from '../options';

export interface VerifyOptions extends LiveOptions {
  /** Its name in `dist/`. */
  readonly cluster: string;
  /**
   * The claim to copy, as `NAMESPACE/NAME`. It must be a synthetic tenant's.
   *
   * @default - the first one that leaves nothing in the cloud
   */
  readonly claim?: string;
  /** Runs only the steps that need no cluster. */
  readonly offline?: boolean;
  /** Runs a pod that must be able to use the identity. */
  readonly assume?: boolean;
  /** @default - the cloud's own command-line image */
  readonly assumeImage?: string;
  /** Edits a composed object, and waits for somebody to delete a resource in the cloud. Both must be undone. */
  readonly drift?: boolean;
  /**
   * How long each step, and the clean-up, may wait.
   *
   * @default 300
   */
  readonly waitSeconds?: number;
  /** Stops the steps. The clean-up still runs. */
  readonly signal?: AbortSignal;
  /** Stops the clean-up as well. The result then says what is left. */
  readonly abandon?: AbortSignal;
  readonly onEvent?: (event: VerifyEvent) => void;
}

export type VerifyStepName =
  'render' | 'control' | 'mint' | 'bind' | 'assume' | 'ready' | 'drift-edit' | 'drift-cloud' | 'delete' | 'no-orphan';

export interface VerifyStep {
  readonly name: VerifyStepName;
  /** `unknown`: it could not look. `skipped`: it does not apply, or an earlier step ended the run. */
  readonly outcome: 'passed' | 'failed' | 'unknown' | 'skipped';
  readonly seconds: number;
  readonly message: string;
}

export type VerifyEvent =
  | { readonly type: 'step'; readonly step: VerifyStep }
  | { readonly type: 'waiting'; readonly message: string }
  /** The operator must now delete this resource in the cloud. */
  | { readonly type: 'delete-in-cloud'; readonly message: string; readonly resource: Remnant };

export interface Remnant {
  readonly object: ObjectRef;
  readonly externalName?: string;
}

export interface VerifyResult {
  readonly cluster: string;
  /** Absent when offline. */
  readonly context?: string;
  /** The copy that was made. */
  readonly claim?: ObjectRef;
  readonly passed: boolean;
  /** Whether the run was interrupted or lost the cluster, and so has no verdict. */
  readonly interrupted: boolean;
  readonly steps: readonly VerifyStep[];
  /** What the run made and is not known to be gone. */
  readonly left: readonly (Remnant & { readonly where: 'cluster' | 'cloud' })[];
}
