import type * as CelJs from '@marcbachmann/cel-js';
import { COLLECTIONS } from './collection-library';
import { CORE } from './core-library';
import { KUBERNETES } from './kubernetes-library';
import { indexOverloads, type Overload } from './overloads';
import { CelError, CelUnsupported } from './values';

export type Ast = CelJs.ASTNode;

/** Valid CEL that the parser does not read: optional entries, quoted field names and message literals. */
const UNREAD_SYNTAX = /[{,]\s*\?|(?<![\w)\]])\[\s*\?|`|\w\{/;

let parser: CelJs.Environment | undefined;

/** Throws {@link CelError}. */
export function parseCel(source: string): Ast {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- only a kind with rules needs it
  parser ??= new (require('@marcbachmann/cel-js') as typeof CelJs).Environment({ enableOptionalTypes: true });
  try {
    return parser.parse(source).ast;
  } catch (error) {
    const { summary, message, code } = error as CelJs.ParseError;
    const withoutStrings = source.replace(/'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"/g, "''");
    const isBeyondParser = UNREAD_SYNTAX.test(withoutStrings) || code === 'limit_exceeded';
    throw isBeyondParser ? new CelUnsupported('its syntax is not supported') : new CelError(summary ?? message);
  }
}

export const TYPE_NAMES: ReadonlySet<string> = new Set([
  ...['int', 'uint', 'double', 'bool', 'string', 'bytes', 'list', 'map', 'null_type', 'type'],
]);

/** A function, method or operator, applied. */
export interface Call {
  readonly name: string;
  readonly overloads: readonly Overload[];
  /** The receiver first. */
  readonly args: readonly Ast[];
}

let functions: ReadonlyMap<string, readonly Overload[]> | undefined;

/** Any node that is not a literal, a selection, a macro or a logical operator. */
export function callOf(node: Ast): Call {
  const index = (functions ??= indexOverloads(CORE, COLLECTIONS, KUBERNETES));
  const call = (name: string, args: readonly Ast[]): Call => ({ name, args, overloads: index.get(name) ?? [] });
  if (node.op === 'call') return call(...node.args);
  if (node.op !== 'rcall') return call(node.op, [node.args].flat() as Ast[]);
  const [name, receiver, args] = node.args;
  const qualified = receiver.op === 'id' ? `${receiver.args}::${name}` : '';
  return index.has(qualified) ? call(qualified, args) : call(`.${name}`, [receiver, ...args]);
}

export function describeCall({ name }: Call, types: readonly string[]): string {
  return `${name.replace(/^\.|_$/, '').replace('::', '.')}(${types.join(', ')})`;
}

/** A macro that binds variables, such as `list.all(item, item > 0)`. */
export interface Loop {
  readonly name: string;
  readonly range: Ast;
  /** An item or a key; or an index or key, and then its value. */
  readonly variables: readonly string[];
  readonly filter?: Ast;
  readonly body: Ast;
}

/** How many variables each macro binds, by its name and number of arguments. */
const LOOP_VARIABLES = new Map([
  ...['all/2', 'exists/2', 'exists_one/2', 'filter/2', 'map/2', 'map/3', 'sortBy/2', 'optMap/2', 'optFlatMap/2'].map(
    (macro) => [macro, 1] as const,
  ),
  ...['all/3', 'exists/3', 'exists_one/3', 'existsOne/3'].map((macro) => [macro, 2] as const),
  ...['List', 'Map', 'MapEntry'].flatMap((to) => [3, 4].map((length) => [`transform${to}/${length}`, 2] as const)),
]);

export function loopOf(node: Ast): Loop | undefined {
  if (node.op !== 'rcall') return undefined;
  const [name, range, args] = node.args;
  const count = LOOP_VARIABLES.get(`${name}/${args.length}`);
  const body = args.at(-1);
  if (count === undefined || !body) return undefined;
  const variables = args.slice(0, count).map((variable) => {
    if (variable.op !== 'id') throw new CelError(`the variable of ${name} must be a simple name`);
    return variable.args;
  });
  return { name, range, variables, body, filter: args.length > count + 1 ? args[count] : undefined };
}

/** The parent and field of `has(parent.field)`. */
export function presenceTestOf(node: Ast): readonly [Ast, string] | undefined {
  if (node.op !== 'call' || node.args[0] !== 'has') return undefined;
  const [argument, ...others] = node.args[1];
  if (argument?.op !== '.' || others.length > 0) throw new CelError('has() takes one field, as in has(self.name)');
  return argument.args;
}
