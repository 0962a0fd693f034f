import type { Schema } from '../../base/manifest/kind-schema';
import { type FieldPath, isRecord, type JsonRecord, listAt, recordAt, valueAt } from '../../base/manifest/object';
import { parseRulePath } from './cel/rules';
import { compileCel } from './cel/program';
import { typeCheck, typeOfNode } from './cel/type-check';
import { CelError, CelUnsupported } from './cel/values';
import { KEYWORDS, NOT_IN_BRANCHES, REFUSED_KEYWORDS } from './keywords';
import { SchemaNode } from './node';
import type { Problem } from './problem';
import { compileRe2 } from './regex';
import { validateValue } from './validate';

interface Place {
  readonly path: FieldPath;
  /** Below a list that has no keys, a value cannot be told to be an earlier one. */
  readonly hasOldSelf: boolean;
}

function branchesOf(schema: unknown): [FieldPath, unknown][] {
  const listed = ['allOf', 'anyOf', 'oneOf'].flatMap((keyword) =>
    listAt(schema, keyword).map((branch, index): [FieldPath, unknown] => [[keyword, index], branch ?? {}]),
  );
  return isRecord(valueAt(schema, 'not')) ? [...listed, [['not'], valueAt(schema, 'not')]] : listed;
}

function childrenOf(schema: unknown): [FieldPath, unknown][] {
  const properties = Object.keys(recordAt(schema, 'properties')).map((name) => ['properties', name]);
  const others = [['items'], ['additionalProperties']].filter((path) => isRecord(valueAt(schema, ...path)));
  return [...properties, ...others].map((path) => [path, valueAt(schema, ...path) ?? {}]);
}

class Review {
  public readonly problems: Problem[] = [];

  private report(path: FieldPath, message: string, fix: string): void {
    this.problems.push({ kind: 'structure', path, message, fix });
  }

  /** The type of each keyword's value, at every depth. Unless `strict`, an unknown keyword is dropped unseen. */
  public keywords(schema: unknown, path: FieldPath, strict: boolean): void {
    const given = isRecord(schema) && schema.type === '' ? { ...schema, type: undefined } : schema;
    for (const problem of validateValue(given, KEYWORDS)) {
      const isDropped =
        !strict && problem.kind === 'unknown-field' && !REFUSED_KEYWORDS.includes(String(problem.path[0]));
      if (!isDropped) this.problems.push({ ...problem, path: [...path, ...problem.path] });
    }
    for (const [steps, child] of [...childrenOf(schema), ...branchesOf(schema)]) {
      // The server's strict decoding does not reach inside these two.
      this.keywords(child, [...path, ...steps], strict && steps[0] !== 'items' && steps[0] !== 'additionalProperties');
    }
  }

  public node(schema: Schema, place: Place): void {
    const { path } = place;
    const before = this.problems.length;
    this.shape(schema, path);
    this.limits(schema, path);
    this.list(schema, path);
    for (const [steps, branch] of branchesOf(schema)) this.branch(branch, schema, [...path, ...steps]);
    const hasOldSelf = place.hasOldSelf && (schema.type !== 'array' || schema['x-kubernetes-list-type'] === 'map');
    for (const [steps, child] of childrenOf(schema))
      this.node(child as Schema, { path: [...path, ...steps], hasOldSelf });
    if (this.problems.slice(before).some(({ kind }) => kind === 'structure')) return;
    this.rules(schema, place);
    for (const problem of schema.default == null ? [] : validateValue(schema.default, schema)) {
      const message = `The default does not fit its own schema. ${problem.message}`;
      this.problems.push({ ...problem, message, path: [...path, 'default', ...problem.path] });
    }
  }

  private shape(schema: Schema, path: FieldPath): void {
    const { type, properties, additionalProperties: values } = schema;
    const keepsUnknown = schema['x-kubernetes-preserve-unknown-fields'];
    const hasProperties = Object.keys(properties ?? {}).length > 0;
    if (!type && !keepsUnknown && !schema['x-kubernetes-int-or-string']) {
      this.report(path, 'It has no type.', 'Set "type", or x-kubernetes-preserve-unknown-fields: true for any value.');
    }
    if (type === 'array' && !schema.items) this.report(path, 'The array has no "items".', 'Give its items a schema.');
    if (keepsUnknown === false) {
      this.report([...path, 'x-kubernetes-preserve-unknown-fields'], 'It may only be true.', 'Remove it.');
    }
    if (values != null && typeof values !== 'boolean' && !isRecord(values)) {
      this.report([...path, 'additionalProperties'], 'It is neither a schema nor a boolean.', 'Write { type: ... }.');
    }
    if (hasProperties && values != null && values !== true) {
      this.report([...path, 'additionalProperties'], 'It cannot stand beside "properties".', 'Keep one of the two.');
    }
    if (schema['x-kubernetes-embedded-resource'] && (type !== 'object' || !(hasProperties || keepsUnknown))) {
      const fix = 'Set type: object and x-kubernetes-preserve-unknown-fields: true.';
      this.report(path, 'An embedded resource must be an object with fields.', fix);
    }
    if (schema['x-kubernetes-map-type'] && type !== 'object') {
      this.report([...path, 'x-kubernetes-map-type'], 'Only an object has a map type.', 'Remove it.');
    }
  }

  private limits(schema: Schema, path: FieldPath): void {
    if (schema.uniqueItems) {
      this.report([...path, 'uniqueItems'], 'Kubernetes forbids uniqueItems.', 'Use x-kubernetes-list-type: set.');
    }
    try {
      if (schema.pattern) compileRe2(schema.pattern);
    } catch {
      this.report(
        [...path, 'pattern'],
        'The pattern is not valid RE2.',
        'Mend it. RE2 has no look-around or back-references.',
      );
    }
  }

