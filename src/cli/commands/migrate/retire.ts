import {
  type Leftover,
  type Placed,
  planClusterRetirement,
  planRetirement,
  type Retirement,
  type StaticKey,
} from '../../../analysis/migrate/retire';
import { InputError } from '../../../base/errors';
import { describeRef, type ObjectRef } from '../../../base/manifest/object';
import { count, printable } from '../../../base/text';
import type { ExitCode } from '../../command';
import { colors, printJson } from '../../print';
import type { Options } from './run';

const MOST_NAMED = 8;
const KEY_NAMES = { aws: 'AWS access key', gcp: 'Google service account key', azure: 'Azure client secret of' };

function some(label: string, objects: readonly ObjectRef[]): string[] {
  const more = objects.length > MOST_NAMED ? ` and ${objects.length - MOST_NAMED} more` : '';
  return objects.length > 0 ? [`${label}: ${objects.slice(0, MOST_NAMED).map(describeRef).join(', ')}${more}`] : [];
}

function describe({ object, file, line }: Placed): string {
  return describeRef(object) + (file ? ` (${[file, line].filter(Boolean).join(':')})` : '');
}

function linesOfLeftover(leftover: Leftover): string[] {
  const { why, usedBy, neededBy } = leftover;
  return [
    describe(leftover),
    why,
    ...some('used by', usedBy),
    ...some('stays until these no longer need it', neededBy),
  ];
}

function linesOfKey({ cloud, id, heldBy, inFiles, usedBy, neededBy, revoke }: StaticKey): string[] {
  return [
    `${KEY_NAMES[cloud]} ${id ?? '(id out of sight)'} in ${describe(heldBy)}`,
    ...(inFiles ? ['Whoever can read these files, or their history, has this key.'] : []),
    ...some('used by', usedBy),
    ...some('do not revoke it until these have workload identity', neededBy),
    ...revoke.map((command) => `revoke: ${command}`),
  ];
}

function printSection(title: string, entries: readonly (readonly string[])[]): void {
  if (entries.length === 0) return;
  console.log(`${colors.bold(title)}\n`);
  for (const lines of entries) console.log(`  ${lines.map(printable).join('\n    ')}\n`);
}

function printRetirement({ leftovers, keys, order, unread }: Retirement): void {
  printSection('Left of the old install', leftovers.map(linesOfLeftover));
  printSection('Static keys', keys.map(linesOfKey));
  printSection(
    'Order of removal',
    order.map(({ does, commands }, index) => [`${index + 1}. ${does}`, ...commands]),
  );
  printSection(
    'Not read',
    unread.map((each) => [each]),
  );
  if (unread.length > 0)
    console.log(colors.red('What was not read may still need what is listed. Mend that before you remove anything.'));
  if (order.length > 0)
    console.log('Take each object out of Git first, or it is synced back. Migrate what you want to keep.');
  console.log(
    `Found ${count(leftovers.length, 'old object')} and ${count(keys.length, 'static key')}. Nothing was deleted.`,
  );
}

export async function retire(paths: readonly string[], options: Options): Promise<ExitCode> {
  const { context } = options;
  const other = (['out', 'namespaced', 'namespace', 'group', 'export', 'with', 'to'] as const).find(
    (flag) => options[flag],
  );
  if (other) throw new InputError(`--retire only lists, and converts nothing. Leave out either it or --${other}.`);
  if (paths.length > 0 === (context !== undefined))
    throw new InputError('--retire reads files or a cluster. Name either the paths or a --context.');
  const retirement = context === undefined ? planRetirement(paths) : await planClusterRetirement({ context });
  if (options.format === 'json') printJson(retirement);
  else printRetirement(retirement);
  return retirement.unread.length > 0 ? 1 : 0;
}
