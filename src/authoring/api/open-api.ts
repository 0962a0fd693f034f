import type { IConstruct } from 'constructs';
import { escapeProperty } from '../../base/manifest/cel-names';
import type { Schema, ValidationRule } from '../../base/manifest/kind-schema';
import { addFinding } from '../../synth/construct-findings';
import type { CelRule, Field, FieldNode, Fields } from '../compose/schema';
import { checkKnownProps } from '../resource/props';

function mayBeAbsent({ options }: FieldNode): boolean {
  return options.optional === true && options.default === undefined;
}

/** The immutable fields below an object that can come or go, by themselves or with a parent. */
function absentImmutables(fields: Fields, parentMayBeAbsent = false): string[][] {
  return Object.entries(fields).flatMap(([name, { node }]) => {
    const absent = parentMayBeAbsent || mayBeAbsent(node);
    if (node.options.immutable) return absent ? [[name]] : [];
    return absent && node.fields ? absentImmutables(node.fields, true).map((path) => [name, ...path]) : [];
  });
}

/** `self == oldSelf` runs only where both exist, so a field could change by being removed and added again. */
function presenceRule(path: readonly string[]): ValidationRule {
  const has = (root: string): string =>
    path.map((_, depth) => `has(${[root, ...path.slice(0, depth + 1).map(escapeProperty)].join('.')})`).join(' && ');
  return {
    rule: path.length === 1 ? `${has('self')} == ${has('oldSelf')}` : `(${has('self')}) == (${has('oldSelf')})`,
    message: `${path.join('.')} cannot be added or removed once the claim exists`,
  };
}

const BOUNDS = [
  ['minimum', 'maximum'],
  ['minLength', 'maxLength'],
  ['minItems', 'maxItems'],
  ['minProperties', 'maxProperties'],
] as const;

/** Why no value could ever be valid. */
function contradictionIn({ base, options }: FieldNode): string | undefined {
  if (base.enum?.length === 0) return 'the enum is empty';
  return BOUNDS.find(([least, most]) => Number(options[least]) > Number(options[most]))?.join(' is above ');
}

/** Whether an immutable string of any length is at or below this field. */
function hasUnboundedImmutable({ base, options, fields = {} }: FieldNode): boolean {
  const isUnbounded = base.type === 'string' && !base.enum && options.maxLength === undefined && !options.format;
  if (isUnbounded && options.immutable) return true;
  return Object.values(fields).some(({ node }) => node && hasUnboundedImmutable(node));
}

/** The API server reckons with the most items, and the longest strings, that a request could hold. */
function exceedsRuleBudget({ options, items, values }: FieldNode): boolean {
  // A list without a key cannot hold an immutable field at all, which the check of the XRD reports.
  const member = options.key === undefined ? values : items;
  const isUnbounded = (options.maxItems ?? options.maxProperties) === undefined;
  return isUnbounded && member?.node !== undefined && hasUnboundedImmutable(member.node);
}

/** Turns the schema builder's fields into OpenAPI. Mistakes are recorded on `owner`. */
export class OpenApiWriter {
  constructor(private readonly owner: IConstruct) {}

  /** With `allOptional`, as for a status, no field is required at any depth. */
  public object(fields: Fields, path: string, rules: readonly CelRule[] = [], allOptional = false): Schema {
    const sound = Object.fromEntries(
      Object.entries(fields).filter(([name, field]) => this.isField(field, `${path}.${name}`)),
    );
    const required = Object.entries(sound).filter(
      ([, { node }]) => !node.options.optional && node.options.default === undefined,
    );
    const validations = [...rules, ...absentImmutables(sound).map(presenceRule)];
    return {
      type: 'object',
      properties: Object.fromEntries(
        Object.entries(sound).map(([name, field]) => [name, this.field(field, `${path}.${name}`, allOptional)]),
      ),
      ...(required.length > 0 && !allOptional && { required: required.map(([name]) => name).sort() }),
      ...(validations.length > 0 && { 'x-kubernetes-validations': validations }),
    };
  }

  private field(field: Field, path: string, allOptional: boolean): Schema {
    if (!this.isField(field, path)) return { type: 'string' };
    const { base, options, allowed, fields, items, values } = field.node;
    checkKnownProps(this.owner, options, allowed);
    this.checkBounds(field.node, path);
    const { immutable, rules = [], pattern, unique, key } = options;
    const plain = Object.entries(options).filter(
      ([name]) =>
        allowed.includes(name) && !['optional', 'immutable', 'rules', 'pattern', 'unique', 'key'].includes(name),
    );
    const validations = [
      ...(rules as CelRule[]),
      ...(immutable ? [{ rule: 'self == oldSelf', message: 'cannot change once the claim exists' }] : []),
    ];
    return {
      ...base,
      ...Object.fromEntries(plain),
      ...(pattern !== undefined && { pattern: this.pattern(pattern as string | RegExp, path) }),
      ...(validations.length > 0 && { 'x-kubernetes-validations': validations }),
      // A map list's key must stay required, even in a status.
      ...(items && { items: this.field(items, `${path}[]`, allOptional && key === undefined) }),
      ...(values && { additionalProperties: this.field(values, `${path}[]`, allOptional) }),
      ...(unique === true && { 'x-kubernetes-list-type': 'set' }),
      ...(typeof key === 'string' && { 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': [key] }),
      ...(fields && this.object(fields, path, validations, allOptional)),
    };
  }

  private checkBounds(node: FieldNode, path: string): void {
    const contradiction = contradictionIn(node);
    if (contradiction) this.report(path, `No value can be valid: ${contradiction}.`, 'Allow at least one value.');
    if (exceedsRuleBudget(node)) {
      this.report(
        path,
        'Any number of immutable strings, of any length, cost more to check than the API server allows. It would refuse the kind.',
        `Give the string a \`maxLength\`, and this field \`${node.items ? 'maxItems' : 'maxProperties'}\`.`,
      );
    }
  }

  private pattern(pattern: string | RegExp, path: string): string {
    if (typeof pattern === 'string') return pattern;
    const flags = pattern.flags.replace(/[ug]/g, '');
    if (/[^ims]/.test(flags))
      this.report(path, `The pattern's flags "${flags}" mean nothing to RE2.`, 'Use only i, m and s.');
    return flags ? `(?${flags})${pattern.source}` : pattern.source;
  }

  private isField(field: unknown, path: string): boolean {
    if ((field as Partial<Field> | undefined)?.node?.base) return true;
    this.report(
      path,
      'This is not a field of the schema builder.',
      'Make it with `schema.string()`, `schema.object({ … })` or the like.',
    );
    return false;
  }

  private report(field: string, message: string, fix: string): void {
    addFinding(this.owner, { rule: 'props/invalid', field, message, fix });
  }
}
