import { type FieldPath, isRecord, type JsonRecord, setKey } from '../../../base/manifest/object';

/** Where a map or list of a draft stood in the object that the draft was made from. */
const origins = new WeakMap<object, FieldPath>();

/**
 * A deep copy to change in place. Its maps and lists remember where they came from, wherever they are moved, and so keep
 * their comments and their line in a report.
 */
export function draftOf<T>(value: T, path: FieldPath = []): T {
  if (typeof value !== 'object' || value === null) return value;
  const copy = Array.isArray(value)
    ? value.map((item: unknown, index) => draftOf(item, [...path, index]))
    : Object.fromEntries(Object.entries(value).map(([key, member]) => [key, draftOf(member, [...path, key])]));
  origins.set(copy, path);
  return copy as T;
}

/** A deep copy of a draft, or of a part of one, that remembers the same. */
export function cloneDraft<T>(value: T): T {
  if (typeof value !== 'object' || value === null) return value;
  const copy = Array.isArray(value)
    ? value.map(cloneDraft)
    : Object.fromEntries(Object.entries(value).map(([key, member]) => [key, cloneDraft(member)]));
  const origin = origins.get(value);
  if (origin) origins.set(copy, origin);
  return copy as T;
}

/** Undefined for what was added to the draft. */
export function originOf(value: unknown): FieldPath | undefined {
  return typeof value === 'object' && value !== null ? origins.get(value) : undefined;
}

function refill(record: JsonRecord, entries: readonly (readonly [string, unknown])[]): void {
  for (const key of Object.keys(record)) Reflect.deleteProperty(record, key);
  for (const [key, value] of entries) if (value !== undefined) setKey(record, key, value);
}

/** Sets these fields, ahead of all others. */
export function setFirst(record: JsonRecord, fields: JsonRecord): void {
  refill(record, [...Object.entries(fields), ...Object.entries(record).filter(([key]) => !Object.hasOwn(fields, key))]);
}

/** Puts these fields where `key` stands, or else at the end. */
export function replaceKey(record: JsonRecord, key: string, fields: JsonRecord): void {
  const kept = Object.entries({ ...record, [key]: null }).filter(
    ([each]) => each === key || !Object.hasOwn(fields, each),
  );
  refill(
    record,
    kept.flatMap((entry) => (entry[0] === key ? Object.entries(fields) : [entry])),
  );
}

/** Removes a field and gives its value. Null counts as absent, as it does for the API server. */
export function take(record: JsonRecord, key: string): unknown {
  const value = record[key];
  Reflect.deleteProperty(record, key);
  return value ?? undefined;
}

/** A shallow copy that lacks these fields. */
export function without(record: object, ...keys: string[]): JsonRecord {
  return Object.fromEntries(Object.entries(record).filter(([key]) => !keys.includes(key)));
}

/** The map at a path, made if need be. */
export function mapAt(root: JsonRecord, ...path: string[]): JsonRecord {
  return path.reduce((record, key) => (isRecord(record[key]) ? record[key] : (record[key] = {})), root);
}

/** Without the fields that are undefined or empty maps; undefined if none is left. */
export function compact(fields: JsonRecord): JsonRecord | undefined {
  const present = Object.entries(fields).filter(
    ([, value]) => value !== undefined && !(isRecord(value) && Object.keys(value).length === 0),
  );
  return present.length > 0 ? Object.fromEntries(present) : undefined;
}
