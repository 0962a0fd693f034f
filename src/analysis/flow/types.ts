import type { FieldPath } from '../../base/manifest/object';

/** In a path, any key or index. */
export const ANY = '*';

/** Paths start at a function's request, as a template's dot does. */
export const XR: FieldPath = ['observed', 'composite', 'resource'];

export function startsWith(path: FieldPath, prefix: FieldPath): boolean {
  return prefix.length <= path.length && prefix.every((step, index) => step === path[index]);
}

/** Whether one path may lie on the other. */
export function overlaps(a: FieldPath, b: FieldPath): boolean {
  return a.every((step, index) => index >= b.length || step === b[index] || step === ANY || b[index] === ANY);
}

/** Gives up on a template that would take more work than any real one, as a stack that overflows does. */
export function limit(amount: number, most: number): void {
  if (amount > most) throw new RangeError('the template is too involved to follow');
}

/** A field of a Composition and, where that holds a template, a line of it. */
export interface Place {
  readonly field: FieldPath;
  readonly line?: number;
}

export interface Read {
  readonly path: FieldPath;
  readonly place: Place;
  /** Whether the step goes on to need a value, where others test for one or have a default. */
  readonly needed: boolean;
  /** What the conditions around it mention. */
  readonly tested: readonly FieldPath[];
}

/** A part of the request that has a say in some value. */
export interface Source {
  readonly path: FieldPath;
  /** Whether it only picks between other values. */
  readonly picks: boolean;
  /** Whether it may not get there after all. */
  readonly doubtful?: boolean;
}

/** What a step hands on to later steps or reconciles: in the context, the XR's status or a resource that it asks for. */
export interface Carry {
  readonly to: FieldPath;
  readonly from: Source;
}

/** A resource that a step may compose. What it says depends on no claim; the rest is left out. */
export interface Blueprint {
  readonly name?: string;
  readonly apiVersion?: string;
  readonly kind?: string;
  readonly hasForProvider: boolean;
  /** Where a field is written, or the nearest thing that holds it. */
  placeOf(field: FieldPath): Place;
}

export interface ConfigSource extends Source {
  readonly place: Place;
  readonly resource: Blueprint;
  /** Whether it is copied as part of something larger, which matters only if that is a managed resource. */
  readonly inBulk: boolean;
}

/** What can be told of a step without running it. */
export interface Flow {
  readonly syntaxErrors: readonly { readonly place: Place; readonly reason: string }[];
  /** Templates that are too large or too involved to analyse at all. */
  readonly abandoned: readonly Place[];
  readonly reads: readonly Read[];
  readonly resources: readonly Blueprint[];
  /** All that has a say in a `providerConfigRef`. */
  readonly configSources: readonly ConfigSource[];
  readonly carries: readonly Carry[];
  /** Resources that replace an earlier one of their name whenever they are composed. */
  readonly repeats: readonly Blueprint[];
  /** Calls whose value is new on each run and ends up in a Secret's data. */
  readonly randomSecrets: readonly { readonly place: Place; readonly call: string }[];
  /** Parts of the request that are printed as they are, so that YAML reads their text as its own. */
  readonly unquoted: readonly { readonly place: Place; readonly path: FieldPath }[];
  /** Whether it looks up other objects of the cluster. */
  readonly looksUp: boolean;
  /** False where some of the step could not be followed, so that there may be more. */
  readonly isWhole: boolean;
}

export const NO_FLOW: Flow = {
  ...{ syntaxErrors: [], reads: [], resources: [], configSources: [], carries: [], repeats: [], randomSecrets: [] },
  abandoned: [],
  unquoted: [],
  looksUp: false,
  isWhole: true,
};

const CONFIG_REF: FieldPath = ['spec', 'providerConfigRef'];

/** Whether a field is in a `providerConfigRef`, also that of an object that a resource wraps. */
export function isInConfigRef(path: FieldPath): boolean {
  return path.some((_, index) => startsWith(path.slice(index), CONFIG_REF));
}

/** The way from a field to the `providerConfigRef` that it holds, if it may hold one. */
export function wayToConfigRef(path: FieldPath): FieldPath | undefined {
  return startsWith(CONFIG_REF, path) ? CONFIG_REF.slice(path.length) : undefined;
}
