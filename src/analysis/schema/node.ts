import type { Schema, ValidationRule } from '../../base/manifest/kind-schema';

const NONE: readonly never[] = [];
const LIMITS = [
  ...['enum', 'format', 'pattern', 'minimum', 'maximum', 'multipleOf', 'minLength', 'maxLength'],
  ...['minItems', 'maxItems', 'minProperties', 'maxProperties'],
];

function listOr<T>(list: readonly T[] | undefined): readonly T[] {
  return Array.isArray(list) ? (list as readonly T[]) : NONE;
}

/**
 * A schema as the walkers read it: of one shape, so that they stay quick, and with children that are made on first use,
 * since an object sets few of its kind's fields. It bears a malformed schema, which is reported on its definition.
 */
export class SchemaNode {
  private static readonly nodes = new WeakMap<Schema, SchemaNode>();
  private static readonly anything = new SchemaNode({ 'x-kubernetes-preserve-unknown-fields': true, nullable: true });

  public static of(schema: Schema): SchemaNode {
    if (typeof schema !== 'object' || schema === null) return SchemaNode.anything;
    let node = SchemaNode.nodes.get(schema);
    if (!node) SchemaNode.nodes.set(schema, (node = new SchemaNode(schema)));
    return node;
  }

  public readonly type: Schema['type'] | 'int-or-string';
  public readonly nullable: boolean;
  public readonly default: unknown;
  public readonly keepsUnknown: boolean;
  public readonly embedded: boolean;
  public readonly listType: Schema['x-kubernetes-list-type'];
  public readonly mapKeys: readonly string[];
  public readonly required: readonly string[];
  public readonly rules: readonly ValidationRule[];
  public readonly hasLimits: boolean;
  public readonly hasCombinations: boolean;
  /** The schema of a list's items. */
  public readonly items: SchemaNode | undefined;
  /** The schema of a map's values. */
  public readonly values: SchemaNode | undefined;
  private readonly properties: Readonly<Record<string, Schema>>;
  private readonly children = new Map<string, SchemaNode>();
  private namesWithDefaults: readonly string[] | undefined = undefined;

  private constructor(public readonly schema: Schema) {
    const { additionalProperties: values, items } = schema;
    this.type = schema['x-kubernetes-int-or-string'] ? 'int-or-string' : schema.type;
    this.nullable = schema.nullable === true;
    this.default = schema.default ?? undefined;
    this.keepsUnknown = schema['x-kubernetes-preserve-unknown-fields'] === true;
    this.embedded = schema['x-kubernetes-embedded-resource'] === true;
    this.listType = schema['x-kubernetes-list-type'];
    this.mapKeys = listOr(schema['x-kubernetes-list-map-keys']);
    this.required = listOr(schema.required);
    this.rules = listOr(schema['x-kubernetes-validations']).filter((rule) => typeof rule?.rule === 'string');
    this.hasLimits = LIMITS.some((keyword) => keyword in schema);
    this.hasCombinations = Boolean(schema.allOf ?? schema.anyOf ?? schema.oneOf ?? schema.not);
    this.items = items ? SchemaNode.of(items) : undefined;
    this.values = values ? SchemaNode.of(values === true ? { nullable: true } : values) : undefined;
    this.properties = schema.properties ?? {};
  }

  public get propertyNames(): string[] {
    return Object.keys(this.properties);
  }

  public get defaulted(): readonly string[] {
    return (this.namesWithDefaults ??= this.propertyNames.filter((name) => this.properties[name]?.default != null));
  }

  public property(name: string): SchemaNode | undefined {
    let child = this.children.get(name);
    if (!child && Object.hasOwn(this.properties, name)) {
      this.children.set(name, (child = SchemaNode.of(this.properties[name] ?? {})));
    }
    return child;
  }

  /** A property, or an entry of a map. */
  public member(name: string): SchemaNode | undefined {
    return this.property(name) ?? this.values;
  }
}
