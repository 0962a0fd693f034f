import type { JsonRecord } from '../../../base/manifest/object';
import { compareText } from '../../../base/text';
import { encodeUtf8 } from './bytes';
import { spend } from './limits';
import type { TemplateFunction } from './signature';

/**
 * A Go value. `bigint` is int64, `number` is float64, and a string holds bytes. `null` is a nil that is there, and
 * `undefined` is no value at all: a field of the first is an error, and of the second is again no value.
 */
export type Value = undefined | null | boolean | string | bigint | number | Integer | List | Dict | Struct;

/** An integer of any type but int64. */
export class Integer {
  constructor(
    public readonly value: bigint,
    public readonly type: 'int' | 'uint8' | 'uint64' = 'int',
  ) {}
}

interface Collection {
  /** Go's name for the type of the members, unless they may be anything. */
  element?: string;
  /** A nil slice or map, which is empty but encodes as null. */
  isNil?: boolean;
}

export interface List extends Array<Value>, Collection {
  /** The function that made it, if Go would have given its members in random order. */
  shuffledBy?: string;
}

export interface Dict extends Map<string, Value>, Collection {
  /** The order in which to encode the keys, where it stands for a struct. */
  order?: readonly string[];
}

/** A value with fields or methods, such as a version or a time. */
export abstract class Struct {
  public abstract readonly type: string;
  public readonly kind: string = 'struct';
  public abstract member(name: string): TemplateFunction | undefined;
  public abstract toString(): string;
  /** What it encodes as. */
  public abstract toJson(): Value;

  public toYaml(): Value {
    return this.toJson();
  }

  public isTrue(): boolean {
    return true;
  }
}

export function int(value: number | bigint): Integer {
  return new Integer(BigInt(value));
}

export function isList(value: Value): value is List {
  return Array.isArray(value);
}

export function isDict(value: Value): value is Dict {
  return value instanceof Map;
}

export function listOf(element: string, items: Value[]): List {
  return Object.assign(items, { element });
}

export function nilList(element?: string): List {
  return Object.assign([], { element, isNil: true });
}

export function nilDict(element?: string): Dict {
  return Object.assign(new Map<string, Value>(), { element, isNil: true });
}

/** What a map gives for a key that it lacks. */
export function zeroOf({ element }: Dict): Value {
  if (element === undefined) return null;
  return element === 'string' ? '' : nilList('uint8');
}

export function isNil(value: Value): boolean {
  return value == null || ((isList(value) || isDict(value)) && value.isNil === true);
}

export function integerOf(value: Value): bigint | undefined {
  if (typeof value === 'bigint') return value;
  return value instanceof Integer ? value.value : undefined;
}

/** The content of a `[]byte`. */
export function bytesOf(value: Value): string | undefined {
  if (!isList(value) || value.element !== 'uint8') return undefined;
  return value.map((byte) => String.fromCharCode(Number(integerOf(byte)))).join('');
}

export function sortedKeys(dict: Dict): string[] {
  spend(dict.size);
  return [...dict.keys()].sort(compareText);
}

export function typeOf(value: Value): string {
  if (value == null) return '<nil>';
  if (isList(value)) return `[]${value.element ?? 'interface {}'}`;
  if (isDict(value)) return `map[string]${value.element ?? 'interface {}'}`;
  return typeof value === 'object' ? value.type : kindOf(value);
}

export function kindOf(value: Value): string {
  if (typeof value === 'string') return 'string';
  if (typeof value === 'boolean') return 'bool';
  if (typeof value === 'bigint') return 'int64';
  if (typeof value === 'number') return 'float64';
  if (value == null) return 'invalid';
  if (isList(value)) return 'slice';
  if (isDict(value)) return 'map';
  return value instanceof Integer ? value.type : value.kind;
}

export function isTrue(value: Value): boolean {
  if (typeof value === 'number') return value !== 0;
  if (typeof value !== 'object' || value === null) return Boolean(value);
  if (isList(value)) return value.length > 0;
  if (isDict(value)) return value.size > 0;
  if (value instanceof Integer) return value.value !== 0n;
  return value.isTrue();
}

/** Equal in type as well as content, so the int 1 of a template is not the int64 1 of an XR. */
export function deepEqual(a: Value, b: Value): boolean {
  spend(typeof a === 'string' ? 0.25 + (a.length >> 6) : 0.25);
  if (a === b) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return false;
  if (typeOf(a) !== typeOf(b) || isNil(a) !== isNil(b)) return false;
  if (isList(a) && isList(b)) return a.length === b.length && a.every((item, index) => deepEqual(item, b[index]));
  if (isDict(a) && isDict(b)) return a.size === b.size && [...a].every(([key, item]) => deepEqual(item, b.get(key)));
  return a instanceof Struct ? a.toString() === (b as Struct).toString() : integerOf(a) === integerOf(b);
}

/** As Kubernetes reads JSON: a whole number is an int64, whatever its schema says. */
function wholeOrFloat(value: number): Value {
  if (Number.isSafeInteger(value)) return BigInt(value);
  return Number.isInteger(value) && Math.abs(value) < 2 ** 63 ? BigInt(String(value)) : value;
}

/** A copy of JSON data, which a template is then free to change. */
export function fromData(data: unknown, numberOf: (value: number) => Value = wholeOrFloat): Value {
  if (typeof data === 'string') return encodeUtf8(data);
  if (typeof data === 'number') return numberOf(data);
  if (typeof data === 'boolean' || typeof data === 'bigint') return data;
  if (typeof data !== 'object' || data === null) return null;
  if (Array.isArray(data)) return data.map((item) => fromData(item, numberOf));
  const dict: Dict = new Map();
  for (const key of Object.keys(data)) {
    const member = (data as JsonRecord)[key];
    if (member !== undefined) dict.set(encodeUtf8(key), fromData(member, numberOf));
  }
  return dict;
}
