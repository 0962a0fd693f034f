import { RE2JS } from 're2js';

const TOKEN = /\\.|\[!?[^\]]+\]|./gs;

function toRegex(pattern: string): string {
  let depth = 0;
  return pattern.replace(TOKEN, (token) => {
    if (token === '*') return '.*';
    if (token === '?') return '.';
    if (token === '{' || (token === '}' && depth > 0)) {
      depth += token === '{' ? 1 : -1;
      return token === '{' ? '(?:' : ')';
    }
    if (token === ',' && depth > 0) return '|';
    if (token.length > 2) return token.replace(/^\[!/, '[^');
    return RE2JS.quote(token.slice(-1));
  });
}

const compiled = new Map<string, RE2JS | undefined>();

function compile(pattern: string): RE2JS | undefined {
  try {
    return RE2JS.compile(toRegex(pattern));
  } catch {
    return undefined;
  }
}

/** A shell pattern with `{a,b}`, in which `*` crosses dots and slashes. A malformed one matches nothing. */
export function matchesGlob(pattern: string, text: string): boolean {
  if (pattern === '*') return true;
  if (!/[*?[{\\]/.test(pattern)) return pattern === text;
  if (!compiled.has(pattern)) compiled.set(pattern, compile(pattern));
  return compiled.get(pattern)?.matches(text) ?? false;
}
