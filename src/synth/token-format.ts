// A token stands in a string or a number for a value that only the cluster knows. Its forms are chosen so that the
// usual ways of altering one leave a trace.

const NUMBER_BASE = 731_000_000_000;
const NUMBER_STEP = 100_000;
const NUMBER_FRACTION = 0.3125;

/** A whole token inside text. One of the two groups is set. */
export const TOKEN = /CwRef(\d+)FeRwC|(73\d{5}00000\.3125)/g;

/** A token, or what is left of one after a change of case, a cut or a sum. */
export const TOKEN_TRACE = /cwref\d|\dferwc|7\d{11}\.\d{1,4}\b/i;

export function stringToken(id: number): string {
  return `CwRef${id}FeRwC`;
}

export function numberToken(id: number): number {
  return NUMBER_BASE + id * NUMBER_STEP + NUMBER_FRACTION;
}
