declare const VALUE: unique symbol;

/** A value that is known only in the cluster, when Crossplane runs a composition. */
export interface Ref<T> {
  readonly [VALUE]: T;
}

/** A value, or a reference to one, at any depth. */
export type Input<T> = Ref<T> | Members<T>;

/** A value whose members may be references. */
export type Members<T> = T extends readonly (infer Element)[]
  ? readonly Input<Element>[]
  : T extends object
    ? { readonly [Key in keyof T]: Input<T[Key]> }
    : T;
