import type { ApiObject } from 'cdk8s';
import {
  awaitedReads,
  type Expression,
  isOptional,
  literal,
  mayBeAbsent,
  type Read,
  schemaOf,
  type Variable,
} from './expression';
import { allOf, anyOf, bare, goCall, goLiteral, goPath } from './go-syntax';
import { stop } from './recording';

/** What a template variable can stand for. */
type Bindable = Variable | ApiObject | Expression;

const RESERVED = ['xr', 'cluster', 'observed', 'waitingFor', 'errors', 'names', 'name', 'entry', 'condition'];

/** The value, for code that runs only where it is given. */
export function whenGiven(expression: Expression): Expression {
  return expression.op === 'onlyIf' ? expression.value : expression;
}

/** Writes the lines of a Go template, and the code for expressions. An expression may first write lines of its own. */
export class TemplateWriter {
  public readonly lines: string[] = [];
  public readonly factsRead = new Set<string>();
  private readonly taken = new Set(RESERVED);
  /** As in Go, a variable lives until the end of the `if` or `range` that declared it. */
  private readonly scopes = [new Map<Bindable, string>()];
  private readonly observedValues = new Map<string, string>();
  private indent = '';

  /** A line of YAML. It may hold actions that print. */
  public yaml(text: string): void {
    this.lines.push(this.indent + text.replaceAll('\n', `\n${this.indent}`));
  }

  /** An action that prints nothing, and takes its line break with it. */
  public action(code: string): void {
    this.yaml(`{{- ${code} }}`);
  }

  public indented(work: () => void): void {
    this.indent += '  ';
    work();
    this.indent = this.indent.slice(2);
  }

  public scoped(work: () => void): void {
    this.scopes.push(new Map());
    work();
    this.scopes.pop();
  }

  public block(opening: string, work: () => void): void {
    this.action(opening);
    this.scoped(work);
    this.action('end');
  }

  /** Runs `work` inside an `if`, or plainly where there is no condition. */
  public guarded(condition: string | undefined, work: () => void): void {
    if (condition === undefined) work();
    else this.block(`if ${bare(condition)}`, work);
  }

  /** A variable's name that nothing else has. */
  public fresh(hint: string): string {
    const stem = hint
      .replace(/[^A-Za-z0-9]+(.?)/g, (_, next: string) => next.toUpperCase())
      .replace(/^(?![a-z])/i, 'v');
    let name = stem;
    for (let attempt = 2; this.taken.has(name); attempt++) name = `${stem}${attempt}`;
    this.taken.add(name);
    return `$${name}`;
  }

  public bind(what: Bindable, name: string): void {
    this.scopes.at(-1)?.set(what, name);
  }

  public declare(hint: string, code: string): string {
    const name = this.fresh(hint);
    this.action(`${name} := ${bare(code)}`);
    return name;
  }

  /** The code for a value, as one operand. The caller has made sure that what it needs is there. */
  public code(expression: Expression): string {
    switch (expression.op) {
      case 'literal':
        return goLiteral(expression.value);
      case 'read':
        return expression.root.from === 'connection' ? `(b64dec ${this.path(expression)})` : this.path(expression);
      case 'text':
        return this.text(expression.parts);
      case 'call':
        return this.call(expression.name, expression.args);
      case 'list':
        return this.list(expression.items);
      case 'dict':
        return this.dict(expression.entries);
      case 'isSet':
        return this.presence(expression.value) ?? 'true';
      case 'onlyIf':
        return this.call('ternary', [expression.value, literal(null), expression.test]);
      case 'orElse':
        return this.orElse(expression.value, expression.fallback);
      case 'map':
        return this.map(expression);
      case 'named': {
        const name = this.bound(expression) ?? this.declare(expression.hint, this.code(expression.value));
        this.bind(expression, name);
        return name;
      }
    }
  }

  /** The condition that the claim gives an optional value. */
  public given(expression: Expression): string | undefined {
    if (!isOptional(expression)) return undefined;
    if (expression.op === 'onlyIf') return this.code(expression.test);
    if (expression.op !== 'orElse') return `(ne ${this.code(expression)} nil)`;
    return anyOf([expression.value, expression.fallback].map((part) => this.presence(part) ?? 'true'));
  }

  /** The condition that these observed values have arrived. */
  public arrived(reads: readonly Read[]): string | undefined {
    return allOf(reads.map((read) => `(ne ${this.path(read)} nil)`));
  }

  /** The condition that an expression has a value. Undefined where it always has. */
  public presence(expression: Expression): string | undefined {
    return allOf([this.arrived(awaitedReads(expression)), this.given(expression)].filter((part) => part !== undefined));
  }

