import type { JsonRecord } from '../../../base/manifest/object';
import { derive } from '../../template/tape';

/** Equality of JSON data and Maps of it. Node's `isDeepStrictEqual` costs several times as much, on every reconcile. */
export function isEqual(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true;
  if (typeof a === 'string' && typeof b === 'string') return derive('equal', [a, b], ([x, y]) => x === y);
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return false;
  if (a instanceof Map) {
    return b instanceof Map && a.size === b.size && [...a].every(([key, value]) => isEqual(value, b.get(key)));
  }
  if (Array.isArray(a)) {
    return Array.isArray(b) && a.length === b.length && a.every((item, index) => isEqual(item, b[index]));
  }
  const keys = Object.keys(a);
  if (Array.isArray(b) || keys.length !== Object.keys(b).length) return false;
  return keys.every((key) => Object.hasOwn(b, key) && isEqual((a as JsonRecord)[key], (b as JsonRecord)[key]));
}
