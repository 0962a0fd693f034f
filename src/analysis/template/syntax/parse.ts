import { TemplateError } from '../error';
import { characterOf, numberOf, stringOf } from './literals';
import { tokenize, type Delims, type Token } from './tokens';
import type { Command, ControlNode, Operand, Pipeline, Position, Statement, TemplateTree } from './tree';

const KEYWORDS = new Set(['block', 'break', 'continue', 'define', 'else', 'end', 'if', 'range', 'template', 'with']);
const CONSTANTS = new Set<Operand['kind']>(['boolean', 'dot', 'nil', 'number', 'string']);
const MAX_NESTING = 300;

function isBlank(body: readonly Statement[]): boolean {
  return body.every((statement) => statement.kind === 'text' && statement.text.trim() === '');
}

function syntaxError(reason: string, { position }: { position: Position }): TemplateError {
  return new TemplateError('syntax', reason, position);
}

function unexpected(token: Token, expected: string): TemplateError {
  return syntaxError(`unexpected ${token.text || 'end of the template'}; expected ${expected}.`, token);
}

class Parser {
  private readonly defines = new Map<string, readonly Statement[]>();
  private index = 0;
  private variables = ['$'];
  private loops = 0;
  private nesting = 0;

  constructor(
    private readonly tokens: readonly Token[],
    private readonly isFunction: (name: string) => boolean,
  ) {}

  public tree(): TemplateTree {
    const body = this.statements();
    if (this.peek().kind !== 'end') {
      throw syntaxError(`this ${this.peek(1).text} belongs to no if, with, range or define.`, this.peek());
    }
    return { body, defines: this.defines };
  }

  private peek(ahead = 0): Token {
    return this.tokens[Math.min(this.index + ahead, this.tokens.length - 1)] as Token;
  }

  private next(): Token {
    const token = this.peek();
    this.index++;
    return token;
  }

  private isAt(text: string, ahead = 0): boolean {
    const token = this.peek(ahead);
    return token.text === text && (token.kind === 'word' || token.kind === 'symbol');
  }

  private accept(text: string): boolean {
    const found = this.isAt(text);
    if (found) this.index++;
    return found;
  }

  private isAtClause(keyword: string): boolean {
    return this.peek().kind === 'open' && this.isAt(keyword, 1);
  }

  private close(): void {
    const token = this.next();
    if (token.kind !== 'close') throw unexpected(token, 'the end of the action');
  }

  private nested<T>(parse: () => T): T {
    if (++this.nesting > MAX_NESTING) {
      throw new TemplateError('limit', `nested more than ${MAX_NESTING} deep.`, this.peek().position);
    }
    const result = parse();
    this.nesting--;
    return result;
  }

  /** Up to the next `else` or `end`. */
  private statements(): Statement[] {
    const body: Statement[] = [];
    while (this.peek().kind !== 'end' && !this.isAtClause('end') && !this.isAtClause('else')) {
      const { kind, text, position } = this.next();
      if (kind === 'text') body.push({ kind, text, position });
      else if (this.nesting === 0 && this.accept('define')) this.define(position);
      else body.push(this.action(position));
    }
    return body;
  }

  private end(opener: string, position: Position): void {
    if (this.peek().kind === 'end') throw syntaxError(`this ${opener} has no end.`, { position });
    if (!this.isAtClause('end')) throw unexpected(this.peek(1), `the end of the ${opener} on line ${position.line}`);
    this.index += 2;
    this.close();
  }

  private action(position: Position): Statement {
    for (const kind of ['if', 'with', 'range'] as const) {
      if (this.accept(kind)) return this.nested(() => this.control(kind, position));
    }
    for (const kind of ['break', 'continue'] as const) {
      if (!this.accept(kind)) continue;
      if (this.loops === 0) throw syntaxError(`${kind} is outside any range.`, { position });
      this.close();
      return { kind, position };
    }
    const isBlock = this.accept('block');
    if (!isBlock && !this.accept('template')) return { kind: 'action', position, pipeline: this.lastPipeline() };
    const name = this.templateName();
    const pipeline = !isBlock && this.peek().kind === 'close' ? undefined : this.pipeline();
    this.close();
    if (isBlock) this.definition(name, position);
    return { kind: 'template', position, name, pipeline };
  }

  private control(kind: ControlNode['kind'], position: Position): ControlNode {
    const declared = this.variables.length;
    const pipeline = this.lastPipeline(kind === 'range' ? 2 : 1);
    if (kind === 'range') this.loops++;
    const body = this.statements();
    if (kind === 'range') this.loops--;
    const otherwise = this.otherwise(kind, position);
    this.variables.length = declared;
    return { kind, position, pipeline, body, otherwise };
  }

