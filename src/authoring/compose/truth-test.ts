import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { SourceSite } from '../../synth/source-site';

// No trap sees JavaScript test a value for truth, so we look at the source text where a field was read.

const FRAME = /^\s+at (?:.*? \()?(.+?):(\d+):(\d+)\)?$/m;
const OPERATOR = String.raw`\s*(\?\?|\|\||&&|\?(?![.:]))`;
const COMMENT_OR_STRING = /\/\/.*|\/\*[^]*?\*\/|(['"`])(?:\\.|(?!\1)[^\\])*\1/g;

/** The one frame that called `callee`. */
export function callerOf(callee: (...args: never[]) => unknown): SourceSite {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 1;
  const site = new Error();
  Error.captureStackTrace(site, callee);
  Error.stackTraceLimit = limit;
  return site;
}

/** The code up to the bracket that closes the block which it starts in. */
function restOfBlock(source: string): string {
  const code = source.replace(COMMENT_OR_STRING, '""');
  let depth = 0;
  for (const { 0: bracket, index } of code.matchAll(/[(){}]/g)) {
    depth += '({'.includes(bracket) ? 1 : -1;
    if (depth < 0) return code.slice(0, index);
  }
  return code;
}

function testOfVariable(name: string, source: string): string | undefined {
  const [code = ''] = restOfBlock(source).split(new RegExp(String.raw`\b(?:const|let) ${name}\b|\(${name}\) =>`));
  const test = new RegExp(String.raw`(?<![\w.$])${name}${OPERATOR}|\b(if)\s*\(!?${name}\)`);
  return test.exec(code)?.slice(1).find(Boolean);
}

function testOfMember(before: string, after: string): string | undefined {
  const direct = new RegExp(`^${OPERATOR}`).exec(after)?.[1];
  const variable = /^(?:;|\r?\n(?!\s*\.))/.test(after) && /\bconst (\w+) = [\w.?]+$/.exec(before)?.[1];
  return direct ?? (variable ? testOfVariable(variable, after) : undefined);
}

/** `pattern` starts at a name inside the braces of a destructuring. */
function testOfDestructured(pattern: string): string | undefined {
  const [, name, fallback] = /^(?:\w+\s*:\s*)?(\w+)\s*(?:(=)|[,}])/.exec(pattern) ?? [];
  if (fallback) return '= default';
  const end = /^[^{}]*\}(?:\s*=(?!>)|[\w\s,]*\)\s*=>)/.exec(pattern)?.[0];
  return name && end ? testOfVariable(name, pattern.slice(end.length)) : undefined;
}

/** Finds the operator that a program applies to a field where it reads it, or to the variable that it puts it in. */
export class TruthTests {
  private readonly files = new Map<string, string[]>();

  public at(reader: SourceSite, field: string): string | undefined {
    const [, place, line, column] = FRAME.exec(reader.stack ?? '') ?? [];
    if (!place) return undefined;
    const [text = '', ...below] = this.linesOf(place).slice(Number(line) - 1);
    const before = text.slice(0, Number(column) - 1);
    const rest = [text.slice(before.length), ...below].join('\n');
    const isAtField = /^\w+/.exec(rest)?.[0] === field;
    if (before.endsWith('.')) return isAtField ? testOfMember(before, rest.slice(field.length)) : undefined;
    const isInPattern = isAtField ? /(?:^|[{,])\s*$/.test(before) : before.trimEnd().endsWith(`${field}:`);
    return isInPattern ? testOfDestructured(rest) : undefined;
  }

  private linesOf(place: string): string[] {
    const file = place.startsWith('file:') ? fileURLToPath(place) : place;
    const lines = this.files.get(file) ?? (existsSync(file) ? readFileSync(file, 'utf8').split('\n') : []);
    this.files.set(file, lines);
    return lines;
  }
}
