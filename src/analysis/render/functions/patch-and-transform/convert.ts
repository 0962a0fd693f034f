import { isRecord } from '../../../../base/manifest/object';
import { FatalResult } from '../../function';
import { oneOf } from '../../input';
import { type Step, typeName } from './go-values';
import type { ConvertTransform } from './input';

const DECIMAL = String.raw`[+-]?(?:\d+(?:\.\d*)?|\.\d+)`;
const FLOAT = new RegExp(String.raw`^${DECIMAL}(?:[eE][+-]?\d+)?$`);
const QUANTITY = new RegExp(String.raw`^(${DECIMAL})(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?\d+))?$`);

function refuse(what: string): never {
  throw new FatalResult(`the string is not ${what}`);
}

function parseInteger(text: string): bigint {
  const value = /^[+-]?\d+$/.test(text) ? BigInt(text) : refuse('an integer');
  return BigInt.asIntN(64, value) === value ? value : refuse('an integer of 64 bits');
}

function parseBoolean(text: string): boolean {
  if (/^(?:1|t|T|true|True|TRUE)$/.test(text)) return true;
  return /^(?:0|f|F|false|False|FALSE)$/.test(text) ? false : refuse('a boolean');
}

function parseQuantity(text: string): number {
  const [, digits = '', binary, decimal, exponent] = QUANTITY.exec(text) ?? refuse('a quantity');
  if (binary) return Number(digits) * 1024 ** ('KMGTPE'.indexOf(binary) + 1);
  const power = decimal ? ('num_kMGTPE'.indexOf(decimal) - 3) * 3 : Number(exponent ?? 0);
  // Kubernetes multiplies the whole digits by a power of ten, which can differ from the nearest double.
  const [whole = '', fraction = ''] = digits.split('.');
  return Number(whole + fraction) * Number(`1e${power - fraction.length}`);
}

function parseJson(text: string, fits: (value: unknown) => boolean, what: string): unknown {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    refuse('JSON');
  }
  return value === null || fits(value) ? value : refuse(what);
}

/** The shortest digits that give the number back, never with an exponent. */
function plainDecimal(value: number): string {
  const [, sign = '', first = '', rest = '', exponent] = /^(-?)(\d)\.?(\d*)e(.+)$/.exec(String(value)) ?? [];
  if (exponent === undefined) return String(value);
  const power = Number(exponent);
  return sign + (power < 0 ? `0.${'0'.repeat(-power - 1)}${first}${rest}` : first + rest.padEnd(power, '0'));
}

/** By the type of the value, the type to make, and the format. */
const CONVERSIONS: Readonly<Record<string, (value: never) => unknown>> = {
  'string int64 none': parseInteger,
  'string bool none': parseBoolean,
  'string float64 none': (text: string) =>
    FLOAT.test(text) && isFinite(Number(text)) ? Number(text) : refuse('a number'),
  'string float64 quantity': parseQuantity,
  'string object json': (text: string) => parseJson(text, isRecord, 'a JSON object'),
  'string array json': (text: string) => parseJson(text, Array.isArray, 'a JSON array'),
  'int64 string none': String,
  'int64 bool none': (value: bigint) => value === 1n,
  'int64 float64 none': Number,
  'bool string none': String,
  'bool int64 none': BigInt,
  'bool float64 none': Number,
  'float64 string none': plainDecimal,
  'float64 int64 none': (value: number) => BigInt(Math.trunc(value)),
  'float64 bool none': (value: number) => value === 1,
};

const TYPES = {
  string: 'string',
  bool: 'bool',
  int: 'int64',
  int64: 'int64',
  float64: 'float64',
  object: 'object',
  array: 'array',
};

export function compileConvert({ toType, format: given = 'none' }: ConvertTransform): Step {
  const format = oneOf({ none: 'none', quantity: 'quantity', json: 'json' }, given, 'convert.format');
  const to = oneOf(TYPES, toType, 'convert.toType');
  return (value) => {
    const from = typeName(value);
    if (from === to) return value;
    const convert = CONVERSIONS[`${from} ${to} ${format}`];
    if (!convert) throw new FatalResult(`${from} cannot be converted to ${to} with the format ${format}`);
    // The table's key has settled the value's type.
    return convert(value as never);
  };
}
