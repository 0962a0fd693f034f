import type { FieldPath } from '../../base/manifest/object';
import type { ControlNode, Operand, Pipeline, Statement, TemplateTree } from '../template';
import { applyFunction, type Call } from './functions';
import { Scope, type Variable } from './scope';
import { ANY, limit, startsWith, XR } from './types';
import { computed, constant, constantOf, deciding, either, type Guard, member, memberAt, NOTHING } from './values';
import { escaped, only, type Piece, requestPart, type Value } from './values';

export interface TracedRead {
  readonly path: FieldPath;
  readonly line: number;
  readonly needed: boolean;
  readonly tested: readonly FieldPath[];
}

/** All that a template may do, with both arms of each condition taken in turn. */
export interface Trace {
  readonly output: readonly Piece[];
  /** Of the XR, apart from what the template itself puts there. */
  readonly reads: readonly TracedRead[];
  readonly isWhole: boolean;
}

/** Loops are walked twice and calls are followed, so the work could grow exponentially without this. */
const MOST_STEPS = 200_000;
const DEEPEST_CALL = 20;

class Tracer {
  public output: Piece[] = [];
  public readonly reads = new Map<string, TracedRead>();
  public readonly changed: FieldPath[] = [];
  public isWhole = true;

  private guards: readonly Guard[] = [];
  private scope = new Scope();
  /** What each variable held before the current arm assigned to it. */
  private earlier = new Map<Variable, Value>();
  private readonly calls: string[] = [];
  private readonly recursive = new Set<string>();
  private steps = 0;
  private changes = 0;

  constructor(private readonly tree: TemplateTree) {}

  /** Gives the output of a body whose `$` and dot are `data`. */
  public enter(body: readonly Statement[], data: Value): Piece[] {
    const { scope, output } = this;
    const written: Piece[] = [];
    [this.scope, this.output] = [new Scope().declare('$', data), written];
    this.run(body, data);
    [this.scope, this.output] = [scope, output];
    return written;
  }

  private run(body: readonly Statement[], dot: Value): void {
    for (const statement of body) {
      limit(this.steps++, MOST_STEPS);
      const { line } = statement.position;
      if (statement.kind === 'text') this.output.push({ content: statement.text, line, guards: this.guards });
      else if (statement.kind === 'action') {
        const value = this.pipeline(statement.pipeline, dot);
        if (statement.pipeline.variables.length === 0) this.print(value, line);
      } else if (statement.kind === 'template') {
        const data = statement.pipeline ? this.pipeline(statement.pipeline, dot) : NOTHING;
        this.print(this.include(constant(statement.name), data), line);
      } else if ('body' in statement) this.control(statement, dot);
    }
  }

  private print(value: Value, line: number): void {
    const [option] = value.options;
    if (option?.kind === 'output' && value.options.length === 1 && value.origins.length === 0) {
      for (const piece of option.pieces) {
        const own = piece.guards.filter((guard) => !this.guards.includes(guard));
        limit(this.steps++, MOST_STEPS);
        if (typeof piece.content !== 'string') this.note(piece.content, true, own);
        this.output.push({ ...piece, guards: [...this.guards, ...own] });
      }
      return;
    }
    this.note(value, true);
    this.output.push({ content: constantOf(value) ?? value, line, guards: this.guards });
  }

  private include(name: Value, data: Value): Value {
    const text = constantOf(name) ?? '';
    const body = this.tree.defines.get(text);
    const recurses = this.calls.includes(text);
    if (recurses) this.recursive.add(text);
    // Compiled templates call one such for every value, and walking it again would show nothing new.
    else if (this.recursive.has(text)) return either([escaped(data), computed(data)]);
    if (!body || recurses || this.calls.length > DEEPEST_CALL) {
      this.isWhole &&= recurses;
      return computed(name, data);
    }
    this.calls.push(text);
    const output = only({ kind: 'output', pieces: this.enter(body, data) });
    this.calls.pop();
    // A template that calls itself is mostly there to spell out its argument.
    return this.recursive.has(text) ? either([escaped(data), computed(output)]) : output;
  }

  private control(node: ControlNode, dot: Value): void {
    const outer = this.scope;
    this.scope = new Scope(outer);
    const { pipeline } = node;
    const isLoop = node.kind === 'range';
    const subject = this.pipeline(isLoop ? { ...pipeline, variables: [] } : pipeline, dot);
    const control = { origins: deciding(subject), hasElse: node.otherwise.length > 0 };
    const taken = this.arm({ control, arm: 'body' }, () => {
      if (isLoop) this.loop(node, subject);
      else this.run(node.body, node.kind === 'with' ? subject : dot);
    });
    const notTaken = this.arm({ control, arm: 'else' }, () => this.run(node.otherwise, dot));
    for (const variable of new Set([...taken.keys(), ...notTaken.keys()])) {
      const outcomes = [taken, notTaken].map((arm) => arm.get(variable) ?? variable.value);
      this.assign(variable, either(outcomes, control.origins));
    }
    this.scope = outer;
  }

