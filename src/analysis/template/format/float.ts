/** The number 0.`digits` × 10^`point`. The digits have no zero at either end. */
interface Decimal {
  readonly digits: string;
  readonly point: number;
}

function decimal(digits: string, point: number): Decimal {
  let end = digits.length;
  while (digits[end - 1] === '0') end--;
  return { digits: digits.slice(0, end), point: end === 0 ? 1 : point };
}

/** The fewest digits that read back as this number. */
export function shortestDecimal(magnitude: number): Decimal {
  const [mantissa = '', exponent] = magnitude.toExponential().split('e');
  return decimal(mantissa.replace('.', ''), Number(exponent) + 1);
}

/** A finite magnitude as `mantissa` × 2^`exponent`. */
export function binaryParts(magnitude: number): { mantissa: bigint; exponent: number } {
  const [bits = 0n] = new BigUint64Array(Float64Array.of(magnitude).buffer);
  const biased = Number(bits >> 52n);
  return { mantissa: BigInt.asUintN(52, bits) + (biased ? 1n << 52n : 0n), exponent: Math.max(biased, 1) - 1075 };
}

function exactDecimal(magnitude: number): Decimal {
  const { mantissa, exponent } = binaryParts(magnitude);
  const digits = String(exponent >= 0 ? mantissa << BigInt(exponent) : mantissa * 5n ** BigInt(-exponent));
  return decimal(digits, digits.length + Math.min(exponent, 0));
}

/** Go rounds a tie to the even digit, where `toFixed` rounds it up. */
function rounded({ digits, point }: Decimal, length: number): Decimal {
  if (length >= digits.length) return { digits, point };
  if (length < 0) return decimal('', 0);
  const kept = BigInt(digits.slice(0, length));
  const dropped = digits.slice(length);
  const result = String(dropped > '5' || (dropped === '5' && kept % 2n === 1n) ? kept + 1n : kept);
  return decimal(result, point + result.length - length);
}

function plain({ digits, point }: Decimal, places: number): string {
  const whole = point > 0 ? digits.slice(0, point).padEnd(point, '0') : '0';
  const fraction = point < 0 ? '0'.repeat(-point) + digits : digits.slice(point);
  return places > 0 ? `${whole}.${fraction.padEnd(places, '0')}` : whole;
}

function exponentText(exponent: number): string {
  return `${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`;
}

function scientific({ digits, point }: Decimal, places: number): string {
  return `${plain({ digits, point: 1 }, places)}e${exponentText(point - 1)}`;
}

function general(magnitude: number, precision: number | undefined): string {
  const value = precision === undefined ? shortestDecimal(magnitude) : rounded(exactDecimal(magnitude), precision || 1);
  const exponent = value.point - 1;
  if (exponent < -4 || exponent >= ((precision ?? 6) || 1)) return scientific(value, value.digits.length - 1);
  return plain(value, value.digits.length - value.point);
}

function hexadecimal(magnitude: number, precision: number | undefined): string {
  const { mantissa, exponent } = binaryParts(magnitude);
  const bits = mantissa.toString(2).length;
  const places = precision ?? 13;
  const scaled = mantissa << BigInt(4 * places + 1);
  const unit = 1n << BigInt(bits);
  const twiceRest = (scaled % unit) * 2n;
  const kept = scaled / unit;
  const text = (twiceRest > unit || (twiceRest === unit && kept % 2n === 1n) ? kept + 1n : kept).toString(16);
  const padded = text.slice(1).padEnd(places, '0');
  const fraction = precision === undefined ? padded.replace(/0+$/, '') : padded;
  const power = magnitude === 0 ? 0 : exponent + bits - (text[0] === '2' ? 0 : 1);
  return `0x${magnitude === 0 ? 0 : 1}${fraction && `.${fraction}`}p${exponentText(power)}`;
}

/** A finite magnitude under one of printf's verbs, in lower case. */
export function formatMagnitude(magnitude: number, verb: string, precision?: number): string {
  if (verb === 'g') return general(magnitude, precision);
  if (verb === 'x') return hexadecimal(magnitude, precision);
  if (verb === 'b') {
    const { mantissa, exponent } = binaryParts(magnitude);
    return `${mantissa}p${exponent < 0 ? '' : '+'}${exponent}`;
  }
  const exact = exactDecimal(magnitude);
  const places = precision ?? 6;
  if (verb === 'e') return scientific(rounded(exact, places + 1), places);
  return plain(rounded(exact, exact.point + places), places);
}

export function isNegative(value: number): boolean {
  return value < 0 || Object.is(value, -0);
}

/** A float64 as a template prints it: 1234567.5 is `1.2345675e+06`. */
export function floatText(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'NaN' : `${value < 0 ? '-' : '+'}Inf`;
  return `${isNegative(value) ? '-' : ''}${general(Math.abs(value), undefined)}`;
}
