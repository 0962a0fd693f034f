import {
  cloudOfGroup,
  EXTERNAL_NAME,
  isNamespacedGroup,
  isProviderOwnKind,
  managedFacts,
} from '../../base/crossplane/managed';
import type { KindSummary } from '../../base/manifest/kind-schema';
import { type FieldPath, groupOf, isRecord, type KubeObject, stringAt, valueAt } from '../../base/manifest/object';
import type { Manifest } from '../../base/manifest/read';
import { composedIn } from './composed';
import { isComposed } from './rule';
import type { ClusterView } from './view';

export const EXTERNAL_NAME_FIELD = ['metadata', 'annotations', EXTERNAL_NAME] as const;

/** Without a schema, a managed resource is known by its `forProvider`. */
export function isManaged(object: KubeObject, summary: KindSummary | undefined): boolean {
  if (summary) return summary.managed;
  return isRecord(valueAt(object, 'spec', 'forProvider')) && !isProviderOwnKind(object.kind);
}

/** `s3.aws.m.upbound.io` for `s3.aws.upbound.io`. Undefined where the group has no such twin. */
export function namespacedTwinOf(group: string): string | undefined {
  return cloudOfGroup(group) && !isNamespacedGroup(group) ? group.replace(/upbound\.io$/, 'm.$&') : undefined;
}

export function isProviderConfig({ kind }: KubeObject): boolean {
  return kind === 'ProviderConfig' || kind === 'ClusterProviderConfig';
}

/** What is written for a cluster, and what its Compositions make. */
export function everyObjectOf(cluster: ClusterView): readonly Manifest[] {
  return [...cluster.manifests, ...composedIn(cluster)];
}

export function managedResourcesOf(cluster: ClusterView): readonly Manifest[] {
  return cluster.memo(everyObjectOf).filter(({ object }) => isManaged(object, cluster.schemas.summary(object)));
}

/** Whether it was composed for a claim that nobody wrote. */
export function isMadeUp(manifest: Manifest): boolean {
  return isComposed(manifest) && !manifest.composedBy.claim;
}

export interface CloudNameAt {
  readonly name: string;
  readonly field: FieldPath;
}

/** The name that the author gave a resource in the cloud, for the kinds whose naming is known. */
export function chosenCloudName(resource: KubeObject): CloudNameAt | undefined {
  const { naming } = managedFacts(resource);
  if (!naming) return undefined;
  const fields = naming.field ? [['spec', 'forProvider', naming.field]] : [EXTERNAL_NAME_FIELD, ['metadata', 'name']];
  return fields.map((field) => ({ field, name: stringAt(resource, ...field) ?? '' })).find(({ name }) => name);
}

/** Whether nobody can know the object's name before it exists. */
export function hasGeneratedName(object: KubeObject): boolean {
  return Boolean(stringAt(object, 'metadata', 'generateName'));
}

export function isCloudResource(object: KubeObject): boolean {
  return cloudOfGroup(groupOf(object)) !== undefined;
}
