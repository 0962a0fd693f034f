import { Fault } from '../error';
import { Struct } from '../runtime/values';
import { floatText } from './float';

/** The value of a literal such as `1+2i`. */
export class Complex extends Struct {
  public readonly type = 'complex128';
  public override readonly kind = 'complex128';

  constructor(
    private readonly real: number,
    private readonly imaginary: number,
  ) {
    super();
  }

  public member(): undefined {
    return undefined;
  }

  public toString(): string {
    return `(${floatText(this.real)}${this.imaginary < 0 ? '' : '+'}${floatText(this.imaginary)}i)`;
  }

  public override isTrue(): boolean {
    return this.real !== 0 || this.imaginary !== 0;
  }

  public toJson(): never {
    throw new Fault('a complex number cannot be encoded.');
  }
}
