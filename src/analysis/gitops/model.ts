import type { Manifest } from '../../base/manifest/read';

/** Crossplane's own chart, the one Helm source whose effect is known. */
export interface CrossplaneInstall {
  /** Patterns of the kinds that the chart activates. Undefined where its values are out of sight. */
  readonly defaultActivations?: readonly string[];
}

/** A file that changes how its folder is read. */
export interface Stray {
  readonly file: string;
  readonly effect: 'hides-all' | 'hides-some' | 'fails-sync';
  /** The files of manifests that are not applied because of it. */
  readonly hidden: readonly string[];
}

/** One place that a unit takes objects from. */
export interface Source {
  /** Where the unit's manifest declares it. */
  readonly field: readonly (string | number)[];
  readonly repository: string;
  /** From the repository's root. */
  readonly path?: string;
  /** The same folder as the input spells it, if the repository is the one that was read. */
  readonly folder?: string;
  /**
   * `read`: its objects are the unit's members. `opaque`: a program makes them. `unseen`: it is not in the input.
   * `missing`: it would be in the input if it existed.
   */
  readonly state: 'read' | 'opaque' | 'unseen' | 'missing';
  /** The files that are taken for manifests. */
  readonly files: readonly string[];
  readonly strays: readonly Stray[];
  readonly crossplane?: CrossplaneInstall;
  /** Whether each of its files is run as a Go template before it is applied. */
  readonly runsTemplates?: boolean;
  /** All that decides what it gives, in the form of an Application's source. */
  readonly spec: unknown;
}

/** What syncs a set of objects to one cluster: an Argo CD Application, or a Component of component-operator. */
export interface Unit {
  readonly name: string;
  readonly manifest: Manifest;
  /** Where the unit's own object stands. Its `unit` is the parent, which a root lacks. */
  readonly placement: Placement;
  /** The target cluster's name or address. Empty for the cluster that holds the unit. */
  readonly destination: string;
  /** For members that name no namespace. */
  readonly namespace?: string;
  readonly createsNamespace: boolean;
  readonly sources: readonly Source[];
  readonly members: readonly Placement[];
  readonly children: readonly Unit[];
  /** Whether all that it deploys directly is among its members. */
  readonly inSight: boolean;
  /** The AppProject that limits it, if that is in sight. */
  readonly project?: Manifest;
  /** Whether the parent's later waves wait until the unit is healthy. Undefined if the settings are out of sight. */
  readonly gated?: boolean;
}

/** One object, as one unit deploys it. */
export interface Placement {
  readonly manifest: Manifest;
  /** Absent for what is applied by hand, or by something out of sight. */
  readonly unit?: Unit;
  /** Its own namespace or else the unit's, even for a kind that has none. */
  readonly namespace?: string;
  /** -1 for a hook that runs before all waves, 1 for one that runs after them, and otherwise 0. */
  readonly phase: number;
  readonly wave: number;
  /** The waves of the units above it, from the root down, and then its own. The root's own wave comes first. */
  readonly waves: readonly number[];
  /** Of a Component: the others that must be Ready first, directly or not. */
  readonly awaits?: ReadonlySet<Placement>;
  /** Sync options in force, the unit's included: `Replace` gives `true`. */
  readonly options: ReadonlyMap<string, string>;
  /** What follows its removal from Git. `manual` takes a sync with pruning. `unknown`: no unit is in sight. */
  readonly prune: 'automatic' | 'manual' | 'never' | 'unknown';
  /** What follows the deletion of its unit. `manual` takes a cascading delete or a confirmation. */
  readonly cascade: 'automatic' | 'manual' | 'never' | 'unknown';
}

/** What one cluster gets, or a group of files that no unit in sight deploys. */
export interface Deployment {
  /** The cluster's name, as far as the units tell it. It does not depend on where the files were read from. */
  readonly name?: string;
  /** Whether this is all of the platform, so that what is absent here is absent from the cluster. */
  readonly complete: boolean;
  /** Each once. A folder that several clusters sync gives the same manifests to each. */
  readonly manifests: readonly Manifest[];
  /** One for each manifest and each unit that deploys it. */
  readonly placements: readonly Placement[];
  /** The units that deploy to this cluster, parents first. Under a hub, their own objects are in the hub's deployment. */
  readonly units: readonly Unit[];
  /** The unit that installs Crossplane's chart. */
  readonly crossplane?: CrossplaneInstall & { readonly unit: Unit };
  /** The first placement of one of `manifests`. */
  placementOf(manifest: Manifest): Placement | undefined;
  /** Whether a health script is set for a kind. Undefined if the settings are out of sight. */
  hasHealthCheck(type: { readonly apiVersion: string; readonly kind: string }): boolean | undefined;
}

/** Units that belong together, with the objects that are applied by hand beside their roots. */
export interface Tree {
  readonly name?: string;
  /** Parents first. */
  readonly units: readonly Unit[];
  readonly byHand: readonly Placement[];
  /** Whether something beside its roots may deploy to the same clusters. */
  readonly hasNeighbours: boolean;
  readonly hasHealthCheck: Deployment['hasHealthCheck'];
}
