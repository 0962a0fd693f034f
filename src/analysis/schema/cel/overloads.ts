import { type CelList, type CelValue, typeOf } from './values';

/**
 * Functions by signature: `string.split(string,int):list` for a method, `+(int,int):int` for an operator, and
 * `sets::contains(list,list):bool` for a function in a namespace. `dyn` is any type, `a|b` either, and the result
 * `same` is the first argument's type.
 */
export type Library = Readonly<Record<string, (...args: never[]) => CelValue>>;

export interface Overload {
  /** The receiver first. */
  readonly parameters: readonly (readonly string[])[];
  readonly result: string;
  readonly call: (...args: CelList) => CelValue;
}

/** By name; a method's starts with a dot. */
export function indexOverloads(...libraries: Library[]): ReadonlyMap<string, readonly Overload[]> {
  const index = new Map<string, Overload[]>();
  for (const [signature, handler] of libraries.flatMap((library) => Object.entries(library))) {
    const [, receiver, name = '', list = '', result = ''] =
      /^(?:([\w|]+)(?=\.))?(.+)\((.*)\):(\w+)$/.exec(signature) ?? [];
    const parameters = [receiver ?? '', ...list.split(',')].filter(Boolean).map((types) => types.split('|'));
    // The signature vouches for the types that the handler declares.
    const overload = { parameters, result, call: handler as Overload['call'] };
    index.set(name, [...(index.get(name) ?? []), overload]);
  }
  return index;
}

export function accepts({ parameters }: Overload, types: readonly string[]): boolean {
  return (
    parameters.length === types.length &&
    types.every((type, at) => type === 'dyn' || parameters[at]?.[0] === 'dyn' || parameters[at]?.includes(type))
  );
}

export function overloadFor(overloads: readonly Overload[], args: CelList): Overload | undefined {
  const types = args.map(typeOf);
  return overloads.find((overload) => accepts(overload, types));
}
