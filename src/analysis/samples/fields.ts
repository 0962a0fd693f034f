import type { FieldPath } from '../../base/manifest/object';
import type { SchemaNode } from '../schema/node';
import { scalarsFor } from './scalars';

/** A field of a schema, with the values that it can be given. */
export interface Field {
  readonly node: SchemaNode;
  /** `*` stands for a list's items and a map's values. */
  readonly path: FieldPath;
  readonly parent: Field | undefined;
  readonly children: Field[];
  /** Empty for an object or a list. */
  readonly scalars: readonly unknown[];
}

/** The fields that are set beyond the required ones, each with the number of the value that it takes. */
export type Choices = ReadonlyMap<Field, number>;

/** Crossplane's own fields, which choose a Composition and do not feed one. */
const MACHINERY =
  /^(?:crossplane|composition(?:Revision)?(?:Ref|Selector)|compositionUpdatePolicy|compositeDeletePolicy|resourceRefs?|claimRef|writeConnectionSecretToRef)$/;
const ANY = '*';
const EMBEDDED_TYPE = Object.entries({ apiVersion: 'v1', kind: 'ConfigMap' });
const USUAL_ITEMS = 2;
/** These keep a schema with huge bounds or deeply nested lists from making a huge claim. */
const MOST_ITEMS = 20;
const MOST_VALUES = 2000;

function membersOf(node: SchemaNode, isSpec: boolean): [string, SchemaNode | undefined][] {
  const names = node.propertyNames.filter((name) => !isSpec || !MACHINERY.test(name));
  return [
    ...names.map((name): [string, SchemaNode | undefined] => [name, node.property(name)]),
    [ANY, node.items ?? node.values],
  ];
}

function itemsNeeded(field: Field | undefined): number {
  return field ? Math.max(Math.min(field.node.schema.minItems ?? 0, MOST_ITEMS), itemsNeeded(field.parent)) : 0;
}

/** `spec` and all the fields under it, parents first. */
export function fieldsOf(spec: SchemaNode, word: string): Field[] {
  const fields: Field[] = [];
  const visit = (node: SchemaNode, path: FieldPath, parent: Field | undefined, above: readonly string[]): void => {
    const name = String(path.findLast((step) => step !== ANY));
    const own = node.rules.map(({ rule }) => rule);
    const rules = [...own, ...above.filter((rule) => rule.includes(name))];
    const isScalar = node.type !== 'object' && node.type !== 'array';
    const field = {
      node,
      path,
      parent,
      children: [],
      scalars: isScalar ? scalarsFor(node, { name, word, rules, items: itemsNeeded(parent) }) : [],
    };
    fields.push(field);
    parent?.children.push(field);
    const inherited = node.items ? [...above, ...own.map((rule) => `${name} ${rule}`)] : [...above, ...own];
    for (const [step, child] of membersOf(node, !parent)) if (child) visit(child, [...path, step], field, inherited);
  };
  visit(spec, ['spec'], undefined, []);
  return fields;
}

/** To set a field, all that holds it is set too. */
export function choose(choices: Choices, more: Iterable<readonly [Field, number]>): Choices {
  const chosen = new Map(choices);
  for (const [field, number] of more) {
    chosen.set(field, number);
    for (let { parent } = field; parent && !chosen.has(parent); { parent } = parent) chosen.set(parent, 0);
  }
  return chosen;
}

/** Drops the items that a set or a keyed list would refuse. */
function distinctItems({ mapKeys }: SchemaNode, items: readonly unknown[]): unknown[] {
  const keyOf = (item: unknown): string => JSON.stringify(item, mapKeys.length > 0 ? [...mapKeys] : undefined);
  return [...new Map(items.map((item) => [keyOf(item), item])).values()];
}

/** The value of a field under these choices. */
export function valueOf(root: Field, choices: Choices): unknown {
  let made = 0;
  // `shift` tells the items of a list apart.
  const make = (field: Field, shift: number): unknown => {
    const { node, scalars, children } = field;
    const { minItems, maxItems, minProperties, maxProperties } = node.schema;
    if (node.type !== 'object' && node.type !== 'array')
      return scalars[((choices.get(field) ?? 0) + shift) % scalars.length];
    const element = children.find(({ path }) => path.at(-1) === ANY);
    const least = minItems ?? minProperties ?? 0;
    const wanted = Math.max(least, element && choices.has(element) ? USUAL_ITEMS : 0);
    const size = Math.min(wanted, maxItems ?? maxProperties ?? Infinity, made++ < MOST_VALUES ? MOST_ITEMS : 0);
    const elements = element ? Array.from({ length: size }, (_, index) => make(element, index)) : [];
    if (node.type === 'array') {
      const distinct = distinctItems(node, elements);
      return distinct.length >= least ? distinct : elements;
    }
    const needed = [...node.required, ...(field.parent?.node.mapKeys ?? [])];
    const named = children
      .filter((child) => child !== element)
      .filter((child, index) => choices.has(child) || index < least || needed.includes(String(child.path.at(-1))));
    return Object.fromEntries([
      ...(node.embedded ? EMBEDDED_TYPE : []),
      ...named.map((child) => [child.path.at(-1), make(child, shift)]),
      ...elements.map((value, index) => [`key${index + 1}`, value]),
    ]);
  };
  return make(root, 0);
}
