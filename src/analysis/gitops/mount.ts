import { posix } from 'node:path';
import { oncePerText } from '../../base/memo';
import { type Folders, joinPath, upwardsFrom } from './folders';

/** Ties a repository to the input: its folder `prefix` is the input's `folder`. */
export interface Mount {
  readonly prefix: readonly string[];
  readonly folder: string;
}

export const segmentsOf = oncePerText((path): readonly string[] =>
  posix
    .normalize(path)
    .split('/')
    .filter((segment) => segment !== '' && segment !== '.'),
);

/** Undefined for a path outside the part of the repository that is mounted. */
export function folderAt({ prefix, folder }: Mount, path: string): string | undefined {
  const segments = segmentsOf(path);
  if (prefix.some((segment, index) => segments[index] !== segment)) return undefined;
  return joinPath(folder, ...segments.slice(prefix.length));
}

/**
 * Finds a repository's root from a path in it, and the folder of the file that names the path. The input may start
 * above the root or below it, and may have been copied to a folder of another name.
 */
export function inferMount(path: string, from: string, folders: Folders): Mount | undefined {
  const segments = segmentsOf(path);
  const above = upwardsFrom(from);
  const top = above.indexOf(folders.top);
  // Any repository has a root, so only a file close to the top is believed to mean this one.
  if (segments.length === 0) return top === 0 || top === 1 ? { prefix: [], folder: folders.top } : undefined;

  for (let cut = 0; cut < segments.length; cut++) {
    const rest = segments.slice(cut);
    // One name alone, such as `apps`, matches too easily anywhere but at the top.
    const candidates = cut > 0 && rest.length === 1 ? [folders.top] : above;
    const folder = candidates.find((candidate) => folders.has(joinPath(candidate, ...rest)));
    if (folder !== undefined) return { prefix: segments.slice(0, cut), folder };
  }
  return mountOfAbsentPath(segments, above);
}

/** The path leads nowhere, but two or more of its first names lead towards the file that names it. */
function mountOfAbsentPath(segments: readonly string[], above: readonly string[]): Mount | undefined {
  for (let length = segments.length - 1; length >= 2; length--) {
    const prefix = segments.slice(0, length);
    const folder = above.find((candidate) => `/${candidate}`.endsWith(`/${prefix.join('/')}`));
    if (folder !== undefined) return { prefix, folder };
  }
  return undefined;
}
