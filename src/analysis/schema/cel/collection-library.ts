import { compileRe2 } from '../regex';
import { int64, withRegex } from './core-library';
import type { Library } from './overloads';
import { type CelList, CelUnsupported, type CelValue, compare, equals, fail, includes, isList } from './values';

// What Kubernetes adds for strings, lists and sets. Positions in a string count code points.

const LONGEST_RANGE = 1_000_000n;

function position(index: bigint, length: number): number {
  return index >= 0n && index <= length ? Number(index) : fail('index out of range');
}

function slice<T>(items: readonly T[], start: bigint, end = BigInt(items.length)): T[] {
  if (start > end) fail('the start is after the end');
  return items.slice(position(start, items.length), position(end, items.length));
}

function search(method: 'indexOf' | 'lastIndexOf'): Library[string] {
  return (text: string, part: string, from?: bigint) => {
    if (from !== undefined && from > [...text].length) return -1n;
    const found = text[method](part, from === undefined ? from : slice([...text], 0n, from).join('').length);
    return BigInt(found === -1 ? found : [...text.slice(0, found)].length);
  };
}

function split(text: string, separator: string, most = -1n): string[] {
  const parts = separator === '' ? [...text] : text.split(separator);
  if (most < 0n || most >= parts.length) return parts;
  return most === 0n ? [] : [...parts.slice(0, Number(most) - 1), parts.slice(Number(most) - 1).join(separator)];
}

function replace(text: string, from: string, to: string, most = -1n): string {
  let left = most;
  return text.replaceAll(from, () => (left-- === 0n ? ((left = 0n), from) : to));
}

function join(list: CelList, separator = ''): string {
  return list.map((item) => (typeof item === 'string' ? item : fail('join needs a list of strings'))).join(separator);
}

function findAll(text: string, pattern: string, most = -1n): string[] {
  const matcher = withRegex(() => compileRe2(pattern)).matcher(text);
  const found: string[] = [];
  while ((most < 0n || found.length < most) && matcher.find()) found.push(matcher.group() ?? '');
  return found;
}

/** `%s` and `%d` of scalars, which is what messages use. */
function format(text: string, values: CelList): string {
  let next = 0;
  return text.replace(/%(.?)/g, (_, verb: string) => {
    if (verb === '%') return verb;
    const value = values[next++];
    if (value === undefined) return fail('format has too few arguments');
    const fits = verb === 's' ? typeof value !== 'object' : verb === 'd' && typeof value === 'bigint';
    if (!fits || typeof value === 'object') throw new CelUnsupported(`this use of %${verb} in format is not supported`);
    return String(value);
  });
}

function sum(list: CelList): CelValue {
  if (list.every((item) => typeof item === 'bigint')) return int64(list.reduce((a, b) => a + b, 0n));
  if (list.every((item) => typeof item === 'number')) return list.reduce((a, b) => a + b, 0);
  throw new CelUnsupported('the sum of anything but numbers is not supported');
}

function flatten(list: CelList, depth = 1n): CelList {
  if (depth < 0n) fail('the depth is negative');
  return depth === 0n ? list : list.flatMap((item) => (isList(item) ? flatten(item, depth - 1n) : [item]));
}

const extreme = (at: number) => (list: CelList) => list.toSorted(compare).at(at) ?? fail('the list is empty');
const containsAll = (list: CelList, wanted: CelList): boolean => wanted.every((item) => includes(list, item));
const substring = (text: string, start: bigint, end?: bigint): string => slice([...text], start, end).join('');

export const COLLECTIONS: Library = {
  'string.charAt(int):string': (text: string, at: bigint) => slice([...text], at)[0] ?? '',
  'string.indexOf(string):int': search('indexOf'),
  'string.indexOf(string,int):int': search('indexOf'),
  'string.lastIndexOf(string):int': search('lastIndexOf'),
  'string.lastIndexOf(string,int):int': search('lastIndexOf'),
  'string.lowerAscii():string': (text: string) => text.replace(/[A-Z]+/g, (run) => run.toLowerCase()),
  'string.upperAscii():string': (text: string) => text.replace(/[a-z]+/g, (run) => run.toUpperCase()),
  'string.replace(string,string):string': replace,
  'string.replace(string,string,int):string': replace,
  'string.split(string):list': split,
  'string.split(string,int):list': split,
  'string.substring(int):string': substring,
  'string.substring(int,int):string': substring,
  'string.trim():string': (text: string) => text.trim(),
  'string.format(list):string': format,
  'string.find(string):string': (text: string, pattern: string) => findAll(text, pattern, 1n)[0] ?? '',
  'string.findAll(string):list': findAll,
  'string.findAll(string,int):list': findAll,
  'strings::quote(string):string': (text: string) => JSON.stringify(text),

  'list.join():string': join,
  'list.join(string):string': join,
  'list.isSorted():bool': (list: CelList) => list.every((item, at) => compare(list[at - 1] ?? item, item) <= 0),
  'list.sum():dyn': sum,
  'list.min():dyn': extreme(0),
  'list.max():dyn': extreme(-1),
  'list.indexOf(dyn):int': (list: CelList, wanted: CelValue) => BigInt(list.findIndex((item) => equals(item, wanted))),
  'list.lastIndexOf(dyn):int': (list: CelList, wanted: CelValue) =>
    BigInt(list.findLastIndex((item) => equals(item, wanted))),
  'list.slice(int,int):same': slice<CelValue>,
  'list.flatten():list': flatten,
  'list.flatten(int):list': flatten,
  'list.distinct():same': (list: CelList) =>
    list.filter((item, at) => list.findIndex((other) => equals(item, other)) === at),
  'list.reverse():same': (list: CelList) => list.toReversed(),
  'list.sort():same': (list: CelList) => list.toSorted(compare),
  'lists::range(int):list': (end: bigint) =>
    end > LONGEST_RANGE ? fail('cost limit exceeded') : Array.from({ length: Number(end) }, (_, at) => BigInt(at)),

  'sets::contains(list,list):bool': containsAll,
  'sets::equivalent(list,list):bool': (a: CelList, b: CelList) => containsAll(a, b) && containsAll(b, a),
  'sets::intersects(list,list):bool': (a: CelList, b: CelList) => b.some((item) => includes(a, item)),
};
