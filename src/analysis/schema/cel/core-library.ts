import { matchesRe2 } from '../regex';
import { BILLION, parseDuration, parseTimestamp } from '../units';
import type { Library } from './overloads';
import { type CelList, type CelMap, CelUnsupported, type CelValue, compare, equals, fail, includes } from './values';
import { isList, isOptional, Opaque, optional, type Optional, typeOf } from './values';

// CEL's own operators and functions, and its optional values.

type Nanoseconds = Opaque<bigint>;

export function int64(value: bigint): bigint {
  return BigInt.asIntN(64, value) === value ? value : fail('integer overflow');
}

/** Runs something that compiles a pattern. */
export function withRegex<T>(action: () => T): T {
  try {
    return action();
  } catch {
    return fail('the pattern is not valid RE2');
  }
}

const matches = (text: string, pattern: string): boolean => withRegex(() => matchesRe2(pattern, text));
const duration = (value: bigint): Nanoseconds => new Opaque('duration', int64(value));
const timestamp = (value: bigint): Nanoseconds => new Opaque('timestamp', value);
const dateOf = (time: Nanoseconds): Date => new Date(Number(time.value / 1_000_000n));

function size(value: string | Uint8Array | CelList | CelMap): bigint {
  if (typeof value === 'string') return BigInt([...value].length);
  return BigInt(value instanceof Uint8Array || isList(value) ? value.length : value.keys().length);
}

const ORDERS = { '<': [-1], '<=': [-1, 0], '>': [1], '>=': [0, 1] };
const comparisons = ['int|double', 'string', 'bytes', 'bool', 'duration', 'timestamp'].flatMap((type) =>
  Object.entries(ORDERS).map(([operator, orders]) => {
    return [`${operator}(${type},${type}):bool`, (a: CelValue, b: CelValue) => orders.includes(compare(a, b))] as const;
  }),
);

const CALENDAR: Readonly<Record<string, (date: Date) => number>> = {
  getFullYear: (date) => date.getUTCFullYear(),
  getMonth: (date) => date.getUTCMonth(),
  getDate: (date) => date.getUTCDate(),
  getDayOfMonth: (date) => date.getUTCDate() - 1,
  getDayOfWeek: (date) => date.getUTCDay(),
  getDayOfYear: (date) => Math.floor((date.getTime() - Date.UTC(date.getUTCFullYear())) / 86_400_000),
  getHours: (date) => date.getUTCHours(),
  getMinutes: (date) => date.getUTCMinutes(),
  getSeconds: (date) => date.getUTCSeconds(),
  getMilliseconds: (date) => date.getUTCMilliseconds(),
};

export function unsupported(what: string): () => never {
  return () => {
    throw new CelUnsupported(`${what} is not supported`);
  };
}

const calendar = Object.entries(CALENDAR).flatMap(([name, read]): [string, Library[string]][] => [
  [`timestamp.${name}():int`, (time: Nanoseconds) => BigInt(read(dateOf(time)))],
  [`timestamp.${name}(string):int`, unsupported('a time zone')],
]);

const BOOLEANS = new Map([
  ...['1', 't', 'T', 'true', 'True', 'TRUE'].map((word) => [word, true] as const),
  ...['0', 'f', 'F', 'false', 'False', 'FALSE'].map((word) => [word, false] as const),
]);

const unwrap = (list: CelList): CelList =>
  list.flatMap((item) => (isOptional(item) && item.value !== undefined ? [item.value] : []));

function isZero(value: CelValue): boolean {
  if (!value) return true;
  if (value instanceof Opaque) return value.value === 0n;
  return typeof value === 'object' && size(value) === 0n;
}

