import { join } from 'node:path';
import { isKubeObject, listAt } from '../../base/manifest/object';
import { type Manifest, manifestOf } from '../../base/manifest/read';
import { compareText } from '../../base/text';
import { namesIn } from './definitions';
import { keyOf, readStoredJson } from './stored-schemas';

/** Standard input cannot be read twice, so the definitions that came that way are kept in this file. */
const PIPED_FILE = 'stdin.json';

/** The definitions that were piped in before, as `fresh` ones add to them or take their place. */
export function withPipedBefore(fresh: readonly Manifest[], out: string): Manifest[] {
  const file = join(out, PIPED_FILE);
  const before = listAt(readStoredJson(file), 'items').filter(isKubeObject);
  const all = [...before.map((object) => manifestOf(object, file)), ...fresh];
  const named = all.map(
    (manifest) => [`${namesIn(manifest.object).map(keyOf)[0]}/${manifest.object.kind}`, manifest] as const,
  );
  return [...new Map(named)].sort(([a], [b]) => compareText(a, b)).map(([, manifest]) => manifest);
}

/** The file to keep, if any, without the status and the bookkeeping that `kubectl get` adds. */
export function pipedFile(definitions: readonly Manifest[]): [string, string][] {
  const items = definitions.map(({ object: { apiVersion, kind, metadata, spec } }) => {
    return { apiVersion, kind, metadata: { name: metadata?.name }, spec };
  });
  return items.length > 0 ? [[PIPED_FILE, `${JSON.stringify({ apiVersion: 'v1', kind: 'List', items })}\n`]] : [];
}
