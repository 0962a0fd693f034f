import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, messageOf } from '../../base/errors';
import type { KindSummary, Schema, SchemaFile, SchemaIndex } from '../../base/manifest/kind-schema';
import { isRecord } from '../../base/manifest/object';
import type { DefinedKind } from './definition';

/** A kind whose schemas are read when they are first needed. */
export interface LazyKind {
  readonly summary: KindSummary;
  readonly load: () => DefinedKind;
}

/** `kinds.json` of imports/kubernetes. `types` names the entry of `types.json` for each version. */
export type BuiltInIndex = readonly (KindSummary & { readonly types: Readonly<Record<string, string>> })[];

/** The package's own imports folder, which has the same place beside src/ and lib/src/. */
export const OWN_IMPORTS = join(__dirname, '../../../imports');

function readJson(path: string): unknown {
  try {
    return JSON.parse(readFileSync(path, 'utf8'));
  } catch (error) {
    throw new InputError(`Cannot read the schemas in ${path}: ${messageOf(error)}. Run "crosswave import" again.`);
  }
}

export function importedKinds(folder: string): LazyKind[] {
  const path = join(folder, 'schemas/index.json');
  const index = readJson(path) as SchemaIndex | null;
  if (index?.format !== 1) {
    throw new InputError(`${path} was written by another version of crosswave. Run "crosswave import" again.`);
  }
  return index.kinds.map(({ file, ...summary }) => ({
    summary,
    load: () => ({ ...summary, origin: 'import', schemas: readJson(join(folder, 'schemas', file)) as SchemaFile }),
  }));
}

export function builtInKinds(): LazyKind[] {
  let types: Record<string, unknown> | undefined;
  const resolved = new Map<string, unknown>();
  const typeNamed = (name: string): unknown => {
    types ??= readJson(join(OWN_IMPORTS, 'kubernetes/types.json')) as Record<string, unknown>;
    if (!resolved.has(name)) resolved.set(name, resolve(types[name]));
    return resolved.get(name);
  };
  const resolve = (value: unknown): unknown => {
    if (!isRecord(value)) return value;
    if (typeof value.$ref === 'string') return typeNamed(value.$ref);
    return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, resolve(member)]));
  };
  const index = readJson(join(OWN_IMPORTS, 'kubernetes/kinds.json')) as BuiltInIndex;
  return index.map(({ types: names, ...summary }) => ({
    summary,
    load: () => {
      const schemas = Object.entries(names).map(([version, name]) => [version, typeNamed(name) as Schema] as const);
      return { ...summary, origin: 'built-in', schemas: Object.fromEntries(schemas) };
    },
  }));
}
