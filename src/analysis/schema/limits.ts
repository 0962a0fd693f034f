import { isDeepStrictEqual } from 'node:util';
import type { Schema } from '../../base/manifest/kind-schema';
import { count } from '../../base/text';
import { formatNamed } from './formats';
import { type ProblemKind, quote } from './problem';
import { matchesRe2 } from './regex';
import { closest } from './suggest';

/** Where the checks of one value report. */
export interface Reporter {
  readonly builtIn: boolean;
  report(kind: ProblemKind, message: string, fix: string): void;
  /** The value for a message, unless it may be a secret. */
  show(value: unknown): string;
}

function checkSize(size: number, unit: string, min: number | undefined, max: number | undefined, to: Reporter): void {
  if (min != null && size < min) {
    to.report('bounds', `It has ${count(size, unit)}, and needs at least ${min}.`, `Give it ${min} or more.`);
  }
  if (max != null && size > max) {
    to.report('bounds', `It has ${count(size, unit)}, and may have at most ${max}.`, `Cut it to ${max} or fewer.`);
  }
}

function checkPattern(text: string, pattern: string, to: Reporter): void {
  try {
    if (matchesRe2(pattern, text)) return;
  } catch {
    return to.report('not-checked', `The schema's pattern ${pattern} is not valid RE2.`, 'Mend the definition.');
  }
  to.report('pattern', `${to.show(text)} does not match the pattern ${pattern}`, 'Change it to match the pattern.');
}

function checkString(text: string, schema: Schema, to: Reporter): void {
  const { minLength, maxLength, pattern } = schema;
  if (minLength != null || maxLength != null) {
    const characters = text.length - (text.match(/[\ud800-\udbff]/g)?.length ?? 0);
    checkSize(characters, 'character', minLength, maxLength, to);
  }
  if (pattern) checkPattern(text, pattern, to);
  const format = typeof schema.format === 'string' ? formatNamed(schema.format, to.builtIn) : undefined;
  if (!format) return;
  if (!format.test) to.report('not-checked', `The format ${schema.format} is not checked.`, 'Check it by hand.');
  else if (!format.test(text)) {
    to.report('format', `${to.show(text)} is not in the format ${schema.format}.`, `Write ${format.description}.`);
  }
}

/** Allows for the error of dividing binary fractions, so that 0.3 is a multiple of 0.1. */
function isMultiple(value: number, factor: number): boolean {
  const ratio = value / factor;
  if (Number.isInteger(value)) return value % Math.trunc(factor) === 0;
  return Math.abs(ratio - Math.round(ratio)) <= Math.abs(ratio) * 1e-9;
}

function checkNumber(value: number, schema: Schema, to: Reporter): void {
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf } = schema;
  const need = (what: string): void => to.report('bounds', `${to.show(value)} is not ${what}.`, `Make it ${what}.`);
  if (minimum != null && (exclusiveMinimum ? value <= minimum : value < minimum)) {
    need(`${exclusiveMinimum ? 'more than' : 'at least'} ${minimum}`);
  }
  if (maximum != null && (exclusiveMaximum ? value >= maximum : value > maximum)) {
    need(`${exclusiveMaximum ? 'less than' : 'at most'} ${maximum}`);
  }
  if (multipleOf && multipleOf < 1 && Number.isInteger(value)) {
    const message = `The API server rounds multipleOf ${multipleOf} down to 0 for a whole number, and so refuses it.`;
    to.report('bounds', message, 'Remove multipleOf from the schema.');
  } else if (multipleOf && !isMultiple(value, multipleOf)) need(`a multiple of ${multipleOf}`);
  if (to.builtIn && schema.format === 'int32' && (value >= 2 ** 31 || value < -(2 ** 31))) {
    need('small enough for 32 bits');
  }
}

function checkEnum(value: unknown, allowed: readonly unknown[], to: Reporter): void {
  if (allowed.includes(value) || allowed.some((member) => isDeepStrictEqual(member, value))) return;
  const meant = typeof value === 'string' ? closest(value, allowed.map(String)) : undefined;
  const choices = `Use one of ${allowed.map(quote).join(', ')}.`;
  to.report('enum', `${to.show(value)} is not allowed.`, meant ? `Did you mean "${meant}"? ${choices}` : choices);
}

/** Enums, bounds, patterns and formats: what a schema says of one value without looking inside it. */
export function checkLimits(value: unknown, schema: Schema, to: Reporter): void {
  if (Array.isArray(schema.enum) && schema.enum.length > 0) checkEnum(value, schema.enum, to);
  if (typeof value === 'string') checkString(value, schema, to);
  else if (typeof value === 'number') checkNumber(value, schema, to);
  else if (Array.isArray(value)) checkSize(value.length, 'item', schema.minItems, schema.maxItems, to);
  else if (typeof value === 'object' && value !== null) {
    checkSize(Object.keys(value).length, 'field', schema.minProperties, schema.maxProperties, to);
  }
}
