import { isEqual } from '../../base/manifest/equal';
import { isRecord } from '../../base/manifest/object';

// Work that is the same for many sets of strings is done once, with a blank in place of each string. Code that only
// moves a string about needs no change for that. Code that looks into one goes through `derive`, which notes the step on
// a tape. Playing the tape for other strings repeats those steps alone, and gives up unless each test comes out as before.

const MARK = 'CwBlank';
const BLANK = new RegExp(`^${MARK}(\\d+)$`);
/** Such text is true in a template, has the same bytes in every encoding, and comes back from YAML as it was quoted. */
const SIMPLE_TEXT = /^[ -~]+$/;

/** The work does something that a tape cannot repeat. */
export class Untapeable extends Error {}

type Read = (blank: number) => unknown;
type Fill = (read: Read) => unknown;

interface Step {
  readonly run: Fill;
  /** On the tape's own strings. */
  readonly result: unknown;
  readonly kind: StepKind;
}

/**
 * `call` may fail, so it is always repeated. `lazy` cannot, and is repeated only if its result is needed. Both give a
 * blank for text, and are a test if they give a boolean or a number. `opaque` is a call that gives a blank for anything.
 */
export type StepKind = 'call' | 'lazy' | 'opaque';

export const blank = (index: number): string => `${MARK}${index}`;

export const isBlank = (value: unknown): value is string => typeof value === 'string' && BLANK.test(value);

export function holdsBlank(value: unknown): boolean {
  if (typeof value === 'string') return value.includes(MARK);
  if (typeof value !== 'object' || value === null) return false;
  return (value instanceof Map ? [...value] : Object.entries(value)).some(
    ([key, member]) => holdsBlank(key) || holdsBlank(member),
  );
}

/** Makes `value` with its blanks filled in. Undefined if it can be shared as it is, as a template's maps cannot. */
function fillerOf(value: unknown): Fill | undefined {
  if (typeof value === 'string' && holdsBlank(value)) {
    if (!isBlank(value)) throw new Untapeable('A blank is part of a longer text.');
    const index = Number(value.slice(MARK.length));
    return (read) => read(index);
  }
  if (value instanceof Map) {
    const entries = [...(value as Map<string, unknown>)];
    const fill = fillerOf(entries);
    return (read) => new Map((fill?.(read) ?? entries) as typeof entries);
  }
  if (!isRecord(value) && !Array.isArray(value)) return undefined;
  const members = Object.entries(value).flatMap(([key, member]) => {
    if (holdsBlank(key) || key === '__proto__') throw new Untapeable('A key cannot be filled in.');
    const fill = fillerOf(member);
    return fill ? { key: Array.isArray(value) ? Number(key) : key, fill } : [];
  });
  if (members.length === 0) return undefined;
  return (read) => {
    const copy = (Array.isArray(value) ? value.slice() : { ...value }) as Record<string | number, unknown>;
    for (const { key, fill } of members) copy[key] = fill(read);
    return copy;
  };
}

/** Keeps apart what JSON would confuse. A Go collection's type, which is in its properties, would be lost in a copy. */
function spelledOut(_key: string, value: unknown): unknown {
  const isTyped = Array.isArray(value)
    ? Object.keys(value).length > value.length
    : value instanceof Map && Object.keys(value).length > 0;
  if (isTyped) throw new Untapeable('A collection has a type.');
  if (typeof value === 'bigint' || typeof value === 'number') return { [typeof value]: String(value) };
  return value instanceof Map ? { map: [...value] } : value;
}

const isTest = ({ kind, result }: Step): boolean => kind !== 'opaque' && typeof result !== 'string';

function isLikeRecorded(step: Step, result: unknown): boolean {
  if (isTest(step)) return typeof result !== 'object' && result === step.result;
  return step.kind === 'opaque' || (typeof result === 'string' && SIMPLE_TEXT.test(result));
}

class Tape {
  private readonly steps: Step[];
  private readonly known = new Map<string, unknown>();

  constructor(strings: readonly string[]) {
    this.steps = strings.map((result) => ({ run: () => result, result, kind: 'lazy' }));
  }

  public record(name: string, inputs: unknown, compute: (inputs: unknown) => unknown, kind: StepKind): unknown {
    const key = name + JSON.stringify(inputs, spelledOut);
    if (this.known.has(key)) return this.known.get(key);
    const fill = fillerOf(inputs);
    const run: Fill = (read) => compute(fill?.(read));
    const step = { run, kind, result: run((index) => this.steps[index]?.result) };
    if (!isLikeRecorded(step, step.result)) throw new Untapeable(`${name} gives no simple value.`);
    const outcome = isTest(step) ? step.result : blank(this.steps.length);
    this.steps.push(step);
    this.known.set(key, outcome);
    return outcome;
  }

  public player<T>(result: T): Player<T> {
    const { steps } = this;
    const fill = fillerOf(result) ?? (() => result);
    const needed = steps.flatMap((step, index) => (step.kind !== 'lazy' || isTest(step) ? index : []));
    return (strings) => {
      const values: unknown[] = [...strings];
      const read: Read = (index) => {
        if (values[index] !== undefined) return values[index];
        const step = steps[index] as Step;
        const value = step.run(read);
        if (!isLikeRecorded(step, value)) throw new Untapeable('The work would take another course.');
        return (values[index] = value);
      };
      try {
        needed.forEach(read);
        return fill(read) as T;
      } catch {
        // The work itself then gives the result, or says what is wrong.
        return undefined;
      }
    };
  }
}

/** What the work would give for other strings of printable ASCII, or undefined if only doing it can tell. */
export type Player<T> = (strings: readonly string[]) => T | undefined;

// The work is synchronous, so one tape serves, and the code in between need not be handed it.
let recording: Tape | undefined;

export const isTaping = (): boolean => recording !== undefined;

/** Runs `work`, in which `blank(index)` stands for each of `strings`. Undefined if it fails or cannot be taped. */
export function tape<T>(strings: readonly string[], work: () => T): Player<T> | undefined {
  recording = new Tape(strings);
  try {
    return recording.player(work());
  } catch {
    return undefined;
  } finally {
    recording = undefined;
  }
}

/** `compute(inputs)`, for a pure function that looks into strings. `name` must tell it from every other. */
export function derive<I, T>(name: string, inputs: I, compute: (inputs: I) => T, kind: StepKind = 'lazy'): T {
  if (!recording || !holdsBlank(inputs)) return compute(inputs);
  return recording.record(name, inputs, compute as (inputs: unknown) => unknown, kind) as T;
}

const isSameText = (a: string, b: string): boolean => derive('equal', [a, b], ([first, second]) => first === second);

/** Equality of data in which two blanks may stand for the same text. */
export function isEqualFilled(a: unknown, b: unknown): boolean {
  return isEqual(a, b, recording && isSameText);
}

/** For code that looks into strings with no `derive`. */
export function refuseBlanks(value: unknown): void {
  if (recording && holdsBlank(value)) throw new Untapeable('A blank would be taken for the text itself.');
}

/** For parsed text, in which a blank has a meaning only as a whole value. */
export function refuseEmbeddedBlanks(value: unknown): void {
  if (recording) fillerOf(value);
}
