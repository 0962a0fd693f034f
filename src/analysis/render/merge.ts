import { isRecord, type JsonRecord, setKey, valueAt } from '../../base/manifest/object';
import { FatalResult } from './function';

export interface MergeOptions {
  /** Whether a value that is there wins. One that is empty, zero or false gives way even so. */
  readonly keep?: boolean;
  /** Whether lists are joined, not replaced. */
  readonly append?: boolean;
}

function isEmpty(value: unknown): boolean {
  return !value || (typeof value === 'object' && Object.keys(value).length === 0);
}

/** Merges deeply, as the functions do with mergo v1.0.2, and changes neither argument. */
export function mergeValues(target: unknown, source: unknown, options: MergeOptions = {}): unknown {
  if (isRecord(target) && isRecord(source)) return mergeRecords(target, source, options);
  if (options.append && Array.isArray(source) && target != null) {
    if (!Array.isArray(target)) throw new FatalResult('a list cannot be appended to a value that is not a list');
    return [...(target as unknown[]), ...(source as unknown[])];
  }
  return options.keep && (source === null || !isEmpty(target)) ? target : source;
}

export function mergeRecords(target: JsonRecord, source: JsonRecord, options: MergeOptions = {}): JsonRecord {
  const merged = { ...target };
  for (const [key, value] of Object.entries(source)) {
    const result = mergeValues(valueAt(target, key), value, options);
    if (result !== undefined) setKey(merged, key, result);
  }
  return merged;
}
