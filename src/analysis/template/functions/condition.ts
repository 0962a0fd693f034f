import { show } from '../format/printf';
import { fixed, type TemplateFunction } from '../runtime/signature';
import { isDict, isList, isTrue, Struct, type Dict, type Value } from '../runtime/values';
import { Time } from './time';

/** A string of a type of its own. It compares and prints as a string, but `upper` and its like refuse it. */
class NamedString extends Struct {
  public override readonly kind = 'string';

  constructor(
    public readonly type: string,
    private readonly text: string,
  ) {
    super();
  }

  public member(): undefined {
    return undefined;
  }

  public override isTrue(): boolean {
    return this.text !== '';
  }

  public toString(): string {
    return this.text;
  }

  public toJson(): string {
    return this.text;
  }
}

const NEVER = '0001-01-01T00:00:00Z';

function ordered(entries: (readonly [string, Value])[]): Dict {
  return Object.assign(new Map(entries), { order: entries.map(([key]) => key) });
}

/** Crossplane's Condition, whose fields start with a capital. */
class Condition extends Struct {
  public readonly type = 'v1.Condition';
  private readonly fields: [string, Value][];
  private readonly hasTime: boolean;

  constructor(found: Dict) {
    super();
    const text = (key: string): string => show(found.get(key) ?? '');
    const milliseconds = Date.parse(text('lastTransitionTime'));
    this.hasTime = !Number.isNaN(milliseconds);
    this.fields = Object.entries({
      Type: new NamedString('v1.ConditionType', text('type')),
      Status: new NamedString('v1.ConditionStatus', text('status')),
      LastTransitionTime: new Time(BigInt(this.hasTime ? milliseconds : Date.parse(NEVER)) * 1_000_000n),
      Reason: new NamedString('v1.ConditionReason', text('reason')),
      Message: text('message'),
      ObservedGeneration: found.get('observedGeneration') ?? 0n,
    });
  }

  public member(name: string): TemplateFunction | undefined {
    const field = this.fields.find(([key]) => key === name);
    return field && fixed([], () => field[1]);
  }

  public toString(): string {
    return `{${this.fields.map(([, value]) => show(value)).join(' ')}}`;
  }

  public toJson(): Dict {
    return ordered(
      this.fields
        .filter(([, value]) => value instanceof Struct || isTrue(value))
        .map(([key, value]) => [
          key.charAt(0).toLowerCase() + key.slice(1),
          value instanceof Time && !this.hasTime ? null : value,
        ]),
    );
  }

  public override toYaml(): Dict {
    return ordered(this.fields.map(([key, value]) => [key.toLowerCase(), value]));
  }
}

/** The condition of this type in a list of them, or else one whose status is Unknown. */
export function conditionIn(conditions: Value, type: string): Struct {
  const found = (isList(conditions) ? conditions : []).filter(isDict).find((item) => item.get('type') === type);
  return new Condition(found ?? new Map(Object.entries({ type, status: 'Unknown' })));
}
