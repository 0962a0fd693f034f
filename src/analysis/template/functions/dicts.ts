import { Fault } from '../error';
import { textOf } from '../format/printf';
import { spend } from '../runtime/limits';
import { fixed, variadic, withMust, wrongType, type FunctionTable } from '../runtime/signature';
import { isDict, isList, isTrue, listOf, sortedKeys, type Dict, type List, type Value } from '../runtime/values';

function dict(pairs: Value[]): Dict {
  const result: Dict = new Map();
  for (let index = 0; index < pairs.length; index += 2) {
    result.set(textOf(pairs[index]), index + 1 < pairs.length ? pairs[index + 1] : '');
  }
  return result;
}

function set(target: Dict, key: string, value: Value): Dict {
  if (target.isNil) throw new Fault('assignment to entry in nil map: the map is missing. Default it to dict.');
  return target.set(key, value);
}

function filtered(source: Dict, keep: (key: string) => boolean): Dict {
  spend(source.size);
  return new Map([...source].filter(([key]) => keep(key)));
}

function dig(args: Value[]): Value {
  if (args.length < 3) throw new Fault('it needs keys, a default and a map.');
  const keys = args.slice(0, -2);
  const notKey = keys.find((key) => typeof key !== 'string');
  if (notKey !== undefined) throw wrongType('string', notKey);
  let value = args.at(-1);
  for (const key of keys as string[]) {
    if (!isDict(value) || value.element) throw wrongType('dict', value);
    if (!value.has(key)) return args.at(-2);
    value = value.get(key);
  }
  return value;
}

export function deepCopy(value: Value): Value {
  spend(1);
  if (!isList(value) && !isDict(value)) return value;
  const copy = isList(value) ? value.map(deepCopy) : new Map([...value].map(([key, item]) => [key, deepCopy(item)]));
  return Object.assign(copy, { element: value.element, isNil: value.isNil });
}

/** Maps merge key by key. Otherwise an empty value gives way, and with `overwrite` any value does. */
function mergeInto(target: Dict, source: Dict, overwrite: boolean): Dict {
  spend(source.size);
  for (const [key, value] of source) {
    const present = target.get(key);
    if (isDict(present) && isDict(value) && !present.isNil) mergeInto(present, value, overwrite);
    if (isDict(value) && isDict(present) && present.size > 0) continue;
    if (overwrite || (value !== null && !isTrue(present))) target.set(key, value);
  }
  return target;
}

function merge(target: Dict, sources: Dict[], overwrite: boolean): Dict {
  return sources.reduce((merged, source) => {
    return mergeInto(merged.isNil && !source.isNil ? new Map() : merged, source, overwrite);
  }, target);
}

/** Go gives these in random order. We give them sorted, and remember why that cannot be relied on. */
function shuffled(name: string, list: List, sources: Dict[]): List {
  return sources.some(({ size }) => size > 1) ? Object.assign(list, { shuffledBy: name }) : list;
}

export const DICTS: FunctionTable = {
  dict: variadic([], 'any', dict),
  get: fixed(['dict', 'string'], (source, key) => (source.has(key) ? source.get(key) : '')),
  set: fixed(['dict', 'string', 'any'], set),
  unset: fixed(['dict', 'string'], (target, key) => {
    target.delete(key);
    return target;
  }),
  hasKey: fixed(['dict', 'string'], (source, key) => source.has(key)),
  pluck: variadic(['string'], 'dict', (key, sources) => {
    return sources.filter((source) => source.has(key)).map((source) => source.get(key));
  }),
  pick: variadic(['dict'], 'string', (source, keys) => filtered(source, (key) => keys.includes(key))),
  omit: variadic(['dict'], 'string', (source, keys) => filtered(source, (key) => !keys.includes(key))),
  keys: variadic([], 'dict', (sources) => shuffled('keys', listOf('string', sources.flatMap(sortedKeys)), sources)),
  values: fixed(['dict'], (source) => {
    const values = sortedKeys(source).map((key) => source.get(key));
    return shuffled('values', values, [source]);
  }),
  dig: variadic([], 'any', dig),
  ...withMust({
    merge: variadic(['dict'], 'dict', (target, sources) => merge(target, sources, false)),
    mergeOverwrite: variadic(['dict'], 'dict', (target, sources) => merge(target, sources, true)),
    deepCopy: fixed(['any'], (value) => {
      if (value === null) throw new Fault('the value is missing.');
      return deepCopy(value);
    }),
  }),
};
