import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { SkipReason } from '../../base/manifest/file-roles';
import type { Finding } from '../../base/manifest/finding';
import { type Manifest, readManifests, readManifestsOrThrow, type ReadResult } from '../../base/manifest/read';
import { compareText } from '../../base/text';
import { SchemaRegistry } from '../schema/registry';
import { judge } from './judge';
import type { Rule } from './rule';
import { rulesWith } from './table';
import { teamApplicationsFor } from './team-checkout';
import { type UncheckedKind, uncheckedKinds } from './unchecked';
import { viewsOf } from './views';

export type { ClusterRule, Flaw, FleetRule, ObjectRule, Rule, Violation } from './rule';
export type { ClusterView } from './view';

export interface CheckOptions {
  /**
   * Files and folders with CRDs, XRDs and Compositions to judge by, and folders that `crosswave import` wrote. They are
   * not themselves checked.
   *
   * @default - only the pinned releases, Kubernetes' own kinds and the input
   */
  readonly with?: readonly string[];

  /**
   * Rules of your own, run beside the built-in ones.
   *
   * @default - none
   */
  readonly rules?: readonly Rule[];
}

export interface CheckResult {
  /** By file and line. */
  readonly findings: readonly Finding[];
  readonly suppressed: readonly (Finding & { readonly reason: string })[];
  /** How many objects were read. */
  readonly objects: number;
  /** The clusters whose tree is complete, so that what is absent from them was looked for. */
  readonly clusters: readonly string[];
  readonly unchecked: readonly UncheckedKind[];
  readonly skipped: readonly { readonly file: string; readonly reason: SkipReason }[];
}

export function isImportsFolder(path: string): boolean {
  return existsSync(join(path, 'schemas', 'index.json'));
}

/** What `--with` names: manifests, and the schemas of folders that `crosswave import` wrote. */
export function referencesAt(paths: readonly string[]): { manifests: Manifest[]; schemas: SchemaRegistry } {
  return {
    schemas: paths.filter(isImportsFolder).reduce((known, path) => known.withImports(path), SchemaRegistry.standard()),
    manifests: readManifestsOrThrow(paths.filter((path) => !isImportsFolder(path))),
  };
}

function byPlace(a: Finding, b: Finding): number {
  return compareText(a.file ?? '', b.file ?? '') || (a.line ?? 0) - (b.line ?? 0);
}

/** {@link check}, for what is already read. `paths` are those that it was read from. */
export function checkManifests(input: ReadResult, options: CheckOptions = {}, paths?: readonly string[]): CheckResult {
  const rules = rulesWith(options.rules);
  const { manifests: references, schemas } = referencesAt(options.with ?? []);
  const guests = teamApplicationsFor(input, references, paths);
  const clusters = viewsOf(input, references, schemas, { paths, guests });
  const judgements = judge(rules, clusters);
  const standing = judgements.filter(({ suppressedFor }) => !suppressedFor).map(({ finding }) => finding);
  return {
    findings: [...input.findings, ...standing].sort(byPlace),
    suppressed: judgements.flatMap(({ finding, suppressedFor: reason }) => (reason ? { ...finding, reason } : [])),
    objects: input.manifests.length,
    clusters: clusters.flatMap(({ name, complete }) => (complete && name ? name : [])),
    unchecked: uncheckedKinds(clusters),
    skipped: input.skipped.map(({ file, reason }) => ({ file, reason })),
  };
}

/**
 * Finds the mistakes in the manifests of files, folders and `-` for standard input.
 *
 * @throws InputError if a path cannot be read, or one of your rules is malformed or fails.
 */
export function check(paths: readonly string[], options: CheckOptions = {}): CheckResult {
  return checkManifests(readManifests(paths), options, paths);
}
