import type { ApiObject } from 'cdk8s';
import type { Schema } from '../../base/manifest/kind-schema';
import type { FieldPath } from '../../base/manifest/object';

/** A variable that a loop binds. Its identity is the object's; the compiler gives it a name. */
export interface Variable {
  readonly hint: string;
}

export type Root =
  | { readonly from: 'claim' }
  | { readonly from: 'cluster' }
  | { readonly from: 'variable'; readonly variable: Variable }
  | { readonly from: 'observed' | 'connection'; readonly resource: ApiObject };

export interface Read {
  readonly op: 'read';
  readonly root: Root;
  /** A number is an index into a list. */
  readonly path: FieldPath;
  /** Whether the claim may leave it out. An observed value is never optional: it is waited for. */
  readonly optional: boolean;
  readonly schema: Schema;
}

/** What a symbolic value stands for. */
export type Expression =
  | Read
  | { readonly op: 'literal'; readonly value: string | number | boolean | null }
  | { readonly op: 'list'; readonly items: readonly Expression[] }
  | { readonly op: 'dict'; readonly entries: readonly (readonly [key: Expression, value: Expression])[] }
  | { readonly op: 'text'; readonly parts: readonly Expression[] }
  /** A function of Go's templates or of Sprig. */
  | { readonly op: 'call'; readonly name: string; readonly args: readonly Expression[]; readonly schema: Schema }
  | { readonly op: 'named'; readonly hint: string; readonly value: Expression }
  /** Absent unless `test` holds. */
  | { readonly op: 'onlyIf'; readonly test: Expression; readonly value: Expression }
  | { readonly op: 'isSet'; readonly value: Expression }
  | { readonly op: 'orElse'; readonly value: Expression; readonly fallback: Expression }
  | { readonly op: 'map'; readonly list: Expression; readonly variable: Variable; readonly body: Expression };

export const STRING: Schema = { type: 'string' };
/** Told apart from `STRING` by identity, so that names need no more cleaning than their form asks. */
export const DNS_LABEL: Schema = { type: 'string' };
export const DNS_SUBDOMAIN: Schema = { type: 'string' };
export const BOOLEAN: Schema = { type: 'boolean' };

export function literal(value: string | number | boolean | null): Expression {
  return { op: 'literal', value };
}

export function call(name: string, schema: Schema, ...args: Expression[]): Expression {
  return { op: 'call', name, schema, args };
}

export function read(root: Root, path: FieldPath, schema: Schema, optional = false): Read {
  return { op: 'read', root, path, schema, optional };
}

/** What is known of the value's shape. `{}` is anything. */
export function schemaOf(expression: Expression): Schema {
  switch (expression.op) {
    case 'read':
    case 'call':
      return expression.schema;
    case 'literal':
      return expression.value === null ? {} : { type: typeof expression.value as Schema['type'] };
    case 'list':
    case 'map':
      return { type: 'array' };
    case 'dict':
      return { type: 'object' };
    case 'text':
      return STRING;
    case 'named':
    case 'onlyIf':
      return schemaOf(expression.value);
    case 'isSet':
      return BOOLEAN;
    case 'orElse': {
      const schema = schemaOf(expression.value);
      const { type } = schemaOf(expression.fallback);
      return type === schema.type || (type === 'number' && schema.type === 'integer') ? schema : {};
    }
  }
}

export function operandsOf(expression: Expression): readonly Expression[] {
  switch (expression.op) {
    case 'read':
    case 'literal':
      return [];
    case 'list':
      return expression.items;
    case 'dict':
      return expression.entries.flat();
    case 'text':
      return expression.parts;
    case 'call':
      return expression.args;
    case 'named':
    case 'isSet':
      return [expression.value];
    case 'orElse':
      return [expression.value, expression.fallback];
    case 'onlyIf':
      return [expression.test, expression.value];
    case 'map':
      return [expression.list, expression.body];
  }
}

export function readsOf(expression: Expression): Read[] {
  return expression.op === 'read' ? [expression] : operandsOf(expression).flatMap(readsOf);
}

/** Whether JavaScript can work the value out at once. A JSON document is always left to the template. */
export function isPlain(expression: Expression): boolean {
  if (expression.op === 'read' || (expression.op === 'call' && expression.name === 'toJson')) return false;
  return operandsOf(expression).every(isPlain);
}

export function isOptional(expression: Expression): boolean {
  if (expression.op === 'read') return expression.optional;
  if (expression.op === 'orElse') return isOptional(expression.fallback) && mayBeAbsent(expression.value);
  return expression.op === 'onlyIf';
}

export function mayBeAbsent(expression: Expression): boolean {
  return isOptional(expression) || awaitedReads(expression).length > 0;
}

export type ObservedRead = Read & { readonly root: { readonly resource: ApiObject } };

export function isObserved(value: Read): value is ObservedRead {
  return 'resource' in value.root;
}

/** The observed values without which the expression has no value. */
export function awaitedReads(expression: Expression): ObservedRead[] {
  if (expression.op === 'read') return isObserved(expression) ? [expression] : [];
  if (expression.op === 'isSet') return [];
  if (expression.op === 'orElse') return awaitedReads(expression.fallback);
  return operandsOf(expression).flatMap(awaitedReads);
}
