import type { RE2JS } from 're2js';
import { compileRe2 } from '../schema/regex';

const TOKEN = /\\.|\*\*|\[!?[^\]]+\]|./gs;

function toRegex(pattern: string, anyCharacter: string): string {
  let depth = 0;
  return pattern.replace(TOKEN, (token) => {
    if (token === '**') return '.*';
    if (token === '*') return `${anyCharacter}*`;
    if (token === '?') return anyCharacter;
    if (token === '{' || (token === '}' && depth > 0)) {
      depth += token === '{' ? 1 : -1;
      return token === '{' ? '(?:' : ')';
    }
    if (token === ',' && depth > 0) return '|';
    if (token.length > 2) return token.replace(/^\[!/, '[^');
    return token.slice(-1).replace(/[\\.+*?()|[\]{}^$]/, '\\$&');
  });
}

function compile(regex: string): RE2JS | undefined {
  try {
    return compileRe2(regex);
  } catch {
    return undefined;
  }
}

type Matcher = (pattern: string, text: string) => boolean;

function matcher(anyCharacter: string): Matcher {
  const compiled = new Map<string, RE2JS | undefined>();
  return (pattern, text) => {
    if (pattern === '*') return true;
    if (!/[*?[{\\]/.test(pattern)) return pattern === text;
    if (!compiled.has(pattern)) compiled.set(pattern, compile(toRegex(pattern, anyCharacter)));
    return compiled.get(pattern)?.matches(text) ?? false;
  };
}

/** A shell pattern with `{a,b}`, in which `*` crosses dots and slashes. A malformed one matches nothing. */
export const matchesGlob = matcher('.');

/** As {@link matchesGlob}, but only `**`, or a `*` that is the whole pattern, crosses a slash. */
export const matchesPathGlob = matcher('[^/]');