  /** Walks one arm, undoes its assignments, and gives what they would have left. */
  private arm(guard: Guard, walk: () => void): Map<Variable, Value> {
    const { guards, scope, earlier } = this;
    [this.guards, this.scope, this.earlier] = [[...guards, guard], new Scope(scope), new Map<Variable, Value>()];
    walk();
    const outcome = new Map(Array.from(this.earlier.keys(), (variable) => [variable, variable.value]));
    for (const [variable, value] of this.earlier) variable.value = value;
    [this.guards, this.scope, this.earlier] = [guards, scope, earlier];
    return outcome;
  }

  /** What one turn changes, the next may read. */
  private loop({ pipeline, body, position }: ControlNode, subject: Value): void {
    const item = member(subject, ANY, position.line);
    const isOwn = subject.options.every(({ kind }) => kind === 'collection');
    const key = isOwn ? { ...computed(), origins: deciding(subject) } : computed(item);
    const turn = (): void => {
      pipeline.variables.forEach((name, index, { length }) =>
        this.bind(pipeline, name, index === length - 1 ? item : key),
      );
      this.run(body, item);
    };
    const { changes, output } = this;
    const { length } = output;
    turn();
    if (this.changes === changes) return;
    for (const [variable, value] of this.earlier) variable.value = either([value, variable.value]);
    output.length = length;
    turn();
  }

  private assign(variable: Variable, value: Value): void {
    if (!this.earlier.has(variable)) this.earlier.set(variable, variable.value);
    variable.value = value;
    this.changes++;
  }

  private bind({ assigns }: Pipeline, name: string, value: Value): void {
    const variable = assigns ? this.scope.get(name) : undefined;
    if (variable) this.assign(variable, value);
    else this.scope.declare(name, value);
  }

  private pipeline(pipeline: Pipeline, dot: Value): Value {
    let piped: Value[] = [];
    for (const { head, args } of pipeline.commands) {
      const values = [...args.map((argument) => this.operand(argument, dot)), ...piped];
      piped = [
        head.kind === 'function' ? applyFunction(head.name, values, this.callAt(head)) : this.operand(head, dot),
      ];
    }
    const [value = NOTHING] = piped;
    for (const name of pipeline.variables) this.bind(pipeline, name, value);
    return value;
  }

  private operand(node: Operand, dot: Value): Value {
    this.steps++;
    const fieldsOf = (value: Value, fields: readonly string[]): Value =>
      fields.length > 0 ? this.note(memberAt(value, fields, node.position.line), false) : value;
    switch (node.kind) {
      case 'dot':
        return dot;
      case 'field':
        return fieldsOf(dot, node.fields);
      case 'variable':
        return fieldsOf(this.scope.get(node.name)?.value ?? NOTHING, node.fields);
      case 'chain':
        return fieldsOf(this.operand(node.target, dot), node.fields);
      case 'pipeline':
        return this.pipeline(node, dot);
      case 'function':
        return applyFunction(node.name, [], this.callAt(node));
      case 'nil':
        return constant('null');
      default:
        return constant(String(node.value));
    }
  }

  private callAt({ position: { line } }: Operand): Call {
    return {
      line,
      guards: this.guards,
      read: (value) => this.note(value, false),
      need: (value) => void this.note(value, true),
      include: (name, data) => this.include(name, data),
      change: (value, key) => {
        this.changes++;
        for (const option of value.options) {
          if (option.kind === 'request') this.changed.push(key && key !== ANY ? [...option.path, key] : option.path);
        }
      },
    };
  }

  private note(value: Value, isUsed: boolean, guards: readonly Guard[] = []): Value {
    for (const option of value.options) {
      if (option.kind !== 'request' || option.shared || option.path.length <= XR.length || !startsWith(option.path, XR))
        continue;
      const { path, line } = option;
      const needed = isUsed && !option.optional;
      const conditions = needed ? [...this.guards, ...guards].flatMap(({ control }) => control.origins) : [];
      const tested = conditions.flatMap((origin) => (origin.path ? [origin.path] : []));
      this.reads.set(`${line} ${needed} ${tested.length} ${option.id}`, { path, line, needed, tested });
    }
    return value;
  }
}

export function traceTemplate(tree: TemplateTree): Trace {
  const tracer = new Tracer(tree);
  const output = tracer.enter(tree.body, only(requestPart([], 1)));
  const reads = [...tracer.reads.values()].filter(
    ({ path }) => !tracer.changed.some((changed) => startsWith(path, changed)),
  );
  return { output, reads, isWhole: tracer.isWhole };
}
