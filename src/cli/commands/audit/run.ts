import { audit, auditCluster, type AuditResult } from '../../../analysis/audit';
import { InputError } from '../../../base/errors';
import type { ExitCode } from '../../command';
import { printJson } from '../../print';
import { asMarkdown } from './markdown';
import { asTable } from './table';

export interface Options {
  readonly with?: readonly string[];
  readonly context?: string;
  readonly format: 'text' | 'json' | 'markdown';
}

async function resultOf(paths: readonly string[], options: Options): Promise<AuditResult> {
  const { context } = options;
  if (context === undefined) return audit(paths.length > 0 ? paths : ['dist'], { with: options.with });
  if (paths.length > 0 || options.with) {
    throw new InputError('--context reads a cluster and no manifests. Leave out either it, or the paths and --with.');
  }
  return auditCluster({ context });
}

export async function run(paths: readonly string[], options: Options): Promise<ExitCode> {
  const result = await resultOf(paths, options);
  if (options.format === 'json') printJson(result);
  else console.log(options.format === 'markdown' ? asMarkdown(result) : asTable(result));
  return 0;
}
