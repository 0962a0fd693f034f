import { FAILSAFE_SCHEMA, load, Type, YAMLException } from 'js-yaml';
import { InputError } from '../errors';
import { isRecord, type JsonRecord, setKey } from './object';
import { resolvePlainScalar } from './yaml-scalars';

export const MAX_DEPTH = 200;
/** Aliases may add about this many characters to a file, beyond doubling it. */
const ALIAS_ALLOWANCE = 4_000_000;

/** YAML that cannot be read. The reason never quotes the text, which may hold a secret. */
export class YamlError extends InputError {
  constructor(
    public readonly reason: string,
    public readonly line: number,
    /** Whether the text is past one of our limits, rather than wrong. */
    public readonly overLimit = false,
  ) {
    super(`line ${line}: ${reason}`);
  }
}

/** The text of one document, and the line of the stream that it starts on. */
export interface YamlChunk {
  readonly text: string;
  readonly line: number;
}

/** How much more the documents of one stream may grow by aliases. */
export interface AliasBudget {
  left: number;
}

export function aliasBudget(stream: string): AliasBudget {
  return { left: 2 * stream.length + ALIAS_ALLOWANCE };
}

function countLines(text: string, end = text.length): number {
  let lines = 0;
  for (let at = text.indexOf('\n'); at !== -1 && at < end; at = text.indexOf('\n', at + 1)) lines++;
  return lines;
}

