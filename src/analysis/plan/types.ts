import type { ObjectRef } from '../../base/manifest/object';

/** The worst first. */
export const ACTIONS = ['destroy', 'replace', 'unknown', 'orphan', 'leftover', 'update', 'create'] as const;

export type Action = (typeof ACTIONS)[number];

export type FlagCode =
  | 'access-widens'
  | 'breaks-claims'
  | 'cluster-disabled'
  | 'default-changed'
  | 'immutable-field'
  | 'in-use'
  | 'namespace-with-resources'
  | 'not-retired'
  | 'permits-deletion'
  | 'provider-config-changed'
  | 'refused'
  | 'rename'
  | 'shared-resource'
  | 'skips-release'
  | 'takes-control'
  | 'wipes-data';

/** Something about a change that a reviewer should know. */
export interface Flag {
  readonly code: FlagCode;
  readonly message: string;
}

/** A side is absent where the field is. Secrets are masked, and a text gives one for each stretch of lines that differ. */
export interface FieldChange {
  /** It leads into a string that holds JSON, as in `spec.forProvider.policy.Statement[0].Action`. */
  readonly path: string;
  readonly before?: unknown;
  readonly after?: unknown;
}

export interface ComposedBy {
  readonly kind: string;
  readonly namespace?: string;
  readonly name?: string;
  /** The composition resource name. */
  readonly resource: string;
}

export interface Change {
  /** Stands for this effect on this object, with this content, in this cluster. */
  readonly id: string;
  readonly action: Action;
  readonly cluster?: string;
  readonly reason: string;
  /** For a file whose objects cannot be worked out, the kind is `File` and the name is its path. */
  readonly object: ObjectRef;
  readonly composedBy?: ComposedBy;
  /** Its name in the cloud before the change, where the manifests state one. */
  readonly externalName?: string;
  /** The file of the object or of its claim, from the top of the folder. */
  readonly file?: string;
  readonly fields: readonly FieldChange[];
  readonly flags: readonly Flag[];
  /** Of a leftover: what pruning it would destroy. */
  readonly wouldDestroy?: readonly ObjectRef[];
  /** No known claim shows this. A claim that was made from the schema does. */
  readonly hypothetical?: true;
  /** Shared by the same change on other clusters, and approves them all. For a change on one cluster, it is `id`. */
  readonly group: string;
  /** Absent for a change that needs none. */
  readonly approval?: 'needed' | 'given';
}

/** A change to a file that Argo CD does not apply. */
export interface ManualStep {
  readonly cluster?: string;
  readonly file: string;
  readonly when: 'before-merge' | 'after-removal';
}

export interface ClusterFlag extends Flag {
  readonly cluster?: string;
}

export interface Plan {
  /** The worst first. */
  readonly changes: readonly Change[];
  /** Flags that belong to no one change. */
  readonly flags: readonly ClusterFlag[];
  readonly steps: readonly ManualStep[];
  /** What was compared, and which approvals did not count. */
  readonly notes: readonly string[];
  /** Whether any change still needs approval. */
  readonly blocked: boolean;
}

export interface PlanOptions {
  /**
   * A folder, a git ref, or `REF:PATH` for a folder that had another path then.
   *
   * @default - `head`, where this branch left the default branch
   */
  readonly base?: string;

  /** @default 'dist' */
  readonly head?: string;

  /**
   * Files with claims that were exported from a cluster.
   *
   * @default - only the claims in Git are known
   */
  readonly claims?: readonly string[];

  /**
   * Ids of approved changes.
   *
   * @default - none
   */
  readonly allow?: readonly string[];

  /**
   * The file of approvals.
   *
   * @default - `crosswave-approvals.yaml`, if there is one
   */
  readonly approvals?: string;
}
