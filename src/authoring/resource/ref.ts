declare const VALUE: unique symbol;

/** A value that is known only in the cluster, when Crossplane runs a composition. */
export interface Ref<T> {
  readonly [VALUE]: T;
}

/** A reference whose fields are references too. Lists and maps are opaque: loop over them. */
export type Refs<T> = Ref<T> & FieldRefs<NonNullable<T>, undefined extends T ? undefined : never>;

type FieldRefs<T, Absent> = [T] extends [readonly unknown[] | string | number | boolean]
  ? unknown
  : string extends keyof T
    ? unknown
    : { readonly [Key in keyof T]-?: Refs<T[Key] | Absent> };

/** What a resource reports. A reader waits for a field, so none is optional. */
export type Observed<T> = Refs<Complete<T>>;

type Complete<T> = T extends readonly unknown[]
  ? T
  : T extends object
    ? { readonly [Key in keyof T]-?: Complete<NonNullable<T[Key]>> }
    : T;

/** A value, or a reference to one, at any depth. */
export type Input<T> = Ref<T> | Members<T>;

/** A value whose members may be references. */
export type Members<T> = T extends readonly (infer Element)[]
  ? readonly Input<Element>[]
  : T extends object
    ? { readonly [Key in keyof T]: Input<T[Key]> }
    : T;

const tokenMakers = new WeakMap<object, () => string>();

/** Makes `handle` a reference. Inside an object it is written as the string that `makeToken` gives. */
export function registerRef(handle: object, makeToken: () => string): void {
  tokenMakers.set(handle, makeToken);
}

export function isRef(value: unknown): value is Ref<unknown> {
  return typeof value === 'object' && value !== null && tokenMakers.has(value);
}

/** The token for a reference; undefined for any other value. */
export function tokenOf(value: unknown): string | undefined {
  return typeof value === 'object' && value !== null ? tokenMakers.get(value)?.() : undefined;
}
