import { unescapeProperty } from '../../../base/manifest/cel-names';
import type { Schema } from '../../../base/manifest/kind-schema';
import { isRecord, type JsonRecord } from '../../../base/manifest/object';
import { SchemaNode } from '../node';
import { parseDate, parseDuration, parseTimestamp } from '../units';

/** An `int` is a bigint and a `double` a number. */
export type CelValue = null | boolean | bigint | number | string | Uint8Array | CelList | CelMap | Opaque;
export type CelList = readonly CelValue[];

/** An expression failed, as it would in the API server. The message holds no value. */
export class CelError extends Error {}

/** An expression needs something that we do not have, so its result is unknown. */
export class CelUnsupported extends CelError {}

/** A map or an object. Members are converted only when an expression reads them. */
export class CelMap {
  public static of(entries: Iterable<readonly [CelValue, CelValue]>): CelMap {
    const map = new Map(entries);
    return new CelMap(
      (key) => map.get(key),
      () => [...map.keys()],
    );
  }

  constructor(
    public readonly get: (key: CelValue) => CelValue | undefined,
    public readonly keys: () => CelList,
  ) {}

  public entries(): [CelValue, CelValue][] {
    return this.keys().map((key) => [key, this.get(key) ?? null]);
  }
}

/** A value of a library's type, such as `duration`, `quantity`, `optional` or `type`. */
export class Opaque<T = unknown> {
  constructor(
    public readonly type: string,
    public readonly value: T,
  ) {}
}

export type Optional = Opaque<CelValue | undefined>;

export function optional(value: CelValue | undefined): Optional {
  return new Opaque('optional', value);
}

export function isOptional(value: CelValue): value is Optional {
  return value instanceof Opaque && value.type === 'optional';
}

export function isList(value: CelValue): value is CelList {
  return Array.isArray(value);
}

export function fail(message: string): never {
  throw new CelError(message);
}

const PRIMITIVES: Readonly<Record<string, string>> = { boolean: 'bool', bigint: 'int', number: 'double' };

export function typeOf(value: CelValue): string {
  if (typeof value !== 'object') return PRIMITIVES[typeof value] ?? 'string';
  if (value === null) return 'null_type';
  if (value instanceof Opaque) return value.type;
  return value instanceof CelMap ? 'map' : isList(value) ? 'list' : 'bytes';
}

/** Lists that their schema calls a set or a map, whose order does not count. */
const unordered = new WeakSet<CelList>();

function isNumber(value: unknown): value is number | bigint {
  return typeof value === 'number' || typeof value === 'bigint';
}

export function includes(list: CelList, wanted: CelValue): boolean {
  return list.some((item) => equals(item, wanted));
}

export function equals(a: CelValue | undefined, b: CelValue | undefined): boolean {
  if (isNumber(a) && isNumber(b)) return a >= b && a <= b;
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return a === b;
  if (isList(a) && isList(b)) {
    if (a.length !== b.length) return false;
    return unordered.has(a) ? b.every((item) => includes(a, item)) : a.every((item, index) => equals(item, b[index]));
  }
  if (a instanceof CelMap && b instanceof CelMap) {
    return a.keys().length === b.keys().length && a.keys().every((key) => equals(a.get(key), b.get(key)));
  }
  if (a instanceof Opaque && b instanceof Opaque) {
    if (a.type !== b.type) return false;
    if (isOptional(a) && isOptional(b)) return equals(a.value, b.value);
    const text = (value: unknown): string =>
      JSON.stringify(value, (_, part: unknown) => (isNumber(part) ? `${part}` : part));
    return text(a.value) === text(b.value);
  }
  return a instanceof Uint8Array && b instanceof Uint8Array && Buffer.compare(a, b) === 0;
}

/** Negative, zero or positive. */
export function compare(a: CelValue, b: CelValue): number {
  if (typeOf(a) !== typeOf(b) && !(isNumber(a) && isNumber(b)))
    fail('no such overload: values of two types have no order');
  if (typeof a === 'string' || a instanceof Uint8Array) return Buffer.compare(Buffer.from(a), Buffer.from(b as string));
  const [left, right] = [a, b].map((value) =>
    value instanceof Opaque ? value.value : typeof value === 'boolean' ? +value : value,
  );
  if (!isNumber(left) || !isNumber(right)) return fail(`no such overload: a ${typeOf(a)} has no order`);
  return left < right ? -1 : left > right ? 1 : left >= right ? 0 : NaN;
}

/** The type that a string with this format has in a rule. */
export const FORMAT_TYPES: ReadonlyMap<string | undefined, string> = new Map([
  ['byte', 'bytes'],
  ['duration', 'duration'],
  ['date', 'timestamp'],
  ['date-time', 'timestamp'],
]);

function fromString(text: string, format: string | undefined): CelValue {
  const type = FORMAT_TYPES.get(format);
  if (type === undefined) return text;
  if (type === 'bytes') return Buffer.from(text, 'base64');
  const value = type === 'duration' ? parseDuration(text) : (parseDate(text) ?? parseTimestamp(text));
  if (value === undefined) throw new CelUnsupported(`this way of writing a ${type} is not supported`);
  return new Opaque(type, value);
}

function fromRecord(record: JsonRecord, node: SchemaNode | undefined): CelMap {
  const isObject = node !== undefined && node.values === undefined;
  // A null property counts as absent, but a null entry of a map does not.
  const isSet = (name: string): boolean => record[name] !== undefined && !(isObject && record[name] === null);
  const get = (key: CelValue): CelValue | undefined => {
    if (typeof key !== 'string') return undefined;
    const name = isObject && !Object.hasOwn(record, key) ? unescapeProperty(key) : key;
    return Object.hasOwn(record, name) && isSet(name) ? fromNode(record[name], node?.member(name)) : undefined;
  };
  return new CelMap(get, () => Object.keys(record).filter(isSet));
}

export function fromNode(value: unknown, node: SchemaNode | undefined): CelValue {
  if (typeof value === 'string') return fromString(value, node?.schema.format);
  if (typeof value === 'number') return node?.type !== 'number' && Number.isInteger(value) ? BigInt(value) : value;
  if (typeof value === 'boolean') return value;
  if (isRecord(value)) return fromRecord(value, node);
  if (!Array.isArray(value)) return null;
  const list = value.map((item) => fromNode(item, node?.items));
  if (node?.listType === 'set' || node?.listType === 'map') unordered.add(list);
  return list;
}

/** JSON as CEL sees it. With no schema, as in an admission policy, a whole number is an `int` and a time is a string. */
export function toCel(value: unknown, schema?: Schema): CelValue {
  return fromNode(value, schema && SchemaNode.of(schema));
}