export const CORE: Library = {
  ...Object.fromEntries([...comparisons, ...calendar]),
  '==(dyn,dyn):bool': equals,
  '!=(dyn,dyn):bool': (a: CelValue, b: CelValue) => !equals(a, b),
  'in(dyn,list):bool': (item: CelValue, list: CelList) => includes(list, item),
  'in(dyn,map):bool': (key: CelValue, map: CelMap) => map.get(key) !== undefined,
  '!_(bool):bool': (value: boolean) => !value,
  '-_(int):int': (value: bigint) => int64(-value),
  '-_(double):double': (value: number) => -value,
  '+(int,int):int': (a: bigint, b: bigint) => int64(a + b),
  '-(int,int):int': (a: bigint, b: bigint) => int64(a - b),
  '*(int,int):int': (a: bigint, b: bigint) => int64(a * b),
  '/(int,int):int': (a: bigint, b: bigint) => (b === 0n ? fail('division by zero') : int64(a / b)),
  '%(int,int):int': (a: bigint, b: bigint) => (b === 0n ? fail('modulus by zero') : a % b),
  '+(double,double):double': (a: number, b: number) => a + b,
  '-(double,double):double': (a: number, b: number) => a - b,
  '*(double,double):double': (a: number, b: number) => a * b,
  '/(double,double):double': (a: number, b: number) => a / b,
  '+(string,string):string': (a: string, b: string) => a + b,
  '+(bytes,bytes):bytes': (a: Uint8Array, b: Uint8Array) => Buffer.concat([a, b]),
  '+(list,list):list': (a: CelList, b: CelList) => [...a, ...b],
  '+(duration,duration):duration': (a: Nanoseconds, b: Nanoseconds) => duration(a.value + b.value),
  '+(timestamp,duration):timestamp': (a: Nanoseconds, b: Nanoseconds) => timestamp(a.value + b.value),
  '+(duration,timestamp):timestamp': (a: Nanoseconds, b: Nanoseconds) => timestamp(a.value + b.value),
  '-(duration,duration):duration': (a: Nanoseconds, b: Nanoseconds) => duration(a.value - b.value),
  '-(timestamp,timestamp):duration': (a: Nanoseconds, b: Nanoseconds) => duration(a.value - b.value),
  '-(timestamp,duration):timestamp': (a: Nanoseconds, b: Nanoseconds) => timestamp(a.value - b.value),

  'size(string|bytes|list|map):int': size,
  'string|bytes|list|map.size():int': size,
  'string.contains(string):bool': (text: string, part: string) => text.includes(part),
  'string.startsWith(string):bool': (text: string, part: string) => text.startsWith(part),
  'string.endsWith(string):bool': (text: string, part: string) => text.endsWith(part),
  'string.matches(string):bool': matches,
  'matches(string,string):bool': matches,
  'duration.getHours():int': ({ value }: Nanoseconds) => value / (3600n * BILLION),
  'duration.getMinutes():int': ({ value }: Nanoseconds) => value / (60n * BILLION),
  'duration.getSeconds():int': ({ value }: Nanoseconds) => value / BILLION,
  'duration.getMilliseconds():int': ({ value }: Nanoseconds) => value / 1_000_000n,

  'dyn(dyn):dyn': (value: CelValue) => value,
  'type(dyn):type': (value: CelValue) => new Opaque('type', typeOf(value)),
  'uint(dyn):dyn': unsupported('the type uint'),
  'int(int):int': (value: bigint) => value,
  'int(double):int': (value: number) =>
    Number.isFinite(value) ? int64(BigInt(Math.trunc(value))) : fail('integer overflow'),
  'int(string):int': (text: string) => (/^[-+]?\d+$/.test(text) ? int64(BigInt(text)) : fail('the text is not an int')),
  'int(timestamp):int': ({ value }: Nanoseconds) => value / BILLION,
  'double(int|double):double': Number,
  'double(string):double': (text: string) =>
    /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i.test(text) ? Number(text) : fail('the text is not a double'),
  'bool(bool):bool': (value: boolean) => value,
  'bool(string):bool': (text: string) => BOOLEANS.get(text) ?? fail('the text is not a bool'),
  'bytes(string|bytes):bytes': (value: string) => Buffer.from(value),
  'string(string|int|double|bool):string': String,
  'string(bytes):string': (bytes: Uint8Array) => Buffer.from(bytes).toString(),
  'string(duration):string': ({ value }: Nanoseconds) => `${Number(value) / 1e9}s`,
  'string(timestamp):string': (time: Nanoseconds) =>
    dateOf(time)
      .toISOString()
      .replace(/\.?0*Z$/, 'Z'),
  'duration(duration):duration': (value: Nanoseconds) => value,
  'duration(string):duration': (text: string) => duration(parseDuration(text) ?? fail('the text is not a duration')),
  'timestamp(timestamp):timestamp': (value: Nanoseconds) => value,
  'timestamp(int):timestamp': (seconds: bigint) => timestamp(seconds * BILLION),
  'timestamp(string):timestamp': (text: string) => timestamp(parseTimestamp(text) ?? fail('the text is not a time')),

  'optional::of(dyn):optional': optional,
  'optional::none():optional': () => optional(undefined),
  'optional::ofNonZeroValue(dyn):optional': (value: CelValue) => optional(isZero(value) ? undefined : value),
  'optional::unwrap(list):list': unwrap,
  'list.unwrapOpt():list': unwrap,
  'optional.hasValue():bool': ({ value }: Optional) => value !== undefined,
  'optional.value():dyn': ({ value }: Optional) => (value === undefined ? fail('optional.none() dereference') : value),
  'optional.or(optional):same': (a: Optional, b: Optional) => (a.value === undefined ? b : a),
  'optional.orValue(dyn):dyn': ({ value }: Optional, other: CelValue) => (value === undefined ? other : value),
  'list.first():optional': (list: CelList) => optional(list[0]),
  'list.last():optional': (list: CelList) => optional(list.at(-1)),
};
