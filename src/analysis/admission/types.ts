import type { KubeObject } from '../../base/manifest/object';

/** One rule of a ClusterRole. */
export interface AccessRule {
  readonly apiGroups: readonly string[];
  readonly resources: readonly string[];
  readonly verbs: readonly string[];
}

export interface AdmissionUser {
  readonly name: string;
  /** @default - none but those that the API server adds, such as `system:authenticated` */
  readonly groups?: readonly string[];
  /**
   * All that the user may do across the cluster, for a policy that asks the `authorizer`.
   *
   * @default - unknown, so such a policy is not checked. A member of `system:masters` may do anything.
   */
  readonly rules?: readonly AccessRule[];
}

export interface AdmissionRequest {
  /** The object to create, to update to, or to delete. If its kind needs a namespace, the default is `default`. */
  readonly object: KubeObject;
  /** The stored object, which makes the request an update. */
  readonly oldObject?: KubeObject;
  /** @default - `UPDATE` with an `oldObject`, otherwise `CREATE` */
  readonly operation?: 'CREATE' | 'UPDATE' | 'DELETE';
  /** Such as `status`. */
  readonly subresource?: string;
  /** @default - somebody who is in no group, and has no rights beyond this request */
  readonly user?: AdmissionUser;
}

export interface PolicyMessage {
  readonly policy: string;
  readonly binding: string;
  readonly message: string;
}

export interface AdmissionResult {
  /** Why the request is refused. The API server shows only the first. */
  readonly denials: readonly PolicyMessage[];
  /** From bindings whose action is `Warn`. */
  readonly warnings: readonly PolicyMessage[];
  /** What only a cluster can decide. With any of these, the lack of a denial proves nothing. */
  readonly notChecked: readonly PolicyMessage[];
}
