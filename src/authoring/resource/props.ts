import type { IConstruct } from 'constructs';
import { closest } from '../../analysis/schema/suggest';
import { addFinding } from '../../synth/construct-findings';

// Synth runs without the type checker, so what the types forbid is checked here too.

export interface Expectation<T> {
  readonly accepts: (value: unknown) => boolean;
  /** Completes "It must be …". */
  readonly description: string;
  /** Takes the place of a bad value, so that one mistake gives one finding and the rest can still be judged. */
  readonly example: T;
  /** Keeps the value out of the finding. */
  readonly secret?: boolean;
}

export function matching(pattern: RegExp, description: string, example: string): Expectation<string> {
  return { accepts: (value) => typeof value === 'string' && pattern.test(value), description, example };
}

export function oneOf<const T>(values: readonly [T, ...T[]]): Expectation<T> {
  const description = `one of ${values.map((value) => JSON.stringify(value)).join(', ')}`;
  return { accepts: (value) => values.includes(value as T), description, example: values[0] };
}

export function listOf<T>(item: Expectation<T>): Expectation<readonly T[]> {
  const accepts = (value: unknown): boolean => Array.isArray(value) && value.every(item.accepts);
  return { accepts, description: `a list, each item ${item.description}`, example: [item.example] };
}

export const FLAG = oneOf([false, true]);

export function dnsLabel(example: string): Expectation<string> {
  const description = 'at most 63 lower-case letters, digits and dashes, with no dash at either end';
  return matching(/^[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?$/, description, example);
}

/** The value if it is as expected. Otherwise the mistake is recorded and the example stands in. */
export function checkProp<T>(owner: IConstruct, field: string, value: unknown, expectation: Expectation<T>): T {
  const { accepts, description, example, secret } = expectation;
  if (accepts(value)) return value as T;
  const given = value === undefined ? 'is missing' : secret ? 'is not valid' : `is ${JSON.stringify(value)}`;
  addFinding(owner, {
    rule: 'props/invalid',
    field,
    message: `The ${field} ${given}.`,
    fix: `It must be ${description}${description.startsWith('one of') ? '' : `, such as ${JSON.stringify(example)}`}.`,
  });
  return example;
}

export function checkOptionalProp<T>(
  owner: IConstruct,
  field: string,
  value: unknown,
  expectation: Expectation<T>,
): T | undefined {
  return value === undefined ? undefined : checkProp(owner, field, value, expectation);
}

/** A misspelt prop would otherwise be dropped in silence. `fixes` has advice for known wrong names. */
export function checkKnownProps(
  owner: IConstruct,
  props: object,
  known: readonly string[],
  fixes: Readonly<Record<string, string>> = {},
): void {
  for (const field of Object.keys(props).filter((key) => !known.includes(key))) {
    const meant = closest(field, known);
    addFinding(owner, {
      rule: 'props/unknown',
      field,
      message: `There is no prop "${field}".`,
      fix: fixes[field] ?? (meant ? `Did you mean "${meant}"?` : `Use one of: ${known.join(', ')}.`),
    });
  }
}
