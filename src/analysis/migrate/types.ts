import type { Finding } from '../../base/manifest/finding';
import type { ObjectRef } from '../../base/manifest/object';
import type { CheckResult } from '../check';
import type { KubeconfigOptions } from '../live/kubeconfig';
import type { Plan } from '../plan';
import type { Tree } from './files/tree';

export interface MigrateOptions extends KubeconfigOptions {
  /** Whether to go on to namespaced XRs and managed resources. */
  readonly namespaced?: boolean;
  /** Also writes the result as a program, under a `Platform`. */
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
export interface MigrationStep {
  readonly name: string;
  /** Where it is written. */
  readonly folder: string;
  /** The Crossplane that it is applied on. */
  readonly on: 'v1' | 'v2';
  readonly does: string;
  /** What must hold in the cluster before the next commit. */
  readonly waitFor: string;
  readonly edits: readonly Edit[];
  readonly plan: Plan;
}

/** A step before it is written. Its folder is below the output folder, and empty if it is the only step. */
export interface Step extends MigrationStep {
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

export interface MigrateResult {
  /** Whether all was converted and proved, and `check` finds no error that the migration made or should have mended. */
  readonly complete: boolean;
  /** Empty if nothing needs to change. */
  readonly steps: readonly MigrationStep[];
  readonly compositions: CompositionCount;
  /** The releases of Crossplane to go through. The steps on v1 are for the first, and those on v2 for the last. */
  readonly upgradePath: readonly string[];
  /** The program's file and, unless synth refuses it, the plan from the last step to its output. */
  readonly typescript?: { readonly main: string; readonly plan?: Plan };
  /** What could not be converted or proved, at its place in the input. */
  readonly findings: readonly Finding[];
  /** Of the last step. */
  readonly check: CheckResult;
}

/** A migration before it is written. The paths in `check` start at the top of the last step. */
export interface Migration extends Omit<MigrateResult, 'typescript'> {
  readonly input: Tree;
  /** The input or, if that is the output of an earlier run, its last step. */
  readonly start: Tree;
  readonly steps: readonly Step[];
  /** The files after the last step. */
  readonly result: Tree;
}

/** The result of a migration as a program. */
export interface MigratedApp {
  /** By path from the project's root. */
  readonly files: ReadonlyMap<string, string>;
  /** From the migrated YAML to what the program synthesizes. Absent if synth refuses it. */
  readonly plan?: Plan;
  readonly findings: readonly Finding[];
}
