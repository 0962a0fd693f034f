import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../base/errors';
import { isInnerPath, readCheckedOut } from '../../base/files/folder-manifest';
import type { KindSummary, SchemaFile, SchemaIndex } from '../../base/manifest/kind-schema';
import type { ImportedKind } from '../types/imported-kind';
import { mapSchemas, withoutDescriptions } from './plain-schema';

const FOLDER = 'schemas';
const INDEX = 'index.json';

/** `Bucket.s3.aws.m.upbound.io`. */
export function keyOf({ kind, group }: Pick<KindSummary, 'group' | 'kind'>): string {
  return `${kind}.${group}`;
}

/** The files under `schemas/`, by their path in the imports folder. */
export function schemaFiles(kinds: readonly ImportedKind[]): [string, string][] {
  const files: [string, string][] = [];
  const entries = kinds.map(({ group, kind, plural, scope, managed, versions, schemas }) => {
    const file = `${group}/${plural}.json`;
    files.push([`${FOLDER}/${file}`, `${JSON.stringify(mapSchemas(schemas, withoutDescriptions))}\n`]);
    return { group, kind, plural, scope, managed, versions, file };
  });
  const index: SchemaIndex = { format: 1, kinds: entries };
  return kinds.length === 0 ? [] : [...files, [`${FOLDER}/${INDEX}`, `${JSON.stringify(index, undefined, 2)}\n`]];
}

/** Undefined where there is no such file. */
export function readStoredJson(file: string): unknown {
  if (!existsSync(file)) return undefined;
  try {
    return JSON.parse(readCheckedOut(file));
  } catch {
    throw new InputError(`${file} is not valid JSON. Restore it from Git.`);
  }
}

export interface StoredKind extends KindSummary {
  readonly schemas: SchemaFile;
}

/** The schemas that the last import wrote. A file is read only when it is asked for. */
export class StoredSchemas {
  private index?: ReadonlyMap<string, SchemaIndex['kinds'][number]>;
  private readonly kinds = new Map<string, StoredKind | undefined>();

  constructor(private readonly out: string) {}

  public get(key: string): StoredKind | undefined {
    if (!this.kinds.has(key)) this.kinds.set(key, this.load(key));
    return this.kinds.get(key);
  }

  private load(key: string): StoredKind | undefined {
    const read = (file: string): unknown => readStoredJson(join(this.out, FOLDER, file));
    this.index ??= new Map((read(INDEX) as SchemaIndex | undefined)?.kinds.map((entry) => [keyOf(entry), entry]));
    const entry = this.index.get(key);
    const schemas = entry && isInnerPath(entry.file) ? (read(entry.file) as SchemaFile | undefined) : undefined;
    return entry && schemas && { ...entry, schemas };
  }
}
