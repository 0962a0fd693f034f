/** Code, such as a reference. It is written as it is, so it never holds a user's text. */
export class Code {
  constructor(public readonly text: string) {}
}

export class Call {
  constructor(
    public readonly name: string,
    public readonly args: readonly Value[],
  ) {}
}

/** A string is always text: nothing in it is interpolated. */
export type Value = string | boolean | Code | Call | readonly Value[] | Attributes;

/** An undefined value is left out. */
export interface Attributes {
  readonly [name: string]: Value | undefined;
}

export interface Block {
  /** The type, then the labels. */
  readonly heading: readonly [string, ...string[]];
  readonly attributes: Attributes;
  readonly blocks: readonly Block[];
  readonly comment?: string;
}

export const code = (text: string): Code => new Code(text);
export const call = (name: string, ...args: Value[]): Call => new Call(name, args);

export function block(heading: Block['heading'], attributes: Attributes = {}, ...blocks: Block[]): Block {
  return { heading, attributes, blocks };
}

export function commented(comment: string, subject: Block): Block {
  return { ...subject, comment };
}

const INDENT = '  ';
const LONGEST_INLINE_LIST = 80;
const BARE_KEY = /^(?!(?:for|null|true|false)$)[A-Za-z_]\w*$/;

function escapeCodePoint(character: string): string {
  const hex = (character.codePointAt(0) ?? 0).toString(16);
  return hex.length > 4 ? `\\U${hex.padStart(8, '0')}` : `\\u${hex.padStart(4, '0')}`;
}

/** ASCII only, since `fmt` aligns by what it takes a character's width to be. */
function quote(text: string): string {
  if (!/[^ -~]|["\\$%]/.test(text)) return `"${text}"`;
  const escaped = text
    .replace(/["\\]/g, '\\$&')
    .replace(/[^ -~]/gu, escapeCodePoint)
    // Doubling is the escape for one sign. HCL misreads it at the end of a run of them.
    .replace(/[$%]+\{?/g, (run) => {
      if (!run.endsWith('{')) return run;
      return run.length === 2 ? run.charAt(0) + run : run.replace(/[$%]/g, escapeCodePoint);
    });
  return `"${escaped}"`;
}

/** As `fmt` does, this aligns each run of one-line attributes. */
function attributeLines(attributes: Attributes, indent: string): string[] {
  const lines: string[] = [];
  let run: [string, string][] = [];
  const endRun = (): void => {
    const width = run.reduce((widest, [key]) => Math.max(widest, key.length), 0);
    for (const [key, text] of run) lines.push(`${indent}${key.padEnd(width)} = ${text}`);
    run = [];
  };
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined) continue;
    const text = valueText(value, indent);
    const isTall = text.includes('\n');
    if (isTall) endRun();
    run.push([BARE_KEY.test(name) ? name : quote(name), text]);
    if (isTall) endRun();
  }
  endRun();
  return lines;
}

function listText(items: readonly Value[], indent: string): string {
  const texts = items.map((item) => valueText(item, indent + INDENT));
  const inline = `[${texts.join(', ')}]`;
  if (!inline.includes('\n') && (texts.length < 2 || inline.length <= LONGEST_INLINE_LIST)) return inline;
  return `[\n${texts.map((text) => `${indent}${INDENT}${text},\n`).join('')}${indent}]`;
}

function valueText(value: Value, indent: string): string {
  if (typeof value === 'string') return quote(value);
  if (typeof value === 'boolean') return String(value);
  if (value instanceof Code) return value.text;
  if (value instanceof Call) return `${value.name}(${value.args.map((arg) => valueText(arg, indent)).join(', ')})`;
  if (Array.isArray(value)) return listText(value as readonly Value[], indent);
  const lines = attributeLines(value as Attributes, indent + INDENT);
  return lines.length === 0 ? '{}' : `{\n${lines.join('\n')}\n${indent}}`;
}

function blockText({ heading: [type, ...labels], attributes, blocks, comment }: Block, indent: string): string {
  const inner = indent + INDENT;
  const parts = [attributeLines(attributes, inner).join('\n'), ...blocks.map((nested) => blockText(nested, inner))];
  const body = parts.filter(Boolean).join('\n\n');
  const head = `${comment ? `${indent}# ${comment}\n` : ''}${indent}${[type, ...labels.map(quote)].join(' ')}`;
  return body ? `${head} {\n${body}\n${indent}}` : `${head} {}`;
}

/** The text of a file, as `tofu fmt` would leave it. */
export function toHcl(blocks: readonly Block[]): string {
  return `${blocks.map((one) => blockText(one, '')).join('\n\n')}\n`;
}
