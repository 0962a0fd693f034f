import { Fault } from '../error';
import { shortestDecimal } from '../format/float';
import { fitsInt64, parseGoFloat, parseGoInteger } from '../format/parse-number';
import { show } from '../format/printf';
import { checkItems, spend } from '../runtime/limits';
import { fixed, variadic, type FunctionTable, type TemplateFunction } from '../runtime/signature';
import { int, integerOf, listOf, type Value } from '../runtime/values';

const LOWEST = -(2n ** 63n);
const HIGHEST = 2n ** 63n - 1n;

/** Sprig's conversions give 0 for whatever they cannot read. */
export function toInt64(value: Value): bigint {
  if (typeof value === 'boolean') return BigInt(value);
  if (typeof value === 'number') return Math.abs(value) < 2 ** 63 ? BigInt(Math.trunc(value)) : LOWEST;
  if (typeof value !== 'string') return BigInt.asIntN(64, integerOf(value) ?? 0n);
  const parsed = parseGoInteger(value.replace(/\.0+$/, '')) ?? 0n;
  return fitsInt64(parsed) ? parsed : 0n;
}

function toFloat64(value: Value): number {
  if (typeof value === 'string') return parseGoFloat(value) ?? 0;
  return Number(typeof value === 'number' || typeof value === 'boolean' ? value : (integerOf(value) ?? 0));
}

/** Decimal digits, however many, held to the range of an int64. */
export function atoi(text: string): bigint {
  const [, sign = '', digits] = /^([+-]?)(\d+)$/.exec(text) ?? [];
  const value = digits ? BigInt(sign + digits.replace(/^0+(?=.)/, '').slice(0, 20)) : 0n;
  return value < LOWEST ? LOWEST : value > HIGHEST ? HIGHEST : value;
}

function fromOctal(text: string): bigint {
  const value = /^[+-]?[0-7]+$/.test(text) ? (parseGoInteger(text.replace(/\d/, '0$&')) ?? 0n) : 0n;
  return fitsInt64(value) ? value : 0n;
}

function nonZero(divisor: bigint): bigint {
  if (divisor === 0n) throw new Fault('division by zero.');
  return divisor;
}

type Operation<T> = (a: T, b: T) => T;

function foldIntegers(first: Value, others: Value[], operation: Operation<bigint>): bigint {
  return others.reduce<bigint>((total, value) => BigInt.asIntN(64, operation(total, toInt64(value))), toInt64(first));
}

function binary(operation: Operation<bigint>): TemplateFunction {
  return fixed(['any', 'any'], (a, b) => foldIntegers(a, [b], operation));
}

function folding(operation: Operation<bigint>): TemplateFunction {
  return variadic(['any'], 'any', (first, others) => foldIntegers(first, others, operation));
}

/** `units` × 10^`exponent`. Sprig's float arithmetic is decimal, so 1.1 + 0.2 is exactly 1.3. */
interface Decimal {
  readonly units: bigint;
  readonly exponent: number;
}

function toDecimal(value: Value): Decimal {
  const float = toFloat64(value);
  if (!Number.isFinite(float)) throw new Fault(`${float} is not a finite number.`);
  const { digits, point } = shortestDecimal(Math.abs(float));
  return { units: float < 0 ? -BigInt(digits) : BigInt(digits), exponent: point - digits.length };
}

function unitsAt({ units, exponent }: Decimal, lower: number): bigint {
  spend((exponent - lower) >> 2);
  return units * 10n ** BigInt(exponent - lower);
}

const plus: Operation<Decimal> = (a, b) => {
  const exponent = Math.min(a.exponent, b.exponent);
  return { units: unitsAt(a, exponent) + unitsAt(b, exponent), exponent };
};

/** To 16 places, with a half rounded away from zero. */
const over: Operation<Decimal> = (a, b) => {
  const lower = Math.min(a.exponent + 16, b.exponent);
  const twice = (2n * unitsAt({ ...a, exponent: a.exponent + 16 }, lower)) / nonZero(unitsAt(b, lower));
  return { units: (twice + (twice < 0 ? -1n : 1n)) / 2n, exponent: -16 };
};

function foldDecimals(first: Value, others: Value[], operation: Operation<Decimal>): number {
  spend(others.length ** 2 + 8);
  const { units, exponent } = others.map(toDecimal).reduce(operation, toDecimal(first));
  return Number(`${units}e${exponent}`);
}

function decimal(operation: Operation<Decimal>): TemplateFunction {
  return variadic(['any'], 'any', (first, others) => foldDecimals(first, others, operation));
}

function round(value: Value, places: number, [threshold = 0.5]: number[]): number {
  const scale = Number(`1e${places}`);
  const scaled = toFloat64(value) * scale;
  return (scaled % 1 >= threshold ? Math.ceil(scaled) : Math.floor(scaled)) / scale;
}

function steps(start: number, stop: number, step: number): number[] {
  const length = step === 0 ? 0 : Math.max(Math.ceil((stop - start) / step), 0);
  checkItems(length);
  spend(length);
  return Array.from({ length }, (_, index) => start + index * step);
}

function sequence(args: number[]): string {
  if (args.length === 0 || args.length > 3) return '';
  const start = args.length === 1 ? 1 : (args[0] as number);
  const end = args.at(-1) as number;
  const direction = end < start ? -1 : 1;
  return steps(start, end + direction, args.length === 3 ? (args[1] as number) : direction).join(' ');
}

const max = folding((a, b) => (a > b ? a : b));

export const NUMBERS: FunctionTable = {
  int: fixed(['any'], (value) => int(toInt64(value))),
  int64: fixed(['any'], toInt64),
  float64: fixed(['any'], toFloat64),
  atoi: fixed(['string'], (text) => int(atoi(text))),
  toDecimal: fixed(['any'], (value) => fromOctal(show(value))),
  add: variadic([], 'any', (values) => foldIntegers(0n, values, (a, b) => a + b)),
  add1: fixed(['any'], (value) => BigInt.asIntN(64, toInt64(value) + 1n)),
  sub: binary((a, b) => a - b),
  mul: folding((a, b) => a * b),
  div: binary((a, b) => a / nonZero(b)),
  mod: binary((a, b) => a % nonZero(b)),
  max,
  biggest: max,
  min: folding((a, b) => (a < b ? a : b)),
  addf: variadic([], 'any', (values) => foldDecimals(0, values, plus)),
  add1f: fixed(['any'], (value) => foldDecimals(value, [1], plus)),
  subf: decimal((a, b) => plus(a, { ...b, units: -b.units })),
  mulf: decimal((a, b) => ({ units: a.units * b.units, exponent: a.exponent + b.exponent })),
  divf: decimal(over),
  maxf: variadic(['any'], 'any', (first, others) => Math.max(toFloat64(first), ...others.map(toFloat64))),
  minf: variadic(['any'], 'any', (first, others) => Math.min(toFloat64(first), ...others.map(toFloat64))),
  floor: fixed(['any'], (value) => Math.floor(toFloat64(value))),
  ceil: fixed(['any'], (value) => Math.ceil(toFloat64(value))),
  round: variadic(['any', 'int'], 'float64', round),
  until: fixed(['int'], (count) => listOf('int', steps(0, count, Math.sign(count)).map(int))),
  untilStep: fixed(['int', 'int', 'int'], (start, stop, step) => listOf('int', steps(start, stop, step).map(int))),
  seq: variadic([], 'int', sequence),
};
