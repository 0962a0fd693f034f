import type { Schema } from '../../base/manifest/kind-schema';

declare const TYPES: unique symbol;

type Presence = 'required' | 'optional' | 'defaulted';

/** One field of an API. `Given` is what a claim writes, and `Seen` what a composition reads, after defaults. */
export interface Field<Given = unknown, Seen = unknown, P extends Presence = Presence> {
  readonly [TYPES]?: { readonly given: Given; readonly seen: Seen; readonly presence: P };
  /** @internal */
  readonly node: FieldNode;
}

/** @internal */
export interface FieldNode {
  readonly options: Readonly<Record<string, unknown>>;
  /** The options that this type of field takes. */
  readonly allowed: readonly string[];
  readonly base: Schema;
  readonly fields?: Fields;
  readonly items?: Field;
  readonly values?: Field;
}

export type Fields = Readonly<Record<string, Field>>;

type TypesOf<F> = F extends Field<infer Given, infer Seen, infer P> ? { given: Given; seen: Seen; presence: P } : never;
type Named<F extends Fields, P> = { [Name in keyof F]: TypesOf<F[Name]>['presence'] extends P ? Name : never }[keyof F];
type Flat<T> = { [Key in keyof T]: T[Key] } & {};
type Shape<F extends Fields, Side extends 'given' | 'seen', Certain extends Presence> = Flat<
  { readonly [Name in Named<F, Certain>]: TypesOf<F[Name]>[Side] } & {
    readonly [Name in Exclude<keyof F, Named<F, Certain>>]?: TypesOf<F[Name]>[Side];
  }
>;

/** The `spec` of a claim, as its author writes it. */
export type ClaimSpec<F extends Fields> = Shape<F, 'given', 'required'>;
/** The same once the API server has applied the defaults. */
export type DefaultedSpec<F extends Fields> = Shape<F, 'seen', 'required' | 'defaulted'>;

/** What a composition may report. */
export type StatusOf<F extends Fields> = DeepPartial<Shape<F, 'given', never>>;
type DeepPartial<T> = T extends readonly unknown[]
  ? T
  : T extends object
    ? { readonly [Key in keyof T]?: DeepPartial<T[Key]> }
    : T;

export interface CelRule {
  /** CEL over `self`, such as `self.min <= self.max`. */
  readonly rule: string;
  readonly message: string;
}

export interface FieldOptions<Default, Optional> {
  /** Makes the field optional to write, and always there to read. */
  readonly default?: Default;
  /** @default false */
  readonly optional?: Optional;
  /** Shown by `kubectl explain`. */
  readonly description?: string;
  /** Whether the value is fixed once the claim exists. An optional one can then be neither added nor removed. */
  readonly immutable?: boolean;
  readonly rules?: readonly CelRule[];
}

type PresenceOf<Default, Optional> = [Default] extends [undefined]
  ? true extends Optional
    ? 'optional'
    : 'required'
  : 'defaulted';

interface StringOptions {
  readonly minLength?: number;
  readonly maxLength?: number;
  /** RE2. It matches anywhere in the value unless it has `^` and `$`. */
  readonly pattern?: string | RegExp;
  /** An OpenAPI format, such as `date-time` or `cidr`. */
  readonly format?: string;
}

interface NumberOptions {
  readonly minimum?: number;
  readonly maximum?: number;
  readonly multipleOf?: number;
}

interface ArrayOptions<Item> {
  readonly minItems?: number;
  readonly maxItems?: number;
  /** For scalars: no item may repeat. A loop then tells the items apart by their values. */
  readonly unique?: boolean;
  /** For objects: the required field that no two items share. A loop tells the items apart by it. */
  readonly key?: Item extends object ? keyof Item : never;
}

interface MapOptions {
  readonly minProperties?: number;
  readonly maxProperties?: number;
}

type Scalar<T, Options> = <Default extends T | undefined = undefined, Optional extends boolean = false>(
  options?: FieldOptions<Default, Optional> & Options,
) => Field<T, T, PresenceOf<NoInfer<Default>, NoInfer<Optional>>>;

const COMMON = ['default', 'optional', 'description', 'immutable', 'rules'];
const BOUNDS = ['minimum', 'maximum', 'multipleOf'];

/** The types are the callers' promise: at run time every field is the same. */
function field<F extends Field>(base: Schema, options: object = {}, allowed: string[] = [], parts = {}): F {
  const built: Field = { node: { base, options: { ...options }, allowed: [...COMMON, ...allowed], ...parts } };
  return built as F;
}

const string: Scalar<string, StringOptions> = (options) =>
  field({ type: 'string' }, options, ['minLength', 'maxLength', 'pattern', 'format']);
const integer: Scalar<number, NumberOptions> = (options) => field({ type: 'integer' }, options, BOUNDS);
const number: Scalar<number, NumberOptions> = (options) => field({ type: 'number' }, options, BOUNDS);
const boolean: Scalar<boolean, unknown> = (options) => field({ type: 'boolean' }, options);

function oneOf<const T extends string, Default extends T | undefined = undefined, Optional extends boolean = false>(
  values: readonly T[],
  options?: FieldOptions<Default, Optional>,
): Field<T, T, PresenceOf<NoInfer<Default>, NoInfer<Optional>>> {
  return field({ type: 'string', enum: values }, options);
}

function array<Given, Seen, Default extends readonly Given[] | undefined = undefined, Optional extends boolean = false>(
  items: Field<Given, Seen>,
  options?: FieldOptions<Default, Optional> & ArrayOptions<Given>,
): Field<readonly Given[], readonly Seen[], PresenceOf<NoInfer<Default>, NoInfer<Optional>>> {
  return field({ type: 'array' }, options, ['minItems', 'maxItems', 'unique', 'key'], { items });
}

type MapOf<T> = Readonly<Record<string, T>>;

function map<Given, Seen, Default extends MapOf<Given> | undefined = undefined, Optional extends boolean = false>(
  values: Field<Given, Seen>,
  options?: FieldOptions<Default, Optional> & MapOptions,
): Field<MapOf<Given>, MapOf<Seen>, PresenceOf<NoInfer<Default>, NoInfer<Optional>>> {
  return field({ type: 'object' }, options, ['minProperties', 'maxProperties'], { values });
}

function object<
  F extends Fields,
  Default extends ClaimSpec<F> | undefined = undefined,
  Optional extends boolean = false,
>(
  fields: F,
  options?: FieldOptions<Default, Optional>,
): Field<ClaimSpec<F>, DefaultedSpec<F>, PresenceOf<NoInfer<Default>, NoInfer<Optional>>> {
  return field({ type: 'object' }, options, [], { fields });
}

/** Builds the fields of an API. They give the XRD's schema, the type of a claim and the type of `xr.spec`. */
export const schema = { string, integer, number, boolean, enum: oneOf, array, map, object };