  private otherwise(kind: ControlNode['kind'], start: Position): Statement[] {
    let body: Statement[] = [];
    if (this.isAtClause('else')) {
      const { position } = this.peek();
      this.index += 2;
      if (kind !== 'range' && this.accept(kind)) return [this.nested(() => this.control(kind, position))];
      this.close();
      body = this.statements();
    }
    this.end(kind, start);
    return body;
  }

  private templateName(): string {
    const token = this.next();
    if (token.kind !== 'string') throw unexpected(token, "a template's name in quotes");
    return stringOf(token);
  }

  private define(position: Position): void {
    const name = this.templateName();
    this.close();
    this.definition(name, position);
  }

  private definition(name: string, position: Position): void {
    const { variables, loops } = this;
    [this.variables, this.loops] = [['$'], 0];
    const body = this.nested(() => this.statements());
    this.end('definition', position);
    [this.variables, this.loops] = [variables, loops];
    if (isBlank(this.defines.get(name) ?? [])) this.defines.set(name, body);
    else if (!isBlank(body)) throw syntaxError(`template "${name}" is defined twice.`, { position });
  }

  private lastPipeline(mostVariables = 1): Pipeline {
    const pipeline = this.pipeline(mostVariables);
    this.close();
    return pipeline;
  }

  private pipeline(mostVariables = 1): Pipeline {
    const { position } = this.peek();
    const variables: string[] = [];
    let assigns = false;
    while (this.peek().kind === 'variable' && [':=', '=', ','].some((symbol) => this.isAt(symbol, 1))) {
      variables.push(this.next().text);
      const symbol = this.next();
      assigns = symbol.text === '=';
      if (symbol.text !== ',') break;
      if (variables.length === mostVariables) throw syntaxError('too many variables are declared.', symbol);
      if (this.peek().kind !== 'variable') throw unexpected(this.peek(), 'a variable');
    }
    this.variables.push(...variables);
    const commands = [this.command()];
    while (this.accept('|') && !this.endsPipeline()) {
      const command = this.command();
      if (CONSTANTS.has(command.head.kind)) throw syntaxError('only a function can follow |.', command.head);
      commands.push(command);
    }
    return { kind: 'pipeline', position, variables, assigns, commands };
  }

  private endsPipeline(): boolean {
    return this.peek().kind === 'close' || this.isAt(')');
  }

  private command(): Command {
    const head = this.operand();
    const args: Operand[] = [];
    while (!this.endsPipeline() && !this.isAt('|')) {
      if (!this.peek().afterSpace) throw unexpected(this.peek(), 'a space before it');
      args.push(this.operand());
    }
    return { head, args };
  }

  private operand(): Operand {
    const term = this.term();
    const fields: string[] = [];
    while (this.peek().kind === 'field' && this.peek().text !== '.' && !this.peek().afterSpace) {
      fields.push(this.next().text.slice(1));
    }
    if (fields.length === 0) return term;
    if (term.kind === 'field' || term.kind === 'variable') return { ...term, fields: [...term.fields, ...fields] };
    if (term.kind !== 'pipeline' && term.kind !== 'function') throw syntaxError('a constant has no fields.', term);
    return { kind: 'chain', position: term.position, target: term, fields };
  }

  private term(): Operand {
    if (this.accept('(')) {
      const pipeline = this.nested(() => this.pipeline());
      if (!this.accept(')')) throw unexpected(this.peek(), ')');
      return pipeline;
    }
    const token = this.next();
    const { kind, text, position } = token;
    switch (kind) {
      case 'field':
        return text === '.' ? { kind: 'dot', position } : { kind, position, fields: [text.slice(1)] };
      case 'variable':
        if (!this.variables.includes(text)) throw syntaxError(`undefined variable "${text}".`, token);
        return { kind, position, name: text, fields: [] };
      case 'string':
        return { kind, position, value: stringOf(token) };
      case 'number':
        return numberOf(token);
      case 'character':
        return characterOf(token);
      default:
        return this.word(token);
    }
  }

  private word(token: Token): Operand {
    const { kind, text, position } = token;
    if (kind !== 'word' || KEYWORDS.has(text)) throw unexpected(token, 'a value');
    if (text === 'nil') return { kind: 'nil', position };
    if (text === 'true' || text === 'false') return { kind: 'boolean', position, value: text === 'true' };
    if (this.isFunction(text)) return { kind: 'function', position, name: text };
    throw syntaxError(`function "${text}" not defined: function-go-templating has none of that name.`, token);
  }
}

export function parseTree(source: string, delims: Delims, isFunction: (name: string) => boolean): TemplateTree {
  return new Parser(tokenize(source, delims), isFunction).tree();
}
