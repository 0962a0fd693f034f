import { listAt, stringAt } from '../../base/manifest/object';
import type { Condition } from './function';

/** The time that `crossplane render` gives every condition, so that its output is repeatable. */
export const FIXED_TIME = '2024-01-01T00:00:00Z';

/** The status of a condition; `Unknown` where the object has none of that type. */
export function conditionStatus(object: unknown, type: string): string {
  const condition = listAt(object, 'status', 'conditions').find((each) => stringAt(each, 'type') === type);
  return stringAt(condition, 'status') ?? 'Unknown';
}

/** `existing`, with each of `conditions` in place of the one of its type, or else at the end. */
export function withConditions(existing: readonly unknown[], conditions: readonly Condition[]): unknown[] {
  const byType = new Map(existing.map((condition) => [stringAt(condition, 'type'), condition]));
  for (const condition of conditions) byType.set(condition.type, { lastTransitionTime: FIXED_TIME, ...condition });
  return [...byType.values()];
}

export const AVAILABLE: Condition = { type: 'Ready', status: 'True', reason: 'Available' };
export const SYNCED: Condition = { type: 'Synced', status: 'True', reason: 'ReconcileSuccess' };

/** The types of condition that only Crossplane may set. */
export const SYSTEM_CONDITIONS: ReadonlySet<string> = new Set(['Ready', 'Synced', 'Healthy', 'UpToDate']);
