import { InputError } from '../../base/errors';
import { isRecord, type JsonRecord } from '../../base/manifest/object';
import { parseYamlDocuments, YamlError } from '../../base/manifest/parse-yaml';
import { readBlockYaml } from './block-yaml';

// eslint-disable-next-line no-control-regex -- what Go's YAML reader refuses, even in quotes
const FORBIDDEN = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]|\p{Surrogate}/u;
const SEPARATOR = /(?<=^|\n)---([^\n]*)\n/g;
/** How far the function looks for the `{` that starts a JSON stream. */
const JSON_LOOKAHEAD = 1024;

/** One reconcile writes mostly what the one before it did, so the latest documents are kept by their text. */
const recent = new Map<string, unknown>();
const MOST_PIECES_KEPT = 100;

class Output {
  public readonly documents: JsonRecord[] = [];

  constructor(private readonly text: string) {}

  private error(offset: number, reason: string, linesOn = 0): InputError {
    const line = this.text.slice(0, offset).split('\n').length + linesOn;
    return new InputError(`line ${line} of the template's output: ${reason}.`);
  }

  private add(document: unknown, offset: number): void {
    if (document === null) return;
    if (!isRecord(document)) throw this.error(offset, 'the document is not a map');
    if (!hasKind(document)) throw this.error(offset, 'the document has no kind, or a malformed apiVersion');
    this.documents.push(document);
  }

  /** Reads JSON values for as long as they last, and returns where they end. */
  public readJson(): number {
    let offset = 0;
    for (let values = 0; this.text.slice(offset).trim() !== ''; values++) {
      const object = leadingJson(this.text.slice(offset));
      // The function takes the rest for YAML, unless two objects have shown it to be JSON.
      if (!object || !hasKind(object.value)) {
        if (values < 2) return offset;
        throw this.error(offset, 'what follows in the JSON stream is not a JSON object with a kind');
      }
      this.documents.push(object.value);
      offset += object.length;
    }
    return this.text.length;
  }

  public readYaml(from: number): void {
    let start = from;
    for (const { 0: line, 1: rest = '', index } of this.text.matchAll(SEPARATOR)) {
      if (index < from) continue;
      if (!/^\s*(?:#|$)/.test(rest)) throw this.error(index, 'text follows "---". Look for a "-}}" or "{{-" beside it');
      this.readPiece(start, index);
      start = index + line.length;
    }
    this.readPiece(start, this.text.length);
  }

  private readPiece(start: number, end: number): void {
    const piece = this.text.slice(start, end);
    if (recent.has(piece)) return this.add(recent.get(piece), start);
    const simple = readBlockYaml(piece);
    if (simple) return this.add(simple, start);
    const forbidden = piece.search(FORBIDDEN);
    if (forbidden >= 0) {
      throw this.error(
        start + forbidden,
        'a control character, or half of a UTF-8 character, is not quoted with quote',
      );
    }
    try {
      // To YAML 1.1, U+0085 is a line break.
      const document = firstDocument(piece.replaceAll('\x85', '\n'));
      if (recent.size >= MOST_PIECES_KEPT) recent.clear();
      recent.set(piece, document);
      this.add(document, start);
    } catch (error) {
      throw error instanceof YamlError ? this.error(start, error.reason, error.line - 1) : error;
    }
  }
}

function hasKind({ kind, apiVersion }: JsonRecord): boolean {
  return typeof kind === 'string' && kind !== '' && !(typeof apiVersion === 'string' && /\/.*\//s.test(apiVersion));
}

/** The function reads one value from a piece, and silently drops what stands after it, such as lines indented less. */
function firstDocument(piece: string): unknown {
  try {
    return parseYamlDocuments(piece)[0] ?? null;
  } catch (error) {
    if (!(error instanceof YamlError) || !error.reason.startsWith('end of the stream')) throw error;
    const [document] = parseYamlDocuments(`${piece.split('\n', error.line - 1).join('\n')}\n`);
    if (!isRecord(document)) throw error;
    return document;
  }
}

function leadingJson(text: string): { value: JsonRecord; length: number } | undefined {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"?|[{}]/g)) {
    if (token === '{') depth++;
    if (token !== '}' || --depth > 0) continue;
    try {
      return {
        value: JSON.parse(text.slice(0, index + 1).replace(/\p{Surrogate}/gu, '\ufffd')) as JsonRecord,
        length: index + 1,
      };
    } catch {
      break;
    }
  }
  return undefined;
}

/**
 * The objects in a template's output, as function-go-templating reads them. Calls share them, so change none. Throws
 * `InputError` where the function would fail.
 */
export function decodeDocuments(text: string): JsonRecord[] {
  const output = new Output(text.endsWith('\n') ? text : `${text}\n`);
  const isJson = text.slice(0, JSON_LOOKAHEAD).trimStart().startsWith('{');
  output.readYaml(isJson ? output.readJson() : 0);
  return output.documents;
}
