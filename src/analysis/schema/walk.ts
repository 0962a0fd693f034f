import { isDeepStrictEqual } from 'node:util';
import type { Schema } from '../../base/manifest/kind-schema';
import { type FieldPath, isRecord, type JsonRecord, valueAt } from '../../base/manifest/object';
import { compareText } from '../../base/text';
import { checkLimits, type Reporter } from './limits';
import { SchemaNode } from './node';
import { type Problem, type ProblemKind, quote } from './problem';

/** A value that has CEL rules, which run only once the whole object has the right shape. */
export interface RuleSite {
  readonly node: SchemaNode;
  readonly path: FieldPath;
  readonly value: unknown;
  readonly old: unknown;
  /** An update may leave alone a value that today's rules would refuse. */
  unchanged: boolean;
}

const TYPE_NAMES = {
  ...{ object: 'a map', array: 'a list', string: 'a string', integer: 'a whole number', number: 'a number' },
  ...{ boolean: 'true or false', 'int-or-string': 'a whole number or a string' },
};

const SECRET_FIELD =
  /password|passphrase|token|secret(?:access)?(?:key)?$|privatekey|apikey|credentials?$|^stringData$/i;

function isInt64(value: unknown): boolean {
  return Number.isInteger(value) && Math.abs(value as number) < 2 ** 63;
}

function hasType(value: unknown, type: SchemaNode['type']): boolean {
  switch (type) {
    case 'string':
    case 'boolean':
    case 'number':
      return typeof value === type;
    case 'object':
      return isRecord(value);
    case 'array':
      return Array.isArray(value);
    case 'integer':
      return isInt64(value);
    case 'int-or-string':
      return typeof value === 'string' || isInt64(value);
    default:
      return true;
  }
}

/** Go also decodes a quantity from a fraction, and bytes from a list of them. */
function isOtherGoForm(value: unknown, { schema }: SchemaNode): boolean {
  if (schema.format === 'quantity') return typeof value === 'number';
  return schema.format === 'byte' && Array.isArray(value) && value.every(isInt64);
}

function describeType(value: unknown): string {
  if (value === null) return 'null';
  return typeof value === 'object' ? TYPE_NAMES[Array.isArray(value) ? 'array' : 'object'] : `a ${typeof value}`;
}

function typeFix(value: unknown, type: keyof typeof TYPE_NAMES): string {
  if (type === 'string' && (typeof value === 'number' || typeof value === 'boolean')) {
    return `Put it in quotes: YAML reads it as ${describeType(value)} without them.`;
  }
  if (type === 'object' && Array.isArray(value)) return 'Write its fields directly, without "-".';
  if (type === 'array' && value !== null) return 'Make it a list: start each item with "- ".';
  const isQuoted = typeof value === 'string' && /^(?:true|false|-?\d+(?:\.\d+)?)$/.test(value);
  return isQuoted && hasType(JSON.parse(value), type) ? 'Remove the quotes.' : `Make it ${TYPE_NAMES[type]}.`;
}

/** Equal for items that a set or a keyed list takes for the same one. */
function itemKey(item: unknown, list: SchemaNode): string {
  const identity = list.listType === 'map' ? list.mapKeys.map((key) => valueAt(item, key)) : item;
  return JSON.stringify(identity, (_, value: unknown) =>
    isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => compareText(a, b))) : value,
  );
}

/** Validates a value that has been pruned and defaulted. */
export class Walk implements Reporter {
  public readonly problems: Problem[] = [];
  public readonly ruleSites: RuleSite[] = [];
  /** Objects inside the object, whose own headers need checking. */
  public readonly embedded: { path: FieldPath; value: JsonRecord }[] = [];
  private readonly path: (string | number)[];

  constructor(
    public readonly builtIn: boolean,
    private inSecret: boolean,
    path: FieldPath = [],
  ) {
    this.path = [...path];
  }

  public report(kind: ProblemKind, message: string, fix: string, ...below: FieldPath): void {
    this.problems.push({ kind, path: [...this.path, ...below], message, fix });
  }

  public show(value: unknown): string {
    const field = this.path.findLast((step) => typeof step === 'string') ?? '';
    const hasUserInfo = typeof value === 'string' && /:\/\/[^/]*@/.test(value);
    return this.inSecret || typeof value === 'object' || hasUserInfo || SECRET_FIELD.test(field)
      ? 'The value'
      : quote(value);
  }

