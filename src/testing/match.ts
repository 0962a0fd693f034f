import { type FieldPath, formatFieldPath, isRecord, valueAt } from '../base/manifest/object';

/** Where `actual` falls short of `expected`. Maps may have more keys; lists must match item by item. */
export function mismatches(actual: unknown, expected: unknown, path: FieldPath = []): FieldPath[] {
  if (expected instanceof RegExp) return typeof actual === 'string' && actual.search(expected) >= 0 ? [] : [path];
  if (Array.isArray(expected)) {
    if (!Array.isArray(actual) || actual.length !== expected.length) return [path];
    return expected.flatMap((item, index) => mismatches(actual[index], item, [...path, index]));
  }
  if (!isRecord(expected)) return actual === expected ? [] : [path];
  if (!isRecord(actual)) return [path];
  return Object.entries(expected).flatMap(([key, value]) => mismatches(valueAt(actual, key), value, [...path, key]));
}

/** A Secret's values are left out. */
export function describeMismatch(actual: unknown, expected: unknown, path: FieldPath): string {
  const show = (value: unknown): string =>
    value instanceof RegExp ? String(value) : (JSON.stringify(value) ?? 'absent');
  if (valueAt(actual, 'kind') === 'Secret' && /data$/i.test(String(path[0]))) return `${formatFieldPath(path)} differs`;
  return `${formatFieldPath(path)} is ${show(valueAt(actual, ...path))}, not ${show(valueAt(expected, ...path))}`;
}
