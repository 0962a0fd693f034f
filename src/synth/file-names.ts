import { identityOf, type KubeObject } from '../base/manifest/object';
import { shorten } from '../base/names';
import { sha256 } from '../base/text';

/** Leaves room for the folders within the 260 characters that Windows allows a path. */
const LONGEST_STEM = 100;

function stemOf({ kind, metadata }: KubeObject): string {
  const parts = [kind, metadata?.namespace, metadata?.name].filter(Boolean).map((part) =>
    String(part)
      .toLowerCase()
      .replace(/[^a-z0-9.-]/g, '-'),
  );
  return shorten(parts.join('_'), LONGEST_STEM);
}

/** A file name for each object of one folder. Objects that would share one are told apart by a hash. */
export function fileNames(objects: readonly KubeObject[]): string[] {
  const named = objects.map((object) => ({ object, stem: stemOf(object) }));
  const uses = new Map<string, number>();
  for (const { stem } of named) uses.set(stem, (uses.get(stem) ?? 0) + 1);
  return named.map(({ object, stem }) =>
    uses.get(stem) === 1 ? `${stem}.yaml` : `${stem}_${sha256(identityOf(object)).slice(0, 8)}.yaml`,
  );
}
