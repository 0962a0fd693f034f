import type { Scope } from '../../base/manifest/kind-schema';

/** What a generated class knows of its CRD. */
export interface Kind {
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
  readonly scope: Scope;
}

export interface ManagedKind extends Kind {
  /** The string map in `forProvider` that tags the cloud resource, if the kind has one. */
  readonly tags?: 'tags' | 'labels';
  /** The provider package that the kind was imported from. */
  readonly package?: string;
  /** Fields of `spec` that are particular to the provider, such as provider-helm's `rollbackLimit`. */
  readonly specFields?: readonly string[];
}
