import { oncePerText, oncePerType } from '../memo';

export type JsonRecord = Record<string, unknown>;

export interface ObjectMeta {
  readonly name?: string;
  readonly namespace?: string;
  readonly labels?: Readonly<Record<string, string>>;
  readonly annotations?: Readonly<Record<string, string>>;
  readonly [field: string]: unknown;
}

/** A plain Kubernetes object, where authoring and analysis meet. */
export interface KubeObject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata?: ObjectMeta;
  readonly [field: string]: unknown;
}

/** Names an object in a report. */
export interface ObjectRef {
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace?: string;
  readonly name?: string;
}

/** Keys and list indexes, from the root of an object. */
export type FieldPath = readonly (string | number)[];

export function isRecord(value: unknown): value is JsonRecord {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isKubeObject(value: unknown): value is KubeObject {
  return isRecord(value) && typeof value.apiVersion === 'string' && typeof value.kind === 'string';
}

// These are asked of every object by every rule, and a string that is cut anew must be hashed anew for each look-up.
const groupIn = oncePerText((apiVersion) => apiVersion.slice(0, Math.max(apiVersion.indexOf('/'), 0)));
const versionIn = oncePerText((apiVersion) => apiVersion.slice(apiVersion.indexOf('/') + 1));

/** The API group; empty for Kubernetes' core group. */
export function groupOf({ apiVersion }: { readonly apiVersion: string }): string {
  return groupIn(apiVersion);
}

export function versionOf({ apiVersion }: { readonly apiVersion: string }): string {
  return versionIn(apiVersion);
}

/** `Bucket.s3.aws.m.upbound.io`, as kubectl spells a kind; `Secret` in the core group. */
export const groupKindOf = oncePerType((type) => (groupOf(type) ? `${type.kind}.${groupOf(type)}` : type.kind));

/** Equal for two manifests that describe one object in a cluster, whatever their versions. */
export function identityOf(object: KubeObject): string {
  return `${groupKindOf(object)}/${object.metadata?.namespace ?? ''}/${object.metadata?.name ?? ''}`;
}

export function refOf({ apiVersion, kind, metadata }: KubeObject): ObjectRef {
  return { apiVersion, kind, namespace: metadata?.namespace, name: metadata?.name };
}

/** `Bucket team-a/reports`. */
export function describeRef({ kind, namespace, name }: ObjectRef): string {
  return name === undefined ? kind : `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
}

/** The value at a path, or undefined where any step is missing. */
export function valueAt(root: unknown, ...path: FieldPath): unknown {
  return follow(root, path);
}

function follow(root: unknown, path: FieldPath): unknown {
  let value = root;
  for (const step of path) {
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, step)) return undefined;
    value = (value as JsonRecord)[step];
  }
  return value;
}

export function stringAt(root: unknown, ...path: FieldPath): string | undefined {
  const value = follow(root, path);
  return typeof value === 'string' ? value : undefined;
}

export function recordAt(root: unknown, ...path: FieldPath): JsonRecord {
  const value = follow(root, path);
  return isRecord(value) ? value : {};
}

export function listAt(root: unknown, ...path: FieldPath): readonly unknown[] {
  const value = follow(root, path);
  return Array.isArray(value) ? value : [];
}

/** Assigns an own property, even one named `__proto__`. */
export function setKey(record: JsonRecord, key: string, value: unknown): void {
  if (key !== '__proto__') record[key] = value;
  else Object.defineProperty(record, key, { value, enumerable: true, writable: true, configurable: true });
}

/** `spec.pipeline[0].step`, or `metadata.labels["a.b/c"]`. */
export function formatFieldPath(path: FieldPath): string {
  return path
    .map((step, index) => {
      if (typeof step === 'number' || !/^[\w-]+$/.test(step)) return `[${JSON.stringify(step)}]`;
      return index === 0 ? step : `.${step}`;
    })
    .join('');
}
