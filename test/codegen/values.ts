import fc from 'fast-check';
import { Testing } from 'cdk8s';
import type { Schema } from '../../src/base/manifest/kind-schema';
import { AWKWARD_STRINGS } from '../support/awkward';

const TEXTS = fc.constantFrom(...AWKWARD_STRINGS);
const KEYS = fc.constantFrom('a', 'A', 'app.kubernetes.io/name', 'description', '9', '', 'no', 'constructor');
const FREE_FORM = fc.oneof(TEXTS, fc.integer(), fc.constant({}), fc.constant([{ deep: [true] }]));

function mapOf(values: fc.Arbitrary<unknown>) {
  return fc.dictionary(KEYS, values, { maxKeys: 2, noNullPrototype: true });
}

function objectsOf(schema: Schema): fc.Arbitrary<unknown> {
  const { properties = {}, required = [], additionalProperties } = schema;
  if (typeof additionalProperties === 'object') return mapOf(valuesOf(additionalProperties));
  // Built on demand: ApplicationSet has thousands of fields that no sample reaches.
  const members = Object.entries(properties).map(([key, member]) => [
    key,
    fc.constant(0).chain(() => valuesOf(member)),
  ]);
  const requiredKeys = required.filter((key) => Object.hasOwn(properties, key));
  const named = fc.record(Object.fromEntries(members), { requiredKeys, noNullPrototype: true });
  if (!schema['x-kubernetes-preserve-unknown-fields']) return named;
  const unnamed = fc.dictionary(fc.constantFrom('x-extra', 'X_extra'), FREE_FORM, { noNullPrototype: true });
  return fc.tuple(unnamed, named).map(([extra, known]) => ({ ...extra, ...known }));
}

/** JSON that has a schema's structure. It knows nothing of the generator. */
export function valuesOf(schema: Schema): fc.Arbitrary<unknown> {
  if (schema.nullable) return fc.option(valuesOf({ ...schema, nullable: false }));
  if (schema.enum) return fc.constantFrom(...schema.enum.filter((value) => value !== null));
  if (schema['x-kubernetes-int-or-string']) return fc.oneof(fc.integer(), TEXTS);
  switch (schema.type) {
    case 'string':
      return TEXTS;
    case 'integer':
      return fc.integer();
    case 'number':
      return fc.integer().map((value) => value / 8);
    case 'boolean':
      return fc.boolean();
    case 'array':
      return fc.array(valuesOf(schema.items ?? {}), { maxLength: 2 });
    case 'object':
      return objectsOf(schema);
    default:
      return FREE_FORM;
  }
}

/** Props for the class of one version of a kind. */
export function sampleProps(schema: Schema, managed: boolean, numRuns: number): object[] {
  const holder = managed ? schema.properties!.spec : schema;
  const isProp = (key: string) =>
    managed
      ? ['forProvider', 'initProvider'].includes(key)
      : !['apiVersion', 'kind', 'metadata', 'status'].includes(key);
  const properties = Object.fromEntries(Object.entries(holder.properties ?? {}).filter(([key]) => isProp(key)));
  const values = valuesOf({ type: 'object', properties, required: Object.keys(properties) });
  return fc.sample(values, { seed: 7, numRuns }) as object[];
}

/** The object that a generated class makes of its props, and the part of it that the props should have become. */
export function roundTrip(Class: any, props: object, managed: boolean) {
  const json = new Class(Testing.chart(), 'sample', structuredClone(props)).toJson();
  const holder = managed ? json.spec : json;
  return { json, props: Object.fromEntries(Object.keys(props).map((key) => [key, holder[key]])) };
}

/** TypeScript that passes each sample to a class, for the compiler to judge. */
export function constructions(className: string, samples: object[]) {
  return samples.map((props) => `new ${className}(scope, 'id', ${JSON.stringify(props)});`);
}

export const SCOPE = "declare const scope: import('constructs').Construct;";