  /** `old` is the same value before an update, where there was one. */
  public visit(value: unknown, node: SchemaNode, old?: unknown): void {
    const [firstProblem, firstSite] = [this.problems.length, this.ruleSites.length];
    this.judge(value, node, old);
    if (old === undefined || (this.problems.length === firstProblem && this.ruleSites.length === firstSite)) return;
    if (!isDeepStrictEqual(value, old)) return;
    this.problems.length = firstProblem;
    for (const site of this.ruleSites.slice(firstSite)) site.unchanged = true;
  }

  private judge(value: unknown, node: SchemaNode, old: unknown): void {
    if (value === null && (node.nullable || this.builtIn)) {
      if (node.hasLimits && !this.builtIn) checkLimits(value, node.schema, this);
      return;
    }
    if (node.type !== undefined && !hasType(value, node.type) && !(this.builtIn && isOtherGoForm(value, node))) {
      const message = `${this.show(value)} is ${describeType(value)}, where ${TYPE_NAMES[node.type]} is needed.`;
      return this.report('type', message, typeFix(value, node.type));
    }
    if (node.hasLimits) checkLimits(value, node.schema, this);
    if (node.hasCombinations) this.combinations(value, node.schema);
    if (node.rules.length > 0) this.ruleSites.push({ node, path: [...this.path], value, old, unchanged: false });
    if (Array.isArray(value)) this.list(value, node, old);
    else if (isRecord(value)) this.record(value, node, old);
  }

  private child(step: string | number, value: unknown, node: SchemaNode, old: unknown): void {
    this.path.push(step);
    this.visit(value, node, old);
    this.path.pop();
  }

  private record(record: JsonRecord, node: SchemaNode, old: unknown): void {
    const wasInSecret = this.inSecret;
    this.inSecret ||= record.kind === 'Secret' && record.apiVersion === 'v1';
    if (node.embedded) this.embedded.push({ path: [...this.path], value: record });
    for (const name of node.required) {
      if (!Object.hasOwn(record, name)) this.report('required', `"${name}" is required.`, `Set "${name}".`, name);
    }
    for (const key of Object.keys(record)) {
      const member = node.member(key);
      const value = record[key];
      if (member && value !== undefined) this.child(key, value, member, old === undefined ? old : valueAt(old, key));
    }
    this.inSecret = wasInSecret;
  }

  private list(list: readonly unknown[], node: SchemaNode, old: unknown): void {
    const keys = node.listType === 'map' || node.listType === 'set' ? list.map((item) => itemKey(item, node)) : [];
    // Only in a keyed list can an item be told to be an earlier one.
    const oldItems =
      node.listType === 'map' && Array.isArray(old)
        ? new Map(old.map((item) => [itemKey(item, node), item]))
        : undefined;
    const { items } = node;
    if (items) list.forEach((item, index) => this.child(index, item, items, oldItems?.get(keys[index] ?? '')));
    if (keys.length < 2) return;
    const firstIndexes = new Map<string, number>();
    keys.forEach((key, index) => {
      const first = firstIndexes.get(key);
      if (first === undefined) return void firstIndexes.set(key, index);
      const same = node.listType === 'map' ? `has the same ${node.mapKeys.join(' and ')} as` : 'is the same as';
      this.report('duplicate', `This item ${same} item ${first}.`, 'Remove or change one of the two.', index);
    });
  }

  private combinations(value: unknown, { allOf, anyOf, oneOf, not }: Schema): void {
    const attempt = (branch: Schema): Problem[] => {
      const walk = new Walk(this.builtIn, this.inSecret, this.path);
      walk.visit(value, SchemaNode.of(branch));
      return walk.problems.filter(({ kind }) => kind !== 'not-checked');
    };
    const choose = (branches: unknown, most: number): void => {
      if (!Array.isArray(branches) || branches.length === 0) return;
      const attempts = (branches as Schema[]).map(attempt);
      const fitting = attempts.filter((problems) => problems.length === 0).length;
      if (fitting > most) {
        this.report('combination', `It fits ${fitting} alternatives, and may fit only one.`, 'Keep just one of them.');
      } else if (fitting === 0) {
        const reasons = attempts.map((problems) => problems.map(({ message }) => message).join(' ')).join(' Or: ');
        this.report('combination', `It fits none of the alternatives. ${reasons}`, 'Make it fit one of them.');
      }
    };
    if (Array.isArray(allOf)) for (const branch of allOf as Schema[]) this.visit(value, SchemaNode.of(branch));
    choose(anyOf, Infinity);
    choose(oneOf, 1);
    if (not && attempt(not).length === 0) {
      this.report('combination', `It has a form that the schema forbids: ${quote(not)}`, 'Change or remove it.');
    }
  }
}
