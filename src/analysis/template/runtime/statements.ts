import { Fault, locate } from '../error';
import { show } from '../format/printf';
import type { ActionNode, CallNode, ControlNode, Statement, TemplateTree } from '../syntax/tree';
import { isTaping } from '../tape';
import { fromBytes, toBytes } from './bytes';
import { compilePipeline } from './expressions';
import { Scope, type Execution, type Frame, type MissingKey } from './frame';
import { checkBytes, MAX_CALL_DEPTH, resetSteps, spend } from './limits';
import { refuseUnquotedBlanks } from './taped';
import { int, Integer, integerOf, isDict, isList, isTrue, sortedKeys, typeOf, type Value } from './values';

type Jump = 'break' | 'continue' | undefined;
type Step = (dot: Value, frame: Frame) => Jump;

function write(run: Execution, bytes: string): undefined {
  run.output += bytes;
  checkBytes(run.output.length);
  return undefined;
}

function noteOrder(value: Value, run: Execution): void {
  if (isList(value) && value.shuffledBy) run.unrepeatable.add(value.shuffledBy);
}

function compileAction({ pipeline }: ActionNode, scope: Scope): Step {
  const evaluate = compilePipeline(pipeline, scope);
  if (pipeline.variables.length > 0) return (dot, frame) => void evaluate(dot, frame);
  return (dot, frame) => {
    const value = evaluate(dot, frame);
    noteOrder(value, frame.run);
    const printed = value === undefined ? '<no value>' : show(value);
    if (isTaping()) refuseUnquotedBlanks(printed);
    return write(frame.run, printed);
  };
}

function compileCondition(node: ControlNode, scope: Scope): Step {
  const evaluate = compilePipeline(node.pipeline, scope);
  const body = compileBody(node.body, scope);
  const otherwise = compileBody(node.otherwise, scope);
  const movesDot = node.kind === 'with';
  return (dot, frame) => {
    const value = evaluate(dot, frame);
    return isTrue(value) ? body(movesDot ? value : dot, frame) : otherwise(dot, frame);
  };
}

interface Sequence {
  readonly length: number;
  key(index: number): Value;
  element(index: number): Value;
}

function sequenceOf(value: Value, wantsKeys: boolean): Sequence {
  if (isDict(value)) {
    const keys = sortedKeys(value);
    const elements = keys.map((key) => value.get(key));
    return { length: keys.length, key: (index) => keys[index], element: (index) => elements[index] };
  }
  if (value === undefined || isList(value)) {
    return { length: value?.length ?? 0, key: int, element: (index) => value?.[index] };
  }
  const count = integerOf(value);
  if (count === undefined) throw new Fault(`range can't iterate over a value of type ${typeOf(value)}.`);
  if (wantsKeys) throw new Fault('range over a number takes one variable, not two.');
  const element = value instanceof Integer ? (index: number) => new Integer(BigInt(index), value.type) : BigInt;
  return { length: Number(count), key: int, element };
}

function compileRange(node: ControlNode, scope: Scope): Step {
  const evaluate = compilePipeline(node.pipeline, scope);
  const [elementSlot, keySlot] = node.pipeline.variables.map((name) => scope.find(name)).reverse();
  const body = compileBody(node.body, scope);
  const otherwise = compileBody(node.otherwise, scope);
  return (dot, frame) => {
    const value = evaluate(dot, frame);
    noteOrder(value, frame.run);
    const sequence = sequenceOf(value, keySlot !== undefined);
    // In Go a break in the else branch ends this range, though a continue there reaches the outer one.
    if (sequence.length <= 0) return otherwise(dot, frame) === 'continue' ? 'continue' : undefined;
    for (let index = 0; index < sequence.length; index++) {
      spend(1);
      const element = sequence.element(index);
      if (keySlot !== undefined) frame.slots[keySlot] = sequence.key(index);
      if (elementSlot !== undefined) frame.slots[elementSlot] = element;
      if (body(element, frame) === 'break') break;
    }
    return undefined;
  };
}

function compileTemplateCall({ name, pipeline }: CallNode, scope: Scope): Step {
  const evaluate = pipeline && compilePipeline(pipeline, scope);
  const key = toBytes(name);
  return (dot, frame) => write(frame.run, frame.run.include(key, evaluate?.(dot, frame)));
}

function compileStatement(node: Statement, scope: Scope): Step {
  switch (node.kind) {
    case 'text': {
      const bytes = toBytes(node.text);
      return (_, frame) => write(frame.run, bytes);
    }
    case 'action':
      return compileAction(node, scope);
    case 'template':
      return compileTemplateCall(node, scope);
    case 'break':
    case 'continue':
      return () => node.kind;
    default:
      return scope.block(() => (node.kind === 'range' ? compileRange(node, scope) : compileCondition(node, scope)));
  }
}

function compileBody(body: readonly Statement[], scope: Scope): Step {
  const steps = scope.block(() => body.map((statement) => compileStatement(statement, scope)));
  return (dot, frame) => {
    let index = 0;
    try {
      for (; index < steps.length; index++) {
        spend(1);
        const jump = (steps[index] as Step)(dot, frame);
        if (jump) return jump;
      }
      return undefined;
    } catch (error) {
      throw locate(error, (body[index] as Statement).position);
    }
  };
}

/** Turns a tree into closures, once, and returns what runs them. */
export function compileTree(tree: TemplateTree, missingKey: MissingKey): (data: Value) => Execution {
  const main = compileBody(tree.body, new Scope(missingKey));
  const templates = new Map<string, Step>();
  for (const [name, body] of tree.defines) templates.set(toBytes(name), compileBody(body, new Scope(missingKey)));

  function include(this: Execution, name: string, data: Value): string {
    const template = templates.get(name);
    if (!template) throw new Fault(`template "${fromBytes(name)}" not defined.`);
    if (++this.depth > MAX_CALL_DEPTH) {
      throw new Fault(
        `templates call each other more than ${MAX_CALL_DEPTH} deep. Give the recursion an end.`,
        'limit',
      );
    }
    const before = this.output;
    this.output = '';
    template(data, { run: this, slots: [data] });
    const included = this.output;
    this.output = before;
    this.depth--;
    return included;
  }

  return (data) => {
    resetSteps();
    const run: Execution = { output: '', depth: 0, draws: 0, unrepeatable: new Set(), include };
    main(data, { run, slots: [data] });
    return run;
  };
}
