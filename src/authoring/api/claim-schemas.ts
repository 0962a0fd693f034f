import type { Schema } from '../../base/manifest/kind-schema';
import { type JsonRecord, type KubeObject, listAt, recordAt, stringAt, valueAt } from '../../base/manifest/object';
import { compareText } from '../../base/text';
import type { Installation } from '../platform/needs';

const FOLDER = 'schemas';
const DRAFT = 'http://json-schema.org/draft-07/schema#';
/** The keywords that mean the same in both dialects. */
const SHARED = /^(?:description|title|default|enum|required|multipleOf|m(?:in|ax)(?:imum|Length|Items|Properties))$/;

/** An editor reads a pattern as JavaScript does, and one that it cannot read spoils the whole schema. */
function portable(pattern: string | undefined): string | undefined {
  if (pattern === undefined || /\(\?[a-zA-Z]|\[\[:/.test(pattern)) return undefined;
  try {
    new RegExp(pattern, 'u');
    return pattern;
  } catch {
    return undefined;
  }
}

/** CEL rules are left to `crosswave check`. An unknown field is an error, as under strict field validation. */
function toJsonSchema(schema: Schema): JsonRecord {
  const { type, properties, items, additionalProperties: values, nullable, minimum, maximum } = schema;
  const types = schema['x-kubernetes-int-or-string'] ? ['integer', 'string'] : type ? [type] : [];
  const isClosed = properties && !schema['x-kubernetes-preserve-unknown-fields'];
  return {
    type: nullable && types.length > 0 ? [...types, 'null'] : types.length > 1 ? types : type,
    ...Object.fromEntries(Object.entries(schema).filter(([keyword]) => SHARED.test(keyword))),
    ...(schema.exclusiveMinimum && { minimum: undefined, exclusiveMinimum: minimum }),
    ...(schema.exclusiveMaximum && { maximum: undefined, exclusiveMaximum: maximum }),
    pattern: portable(schema.pattern),
    uniqueItems: schema['x-kubernetes-list-type'] === 'set' || undefined,
    // The API server fills in a default before it looks for what is required.
    required: schema.required?.filter((name) => properties?.[name]?.default === undefined),
    properties:
      properties && Object.fromEntries(Object.entries(properties).map(([name, one]) => [name, toJsonSchema(one)])),
    items: items && toJsonSchema(items),
    additionalProperties:
      typeof values === 'object' ? toJsonSchema(values) : (values ?? (isClosed ? false : undefined)),
  };
}

const TEXTS = { type: 'object', additionalProperties: { type: 'string' } };
const METADATA = {
  type: 'object',
  required: ['name'],
  properties: {
    name: { type: 'string', maxLength: 63 },
    namespace: { type: 'string' },
    labels: TEXTS,
    annotations: TEXTS,
  },
};

interface ClaimSchema {
  readonly file: string;
  readonly header: JsonRecord;
  readonly schema: JsonRecord;
}

function schemasOf(xrd: KubeObject): ClaimSchema[] {
  const [group, kind = ''] = [stringAt(xrd, 'spec', 'group'), stringAt(xrd, 'spec', 'names', 'kind')];
  const served = listAt(xrd, 'spec', 'versions').filter((version) => valueAt(version, 'served') === true);
  return served.map((version) => {
    const name = stringAt(version, 'name');
    const { description, properties }: Schema = recordAt(version, 'schema', 'openAPIV3Schema');
    const header = { apiVersion: { const: `${group}/${name}` }, kind: { const: kind } };
    return {
      // Where kubeconform looks for it.
      file: `${group}/${kind.toLowerCase()}_${name}.json`,
      header,
      schema: {
        title: kind,
        description,
        type: 'object',
        required: ['apiVersion', 'kind', 'metadata', 'spec'],
        properties: { ...header, metadata: METADATA, spec: toJsonSchema(properties?.spec ?? { type: 'object' }) },
        additionalProperties: false,
      },
    };
  });
}

/** JSON Schemas for editors, by path: one for each version of each claim, and one that picks among them. */
export function claimSchemaFiles(installations: readonly Installation[]): [string, string][] {
  const claims = installations
    .filter(({ api }) => api.KIND.scope === 'Namespaced')
    .flatMap(({ xrd }) => schemasOf(xrd.toJson() as KubeObject))
    .sort((a, b) => compareText(a.file, b.file));
  if (claims.length === 0) return [];
  const choices = (field: string): unknown[] => [
    ...new Set(claims.map(({ header }) => valueAt(header, field, 'const'))),
  ];
  const any = {
    title: 'A claim',
    type: 'object',
    required: ['apiVersion', 'kind'],
    properties: { apiVersion: { enum: choices('apiVersion') }, kind: { enum: choices('kind') } },
    allOf: claims.map(({ header, schema }) => ({
      if: { required: ['apiVersion', 'kind'], properties: header },
      then: schema,
    })),
  };
  return [{ file: 'claims.json', schema: any }, ...claims].map(({ file, schema }) => [
    `${FOLDER}/${file}`,
    `${JSON.stringify({ $schema: DRAFT, ...schema }, undefined, 2)}\n`,
  ]);
}
