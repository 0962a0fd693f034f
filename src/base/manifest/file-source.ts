import { readdirSync, readFileSync, readSync, realpathSync, type Stats, statSync } from 'node:fs';
import { posix, resolve, sep } from 'node:path';
import { InputError, messageOf } from '../errors';
import { compareText } from '../text';

export const MAX_FILE_BYTES = 64 * 1024 * 1024;
/** The name of standard input in a report. */
export const STDIN = '<stdin>';

/** Files to read manifests from. Paths use `/`. */
export interface FileSource {
  /** Every file, of whatever type, in a stable order. */
  readonly paths: readonly string[];
  /** Files that are read whatever their extension, because the user named them. */
  readonly named?: ReadonlySet<string>;
  /** Also answers for neighbours that `paths` does not list, such as the Chart.yaml above a folder of templates. */
  has(path: string): boolean;
  /** Undefined for a file over {@link MAX_FILE_BYTES}. */
  read(path: string): string | undefined;
}

export function withinSizeLimit(text: string): string | undefined {
  return text.length > MAX_FILE_BYTES / 3 && Buffer.byteLength(text) > MAX_FILE_BYTES ? undefined : text;
}

export function filesInMemory(files: ReadonlyMap<string, string>): FileSource {
  return {
    paths: [...files.keys()].sort(compareText),
    has: (path) => files.has(path),
    read: (path) => withinSizeLimit(files.get(path) ?? ''),
  };
}

function orInputError<T>(path: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    const absent = (error as NodeJS.ErrnoException).code === 'ENOENT';
    const cause = absent ? 'there is no such file or folder. Check the path.' : messageOf(error);
    throw new InputError(`Cannot read ${path}: ${cause}`, { cause: error });
  }
}

/** A pipe has no size to ask for, so it is read up to the limit. */
function readStandardInput(): string | undefined {
  const buffer = Buffer.allocUnsafe(MAX_FILE_BYTES + 1);
  for (let size = 0; size < buffer.length;) {
    try {
      const added = readSync(0, buffer, size, buffer.length - size, null);
      if (added === 0) return buffer.toString('utf8', 0, size);
      size += added;
    } catch (error) {
      // A pipe that does not block has nothing yet: wait for its writer.
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    }
  }
  return undefined;
}

/** Undefined for whatever cannot be reached, such as a link to nowhere. */
function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

const IGNORED_FOLDERS = new Set(['.git', 'node_modules']);

/** `visited` holds real paths, so that neither a link nor a repeated argument lists a folder twice. */
function* walk(folder: string, visited: Set<string>): Generator<string> {
  const real = realpathSync.native(folder);
  if (visited.has(real)) return;
  visited.add(real);
  const entries = orInputError(folder, () => readdirSync(folder, { withFileTypes: true }));
  for (const entry of entries.sort((a, b) => compareText(a.name, b.name))) {
    const path = posix.join(folder, entry.name);
    const target = entry.isSymbolicLink() ? statOf(path) : entry;
    if (target?.isFile()) yield path;
    else if (target?.isDirectory() && !IGNORED_FOLDERS.has(entry.name)) yield* walk(path, visited);
  }
}

/** Files, folders at any depth, and `-` for standard input. Throws `InputError` for a path that does not exist. */
export function filesOnDisk(given: readonly string[]): FileSource {
  const byAbsolutePath = new Map<string, string>();
  const named = new Set<string>();
  const visited = new Set<string>();
  for (const argument of given) {
    const path = argument === '-' ? STDIN : posix.normalize(argument.replaceAll(sep, '/'));
    const isFolder = path !== STDIN && orInputError(argument, () => statSync(argument)).isDirectory();
    if (!isFolder) named.add(path);
    for (const file of isFolder ? walk(path, visited) : [path]) byAbsolutePath.set(resolve(file), file);
  }
  const readFile = (path: string): string | undefined =>
    statSync(path).size > MAX_FILE_BYTES ? undefined : withinSizeLimit(readFileSync(path, 'utf8'));
  return {
    paths: [...byAbsolutePath.values()],
    named,
    has: (path) => statOf(path)?.isFile() ?? false,
    read: (path) => orInputError(path, () => (path === STDIN ? readStandardInput() : readFile(path))),
  };
}
