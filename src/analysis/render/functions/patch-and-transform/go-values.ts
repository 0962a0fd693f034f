import { messageOf } from '../../../../base/errors';
import { isRecord } from '../../../../base/manifest/object';
import { compileRe2 } from '../../../schema/regex';
import { parseTemplate } from '../../../template';
import { Fault } from '../../../template/error';
import { encodeJson } from '../../../template/format/json';
import { sprintf as goSprintf } from '../../../template/format/printf';
import { decodeUtf8, encodeUtf8 } from '../../../template/runtime/bytes';
import { resetSteps } from '../../../template/runtime/limits';
import { fromData, typeOf, type Value } from '../../../template/runtime/values';
import { CannotRun, FatalResult } from '../../function';

// Between transforms a value is JSON in which `number` is Go's float64 and `bigint` its int64. The function gets every
// number as a float64, which is why `%d` needs a conversion first.

export type Step = (value: unknown) => unknown;

const toGo = (value: unknown): Value => fromData(value, Number);

function inGo(work: () => string): string {
  resetSteps();
  try {
    return decodeUtf8(work());
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    throw error.kind === 'execution' ? new FatalResult(error.message) : new CannotRun(error.message);
  }
}

export function sprintf(format: string, values: readonly unknown[]): string {
  return inGo(() => goSprintf(encodeUtf8(format), values.map(toGo)));
}

export function toJson(value: unknown): string {
  return inGo(() => encodeJson(toGo(value)));
}

export function typeName(value: unknown): string {
  return typeOf(toGo(value));
}

/** Sprig calls the same Go library as the function. JavaScript's own case mapping differs, as for ß. */
export function sprig(name: 'upper' | 'lower' | 'adler32sum', text: string): string {
  return parseTemplate(`{{ ${name} . }}`).execute(text).text;
}

export function compileRegexp(pattern: string): ReturnType<typeof compileRe2> {
  try {
    return compileRe2(pattern);
  } catch (error) {
    throw new FatalResult(`"${pattern}" is not a regexp: ${messageOf(error)}`);
  }
}

function mapScalars(value: unknown, change: Step): unknown {
  if (Array.isArray(value)) return value.map((item) => mapScalars(item, change));
  if (!isRecord(value)) return change(value);
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, mapScalars(member, change)]));
}

export function withIntegers(value: unknown): unknown {
  return mapScalars(value, (scalar) => (Number.isSafeInteger(scalar) ? BigInt(scalar as number) : scalar));
}

export function toPlain(value: unknown): unknown {
  return mapScalars(value, (scalar) => (typeof scalar === 'bigint' ? Number(scalar) : scalar));
}
