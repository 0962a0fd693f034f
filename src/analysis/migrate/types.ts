import type { Finding } from '../../base/manifest/finding';
import type { ObjectRef } from '../../base/manifest/object';
import type { CheckResult } from '../check';
import type { KubeconfigOptions } from '../live/kubeconfig';
import type { Plan } from '../plan';
import type { Tree } from './files/tree';

export interface MigrateOptions extends KubeconfigOptions {
  /** Whether to go on to namespaced XRs and managed resources. */
  readonly namespaced?: boolean;
  /** Whether the result is to go under a `Platform`, which needs providers that have the namespaced kinds. */
  readonly to?: 'typescript';
  /** Files with the XRs and managed resources of the cluster. The cluster itself is read only if `context` is given. */
  readonly export?: readonly string[];
  /** CRDs and imports folders, for kinds beyond the pinned releases. */
  readonly with?: readonly string[];
  /** Where the objects go that were cluster-scoped and had no claim. */
  readonly namespace?: string;
  /** `OLD=NEW`: the group of the new XRDs, in place of `m.OLD`. */
  readonly group?: readonly string[];
}

/** One thing that a step does to one object. */
export interface Edit {
  readonly file?: string;
  readonly object: ObjectRef;
  readonly what: string;
}

/** One commit. */
export interface Step {
  readonly name: string;
  /** Where it is written below the output folder: empty if it is the only step. */
  readonly folder: string;
  /** The Crossplane that it is applied on. */
  readonly on: 'v1' | 'v2';
  readonly does: string;
  /** What must hold in the cluster before the next commit. */
  readonly waitFor: string;
  readonly edits: readonly Edit[];
  readonly plan: Plan;
  /** All the files, changed or not. */
  readonly tree: Tree;
}

/** A step before it is numbered and planned. */
export interface Proposal extends Omit<Step, 'folder' | 'plan'> {
  /** The two sides as `plan` can read them, where those are not the previous step and this one. */
  readonly planned?: readonly [before: Tree, after: Tree];
}

export interface CompositionCount {
  /** How many of the input are in `mode: Resources`. */
  readonly found: number;
  readonly converted: number;
  /** On how many XRs, real or made from an XRD, old and new were compared. */
  readonly trials: number;
}

export interface Migration {
  readonly input: Tree;
  /** The input or, if that is the output of an earlier run, its last step. */
  readonly start: Tree;
  /** Empty if nothing needs to change. */
  readonly steps: readonly Step[];
  /** The files after the last step. */
  readonly result: Tree;
  readonly compositions: CompositionCount;
  /** The releases of Crossplane to go through, between the steps on v1 and those on v2. */
  readonly upgradePath: readonly string[];
  /** What could not be converted or proved, at its place in the input. */
  readonly findings: readonly Finding[];
  /** Of the result. Its paths start at the top of the last step. */
  readonly check: CheckResult;
  /** Whether all was converted and proved, and `check` finds no error that the migration made or should have mended. */
  readonly complete: boolean;
}
