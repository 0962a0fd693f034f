import type { Schema } from '../../base/manifest/kind-schema';
import type { SchemaNode } from '../schema/node';
import { isRefused, validateValue } from '../schema/validate';
import { textMatching } from './pattern';

export interface ScalarContext {
  /** The field's name. */
  readonly name: string;
  /** What a free text is made from. */
  readonly word: string;
  /** The most items that a list above it needs, which must all differ. */
  readonly items: number;
  /** The CEL rules on the field and on what holds it. */
  readonly rules: readonly string[];
}

const UUIDS = [1, 2].map((last) => `00000000-0000-4000-8000-00000000000${last}`);
const CIDRS = ['10.1.0.0/16', '10.2.0.0/16'];
const ADDRESSES = ['10.1.0.1', '10.1.0.2'];
const HOSTS = ['a.example.com', 'b.example.com'];
const URLS = HOSTS.map((host) => `https://${host}`);
const EMAILS = ['a@example.com', 'b@example.com'];

/** By format, without its dashes. */
const BY_FORMAT = new Map(
  Object.entries({
    bsonobjectid: ['a'.repeat(24), 'b'.repeat(24)],
    byte: ['YQ==', 'Yg=='],
    cidr: CIDRS,
    date: ['2030-01-01', '2030-01-02'],
    datetime: ['2030-01-01T00:00:00Z', '2030-01-02T00:00:00Z'],
    duration: ['1h', '2h'],
    email: EMAILS,
    hexcolor: ['#000000', '#ffffff'],
    hostname: HOSTS,
    ipv4: ADDRESSES,
    ipv6: ['fd00::1', 'fd00::2'],
    mac: ['02:00:00:00:00:01', '02:00:00:00:00:02'],
    ssn: ['000-00-0001', '000-00-0002'],
    uri: URLS,
    uuid: UUIDS,
    uuid3: UUIDS.map((uuid) => uuid.replace('-4', '-3')),
    uuid4: UUIDS,
    uuid5: UUIDS.map((uuid) => uuid.replace('-4', '-5')),
  }),
);

/** Many schemas leave the form unsaid, and their templates still take the value apart. */
const BY_NAME: readonly (readonly [RegExp, readonly string[]])[] = [
  [/regions?$/i, ['eu-central-1', 'eu-west-1']],
  [/cidr(?:Block)?s?$/i, CIDRS],
  [/(?:^a|A)rns?$/, ['a', 'b'].map((name) => `arn:aws:iam::123456789012:role/${name}`)],
  [/urls?$/i, URLS],
  [/(?:domain|host)(?:name)?s?$/i, HOSTS],
  [/emails?$/i, EMAILS],
  [/(?:storage|memory|disk)(?:Size)?$/i, ['1Gi', '2Gi']],
];

const LETTERS = 'abcdefghijklmnopqrst';
const LONGEST_TEXT = 4096;
const USUAL_LENGTH = 6;
const MOST_VALUES = 8;

function spelled(pattern: string, shortest: number): (string | undefined)[] {
  try {
    const lengths = [Math.max(shortest, USUAL_LENGTH), Math.max(shortest, 1), shortest];
    return lengths.flatMap((length) => [0, 1].map((variant) => textMatching(pattern, length, variant)));
  } catch {
    // A pattern that does not compile is reported on its XRD.
    return [];
  }
}

/** Lazily, since the first few nearly always do. */
function* texts(schema: Schema, { name, word, rules, items }: ScalarContext): Iterable<unknown> {
  const shortest = Math.min(schema.minLength ?? 0, LONGEST_TEXT);
  yield* (
    BY_FORMAT.get(String(schema.format).replaceAll('-', '')) ?? BY_NAME.find(([form]) => form.test(name))?.[1] ?? []
  );
  for (const last of LETTERS.slice(0, Math.max(items, 2)))
    yield word.padEnd(shortest, 'x').slice(0, (schema.maxLength ?? Infinity) - 1) + last;
  const literals = rules.flatMap((rule) =>
    Array.from(rule.matchAll(/'([^']*)'|"([^"]*)"/g), ([, a, b]) => a ?? b ?? ''),
  );
  for (const literal of literals) yield* [literal + word, word + literal, literal];
  if (typeof schema.pattern === 'string') yield* spelled(schema.pattern, shortest);
  if (rules.some((rule) => rule.includes('matches(')))
    for (const literal of literals) yield* spelled(literal, shortest);
  if (rules.length > 0) yield* [...URLS, ...ADDRESSES, ...CIDRS, '1Gi', '1h', '1.0.0'];
}

function numbers({ minimum, maximum, multipleOf }: Schema, { rules }: ScalarContext): number[] {
  const step = multipleOf ?? 1;
  const first = Math.ceil(Math.max(minimum ?? 1, Math.min(1, maximum ?? 1)) / step);
  const last = Math.floor((maximum ?? 0) / step);
  const literals = rules.flatMap((rule) => rule.match(/\b\d+\b/g) ?? []).map(Number);
  return [
    ...[first, first + 1, first + 2, last, last - 1].map((times) => times * step),
    ((minimum ?? 0) + (maximum ?? 0)) / 2,
    ...literals.flatMap((literal) => [literal, literal + 1]),
  ];
}

function* guesses(node: SchemaNode, context: ScalarContext): Iterable<unknown> {
  const { schema, type } = node;
  if (Array.isArray(schema.enum)) return yield* schema.enum;
  if (type === 'boolean') return yield* [true, false];
  yield node.default;
  if (type !== 'string' && type !== undefined) yield* numbers(schema, context);
  if (type !== 'integer' && type !== 'number') yield* texts(schema, context);
}

/** Values that a field accepts: each of an enum or a boolean, else two, or a few where a rule may be hard to meet. */
export function scalarsFor(node: SchemaNode, context: ScalarContext): unknown[] {
  const usual = context.rules.length > node.rules.length ? MOST_VALUES : 2;
  const wanted = node.schema.enum ? Infinity : Math.max(usual, context.items);
  const values = new Set<unknown>();
  for (const guess of guesses(node, context)) {
    if (guess != null && !isRefused(validateValue(guess, node.schema))) values.add(guess);
    if (values.size >= wanted) break;
  }
  return [...values];
}
