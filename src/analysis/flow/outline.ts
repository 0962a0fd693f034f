import type { FieldPath } from '../../base/manifest/object';
import { ANY, limit } from './types';
import type { Piece } from './values';

// A template's output is not YAML until it has run: values are missing, and both arms of each condition follow each
// other. This reads only as much structure as that leaves: which keys lead to each stretch of it.

/** The part of one piece that falls in one scalar. `ANY` in the path is a list's item or a key that is not known. */
export interface Leaf extends Piece {
  readonly path: FieldPath;
}

export interface OutlinedDocument {
  readonly leaves: Leaf[];
  readonly keys: { readonly path: FieldPath; readonly line: number }[];
}

export interface Outline {
  readonly documents: readonly OutlinedDocument[];
  readonly isWhole: boolean;
}

const DEEPEST = 200;
const HOLE = '\ufffc';
const QUOTED = String.raw`"(?:[^"\\\n]|\\.)*"|'[^'\n]*'`;
const BLOCK_KEY = new RegExp(String.raw`^(${QUOTED}|[^\s"'{[#](?:[^:#]|:(?=\S))*):(?:\s+|$)`);
const FLOW_TOKEN = new RegExp(
  String.raw`\s+|#.*|[{}[\],]|(${QUOTED}|(?:[^\n{}[\],:]|:(?![\s{[]))+)([ \t]*:)?|[^]`,
  'y',
);

export const unquoted = (text: string): string => text.trim().replace(/^(["'])(.*)\1$/, '$2');

class Outliner {
  public readonly documents: OutlinedDocument[] = [];
  public isWhole = true;

  private readonly text: string;
  private document: OutlinedDocument = { leaves: [], keys: [] };
  private open: { readonly step: string; readonly indent: number }[] = [];
  /** The scan only moves forward: to `pieces[index]`, which starts at `start`, and to `offset`, which is on `line`. */
  private readonly cursor = { index: 0, start: 0, offset: 0, line: 0 };

  constructor(private readonly pieces: readonly Piece[]) {
    this.text = pieces.map(({ content }) => (typeof content === 'string' ? content : HOLE)).join('');
  }

  public scan(): void {
    this.documents.push(this.document);
    for (let offset = 0; offset < this.text.length;) offset = this.line(offset) + 1;
  }

  private endOfLine(offset: number): number {
    const end = this.text.indexOf('\n', offset);
    return end < 0 ? this.text.length : end;
  }

  private nextDocument(): void {
    this.documents.push((this.document = { leaves: [], keys: [] }));
  }

  /** Reads a line, with any that its value runs on to, and gives the offset of their end. */
  private line(start: number): number {
    const end = this.endOfLine(start);
    const text = this.text.slice(start, end);
    if (text.startsWith('---')) {
      this.nextDocument();
      this.open = [];
      return end;
    }
    let column = text.search(/\S/);
    if (column < 0 || text[column] === '#') return end;
    for (let dash; (dash = /^-(?:\s+|$)/.exec(text.slice(column))); column += dash[0].length) {
      // A list may stand at the indentation of its key.
      this.descend(ANY, column + 0.5);
    }
    const [whole = '', key] = BLOCK_KEY.exec(text.slice(column)) ?? [];
    if (key === undefined) this.closeTo(column);
    else this.descend(key, column);
    const path = this.open.map(({ step }) => step);
    if (key !== undefined) this.key(path, start + column);
    const rest = text.slice(column + whole.length);
    const from = end - rest.length;
    if (/^[{[]/.test(rest)) return this.flow(path, from);
    const last = /^[|>]/.test(rest) ? this.endOfBlock(end, this.open.at(-1)?.indent ?? -1) : end;
    const comment = last === end && !/^["']/.test(rest) ? rest.search(/(?:^|\s)#/) : -1;
    this.scalar(path, from, comment < 0 ? last : from + comment);
    return last;
  }

  private closeTo(indent: number): void {
    while ((this.open.at(-1)?.indent ?? -1) >= indent) this.open.pop();
  }

  private descend(key: string, indent: number): void {
    this.closeTo(indent);
    limit(this.open.length, DEEPEST);
    this.open.push({ step: key.includes(HOLE) ? ANY : unquoted(key), indent });
  }

  private endOfBlock(header: number, indent: number): number {
    let end = header;
    while (end < this.text.length) {
      const next = this.endOfLine(end + 1);
      const column = this.text.slice(end + 1, next).search(/\S/);
      if (column >= 0 && column <= indent) break;
      end = next;
    }
    return end;
  }

  private flow(base: FieldPath, start: number): number {
    const steps: (string | undefined)[] = [];
    const path = (): FieldPath => [...base, ...steps.filter((step) => step !== undefined)];
    for (let offset = start; offset < this.text.length;) {
      if (this.text.startsWith('---', offset) && this.text[offset - 1] === '\n') {
        this.isWhole = false;
        return offset - 1;
      }
      FLOW_TOKEN.lastIndex = offset;
      const [token = ' ', scalar, colon] = FLOW_TOKEN.exec(this.text) ?? [];
      if (token === '{' || token === '[') steps.push(token === '[' ? ANY : undefined);
      else if (token === '}' || token === ']') steps.pop();
      else if (scalar !== undefined && colon) {
        steps[steps.length - 1] = scalar.includes(HOLE) ? ANY : unquoted(scalar);
        this.key(path(), offset);
      } else if (scalar !== undefined) this.scalar(path(), offset, offset + token.length);
      limit(steps.length, DEEPEST);
      offset += token.length;
      if (steps.length === 0) return this.endOfLine(offset);
    }
    this.isWhole = false;
    return this.text.length;
  }

  private key(path: FieldPath, offset: number): void {
    const [top] = path;
    const isHeader = path.length === 1 && (top === 'apiVersion' || top === 'kind');
    // Two arms of a condition may each hold a whole document, with one separator before both.
    if (isHeader && this.document.keys.some((key) => key.path.length === 1 && key.path[0] === top)) this.nextDocument();
    this.seek(offset);
    this.document.keys.push({ path, line: this.cursor.line });
  }

  private scalar(path: FieldPath, start: number, end: number): void {
    for (let offset = start; offset < end;) {
      const piece = this.seek(offset);
      if (!piece) return;
      const next = Math.min(end, this.cursor.start + lengthOf(piece));
      const content = typeof piece.content === 'string' ? this.text.slice(offset, next).trim() : piece.content;
      if (content !== '') this.document.leaves.push({ path, content, line: this.cursor.line, guards: piece.guards });
      offset = next;
    }
  }

  private seek(offset: number): Piece | undefined {
    const { cursor, pieces } = this;
    let piece = pieces[cursor.index];
    for (; piece && cursor.start + lengthOf(piece) <= offset; piece = pieces[++cursor.index])
      cursor.start += lengthOf(piece);
    if (cursor.offset <= cursor.start) [cursor.offset, cursor.line] = [cursor.start, piece?.line ?? 0];
    for (; cursor.offset < offset; cursor.offset++) if (this.text[cursor.offset] === '\n') cursor.line++;
    return piece;
  }
}

function lengthOf({ content }: Piece): number {
  return typeof content === 'string' ? content.length : HOLE.length;
}

export function outlineOf(pieces: readonly Piece[]): Outline {
  const outliner = new Outliner(pieces);
  outliner.scan();
  return { documents: outliner.documents.filter(({ leaves }) => leaves.length > 0), isWhole: outliner.isWhole };
}
