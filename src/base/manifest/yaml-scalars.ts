// Kubernetes reads YAML with sigs.k8s.io/yaml: YAML 1.1's words for booleans, Go's syntax for numbers, and no dates.

function spellings(words: readonly string[], value: boolean | null): [string, boolean | null][] {
  return words
    .flatMap((word) => [word, word.toUpperCase(), word.charAt(0).toUpperCase() + word.slice(1)])
    .map((spelling) => [spelling, value]);
}

const WORDS = new Map([
  ...spellings(['y', 'yes', 'on', 'true'], true),
  ...spellings(['n', 'no', 'off', 'false'], false),
  ...spellings(['~', 'null', ''], null),
]);

const INTEGER = /^([-+]?)(0x[\da-f]+|0b[01]+|0o?[0-7]+)$/i;
const DECIMAL = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?$/i;
const FRACTION = /^\.\d+(?:_\d+)*(?:e[-+]?\d+(?:_\d+)*)?$/i;
const NOT_FINITE = /^(?:[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/;

/** Hexadecimal, binary or octal, if it fits in 64 bits. */
function prefixedInteger(digits: string): number | undefined {
  const [, sign, body] = INTEGER.exec(digits) ?? [];
  if (body === undefined) return undefined;
  const size = BigInt(body.replace(/^0(?=\d)/, '0o'));
  const limit = sign === '-' ? 2n ** 63n + 1n : sign === '+' ? 2n ** 63n : 2n ** 64n;
  return size < limit ? Number(sign === '-' ? -size : size) : undefined;
}

function numberOf(text: string): number | undefined {
  if (NOT_FINITE.test(text)) return NaN;
  if (text.startsWith('.') && !FRACTION.test(text)) return undefined;
  const digits = text.replaceAll('_', '');
  const value = prefixedInteger(digits) ?? (DECIMAL.test(digits) ? Number(digits) : undefined);
  return value !== undefined && Number.isFinite(value) ? value + 0 : undefined;
}

/** What Kubernetes makes of an unquoted scalar. `.inf` and `.nan`, which it refuses, give NaN. */
export function resolvePlainScalar(text: string): string | number | boolean | null {
  const word = text.length <= 5 ? WORDS.get(text) : undefined;
  if (word !== undefined) return word;
  const startsLikeNumber = text.charCodeAt(0) <= 0x39 && /^[-+.\d]/.test(text);
  return (startsLikeNumber ? numberOf(text) : undefined) ?? text;
}
