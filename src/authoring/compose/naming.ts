import { isRef, type Input, type Ref } from '../resource/ref';
import { call, DNS_LABEL, DNS_SUBDOMAIN, type Expression, literal, readsOf, schemaOf, STRING } from './expression';
import { operand, orElse, result } from './operators';
import { refTo, toExpression } from './reference';

// Operators that only the platform's own names and tags need.

function slugOf(value: Expression): Expression {
  if (value.op === 'literal') return literal(plainSlug(String(value.value)));
  if (value.op === 'text') return { op: 'text', parts: value.parts.map(slugOf) };
  const schema = schemaOf(value);
  if (schema === DNS_LABEL) return value;
  if (schema === DNS_SUBDOMAIN) return call('replace', STRING, literal('.'), literal('-'), value);
  const lower = call('lower', STRING, schema.type === 'string' ? value : { op: 'text', parts: [value] });
  return call('regexReplaceAll', STRING, literal('[^a-z0-9-]'), lower, literal('-'));
}

function plainSlug(value: string): string {
  return value.toLowerCase().replace(/[^a-z0-9-]/gu, '-');
}

/** Lower-case letters, digits and dashes, from any text. */
export function slug(value: Input<string>): Ref<string> {
  return result('slug', slugOf(operand('namePart', value, 'string')), () => plainSlug(value as string));
}

/** Has the template compute the value once, into a variable, so that a reviewer sees it by name. */
export function named<T>(hint: string, value: Input<T>): Ref<T> {
  const expression = toExpression(value);
  if (readsOf(expression).length === 0) return value as Ref<T>;
  return refTo({ op: 'named', hint, value: expression }, hint, true);
}

/** The entries of both maps. Those of `ours` win. */
export function mergeMaps(theirs: unknown, ours: object): unknown {
  if (!isRef(theirs)) return { ...(theirs as object), ...ours };
  const map = operand('tags', orElse(theirs, {}), 'object');
  return refTo(call('merge', schemaOf(map), toExpression(ours), map), 'tags');
}
