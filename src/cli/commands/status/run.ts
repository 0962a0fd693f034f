import { isAllWell, status, statusTree } from '../../../analysis/live/status';
import type { ExitCode } from '../../command';
import { type LiveFlags, liveOptionsOf } from '../../live-options';
import { printJson } from '../../print';
import { statusText, treeText } from './text';

export interface Options extends LiveFlags {
  readonly cluster?: string;
  readonly namespace?: string;
  readonly allNamespaces?: boolean;
  readonly format: 'text' | 'json';
}

export async function run(target: string | undefined, flags: Options): Promise<ExitCode> {
  const { cluster, namespace, allNamespaces, format } = flags;
  const options = { ...liveOptionsOf(flags), cluster, namespace, allNamespaces };
  const result = target === undefined ? await status(options) : await statusTree(target, options);
  if (format === 'json') printJson(result);
  else console.log('tree' in result ? treeText(result, Date.now()) : statusText(result, Date.now()));
  return isAllWell('tree' in result ? { ready: result.tree.ready === true, findings: result.findings } : result)
    ? 0
    : 1;
}
