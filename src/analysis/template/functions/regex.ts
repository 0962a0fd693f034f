import type { Matcher, RE2JS } from 're2js';
import { Fault, orElse } from '../error';
import { fromBytes, toBytes } from '../runtime/bytes';
import { checkBytes, spend } from '../runtime/limits';
import { fixed, withMust, type FunctionTable } from '../runtime/signature';
import { listOf, nilList, type List } from '../runtime/values';

const MOST_CACHED = 200;
const compiled = new Map<string, RE2JS>();

function compile(pattern: string): RE2JS {
  const known = compiled.get(pattern);
  if (known) return known;
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- most templates never need it
  const library = require('re2js') as typeof import('re2js');
  try {
    const regex = library.RE2JS.compile(fromBytes(pattern));
    if (compiled.size >= MOST_CACHED) compiled.clear();
    compiled.set(pattern, regex);
    return regex;
  } catch (error) {
    if (!(error instanceof library.RE2JSSyntaxException)) throw error;
    throw new Fault(`the pattern is not valid RE2: ${error.getDescription()}.`);
  }
}

/** Go passes over an empty match that touches the match before it. */
function* matches(pattern: string, text: string, most = -1): Generator<Matcher> {
  spend(pattern.length);
  const regex = compile(pattern);
  spend(regex.programSize() * (1 + (text.length >> 4)));
  const matcher = regex.matcher(text);
  let previousEnd = -1;
  for (let from = 0, found = 0; found !== most && from <= text.length && matcher.find(from);) {
    spend(4);
    const end = matcher.end();
    const isEmpty = end === matcher.start();
    from = isEmpty ? end + String.fromCodePoint(text.codePointAt(end) ?? 0).length : end;
    if (isEmpty && end === previousEnd) continue;
    previousEnd = end;
    found++;
    yield matcher;
  }
}

function findAll(pattern: string, bytes: string, most: number): string[] {
  return Array.from(matches(pattern, fromBytes(bytes), most), (match) => toBytes(match.group() ?? ''));
}

/** A name runs as far as it can, so `$1x` is the group `1x`, and a group that does not exist is empty. */
function expand(replacement: string, match: Matcher): string {
  spend(replacement.length >> 2);
  let length = 0;
  return replacement.replace(
    /\$(?:\$|([\p{L}\p{Nd}_]+)|\{([\p{L}\p{Nd}_]+)\})/gu,
    (_, bare?: string, braced?: string) => {
      const name = bare ?? braced;
      if (name === undefined) return '$';
      const group = /^(?:0|[1-9]\d*)$/.test(name) ? Number(name) : match.pattern().namedGroups()[name];
      const text = typeof group === 'number' && group <= match.groupCount() ? (match.group(group) ?? '') : '';
      checkBytes((length += text.length));
      return text;
    },
  );
}

function replaceAll(pattern: string, bytes: string, replace: (match: Matcher) => string): string {
  const text = fromBytes(bytes);
  let result = '';
  let copied = 0;
  for (const match of matches(pattern, text)) {
    result += text.slice(copied, match.start()) + replace(match);
    copied = match.end();
    checkBytes(result.length);
  }
  return toBytes(result + text.slice(copied));
}

function split(pattern: string, bytes: string, most: number): List {
  const text = fromBytes(bytes);
  const spans = Array.from(matches(pattern, text, most), (match) => [match.start(), match.end()] as const);
  if (most === 0) return nilList('string');
  if (text === '' && pattern !== '') return listOf('string', ['']);
  const parts: string[] = [];
  let [lastStart, lastEnd] = [0, 0];
  for (const [start, end] of spans) {
    if (parts.length === most - 1) break;
    if (end > 0) parts.push(text.slice(lastEnd, start));
    [lastStart, lastEnd] = [start, end];
  }
  if (lastStart < text.length) parts.push(text.slice(lastEnd));
  return listOf('string', parts.map(toBytes));
}

function isMatch(pattern: string, text: string): boolean {
  return findAll(pattern, text, 1).length > 0;
}

export const REGEX: FunctionTable = {
  regexMatch: fixed(['string', 'string'], (pattern, text) => orElse(() => isMatch(pattern, text), false)),
  mustRegexMatch: fixed(['string', 'string'], isMatch),
  regexQuoteMeta: fixed(['string'], (text) => text.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&')),
  ...withMust({
    regexFind: fixed(['string', 'string'], (pattern, text) => findAll(pattern, text, 1)[0] ?? ''),
    regexFindAll: fixed(['string', 'string', 'int'], (pattern, text, most) => {
      const found = findAll(pattern, text, most);
      return found.length > 0 ? listOf('string', found) : nilList('string');
    }),
    regexReplaceAll: fixed(['string', 'string', 'string'], (pattern, text, replacement) => {
      return replaceAll(pattern, text, (match) => expand(fromBytes(replacement), match));
    }),
    regexReplaceAllLiteral: fixed(['string', 'string', 'string'], (pattern, text, replacement) => {
      return replaceAll(pattern, text, () => fromBytes(replacement));
    }),
    regexSplit: fixed(['string', 'string', 'int'], split),
  }),
};
