import type { Schema } from '../../base/manifest/kind-schema';
import { sha256 } from '../../base/text';
import type { Input, Ref, Refs } from '../resource/ref';
import {
  BOOLEAN,
  call,
  type Expression,
  isOptional,
  isPlain,
  literal,
  read,
  readsOf,
  schemaOf,
  STRING,
} from './expression';
import { ComposeError, Recording, stop } from './recording';
import { jsonIn, labelOf, refTo, toExpression } from './reference';

// Operators are free functions, since a method would collide with a claim's field of that name. Given only plain
// values they compute at once, so they also work in a chart.

type Scalar = string | number | boolean;
type Expected = 'string' | 'number' | 'boolean' | 'array' | 'object';

/** An operand that is always there, and of one of the types. */
export function operand(operator: string, value: unknown, ...types: Expected[]): Expression {
  const expression = toExpression(value);
  if (isOptional(expression)) {
    throw new ComposeError({
      rule: 'compose/optional',
      message: `${labelOf(value)} is optional, and \`${operator}\` needs a value.`,
      fix: 'Give it one with `orElse(value, fallback)`, or use it inside `scope.whenSet(value, (value) => …)`.',
    });
  }
  const { type } = schemaOf(expression);
  if (type && types.length > 0 && !types.includes(type === 'integer' ? 'number' : type)) {
    throw new ComposeError({
      rule: 'compose/wrong-type',
      message: `${labelOf(value)} is of type ${type}, and \`${operator}\` needs ${types.join(' or ')}.`,
      fix: 'Pass a value of that type. text`…` makes a string of a number, and `json(…)` of a list or an object.',
    });
  }
  return expression;
}

/** The result of an operator: computed by `now` if no operand is symbolic. */
export function result<T>(operator: string, expression: Expression, now: () => T): Ref<T> {
  // The cast is the point: callers treat a plain value and a reference alike.
  return isPlain(expression) ? (now() as Ref<T>) : refTo(expression, `${operator}(…)`);
}

/** Text with references in it: text`${xr.namespace}/${xr.name}`. */
export function text(strings: TemplateStringsArray, ...values: readonly Input<Scalar>[]): Ref<string> {
  const inserted = values.map(toExpression);
  const standIns = inserted.map((value) => (schemaOf(value).type === 'string' ? 'x' : '0'));
  if (standIns.includes('x') && !inserted.every(isPlain) && jsonIn(String.raw({ raw: strings }, ...standIns))) {
    stop(
      'compose/json-in-text',
      'This text is JSON, so a quote in a value could add to the document.',
      'Write `json({ … })`, which escapes each value.',
    );
  }
  return concat(strings.flatMap((piece, index) => (index < values.length ? [piece, values[index]] : [piece])));
}

export function concat(pieces: readonly unknown[]): Ref<string> {
  const parts = pieces
    .filter((piece) => piece !== '')
    .map((piece) => operand('text', piece, 'string', 'number', 'boolean'))
    .flatMap((part) => (part.op === 'text' ? part.parts : [part]));
  return result('text', { op: 'text', parts }, () => (pieces as Scalar[]).join(''));
}

/** A JSON document, such as an IAM policy, as a string. A member that the claim leaves out is left out. */
export function json(document: object): Ref<string> {
  const expression = call('toJson', STRING, operand('json', document));
  // Even with no reference in it, a reviewer reads the template's form more easily than one escaped string.
  return Recording.isActive() ? refTo(expression, 'json(…)') : (JSON.stringify(document) as unknown as Ref<string>);
}

/** The value, or the fallback where the claim leaves it out. `false`, `0` and `''` are values. */
export function orElse<T>(value: Ref<T | undefined>, fallback: Input<NoInfer<T>>): Ref<T> {
  if (value === undefined) return fallback as Ref<T>;
  const expression = toExpression(value);
  if (readsOf(expression).length === 0) return value as Ref<T>;
  return refTo({ op: 'orElse', value: expression, fallback: toExpression(fallback) }, 'orElse(…)');
}

/** Whether the claim gives an optional value. */
export function isSet(value: Ref<unknown>): Ref<boolean> {
  return result('isSet', { op: 'isSet', value: toExpression(value) }, () => true);
}

