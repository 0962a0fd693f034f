import { bufferOf, encodeUtf8, fromBytes, isAscii, runesOf } from '../runtime/bytes';
import { formatMagnitude, isNegative } from './float';
import { goQuote, hex, isPrintable } from './quote';

/** One directive of a format, such as `%-8.2f`. */
export interface Directive {
  readonly verb: string;
  readonly flags: string;
  readonly width?: number;
  readonly precision?: number;
  /** `%#v`, whose `#` is not among the flags. */
  readonly goSyntax?: boolean;
}

const BASES: Record<string, number> = { v: 10, d: 10, b: 2, o: 8, O: 8, x: 16, X: 16 };
// eslint-disable-next-line no-control-regex -- what a raw string cannot hold
const NOT_RAW = /[\0-\x08\n-\x1f`\x7f\ufeff]|\p{Surrogate}/u;

function padsWithZeros({ flags }: Directive): boolean {
  return flags.includes('0') && !flags.includes('-');
}

export function pad(text: string, directive: Directive, filler = padsWithZeros(directive) ? '0' : ' '): string {
  if (!directive.width) return text;
  const length = isAscii(text) ? text.length : runesOf(text).length;
  const padding = filler.repeat(Math.max(directive.width - length, 0));
  return directive.flags.includes('-') ? text + padding : padding + text;
}

function signOf(negative: boolean, { flags }: Directive): string {
  if (negative) return '-';
  return flags.includes('+') ? '+' : flags.includes(' ') ? ' ' : '';
}

function formatCharacter(value: bigint, directive: Directive): string {
  const { verb, flags, precision = 0 } = directive;
  const isRune = value >= 0 && value <= 0x10ffff && (value < 0xd800 || value > 0xdfff);
  const char = isRune ? String.fromCodePoint(Number(value)) : '\ufffd';
  if (verb === 'c') return pad(encodeUtf8(char), directive);
  if (verb === 'q') return pad(goQuote(encodeUtf8(char), "'", flags.includes('+')), directive);
  const code = BigInt.asUintN(64, value).toString(16).toUpperCase().padStart(Math.max(precision, 4), '0');
  const shown = flags.includes('#') && isRune && isPrintable(char) ? ` '${encodeUtf8(char)}'` : '';
  return pad(`U+${code}${shown}`, directive, ' ');
}

/** These give undefined for a verb that does not suit the type. */
export function formatInteger(value: bigint, directive: Directive): string | undefined {
  const { verb, flags, width = 0, precision } = directive;
  if ('cqU'.includes(verb)) return formatCharacter(value, directive);
  const base = BASES[verb];
  if (!base) return undefined;
  if (precision === 0 && value === 0n) return ' '.repeat(width);
  const sign = signOf(value < 0, directive);
  const length = precision ?? (padsWithZeros(directive) ? width - sign.length : 0);
  let digits = (value < 0 ? -value : value).toString(base).padStart(length, '0');
  if (flags.includes('#') && base === 8 && !digits.startsWith('0')) digits = `0${digits}`;
  if (flags.includes('#') && (base === 2 || base === 16)) digits = `0${verb}${digits}`;
  if (verb === 'O') digits = `0o${digits}`;
  return pad(sign + (verb === 'X' ? digits.toUpperCase() : digits), directive, ' ');
}

/** The `#` flag keeps the point, and for `%g` the trailing zeros. */
function withPoint(text: string, verb: string, precision = 6): string {
  const [, mantissa = '', exponent = ''] = (/x/i.test(verb) ? /^([^p]*)(.*)$/ : /^([^e]*)(.*)$/).exec(text) ?? [];
  const significant = mantissa === '0' ? 1 : mantissa.replace('.', '').replace(/^0+/, '').length;
  const zeros = 'vgGx'.includes(verb) ? Math.max(precision - significant, 0) : 0;
  return `${mantissa}${mantissa.includes('.') ? '' : '.'}${'0'.repeat(zeros)}${exponent}`;
}

export function formatFloat(value: number, directive: Directive): string | undefined {
  const { verb, flags, width = 0, precision } = directive;
  if (!'vbeEfFgGxX'.includes(verb)) return undefined;
  const sign = signOf(isNegative(value), directive);
  if (!Number.isFinite(value)) return pad(Number.isNaN(value) ? `${sign}NaN` : `${sign || '+'}Inf`, directive, ' ');
  let text = formatMagnitude(Math.abs(value), verb === 'v' ? 'g' : verb.toLowerCase(), precision);
  if (flags.includes('#') && verb !== 'b') text = withPoint(text, verb, precision);
  if ('EGX'.includes(verb)) text = text.toUpperCase();
  return padsWithZeros(directive) ? sign + text.padStart(width - sign.length, '0') : pad(sign + text, directive);
}

function formatHexBytes(bytes: string, { verb, flags }: Directive): string {
  const prefix = flags.includes('#') && bytes ? '0x' : '';
  const text = flags.includes(' ')
    ? Array.from(bufferOf(bytes), (byte) => prefix + hex(byte, 2)).join(' ')
    : prefix + bufferOf(bytes).toString('hex');
  return verb === 'X' ? text.toUpperCase() : text;
}

export function formatString(bytes: string, directive: Directive): string | undefined {
  const { verb, flags, precision, goSyntax } = directive;
  if (verb === 'x' || verb === 'X') return pad(formatHexBytes(bytes.slice(0, precision), directive), directive);
  if (!'vsq'.includes(verb)) return undefined;
  const shown = precision === undefined ? bytes : runesOf(bytes).slice(0, precision).join('');
  if (verb !== 'q' && !goSyntax) return pad(shown, directive);
  const raw = flags.includes('#') && !NOT_RAW.test(fromBytes(shown));
  return pad(raw ? `\`${shown}\`` : goQuote(shown, '"', flags.includes('+')), directive);
}
