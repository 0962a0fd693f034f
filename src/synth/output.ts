import type { ApiObject } from 'cdk8s';
import type { Rule } from '../analysis/check';
import type { SchemaRegistry } from '../analysis/schema/registry';
import type { Finding } from '../base/manifest/finding';
import type { KubeObject } from '../base/manifest/object';

/** An object, and the construct that it came from. */
export interface Rendered {
  readonly object: KubeObject;
  readonly construct: ApiObject;
}

export interface PlacedObject extends Rendered {
  /** Its file, relative to the cluster's folder. */
  readonly path: string;
}

/** Something to do by hand for a new cluster. */
export interface BootstrapStep {
  /** Markdown. */
  readonly text: string;
  /** For a shell in the cluster's folder. */
  readonly commands?: readonly string[];
}

/** All that goes into one cluster's folder. Paths are relative to it. */
export interface ClusterOutput {
  readonly folders: ReadonlyMap<string, readonly Rendered[]>;
  /** Files that hold no object. */
  readonly texts: ReadonlyMap<string, string>;
  readonly steps: readonly BootstrapStep[];
  readonly findings: readonly Finding[];
}

/** What synth needs of a platform. */
export interface PlatformSource {
  readonly name: string;
  /** Findings that belong to no one cluster. */
  readonly findings: readonly Finding[];
  readonly schemas: SchemaRegistry;
  readonly rules?: readonly Rule[];
  readonly clusters: readonly ClusterSource[];
  /** A folder that follows from all of the clusters, and so is written only when they all are. */
  readonly hub?: ClusterSource;
}

export interface ClusterSource {
  readonly name: string;
  readonly node: { readonly path: string };
  /** Called only for the clusters that are asked for. Undefined for one that is disabled. */
  output(): ClusterOutput | undefined;
}
