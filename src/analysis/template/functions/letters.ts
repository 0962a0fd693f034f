import { decodeUtf8, encodeUtf8, fromBytes, isAscii, runesOf, toBytes } from '../runtime/bytes';
import { spend } from '../runtime/limits';
import { fixed, type FunctionTable, type TemplateFunction } from '../runtime/signature';

// Go changes case one rune for one, so ß stays as it is where JavaScript would give SS.

function upperOf(char: string): string {
  const upper = char.toUpperCase();
  if ([...upper].length === 1) return upper;
  // Greek letters with an iota below have a capital of one rune, 8 or 9 places on.
  const capitals = [8, 9].map((distance) => String.fromCodePoint((char.codePointAt(0) ?? 0) + distance));
  return capitals.find((capital) => capital.toLowerCase() === char) ?? char;
}

function lowerOf(char: string): string {
  return [...char.toLowerCase()][0] ?? char;
}

function titleOf(char: string): string {
  const digraph = ['\u01c5', '\u01c8', '\u01cb', '\u01f2'].find((title) => lowerOf(title) === lowerOf(char));
  return digraph ?? (/[\u10d0-\u10ff]/.test(char) ? char : upperOf(char));
}

function replaceRunes(
  bytes: string,
  pattern: RegExp,
  change: (match: string, ...groups: (string | undefined)[]) => string,
): string {
  spend(bytes.length >> 1);
  return encodeUtf8(decodeUtf8(bytes).replace(pattern, change));
}

function changing(pattern: RegExp, change: (char: string) => string): TemplateFunction {
  return fixed(['string'], (text) => replaceRunes(text, pattern, change));
}

function swapCase(text: string): string {
  return replaceRunes(text, /(?<=^|\p{White_Space})(\p{Ll})|([\p{Lu}\p{Lt}])|\p{Ll}/gu, (char, starts, isUpper) => {
    return starts ? titleOf(char) : isUpper ? lowerOf(char) : upperOf(char);
  });
}

/** A word loses the last `-`, `_` or space before it and gains a capital. Capitals that open it become one. */
function camelCase(text: string): string {
  const word =
    /(?:(?=[^][^-_\p{White_Space}])(?<=[^-_\p{White_Space}][-_\p{White_Space}]*)[-_\p{White_Space}])?(?<=^|[-_\p{White_Space}])(?:(\p{Lu})(\p{Lu}*)|([^-_\p{White_Space}]))/gu;
  // Sprig repeats the last of a text that holds nothing else.
  const padded = /^[-_\p{White_Space}]+$/u.test(decodeUtf8(text)) ? text + runesOf(text).at(-1) : text;
  return replaceRunes(padded, word, (_, capital, more = '', other = '') => {
    return capital ? capital + more.replace(/./gu, lowerOf) : upperOf(other);
  });
}

/** A letter that is neither a capital nor a Chinese character. */
const LOWER = String.raw`(?:(?![\p{Lu}\u3400-\u4d85\u4e00-\u9fcc\u{20000}-\u{2b81d}])\p{L})`;
const WORD_KINDS = [
  ['_', String.raw`[-_\p{White_Space}]+`],
  ['.', String.raw`\p{P}+`],
  ['A', String.raw`\p{Lu}+(?=\p{Lu}${LOWER})|\p{Lu}${LOWER}+|\p{Lu}+`],
  ['a', `${LOWER}+`],
  ['1', String.raw`\p{N}+`],
  ['?', String.raw`[^](?:(?!${LOWER})[^-_\p{White_Space}\p{P}\p{N}\p{Lu}])*`],
] as const;

/**
 * Snake and kebab case. The text is cut into words, each known by one character for its kind, and a pattern over those
 * finds which stay together: `http2xx` is `http_2xx`, but `Http2Server` is `http2_server`.
 */
function separated(bytes: string, separator: string): string {
  spend(bytes.length);
  const pattern = new RegExp(WORD_KINDS.map(([, source]) => `(${source})`).join('|'), 'gu');
  const words = [...fromBytes(bytes).matchAll(pattern)];
  const kinds = words.map((word) => WORD_KINDS[word.indexOf(word[0], 1) - 1]?.[0]).join('');
  let text = '';
  for (const { 0: group, index } of kinds.matchAll(/1[a1]*|[Aa?]1(?!a)|./g)) {
    if (index > 0 && !/[_.]/.test(kinds.slice(index - 1, index + 1))) text += separator;
    const word = words
      .slice(index, index + group.length)
      .map(([part]) => part)
      .join('');
    text += group === '_' ? separator.repeat([...word].length) : word.replace(/\p{Lu}/gu, lowerOf);
  }
  return toBytes(text);
}

export const LETTERS: FunctionTable = {
  swapcase: fixed(['string'], swapCase),
  camelcase: fixed(['string'], camelCase),
  snakecase: fixed(['string'], (text) => separated(text, '_')),
  kebabcase: fixed(['string'], (text) => separated(text, '-')),
  upper: fixed(['string'], (text) => (isAscii(text) ? text.toUpperCase() : replaceRunes(text, /./gu, upperOf))),
  lower: fixed(['string'], (text) => (isAscii(text) ? text.toLowerCase() : replaceRunes(text, /./gu, lowerOf))),
  title: changing(/(?<=^|\p{White_Space}|[^\w\x80-\u{10ffff}])./gu, titleOf),
  untitle: changing(/(?<=^|\p{White_Space})./gu, lowerOf),
};
