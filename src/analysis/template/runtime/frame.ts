import type { Run } from './signature';
import type { Value } from './values';

export type MissingKey = 'default' | 'invalid' | 'zero' | 'error';

export interface Execution extends Run {
  output: string;
  depth: number;
}

/** One call of one template. */
export interface Frame {
  readonly run: Execution;
  /** The variables' values; `$` is first. */
  readonly slots: Value[];
}

export type Evaluate = (dot: Value, frame: Frame) => Value;

/** Gives each variable its slot while a template is compiled. */
export class Scope {
  private readonly names = ['$'];

  constructor(public readonly missingKey: MissingKey) {}

  public declare(name: string): number {
    return this.names.push(name) - 1;
  }

  /** Negative if the variable is not in scope. */
  public find(name: string): number {
    return this.names.lastIndexOf(name);
  }

  public block<T>(compile: () => T): T {
    const declared = this.names.length;
    const result = compile();
    this.names.length = declared;
    return result;
  }
}
