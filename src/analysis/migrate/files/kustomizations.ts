import { posix } from 'node:path';
import { type JsonRecord, listAt, recordAt } from '../../../base/manifest/object';
import { append } from '../../gitops/collections';
import type { Tree } from './tree';

const LISTS = ['resources', 'bases'];

export interface Kustomization {
  readonly file: string;
  readonly listed: readonly string[];
  /** Its fields that do more than list files. */
  readonly changes: JsonRecord;
}

export function kustomizationsIn(tree: Tree): Kustomization[] {
  return tree.read.skipped
    .filter(({ reason }) => reason === 'kustomization')
    .map(({ file, documents }) => {
      const fields = recordAt(documents[0]?.value);
      const changes = Object.entries(fields).filter(
        ([key]) => !['apiVersion', 'kind', 'metadata', ...LISTS].includes(key),
      );
      const listed = LISTS.flatMap((key) => listAt(fields, key)).map((path) =>
        posix.join(posix.dirname(file), String(path), '.'),
      );
      return { file, listed, changes: Object.fromEntries(changes) };
    });
}

/** By file, the kustomizations that include it, directly or as an overlay. */
export function kustomizationsByFile(tree: Tree): Map<string, Kustomization[]> {
  const all = kustomizationsIn(tree);
  const byFolder = new Map(all.map((each) => [posix.dirname(each.file), each]));
  const byFile = new Map<string, Kustomization[]>();
  for (const top of all) {
    const reached = new Set(top.listed);
    for (const path of reached) {
      append(byFile, path, top);
      for (const inner of byFolder.get(path)?.listed ?? []) reached.add(inner);
    }
  }
  return byFile;
}
