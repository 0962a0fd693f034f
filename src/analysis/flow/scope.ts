import type { Value } from './values';

export interface Variable {
  value: Value;
}

/** The variables of one block of a template, which hide those of the blocks around it. */
export class Scope {
  private readonly own = new Map<string, Variable>();

  constructor(private readonly outer?: Scope) {}

  public declare(name: string, value: Value): this {
    this.own.set(name, { value });
    return this;
  }

  public get(name: string): Variable | undefined {
    return this.own.get(name) ?? this.outer?.get(name);
  }
}
