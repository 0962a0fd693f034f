import { hash } from 'node:crypto';
import { orElse } from '../error';
import { decodeJson, encodeJson } from '../format/json';
import { bufferOf } from '../runtime/bytes';
import { spend } from '../runtime/limits';
import { fixed, withMust, type FunctionTable, type TemplateFunction } from '../runtime/signature';

function hashWith(algorithm: string): TemplateFunction {
  return fixed(['string'], (bytes) => hash(algorithm, bufferOf(bytes)));
}

function adler32(bytes: string): string {
  let [low, high] = [1, 0];
  for (const byte of bufferOf(bytes)) {
    low = (low + byte) % 65521;
    high = (high + low) % 65521;
  }
  return String(high * 65536 + low);
}

/** Sprig gives the error's message as the decoded value. */
function decodeBase64(text: string): string {
  const illegal = (offset: number): string => `illegal base64 data at input byte ${offset}`;
  const [digits = ''] = /^[A-Za-z\d+/\r\n]*/.exec(text) ?? [];
  const spare = digits.replace(/[\r\n]/g, '').length % 4;
  const rest = text.slice(digits.length);
  if (rest === '' && spare > 0) return illegal(text.length - spare);
  if (rest !== '' && (spare < 2 || !rest.startsWith('='))) return illegal(digits.length);
  const [padding = ''] = (spare === 2 ? /^=[\r\n]*(?:=[\r\n]*)?/ : /^=[\r\n]*/).exec(rest) ?? [];
  const isShort = spare === 2 && padding.lastIndexOf('=') === 0;
  const end = digits.length + padding.length;
  if (end < text.length) return illegal(isShort ? end - 1 : end);
  return isShort ? illegal(end) : Buffer.from(digits, 'base64').toString('latin1');
}

const BASE32 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567';

/** Cuts a run of `from`-bit numbers into `to`-bit ones, filling the last with zeros. */
function regroup(numbers: number[], from: number, to: number): number[] {
  spend(numbers.length);
  const bits = numbers.map((number) => number.toString(2).padStart(from, '0')).join('');
  return (bits.match(new RegExp(`.{1,${to}}`, 'g')) ?? []).map((group) => parseInt(group.padEnd(to, '0'), 2));
}

function encodeBase32(bytes: string): string {
  const digits = regroup([...bufferOf(bytes)], 8, 5).map((digit) => BASE32.charAt(digit));
  return digits.join('').padEnd(Math.ceil(digits.length / 8) * 8, '=');
}

function decodeBase32(lines: string): string {
  const text = lines.replace(/[\r\n]/g, '');
  const illegal = (offset: number): string => `illegal base32 data at input byte ${offset}`;
  const [digits = ''] = /^[A-Z2-7]*/.exec(text) ?? [];
  const spare = digits.length % 8;
  const rest = text.slice(digits.length);
  if (rest === '' && spare > 0) return illegal(text.length - spare);
  if (rest !== '') {
    if (spare < 2 || !rest.startsWith('=') || rest.length > 8) return illegal(digits.length);
    if (spare + rest.length < 8) return illegal(text.length);
    const stray = rest.slice(0, 8 - spare).search(/[^=]/);
    if (stray >= 0 || spare % 3 === 0) return illegal(digits.length + Math.max(stray - 1, 0));
  }
  const bytes = regroup(
    Array.from(digits, (digit) => BASE32.indexOf(digit)),
    5,
    8,
  );
  return Buffer.from(bytes).toString('latin1', 0, Math.floor((digits.length * 5) / 8));
}

export const ENCODINGS: FunctionTable = {
  sha1sum: hashWith('sha1'),
  sha256sum: hashWith('sha256'),
  sha512sum: hashWith('sha512'),
  adler32sum: fixed(['string'], adler32),
  b64enc: fixed(['string'], (bytes) => bufferOf(bytes).toString('base64')),
  b64dec: fixed(['string'], decodeBase64),
  b32enc: fixed(['string'], encodeBase32),
  b32dec: fixed(['string'], decodeBase32),
  toJson: fixed(['any'], (value) => orElse(() => encodeJson(value), '')),
  mustToJson: fixed(['any'], (value) => encodeJson(value)),
  toPrettyJson: fixed(['any'], (value) => orElse(() => encodeJson(value, { pretty: true }), '')),
  mustToPrettyJson: fixed(['any'], (value) => encodeJson(value, { pretty: true })),
  ...withMust({ toRawJson: fixed(['any'], (value) => encodeJson(value, { raw: true })) }),
  fromJson: fixed(['string'], (text) => orElse(() => decodeJson(text), null)),
  mustFromJson: fixed(['string'], decodeJson),
};
