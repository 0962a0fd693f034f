import { isUtf8 } from 'node:buffer';

// Go's strings are bytes. Inside the engine a string holds one byte in each character, so length, slices and order are
// Go's with no work, and ASCII needs no conversion. In text, a byte that is not UTF-8 is the lone surrogate U+DC00 + byte.

const NOT_ASCII = /[\x80-\uffff]/;
const SEQUENCE =
  /[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]|\xed[\x80-\x9f])[\x80-\xbf]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{2}|[\x80-\xff]/g;
const STRAY_BYTE = /([\udc80-\udcff])/gu;

export function isAscii(text: string): boolean {
  return !NOT_ASCII.test(text);
}

export function bufferOf(bytes: string): Buffer {
  return Buffer.from(bytes, 'latin1');
}

/** For text from outside, where a lone surrogate is U+FFFD as it is to Go's JSON reader. */
export function encodeUtf8(text: string): string {
  return isAscii(text) ? text : Buffer.from(text).toString('latin1');
}

/** The inverse of `fromBytes`. */
export function toBytes(text: string): string {
  if (isAscii(text)) return text;
  return text
    .split(STRAY_BYTE)
    .map((part, index) => (index % 2 ? String.fromCharCode(part.charCodeAt(0) - 0xdc00) : encodeUtf8(part)))
    .join('');
}

export function fromBytes(bytes: string): string {
  if (isAscii(bytes)) return bytes;
  const buffer = bufferOf(bytes);
  if (isUtf8(buffer)) return buffer.toString();
  return bytes.replace(SEQUENCE, (sequence) =>
    sequence.length === 1 ? String.fromCharCode(0xdc00 + sequence.charCodeAt(0)) : bufferOf(sequence).toString(),
  );
}

/** As Go reads runes: each byte that is not UTF-8 becomes U+FFFD. */
export function decodeUtf8(bytes: string): string {
  return isAscii(bytes) ? bytes : fromBytes(bytes).replace(STRAY_BYTE, '\ufffd');
}

/** The bytes of each rune. */
export function runesOf(bytes: string): string[] {
  return isAscii(bytes) ? bytes.split('') : Array.from(fromBytes(bytes), toBytes);
}
