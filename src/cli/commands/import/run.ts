import { posix } from 'node:path';
import { FindingsError, hasErrors } from '../../../base/manifest/finding';
import { count } from '../../../base/text';
import { type ImportOptions, type ImportResult, importTypes } from '../../../codegen/import/import-types';
import type { ExitCode } from '../../command';
import { printFindings, printJson, progress } from '../../print';

export interface Flags extends Pick<ImportOptions, 'package' | 'docs' | 'forget' | 'prune' | 'check'> {
  readonly out: string;
  readonly group?: readonly string[];
  readonly kind?: readonly string[];
  readonly context?: string;
  readonly timeout?: number;
  readonly format: 'text' | 'json';
}

const MOST_FILES_LISTED = 20;

function printStaleness({ stale, files }: ImportResult, out: string): void {
  const labelled = { missing: files.created, differs: files.changed, 'left over': files.removed };
  const lines = Object.entries(labelled).flatMap(([label, paths]) =>
    paths.map((path) => `${label}: ${posix.join(out, path)}`),
  );
  for (const line of lines.slice(0, MOST_FILES_LISTED)) console.log(line);
  if (lines.length > MOST_FILES_LISTED) console.log(`and ${lines.length - MOST_FILES_LISTED} more`);
  console.log(stale ? `${out} is stale. Run the same command without --check.` : `${out} is up to date.`);
}

function printSummary({ kinds, files }: ImportResult, out: string): void {
  const modules = count(new Set(kinds.map(({ group }) => group)).size, 'module');
  const written = count(files.created.length + files.changed.length, 'file');
  console.log(
    `${out} has ${count(kinds.length, 'kind')} in ${modules}: ${written} written, ${files.removed.length} removed.`,
  );
}

export async function run(sources: readonly string[], flags: Flags): Promise<ExitCode> {
  const show = { read: progress('Reading'), generate: progress('Generating') };
  let result: ImportResult;
  try {
    result = await importTypes({
      ...flags,
      sources: flags.context ? [...sources, `cluster:${flags.context}`] : sources,
      groups: flags.group,
      kinds: flags.kind,
      timeoutSeconds: flags.timeout,
      onProgress: (stage, done, total) => show[stage](done, total),
    });
  } catch (error) {
    if (!(error instanceof FindingsError)) throw error;
    if (flags.format === 'json') printJson({ findings: error.findings });
    else printFindings(error.findings);
    return 1;
  }
  if (flags.format === 'json') printJson(result);
  else {
    printFindings(result.findings);
    (flags.check ? printStaleness : printSummary)(result, flags.out);
  }
  return hasErrors(result.findings) || (flags.check && result.stale) ? 1 : 0;
}
