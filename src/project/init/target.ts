import { lstatSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError, messageOf } from '../../base/errors';
import { readCheckedOut } from '../../base/files/folder-manifest';
import { isRecord } from '../../base/manifest/object';
import { PEERS } from '../toolchain';

/** What `npm install crosswave` leaves in an empty folder. The new package.json says all that this one does. */
function holdsOnlyOurInstall(folder: string): boolean {
  let manifest: unknown;
  try {
    manifest = JSON.parse(readCheckedOut(join(folder, 'package.json')));
  } catch {
    return false;
  }
  if (!isRecord(manifest) || !lstatSync(join(folder, 'package.json')).isFile()) return false;
  const { dependencies, devDependencies, ...rest } = manifest;
  const names = [dependencies, devDependencies].flatMap((ranges) => Object.keys(ranges ?? {}));
  const isOurs = (name: string): boolean => name === 'crosswave' || Object.hasOwn(PEERS, name);
  return Object.keys(rest).length === 0 && names.includes('crosswave') && names.every(isOurs);
}

/** A link that leads nowhere counts, and so does a file where the path needs a folder. */
export function isTaken(path: string): boolean {
  try {
    lstatSync(path);
    return true;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ENOTDIR';
  }
}

export function nearestFolder(path: string): string {
  if (!isTaken(path)) return nearestFolder(dirname(path));
  try {
    if (statSync(path).isDirectory()) return path;
  } catch {
    // Reported below.
  }
  throw new InputError(`${path} is not a folder. Name a new folder or an empty one.`);
}

export function requireFree(folder: string, paths: readonly string[]): void {
  const spared = holdsOnlyOurInstall(folder) ? ['package.json', 'package-lock.json'] : [];
  const taken = [...new Set(paths)].filter((path) => !spared.includes(path) && isTaken(join(folder, path)));
  if (taken.length === 0) return;
  throw new InputError(
    `${folder} already has ${taken.sort().join(', ')}, and init never overwrites. Nothing was written. ` +
      'Move them away, or name a new folder, as in "crosswave init platform".',
  );
}

/** Writes all the files or none. */
export function writeAll(folder: string, files: Readonly<Record<string, string | Buffer>>): void {
  const { 'package.json': manifest = '', ...others } = files;
  const made: string[] = [];
  try {
    for (const [path, content] of Object.entries(others)) {
      const file = join(folder, path);
      const firstFolder = mkdirSync(dirname(file), { recursive: true });
      if (firstFolder) made.push(firstFolder);
      if (!isTaken(file)) made.push(file);
      writeFileSync(file, content, { flag: 'wx' });
    }
    // Last, because it is the one file that may replace another.
    writeFileSync(join(folder, 'package.json'), manifest, { flag: holdsOnlyOurInstall(folder) ? 'w' : 'wx' });
  } catch (error) {
    for (const path of made) rmSync(path, { recursive: true, force: true });
    throw new InputError(`Could not write the project, and left nothing behind: ${messageOf(error)}`, { cause: error });
  }
}
