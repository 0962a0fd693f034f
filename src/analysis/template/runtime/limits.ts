import { Fault } from '../error';

/** Twice what a function's gRPC response may hold by default. */
export const MAX_BYTES = 8 * 1024 * 1024;
export const MAX_ITEMS = 1_000_000;
export const MAX_CALL_DEPTH = 500;
const MAX_STEPS = 3_000_000;

// Execution is synchronous, so one counter serves, and code that walks a value need not be handed it.
let stepsLeft = MAX_STEPS;

export function resetSteps(): void {
  stepsLeft = MAX_STEPS;
}

/** Counts work, not time, so that a template stops at the same place on every machine. */
export function spend(steps: number): void {
  stepsLeft -= steps;
  if (stepsLeft < 0) {
    throw new Fault('stopped after 3 million steps. Look for an endless loop or a value that keeps growing.', 'limit');
  }
}

export function checkBytes(length: number): void {
  if (length > MAX_BYTES) throw new Fault('the text grew past 8 MiB, more than a function can return.', 'limit');
}

export function checkItems(length: number): void {
  if (length > MAX_ITEMS) throw new Fault('a list grew past 1 million items.', 'limit');
}

/** Accounts for a string that was read or built. */
export function counted(bytes: string): string {
  checkBytes(bytes.length);
  spend(1 + (bytes.length >> 4));
  return bytes;
}

/** Joins pieces that may each be small and yet be huge together. */
export function joinWithin(pieces: readonly string[], separator: string): string {
  checkBytes(pieces.reduce((length, piece) => length + piece.length + separator.length, -separator.length));
  return counted(pieces.join(separator));
}