  public path({ root, path, optional }: Read): string {
    if (root.from === 'cluster') {
      if (path.length === 0) stop('compose/wrong-type', '`scope.cluster` cannot be used whole.', 'Name each fact.');
      this.factsRead.add(String(path[0]));
    }
    // Crossplane's own fields change as resources are made.
    if (root.from === 'claim' && path.join() === 'spec') return '(omit $xr.spec "crossplane")';
    if (root.from === 'claim' || root.from === 'cluster') {
      return goPath(root.from === 'claim' ? '$xr' : '$cluster', path, optional ? 1 : path.length);
    }
    const name = this.bound(root.from === 'variable' ? root.variable : root.resource);
    if (name === undefined) {
      stop(
        'compose/escaped',
        'A value is used outside the block, or the composition, that it belongs to.',
        'Use an item, and the resources made for it, only inside its `forEach`, `mapList` or `whenSet`.',
      );
    }
    if (root.from === 'variable') return goPath(name, path, optional ? 0 : path.length);
    const code = goPath(name, [root.from === 'observed' ? 'resource' : 'connectionDetails', ...path], 0);
    return this.observedValues.get(code) ?? code;
  }

  /** Gives an observed value a variable, in the scope of its resource's own. */
  public nameObserved(read: Read, hint: string): void {
    const code = this.path(read);
    if (!/^\$\w+$/.test(code)) this.observedValues.set(code, this.declare(hint, code));
  }

  private bound(what: Bindable): string | undefined {
    return this.scopes.findLast((scope) => scope.has(what))?.get(what);
  }

  private call(name: string, args: readonly Expression[]): string {
    const [first] = args;
    // Connection details arrive in base64.
    if (name === 'b64enc' && first?.op === 'read' && first.root.from === 'connection') return this.path(first);
    return goCall(
      name,
      args.map((arg) => this.code(arg)),
    );
  }

  private text(parts: readonly Expression[]): string {
    const args: string[] = [];
    const pieces = parts.map((part) => {
      if (part.op === 'literal') return String(part.value).replaceAll('%', '%%');
      if (isOptional(part)) {
        stop('compose/optional', 'An optional value is part of a text.', 'Give it a fallback with `orElse`.');
      }
      args.push(this.asText(part));
      return '%s';
    });
    const format = pieces.join('');
    return format === '%s' ? args.join('') : goCall('printf', [goLiteral(format), ...args]);
  }

  /** Not `toString`, which prints 1234567.5 with an exponent. */
  private asText(value: Expression): string {
    const { type } = schemaOf(value);
    const code = this.code(value);
    if (type === 'string') return code;
    const json = goCall('toJson', [code]);
    return type ? json : goCall('ternary', [code, json, goCall('kindIs', ['"string"', code])]);
  }

  private list(items: readonly Expression[]): string {
    if (!items.some(isOptional)) return this.call('list', items);
    const name = this.declare('list', '(list)');
    for (const item of items)
      this.guarded(this.given(item), () => this.action(`${name} = append ${name} ${this.code(whenGiven(item))}`));
    return name;
  }

  private dict(entries: readonly (readonly [Expression, Expression])[]): string {
    const certain = this.call('dict', entries.filter(([, value]) => !isOptional(value)).flat());
    const optional = entries.filter(([, value]) => isOptional(value));
    if (optional.length === 0) return certain;
    const name = this.declare('object', certain);
    for (const [key, value] of optional) {
      this.guarded(this.given(value), () =>
        this.action(`$_ := set ${name} ${this.code(key)} ${this.code(whenGiven(value))}`),
      );
    }
    return name;
  }

  /** Not Sprig's `default`, which takes `false`, `0` and `""` for absent. */
  private orElse(value: Expression, fallback: Expression): string {
    if (!mayBeAbsent(value)) return this.code(value);
    const name = this.declare(
      value.op === 'read' ? String(value.path.at(-1) || 'value') : 'value',
      this.code(fallback),
    );
    this.guarded(this.presence(value), () => this.action(`${name} = ${bare(this.code(whenGiven(value)))}`));
    return name;
  }

  private map({ list, variable, body }: Expression & { op: 'map' }): string {
    const name = this.declare('list', '(list)');
    const item = this.fresh(variable.hint);
    this.block(`range ${item} := ${this.code(list)}`, () => {
      this.bind(variable, item);
      this.action(`${name} = append ${name} ${this.code(body)}`);
    });
    return name;
  }
}