/** Like kubectl, cuts at each `---` line, or between the objects of a JSON stream, before it parses anything. */
export function splitYamlStream(stream: string): YamlChunk[] {
  const boundary = /^\s*\{/.test(stream) ? /\n(?=---(?:\s|$))|\}\s*\n(?=\{)/g : /\n(?=\ufeff?---(?:\s|$))/g;
  const ends = [...Array.from(stream.matchAll(boundary), (match) => match.index + match[0].length), stream.length];
  let line = 1;
  return ends.map((end, index) => {
    const chunk = { text: stream.slice(ends[index - 1] ?? 0, end), line };
    if (end < stream.length) line += countLines(chunk.text);
    return chunk;
  });
}

// js-yaml lets a key beat a later `<<`, where Kubernetes lets the later one win. So `<<` is read as a key that no file
// can hold, and merged afterwards.
const MERGE_KEY = '\0<<\0';
let mergeKeys = 0;

function plainScalar(text: string): unknown {
  return text === '<<' ? `${MERGE_KEY}${mergeKeys++}` : resolvePlainScalar(text);
}

function taggedScalar(name: string, construct: (text: string) => unknown): Type {
  return new Type(`tag:yaml.org,2002:${name}`, { kind: 'scalar', construct: (text: string) => construct(text ?? '') });
}

const SCHEMA = FAILSAFE_SCHEMA.extend({
  implicit: [new Type('tag:crosswave:plain', { kind: 'scalar', construct: plainScalar })],
  explicit: [
    ...['null', 'bool', 'int', 'float'].map((name) => taggedScalar(name, resolvePlainScalar)),
    taggedScalar('binary', (text) => Buffer.from(text, 'base64').toString()),
    // Any other tag is ignored.
    ...(['scalar', 'sequence', 'mapping'] as const).map((kind) => new Type('', { kind, multi: true })),
  ],
});

const TOO_DEEP = `it is nested more than ${MAX_DEPTH} levels deep`;
/** What js-yaml makes of a map that is used as a key, which is how YAML reads `{{ name }}`. */
const MAP_AS_KEY = '[object Object]';

/** Copies what aliases share, applies merge keys, and refuses what JSON cannot hold. */
function expand(root: unknown, chunk: YamlChunk, budget: AliasBudget): unknown {
  const refuse = (reason: string, clue: RegExp, overLimit = false): never => {
    throw new YamlError(reason, chunk.line + countLines(chunk.text, chunk.text.search(clue)), overLimit);
  };
  const copy = (value: unknown, depth: number): unknown => {
    budget.left -= typeof value === 'string' ? value.length + 1 : 2;
    if (budget.left < 0) refuse('its aliases expand to far more than the file holds (an alias bomb)', /\*\w/, true);
    if (typeof value === 'string') return value.startsWith(MERGE_KEY) ? '<<' : value;
    if (Number.isNaN(value)) refuse('JSON has no infinite or undefined number', /\.(?:inf|nan)\b/i);
    if (typeof value !== 'object' || value === null) return value;
    if (depth >= MAX_DEPTH) refuse(TOO_DEEP, /\*\w/, true);
    if (Array.isArray(value)) return value.map((item) => copy(item, depth + 1));
    const record: JsonRecord = {};
    for (const [key, member] of Object.entries(value)) {
      budget.left -= key.length;
      if (key === MAP_AS_KEY && !chunk.text.includes(key))
        refuse('an unquoted "{{" makes a map into a key', /[:-] +\{\{/);
      if (!key.startsWith(MERGE_KEY)) setKey(record, key, copy(member, depth + 1));
      else {
        for (const source of [member].flat().reverse()) {
          if (!isRecord(source)) refuse('"<<" takes a map or a list of maps', /<<\s*:/);
          for (const entry of Object.entries(copy(source, depth + 1) as JsonRecord)) setKey(record, ...entry);
        }
      }
    }
    return record;
  };
  return copy(root, 0);
}

/** Names the cause. js-yaml quotes the alias or tag that it stumbles on, and that may be an unquoted password. */
function explain(reason: string, textSoFar: readonly string[]): string {
  if (textSoFar.some((line) => line.startsWith('```'))) return 'it holds a Markdown code fence';
  if (textSoFar.slice(-2).some((line) => /^ *\u00a0|[:-]\u00a0/.test(line)))
    return 'a no-break space stands where a space should';
  if (textSoFar.some((line) => /\r./.test(line))) return 'its lines end in CR alone; save it with LF or CRLF';
  if (reason.includes('alias')) return 'a value that starts with "*" is an alias, and no anchor has its name';
  if (/\btag\b/.test(reason)) return 'a value that starts with "!" is a tag, and this one is not valid';
  if (reason.includes('null byte')) return 'it holds NUL bytes, as a file saved as UTF-16 does; save it as UTF-8';
  return reason;
}

/**
 * One document, or null if it is empty. Of two equal keys the last wins, and `onDuplicateKey` hears of the first such line.
 */
export function parseYamlChunk(
  chunk: YamlChunk,
  budget: AliasBudget,
  onDuplicateKey?: (line: number) => void,
): unknown {
  let value: unknown;
  try {
    // js-yaml counts a scalar, and its attempt to read one as a key, as levels.
    const options = { schema: SCHEMA, json: !onDuplicateKey, maxDepth: MAX_DEPTH + 2 };
    value = load(chunk.text, options) ?? null;
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const lastLine = countLines(chunk.text.trimEnd());
    const line = chunk.line + Math.min((error.mark as YAMLException['mark'] | undefined)?.line ?? 0, lastLine);
    if (error.reason.includes('maxDepth')) throw new YamlError(TOO_DEEP, line, true);
    if (error.reason !== 'duplicated mapping key') {
      throw new YamlError(explain(error.reason, chunk.text.split('\n', line - chunk.line + 1)), line);
    }
    onDuplicateKey?.(line);
    return parseYamlChunk(chunk, budget);
  }
  return /&|<<|\{\{|\.(?:inf|nan)/i.test(chunk.text) ? expand(value, chunk, budget) : value;
}

/**
 * The documents of a YAML or JSON stream as Kubernetes reads them, without the empty ones. No two values share an
 * object. Throws {@link YamlError}.
 */
export function parseYamlDocuments(text: string): unknown[] {
  const budget = aliasBudget(text);
  return splitYamlStream(text)
    .map((chunk) => parseYamlChunk(chunk, budget))
    .filter((document) => document !== null);
}
