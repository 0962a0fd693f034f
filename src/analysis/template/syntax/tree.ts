/** Both count from 1, in the template's own text. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

interface Node<Kind extends string> {
  readonly kind: Kind;
  readonly position: Position;
}

export interface TemplateTree {
  readonly body: readonly Statement[];
  /** The bodies of `define` and `block`, by name. In each, `$` and the dot start as the caller's argument. */
  readonly defines: ReadonlyMap<string, readonly Statement[]>;
}

export type Statement = TextNode | ActionNode | ControlNode | CallNode | Node<'break'> | Node<'continue'>;

/** Text between actions, after trim markers have had their effect. */
export interface TextNode extends Node<'text'> {
  readonly text: string;
}

/** Prints its pipeline, unless that sets a variable. */
export interface ActionNode extends Node<'action'> {
  readonly pipeline: Pipeline;
}

/** `with` and `range` move the dot in `body`. `else if` and `else with` are an `otherwise` of one statement. */
export interface ControlNode extends Node<'if' | 'with' | 'range'> {
  readonly pipeline: Pipeline;
  readonly body: readonly Statement[];
  readonly otherwise: readonly Statement[];
}

/** `template`, or the call that a `block` makes. */
export interface CallNode extends Node<'template'> {
  readonly name: string;
  readonly pipeline?: Pipeline;
}

export interface Pipeline extends Node<'pipeline'> {
  /** The variables that it sets, each with its `$`. Only `range` has two: the key, then the element. */
  readonly variables: readonly string[];
  /** True for `=`, false for `:=`. */
  readonly assigns: boolean;
  /** Each command's value is the last argument of the next. */
  readonly commands: readonly Command[];
}

export interface Command {
  readonly head: Operand;
  readonly args: readonly Operand[];
}

export type Operand = Literal | Node<'dot'> | FieldNode | VariableNode | FunctionNode | ChainNode | Pipeline;

export type Literal = Node<'nil'> | BooleanNode | StringNode | NumberNode;

/** `.a.b` */
export interface FieldNode extends Node<'field'> {
  readonly fields: readonly string[];
}

/** `$`, `$x` or `$x.a.b` */
export interface VariableNode extends Node<'variable'> {
  readonly name: string;
  readonly fields: readonly string[];
}

/** As an argument, it is called with no arguments of its own. */
export interface FunctionNode extends Node<'function'> {
  readonly name: string;
}

/** `(pipeline).a.b` */
export interface ChainNode extends Node<'chain'> {
  readonly target: Pipeline | FunctionNode;
  readonly fields: readonly string[];
}

export interface BooleanNode extends Node<'boolean'> {
  readonly value: boolean;
}

export interface StringNode extends Node<'string'> {
  readonly value: string;
}

/** A Go constant, whose type depends on where it is used. */
export interface NumberNode extends Node<'number'> {
  /** Its type where any would do. */
  readonly type: 'int' | 'float64' | 'complex128';
  readonly value: number;
  /** Present if it is whole, however it is spelt. */
  readonly integer?: bigint;
  readonly imaginary?: number;
}
