import type { ApiObject } from 'cdk8s';
import type { Expression, Variable } from './expression';

/** What a `compose` function described, as a tree. */
export type Statement = Composed | Condition | Loop | Rejection;

export interface Composed {
  readonly type: 'resource';
  readonly object: ApiObject;
  readonly id: string;
  /** The composition resource name: the id, then the key of each loop around it. */
  readonly name: Expression;
  /** The blocks around it, outermost first. */
  readonly within: readonly Block[];
}

export interface Condition {
  readonly type: 'when';
  readonly test: Expression;
  /** For `whenSet`: what stands for the value inside the block, and nowhere else. */
  readonly given?: { readonly variable: Variable; readonly value: Expression };
  readonly body: Statement[];
}

export interface Loop {
  readonly type: 'forEach';
  readonly over: Expression;
  readonly item: Variable;
  /** Bound only in a loop over a map. */
  readonly mapKey?: Variable;
  /** What tells one item from another. */
  readonly key: Expression;
  readonly body: Statement[];
}

export interface Rejection {
  readonly type: 'reject';
  readonly test: Expression;
  readonly message: Expression;
}

export type Block = Condition | Loop;

export function resourcesIn(body: readonly Statement[]): Composed[] {
  return body.flatMap((statement) => {
    if (statement.type === 'reject') return [];
    return statement.type === 'resource' ? [statement] : resourcesIn(statement.body);
  });
}

export function loopsOf(blocks: readonly Block[]): Loop[] {
  return blocks.filter((block) => block.type === 'forEach');
}
