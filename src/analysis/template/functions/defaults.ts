import { Fault } from '../error';
import { decodeUtf8 } from '../runtime/bytes';
import { fixed, variadic, type FunctionTable } from '../runtime/signature';
import { deepEqual, isTrue, kindOf, typeOf } from '../runtime/values';

export const DEFAULTS: FunctionTable = {
  default: variadic(['any'], 'any', (fallback, [given]) => (isTrue(given) ? given : fallback)),
  empty: fixed(['any'], (value) => !isTrue(value)),
  coalesce: variadic([], 'any', (values) => values.find(isTrue) ?? null),
  all: variadic([], 'any', (values) => values.every(isTrue)),
  any: variadic([], 'any', (values) => values.some(isTrue)),
  ternary: fixed(['any', 'any', 'bool'], (whenTrue, whenFalse, condition) => (condition ? whenTrue : whenFalse)),
  fail: fixed(['string'], (message) => {
    throw new Fault(decodeUtf8(message));
  }),
  typeOf: fixed(['any'], typeOf),
  typeIs: fixed(['string', 'any'], (type, value) => typeOf(value) === type),
  typeIsLike: fixed(['string', 'any'], (type, value) => [type, `*${type}`].includes(typeOf(value))),
  kindOf: fixed(['any'], kindOf),
  kindIs: fixed(['string', 'any'], (kind, value) => kindOf(value) === kind),
  deepEqual: fixed(['any', 'any'], deepEqual),
};
