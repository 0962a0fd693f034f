import type { IConstruct } from 'constructs';
import type { CloudName } from '../../base/crossplane/managed';
import { isRecord, type JsonRecord, stringAt } from '../../base/manifest/object';
import type { KindSource } from '../platform/needs';
import { checkKnownProps, checkProp, type Expectation } from '../resource/props';
import { CLOUDS } from './clouds';
import type { ControllerNeeds } from './permissions';

/** What the entries of one cloud's declarations must be. */
export interface NeedsShape<Permission, Grant> {
  readonly controller: Expectation<Permission>;
  readonly grants: Expectation<Grant>;
}

export interface Declared<Permission, Grant> {
  readonly kinds: readonly { readonly apiVersion: string; readonly kind: string }[];
  readonly controller: readonly Permission[];
  readonly grants?: readonly Grant[];
}

type Test = (value: unknown) => boolean;

export const isText =
  (pattern: RegExp): Test =>
  (value) =>
    typeof value === 'string' && pattern.test(value);

export const isSome =
  (test: Test): Test =>
  (value) =>
    Array.isArray(value) && value.length > 0 && value.every(test);

export const isAbsentOr =
  (test: Test): Test =>
  (value) =>
    value === undefined || test(value);

/** An object with no other fields: a misspelt one could widen what is granted. */
export const hasFields =
  (tests: Readonly<Record<string, Test>>): Test =>
  (value) =>
    isRecord(value) &&
    Object.keys(value).every((key) => Object.hasOwn(tests, key)) &&
    Object.entries(tests).every(([key, test]) => test(value[key]));

const typeOf = (source: KindSource): Declared<never, never>['kinds'][number] =>
  'KIND' in source ? source.KIND : source;

const KIND: Expectation<KindSource> = {
  accepts: (value) => {
    const type = (value as { KIND?: unknown } | undefined)?.KIND ?? value;
    return stringAt(type, 'apiVersion') !== undefined && stringAt(type, 'kind') !== undefined;
  },
  description: "a managed resource's class, or its apiVersion and kind",
  example: { apiVersion: 'sqs.aws.m.upbound.io/v1beta1', kind: 'Queue' },
};
const OBJECT: Expectation<JsonRecord> = { accepts: isRecord, description: 'an object', example: {} };
const LIST: Expectation<unknown[]> = { accepts: Array.isArray, description: 'a list', example: [] };

/** One cloud's part of a declaration, if it has one. Mistakes are recorded on `owner`. */
export function readNeeds<Permission, Grant>(
  owner: IConstruct,
  needs: ControllerNeeds<never>,
  cloud: CloudName,
  facts: object,
  shape: NeedsShape<Permission, Grant>,
): Declared<Permission, Grant>[] {
  const clouds = checkProp(owner, 'needs', needs, OBJECT);
  checkKnownProps(owner, clouds, Object.keys(CLOUDS));
  const given = clouds[cloud];
  if (given === undefined) return [];
  const value = typeof given === 'function' ? (given as (cluster: object) => unknown)(facts) : given;
  const fields = checkProp(owner, `needs.${cloud}`, value, OBJECT);
  checkKnownProps(owner, fields, ['kinds', 'controller', 'grants']);

  const list = <T>(name: string, item: Expectation<T>): T[] =>
    checkProp(owner, `needs.${cloud}.${name}`, fields[name] ?? [], LIST).map((entry, index) =>
      checkProp(owner, `needs.${cloud}.${name}[${index}]`, entry, item),
    );
  return [
    {
      kinds: list('kinds', KIND).map(typeOf),
      controller: list('controller', shape.controller),
      grants: fields.grants === undefined ? undefined : list('grants', shape.grants),
    },
  ];
}

/** The fields of a prop that is an object, if it is given. */
export function checkGroup(
  owner: IConstruct,
  field: string,
  value: unknown,
  known: readonly string[],
): JsonRecord | undefined {
  if (value === undefined) return undefined;
  const fields = checkProp(owner, field, value, { ...OBJECT, description: `an object with ${known.join(' and ')}` });
  checkKnownProps(owner, fields, known);
  return fields;
}
