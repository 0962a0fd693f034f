import type { Schema } from '../../base/manifest/kind-schema';
import { isRecord, type JsonRecord, setKey } from '../../base/manifest/object';

/** Follows only the keywords that hold schemas: a field, a default or an enum may be named `description` too. */
export function withoutDescriptions(schema: Schema): Schema {
  if (!isRecord(schema)) return schema;
  const plain: JsonRecord = {};
  for (const keyword in schema) {
    if (keyword !== 'description') setKey(plain, keyword, plainValue(keyword, schema[keyword]));
  }
  return plain;
}

function plainValue(keyword: string, value: unknown): unknown {
  switch (keyword) {
    case 'properties':
      return isRecord(value) ? mapSchemas(value as Record<string, Schema>, withoutDescriptions) : value;
    case 'items':
    case 'additionalProperties':
    case 'not':
      return withoutDescriptions(value as Schema);
    case 'allOf':
    case 'anyOf':
    case 'oneOf':
      return Array.isArray(value) ? (value as Schema[]).map(withoutDescriptions) : value;
    default:
      return value;
  }
}

export function mapSchemas(
  schemas: Readonly<Record<string, Schema>>,
  change: (schema: Schema) => Schema,
): Record<string, Schema> {
  const changed: Record<string, Schema> = {};
  for (const key in schemas) setKey(changed, key, change(schemas[key] as Schema));
  return changed;
}
