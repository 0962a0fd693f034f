export interface ObjectType {
  readonly apiVersion: string;
  readonly kind: string;
}

interface Branch<T> {
  found?: { readonly value: T };
  byObject?: WeakMap<object, Branch<T>>;
  byValue?: Map<unknown, Branch<T>>;
}

function childOf<T>(parent: Branch<T>, key: unknown): Branch<T> {
  const children =
    typeof key === 'object' && key !== null ? (parent.byObject ??= new WeakMap()) : (parent.byValue ??= new Map());
  let child = children.get(key as object) as Branch<T> | undefined;
  if (!child) children.set(key as object, (child = {}));
  return child;
}

/** Results by all that they depend on. Objects count by identity, and a result goes when one of its objects does. */
export class Memo<T> {
  private readonly root: Branch<T> = {};

  public get(keys: readonly unknown[], compute: () => T): T {
    const branch = keys.reduce<Branch<T>>(childOf, this.root);
    return (branch.found ??= { value: compute() }).value;
  }
}

/** Remembers what a function gives for each object, for as long as that lives. */
export function oncePerObject<K extends object, T>(compute: (key: K) => T): (key: K) => T {
  const known = new WeakMap<K, T>();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as T;
  };
}

/** The limit keeps a long-lived process, or a large input, from hoarding results. */
const MOST_KEPT = 5000;

/** Remembers what a function gives for each text, where a few texts come again and again. */
export function oncePerText<T extends NonNullable<unknown>>(compute: (text: string) => T): (text: string) => T {
  const known = new Map<string, T>();
  return (text) => {
    let result = known.get(text);
    if (result !== undefined) return result;
    if (known.size >= MOST_KEPT) known.clear();
    known.set(text, (result = compute(text)));
    return result;
  };
}

/** {@link oncePerText}, for a function of an object's type alone. */
export function oncePerType<T extends NonNullable<unknown>>(compute: (type: ObjectType) => T): (type: ObjectType) => T {
  const ofVersion = oncePerText((apiVersion) => oncePerText((kind) => compute({ apiVersion, kind })));
  return ({ apiVersion, kind }) => ofVersion(apiVersion)(kind);
}
