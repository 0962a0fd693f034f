// Quantities, durations and times, as Go and Kubernetes write them. Each is parsed to billionths, or to undefined.

export const BILLION = 1_000_000_000n;

/** A decimal number times `unit` times ten to the `exponent`, rounded up or down. */
function scale(decimal: string, unit: bigint, exponent: number, roundUp: boolean): bigint {
  const [whole = '', fraction = ''] = decimal.split('.');
  const shift = exponent - fraction.length;
  const amount = BigInt(whole + fraction) * unit;
  if (shift >= 0) return amount * 10n ** BigInt(shift);
  const divisor = 10n ** BigInt(-shift);
  return (amount + (roundUp ? divisor - 1n : 0n)) / divisor;
}

const QUANTITY = /^([-+]?)(\d*(?:\.\d*)?)(?:([KMGTPE])i|([numkMGTPE])|[eE]([-+]?\d{1,3}))?$/;

export function parseQuantity(text: string): bigint | undefined {
  const [match, sign, digits = '', binary, decimal, exponent] = QUANTITY.exec(text) ?? [];
  if (!match) return undefined;
  const unit = binary ? 1024n ** BigInt('KMGTPE'.indexOf(binary) + 1) : 1n;
  const power = decimal ? ('num kMGTPE'.indexOf(decimal) - 3) * 3 : Number(exponent ?? 0);
  return scale(digits, unit, power + 9, true) * (sign === '-' ? -1n : 1n);
}

const NANOSECONDS: Readonly<Record<string, bigint>> = {
  ...{ ns: 1n, us: 1000n, µs: 1000n, μs: 1000n, ms: 1_000_000n },
  ...{ s: BILLION, m: 60n * BILLION, h: 3600n * BILLION },
};
const DURATION_PART = /(\d+(?:\.\d*)?|\.\d+)(ns|[uµμ]s|ms|s|m|h)/gy;

/** `1h30m`. */
export function parseDuration(text: string): bigint | undefined {
  const body = text.replace(/^[-+]/, '');
  if (body === '0') return 0n;
  let [total, length] = [0n, 0];
  for (const [part, digits = '', unit = ''] of body.matchAll(DURATION_PART)) {
    total += scale(digits, NANOSECONDS[unit] ?? 0n, 0, false);
    length += part.length;
  }
  if (length === 0 || length < body.length || total >= 2n ** 63n) return undefined;
  return text.startsWith('-') ? -total : total;
}

/** `2024-02-29`. */
export function parseDate(text: string): bigint | undefined {
  const time = /^\d{4}-\d\d-\d\d$/.test(text) ? Date.parse(text) : NaN;
  return !Number.isNaN(time) && new Date(time).toISOString().startsWith(text) ? BigInt(time) * 1_000_000n : undefined;
}

const TIMESTAMP = /^(.{10})T([01]\d|2[0-3]):([0-5]\d):([0-5]\d(?:\.\d+)?)(?:Z|([-+])(\d\d):(\d\d))$/;

/** RFC 3339. */
export function parseTimestamp(text: string): bigint | undefined {
  const [, date = '', hours, minutes, seconds = '', sign, zoneHours = 0, zoneMinutes = 0] = TIMESTAMP.exec(text) ?? [];
  const midnight = parseDate(date);
  if (midnight === undefined) return undefined;
  const zone = (Number(zoneHours) * 60 + Number(zoneMinutes)) * (sign === '-' ? -1 : 1);
  const wholeMinutes = BigInt(Number(hours) * 60 + Number(minutes) - zone);
  return midnight + wholeMinutes * 60n * BILLION + scale(seconds, BILLION, 0, false);
}
