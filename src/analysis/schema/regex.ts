import type * as Re2 from 're2js';

// Kubernetes' patterns are RE2, which has flags and classes that JavaScript lacks, and never backtracks.

const compiled = new Map<string, Re2.RE2JS>();

/** Throws if the pattern is not valid RE2. */
export function compileRe2(pattern: string): Re2.RE2JS {
  let regex = compiled.get(pattern);
  if (!regex) {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- most runs never need it
    const { RE2JS } = require('re2js') as typeof Re2;
    compiled.set(pattern, (regex = RE2JS.compile(pattern)));
  }
  return regex;
}

const ESCAPE = String.raw`\\[dw.\\/+*?()[\]{}^$|]`;
const ATOM = String.raw`(?:[\w :,=@/-]|${ESCAPE}|\[\^?(?:[\w :,=@/.+*-]|${ESCAPE})+\])`;
/** Anchored literals and classes, in groups that do not repeat: syntax that means the same to both engines. */
const COMMON_SYNTAX = new RegExp(String.raw`^\^(?:${ATOM}(?:[*+?]|\{\d{1,2}(?:,\d{0,3})?\})?|\(|\)\??|\||\$)*$`);
/** With few choices and a short text, backtracking stays cheap. */
const MOST_NATIVE_CHOICES = 3;
const LONGEST_NATIVE_TEXT = 128;
const MOST_REMEMBERED = 1000;

function nativeRegex(pattern: string): RegExp | undefined {
  if (pattern.split(/[*+?{(]/).length > MOST_NATIVE_CHOICES + 1 || !COMMON_SYNTAX.test(pattern)) return undefined;
  try {
    return new RegExp(pattern, 'u');
  } catch {
    return undefined;
  }
}

const matchers = new Map<string, { native?: RegExp; verdicts: Map<string, boolean> }>();

/** Whether an RE2 pattern matches anywhere in the text. Throws if the pattern is not valid. */
export function matchesRe2(pattern: string, text: string): boolean {
  let matcher = matchers.get(pattern);
  if (!matcher) matchers.set(pattern, (matcher = { native: nativeRegex(pattern), verdicts: new Map() }));
  const isShort = text.length <= LONGEST_NATIVE_TEXT;
  if (matcher.native && isShort) return matcher.native.test(text);
  // A fleet repeats the same few values on every cluster.
  const verdict = matcher.verdicts.get(text) ?? compileRe2(pattern).matcher(text).find();
  if (isShort && matcher.verdicts.size < MOST_REMEMBERED) matcher.verdicts.set(text, verdict);
  return verdict;
}
