import type { Schema } from '../../base/manifest/kind-schema';

const ANY: Schema = { 'x-kubernetes-preserve-unknown-fields': true, nullable: true };
const NESTED: Schema = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
const STRING: Schema = { type: 'string' };

function each(names: string, schema: Schema): Record<string, Schema> {
  return Object.fromEntries(names.split(' ').map((name) => [name, schema]));
}

const RULE: Schema = {
  type: 'object',
  required: ['rule'],
  properties: {
    ...each('rule message messageExpression fieldPath', STRING),
    reason: {
      ...STRING,
      enum: ['FieldValueInvalid', 'FieldValueForbidden', 'FieldValueRequired', 'FieldValueDuplicate'],
    },
    optionalOldSelf: { type: 'boolean' },
  },
};

const FLAGS = 'nullable x-kubernetes-preserve-unknown-fields x-kubernetes-embedded-resource x-kubernetes-int-or-string';

/** The schema of one level of a CRD's schema. */
export const KEYWORDS: Schema = {
  type: 'object',
  properties: {
    type: { ...STRING, enum: ['array', 'boolean', 'integer', 'number', 'object', 'string'] },
    ...each('description title format pattern', STRING),
    ...each('default example additionalProperties', ANY),
    ...each('minimum maximum multipleOf', { type: 'number' }),
    ...each('minLength maxLength minItems maxItems minProperties maxProperties', { type: 'integer' }),
    ...each(`exclusiveMinimum exclusiveMaximum uniqueItems ${FLAGS}`, { type: 'boolean' }),
    ...each('properties items not externalDocs', NESTED),
    ...each('allOf anyOf oneOf', { type: 'array', items: { ...NESTED, nullable: true } }),
    ...each('required x-kubernetes-list-map-keys', { type: 'array', items: { ...STRING, nullable: true } }),
    enum: { type: 'array', items: ANY },
    'x-kubernetes-list-type': { ...STRING, enum: ['atomic', 'set', 'map'] },
    'x-kubernetes-map-type': { ...STRING, enum: ['atomic', 'granular'] },
    'x-kubernetes-validations': { type: 'array', items: RULE },
  },
};

/** JSON Schema that the API server knows and refuses. */
export const REFUSED_KEYWORDS = '$ref $schema id definitions dependencies patternProperties additionalItems'.split(' ');

/** What says a value's shape, which `allOf`, `anyOf`, `oneOf` and `not` may not. */
export const NOT_IN_BRANCHES = [
  ...`type description title default additionalProperties ${FLAGS}`.split(' '),
  ...['list-type', 'list-map-keys', 'map-type', 'validations'].map((name) => `x-kubernetes-${name}`),
];
