import type { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import type { Lifecycle } from '../../base/crossplane/managed';
import type { JsonRecord } from '../../base/manifest/object';
import type { ManagedKind } from './kind';
import type { Input, Ref } from './ref';

/** A managed resource as its author wrote it. */
export interface ManagedRequest {
  readonly id: string;
  readonly kind: ManagedKind;
  readonly lifecycle: Lifecycle;
  readonly forProvider: JsonRecord;
  readonly externalName?: Input<string>;
  readonly namePart?: Input<string>;
  readonly metadata?: { readonly name?: unknown; readonly namespace?: unknown };
}

/** The same resource with what the platform adds: its cloud name, its tags and its cloud's defaults. */
export interface Placement {
  readonly forProvider: JsonRecord;
  readonly externalName?: Input<string>;
  readonly cloudName?: Input<string>;
  /** The provider config, if it is not that of the cluster's own account. */
  readonly config?: string;
}

/** What surrounds a resource: a cluster's chart, or the scope of a composition. */
export interface ResourceHost {
  objectName(scope: IConstruct, id: string): string;
  place(scope: IConstruct, request: ManagedRequest): Placement;
  /** Only a composition can read what a resource reports. */
  readonly observer?: Observer;
}

export interface Observer {
  field(resource: ApiObject, path: readonly string[]): Ref<unknown>;
  connectionDetail(resource: ApiObject, key: string): Ref<string>;
}

const hosts = new WeakMap<IConstruct, ResourceHost>();

export function setHost(construct: IConstruct, host: ResourceHost): void {
  hosts.set(construct, host);
}

export function hostOf(scope: IConstruct | undefined): ResourceHost | undefined {
  return scope && (hosts.get(scope) ?? hostOf(scope.node.scope));
}

export function observerOf(resource: ApiObject): Observer {
  const observer = hostOf(resource)?.observer;
  if (observer) return observer;
  throw new Error(
    `${resource.node.path}: what a resource reports can be read only inside \`compose\`. ` +
      "In a chart, use the resource's `cloudName`, or a field such as `bucketRef: { name: bucket.name }`.",
  );
}
