import { Fault, orElse } from '../error';
import { fixed, type FunctionTable, type Run, type TemplateFunction } from '../runtime/signature';
import { int, Integer, Struct, type Value } from '../runtime/values';
import { atoi } from './numbers';

const SECOND = 1_000_000_000n;
const MINUTE = 60n * SECOND;
const HOUR = 60n * MINUTE;
const DAY = 24n * HOUR;
/** What `now` gives. */
const NOW = BigInt(Date.UTC(2026, 0, 1) / 1000) * SECOND;

const UNITS = new Map(
  Object.entries({
    ns: 1n,
    us: 1000n,
    '\xc2\xb5s': 1000n,
    '\xce\xbcs': 1000n,
    ms: 1_000_000n,
    s: SECOND,
    m: MINUTE,
    h: HOUR,
  }),
);
const ROUND_UNITS = Object.entries({ y: 365n * DAY, mo: 30n * DAY, d: DAY, h: HOUR, m: MINUTE, s: SECOND });
const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const WEEKDAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');
/** The parts of Go's reference time, Mon Jan 2 15:04:05 MST 2006. */
const LAYOUT =
  /January|Monday|(?:Jan|Mon)(?![a-z])|MST|2006|002|0[1-6]|15|__2|_2(?!006)|[1-5]|PM|pm|[-Z]07(?:0000|:00:00|00|:00)?|[.,](?:0+|9+)(?!\d)/g;

function padded(value: number | bigint, width = 2, filler = '0'): string {
  return String(value).padStart(width, filler);
}

function layoutParts(date: Date): Record<string, string | number | undefined> {
  const [year, month, day, hour] = [date.getUTCFullYear(), date.getUTCMonth(), date.getUTCDate(), date.getUTCHours()];
  const yearDay = Math.floor((date.getTime() - new Date(date).setUTCMonth(0, 1)) / 86_400_000) + 1;
  const numbers = [month + 1, day, hour % 12 || 12, date.getUTCMinutes(), date.getUTCSeconds()];
  const [January, Monday] = [MONTHS[month], WEEKDAYS[date.getUTCDay()]];
  return {
    ...{ January, Jan: January?.slice(0, 3), Monday, Mon: Monday?.slice(0, 3), MST: 'UTC' },
    ...{ '2006': padded(year, 4), '06': padded(year % 100), '15': padded(hour) },
    ...{ '002': padded(yearDay, 3), __2: padded(yearDay, 3, ' '), _2: padded(day, 2, ' ') },
    ...{ PM: hour < 12 ? 'AM' : 'PM', pm: hour < 12 ? 'am' : 'pm' },
    ...Object.fromEntries(numbers.map((number, index) => [`${index + 1}`, number])),
    ...Object.fromEntries(numbers.map((number, index) => [`0${index + 1}`, padded(number)])),
  };
}

/** An instant in UTC, which is the function's local time. */
export class Time extends Struct {
  public readonly type = 'time.Time';
  private readonly fraction: bigint;
  public readonly seconds: bigint;

  constructor(public readonly nanoseconds: bigint) {
    super();
    this.fraction = ((nanoseconds % SECOND) + SECOND) % SECOND;
    this.seconds = (nanoseconds - this.fraction) / SECOND;
  }

  public format(layout: string): string {
    const date = new Date(Number(this.seconds) * 1000);
    if (!(date.getUTCFullYear() >= 0)) throw new Fault('crosswave cannot format so distant a time.', 'unsupported');
    const parts = layoutParts(date);
    return layout.replace(LAYOUT, (part) => {
      if (part.startsWith('Z')) return 'Z';
      if (part.startsWith('-')) return part.replace('-07', '+00');
      if (!/^[.,]/.test(part)) return String(parts[part]);
      const fraction = part.charAt(0) + padded(this.fraction, 9).slice(0, part.length - 1);
      return part.endsWith('9') ? fraction.replace(/[.,]?0*$/, '') : fraction;
    });
  }

  public member(name: string): TemplateFunction {
    if (name === 'Format') return fixed(['string'], (layout) => this.format(layout));
    const value = new Map<string, Value>([
      ['UTC', this],
      ['Unix', this.seconds],
      ['UnixNano', this.nanoseconds],
      ['Year', int(atoi(this.format('2006')))],
      ['Day', int(atoi(this.format('2')))],
    ]).get(name);
    if (value === undefined) throw new Fault(`crosswave cannot run ${name} on a time.`, 'unsupported');
    return fixed([], () => value);
  }

