const INTEGER = /^[+-]?(?:0x(?:_?[\da-f])+|0b(?:_?[01])+|0o?(?:_?[0-7])+|0|[1-9](?:_?\d)*)$/i;
const DECIMAL_FLOAT = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
const HEX_FLOAT = /^([+-]?)0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d+)$/i;
/** Longer text is no 64-bit number, and would be slow to find that out. */
const LONGEST = 1000;

export function fitsInt64(value: bigint): boolean {
  return BigInt.asIntN(64, value) === value;
}

/** An integer as Go source spells it, where a leading 0 means octal. */
export function parseGoInteger(text: string): bigint | undefined {
  if (text.length > LONGEST || !INTEGER.test(text)) return undefined;
  const magnitude = BigInt(text.replace(/[+_-]/g, '').replace(/^0(?=\d)/, '0o'));
  return text.startsWith('-') ? -magnitude : magnitude;
}

/** Undefined for bad syntax, and for a number too large for a float64. */
export function parseGoFloat(spelling: string): number | undefined {
  if (/^[+-]?inf(?:inity)?$/i.test(spelling)) return spelling.startsWith('-') ? -Infinity : Infinity;
  if (/^nan$/i.test(spelling)) return NaN;
  const text = spelling.replace(/^[+-]?0x/i.test(spelling) ? /(?<=[\da-fx])_(?=[\da-f])/gi : /(?<=\d)_(?=\d)/g, '');
  let value = DECIMAL_FLOAT.test(text) ? Number(text) : NaN;
  const [, sign, whole, fraction = '', exponent] = HEX_FLOAT.exec(text) ?? [];
  if (exponent) value = parseInt(`${sign}${whole}${fraction}`, 16) * 2 ** (Number(exponent) - 4 * fraction.length);
  return Number.isFinite(value) ? value : undefined;
}
