import type { Schema } from '../../base/manifest/kind-schema';
import { isRecord } from '../../base/manifest/object';

/** A TypeScript type: text around at most one object shape, as in `readonly ` Shape `[]`. */
export interface TypeExpression {
  readonly before: string;
  readonly shape?: Shape;
  readonly after: string;
}

export interface Field {
  readonly key: string;
  readonly optional: boolean;
  readonly type: TypeExpression;
  readonly doc: string;
}

/** An object with named fields. Equal shapes of one {@link ShapeTable} are the same value. */
export interface Shape {
  readonly id: number;
  readonly fields: readonly Field[];
  /** Whether the API server keeps fields that the schema does not name. */
  readonly open: boolean;
}

const FREE_FORM: Schema = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
const SCALARS = { string: 'string', integer: 'number', number: 'number', boolean: 'boolean' } as const;

export function plainType(text: string): TypeExpression {
  return { before: text, after: '' };
}

export function shapeType(shape: Shape): TypeExpression {
  return { before: '', shape, after: '' };
}

function wrap(before: string, inner: TypeExpression, after: string): TypeExpression {
  return { before: before + inner.before, shape: inner.shape, after: inner.after + after };
}

function mapOf(value: TypeExpression): TypeExpression {
  return wrap('{ readonly [key: string]: ', value, ' }');
}

function listOf(item: TypeExpression): TypeExpression {
  const simple = /^\w*$/.test(item.before + item.after);
  return simple ? wrap('readonly ', item, '[]') : wrap('readonly (', item, ')[]');
}

/** A JSON scalar as TypeScript writes it, both as a value and as a type. */
export function literal(value: unknown): string {
  const json = JSON.stringify(value).replace(/[\u2028\u2029]/g, (char) => `\\u${char.charCodeAt(0).toString(16)}`);
  return /^"[^'\\]*"$/.test(json) ? `'${json.slice(1, -1)}'` : json;
}

function enumOf(schema: Schema): TypeExpression | undefined {
  const members = schema.enum?.filter((value) => value !== null);
  if (!members?.length || members.some((value) => typeof value === 'object')) return undefined;
  return plainType([...new Set(members.map(literal))].join(' | '));
}

/** The API server adds these fields to an embedded resource, whether or not its schema has them. */
function withResourceFields(schema: Schema): Schema {
  const text: Schema = { type: 'string' };
  const properties = { apiVersion: text, kind: text, ...schema.properties, metadata: FREE_FORM };
  return { ...schema, properties };
}

/** Turns schemas into types, and finds the shapes that repeat. */
export class ShapeTable {
  private readonly shapes = new Map<string, Shape>();

  constructor(private readonly docs: boolean) {}

  public typeOf(schema: Schema): TypeExpression {
    const type = enumOf(schema) ?? this.structureOf(schema);
    return schema.nullable && type.before !== 'unknown' ? wrap('', type, ' | null') : type;
  }

  /** The fields of an object's schema, but for those in `without`. */
  public fieldsOf({ properties, required }: Schema, without: readonly string[] = []): Field[] {
    const fields: Field[] = [];
    for (const key of Object.keys(properties ?? {}).sort()) {
      const member = properties?.[key];
      if (!member || without.includes(key)) continue;
      // The API server fills in defaults before it looks for required fields.
      const optional = !required?.includes(key) || member.default !== undefined;
      fields.push({ key, optional, type: this.typeOf(member), doc: this.docOf(member) });
    }
    return fields;
  }

  public shapeOf(fields: readonly Field[], open: boolean): Shape {
    let signature = String(open);
    for (const { key, optional, type, doc } of fields) {
      signature += `${key.length},${doc.length},${key}${optional}${doc}${type.before}${type.shape?.id}${type.after}\n`;
    }
    const shape = this.shapes.get(signature) ?? { id: this.shapes.size, fields, open };
    this.shapes.set(signature, shape);
    return shape;
  }

  private structureOf(schema: Schema): TypeExpression {
    if (schema['x-kubernetes-int-or-string']) return plainType('number | string');
    if (!schema.type) return plainType('unknown');
    if (schema.type === 'array') return listOf(this.typeOf(schema.items ?? {}));
    if (schema.type !== 'object') return plainType(SCALARS[schema.type]);
    return this.objectOf(schema['x-kubernetes-embedded-resource'] ? withResourceFields(schema) : schema);
  }

  private objectOf(schema: Schema): TypeExpression {
    const { additionalProperties } = schema;
    const open = Boolean(additionalProperties || schema['x-kubernetes-preserve-unknown-fields']);
    const fields = this.fieldsOf(schema);
    if (fields.length > 0) return shapeType(this.shapeOf(fields, open));
    if (isRecord(additionalProperties)) return mapOf(this.typeOf(additionalProperties));
    return mapOf(plainType(open ? 'unknown' : 'never'));
  }

  private docOf(schema: Schema): string {
    if (!this.docs) return '';
    const text = schema.description ?? '';
    return schema.default === undefined ? text : `${text}\n\n@default ${JSON.stringify(schema.default)}`;
  }
}
