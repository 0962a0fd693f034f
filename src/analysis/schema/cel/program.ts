import { overloadFor } from './overloads';
import { type Ast, callOf, describeCall, type Loop, loopOf, parseCel, presenceTestOf, TYPE_NAMES } from './syntax';
import { CelError, CelMap, CelUnsupported, type CelValue, compare, fail, isList, isOptional } from './values';
import { Opaque, optional, typeOf } from './values';

// cel-js parses, and this file evaluates. Its own evaluator differs from Kubernetes in ways that cannot be configured:
// it matches with JavaScript's regular expressions, refuses `has(list[0].field)`, and compares sets by order.

export { UNKNOWN_AUTHORIZER } from './kubernetes-library';
export { CelMap, type CelValue, toCel } from './values';

export type Variables = Readonly<Record<string, CelValue>>;

/** `error` is what the API server would also fail on. `not-checked` is no verdict. */
export type CelResult =
  | { readonly status: 'value'; readonly value: CelValue }
  | { readonly status: 'error' | 'not-checked'; readonly message: string };

export interface CelProgram {
  /** The variables that it reads, such as `oldSelf`. */
  readonly reads: ReadonlySet<string>;
  evaluate(variables: Variables): CelResult;
}

/** Each pass costs the API server at least one of the million units that it allows an expression. */
const MOST_PASSES = 1_000_000;

interface Frame {
  readonly variables: Variables;
  /** The values of the variables that loops bind, outermost first. */
  readonly locals: CelValue[];
  passes: number;
}

type Code = (frame: Frame) => CelValue;

function asBoolean(value: CelValue): boolean {
  return typeof value === 'boolean' ? value : fail(`no such overload: a ${typeOf(value)} is used as a condition`);
}

/** `||` and `exists` when `decisive` is true, `&&` and `all` when false: one decisive operand outweighs any error. */
function decide<T>(decisive: boolean, operands: readonly T[], evaluate: (operand: T) => CelValue): boolean {
  let failure: CelError | undefined;
  for (const operand of operands) {
    try {
      if (asBoolean(evaluate(operand)) === decisive) return decisive;
    } catch (error) {
      if (!(error instanceof CelError)) throw error;
      if (!(failure instanceof CelUnsupported)) failure = error;
    }
  }
  if (failure) throw failure;
  return !decisive;
}

function member(parent: CelValue, key: CelValue): CelValue | undefined {
  if (parent instanceof CelMap) return parent.get(key);
  if (isList(parent) && typeof key === 'bigint') return parent[Number(key)];
  if (isOptional(parent)) return parent.value === undefined ? undefined : member(parent.value, key);
  return parent === null ? undefined : fail(`no such overload: a ${typeOf(parent)} has no members`);
}

/** Once one step of a selection is optional, so are those after it. */
function select(parent: CelValue, key: CelValue, mayBeAbsent: boolean, label: string): CelValue {
  const value = member(parent, key);
  if (mayBeAbsent || isOptional(parent)) return optional(value);
  return value === undefined ? fail(isList(parent) ? 'index out of range' : `no such key${label}`) : value;
}

/** An index or key, its value, and what a loop with one variable sees. */
type Pass = readonly [key: CelValue, value: CelValue, single: CelValue];

function passesOver(range: CelValue): Pass[] {
  if (isList(range)) return range.map((item, index) => [BigInt(index), item, item]);
  if (range instanceof CelMap) return range.entries().map(([key, value]) => [key, value, key]);
  return fail(`no such overload: a ${typeOf(range)} cannot be looped over`);
}

function runLoop(name: string, passes: readonly Pass[], body: (pass: Pass) => CelValue): CelValue {
  const chosen = (): Pass[] => passes.filter((pass) => asBoolean(body(pass)));
  switch (name) {
    case 'all':
    case 'exists':
      return decide(name === 'exists', passes, body);
    case 'exists_one':
    case 'existsOne':
      return chosen().length === 1;
    case 'filter':
      return chosen().map((pass) => pass[2]);
    case 'sortBy':
      return passes
        .map((pass) => [body(pass), pass[2]] as const)
        .sort(([a], [b]) => compare(a, b))
        .map(([, item]) => item);
    case 'transformMap':
      return CelMap.of(passes.map((pass) => [pass[0], body(pass)]));
    case 'transformMapEntry':
      return CelMap.of(passes.flatMap((pass) => passesOver(body(pass)).map(([key, value]) => [key, value] as const)));
    default:
      return passes.map(body);
  }
}

class Compiler {
  public readonly reads = new Set<string>();

