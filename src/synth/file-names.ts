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
  const copies = new Map<string, number>();
  return named.map(({ object, stem }) => {
    if (uses.get(stem) === 1) return `${stem}.yaml`;
    const hashed = `${stem}_${sha256(identityOf(object)).slice(0, 8)}`;
    // An object that is defined twice is an error, which finds each construct by its file.
    const copy = (copies.get(hashed) ?? 0) + 1;
    copies.set(hashed, copy);
    return copy === 1 ? `${hashed}.yaml` : `${hashed}_${copy}.yaml`;
  });
}
