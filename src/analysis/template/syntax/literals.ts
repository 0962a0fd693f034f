import { TemplateError } from '../error';
import { fitsInt64, parseGoFloat, parseGoInteger } from '../format/parse-number';
import { fromBytes, toBytes } from '../runtime/bytes';
import type { Token } from './tokens';
import type { NumberNode } from './tree';

const ESCAPE = /\\(?:x[\da-fA-F]{2}|[0-3][0-7]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[^])/g;
const SHORT_ESCAPES: Record<string, number> = { a: 7, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13, '\\': 92 };

function invalid(token: Token, what: string): TemplateError {
  return new TemplateError('syntax', `${what} is not valid in Go.`, token.position);
}

function escapedCode(escape: string, token: Token): number {
  const letter = escape.charAt(1);
  let code = letter === token.text[0] ? letter.charCodeAt(0) : SHORT_ESCAPES[letter];
  if (escape.length > 2) code = /\d/.test(letter) ? parseInt(escape.slice(1), 8) : parseInt(escape.slice(2), 16);
  if (code === undefined || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) {
    throw invalid(token, `the escape ${escape}`);
  }
  return code;
}

export function stringOf(token: Token): string {
  const content = token.text.slice(1, -1);
  if (token.text[0] === '`') return content.replaceAll('\r', '');
  const bytes = toBytes(content).replace(ESCAPE, (escape) => {
    const char = String.fromCodePoint(escapedCode(escape, token));
    return /^\\u/i.test(escape) ? toBytes(char) : char;
  });
  return fromBytes(bytes);
}

export function characterOf(token: Token): NumberNode {
  const content = token.text.slice(1, -1);
  const escaped = content.match(ESCAPE)?.[0] === content;
  if (!escaped && [...content].length !== 1) throw invalid(token, `the character ${token.text}`);
  const value = escaped ? escapedCode(content, token) : (content.codePointAt(0) ?? 0);
  return { kind: 'number', position: token.position, type: 'int', value, integer: BigInt(value) };
}

function complexOf(token: Token): NumberNode {
  const [, real = '0', imaginaryText = ''] = /^(.*[^eEpP](?=[+-]))?(.*)i$/.exec(token.text) ?? [];
  const [value, imaginary] = [parseGoFloat(real), parseGoFloat(imaginaryText)];
  if (value === undefined || imaginary === undefined) throw invalid(token, `the number ${token.text}`);
  return { kind: 'number', position: token.position, type: 'complex128', value, imaginary };
}

export function numberOf(token: Token): NumberNode {
  const { text, position } = token;
  if (text.endsWith('i')) return complexOf(token);
  // Go goes by the spelling, and so takes -0x1E for a float.
  const type = /[.eEpP]/.test(text) && !/^0x[^p]*$/i.test(text) ? 'float64' : 'int';
  const integer = parseGoInteger(text);
  if (integer !== undefined && (fitsInt64(integer) || (/^\d/.test(text) && integer < 2n ** 64n))) {
    return { kind: 'number', position, type, value: Number(integer), integer };
  }
  const value = type === 'float64' ? parseGoFloat(text) : undefined;
  if (value === undefined) throw invalid(token, `the number ${text}`);
  return { kind: 'number', position, type, value, integer: Number.isInteger(value) ? BigInt(value) : undefined };
}
