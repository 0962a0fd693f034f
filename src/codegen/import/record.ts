import { join } from 'node:path';
import { InputError } from '../../base/errors';
import { readFolderManifest } from '../../base/files/folder-manifest';
import { isRecord, type JsonRecord, valueAt } from '../../base/manifest/object';
import { formatSource, parseSource } from '../sources/source';
import type { Selection } from './selection';

export const RECORD_FILE = '.crosswave-import.json';

export interface RecordedKind {
  /** The version of the class without a suffix. */
  readonly version: string;
  /** Every version that has a class. */
  readonly versions: readonly string[];
  readonly composite?: true;
  readonly package?: string;
}

/** What an imports folder remembers between runs. */
export interface ImportRecord {
  readonly selections: readonly Selection[];
  readonly docs: boolean;
  /** By `Kind.group`. */
  readonly kinds: ReadonlyMap<string, RecordedKind>;
  /** By group, the types that gave up their name to another. */
  readonly displaced: ReadonlyMap<string, readonly string[]>;
}

/** The record as it is stored. */
interface StoredRecord {
  readonly sources: readonly (Omit<Selection, 'source'> & { readonly source: string })[];
  readonly options: { readonly docs: boolean };
  readonly kinds: Readonly<Record<string, RecordedKind>>;
  readonly displaced?: Readonly<Record<string, readonly string[]>>;
}

type Check = (value: unknown) => boolean;
const isText: Check = (value) => typeof value === 'string';
const optional =
  (check: Check): Check =>
  (value) =>
    value === undefined || check(value);
const listOf =
  (check: Check): Check =>
  (value) =>
    Array.isArray(value) && value.every(check);
const mapOf =
  (check: Check): Check =>
  (value) =>
    isRecord(value) && Object.values(value).every(check);
const having =
  (fields: Record<string, Check>): Check =>
  (value) =>
    isRecord(value) && Object.entries(fields).every(([key, check]) => check(valueAt(value, key)));

const isFilter = having({ groups: optional(listOf(isText)), kinds: optional(listOf(isText)) });
/** People edit this file, to move a version and to settle merge conflicts. */
const CHECKS: Record<keyof StoredRecord, Check> = {
  sources: listOf(having({ source: isText, only: optional(listOf(isFilter)), package: optional(isText) })),
  options: having({ docs: (value) => typeof value === 'boolean' }),
  kinds: mapOf(having({ version: isText, versions: listOf(isText), package: optional(isText) })),
  displaced: optional(mapOf(listOf(isText))),
};

/** An empty record, where nothing has been imported yet. */
export function readRecord(out: string): ImportRecord {
  const manifest = readFolderManifest(out, RECORD_FILE);
  if (!manifest) return { selections: [], docs: true, kinds: new Map(), displaced: new Map() };
  for (const [field, check] of Object.entries(CHECKS)) {
    if (check(manifest[field])) continue;
    throw new InputError(`"${field}" in ${join(out, RECORD_FILE)} is not as crosswave wrote it. Restore it from Git.`);
  }
  const { sources, options, kinds, displaced = {} } = manifest as unknown as StoredRecord;
  return {
    selections: sources.map((entry) => ({ ...entry, source: parseSource(entry.source, out) })),
    docs: options.docs,
    kinds: new Map(Object.entries(kinds)),
    displaced: new Map(Object.entries(displaced)),
  };
}

export function storedForm({ selections, docs, kinds, displaced }: ImportRecord, out: string): JsonRecord {
  const contested = [...displaced].filter(([, places]) => places.length > 0);
  return {
    sources: selections.map(({ source, only, package: reference }) => ({
      source: formatSource(source, out),
      only,
      package: reference,
    })),
    options: { docs },
    kinds: Object.fromEntries(kinds),
    displaced: contested.length > 0 ? Object.fromEntries(contested) : undefined,
  } satisfies StoredRecord;
}