  private list(schema: Schema, path: FieldPath): void {
    const { listType, mapKeys, items } = SchemaNode.of(schema);
    const at = [...path, listType ? 'x-kubernetes-list-type' : 'x-kubernetes-list-map-keys'];
    if (listType && schema.type !== 'array') this.report(at, 'Only an array has a list type.', 'Remove it.');
    if ((listType === 'map') !== mapKeys.length > 0) {
      this.report(at, 'The list type "map" and x-kubernetes-list-map-keys go together.', 'Set both, or neither.');
    }
    if (!items || !listType || listType === 'atomic') return;
    if (items.nullable) this.report(at, `The items of a ${listType} cannot be nullable.`, 'Remove "nullable".');
    if (listType === 'set' && items.type === 'object' && items.schema['x-kubernetes-map-type'] !== 'atomic') {
      this.report(at, 'The objects in a set must be atomic.', 'Give the items x-kubernetes-map-type: atomic.');
    }
    mapKeys.forEach((name, index) => {
      const key = items.property(name);
      const isScalar = key && key.type !== 'object' && key.type !== 'array' && !key.nullable;
      if (isScalar && (items.required.includes(name) || key.default !== undefined) && mapKeys.indexOf(name) === index)
        return;
      const fix = 'Name, once, a scalar property of the items that is required or has a default.';
      this.report([...path, 'x-kubernetes-list-map-keys', index], `"${name}" cannot be a key of this list.`, fix);
    });
  }

  /** An alternative may only restrict values. Their shape is declared outside it. */
  private branch(branch: unknown, outer: unknown, path: FieldPath): void {
    const isIntOrString = valueAt(outer, 'x-kubernetes-int-or-string') === true;
    for (const keyword of NOT_IN_BRANCHES) {
      const value = valueAt(branch, keyword);
      if ((keyword === 'default' ? value == null : !value) || (keyword === 'type' && isIntOrString)) continue;
      this.report(
        [...path, keyword],
        `"${keyword}" cannot be used inside allOf, anyOf, oneOf or not.`,
        'Move it outside.',
      );
    }
    this.limits(branch as Schema, path);
    for (const [steps, inner] of branchesOf(branch)) this.branch(inner, outer, [...path, ...steps]);
    for (const [steps, child] of childrenOf(branch)) this.branch(child, valueAt(outer, ...steps), [...path, ...steps]);
  }

  private rules(schema: Schema, { path, hasOldSelf }: Place): void {
    const node = SchemaNode.of(schema);
    node.rules.forEach(({ rule, message, messageExpression, fieldPath, optionalOldSelf }, index) => {
      const at = (field: string): FieldPath => [...path, 'x-kubernetes-validations', index, field];
      const self = typeOfNode(node, path.length === 0 || node.embedded);
      const variables = { self, oldSelf: optionalOldSelf ? { name: 'optional', of: self } : self };
      this.expression(at('rule'), () => typeCheck(rule, variables, 'bool'));
      if (messageExpression)
        this.expression(at('messageExpression'), () => typeCheck(messageExpression, variables, 'string'));
      const readsOld = compileCel(rule).reads.has('oldSelf');
      if (readsOld && !hasOldSelf) {
        this.report(
          at('rule'),
          'There is no oldSelf inside a list without keys.',
          'Give the list x-kubernetes-list-type: map.',
        );
      }
      if (optionalOldSelf && !readsOld)
        this.report(at('optionalOldSelf'), 'The rule does not read oldSelf.', 'Remove it.');
      if (message?.trim().includes('\n')) this.report(at('message'), 'A message has one line.', 'Join its lines.');
      const target = parseRulePath(fieldPath ?? '').reduce<SchemaNode | undefined>(
        (parent, step) => parent?.member(String(step)),
        node,
      );
      if (fieldPath && (!target || target === node)) {
        this.report(at('fieldPath'), `${fieldPath} is not a field below this one.`, 'Write a path such as .name.');
      }
    });
  }

  private expression(path: FieldPath, check: () => void): void {
    try {
      check();
    } catch (error) {
      if (!(error instanceof CelError)) throw error;
      const kind = error instanceof CelUnsupported ? 'not-checked' : 'rule';
      const verdict = kind === 'rule' ? 'does not compile' : 'is not checked';
      const fix = kind === 'rule' ? 'Mend the expression.' : 'Try it with "kubectl apply --dry-run=server".';
      this.problems.push({ kind, path, message: `The expression ${verdict}: ${error.message}.`, fix });
    }
  }

  public root(schema: JsonRecord): void {
    if (schema.type && schema.type !== 'object')
      this.report(['type'], 'The root must be an object.', 'Set type: object.');
    for (const keyword of ['nullable', 'additionalProperties'].filter((name) => schema[name])) {
      this.report([keyword], `The root cannot have "${keyword}".`, 'Remove it.');
    }
    const path = ['properties', 'metadata', 'properties'];
    for (const name of Object.keys(recordAt(schema, ...path))) {
      if (name === 'name' || name === 'generateName') continue;
      this.report([...path, name], 'Of metadata, a schema may restrict only name and generateName.', 'Remove it.');
    }
  }
}

/** Why the API server would refuse a CRD with this `openAPIV3Schema`. Paths start at the schema. */
export function structuralProblems(schema: unknown, { strict = true } = {}): Problem[] {
  const review = new Review();
  review.keywords(schema, [], strict);
  if (!isRecord(schema) || review.problems.some(({ kind }) => kind !== 'unknown-field')) return review.problems;
  review.root(schema);
  review.node(schema, { path: [], hasOldSelf: true });
  return review.problems;
}
