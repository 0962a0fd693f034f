import { Fault } from '../error';
import { show, textOf } from '../format/printf';
import { goQuote } from '../format/quote';
import { fromBytes, runesOf, toBytes } from '../runtime/bytes';
import { checkBytes, checkItems, joinWithin, spend } from '../runtime/limits';
import { fixed, variadic, type FunctionTable, type TemplateFunction } from '../runtime/signature';
import { isList, listOf, type Dict, type List, type Value } from '../runtime/values';

function repeat(count: number, text: string): string {
  if (count < 0) throw new Fault('the count is negative.');
  checkBytes(count * text.length);
  return text && text.repeat(count);
}

function indent(spaces: number, text: string): string {
  const margin = repeat(spaces, ' ');
  return margin + joinWithin(text.split('\n'), `\n${margin}`);
}

function trimWhile(bytes: string, isTrimmed: (char: string) => boolean): string {
  const chars = [...fromBytes(bytes)];
  spend(chars.length >> 2);
  const isKept = (char: string): boolean => !isTrimmed(char);
  return toBytes(chars.slice(Math.max(chars.findIndex(isKept), 0), chars.findLastIndex(isKept) + 1).join(''));
}

const trimAll = fixed(['string', 'string'], (cutset, text) => {
  const trimmed = new Set(fromBytes(cutset));
  return trimWhile(text, (char) => trimmed.has(char));
});

function substring(start: number, end: number, text: string): string {
  const [from, to] = start < 0 ? [0, end] : [start, end < 0 ? text.length : Math.min(end, text.length)];
  if (from > to || to > text.length) throw new Fault(`slice bounds out of range [${from}:${to}] of ${text.length}.`);
  return text.slice(from, to);
}

/** At most `most` parts, of which the last holds the rest; all of them if `most` is negative. */
function split(separator: string, text: string, most = -1): string[] {
  const parts = separator === '' ? runesOf(text) : text.split(separator);
  checkItems(parts.length);
  spend(parts.length);
  if (most < 0 || parts.length <= most) return parts;
  return most === 0 ? [] : [...parts.slice(0, most - 1), parts.slice(most - 1).join(separator)];
}

function numbered(parts: string[]): Dict {
  return Object.assign(new Map(parts.map((part, index) => [`_${index}`, part])), { element: 'string' });
}

function replace(old: string, replacement: string, text: string): string {
  return joinWithin(old === '' ? ['', ...runesOf(text), ''] : text.split(old), replacement);
}

export function toStrings(value: Value): List & string[] {
  if (isList(value) && value.element === 'string') return value as string[];
  const items = isList(value) ? value : [value];
  spend(items.length);
  return listOf('string', items.filter((item) => item !== null).map(textOf)) as string[];
}

/** Shows each argument but nil, with spaces between. */
function spaced(showOne: (value: Value) => string): TemplateFunction {
  return variadic([], 'any', (values) => {
    if (values.length === 1) return values[0] === null ? '' : showOne(values[0]);
    return joinWithin(values.filter((value) => value !== null).map(showOne), ' ');
  });
}

export const STRINGS: FunctionTable = {
  hello: fixed([], () => 'Hello!'),
  trim: fixed(['string'], (text) => trimWhile(text, (char) => /\p{White_Space}/u.test(char))),
  trimAll,
  trimall: trimAll,
  trimPrefix: fixed(['string', 'string'], (prefix, text) => text.slice(text.startsWith(prefix) ? prefix.length : 0)),
  trimSuffix: fixed(['string', 'string'], (suffix, text) => {
    return text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text;
  }),
  trunc: fixed(['int', 'string'], (length, text) => (length < 0 ? text.slice(length) : text.slice(0, length))),
  substr: fixed(['int', 'int', 'string'], substring),
  repeat: fixed(['int', 'string'], repeat),
  contains: fixed(['string', 'string'], (part, text) => text.includes(part)),
  hasPrefix: fixed(['string', 'string'], (prefix, text) => text.startsWith(prefix)),
  hasSuffix: fixed(['string', 'string'], (suffix, text) => text.endsWith(suffix)),
  quote: spaced((value) => goQuote(textOf(value))),
  squote: spaced((value) => `'${show(value)}'`),
  cat: spaced(show),
  indent: fixed(['int', 'string'], indent),
  nindent: fixed(['int', 'string'], (spaces, text) => `\n${indent(spaces, text)}`),
  replace: fixed(['string', 'string', 'string'], replace),
  plural: fixed(['string', 'string', 'int'], (one, many, count) => (count === 1 ? one : many)),
  toString: fixed(['any'], textOf),
  toStrings: fixed(['any'], toStrings),
  join: fixed(['string', 'any'], (separator, list) => joinWithin(toStrings(list), separator)),
  splitList: fixed(['string', 'string'], (separator, text) => listOf('string', split(separator, text))),
  split: fixed(['string', 'string'], (separator, text) => numbered(split(separator, text))),
  splitn: fixed(['string', 'int', 'string'], (separator, most, text) => numbered(split(separator, text, most))),
};
