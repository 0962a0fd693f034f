import { createHash } from 'node:crypto';
import { valueAt } from '../../../../base/manifest/object';
import { FatalResult, within } from '../../function';
import { oneOf, required } from '../../input';
import { compileConvert } from './convert';
import { compileRegexp, sprig, sprintf, type Step, toJson, typeName } from './go-values';
import type { MatchTransform, MathTransform, StringTransform, Transform } from './input';

const text = (value: unknown): string => sprintf('%v', [value]);
/** What a hash is taken of. */
const hashed = (value: unknown): string => (typeof value === 'string' ? value : toJson(value));

function hashWith(algorithm: string): Step {
  return (value) => createHash(algorithm).update(hashed(value)).digest('hex');
}

function fromBase64(value: unknown): string {
  const encoded = text(value).replace(/[\r\n]/g, '');
  if (encoded.length % 4 !== 0 || !/^[A-Za-z\d+/]*={0,2}$/.test(encoded))
    throw new FatalResult('the value is not base64');
  return Buffer.from(encoded, 'base64').toString();
}

const STRING_CONVERSIONS: Readonly<Record<string, Step>> = {
  ToUpper: (value) => sprig('upper', text(value)),
  ToLower: (value) => sprig('lower', text(value)),
  ToJson: toJson,
  ToBase64: (value) => Buffer.from(text(value)).toString('base64'),
  FromBase64: fromBase64,
  ToSha1: hashWith('sha1'),
  ToSha256: hashWith('sha256'),
  ToSha512: hashWith('sha512'),
  ToAdler32: (value) => sprig('adler32sum', hashed(value)),
};

const STRING_TRANSFORMS: Readonly<Record<string, (options: StringTransform) => Step>> = {
  Format(options) {
    const format = required(options.fmt, 'string.fmt');
    return (value) => sprintf(format, [value]);
  },
  Convert(options) {
    const name = required(options.convert, 'string.convert');
    return (value) => oneOf(STRING_CONVERSIONS, name, 'string.convert')(value);
  },
  TrimPrefix(options) {
    const prefix = required(options.trim, 'string.trim');
    return (value) => text(value).slice(text(value).startsWith(prefix) ? prefix.length : 0);
  },
  TrimSuffix(options) {
    const suffix = required(options.trim, 'string.trim');
    return (value) => (suffix && text(value).endsWith(suffix) ? text(value).slice(0, -suffix.length) : text(value));
  },
  Regexp({ regexp }) {
    const pattern = compileRegexp(required(regexp?.match || undefined, 'string.regexp.match'));
    const group = regexp?.group ?? 0;
    return (value) => {
      const matcher = pattern.matcher(text(value));
      if (matcher.find() && group >= 0 && group <= matcher.groupCount()) return matcher.group(group) ?? '';
      throw new FatalResult(`the regexp "${regexp?.match}" has no match for group ${group}`);
    };
  },
  Join(options) {
    const { separator = '' } = required(options.join, 'string.join');
    return (value) => {
      if (!Array.isArray(value)) throw new FatalResult(`Join needs a list, not ${typeName(value)}`);
      // v0.10.8 ends each item with the separator and then cuts one character, however long the separator is.
      const joined = value.map((item) => text(item) + separator).join('');
      return separator ? joined.slice(0, -1) : joined;
    };
  },
  Replace({ replace }) {
    const search = required(replace?.search || undefined, 'string.replace.search');
    return (value) => text(value).replaceAll(search, () => replace?.replace ?? '');
  },
};

type GoNumber = number | bigint;

const MATH_TRANSFORMS: Readonly<Record<string, (options: MathTransform) => (value: GoNumber) => GoNumber>> = {
  Multiply(options) {
    const factor = required(options.multiply, 'math.multiply');
    return (value) => (typeof value === 'number' ? value * factor : BigInt.asIntN(64, value * BigInt(factor)));
  },
  ClampMin(options) {
    const least = required(options.clampMin, 'math.clampMin');
    return (value) => (Math.trunc(Number(value)) < least ? BigInt(least) : value);
  },
  ClampMax(options) {
    const most = required(options.clampMax, 'math.clampMax');
    return (value) => (Math.trunc(Number(value)) > most ? BigInt(most) : value);
  },
};

function asString(value: unknown): string {
  if (typeof value !== 'string') throw new FatalResult(`the value must be a string, not ${typeName(value)}`);
  return value;
}

function compileMatch({ patterns = [], fallbackTo, fallbackValue = null }: MatchTransform): Step {
  required(patterns[0], 'match.patterns');
  const cases = patterns.map(({ type, literal, regexp, result = null }) => {
    const tests = {
      literal() {
        required(literal, 'literal');
        return (value: string) => value === literal;
      },
      regexp() {
        const pattern = compileRegexp(required(regexp, 'regexp'));
        return (value: string) => pattern.matcher(value).find();
      },
    };
    const test = oneOf(tests, type || 'literal', "a pattern's type")();
    return { test, type, result };
  });
  return (value) => {
    for (const { test, type, result } of cases) {
      // A pattern with no type passes the function's validation, and fails when it is reached.
      required(type || undefined, "a pattern's type");
      if (test(asString(value))) return result;
    }
    if (fallbackTo !== 'Input') return fallbackValue;
    if (fallbackValue !== null) throw new FatalResult('fallbackValue cannot be set together with fallbackTo: Input');
    return value;
  };
}

const TRANSFORMS: Readonly<Record<string, (transform: Transform) => Step>> = {
  map({ map = {} }) {
    required(Object.keys(map)[0], 'map');
    return (value) => {
      const result = valueAt(map, asString(value));
      if (result === undefined) throw new FatalResult(`the map has no key ${JSON.stringify(value)}`);
      return result;
    };
  },
  match: ({ match = {} }) => compileMatch(match),
  math({ math = {} }) {
    const calculate = oneOf(MATH_TRANSFORMS, math.type, 'math.type')(math);
    return (value) => {
      if (typeof value === 'number' || typeof value === 'bigint') return calculate(value);
      throw new FatalResult(`the value must be a number, not ${typeName(value)}`);
    };
  },
  string: ({ string = {} }) => oneOf(STRING_TRANSFORMS, string.type, 'string.type')(string),
  convert: ({ convert = {} }) => compileConvert(convert),
};

/** Checks the transforms, and gives the function that runs them in order. */
export function compileTransforms(transforms: readonly Transform[]): Step {
  const steps = transforms.map((transform, index) =>
    within(`transforms[${index}]`, () => oneOf(TRANSFORMS, transform.type, 'type')(transform)),
  );
  return (input) => steps.reduce((value, step, index) => within(`transforms[${index}]`, () => step(value)), input);
}
