import { type Dirent, lstatSync, readdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Finding } from '../manifest/finding';
import type { JsonRecord } from '../manifest/object';
import { formatManifest, isInnerPath, readCheckedOut, readFolderManifest } from './folder-manifest';

/** What a folder should hold. Other people's files may stand beside ours. */
export interface OwnedFolder {
  readonly path: string;
  readonly manifestName: string;
  /** Kept in the manifest, beside the format and the list of files. */
  readonly header: JsonRecord;
  /** Text by POSIX path. With no files, the manifest goes too. */
  readonly files: ReadonlyMap<string, string>;
}

/** How a folder differs from what it should hold. Paths are relative to it. `applyPlans` carries it out. */
export interface FolderPlan {
  readonly folder: OwnedFolder;
  readonly created: readonly string[];
  readonly changed: readonly string[];
  readonly removed: readonly string[];
  readonly previouslyOwned: readonly string[];
  /** Whether the manifest differs, or a killed run left its traces. */
  readonly manifestStale: boolean;
  /** What stands in the way. A plan with conflicts must not be applied. */
  readonly conflicts: readonly Finding[];
}

/** Where replaced files wait until the whole run has worked. */
export const UNDO_FOLDER = '.crosswave-undo';

export function isStale({ created, changed, removed, manifestStale }: FolderPlan): boolean {
  return manifestStale || created.length + changed.length + removed.length > 0;
}

type Found = 'absent' | 'file' | { readonly obstacle: string };

/** Looks paths up without following a link, reading each directory once. */
function finder(root: string): (path: string) => Found {
  type Listing = ReadonlyMap<string, Dirent> | { readonly obstacle: string };
  const listings = new Map<string, Listing>();

  const read = (directory: string): Listing => {
    const parent = directory === '.' ? undefined : list(posix.dirname(directory));
    if (parent && 'obstacle' in parent) return parent;
    const entry = parent ? parent.get(posix.basename(directory)) : lstatSync(root, { throwIfNoEntry: false });
    if (!entry) return new Map();
    if (!entry.isDirectory()) return { obstacle: directory };
    return new Map(readdirSync(join(root, directory), { withFileTypes: true }).map((child) => [child.name, child]));
  };
  const list = (directory: string): Listing => {
    const listing = listings.get(directory) ?? read(directory);
    listings.set(directory, listing);
    return listing;
  };

  return (path) => {
    const listing = list(posix.dirname(path));
    if ('obstacle' in listing) return listing;
    const entry = listing.get(posix.basename(path));
    if (!entry) return 'absent';
    return entry.isFile() ? 'file' : { obstacle: path };
  };
}

function obstacleFinding(file: string): Finding {
  return {
    rule: 'output/in-the-way',
    severity: 'error',
    file,
    message: 'This is a link, or not the kind of entry that crosswave writes here. Links are never followed.',
    fix: 'Move it out of the way.',
  };
}

function foreignFinding(file: string): Finding {
  return {
    rule: 'output/not-ours',
    severity: 'error',
    file,
    message: 'crosswave needs this path, but did not write the file that is there, and will not overwrite it.',
    fix: 'Move or delete the file.',
  };
}

/** Compares a folder with what it should hold. It only reads. */
export function planFolder(folder: OwnedFolder): FolderPlan {
  const { path: root, manifestName, header, files } = folder;
  const find = finder(root);
  const manifest = find(manifestName);
  const previouslyOwned = manifest === 'file' ? (readFolderManifest(root, manifestName)?.files ?? []) : [];
  const owned = new Set(previouslyOwned);

  const created: string[] = [];
  const changed: string[] = [];
  const foreign: string[] = [];
  const obstacles = new Set(typeof manifest === 'object' ? [manifest.obstacle] : []);
  for (const [path, text] of files) {
    if (!isInnerPath(path)) throw new Error(`"${path}" would leave ${root}.`);
    const found = find(path);
    if (found === 'absent') created.push(path);
    else if (found !== 'file') obstacles.add(found.obstacle);
    else if (readCheckedOut(join(root, path)) !== text) (owned.has(path) ? changed : foreign).push(path);
  }

  const manifestText = manifest === 'file' ? readCheckedOut(join(root, manifestName)) : undefined;
  const wantedManifest = files.size > 0 ? formatManifest(header, files.keys()) : undefined;
  return {
    folder,
    created,
    changed,
    // A link that took the place of a stale file is somebody else's, and stays.
    removed: [...owned].filter((path) => !files.has(path) && find(path) === 'file'),
    previouslyOwned,
    manifestStale: manifestText !== wantedManifest || find(UNDO_FOLDER) !== 'absent',
    conflicts: [
      ...[...obstacles].map((path) => obstacleFinding(join(root, path))),
      ...foreign.map((path) => foreignFinding(join(root, path))),
    ],
  };
}
