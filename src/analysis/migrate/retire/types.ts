import type { CloudName } from '../../../base/crossplane/managed';
import type { ObjectRef } from '../../../base/manifest/object';

export interface Placed {
  readonly object: ObjectRef;
  /** Absent for a live cluster. */
  readonly file?: string;
  readonly line?: number;
}

/** An object of the old install. */
export interface Leftover extends Placed {
  readonly why: string;
  readonly usedBy: readonly ObjectRef[];
  /** Its users that stay. While there is one, it has no command in the order of removal. */
  readonly neededBy: readonly ObjectRef[];
}

/** A cloud key that does not expire by itself. Its secret half is never held here. */
export interface StaticKey {
  readonly cloud: CloudName;
  /** AWS's access key id, Google's key id or Azure's client id. Absent if the key is out of sight. */
  readonly id?: string;
  /** The Secret, or whatever else holds the key. */
  readonly heldBy: Placed;
  /** Whether the key itself is written in the files. */
  readonly inFiles: boolean;
  readonly usedBy: readonly ObjectRef[];
  /** Its users that stay. While there is one, neither the key nor its Secret is in the order of removal. */
  readonly neededBy: readonly ObjectRef[];
  /** Shell commands. A word in capitals is to be filled in. */
  readonly revoke: readonly string[];
}

export interface RemovalStep {
  readonly does: string;
  readonly commands: readonly string[];
}

export interface Retirement {
  readonly leftovers: readonly Leftover[];
  readonly keys: readonly StaticKey[];
  readonly order: readonly RemovalStep[];
  /** What could not be read, so that the lists may lack something. */
  readonly unread: readonly string[];
}
