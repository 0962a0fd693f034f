import { InputError } from '../../../base/errors';
import { type Finding, type FindingsError, summarizeFindings } from '../../../base/manifest/finding';
import { count } from '../../../base/text';
import { startSession } from '../../../synth/session';
import type { OnSynthProgress, SynthResult } from '../../../synth/synthesize';
import type { ExitCode } from '../../command';
import { printFindings, printJson, progress } from '../../print';
import { loadApp } from './load-app';
import { requireOneCdk8s } from './one-cdk8s';
import { isWatchedRun, reportModules } from './watched-run';
import type * as Watch from './watch';

export interface SynthFlags {
  readonly app: string;
  readonly out?: string;
  readonly cluster?: string[];
  readonly check?: boolean;
  readonly watch?: boolean;
  readonly format: 'text' | 'json';
}

const MOST_FILES_LISTED = 20;
const STALE = { create: 'missing', update: 'differs', remove: 'left over' };

function printResult({ outdir, clusters, changes, findings }: SynthResult, check: boolean): void {
  printFindings(findings);
  const subject = `${outdir} (${count(clusters.length, 'cluster')})`;
  if (changes.length === 0) return console.log(`${subject} is up to date.`);
  if (check) {
    for (const { file, action } of changes.slice(0, MOST_FILES_LISTED)) console.log(`${STALE[action]}: ${file}`);
    if (changes.length > MOST_FILES_LISTED) console.log(`and ${changes.length - MOST_FILES_LISTED} more`);
    return console.log(`${subject} is stale. Run synth and commit the result.`);
  }
  const counts = ['create', 'update', 'remove'].flatMap((action) => {
    const amount = changes.filter((change) => change.action === action).length;
    return amount > 0 ? [`${count(amount, 'file')} ${action}d`] : [];
  });
  console.log(`Wrote ${subject}: ${counts.join(', ')}.`);
}

function printRefusal(findings: readonly Finding[], { format }: SynthFlags): void {
  if (format === 'json') return printJson({ findings });
  printFindings(findings);
  console.log(`${summarizeFindings(findings)}. Nothing was written.`);
}

async function runOnce(flags: SynthFlags): Promise<ExitCode> {
  const results: SynthResult[] = [];
  const check = flags.check ?? false;
  const options = { outdir: flags.out, clusters: flags.cluster, check: flags.check };
  const show = progress('Clusters');
  const onProgress: OnSynthProgress = (done, total, stage) => {
    // The last moment at which the program has loaded all that it needs, and nothing is written.
    if (stage === 'Laying out' && done === total) requireOneCdk8s();
    show(done, total, `${stage} clusters`);
  };
  startSession({ options, results, onProgress });
  try {
    await reportModules((onImport) => loadApp(flags.app, onImport));
  } catch (error) {
    if (!(error instanceof Error) || error.name !== 'FindingsError') throw error;
    printRefusal((error as FindingsError).findings, flags);
    return 1;
  }
  if (results.length === 0) throw new InputError(`${flags.app} never called platform.synth(). End it with that call.`);

  const changes = results.flatMap((result) => result.changes);
  if (flags.format === 'json') {
    const clusters = results.flatMap((result) => result.clusters);
    printJson({ findings: results.flatMap((result) => result.findings), clusters, changes });
  } else {
    for (const result of results) printResult(result, check);
  }
  return check && changes.length > 0 ? 1 : 0;
}

export function run(flags: SynthFlags): Promise<ExitCode> {
  return flags.watch && !isWatchedRun() ? (require('./watch') as typeof Watch).watch(flags.app) : runOnce(flags);
}