/** Go compares an integer with a fraction only when both are floats. */
function float(operator: string, value: unknown): Expression {
  return call('float64', { type: 'number' }, operand(operator, value, 'number'));
}

export function equals<T extends Scalar>(a: Ref<T | undefined>, b: Input<NoInfer<T>>): Ref<boolean> {
  const left = toExpression(a);
  const { type = schemaOf(toExpression(b)).type } = schemaOf(left);
  const operands =
    type === 'number' || type === 'integer'
      ? [float('equals', a), float('equals', b)]
      : [left, operand('equals', b, type === 'boolean' ? type : 'string')];
  return result('equals', call('eq', BOOLEAN, ...operands), () => a === b);
}

export function greaterThan(a: Input<number>, b: Input<number>): Ref<boolean> {
  return result('greaterThan', call('gt', BOOLEAN, float('greaterThan', a), float('greaterThan', b)), () => a > b);
}

export function lessThan(a: Input<number>, b: Input<number>): Ref<boolean> {
  return result('lessThan', call('lt', BOOLEAN, float('lessThan', a), float('lessThan', b)), () => a < b);
}

/** A condition that the claim leaves out is false. */
export function condition(operator: string, value: Input<boolean | undefined>): Expression {
  const expression = toExpression(value ?? false);
  return isOptional(expression) && schemaOf(expression).type === 'boolean'
    ? call('eq', BOOLEAN, expression, literal(true))
    : operand(operator, value ?? false, 'boolean');
}

export function not(value: Input<boolean | undefined>): Ref<boolean> {
  return result('not', call('not', BOOLEAN, condition('not', value)), () => !value);
}

function combine(operator: string, name: 'and' | 'or', values: readonly Input<boolean | undefined>[]): Ref<boolean> {
  const [first, ...rest] = values.map((value) => condition(operator, value));
  const expression = first && rest.length > 0 ? call(name, BOOLEAN, first, ...rest) : (first ?? literal(false));
  return result(operator, expression, () => (name === 'and' ? values.every(Boolean) : values.some(Boolean)));
}

export function allOf(...conditions: readonly Input<boolean | undefined>[]): Ref<boolean> {
  return combine('allOf', 'and', conditions);
}

export function anyOf(...conditions: readonly Input<boolean | undefined>[]): Ref<boolean> {
  return combine('anyOf', 'or', conditions);
}

function commonSchema(schemas: readonly Schema[]): Schema {
  const types = new Set(schemas.map(({ type }) => (type === 'integer' ? 'number' : type)));
  return types.size === 1 ? { type: [...types][0] } : {};
}

/** `test ? whenTrue : whenFalse`. Where `whenFalse` is undefined, the field or the list's item is then left out. */
export function choose<const T>(test: Input<boolean | undefined>, whenTrue: T | Ref<T>, whenFalse: T | Ref<T>): Ref<T> {
  const now = (): T => (test ? whenTrue : whenFalse) as T;
  if (whenFalse === undefined) {
    return result('choose', { op: 'onlyIf', test: condition('choose', test), value: operand('choose', whenTrue) }, now);
  }
  const arms = [operand('choose', whenTrue), operand('choose', whenFalse)];
  const expression = call('ternary', commonSchema(arms.map(schemaOf)), ...arms, condition('choose', test));
  return result('choose', expression, now);
}

/** Whether a list of strings holds one. */
export function includes<T extends string>(list: Ref<readonly T[] | undefined>, item: Input<NoInfer<T>>): Ref<boolean> {
  const members = isOptional(toExpression(list)) ? orElse(list, []) : list;
  const expression = call('has', BOOLEAN, operand('includes', item, 'string'), operand('includes', members, 'array'));
  return result('includes', expression, () => (list as unknown as unknown[]).includes(item));
}

function valueSchemas(map: Expression): Schema[] {
  if (map.op === 'dict') return map.entries.map(([, value]) => schemaOf(value));
  const { additionalProperties } = schemaOf(map);
  return [typeof additionalProperties === 'object' ? additionalProperties : {}];
}

