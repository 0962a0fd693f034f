import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { InputError, messageOf } from '../../../base/errors';
import type { Migration } from '../types';
import type { TreeFile } from './tree';

/** Every file of the output, by its path below the output folder. */
export function outputOf({ input, steps }: Migration): Map<string, TreeFile> {
  if (steps.length === 0) return new Map(input.files);
  return new Map(
    steps.flatMap(({ folder, tree }) =>
      [...tree.files].map(([path, file]) => [folder ? `${folder}/${path}` : path, file] as const),
    ),
  );
}

/** So that nothing is ever overwritten, least of all the input. */
export function requireEmpty(folder: string): void {
  if (!existsSync(folder) || (statSync(folder).isDirectory() && readdirSync(folder).length === 0)) return;
  throw new InputError(`${folder} is there already, and migrate overwrites nothing. Give --out a new or empty folder.`);
}

/** Writes all the files or none. */
export function writeFolder(folder: string, files: ReadonlyMap<string, TreeFile>): void {
  requireEmpty(folder);
  const target = resolve(folder);
  let scratch: string | undefined;
  try {
    mkdirSync(dirname(target), { recursive: true });
    scratch = mkdtempSync(join(dirname(target), '.crosswave-'));
    const top = join(scratch, 'out');
    mkdirSync(top);
    for (const [path, { original, text = '', mode }] of files) {
      mkdirSync(dirname(join(top, path)), { recursive: true });
      if (original) copyFileSync(original, join(top, path));
      else writeFileSync(join(top, path), text, { mode });
    }
    if (existsSync(target)) rmdirSync(target);
    renameSync(top, target);
  } catch (error) {
    throw new InputError(`Could not write ${folder}, and wrote nothing: ${messageOf(error)}`, { cause: error });
  } finally {
    if (scratch) rmSync(scratch, { recursive: true, force: true });
  }
}
