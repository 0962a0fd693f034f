import { Fault } from '../error';
import { runesOf } from '../runtime/bytes';
import { checkBytes, counted, joinWithin } from '../runtime/limits';
import {
  bytesOf,
  Integer,
  integerOf,
  isDict,
  isList,
  sortedKeys,
  Struct,
  typeOf,
  type Dict,
  type List,
  type Value,
} from '../runtime/values';
import { formatFloat, formatInteger, formatString, pad, type Directive } from './verbs';

const DEFAULT: Directive = { verb: 'v', flags: '' };
const DIRECTIVE = /%([#0+ -]*)(\[[^\]]*\]|\[)?(\*|\d+)?(?:\.(?!$)(\[[^\]]*\]|\[)?(\*|\d*))?/y;
const INDEX = /\[[^\]]*\]|\[/y;
/** Go refuses a width or precision past this. */
const WIDEST = 1e6;

function formatCollection(value: List | Dict, directive: Directive): string {
  const { goSyntax } = directive;
  const member = (item: Value): string => {
    if (item == null) return goSyntax ? 'interface {}(nil)' : '<nil>';
    return counted(format(item, directive));
  };
  const members = isList(value)
    ? value.map(member)
    : sortedKeys(value).map((key) => `${member(key)}:${member(value.get(key))}`);
  if (goSyntax) return `${typeOf(value)}${value.isNil ? '(nil)' : `{${joinWithin(members, ', ')}}`}`;
  return `${isDict(value) ? 'map' : ''}[${joinWithin(members, ' ')}]`;
}

function formatStruct(value: Struct, directive: Directive): string | undefined {
  if (directive.goSyntax || !'vsqxX'.includes(directive.verb)) {
    throw new Fault(`crosswave cannot format a ${value.type} with %${directive.verb}.`, 'unsupported');
  }
  return formatString(value.toString(), directive);
}

function formatKnown(value: Value, directive: Directive): string | undefined {
  const { verb } = directive;
  if (typeof value === 'string') return formatString(value, directive);
  if (typeof value === 'bigint') return formatInteger(value, directive);
  if (typeof value === 'number') return formatFloat(value, directive);
  if (typeof value === 'boolean') return verb === 'v' || verb === 't' ? pad(String(value), directive) : undefined;
  if (value == null) return verb === 'v' ? pad('<nil>', directive) : undefined;
  if (value instanceof Struct) return formatStruct(value, directive);
  if (value instanceof Integer) {
    const asHex = directive.goSyntax && value.type !== 'int';
    return formatInteger(value.value, asHex ? { ...directive, verb: 'x', flags: `${directive.flags}#` } : directive);
  }
  if (verb === 'p') throw new Fault('crosswave cannot print an address with %p.', 'unsupported');
  if (verb === 'w') return undefined;
  const bytes = 'sqxX'.includes(verb) ? bytesOf(value) : undefined;
  return bytes === undefined ? formatCollection(value, directive) : formatString(bytes, directive);
}

function typed(value: Value, directive: Directive): string {
  return value == null ? '<nil>' : `${typeOf(value)}=${format(value, { ...directive, verb: 'v' })}`;
}

function format(value: Value, directive: Directive): string {
  if (directive.verb === 'T' && value == null) return pad('<nil>', directive);
  if (directive.verb === 'T') return formatString(typeOf(value), { ...directive, verb: 's' }) as string;
  return formatKnown(value, directive) ?? `%!${directive.verb}(${typed(value, directive)})`;
}

/** A value under `%v`. */
export function show(value: Value): string {
  return typeof value === 'string' ? value : format(value, DEFAULT);
}

/** A value as Sprig's `toString` gives it. */
export function textOf(value: Value): string {
  return typeof value === 'string' ? value : (bytesOf(value) ?? show(value));
}

/** Walks a format and its arguments. A mistake in either goes into the text, as in Go: `%!d(string=a)`. */
class Printer {
  private text = '';
  private offset = 0;
  private next = 0;
  private reordered = false;
  private badIndex = false;

  constructor(
    private readonly layout: string,
    private readonly args: readonly Value[],
  ) {}

  public print(): string {
    const { layout, args } = this;
    for (let start = layout.indexOf('%'); start >= 0; start = layout.indexOf('%', this.offset)) {
      this.text += layout.slice(this.offset, start);
      const argument = args[this.next];
      if (layout[start + 1] === 's' && typeof argument === 'string') {
        this.text += argument;
        this.next++;
        this.offset = start + 2;
      } else this.directive(start);
      checkBytes(this.text.length);
    }
    this.text += layout.slice(this.offset);
    if (this.reordered || this.next >= args.length) return this.text;
    const extra = args.slice(this.next).map((argument) => typed(argument, DEFAULT));
    return `${this.text}%!(EXTRA ${joinWithin(extra, ', ')})`;
  }

  /** Follows an index such as `[2]`, and says whether there was a well-formed one. */
  private select(index: string | undefined): boolean {
    if (index === undefined) return false;
    this.reordered = true;
    const place = /^\[\d{1,7}\]$/.test(index) ? Number(index.slice(1, -1)) : undefined;
    if (place !== undefined && place >= 1 && place <= this.args.length) this.next = place - 1;
    else this.badIndex = true;
    return place !== undefined;
  }

  private size(text: string | undefined, what: 'WIDTH' | 'PREC'): number | undefined {
    if (text !== '*') return text === undefined ? undefined : Number(text);
    const size = Number(this.next < this.args.length ? integerOf(this.args[this.next++]) : undefined);
    if (size <= WIDEST && size >= (what === 'WIDTH' ? -WIDEST : 0)) return size;
    this.text += `%!(BAD${what})`;
    return undefined;
  }

  private directive(start: number): void {
    DIRECTIVE.lastIndex = start;
    const [, flags = '', widthIndex, widthText, precisionIndex, precisionText] = DIRECTIVE.exec(this.layout) ?? [];
    this.offset = DIRECTIVE.lastIndex;
    this.badIndex = false;
    let indexed = this.select(widthIndex) && widthText !== '*';
    if (indexed && (widthText ?? precisionText) !== undefined) this.badIndex = true;
    const width = this.size(widthText, 'WIDTH');
    if (precisionIndex !== undefined) indexed = this.select(precisionIndex);
    const precision = this.size(precisionText, 'PREC');
    if (Math.max(width ?? 0, precision ?? 0) >= 10 * (WIDEST + 1)) this.offset = this.layout.length;
    INDEX.lastIndex = this.offset;
    if ((!indexed || precisionText === '*') && INDEX.test(this.layout)) {
      this.select(this.layout.slice(this.offset, INDEX.lastIndex));
      this.offset = INDEX.lastIndex;
    }
    const leftAligned = width !== undefined && width < 0;
    this.text += this.verb(leftAligned ? `${flags}-` : flags, width && Math.abs(width), precision);
  }

  private verb(flags: string, width?: number, precision?: number): string {
    const [verb] = runesOf(this.layout.slice(this.offset, this.offset + 4));
    if (verb === undefined) return '%!(NOVERB)';
    this.offset += verb.length;
    if (verb === '%') return '%';
    if (this.badIndex) return `%!${verb}(BADINDEX)`;
    if (this.next >= this.args.length) return `%!${verb}(MISSING)`;
    const argument = this.args[this.next++];
    if (verb !== 'v' && verb !== 'w') return format(argument, { verb, flags, width, precision });
    const text = format(argument, {
      verb,
      flags: flags.replace(/[#+]/g, ''),
      width,
      precision,
      goSyntax: flags.includes('#'),
    });
    // Go says "byte" only of an argument itself, not of a member.
    return flags.includes('#') && isList(argument) ? text.replace(/^\[\]uint8/, '[]byte') : text;
  }
}

export function sprintf(layout: string, args: readonly Value[]): string {
  return new Printer(layout, args).print();
}

/** Go's `print`, which puts a space between two values only if neither is a string. */
export function sprint(args: readonly Value[]): string {
  const spaced = (index: number): boolean =>
    index > 0 && typeof args[index] !== 'string' && typeof args[index - 1] !== 'string';
  return joinWithin(
    args.map((argument, index) => (spaced(index) ? ` ${show(argument)}` : show(argument))),
    '',
  );
}
