import { TemplateError } from '../error';
import type { Position } from './tree';

export interface Delims {
  readonly left: string;
  readonly right: string;
}

type TokenKind = 'text' | 'open' | 'close' | 'end' | (typeof PATTERNS)[number][0];

export interface Token {
  readonly kind: TokenKind;
  readonly text: string;
  readonly position: Position;
  readonly afterSpace: boolean;
}

const NUMBER = String.raw`(?:0[xX][\da-fA-F_]*(?:\.[\da-fA-F_]*)?(?:[pP][+-]?[\d_]*)?|0[oObB][\d_]*|[\d_]*(?:\.[\d_]*)?(?:[eE][+-]?[\d_]*)?)i?`;
const PATTERNS = [
  ['symbol', /:=|[=|(),]/y],
  ['number', new RegExp(String.raw`(?=[-+\d]|\.\d)[+-]?${NUMBER}(?:[+-]${NUMBER})?`, 'y')],
  ['field', /\.[\p{L}\p{Nd}_]*/uy],
  ['variable', /\$[\p{L}\p{Nd}_]*/uy],
  ['word', /[\p{L}\p{Nd}_]+/uy],
  ['string', /"[^"\\\n]*(?:\\[^\n][^"\\\n]*)*"|`[^`]*`/y],
  ['character', /'[^'\\\n]*(?:\\[^\n][^'\\\n]*)*'/y],
] as const;
const NAMES: readonly TokenKind[] = ['field', 'variable', 'word'];

function isSpace(char: string | undefined): boolean {
  return char === ' ' || char === '\n' || char === '\t' || char === '\r';
}

class Scanner {
  public readonly tokens: Token[] = [];
  private offset = 0;
  private line = 1;
  private lineStart = 0;
  private counted = 0;

  constructor(
    private readonly source: string,
    private readonly delims: Delims,
  ) {
    while (this.scanText()) this.scanAction();
    this.emit('end', 0);
  }

  private position(): Position {
    for (; this.counted < this.offset; this.counted++) {
      if (this.source[this.counted] !== '\n') continue;
      this.line++;
      this.lineStart = this.counted + 1;
    }
    return { line: this.line, column: this.offset - this.lineStart + 1 };
  }

  private emit(kind: TokenKind, length: number): void {
    const text = this.source.slice(this.offset, this.offset + length);
    this.tokens.push({ kind, text, position: this.position(), afterSpace: isSpace(this.source[this.offset - 1]) });
    this.offset += length;
  }

  private skipSpace(): void {
    while (isSpace(this.source[this.offset])) this.offset++;
  }

  private trimsLeft(open: number): boolean {
    const marker = open + this.delims.left.length;
    return this.source[marker] === '-' && isSpace(this.source[marker + 1]);
  }

  /** Whether an action follows. */
  private scanText(): boolean {
    const open = this.source.indexOf(this.delims.left, this.offset);
    const next = open < 0 ? this.source.length : open;
    let end = next;
    if (open >= 0 && this.trimsLeft(open)) while (end > this.offset && isSpace(this.source[end - 1])) end--;
    if (end > this.offset) this.emit('text', end - this.offset);
    this.offset = next;
    return open >= 0;
  }

  private scanAction(): void {
    const start = this.position();
    const opening = this.delims.left.length + (this.trimsLeft(this.offset) ? 2 : 0);
    if (this.source.startsWith('/*', this.offset + opening)) return this.skipComment(this.offset + opening + 2, start);
    this.emit('open', opening);
    while (!this.close(true)) {
      if (this.offset >= this.source.length) {
        throw new TemplateError('syntax', `unclosed action. End it with ${this.delims.right}.`, start);
      }
      if (isSpace(this.source[this.offset])) this.offset++;
      else this.scanToken();
    }
  }

  private skipComment(from: number, start: Position): void {
    const end = this.source.indexOf('*/', from);
    this.offset = end + 2;
    if (end < 0 || !this.close(false)) {
      throw new TemplateError('syntax', `unclosed comment. End it with */${this.delims.right}.`, start);
    }
  }

  /** Passes the right delimiter, if it is next. */
  private close(emit: boolean): boolean {
    const { source, offset, delims } = this;
    const trims = isSpace(source[offset]) && source[offset + 1] === '-' && source.startsWith(delims.right, offset + 2);
    if (!trims && !source.startsWith(delims.right, offset)) return false;
    if (trims) this.offset += 2;
    if (emit) this.emit('close', delims.right.length);
    else this.offset += delims.right.length;
    if (trims) this.skipSpace();
    return true;
  }

  private scanToken(): void {
    for (const [kind, pattern] of PATTERNS) {
      pattern.lastIndex = this.offset;
      if (!pattern.test(this.source)) continue;
      this.emit(kind, pattern.lastIndex - this.offset);
      if (NAMES.includes(kind) && !this.endsName()) throw this.badCharacter();
      return;
    }
    throw this.badCharacter();
  }

  private endsName(): boolean {
    const next = this.source[this.offset] ?? ' ';
    return isSpace(next) || '.,|:()'.includes(next) || this.source.startsWith(this.delims.right, this.offset);
  }

  private badCharacter(): TemplateError {
    const [char = ''] = this.source.slice(this.offset, this.offset + 2);
    let reason = `bad character ${JSON.stringify(char)} in an action.`;
    if (char === '-') reason += ' Read a key that holds a dash with index, and put a space before a trim marker.';
    if ('"`\''.includes(char)) reason = `the quote ${char} is not closed, or has no space before it.`;
    return new TemplateError('syntax', reason, this.position());
  }
}

/** The tokens of a template, without comments and trimmed space. The last is `end`. */
export function tokenize(source: string, delims: Delims): Token[] {
  return new Scanner(source, delims).tokens;
}
