import { folderOf } from './folders';
import type { Placement } from './model';

/** Where two objects' ways down from the root part: each is the object itself, or a unit that leads to it. */
export interface Parting {
  readonly first: Placement;
  readonly second: Placement;
  /** Negative if `first` is applied in an earlier wave, and zero if in the same one. */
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
  return { first, second, isOneSync, order: first.phase - second.phase || first.wave - second.wave };
}
