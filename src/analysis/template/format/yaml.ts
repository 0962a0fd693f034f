import { resolvePlainScalar } from '../../../base/manifest/yaml-scalars';
import { bufferOf, fromBytes, toBytes } from '../runtime/bytes';
import { counted, joinWithin, spend } from '../runtime/limits';
import { isDict, isList, Struct, type Dict, type Value } from '../runtime/values';
import { floatText } from './float';
import { show } from './printf';
import { hex } from './quote';

// `toYaml` writes as gopkg.in/yaml.v3 does, to the byte: templates indent its text, hash it and store it in ConfigMaps.

const STEP = 4;
const LONGEST_SIMPLE_KEY = 128;
const SPECIAL = /[^\t\n -~\xa0-\ufefe\uff00-\ufffd]| [\n\u2028\u2029]/u;
const BREAKS = /[\r\n\x85\u2028\u2029]/;
const NOT_PLAIN = /^(?:---|\.\.\.|[ #,[\]{}&*!|>'"%@`]|[?-](?: |$))|:(?: |$)| #| $|[\u2028\u2029]/;
const BASE_60 = /^[-+]?\d[\d_]*(?::[0-5]?\d)+(?:\.[\d_]*)?$/;
const TIMESTAMP =
  /^(\d{4})-(\d\d?)-(\d\d?)(?:[Tt]\d\d?:\d\d?:\d\d?(?:[.,]\d+)?(?:Z|[-+]\d\d:\d\d)| \d\d?:\d\d?:\d\d?(?:[.,]\d+)?)?$/;
const ESCAPES = new Map(
  [...'\0\x07\b\t\n\v\f\r\x1b"\\\x85\u2028\u2029'].map((char, index) => [char, '0abtnvfre"\\NLP'.charAt(index)]),
);

function doubleQuoted(text: string): string {
  const escaped = text.replace(/["\\\u2028\u2029]|[^ -~\xa0-\ufefe\uff00-\ufffd]/gu, (char) => {
    const code = char.codePointAt(0) ?? 0;
    const [letter, width] = code > 0xffff ? ['U', 8] : code > 0xff ? ['u', 4] : ['x', 2];
    return `\\${ESCAPES.get(char) ?? letter + hex(code, width).toUpperCase()}`;
  });
  return `"${escaped}"`;
}

function literal(text: string, margin: string): string {
  const indentHint = /^[ \n\u2028\u2029]/.test(text) ? STEP : '';
  const keeps = /(?:^|[\n\u2028\u2029])[\n\u2028\u2029]$/.test(text);
  const chomping = keeps ? '+' : /[\n\u2028\u2029]$/.test(text) ? '' : '-';
  const lines = text.replace(/^(?=.)/gm, margin).replace(/\n$/, '');
  return `|${indentHint}${chomping}${text.startsWith('\n') ? '' : '\n'}${lines}`;
}

function isTimestamp(text: string): boolean {
  const [, year, month, day] = TIMESTAMP.exec(text)?.map(Number) ?? [];
  return (
    year !== undefined && month !== undefined && new Date(Date.UTC(year, month - 1, day)).getUTCMonth() === month - 1
  );
}

function scalar(text: string, margin: string): string {
  if (SPECIAL.test(text)) return doubleQuoted(text);
  if (text.includes('\n')) return text.endsWith(' ') ? doubleQuoted(text) : literal(text, margin);
  const looksTyped = typeof resolvePlainScalar(text) !== 'string' || BASE_60.test(text) || isTimestamp(text);
  if (looksTyped || /\t|[\u2028\u2029] /.test(text)) return doubleQuoted(text);
  if (!NOT_PLAIN.test(text)) return text;
  return `'${text.replaceAll("'", "''").replace(/(?<=[\u2028\u2029])(?=.)/g, margin)}'`;
}

function encodeString(bytes: string, margin: string): string {
  spend((bytes.split('\n').length * margin.length) >> 4);
  const text = fromBytes(bytes);
  if (!/\p{Surrogate}/u.test(text)) return toBytes(scalar(text, margin));
  const base64 = bufferOf(bytes).toString('base64');
  return `!!binary ${base64.length < 70 ? base64 : literal(base64.replace(/.{1,70}/g, '$&\n'), margin)}`;
}

/** Runs of digits compare as numbers, so `a2` comes before `a10`. */
function compareKeys(a: readonly string[], b: readonly string[]): number {
  const at = a.findIndex((char, index) => char !== b[index]);
  const [x, y] = [a[at], b[at]];
  if (x === undefined || y === undefined) return a.length - b.length;
  const byCode = (x.codePointAt(0) ?? 0) - (y.codePointAt(0) ?? 0);
  const letters = Number(/\p{L}/u.test(x)) - Number(/\p{L}/u.test(y));
  if (letters !== 0) return /\d/.test(a[at - 1] ?? '') ? -letters : letters;
  if (/\p{L}/u.test(x)) return byCode;
  const carried = (x === '0' || y === '0') && /[1-9]0*$/.test(a.slice(0, at).join('')) ? '1' : '';
  const [m = '', n = ''] = [a, b].map((key) => carried + key.slice(at).join('').replace(/\D.*/s, ''));
  return Number(BigInt(m) - BigInt(n)) || m.length - n.length || byCode;
}

function keysOf(dict: Dict): readonly string[] {
  spend(dict.size * 8);
  const keys = Array.from(dict.keys(), (key) => ({ key, chars: [...fromBytes(key)] }));
  return dict.order ?? keys.sort((a, b) => compareKeys(a.chars, b.chars)).map(({ key }) => key);
}

function hasMembers(value: Value): boolean {
  return isList(value) ? value.length > 0 : isDict(value) && value.size > 0;
}

function entry(key: string, given: Value, column: number): string {
  const value = given instanceof Struct ? given.toYaml() : given;
  const inner = column - (column % STEP) + STEP;
  const name = encodeString(key, ' '.repeat(inner));
  if (key.length > LONGEST_SIMPLE_KEY || BREAKS.test(fromBytes(key))) {
    return `? ${name}\n${' '.repeat(column)}: ${encode(value, inner, column + 2)}`;
  }
  return `${name}:${hasMembers(value) ? `\n${' '.repeat(inner)}` : ' '}${encode(value, inner)}`;
}

/** Without the first line's indent. The cursor is at `cursor`, and further lines start at `column`. */
function encode(value: Value, column: number, cursor = column): string {
  spend(1);
  if (value instanceof Struct) return encode(value.toYaml(), column, cursor);
  if (typeof value === 'string') return counted(encodeString(value, ' '.repeat(column || STEP)));
  if (typeof value === 'number')
    return floatText(value)
      .replace(/\+?Inf/, '.inf')
      .replace('NaN', '.nan');
  if (!isList(value) && !isDict(value)) return value == null ? 'null' : show(value);
  if (!hasMembers(value)) return isList(value) ? '[]' : '{}';
  const lines = isList(value)
    ? value.map((item) => `- ${encode(item, column + 2)}`)
    : keysOf(value).map((key) => entry(key, value.get(key), column));
  return ' '.repeat(column - cursor) + joinWithin(lines, `\n${' '.repeat(column)}`);
}

export function encodeYaml(value: Value): string {
  return `${encode(value, 0)}\n`;
}
