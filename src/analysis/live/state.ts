// What a live object says of itself.
import { EXTERNAL_NAME, type Lifecycle } from '../../base/crossplane/managed';
import { allows } from '../../base/crossplane/policies';
import { groupKindOf, type KubeObject, listAt, type ObjectRef, stringAt, valueAt } from '../../base/manifest/object';

export const PAUSED = 'crossplane.io/paused';
export const TRACKING_ID = 'argocd.argoproj.io/tracking-id';
export const CREATE_PENDING = 'crossplane.io/external-create-pending';
export const CREATE_SUCCEEDED = 'crossplane.io/external-create-succeeded';
export const CREATE_FAILED = 'crossplane.io/external-create-failed';
export const RESOURCE_NAME = 'crossplane.io/composition-resource-name';

/** Equal for two references to one object, whatever their versions. */
export function keyOf(ref: ObjectRef): string {
  return `${groupKindOf(ref)}/${ref.namespace ?? ''}/${ref.name ?? ''}`;
}

export function annotationOf(object: KubeObject, key: string): string | undefined {
  return stringAt(object, 'metadata', 'annotations', key);
}

export function externalNameOf(object: KubeObject): string | undefined {
  return annotationOf(object, EXTERNAL_NAME);
}

export function uidOf(object: KubeObject): string | undefined {
  return stringAt(object, 'metadata', 'uid');
}

function conditionOf(object: KubeObject, type: string): unknown {
  return listAt(object, 'status', 'conditions').find((condition) => stringAt(condition, 'type') === type);
}

/** Undefined until the controller has given its verdict. */
export function holds(object: KubeObject, type: string): boolean | undefined {
  const status = stringAt(conditionOf(object, type), 'status');
  return status === 'True' ? true : status === 'False' ? false : undefined;
}

/** The words of the first of these conditions that is false. */
export function complaintOf(object: KubeObject, ...types: string[]): string | undefined {
  const failed = types.find((type) => holds(object, type) === false);
  const condition = failed && conditionOf(object, failed);
  return failed && (stringAt(condition, 'message') || stringAt(condition, 'reason') || `${failed} is False`);
}

/** Why the last reconcile, or the cloud call that it started, failed. */
export function errorOf(object: KubeObject): string | undefined {
  return complaintOf(object, 'Synced', 'LastAsyncOperation');
}

export function isWorking(object: KubeObject): boolean {
  return holds(object, 'Ready') === true && holds(object, 'Synced') === true && !errorOf(object);
}

export function isPaused(object: KubeObject): boolean {
  const policies = valueAt(object, 'spec', 'managementPolicies');
  return annotationOf(object, PAUSED) === 'true' || (Array.isArray(policies) && policies.length === 0);
}

export function deletedAt(object: KubeObject): string | undefined {
  return stringAt(object, 'metadata', 'deletionTimestamp');
}

export function lifecycleOf(resource: KubeObject): Lifecycle {
  if (allows(resource, 'Delete')) return 'manage';
  return allows(resource, 'Create') || allows(resource, 'Update') ? 'retain' : 'observe';
}

/** The object that controls this one, or the v1 claim of a composite. Its namespace is the object's own. */
export function ownerOf(object: KubeObject): ObjectRef | undefined {
  const owner =
    listAt(object, 'metadata', 'ownerReferences').find((each) => valueAt(each, 'controller') === true) ??
    valueAt(object, 'spec', 'claimRef');
  return owner === undefined ? undefined : refIn(owner, object.metadata?.namespace);
}

/** What a composite has composed, or the composite behind a v1 claim. */
export function composedBy(composite: KubeObject): ObjectRef[] {
  const refs = [
    ...listAt(composite, 'spec', 'crossplane', 'resourceRefs'),
    ...listAt(composite, 'spec', 'resourceRefs'),
    valueAt(composite, 'spec', 'resourceRef'),
  ];
  return refs.map((ref) => refIn(ref, composite.metadata?.namespace)).filter(({ kind, name }) => kind && name);
}

/** An entry of Argo CD's or component-operator's list of what it applied. */
export function listedRef(entry: unknown): ObjectRef {
  return {
    apiVersion: [stringAt(entry, 'group'), stringAt(entry, 'version')].filter(Boolean).join('/'),
    kind: stringAt(entry, 'kind') ?? '',
    namespace: stringAt(entry, 'namespace'),
    name: stringAt(entry, 'name'),
  };
}

function refIn(value: unknown, namespace: string | undefined): ObjectRef {
  return {
    apiVersion: stringAt(value, 'apiVersion') ?? '',
    kind: stringAt(value, 'kind') ?? '',
    namespace: stringAt(value, 'namespace') ?? namespace,
    name: stringAt(value, 'name'),
  };
}
