import { folderOf } from './folders';
import type { Placement } from './model';

/** Where two objects' ways down from the root part: each is the object itself, or a unit that leads to it. */
export interface Parting {
  readonly first: Placement;
  readonly second: Placement;
  /** Negative if `first` is applied earlier, by its wave or as a dependency, and zero if neither comes first. */
  readonly order: number;
  /** False for files in different folders that no unit in sight deploys: they may be synced apart. */
  readonly isOneSync: boolean;
}

function wayTo(placement: Placement): Placement[] {
  return placement.unit ? [...wayTo(placement.unit.placement), placement] : [placement];
}

/** Undefined if one leads to the other. */
export function partingOf(a: Placement, b: Placement): Parting | undefined {
  const [wayToA, wayToB] = a.unit === b.unit ? [[a], [b]] : [wayTo(a), wayTo(b)];
  const depth = wayToA.findIndex((step, index) => step !== wayToB[index]);
  const [first, second] = [wayToA[depth], wayToB[depth]];
  if (!first || !second) return undefined;
  const isOneSync = !!first.unit || folderOf(first.manifest) === folderOf(second.manifest);
  const byDependency = Number(first.awaits?.has(second) ?? false) - Number(second.awaits?.has(first) ?? false);
  const order = first.phase - second.phase || first.wave - second.wave || byDependency;
  return { first, second, isOneSync: isOneSync || byDependency !== 0, order };
}

/** An object's wave. A Component comes a stage after the last of those that it waits for. */
export function stageOf({ wave, awaits = new Set() }: Placement): number {
  // Each has fewer to wait for, unless they wait for each other.
  const earlier = [...awaits].filter((other) => (other.awaits?.size ?? 0) < awaits.size);
  return Math.max(wave, ...earlier.map((other) => stageOf(other) + 1));
}