  /** `locals` names the slots of {@link Frame.locals}. */
  public compile(node: Ast, locals: readonly string[]): Code {
    const sub = (child: Ast): Code => this.compile(child, locals);
    switch (node.op) {
      case 'value': {
        const value = node.args;
        if (typeof value !== 'object' || value === null || value instanceof Uint8Array) return () => value;
        throw new CelUnsupported('the type uint is not supported');
      }
      case 'id':
        return this.variable(node.args, locals);
      case '.':
      case '.?': {
        const [parent, field, mayBeAbsent] = [sub(node.args[0]), node.args[1], node.op === '.?'];
        const label = `: ${field}`;
        return (frame) => select(parent(frame), field, mayBeAbsent, label);
      }
      case '[]':
      case '[?]': {
        const [parent, key, mayBeAbsent] = [sub(node.args[0]), sub(node.args[1]), node.op === '[?]'];
        return (frame) => select(parent(frame), key(frame), mayBeAbsent, '');
      }
      case 'list': {
        const items = node.args.map(sub);
        return (frame) => items.map((item) => item(frame));
      }
      case 'map': {
        const entries = node.args.map(([key, value]) => [sub(key), sub(value)] as const);
        return (frame) => CelMap.of(entries.map(([key, value]) => [key(frame), value(frame)]));
      }
      case '?:': {
        const [condition, then, otherwise] = [sub(node.args[0]), sub(node.args[1]), sub(node.args[2])];
        return (frame) => (asBoolean(condition(frame)) ? then : otherwise)(frame);
      }
      case '||':
      case '&&': {
        const [operands, decisive] = [node.args.map(sub), node.op === '||'];
        return (frame) => decide(decisive, operands, (operand) => operand(frame));
      }
      default:
        return this.call(node, locals);
    }
  }

  private variable(name: string, locals: readonly string[]): Code {
    const slot = locals.lastIndexOf(name);
    if (slot !== -1) return (frame) => frame.locals[slot] ?? null;
    if (TYPE_NAMES.has(name)) return () => new Opaque('type', name);
    this.reads.add(name);
    return ({ variables }) => {
      if (Object.hasOwn(variables, name)) return variables[name] ?? null;
      throw new CelUnsupported(`the variable ${name} is not known`);
    };
  }

  private call(node: Ast, locals: readonly string[]): Code {
    const [loop, test] = [loopOf(node), presenceTestOf(node)];
    if (loop) return this.loop(loop, locals);
    if (test) {
      const [parent, field] = [this.compile(test[0], locals), test[1]];
      return (frame) => member(parent(frame), field) !== undefined;
    }
    const call = callOf(node);
    if (call.overloads.length === 0) throw new CelUnsupported(`the function ${describeCall(call, [])} is not known`);
    const args = call.args.map((arg) => this.compile(arg, locals));
    const isFallback = call.name === '.or' || call.name === '.orValue';
    return (frame) => {
      const values: CelValue[] = [];
      for (const arg of args) {
        const [first = null] = values;
        if (isFallback && isOptional(first) && first.value !== undefined)
          return call.name === '.or' ? first : first.value;
        values.push(arg(frame));
      }
      const overload = overloadFor(call.overloads, values);
      return overload ? overload.call(...values) : fail(`no such overload: ${describeCall(call, values.map(typeOf))}`);
    };
  }

  private loop({ name, variables, ...parts }: Loop, locals: readonly string[]): Code {
    const range = this.compile(parts.range, locals);
    const body = this.compile(parts.body, [...locals, ...variables]);
    const filter = parts.filter && this.compile(parts.filter, [...locals, ...variables]);
    const run = (code: Code, frame: Frame, [key, value, single]: Pass): CelValue => {
      if (++frame.passes > MOST_PASSES) throw new RangeError('cost limit exceeded');
      frame.locals[locals.length] = variables.length === 1 ? single : key;
      frame.locals[locals.length + 1] = value;
      return code(frame);
    };
    return (frame) => {
      const source = range(frame);
      if (name === 'optMap' || name === 'optFlatMap') {
        if (!isOptional(source)) return fail(`no such overload: ${name} needs an optional`);
        if (source.value === undefined) return source;
        const result = run(body, frame, [null, null, source.value]);
        return name === 'optMap' ? optional(result) : result;
      }
      const passes = passesOver(source).filter((pass) => !filter || asBoolean(run(filter, frame, pass)));
      return runLoop(name, passes, (pass) => run(body, frame, pass));
    };
  }
}

function failureOf(error: unknown): CelResult {
  // A RangeError is a loop or a string that outgrew its limit, which no `||` may outweigh.
  if (!(error instanceof CelError || error instanceof RangeError)) throw error;
  return { status: error instanceof CelUnsupported ? 'not-checked' : 'error', message: error.message };
}

function build(source: string): CelProgram {
  const compiler = new Compiler();
  let code: Code;
  try {
    code = compiler.compile(parseCel(source), []);
  } catch (error) {
    const failure = failureOf(error);
    return { reads: new Set(source.match(/(?<![.\w])[A-Za-z_]\w*/g)), evaluate: () => failure };
  }
  return {
    reads: compiler.reads,
    evaluate(variables) {
      try {
        return { status: 'value', value: code({ variables, locals: [], passes: 0 }) };
      } catch (error) {
        return failureOf(error);
      }
    },
  };
}

const programs = new Map<string, CelProgram>();

/** An expression in Kubernetes' dialect of CEL, compiled once. One that does not parse fails when it is evaluated. */
export function compileCel(source: string): CelProgram {
  let program = programs.get(source);
  if (!program) programs.set(source, (program = build(source)));
  return program;
}