  public toString(): string {
    return this.format('2006-01-02 15:04:05.999999999 -0700 MST');
  }

  public toJson(): string {
    return this.format('2006-01-02T15:04:05.999999999Z07:00');
  }
}

function now(name: string, run: Run): Time {
  run.unrepeatable.add(name);
  return new Time(NOW);
}

/** Sprig takes whatever is not a time or a number of seconds, even a date in a string, for the present. */
function timeOf(value: Value, name: string, run: Run): Time {
  if (value instanceof Time) return value;
  const seconds = value instanceof Integer && value.type === 'int' ? value.value : value;
  return typeof seconds === 'bigint' ? new Time(seconds * SECOND) : now(name, run);
}

function inZone(time: Time, zone: string): Time {
  if (['', 'UTC', 'Local'].includes(zone)) return time;
  throw new Fault('crosswave knows no time zone but UTC.', 'unsupported');
}

function parseDuration(text: string): bigint {
  const body = text.replace(/^[+-]/, '');
  if (body === '0') return 0n;
  const terms = [...body.matchAll(/(?=\.?\d)(\d{0,30})(?:\.(\d{0,30}))?([^\d.]+)/gy)];
  const total = terms.reduce((sum, [, whole = '', fraction = '', unit = '']) => {
    return sum + (BigInt(whole + fraction) * (UNITS.get(unit) ?? 0n)) / 10n ** BigInt(fraction.length);
  }, 0n);
  const isWhole = terms.map(([term]) => term).join('') === body && terms.every((term) => UNITS.has(term[3] ?? ''));
  if (body === '' || !isWhole || total >= 2n ** 63n) throw new Fault('invalid duration. Write one such as 1h30m.');
  return text.startsWith('-') ? -total : total;
}

function durationText(seconds: bigint): string {
  if (seconds < 0) return `-${durationText(-seconds)}`;
  if (seconds >= 2n ** 63n / SECOND) throw new Fault('the duration is over 292 years.', 'unsupported');
  return `${seconds / 3600n}h${(seconds / 60n) % 60n}m${seconds % 60n}s`.replace(/^0h(?:0m)?/, '');
}

function durationRound(value: Value, run: Run): string {
  let length = typeof value === 'bigint' ? value : 0n;
  if (typeof value === 'string') length = orElse(() => parseDuration(value), 0n);
  if (value instanceof Time) length = now('durationRound', run).nanoseconds - value.nanoseconds;
  const size = length < 0 ? -length : length;
  const [name, unit] = ROUND_UNITS.find(([, candidate]) => size > candidate) ?? [];
  return unit ? `${size / unit}${name}` : '0s';
}

function modified(change: string, time: Struct): Struct {
  return new Time((time as Time).nanoseconds + parseDuration(change));
}

const dateModify = fixed(['string', 'time.Time'], (change, time) => orElse(() => modified(change, time), time));
const mustDateModify = fixed(['string', 'time.Time'], modified);
const dateInZone = fixed(['string', 'any', 'string'], (layout, value, zone, run) => {
  return inZone(timeOf(value, 'dateInZone', run), zone).format(layout);
});

export const TIME: FunctionTable = {
  now: fixed([], (run) => now('now', run)),
  date: fixed(['string', 'any'], (layout, value, run) => timeOf(value, 'date', run).format(layout)),
  htmlDate: fixed(['any'], (value, run) => timeOf(value, 'htmlDate', run).format('2006-01-02')),
  htmlDateInZone: fixed(['any', 'string'], (value, zone, run) => {
    return inZone(timeOf(value, 'htmlDateInZone', run), zone).format('2006-01-02');
  }),
  ...{ dateInZone, dateModify, mustDateModify },
  ...{ date_in_zone: dateInZone, date_modify: dateModify, must_date_modify: mustDateModify },
  unixEpoch: fixed(['time.Time'], (time) => String((time as Time).seconds)),
  ago: fixed(['any'], (value, run) => durationText(now('ago', run).seconds - timeOf(value, 'ago', run).seconds)),
  duration: fixed(['any'], (value) => {
    return durationText(typeof value === 'string' ? atoi(value) : typeof value === 'bigint' ? value : 0n);
  }),
  durationRound: fixed(['any'], durationRound),
};
