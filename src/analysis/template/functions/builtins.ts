import { Fault } from '../error';
import { show, sprint, sprintf } from '../format/printf';
import { hex, isPrintable } from '../format/quote';
import { fromBytes, toBytes } from '../runtime/bytes';
import { joinWithin } from '../runtime/limits';
import { fixed, variadic, type FunctionTable, type TemplateFunction } from '../runtime/signature';
import {
  deepEqual,
  int,
  Integer,
  integerOf,
  isDict,
  isList,
  isNil,
  isTrue,
  kindOf,
  Struct,
  typeOf,
  zeroOf,
  type Value,
} from '../runtime/values';

/** Integers of all types compare with each other, and so do strings. */
function comparable(value: Value): Value {
  if (value instanceof Struct && value.kind === 'string') return value.toString();
  return value instanceof Integer ? value.value : value;
}

function incompatible(a: Value, b: Value): Fault {
  return new Fault(`incompatible types for comparison: ${typeOf(a)} and ${typeOf(b)}. Convert one of them.`);
}

function equal(first: Value, second: Value): boolean {
  const [a, b] = [comparable(first), comparable(second)];
  if (a === null || b === null) return isNil(a) && isNil(b);
  if (kindOf(a) !== kindOf(b)) throw incompatible(first, second);
  if (typeof a !== 'object') return a === b;
  if (isNil(a) || isNil(b)) return isNil(a) === isNil(b);
  if (a instanceof Struct) return a.kind === 'ptr' ? a === b : deepEqual(a, b);
  throw new Fault(`non-comparable type ${typeOf(a)}. Use deepEqual.`);
}

function less(first: Value, second: Value): boolean {
  const [a, b] = [comparable(first), comparable(second)];
  if (typeof a !== 'string' && typeof a !== 'number' && typeof a !== 'bigint') {
    throw new Fault(`invalid type for comparison: ${typeOf(first)} has no order.`);
  }
  if (typeof a !== typeof b) throw incompatible(first, second);
  return a < (b as typeof a);
}

function lengthOf(value: Value): number {
  if (typeof value === 'string' || isList(value)) return value.length;
  if (isDict(value)) return value.size;
  throw new Fault(`a value of type ${typeOf(value)} has no length.`);
}

function indexOnce(target: Value, key: Value): Value {
  if (isDict(target)) {
    if (typeof key !== 'string') throw new Fault(`the key has type ${typeOf(key)}; it should be string.`);
    return target.get(key) ?? zeroOf(target);
  }
  if (target === null) throw new Fault('index of nil: the map or list is missing.');
  if (typeof target !== 'string' && !isList(target)) throw new Fault(`can't index item of type ${typeOf(target)}.`);
  const index = integerOf(key);
  if (index === undefined) throw new Fault(`cannot index a list with type ${typeOf(key)}.`);
  if (index < 0 || index >= target.length) throw new Fault(`index out of range: ${index} of ${target.length}.`);
  return isList(target) ? target[Number(index)] : new Integer(BigInt(target.charCodeAt(Number(index))), 'uint8');
}

function escaper(escape: (bytes: string) => string): TemplateFunction {
  return variadic([], 'any', (args) => escape(sprint(args.map((argument) => argument ?? '<no value>'))));
}

const HTML: Record<string, string> = { '"': '&#34;', "'": '&#39;', '&': '&amp;', '<': '&lt;', '>': '&gt;' };

function escapeJs(char: string): string {
  if ('\\\'"'.includes(char)) return `\\${char}`;
  const code = char.codePointAt(0) ?? 0;
  const kept = code >= 0x80 && (isPrintable(char) || /\p{Surrogate}/u.test(char));
  return kept ? char : `\\u${hex(code, 4).toUpperCase()}`;
}

function percentEncode(byte: string): string {
  return `%${hex(byte.charCodeAt(0), 2).toUpperCase()}`;
}

/** Compiled as short circuits. These entries give their names and their least number of arguments. */
const shortCircuit = variadic(['any'], 'any', (first) => first);

export const BUILTINS: FunctionTable = {
  and: shortCircuit,
  or: shortCircuit,
  not: fixed(['any'], (value) => !isTrue(value)),
  eq: variadic(['any', 'any'], 'any', (a, b, others) => equal(a, b) || others.some((other) => equal(a, other))),
  ne: fixed(['any', 'any'], (a, b) => !equal(a, b)),
  lt: fixed(['any', 'any'], less),
  le: fixed(['any', 'any'], (a, b) => less(a, b) || equal(a, b)),
  gt: fixed(['any', 'any'], (a, b) => !less(a, b) && !equal(a, b)),
  ge: fixed(['any', 'any'], (a, b) => !less(a, b)),
  len: fixed(['any'], (value) => int(lengthOf(value))),
  index: variadic(['any'], 'any', (target, keys) => {
    return target === null ? indexOnce(target, '') : keys.reduce<Value>(indexOnce, target);
  }),
  call: variadic(['any'], 'any', (target) => {
    throw new Fault(`a value of type ${typeOf(target)} is not a function.`);
  }),
  print: variadic([], 'any', sprint),
  println: variadic([], 'any', (args) => `${joinWithin(args.map(show), ' ')}\n`),
  printf: variadic(['string'], 'any', sprintf),
  html: escaper((bytes) => bytes.replace(/["'&<>\0]/g, (char) => HTML[char] ?? toBytes('\ufffd'))),
  js: escaper((bytes) => toBytes(fromBytes(bytes).replace(/[\\'"<>&=]|[^ -\x7f]/gu, escapeJs))),
  urlquery: escaper((bytes) => bytes.replace(/[^\w.~ -]/g, percentEncode).replaceAll(' ', '+')),
};
