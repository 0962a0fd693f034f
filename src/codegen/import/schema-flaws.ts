import { type FieldPath, isRecord, type JsonRecord } from '../../base/manifest/object';

export interface Flaw {
  readonly path: FieldPath;
  readonly problem: string;
}

const TYPES: readonly unknown[] = ['object', 'array', 'string', 'integer', 'number', 'boolean'];

/** The keywords that types are made from, with what each must be. */
const KEYWORDS = new Map<string, readonly [accepts: (value: unknown) => boolean, problem: string]>([
  ['type', [(value) => TYPES.includes(value), `is not one of ${TYPES.join(', ')}`]],
  ['description', [(value) => typeof value === 'string', 'is not text']],
  ['properties', [isRecord, 'is not a map']],
  ['items', [isRecord, 'is not a schema']],
  ['additionalProperties', [(value) => typeof value === 'boolean' || isRecord(value), 'is not a schema']],
  ['required', [Array.isArray, 'is not a list']],
  ['enum', [Array.isArray, 'is not a list']],
  ['$ref', [() => false, 'is a reference, which a CRD may not hold']],
]);

function within(flaw: Flaw | undefined, ...path: FieldPath): Flaw | undefined {
  return flaw && { ...flaw, path: [...path, ...flaw.path] };
}

function elementFlaw(schema: JsonRecord, keyword: string): Flaw | undefined {
  return isRecord(schema[keyword]) ? within(firstFlaw(schema[keyword]), keyword) : undefined;
}

/** The first thing that keeps a schema from becoming types. Kubernetes reads a keyword that is null as absent. */
export function firstFlaw(schema: unknown): Flaw | undefined {
  if (!isRecord(schema)) return { path: [], problem: 'is not a schema' };
  for (const keyword in schema) {
    const rule = KEYWORDS.get(keyword);
    if (rule && schema[keyword] !== null && !rule[0](schema[keyword])) return { path: [keyword], problem: rule[1] };
  }
  const properties = schema.properties as JsonRecord | undefined;
  for (const key in properties) {
    const flaw = firstFlaw(properties[key]);
    if (flaw) return within(flaw, 'properties', key);
  }
  return elementFlaw(schema, 'items') ?? elementFlaw(schema, 'additionalProperties');
}
