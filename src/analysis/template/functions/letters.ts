import { decodeUtf8, encodeUtf8, isAscii } from '../runtime/bytes';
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

function replaceRunes(bytes: string, pattern: RegExp, change: (char: string, offset: number) => string): string {
  spend(bytes.length >> 1);
  return encodeUtf8(decodeUtf8(bytes).replace(pattern, change));
}

function changing(pattern: RegExp, change: (char: string) => string): TemplateFunction {
  return fixed(['string'], (text) => replaceRunes(text, pattern, change));
}

export const LETTERS: FunctionTable = {
  upper: fixed(['string'], (text) => (isAscii(text) ? text.toUpperCase() : replaceRunes(text, /./gu, upperOf))),
  lower: fixed(['string'], (text) => (isAscii(text) ? text.toLowerCase() : replaceRunes(text, /./gu, lowerOf))),
  title: changing(/(?<=^|\p{White_Space}|[^\w\x80-\u{10ffff}])./gu, titleOf),
  untitle: changing(/(?<=^|\p{White_Space})./gu, lowerOf),
};
