import { Fault } from '../error';
import { bufferOf, decodeUtf8, encodeUtf8, fromBytes } from '../runtime/bytes';
import { counted, joinWithin, spend } from '../runtime/limits';
import { bytesOf, fromData, Integer, isList, sortedKeys, Struct, type Value } from '../runtime/values';
import { hex } from './quote';

export interface JsonStyle {
  /** Leaves `<`, `>` and `&` as they are. */
  readonly raw?: boolean;
  readonly pretty?: boolean;
}

const PLAIN = /^[ !#-%'-;=?-[\]-~]*$/;

function encodeString(bytes: string, { raw }: JsonStyle): string {
  if (PLAIN.test(bytes)) return `"${bytes}"`;
  const text = JSON.stringify(fromBytes(bytes))
    .replace(/\\\\|\\udc../g, (escape) => (escape.length === 2 ? escape : '\\ufffd'))
    .replace(raw ? /[\u2028\u2029]/g : /[<>&\u2028\u2029]/g, (char) => `\\u${hex(char.charCodeAt(0), 4)}`);
  return encodeUtf8(text);
}

function encodeFloat(value: number): string {
  if (!Number.isFinite(value)) throw new Fault(`JSON cannot hold ${value}.`);
  return Object.is(value, -0) ? '-0' : String(value);
}

/** JSON as Go writes it, with keys in the order of their bytes. */
export function encodeJson(value: Value, style: JsonStyle = {}, indent = '\n'): string {
  if (typeof value === 'string') return counted(encodeString(value, style));
  spend(1);
  if (typeof value === 'number') return encodeFloat(value);
  if (typeof value !== 'object' || value === null) return String(value ?? null);
  if (value instanceof Integer) return String(value.value);
  if (value instanceof Struct) return encodeJson(value.toJson(), style, indent);
  if (value.isNil) return 'null';
  const bytes = bytesOf(value);
  if (bytes !== undefined) return `"${bufferOf(bytes).toString('base64')}"`;
  const inner = style.pretty ? `${indent}  ` : '';
  const colon = style.pretty ? ': ' : ':';
  const members = isList(value)
    ? value.map((item) => encodeJson(item, style, inner))
    : (value.order ?? sortedKeys(value)).map(
        (key) => encodeJson(key, style) + colon + encodeJson(value.get(key), style, inner),
      );
  const content = joinWithin(members, `,${inner}`);
  const lines = style.pretty && content ? inner + content + indent : content;
  return isList(value) ? `[${lines}]` : `{${lines}}`;
}

/** Every number is a float64, as it is to Go's own reader. */
export function decodeJson(bytes: string): Value {
  spend(bytes.length >> 2);
  let data: unknown;
  try {
    data = JSON.parse(decodeUtf8(bytes));
  } catch {
    // The parser's message quotes the text, which may be a secret.
    throw new Fault('the text is not JSON.');
  }
  return fromData(data, (value) => {
    if (!Number.isFinite(value)) throw new Fault('a number in the JSON is too large.');
    return value;
  });
}
