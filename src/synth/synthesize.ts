import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../base/errors';
import { applyPlans } from '../base/files/apply-plans';
import { readFolderManifest } from '../base/files/folder-manifest';
import { type FolderPlan, isStale, planFolder } from '../base/files/owned-folder';
import { type Finding, FindingsError, hasErrors } from '../base/manifest/finding';
import { type OnProgress, withProgress } from '../base/progress';
import { OutputCheck } from './check-output';
import { layOut } from './layout';
import { mergeFindings } from './merge-findings';
import { ObjectTexts } from './object-texts';
import type { ClusterSource, PlatformSource } from './output';
import { README, readmeOf } from './readme';

const MANIFEST = '.crosswave.json';

export interface SynthOptions {
  /** @default - the platform's `outdir` */
  readonly outdir?: string;
  /**
   * The clusters to write. The others' files stay as they are.
   *
   * @default - all
   */
  readonly clusters?: readonly string[];
  /**
   * Write nothing, and only report what would change.
   *
   * @default false
   */
  readonly check?: boolean;
}

export interface SynthResult {
  readonly outdir: string;
  readonly clusters: readonly string[];
  /** The files that were written or removed or, under `check`, that would be. */
  readonly changes: readonly { readonly file: string; readonly action: 'create' | 'update' | 'remove' }[];
  /** Warnings. Errors are thrown, as a `FindingsError`. */
  readonly findings: readonly Finding[];
}

export type SynthStage = 'Deriving' | 'Laying out' | 'Checking' | 'Comparing' | 'Writing';

/** Each stage goes through the clusters. */
export type OnSynthProgress = (done: number, total: number, stage: SynthStage) => void;

export function progressOf(stage: SynthStage, onProgress: OnSynthProgress | undefined): OnProgress {
  return (done, total) => onProgress?.(done, total, stage);
}

export interface SynthRequest extends SynthOptions {
  readonly outdir: string;
  readonly onProgress?: OnSynthProgress;
}

function select({ clusters, hub }: PlatformSource, names: readonly string[] | undefined): readonly ClusterSource[] {
  if (!names) return hub ? [...clusters, hub] : clusters;
  const known = new Set(clusters.map(({ name }) => name));
  const unknown = names.find((name) => !known.has(name));
  if (unknown !== undefined) {
    const some = [...known].slice(0, 10).join(', ');
    throw new InputError(`The platform has no cluster "${unknown}". It has: ${some}${known.size > 10 ? ', …' : ''}.`);
  }
  return clusters.filter(({ name }) => names.includes(name));
}

/** Folders that this platform wrote. A copy of one under another name is its maker's. */
function writtenClusters(platform: string, outdir: string, isWanted: (name: string) => boolean): string[] {
  if (!existsSync(outdir)) return [];
  return readdirSync(outdir, { withFileTypes: true })
    .filter((entry) => {
      const manifest =
        entry.isDirectory() && isWanted(entry.name)
          ? readFolderManifest(join(outdir, entry.name), MANIFEST)
          : undefined;
      return manifest?.platform === platform && manifest.cluster === entry.name;
    })
    .map(({ name }) => name);
}

function planCluster(platform: string, cluster: string, outdir: string, files: Map<string, string>): FolderPlan {
  const path = join(outdir, cluster);
  const plan = planFolder({ path, manifestName: MANIFEST, header: { platform, cluster }, files });
  const owner = plan.manifestStale && plan.conflicts.length === 0 && readFolderManifest(path, MANIFEST)?.platform;
  if (typeof owner !== 'string' || owner === platform) return plan;
  const conflict: Finding = {
    rule: 'output/other-platform',
    severity: 'error',
    file: path,
    message: `This folder was written for the platform "${owner}". A new name would rename every Application.`,
    fix: 'Give each platform an output folder of its own. If you do mean to rename the platform, delete this folder.',
  };
  return { ...plan, conflicts: [conflict] };
}

function changesOf(plan: FolderPlan): SynthResult['changes'] {
  const { folder, created, changed, removed } = plan;
  const entries = (paths: readonly string[], action: 'create' | 'update' | 'remove'): SynthResult['changes'] =>
    paths.map((path) => ({ file: join(folder.path, path), action }));
  const changes = [...entries(created, 'create'), ...entries(changed, 'update'), ...entries(removed, 'remove')];
  return changes.length === 0 && isStale(plan) ? entries([MANIFEST], 'update') : changes;
}

/** Renders one cluster at a time, checks them together, then writes all of them or none. */
export function synthesize(platform: PlatformSource, request: SynthRequest): SynthResult {
  const { outdir, onProgress } = request;
  const selected = select(platform, request.clusters);
  const findings = [...platform.findings];
  const folders = new Map<string, Map<string, string>>();
  const paths = new Map<string, string>();
  const texts = new ObjectTexts();
  const check = new OutputCheck(platform.schemas, platform.rules);

  for (const cluster of withProgress(selected, progressOf('Laying out', onProgress))) {
    const output = cluster.output();
    if (output) {
      const { objects, files, findings: unwritable } = layOut(output, texts);
      const found = [...output.findings, ...unwritable];
      const deployments = check.add(cluster.name, { objects, files });
      files.set(README, readmeOf(cluster.name, output.steps, deployments));
      for (const finding of found) findings.push({ ...finding, cluster: cluster.name });
      folders.set(cluster.name, files);
      paths.set(cluster.name, cluster.node.path);
    }
  }
  findings.push(...check.findings(findings, progressOf('Checking', onProgress)));
  const clusters = [...folders.keys()].filter((name) => name !== platform.hub?.name);
  if (hasErrors(findings)) throw new FindingsError(mergeFindings(findings, paths));

  const mayBeLeftOver = (name: string): boolean => !folders.has(name) && (request.clusters?.includes(name) ?? true);
  for (const name of writtenClusters(platform.name, outdir, mayBeLeftOver)) folders.set(name, new Map());
  const plans = Array.from(withProgress([...folders], progressOf('Comparing', onProgress)), ([name, files]) =>
    planCluster(platform.name, name, outdir, files),
  );
  const conflicts = plans.flatMap((plan) => plan.conflicts);
  if (conflicts.length > 0) throw new FindingsError(conflicts);
  if (!request.check) applyPlans(plans, progressOf('Writing', onProgress));
  return { outdir, clusters, changes: plans.flatMap(changesOf), findings: mergeFindings(findings, paths) };
}
