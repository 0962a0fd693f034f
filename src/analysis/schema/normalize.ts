import type { Schema } from '../../base/manifest/kind-schema';
import { type FieldPath, isRecord, type JsonRecord, setKey } from '../../base/manifest/object';
import { SchemaNode } from './node';

export interface NormalizeOptions {
  readonly prune: boolean;
  readonly defaults: boolean;
  /** Go's types read "" as an enum that is not set, and null in a list as an empty item. */
  readonly builtIn?: boolean;
  readonly onUnknown?: (path: FieldPath, parent: SchemaNode, value: unknown) => void;
}

/** What every object has, whatever its schema says. */
export const HEADER_FIELDS: ReadonlySet<string> = new Set(['apiVersion', 'kind', 'metadata']);

const NO_FIELDS = SchemaNode.of({});

/** What the API server does to a value before it validates it. */
class Normalizer {
  constructor(
    private readonly options: NormalizeOptions,
    private readonly path: (string | number)[],
  ) {}

  /** The items of a list that keeps unknown fields keep them too. */
  public value(given: unknown, node: SchemaNode, isResource: boolean, keepsUnknown = node.keepsUnknown): unknown {
    const useDefault = given == null && this.options.defaults && node.default !== undefined;
    const value = useDefault && (given === undefined || !node.nullable) ? structuredClone(node.default) : given;
    if (typeof value !== 'object' || value === null) return value;
    // A value of the wrong type is reported once, not again for each of its fields.
    if (node.type !== undefined && node.type !== (Array.isArray(value) ? 'array' : 'object')) return value;
    if (!Array.isArray(value)) return this.record(value as JsonRecord, node, isResource, keepsUnknown);
    const items = node.items ?? NO_FIELDS;
    const empty = this.options.builtIn && items.type === 'object' ? {} : null;
    return value.map((item, index) => this.child(index, item ?? empty, items, keepsUnknown || items.keepsUnknown));
  }

  private child(step: string | number, value: unknown, node: SchemaNode, keepsUnknown?: boolean): unknown {
    if (typeof value !== 'object' && value !== undefined) return value;
    this.path.push(step);
    const result = this.value(value, node, node.embedded, keepsUnknown);
    this.path.pop();
    return result;
  }

  private record(given: JsonRecord, node: SchemaNode, isResource: boolean, keepsUnknown: boolean): JsonRecord {
    const { prune, defaults, builtIn, onUnknown } = this.options;
    const record: JsonRecord = {};
    for (const key of Object.keys(given)) {
      const value = given[key];
      if (value === undefined) continue;
      const member = isResource && HEADER_FIELDS.has(key) ? undefined : node.member(key);
      if (member) {
        if (value === null && !member.nullable && member.default === undefined) continue;
        if (builtIn && value === '' && member.schema.enum) continue;
        setKey(record, key, this.child(key, value, member));
      } else if (!prune || keepsUnknown || (isResource && HEADER_FIELDS.has(key))) setKey(record, key, value);
      else onUnknown?.([...this.path, key], node, value);
    }
    for (const key of defaults ? node.defaulted : []) {
      if (!Object.hasOwn(record, key)) setKey(record, key, this.child(key, undefined, node.member(key) ?? NO_FIELDS));
    }
    return record;
  }
}

export function normalize(
  value: unknown,
  node: SchemaNode,
  options: NormalizeOptions,
  { isResource = node.embedded, path = [] }: { isResource?: boolean; path?: FieldPath } = {},
): unknown {
  return new Normalizer(options, [...path]).value(value, node, isResource);
}

function normalizeObject<T>(object: T, schema: Schema, options: NormalizeOptions): T {
  const isResource = isRecord(object) && 'apiVersion' in object && 'kind' in object;
  return normalize(object, SchemaNode.of(schema), options, { isResource }) as T;
}

/**
 * The value with its schema's defaults, and without the nulls that the schema does not allow. A nested default applies
 * only where its parent exists. The input is not changed; metadata and parts with no schema may be shared with it.
 */
export function applyDefaults<T>(object: T, schema: Schema): T {
  return normalizeObject(object, schema, { prune: false, defaults: true });
}

/** The value without the fields that the API server would drop. The input is not changed. */
export function prune<T>(object: T, schema: Schema): T {
  return normalizeObject(object, schema, { prune: true, defaults: false });
}
