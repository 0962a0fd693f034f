import { Fault } from '../error';
import { Integer, isDict, nilDict, typeOf, type Dict, type Struct, type Value } from './values';

/** What a function may ask of the execution that calls it. */
export interface Run {
  /** Names of the functions whose values would differ in the cluster. */
  readonly unrepeatable: Set<string>;
  /** How many made-up values have been handed out. */
  draws: number;
  include(name: string, data: Value): string;
}

/** Go's parameter types, and what a function receives for each. */
interface Received {
  any: Exclude<Value, undefined>;
  string: string;
  bool: boolean;
  int: number;
  float64: number;
  dict: Dict;
  'time.Time': Struct;
  '*semver.Version': Struct;
}

export type Parameter = keyof Received;
type Arguments<P extends readonly Parameter[]> = { -readonly [I in keyof P]: Received[P[I]] };

export interface TemplateFunction {
  readonly parameters: readonly Parameter[];
  readonly rest?: Parameter;
  /** Takes the arguments, then an array of the rest if it is variadic, then the run. */
  readonly body: (...args: never[]) => Value;
}

export type FunctionTable = Readonly<Record<string, TemplateFunction>>;

export function fixed<const P extends readonly Parameter[]>(
  parameters: P,
  body: (...args: [...Arguments<P>, Run]) => Value,
): TemplateFunction {
  return { parameters, rest: undefined, body: body as unknown as TemplateFunction['body'] };
}

export function variadic<const P extends readonly Parameter[], R extends Parameter>(
  parameters: P,
  rest: R,
  body: (...args: [...Arguments<P>, Received[R][], Run]) => Value,
): TemplateFunction {
  return { parameters, rest, body: body as unknown as TemplateFunction['body'] };
}

/** Sprig has `mustFirst` beside `first`. Where the plain one panics, the two are the same to a template. */
export function withMust(table: FunctionTable): FunctionTable {
  const twins = Object.entries(table).map(([name, definition]) => {
    return [`must${name.charAt(0).toUpperCase()}${name.slice(1)}`, definition] as const;
  });
  return { ...table, ...Object.fromEntries(twins) };
}

export function wrongType(parameter: Parameter, value: Value): Fault {
  const expected = parameter === 'dict' ? 'map[string]interface {}' : parameter;
  if (value === undefined) return new Fault(`expected ${expected}, but the value is missing. Give it a default.`);
  const fix = parameter === 'int' || parameter === 'float64' ? ` Convert it with ${parameter}.` : '';
  return new Fault(`wrong type for value; expected ${expected}; got ${typeOf(value)}.${fix}`);
}

/** Go converts nothing here: even an int64 is refused where an int is wanted. */
export function receive(parameter: Parameter, value: Value): Value {
  switch (parameter) {
    case 'any':
      return value ?? null;
    case 'string':
      if (typeof value === 'string') return value;
      break;
    case 'int':
      if (value instanceof Integer && value.type === 'int') return Number(value.value);
      break;
    case 'dict':
      if (value === undefined) return nilDict();
      if (isDict(value) && value.element === undefined) return value;
      break;
    default:
      if (typeOf(value) === parameter) return value;
  }
  throw wrongType(parameter, value);
}
