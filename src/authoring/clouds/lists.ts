import { groupBy } from '../../analysis/gitops/collections';
import { compareText } from '../../base/text';

/** Each once and in order, so that the order of the code does not show in a plan. */
export function sortedSet(texts: readonly string[]): string[] {
  return [...new Set(texts)].sort(compareText);
}

export function inBatches<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}

/** The groups, in the order of their keys. */
export function sortedGroups<T>(items: readonly T[], keyOf: (item: T) => string): [T, ...T[]][] {
  const groups = [...groupBy(items, keyOf)].sort(([a], [b]) => compareText(a, b));
  return groups.map(([, group]) => group as [T, ...T[]]);
}
