import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { InputError, messageOf } from '../../../base/errors';
import { MAX_FILE_BYTES } from '../../../base/manifest/file-source';

export const CLUSTER_MARKER = '.crosswave.json';

/** The files of the clusters that are the same on both sides, by their folder with its slash. */
export type Untouched = ReadonlyMap<string, readonly string[]>;

/** With its slash. Empty for a file at the top. */
export const topFolderOf = (path: string): string => path.slice(0, path.indexOf('/') + 1);

/** One side of a plan. Paths start at the top of its folder. */
export interface Version {
  /** What to put before a path in a message. */
  readonly label: string;
  readonly paths: readonly string[];
  /** Git's id for the content of a file, where that is known without reading it. */
  blobOf?(path: string): string | undefined;
  read(paths: readonly string[]): Buffer[];
}

export const NOTHING: Version = { label: '', paths: [], read: () => [] };

const IGNORED_FOLDERS = new Set(['.git', '.terraform', 'node_modules']);

export function isIgnored(path: string): boolean {
  return path.split('/').some((name) => IGNORED_FOLDERS.has(name));
}

export function blobId(content: Buffer, length: number): string {
  const hash = createHash(length > 40 ? 'sha256' : 'sha1');
  return hash.update(`blob ${content.length}\0`).update(content).digest('hex');
}

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** Unlike `filesOnDisk`, this lists a folder under each link to it, since Argo CD syncs each of those paths. */
function list(root: string, untouched: Untouched): string[] {
  const paths: string[] = [];
  const visit = (prefix: string, followed: readonly string[]): void => {
    for (const entry of readdirSync(`${root}/${prefix}`, { withFileTypes: true })) {
      const path = prefix + entry.name;
      const isLink = entry.isSymbolicLink();
      const target = isLink ? statSync(`${root}/${path}`, { throwIfNoEntry: false }) : entry;
      if (target?.isFile()) paths.push(path);
      if (!target?.isDirectory() || IGNORED_FOLDERS.has(entry.name) || untouched.has(`${path}/`)) continue;
      const real = isLink ? [realpathSync(`${root}/${path}`)] : [];
      if (!real.some((folder) => followed.includes(folder))) visit(`${path}/`, [...followed, ...real]);
    }
  };
  visit('', [realpathSync(root)]);
  return paths;
}

export function tooLarge(file: string): InputError {
  return new InputError(`${file} is larger than 64 MiB. Split it, or move it out of the folder.`);
}

export function requireHead(folder: string): void {
  if (isFolder(folder)) return;
  throw new InputError(`There is no folder ${folder}. Run "crosswave synth", or name the folder with --head.`);
}

/** It does not list the `untouched` clusters, and can still read their files. */
export function folderVersion(folder: string, untouched: Untouched = new Map()): Version {
  const attempt = <T>(work: () => T): T => {
    try {
      return work();
    } catch (error) {
      throw error instanceof InputError ? error : new InputError(`Cannot read ${folder}: ${messageOf(error)}`);
    }
  };
  const label = `${folder.replace(/\/+$/, '')}/`;
  const readOne = (path: string): Buffer => {
    const content = readFileSync(label + path);
    if (content.length > MAX_FILE_BYTES) throw tooLarge(label + path);
    return content;
  };
  return {
    label,
    paths: attempt(() => list(folder, untouched)),
    read: (paths) => attempt(() => paths.map(readOne)),
  };
}
