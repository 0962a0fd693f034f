import type { JsonRecord } from './object';

/**
 * Equality of JSON data and Maps of it, at a fraction of the cost of Node's `isDeepStrictEqual`. `isSameText` has the
 * last word on two strings that differ.
 */
export function isEqual(a: unknown, b: unknown, isSameText?: (a: string, b: string) => boolean): boolean {
  if (Object.is(a, b)) return true;
  if (typeof a === 'string' && typeof b === 'string') return isSameText?.(a, b) ?? false;
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return false;
  if (a instanceof Map) {
    const isInB = ([key, value]: [unknown, unknown]): boolean => isEqual(value, (b as typeof a).get(key), isSameText);
    return b instanceof Map && a.size === b.size && [...a].every(isInB);
  }
  if (Array.isArray(a)) {
    return Array.isArray(b) && a.length === b.length && a.every((item, index) => isEqual(item, b[index], isSameText));
  }
  const keys = Object.keys(a);
  if (Array.isArray(b) || keys.length !== Object.keys(b).length) return false;
  return keys.every(
    (key) => Object.hasOwn(b, key) && isEqual((a as JsonRecord)[key], (b as JsonRecord)[key], isSameText),
  );
}