/** The value under a key of a map, which may be a plain table, or the fallback where it has no such key. */
export function lookup<const T>(
  map: Ref<Readonly<Record<string, T>> | undefined> | Readonly<Record<string, T>>,
  key: Input<string>,
  fallback: T | Ref<T>,
): Ref<T> {
  const entries = operand('lookup', isOptional(toExpression(map)) ? orElse(map as Ref<object>, {}) : map, 'object');
  const otherwise = operand('lookup', fallback);
  const schema = commonSchema([...valueSchemas(entries), schemaOf(otherwise)]);
  const expression = call('dig', schema, operand('lookup', key, 'string'), otherwise, entries);
  return result('lookup', expression, () => (Object.hasOwn(map, key as string) ? map[key as never] : fallback) as T);
}

/** A list with one value for each item of another. */
export function mapList<T, const U>(
  list: Ref<readonly T[] | undefined>,
  each: (item: Refs<T>) => U,
): Ref<readonly Resolved<U>[]> {
  const source = toExpression(list);
  const items = operand('mapList', isOptional(source) ? orElse(list, []) : list, 'array');
  const variable = { hint: 'item' };
  const item = refTo<T>(read({ from: 'variable', variable }, [], schemaOf(source).items ?? {}), 'item', true);
  return refTo({ op: 'map', list: items, variable, body: operand('mapList', each(item as Refs<T>)) }, 'mapList(…)');
}

/** A value with each reference in it replaced by what it stands for. */
type Resolved<T> =
  T extends Ref<infer Value> ? Value : T extends object ? { readonly [Key in keyof T]: Resolved<T[Key]> } : T;

/** A Sprig function from a string to a string. `args` come before the string. */
export function onString(
  operator: string,
  [name, ...args]: readonly [string, ...Scalar[]],
  value: Input<string>,
  now: (value: string) => string,
): Ref<string> {
  const expression = call(name, STRING, ...args.map(literal), operand(operator, value, 'string'));
  return result(operator, expression, () => now(value as string));
}

export function lowerCase(value: Input<string>): Ref<string> {
  return onString('lowerCase', ['lower'], value, (plain) => plain.toLowerCase());
}

export function upperCase(value: Input<string>): Ref<string> {
  return onString('upperCase', ['upper'], value, (plain) => plain.toUpperCase());
}

export function replaceAll(value: Input<string>, old: string, replacement: string): Ref<string> {
  return onString('replaceAll', ['replace', old, replacement], value, (plain) => plain.split(old).join(replacement));
}

function requireLength(operator: string, length: number, most: number): void {
  if (Number.isInteger(length) && length >= 1 && length <= most) return;
  throw new ComposeError({
    rule: 'compose/wrong-type',
    message: `\`${operator}\` needs a plain length from 1 to ${most}.`,
    fix: 'Pass a whole number in that range.',
  });
}

/** The first `length` characters. */
export function truncate(value: Input<string>, length: number): Ref<string> {
  // RE2 repeats at most 1,000 times. Sprig's own `trunc` counts bytes, and would cut a character in half.
  requireLength('truncate', length, 1000);
  const pattern = `(?s)^.{0,${length}}`;
  return onString('truncate', ['regexFind', pattern], value, (plain) => [...plain].slice(0, length).join(''));
}

/** For text that is known to be ASCII. */
export function truncateAscii(value: Input<string>, length: number): Ref<string> {
  return onString('truncate', ['trunc', length], value, (plain) => plain.slice(0, length));
}

/** The first `length` hex digits of the SHA-256. */
export function hash(value: Input<string>, length = 64): Ref<string> {
  requireLength('hash', length, 64);
  const whole = onString('hash', ['sha256sum'], value, sha256);
  return length === 64 ? whole : truncateAscii(whole, length);
}

/** A token for a prop that takes a plain string, as those of cdk8s-plus do. Pass it on unchanged. */
export function asString(value: Input<string | undefined>): string {
  const expression = toExpression(value);
  if (expression.op === 'literal') return value as string;
  const recording = Recording.current();
  return recording.stringToken(recording.track(expression, `asString(${labelOf(value)})`));
}

/** A token for a prop that takes a plain number. Pass it on unchanged. */
export function asNumber(value: Input<number | undefined>): number {
  const expression = toExpression(value);
  if (expression.op === 'literal') return value as number;
  const recording = Recording.current();
  return recording.numberToken(recording.track(expression, `asNumber(${labelOf(value)})`));
}
