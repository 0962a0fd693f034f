import { isDeepStrictEqual } from 'node:util';
import { conditionOf, type Api, type Kind, type Live } from '../support/api';
import type { Cloud } from './cloud';
import type { Store } from './store';

export const NAMESPACE = 'crossplane-system';

export const KINDS = {
  deployment: { apiVersion: 'apps/v1', kind: 'Deployment' },
  serviceAccount: { apiVersion: 'v1', kind: 'ServiceAccount' },
  provider: { apiVersion: 'pkg.crossplane.io/v1', kind: 'Provider' },
  function: { apiVersion: 'pkg.crossplane.io/v1', kind: 'Function' },
  runtimeConfig: { apiVersion: 'pkg.crossplane.io/v1beta1', kind: 'DeploymentRuntimeConfig' },
  activationPolicy: { apiVersion: 'apiextensions.crossplane.io/v1alpha1', kind: 'ManagedResourceActivationPolicy' },
  definition: { apiVersion: 'apiextensions.crossplane.io/v2', kind: 'CompositeResourceDefinition' },
  composition: { apiVersion: 'apiextensions.crossplane.io/v1', kind: 'Composition' },
};

/** Switches that a test may flip at any time. */
export interface Faults {
  /** These objects are left alone, as if their controller were down. */
  ignore?: (object: Live) => boolean;
  /** These packages are installed but not healthy, and such a provider reconciles nothing. */
  unhealthyPackage?: (object: Live) => boolean;
  /** The cloud refuses the identity of these provider configs. */
  unauthenticated?: (config: Live) => boolean;
  /** These managed resources exist in the cloud but do not become Ready. */
  neverReady?: (object: Live) => boolean;
  /** These managed resources are let go without being deleted in the cloud. */
  leaks?: (object: Live) => boolean;
}

export type Controller = (context: Context, object: Live) => Promise<unknown>;

/** What the controllers share. */
export interface Context {
  /** An administrator, for what Crossplane's init container and RBAC manager do. */
  readonly api: Api;
  readonly store: Store;
  readonly cloud: Cloud;
  readonly faults: Faults;
  /** The CRDs that the stand-in has installed, by name. */
  readonly crds: Map<string, Live>;
  /** Watches a kind, and passes each of its objects to the controller again and again. */
  control(kind: Kind, controller: Controller): Promise<void>;
}

export interface Condition {
  readonly type: string;
  readonly status: string;
  readonly reason: string;
  readonly message?: string;
}

export function condition(type: string, holds: boolean, reason: string, message?: string): Condition {
  return { type, status: holds ? 'True' : 'False', reason, ...(message && { message }) };
}

/** Sets conditions and other status fields, keeps the rest, and writes only when something changes. */
export async function setStatus({ api, store }: Context, object: Live, conditions: Condition[], fields: object = {}) {
  const now = new Date().toISOString().replace(/\.\d+/, '');
  const merged = new Map<string, object>((object.status?.conditions ?? []).map((old: Condition) => [old.type, old]));
  for (const next of conditions) {
    const old: any = conditionOf(object, next.type);
    merged.set(next.type, { ...next, lastTransitionTime: old?.status === next.status ? old.lastTransitionTime : now });
  }
  const status = { ...object.status, ...fields, ...(merged.size > 0 && { conditions: [...merged.values()] }) };
  if (isDeepStrictEqual(status, object.status)) return object;
  const patch = [{ op: 'add', path: '/status', value: status }];
  return store.put(await api.patch(object, patch, { subresource: 'status', fieldManager: 'crossplane' }));
}

export async function setFinalizer({ api, store }: Context, object: Live, finalizer: string, wanted: boolean) {
  const { finalizers: old = [], resourceVersion } = object.metadata;
  if (old.includes(finalizer) === wanted) return object;
  const finalizers = wanted ? [...old, finalizer] : old.filter((name: string) => name !== finalizer);
  const patch = { metadata: { finalizers, resourceVersion } };
  return store.put(await api.patch(object, patch, { fieldManager: 'crossplane' }));
}

export function ownerReference({ apiVersion, kind, metadata: { name, uid } }: Live) {
  return { apiVersion, kind, name, uid, controller: true, blockOwnerDeletion: true };
}

export function isPaused(object: Live) {
  return object.metadata.annotations?.['crossplane.io/paused'] === 'true';
}
