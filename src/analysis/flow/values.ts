import type { FieldPath } from '../../base/manifest/object';
import { ANY, limit, startsWith, XR } from './types';

// What a template's value may be, whatever the claim.

/** Something that has a say in a value: a part of the request, or a call whose value is new on each run. */
export type Origin =
  | { readonly id: string; readonly path: FieldPath; readonly picks: boolean; readonly random?: undefined }
  | { readonly id: string; readonly random: string; readonly line: number; readonly path?: undefined };

/** An `if`, `with` or `range`, and the arm of it that is meant. */
export interface Guard {
  readonly control: { readonly origins: readonly Origin[]; readonly hasElse: boolean };
  readonly arm: 'body' | 'else';
}

/** A stretch of output: text, or a value that is not known. */
export interface Piece {
  readonly content: string | Value;
  readonly line: number;
  readonly guards: readonly Guard[];
}

export interface RequestPart {
  readonly kind: 'request';
  readonly id: string;
  readonly path: FieldPath;
  /** Where it was read. */
  readonly line: number;
  /** Whether something else takes its place when it is absent. */
  readonly optional?: boolean;
  /** Whether another map may supply the field, so that it means nothing if the XR's schema lacks it. */
  readonly shared?: boolean;
  /** Whether it was made safe to print into YAML. */
  readonly escaped?: boolean;
  /** Keys that were taken out. */
  readonly without?: readonly string[];
}

/** A map or a list that the template made. Items, and entries whose key is not known, are under `ANY`. */
export interface Collection {
  readonly kind: 'collection';
  readonly id?: undefined;
  readonly entries: Map<string, Value>;
  /** The guards under which it was made. */
  readonly guards: readonly Guard[];
}

export type Option =
  | RequestPart
  | Collection
  | { readonly kind: 'constant'; readonly id: string; readonly text: string }
  | { readonly kind: 'output'; readonly id?: undefined; readonly pieces: readonly Piece[] }
  | { readonly kind: 'computed'; readonly id: string };

export interface Value {
  /** It is one of these. */
  readonly options: readonly Option[];
  /** What it was computed from, and what picks among the options. */
  readonly origins: readonly Origin[];
}

export const NOTHING: Value = { options: [], origins: [] };
const COMPUTED: Option = { kind: 'computed', id: 'computed' };
/** Past these, a value is only known by its origins. They keep loops and recursion from growing it without end. */
const MOST_OPTIONS = 32;
const LONGEST_PATH = 24;
const MOST_ORIGINS = 1000;

export const only = (option: Option): Value => ({ options: [option], origins: [] });
export const constant = (text: string): Value => only({ kind: 'constant', id: `=${text}`, text });

export function requestPart(path: FieldPath, line: number): RequestPart {
  return { kind: 'request', id: path.join('\0'), path, line };
}

export function distinct<T extends { readonly id?: string }>(items: readonly T[]): readonly T[] {
  const kept = items.length < 2 ? items : [...new Map(items.map((item) => [item.id ?? item, item])).values()];
  limit(kept.length, MOST_ORIGINS);
  return kept;
}

/** The text, where it is the same on every run. */
export function constantOf({ options }: Value): string | undefined {
  return options.length === 1 && options[0]?.kind === 'constant' ? options[0].text : undefined;
}

export function originsOf(value: Value, seen = new Set<Option>()): readonly Origin[] {
  const within = (option: Option): readonly Origin[] => {
    if (option.kind === 'request') return [{ id: option.path.join('\0'), path: option.path, picks: false }];
    if (option.kind === 'constant' || option.kind === 'computed' || seen.size === seen.add(option).size) return [];
    if (option.kind === 'collection') return [...option.entries.values()].flatMap((entry) => originsOf(entry, seen));
    return option.pieces.flatMap(({ content, guards }) => [
      ...guards.flatMap(({ control }) => control.origins),
      ...(typeof content === 'string' ? [] : originsOf(content, seen)),
    ]);
  };
  return distinct([...value.origins, ...value.options.flatMap(within)]);
}

/** The origins of a value that serves as a condition or a key. */
export function deciding(value: Value): readonly Origin[] {
  return originsOf(value).map((origin) =>
    origin.path && !origin.picks ? { ...origin, id: `?${origin.id}`, picks: true } : origin,
  );
}

export function computed(...inputs: readonly Value[]): Value {
  return { options: [COMPUTED], origins: distinct(inputs.flatMap((input) => originsOf(input))) };
}

/** Whether it outlives a reconcile, so that a template can keep a value in it. */
export function isState({ path }: Origin): boolean {
  if (!path) return false;
  if (startsWith(path, XR)) return path[XR.length] === 'status';
  return (
    ['observed', 'extraResources', 'requiredResources'].includes(String(path[0])) ||
    /extra-resources$/.test(String(path[1]))
  );
}

/** Any of several values. */
export function union(values: readonly Value[], deciders: readonly Origin[] = []): Value {
  const options = distinct(values.flatMap((value) => value.options));
  const joined = { options, origins: distinct([...values.flatMap((value) => value.origins), ...deciders]) };
  return options.length > MOST_OPTIONS ? computed(joined) : joined;
}

/** One of several values that stand in for each other. A random value that gives way to a kept one is made only once. */
export function either(values: readonly Value[], deciders: readonly Origin[] = []): Value {
  const plain = union(values);
  const isSettled =
    plain.options.length === 1 && plain.options[0] !== COMPUTED && values.every(({ options }) => options.length > 0);
  if (isSettled) return plain;
  const joined = union([plain], deciders);
  const isHeld = joined.origins.some(({ random }) => random) && originsOf(joined).some(isState);
  const kept = isHeld && joined.options.some(({ kind }) => kind === 'output') ? computed(joined) : joined;
  return { ...optional(kept), origins: isHeld ? kept.origins.filter(({ random }) => !random) : kept.origins };
}

export function optional({ options, origins }: Value): Value {
  return {
    origins,
    options: options.map((option) => (option.kind === 'request' ? { ...option, optional: true } : option)),
  };
}

export function escaped({ options, origins }: Value): Value {
  return {
    origins,
    options: options.map((option) => (option.kind === 'request' ? { ...option, escaped: true } : option)),
  };
}

/** A field, an entry or an item. */
export function member(value: Value, key: string | number, line: number): Value {
  const inside = (option: Option): Value => {
    if (option.kind === 'request') {
      if (option.without?.includes(String(key))) return NOTHING;
      if (option.path.length >= LONGEST_PATH || (key === ANY && option.without)) return computed(only(option));
      // A default for a map says nothing of its fields.
      return only({ ...requestPart([...option.path, key], line), shared: option.shared });
    }
    if (option.kind === 'constant') return NOTHING;
    if (option.kind !== 'collection') return computed(only(option));
    const { entries } = option;
    return union(
      key === ANY ? [...entries.values()] : [entries.get(String(key)) ?? NOTHING, entries.get(ANY) ?? NOTHING],
    );
  };
  const found = value.options.map(inside);
  const [first] = found;
  if (first && found.length === 1 && value.origins.length === 0) return first;
  const present = found.filter(({ options }) => options.length > 0);
  const joined = union(found, value.origins);
  if (present.length < 2) return joined;
  return {
    ...joined,
    options: joined.options.map((option) =>
      option.kind === 'request' ? { ...option, optional: true, shared: true } : option,
    ),
  };
}

export function memberAt(value: Value, path: FieldPath, line: number): Value {
  return path.reduce((parent, key) => member(parent, key, line), value);
}
