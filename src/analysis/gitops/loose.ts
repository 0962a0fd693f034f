import { identityOf } from '../../base/manifest/object';
import type { Manifest } from '../../base/manifest/read';
import { groupBy } from './collections';

interface Entry {
  readonly manifest: Manifest;
  readonly segments: readonly string[];
  readonly identity?: string;
}

interface Split {
  readonly shared: readonly Entry[];
  readonly apart: readonly (readonly Entry[])[];
}

/** The files and folders that define an object which a sibling defines too. */
function rivalsAmong(children: Iterable<readonly Entry[]>): Set<readonly Entry[]> {
  const owners = new Map<string, readonly Entry[]>();
  const rivals = new Set<readonly Entry[]>();
  for (const child of children) {
    for (const { identity } of child) {
      if (identity === undefined) continue;
      const owner = owners.get(identity);
      if (!owner) owners.set(identity, child);
      else if (owner !== child) rivals.add(owner).add(child);
    }
  }
  return rivals;
}

function split(entries: readonly Entry[], depth: number): Split {
  const file = entries[0]?.manifest.file;
  if (entries.every(({ manifest }) => manifest.file === file)) return { shared: entries, apart: [] };
  if (entries.every(({ segments }) => segments.length <= depth)) return { shared: entries, apart: [] };
  const children = [...groupBy(entries, ({ segments }) => segments[depth]).values()];
  const rivals = children.length > 1 ? rivalsAmong(children) : new Set();
  const parts = children.map((child) => ({ isRival: rivals.has(child), ...split(child, depth + 1) }));
  return {
    shared: parts.flatMap(({ isRival, shared }) => (isRival ? [] : shared)),
    apart: parts.flatMap(({ isRival, shared, apart }) => (isRival ? [shared, ...apart] : apart)),
  };
}

/**
 * Groups manifests that nothing in sight deploys. They stay together, except that files or folders which define the
 * same object are alternatives, or are meant for different clusters.
 */
export function looseGroups(manifests: readonly Manifest[]): Manifest[][] {
  const entries = manifests.map((manifest) => ({
    manifest,
    segments: (manifest.file ?? '').split('/'),
    identity: manifest.object.metadata?.name === undefined ? undefined : identityOf(manifest.object),
  }));
  const { shared, apart } = split(entries, 0);
  return [shared, ...apart].filter((group) => group.length > 0).map((group) => group.map(({ manifest }) => manifest));
}
