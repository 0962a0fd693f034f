import type { Finding } from '../../../base/manifest/finding';
import type { ObjectRef } from '../../../base/manifest/object';
import type { LiveOptions } from '../options';

export interface TeardownOptions extends LiveOptions {
  /** Its name in `dist/`. */
  readonly cluster: string;
  /** Removes only this retiring tenant. */
  readonly tenant?: string;
  /** Removes only this retiring API: its kind, or its XRD's name. */
  readonly api?: string;
  /**
   * Acts, once this has returned the cluster's name. It is not called while anything stands in the way.
   *
   * @default - nothing is changed
   */
  readonly confirm?: (plan: TeardownResult) => string | Promise<string>;
  /**
   * How long each wait may last.
   *
   * @default 1800
   */
  readonly waitSeconds?: number;
  readonly signal?: AbortSignal;
  readonly onEvent?: (event: TeardownEvent) => void;
}

export type TeardownEvent =
  { readonly type: 'step'; readonly step: TeardownStep } | { readonly type: 'waiting'; readonly message: string };

export interface TeardownStep {
  readonly name: string;
  /** `pause` turns off the automatic sync of these Applications or Components. */
  readonly action: 'pause' | 'delete';
  /** What is still there. */
  readonly objects: readonly ObjectRef[];
  readonly done: boolean;
}

export interface CloudResourceRef {
  readonly object: ObjectRef;
  readonly externalName?: string;
}

export interface TeardownResult {
  readonly cluster: string;
  readonly context: string;
  /** Whether it began to act. */
  readonly executed: boolean;
  readonly steps: readonly TeardownStep[];
  /** What goes from the cloud. */
  readonly destroyed: readonly CloudResourceRef[];
  /** What stays in the cloud, with nothing to manage it. */
  readonly kept: readonly CloudResourceRef[];
  /** What stands in the way, or made it stop. */
  readonly findings: readonly Finding[];
}
