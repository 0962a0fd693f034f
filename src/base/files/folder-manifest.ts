import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../errors';
import { isRecord, type JsonRecord } from '../manifest/object';

const FORMAT = 1;

/** The record of which files in a folder are ours, with whatever else its writer keeps there. */
export interface FolderManifest extends JsonRecord {
  readonly format: number;
  readonly files: readonly string[];
}

/** Text as written, whatever line ends Git gave it at checkout. */
export function readCheckedOut(file: string): string {
  return new TextDecoder().decode(readFileSync(file)).replaceAll('\r\n', '\n');
}

/** Whether a path stays inside its folder, on POSIX and on Windows. */
export function isInnerPath(path: string): boolean {
  return path.split('/').every((part) => /^[^\\:\0]+$/.test(part) && !['.', '..', '.git'].includes(part));
}

export function formatManifest(header: JsonRecord, files: Iterable<string>): string {
  return `${JSON.stringify({ format: FORMAT, ...header, files: [...new Set(files)].sort() }, undefined, 2)}\n`;
}

/** The manifest in a folder, or undefined where there is none. */
export function readFolderManifest(folder: string, name: string): FolderManifest | undefined {
  const file = join(folder, name);
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (!stats) return undefined;
  const damaged = (cause: string): InputError =>
    new InputError(
      `${file} ${cause}, so crosswave cannot tell which files are its own. ` +
        'Restore it from Git; after a merge conflict, keep the lines of both sides.',
    );
  if (!stats.isFile()) throw damaged('is not a plain file');

  let manifest: unknown;
  try {
    manifest = JSON.parse(readCheckedOut(file));
  } catch {
    throw damaged('is not valid JSON');
  }
  if (!isRecord(manifest) || typeof manifest.format !== 'number') throw damaged('has no format number');
  if (manifest.format > FORMAT) {
    throw new InputError(`${file} has format ${manifest.format}, from a newer crosswave. Upgrade crosswave.`);
  }
  if (!Array.isArray(manifest.files)) throw damaged('has no list of files');
  const stray: unknown = manifest.files.find((path) => typeof path !== 'string' || !isInnerPath(path));
  if (stray !== undefined) throw damaged(`lists ${JSON.stringify(stray)}, which is not a path inside its folder`);
  return manifest as FolderManifest;
}
