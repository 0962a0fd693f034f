import { compareText } from '../../../base/text';
import { Fault } from '../error';
import { textOf } from '../format/printf';
import { checkItems, spend } from '../runtime/limits';
import { fixed, variadic, withMust, type FunctionTable } from '../runtime/signature';
import { deepEqual, isList, isTrue, listOf, nilList, typeOf, type List, type Value } from '../runtime/values';
import { toInt64 } from './numbers';
import { toStrings } from './strings';

function asList(value: Value): List {
  if (!isList(value)) throw new Fault(`expected a list; got ${typeOf(value)}.`);
  return value;
}

/** For the functions that visit every member. */
function walked(value: Value): List {
  spend(asList(value).length >> 2);
  return value as List;
}

function has(list: List, wanted: Value): boolean {
  return list.some((item) => deepEqual(item, wanted));
}

function unique(list: List): List {
  const scalars = new Set<Value>();
  const others: List = [];
  return list.filter((item) => {
    if (typeof item === 'object' || Number.isNaN(item)) return !has(others, item) && others.push(item) > 0;
    return !scalars.has(item) && scalars.add(item).size > 0;
  });
}

function slice(list: List, bounds: Value[]): Value {
  if (list.length === 0) return null;
  const [start = 0, end = list.length] = bounds.map((bound) => Number(toInt64(bound)));
  if (start < 0 || start > end || end > list.length) {
    throw new Fault(`slice bounds out of range [${start}:${end}] of ${list.length}.`);
  }
  return Object.assign(list.slice(start, end), { element: list.element });
}

function chunk(size: number, list: List): List {
  const count = Math.floor((list.length - 1) / size) + 1;
  if (!Number.isFinite(count) || count < 0 || (size < 0 && count > 0 && list.length % size === 0)) {
    throw new Fault('the size must be above 0.');
  }
  const length = Math.abs(size);
  const chunks = Array.from({ length: count }, (_, index) => list.slice(index * length, (index + 1) * length));
  return listOf('[]interface {}', chunks);
}

function concat(lists: Value[]): List {
  checkItems(lists.reduce<number>((length, list) => length + asList(list).length, 0));
  const items = ([] as Value[]).concat(...lists);
  return items.length > 0 ? items : nilList();
}

/** A list that already holds only strings is sorted where it stands, as in Sprig. */
function sortAlpha(value: Value): List {
  if (!isList(value)) return listOf('string', [textOf(value)]);
  spend(value.length * 2);
  const sorted = toStrings(value);
  sorted.shuffledBy = undefined;
  return (sorted as string[]).sort(compareText);
}

const list = variadic([], 'any', (items) => items);
const append = fixed(['any', 'any'], (items, item) => [...asList(items), item]);

export const LISTS: FunctionTable = {
  list,
  tuple: list,
  concat: variadic([], 'any', concat),
  sortAlpha: fixed(['any'], sortAlpha),
  ...withMust({
    append,
    push: append,
    prepend: fixed(['any', 'any'], (items, item) => [item, ...asList(items)]),
    first: fixed(['any'], (items) => asList(items)[0] ?? null),
    last: fixed(['any'], (items) => asList(items).at(-1) ?? null),
    rest: fixed(['any'], (items) => (asList(items).length > 0 ? asList(items).slice(1) : nilList())),
    initial: fixed(['any'], (items) => (asList(items).length > 0 ? asList(items).slice(0, -1) : nilList())),
    reverse: fixed(['any'], (items) => asList(items).toReversed()),
    compact: fixed(['any'], (items) => walked(items).filter(isTrue)),
    uniq: fixed(['any'], (items) => unique(walked(items))),
    without: variadic(['any'], 'any', (items, omitted) => walked(items).filter((item) => !has(omitted, item))),
    has: fixed(['any', 'any'], (wanted, items) => items !== null && has(asList(items), wanted)),
    slice: variadic(['any'], 'any', (items, bounds) => slice(asList(items), bounds)),
    chunk: fixed(['int', 'any'], (size, items) => chunk(size, walked(items))),
  }),
};
