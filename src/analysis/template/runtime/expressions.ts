import { TemplateError } from '../error';
import { fitsInt64 } from '../format/parse-number';
import { Complex } from '../format/complex';
import { FUNCTIONS } from '../functions';
import type { Command, FunctionNode, NumberNode, Operand, Pipeline, Position } from '../syntax/tree';
import { toBytes } from './bytes';
import { compileCall, failing, type Argument } from './call';
import type { Evaluate, Scope } from './frame';
import type { TemplateFunction } from './signature';
import { int, isDict, isTrue, Struct, typeOf, zeroOf, type Value } from './values';

const dotItself: Evaluate = (dot) => dot;

function compileNumber({ type, value, integer = 0n, imaginary = 0, position }: NumberNode): Evaluate {
  if (type === 'int' && !fitsInt64(integer)) return failing(`${integer} overflows int.`, position);
  const constant = { int: int(integer), float64: value, complex128: new Complex(value, imaginary) }[type];
  return () => constant;
}

function compileField(target: Evaluate, name: string, args: Argument[], scope: Scope, position: Position): Evaluate {
  const key = toBytes(name);
  const { missingKey } = scope;
  const fail = (reason: string): never => {
    throw new TemplateError('execution', reason, position);
  };
  const missing = (): undefined => (missingKey === 'error' ? fail(`map has no entry for key "${name}".`) : undefined);
  return (dot, frame) => {
    const receiver = target(dot, frame);
    if (isDict(receiver)) {
      if (args.length > 0) fail(`${name} is not a function, but has arguments.`);
      const value = receiver.get(key);
      if (value !== undefined) return value;
      return missingKey === 'zero' ? zeroOf(receiver) : missing();
    }
    if (receiver === undefined) return missing();
    if (receiver === null) fail(`nil pointer evaluating .${name}: its parent is null. Write (parent).${name}.`);
    const member = receiver instanceof Struct ? receiver.member(name) : undefined;
    if (member) return compileCall(name, member, args, position)(dot, frame);
    return fail(`can't evaluate field ${name} in type ${typeOf(receiver)}.`);
  };
}

/** Arguments go to the last field, which must then be a method. */
function compileFields(
  target: Evaluate,
  { fields, position }: { readonly fields: readonly string[]; readonly position: Position },
  args: Argument[],
  scope: Scope,
): Evaluate {
  return fields.reduce(
    (parent, name, index) => compileField(parent, name, index === fields.length - 1 ? args : [], scope, position),
    target,
  );
}

/** `and` and `or` evaluate no further than the argument that decides. */
function compileShortCircuit(decidesAt: boolean, args: readonly Argument[]): Evaluate {
  const evaluators = args.map(({ evaluate }) => evaluate);
  return (dot, frame) => {
    let value: Value;
    for (const evaluate of evaluators) {
      value = evaluate(dot, frame);
      if (isTrue(value) === decidesAt) break;
    }
    return value;
  };
}

function compileFunction({ name, position }: FunctionNode, args: Argument[]): Evaluate {
  if ((name === 'and' || name === 'or') && args.length > 0) return compileShortCircuit(name === 'or', args);
  return compileCall(name, FUNCTIONS.get(name) as TemplateFunction, args, position);
}

function compileValue(node: Operand, scope: Scope): Evaluate {
  switch (node.kind) {
    case 'dot':
      return dotItself;
    case 'boolean':
    case 'string': {
      const constant = node.kind === 'string' ? toBytes(node.value) : node.value;
      return () => constant;
    }
    case 'number':
      return compileNumber(node);
    case 'pipeline':
      return compilePipeline(node, scope);
    case 'variable': {
      const slot = scope.find(node.name);
      return slot < 0 ? failing(`undefined variable "${node.name}".`, node.position) : (_, frame) => frame.slots[slot];
    }
    default:
      return () => undefined;
  }
}

function compileOperand(node: Operand, args: Argument[], scope: Scope): Evaluate {
  if (node.kind === 'function') return compileFunction(node, args);
  if (node.kind === 'field') return compileFields(dotItself, node, args, scope);
  if (node.kind === 'chain') return compileFields(compileOperand(node.target, [], scope), node, args, scope);
  const value = compileValue(node, scope);
  if (node.kind === 'variable' && node.fields.length > 0) return compileFields(value, node, args, scope);
  return args.length === 0 ? value : failing("can't give an argument to what is not a function.", node.position);
}

function compileCommand({ head, args }: Command, piped: Evaluate | undefined, scope: Scope): Evaluate {
  if (head.kind === 'nil') return failing('nil is not a command.', head.position);
  const compiled: Argument[] = args.map((node) => ({ node, evaluate: compileOperand(node, [], scope) }));
  if (!piped) return compileOperand(head, compiled, scope);
  // What is piped in is the last argument, but it runs first.
  const slot = scope.declare('|');
  const command = compileOperand(head, [...compiled, { evaluate: (_, frame) => frame.slots[slot] }], scope);
  return (dot, frame) => {
    frame.slots[slot] = piped(dot, frame) ?? undefined;
    return command(dot, frame);
  };
}

/** A pipeline turns null into no value, which is why `(.a).b` survives a null that `.a.b` does not. */
export function compilePipeline({ commands, variables, assigns, position }: Pipeline, scope: Scope): Evaluate {
  let last: Evaluate | undefined;
  for (const command of commands) last = compileCommand(command, last, scope);
  const evaluate = last as Evaluate;
  if (variables.length === 0) return (dot, frame) => evaluate(dot, frame) ?? undefined;
  const slots = variables.map((name) => (assigns ? scope.find(name) : scope.declare(name)));
  const undeclared = variables[slots.indexOf(-1)];
  if (undeclared) return failing(`undefined variable "${undeclared}". Declare it with := first.`, position);
  return (dot, frame) => {
    const value = evaluate(dot, frame) ?? undefined;
    for (const slot of slots) frame.slots[slot] = value;
    return value;
  };
}
