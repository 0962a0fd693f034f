import { InputError } from '../../base/errors';
import { hasErrors } from '../../base/manifest/finding';
import { readManifestsOrThrow, requireReadable } from '../../base/manifest/read';
import { isImportsFolder } from '../check';
import { DNS_LABEL, follows } from '../schema/names';
import { SchemaRegistry } from '../schema/registry';
import { readComposed } from './cluster';
import { garbledIn, readTree, type Tree } from './files/tree';
import { handOver, upgrade } from './namespaced';
import { checkResult, judgePlan, planBetween } from './proof';
import { Report } from './report';
import type { MigrateOptions, Migration, Proposal, Step } from './types';
import { prepareForV2, upgradePath } from './v2';

export type { MigratedApp, MigrateOptions, MigrateResult, Migration, MigrationStep } from './types';

const STEP_FOLDER =
  /^(\d+-(?:name-resources|add-family|ready-for-v2|upgrade-providers|keep|adopt|take-control|remove-old))\//;

/** Where the steps are written when there is a program beside them. */
export const YAML_FOLDER = 'yaml';

function yamlIn(input: Tree): Tree {
  const isOurs = [...input.files.keys()].every(
    (path) => path.startsWith('apps/') || path.startsWith(`${YAML_FOLDER}/`),
  );
  return isOurs && input.files.has('apps/main.ts') ? input.below(YAML_FOLDER) : input;
}

/** Given the output of an earlier run, it goes on from the last step. */
function latestIn(input: Tree): Tree {
  const folders = [...input.files.keys()].map((path) => STEP_FOLDER.exec(path)?.[1]);
  const last = folders.every(Boolean) && folders.sort().at(-1);
  return last ? input.below(last) : input;
}

function schemasWith(paths: readonly string[]): SchemaRegistry {
  const given = readManifestsOrThrow(paths.filter((path) => !isImportsFolder(path))).map(({ object }) => object);
  return paths
    .filter(isImportsFolder)
    .reduce((known, path) => known.withImports(path), SchemaRegistry.standard())
    .with(given);
}

function planned(proposals: readonly Proposal[], start: Tree, report: Report): Step[] {
  return proposals.map(({ planned: sides, ...step }, index) => {
    const before = proposals[index - 1]?.tree ?? start;
    const plan = planBetween(...(sides ?? [before, step.tree]));
    judgePlan(step.name, plan, before, report);
    return { ...step, folder: proposals.length > 1 ? `${index + 1}-${step.name}` : '', plan };
  });
}

/**
 * Works out the commits that take manifests from Crossplane v1 to v2, and checks and plans them. It writes nothing.
 *
 * @throws InputError if a path or the cluster cannot be read, or there is no manifest.
 */
export async function workOutMigration(paths: readonly string[], options: MigrateOptions = {}): Promise<Migration> {
  if (paths.length === 0) throw new InputError('Name the files or folders to migrate.');
  if (!options.namespaced && (options.namespace ?? options.group)) {
    throw new InputError('--namespace and --group are for the hand-over. Add --namespaced.');
  }
  if (options.namespace !== undefined && !follows(DNS_LABEL, options.namespace)) {
    throw new InputError(
      `"${options.namespace}" cannot be the name of a namespace. Use lower-case letters, digits and "-".`,
    );
  }
  const given = readTree(paths);
  const input = options.to ? yamlIn(given) : given;
  const start = latestIn(yamlIn(given));
  const unreadable = start.read.findings.filter(({ severity }) => severity === 'error');
  if (start.manifests.length === 0 && !start.read.skipped.some(({ reason }) => reason === 'template')) {
    requireReadable({
      ...start.read,
      findings: unreadable.map((each) => ({ ...each, file: start.shown(each.file ?? '') })),
    });
    throw new InputError(`There is no manifest in ${paths.join(', ')}. Name the files or folders that hold your YAML.`);
  }
  const report = new Report(start);
  for (const finding of unreadable)
    report.addFinding({ ...finding, message: `${finding.message} The file is copied as it is.` });
  const schemas = schemasWith(options.with ?? []);
  const exported = [
    ...readManifestsOrThrow(options.export ?? []).map(({ object }) => object),
    ...(options.context === undefined ? [] : await readComposed(options)),
  ];

  const { steps: proposals, compositions } = prepareForV2(start, { schemas, exported, report });
  const latest = (): Tree => proposals.at(-1)?.tree ?? start;
  if (options.namespaced || options.to) proposals.push(...upgrade(latest()));
  if (options.namespaced) proposals.push(...handOver(latest(), { schemas, exported, report }, options));
  const steps = planned(proposals, start, report);
  const result = latest();
  for (const { path, line } of garbledIn(start, result)) {
    report.addAt(path, line, {
      rule: 'not-converted',
      message: 'The file is not in UTF-8, so the result has lost a character of this line.',
      fix: 'Save it as UTF-8, and run migrate again.',
    });
  }
  const { check, isClean } = checkResult(start, result, options.with);
  const { findings } = report;
  const complete = isClean && !hasErrors(findings);
  return { input, start, steps, result, compositions, upgradePath: upgradePath(), findings, check, complete };
}
