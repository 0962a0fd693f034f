import { isProviderOwnKind, MANAGEMENT_POLICIES } from '../../../base/crossplane/managed';
import type { Schema } from '../../../base/manifest/kind-schema';
import {
  type FieldPath,
  groupOf,
  isRecord,
  type JsonRecord,
  type KubeObject,
  listAt,
  stringAt,
  valueAt,
} from '../../../base/manifest/object';
import type { SchemaRegistry } from '../../schema/registry';
import { mapAt, replaceKey, setFirst, take } from '../files/draft';
import { schemaAt } from '../v2/patches';

/** A cluster-scoped kind's namespaced successor. */
export interface Twin {
  readonly apiVersion: string;
  readonly schema: Schema;
  /** Of the old kind, if it is known. */
  readonly oldSchema?: Schema;
}

/** `s3.aws.m.upbound.io` for `s3.aws.upbound.io`, and `helm.m.crossplane.io` for `helm.crossplane.io`. */
export function twinGroupOf(group: string): string | undefined {
  const twin = group.replace(/(?<!\.m)\.(upbound|crossplane)\.io$/, '.m.$1.io');
  return twin === group ? undefined : twin;
}

export function twinOf(type: KubeObject, schemas: SchemaRegistry, kind = type.kind): Twin | undefined {
  const group = twinGroupOf(groupOf(type));
  const version = group && schemas.summary({ apiVersion: `${group}/v1`, kind })?.versions.at(-1);
  const apiVersion = `${group}/${version}`;
  const schema = version && schemas.find({ apiVersion, kind })?.schema;
  return schema ? { apiVersion, schema, oldSchema: schemas.find(type)?.schema } : undefined;
}

export function isLegacyResource(object: KubeObject): boolean {
  return (
    !!twinGroupOf(groupOf(object)) &&
    !isProviderOwnKind(object.kind) &&
    isRecord(valueAt(object, 'spec', 'forProvider'))
  );
}

export function missingTwin(type: KubeObject): { message: string; fix: string } {
  const group = twinGroupOf(groupOf(type));
  return group
    ? {
        message: `No CRD of a ${type.kind} in ${group} is in sight, and only that tells which fields change their shape.`,
        fix: 'If the provider has a release with that group, pass its CRDs, or what "crosswave import" makes of them, to --with.',
      }
    : { message: `Only managed resources are handed over, and a ${type.kind} is none.`, fix: 'Move this API by hand.' };
}

/** Upjet's first versions hold each nested block in a list of one item. */
const isBlock = (schema: Schema | undefined): boolean => schema?.type === 'object' && !!schema.properties;

/** A namespaced resource reads and writes Secrets in its own namespace only. */
function losesNamespace(key: unknown, schema: Schema | undefined): boolean {
  return /Secret(?:To)?Ref$/.test(String(key)) && !schemaAt(schema?.items ?? schema, ['namespace']);
}

function reshape(value: unknown, schema: Schema | undefined, key: string, secretNamespaces: Set<string>): unknown {
  if (Array.isArray(value) && isBlock(schema))
    return value.length > 1 ? value : reshape(value[0], schema, key, secretNamespaces);
  if (Array.isArray(value)) for (const item of value) reshape(item, schema?.items, key, secretNamespaces);
  if (!isRecord(value) || !schema?.properties) return value;
  if (losesNamespace(key, schema)) {
    if (key !== 'writeConnectionSecretToRef' && typeof value.namespace === 'string')
      secretNamespaces.add(value.namespace);
    delete value.namespace;
  }
  for (const [name, member] of Object.entries(value)) {
    const next = reshape(member, schema.properties[name], name, secretNamespaces);
    if (next === undefined) take(value, name);
    else value[name] = next;
  }
  return value;
}

/** Makes a managed resource, or the base of one, its twin in place. Gives the namespaces of the Secrets that it read. */
export function becomeTwin(resource: JsonRecord, twin: Twin): Set<string> {
  const secretNamespaces = new Set<string>();
  const spec = mapAt(resource, 'spec');
  resource.apiVersion = twin.apiVersion;
  reshape(spec, twin.schema.properties?.spec, 'spec', secretNamespaces);
  // A list of actions says whether to delete, whatever deletionPolicy says.
  const isListed = spec.managementPolicies != null && !listAt(spec, 'managementPolicies').includes('*');
  const retains = spec.deletionPolicy === 'Orphan' && !isListed;
  replaceKey(spec, 'deletionPolicy', retains ? { managementPolicies: [...MANAGEMENT_POLICIES.retain] } : {});
  const config = mapAt(spec, 'providerConfigRef');
  setFirst(config, { kind: 'ClusterProviderConfig', name: stringAt(config, 'name') ?? 'default' });
  delete config.policy;
  return secretNamespaces;
}

function changesShape(old: Schema | undefined, next: Schema | undefined): boolean {
  if (!next) return false;
  if (isBlock(next) && old?.type !== 'object') return true;
  if (next.items) return changesShape(old?.items, next.items);
  return Object.entries(next.properties ?? {}).some(
    ([key, member]) => !!old?.properties?.[key] && changesShape(old.properties[key], member),
  );
}

export interface MovedPath {
  readonly path: FieldPath;
  /** `same`: the value there keeps its shape. `unwrapped`: it only stops being a list. `gone`: there is no such field. */
  readonly value: 'same' | 'unwrapped' | 'changed' | 'gone';
}

/** Where a field of the old kind is in its twin. */
export function movePath(old: FieldPath, { schema, oldSchema }: Twin): MovedPath {
  const path: (string | number)[] = [];
  for (const step of old) {
    if ((step !== 0 && step !== '*') || !isBlock(schemaAt(schema, path))) path.push(step);
  }
  if (path[0] === 'metadata') return { path, value: path[1] === 'namespace' ? 'gone' : 'same' };
  const holder = path.slice(0, -1);
  const isGone =
    path.at(-1) === 'namespace' &&
    losesNamespace(
      holder.findLast((step) => typeof step === 'string'),
      schemaAt(schema, holder),
    );
  const [before, after] = [schemaAt(oldSchema, old), schemaAt(schema, path)];
  if (isGone || !changesShape(before, after)) return { path, value: isGone ? 'gone' : 'same' };
  return {
    path,
    value: before?.items && !after?.items && !changesShape(before.items, after) ? 'unwrapped' : 'changed',
  };
}

/** In Crossplane's syntax, which puts no quotes in brackets. */
export function fieldPathText(path: FieldPath): string {
  return path
    .map((step, index) =>
      typeof step === 'number' || !/^[\w-]+$/.test(step) ? `[${step}]` : index > 0 ? `.${step}` : step,
    )
    .join('');
}
