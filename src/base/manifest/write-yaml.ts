import { oncePerText } from '../memo';
import { compareText } from '../text';
import { isRecord, type JsonRecord } from './object';

// YAML libraries leave `0X1F`, `0O17` and `=` bare, which Kubernetes' YAML 1.1 reader misreads, and they are most of a
// fleet's synth time. This writer quotes all but a small set of strings that no reader can take for anything else.

const PLAIN = /^[A-Za-z/](?:[\w./@+=,;()*-]|:(?=[\w/])| (?=[\w(]))*$/;
const KEYWORD = /^(?:y|n|yes|no|on|off|true|false|null)$/i;
// eslint-disable-next-line no-control-regex -- what a literal block cannot hold, or would hide from a reviewer
const NEEDS_ESCAPE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]|\p{Surrogate}|[ \t](?:\n|$)/u;
const UNPRINTABLE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;
/** YAML allows an implicit key 1,024 characters. */
const LONGEST_IMPLICIT_KEY = 1000;

/** Keys that say what a map is come first; the rest are sorted. */
const LEADING_KEYS = new Map(
  ['apiVersion', 'kind', 'metadata', 'name', 'namespace', 'step'].map((key, index) => [key, index]),
);

export function compareKeys(a: string, b: string): number {
  return (LEADING_KEYS.get(a) ?? LEADING_KEYS.size) - (LEADING_KEYS.get(b) ?? LEADING_KEYS.size) || compareText(a, b);
}

/** A string on one line, bare where that is safe. */
export function yamlString(text: string): string {
  if (PLAIN.test(text) && !KEYWORD.test(text)) return text;
  return JSON.stringify(text).replace(UNPRINTABLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

const keyOf = oncePerText((key) => {
  const name = yamlString(key);
  return { name, isLong: Buffer.byteLength(name) > LONGEST_IMPLICIT_KEY };
});

function fitsLiteralBlock(text: string): boolean {
  return text.includes('\n') && /^\S/.test(text) && !text.endsWith('\n\n') && !NEEDS_ESCAPE.test(text);
}

function scalar(value: unknown, indent: string): string {
  if (typeof value === 'string') {
    if (!fitsLiteralBlock(value)) return yamlString(value);
    const endsLine = value.endsWith('\n');
    return `${endsLine ? '|' : '|-'}\n${(endsLine ? value.slice(0, -1) : value).replace(/^(?=.)/gm, indent)}`;
  }
  // YAML 1.1 reads an exponent as a number only after a point.
  if (typeof value === 'number' && Number.isFinite(value)) return String(value).replace(/^(-?\d+)e/, '$1.0e');
  if (typeof value === 'boolean' || typeof value === 'bigint') return String(value);
  if (value === null || value === undefined) return 'null';
  if (Array.isArray(value)) return '[]';
  if (isRecord(value)) return '{}';
  throw new TypeError(`${typeof value === 'number' ? value : `A ${typeof value}`} cannot be written as YAML.`);
}

/** The lines of a map or list that has members, without the first line's indent. */
function block(value: unknown, indent: string): string | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  const inner = `${indent}  `;
  if (Array.isArray(value)) {
    return value.map((item) => `- ${block(item, inner) ?? scalar(item, inner)}`).join(`\n${indent}`) || undefined;
  }
  const record = value as JsonRecord;
  let text: string | undefined;
  for (const key of Object.keys(record).sort(compareKeys)) {
    const member = record[key];
    if (member === undefined) continue;
    const { name, isLong } = keyOf(key);
    const head = isLong ? `? ${name}\n${indent}:` : `${name}:`;
    const lines = block(member, inner);
    const entry = lines === undefined ? `${head} ${scalar(member, inner)}` : `${head}\n${inner}${lines}`;
    text = text === undefined ? entry : `${text}\n${indent}${entry}`;
  }
  return text;
}

/** One YAML document that YAML 1.1 and 1.2 readers both read back as `value`. Equal values give equal bytes. */
export function toYaml(value: unknown): string {
  return `${block(value, '') ?? scalar(value, '  ')}\n`;
}

export function toYamlStream(documents: readonly unknown[]): string {
  return documents.map((document) => `---\n${toYaml(document)}`).join('');
}
