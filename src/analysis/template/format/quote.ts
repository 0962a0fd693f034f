import { fromBytes, toBytes } from '../runtime/bytes';

const PLAIN = /^[ !#-[\]-~]*$/;
const UNPRINTABLE = /["'\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu;
const NOT_PRINTABLE_ASCII = /["'\\]|[^ -~]/gu;
const SHORT_ESCAPES = 'abtnvfr';

export function hex(code: number, width: number): string {
  return code.toString(16).padStart(width, '0');
}

export function isPrintable(char: string): boolean {
  return /^[\p{L}\p{M}\p{N}\p{P}\p{S} ]$/u.test(char);
}

function escape(char: string, mark: string): string {
  if (char === mark || char === '\\') return `\\${char}`;
  if (char === '"' || char === "'") return char;
  const code = char.codePointAt(0) ?? 0;
  if (code >= 7 && code <= 13) return `\\${SHORT_ESCAPES.charAt(code - 7)}`;
  if (code < 0x80 || (code >= 0xdc80 && code <= 0xdcff)) return `\\x${hex(code & 0xff, 2)}`;
  return code > 0xffff ? `\\U${hex(code, 8)}` : `\\u${hex(code, 4)}`;
}

/** A Go string literal for these bytes. */
export function goQuote(bytes: string, mark = '"', asciiOnly = false): string {
  if (mark === '"' && PLAIN.test(bytes)) return `"${bytes}"`;
  const text = fromBytes(bytes).replace(asciiOnly ? NOT_PRINTABLE_ASCII : UNPRINTABLE, (char) => escape(char, mark));
  return mark + toBytes(text) + mark;
}
