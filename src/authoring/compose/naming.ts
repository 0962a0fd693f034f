import { isRef, type Input, type Ref } from '../resource/ref';
import { call, literal, readsOf, schemaOf, STRING } from './expression';
import { lowerCase, operand, orElse, result } from './operators';
import { refTo, toExpression } from './reference';

// Operators that only the platform's own names and tags need.

/** Lower-case letters, digits and dashes, from any text. */
export function slug(value: Input<string>): Ref<string> {
  const lower = lowerCase(value);
  const expression = call('regexReplaceAll', STRING, literal('[^a-z0-9-]'), operand('slug', lower), literal('-'));
  return result('slug', expression, () => (lower as unknown as string).replace(/[^a-z0-9-]/gu, '-'));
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
