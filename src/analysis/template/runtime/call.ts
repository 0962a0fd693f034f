import { Fault, locate } from '../error';
import type { NumberNode, Operand, Position } from '../syntax/tree';
import { isTaping } from '../tape';
import type { Evaluate } from './frame';
import { checkItems, counted, spend } from './limits';
import { receive, type Parameter, type Run, type TemplateFunction } from './signature';
import { callTaped } from './taped';
import { isList, type Value } from './values';

export interface Argument {
  readonly evaluate: Evaluate;
  /** Absent for the value that is piped in. */
  readonly node?: Operand;
}

/** Functions whose result does not depend on the order of a list, and those whose result only inherits it. */
const ORDER_BLIND = /^(?:sortAlpha|len|has|mustHas|empty|not|all|any|kindIs|kindOf|typeIs|typeOf)$/;
const ORDER_KEEPING = /^(?:must)?(?:uniq|without|compact|concat|append|prepend|default|toStrings)$/i;

function constantAs(parameter: Parameter, { integer, value, imaginary }: NumberNode): Value {
  if (parameter === 'int' && integer !== undefined) return Number(integer);
  return parameter === 'float64' && !imaginary ? value : undefined;
}

function compileArgument(parameter: Parameter, { evaluate, node }: Argument): Evaluate {
  const constant = node?.kind === 'number' ? constantAs(parameter, node) : undefined;
  if (constant !== undefined) return () => constant;
  if (node?.kind === 'string' && (parameter === 'string' || parameter === 'any')) return evaluate;
  return (dot, frame) => receive(parameter, evaluate(dot, frame));
}

/** Go gives `keys` and `values` in random order, which matters only once something depends on that order. */
function followOrder(name: string, args: readonly Value[], result: Value, run: Run): void {
  for (const argument of args) {
    if (!isList(argument) || !argument.shuffledBy || ORDER_BLIND.test(name)) continue;
    if (ORDER_KEEPING.test(name) && isList(result)) result.shuffledBy = argument.shuffledBy;
    else run.unrepeatable.add(argument.shuffledBy);
  }
}

function account(result: Value): void {
  if (typeof result === 'string') counted(result);
  else if (!isList(result)) spend(1);
  else {
    checkItems(result.length);
    spend(1 + (result.length >> 3));
  }
}

export function compileCall(
  name: string,
  { parameters, rest, body }: TemplateFunction,
  args: readonly Argument[],
  position: Position,
): Evaluate {
  if (rest ? args.length < parameters.length : args.length !== parameters.length) {
    const wanted = `${rest ? 'at least ' : ''}${parameters.length}`;
    return failing(`wrong number of args for ${name}: want ${wanted}, got ${args.length}.`, position);
  }
  const evaluators = args.map((argument, index) => compileArgument(parameters[index] ?? rest ?? 'any', argument));
  const singles = parameters.length;
  const call = body as (...values: unknown[]) => Value;
  return (dot, frame) => {
    try {
      const values: unknown[] = [];
      const others: Value[] = [];
      let steps = 0;
      let shuffled = false;
      for (const evaluate of evaluators) {
        const value = evaluate(dot, frame);
        (values.length < singles ? values : others).push(value);
        steps += typeof value === 'string' ? 0.25 + (value.length >> 4) : 0.25;
        shuffled ||= isList(value) && value.shuffledBy !== undefined;
      }
      spend(steps);
      const given = shuffled ? [...(values as Value[]), ...others] : undefined;
      if (rest) values.push(others);
      values.push(frame.run);
      const result = isTaping() ? callTaped(name, call, values) : call(...values);
      account(result);
      if (given) followOrder(name, given, result, frame.run);
      return result;
    } catch (error) {
      throw locate(error, position, name);
    }
  };
}

/** Go reports these mistakes only if execution reaches them. */
export function failing(reason: string, position: Position): () => never {
  return () => {
    throw locate(new Fault(reason), position);
  };
}
