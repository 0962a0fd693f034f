import type { FieldPath, KubeObject } from '../../base/manifest/object';
import type { Manifest } from '../../base/manifest/read';
import type { Placement, Unit } from './model';

export interface DeclaredSource {
  readonly field: FieldPath;
  /** In the form of an Application's source. */
  readonly spec: unknown;
  /** The objects of a source that carries its own files. */
  readonly inline?: readonly Manifest[];
  readonly runsTemplates?: (folder?: string) => boolean;
  /** Whether a Chart.yaml or a kustomization takes the folder over, whatever the source says. */
  readonly heedsMarkers?: boolean;
}

/** How the units of one GitOps tool are read. */
export interface Dialect {
  isUnit(object: KubeObject): boolean;
  sourcesOf(unit: Manifest): readonly DeclaredSource[];
  targetOf(unit: KubeObject): Pick<Unit, 'destination' | 'namespace' | 'createsNamespace'>;
  /** Gives the function that places each member of a unit. */
  placer(unit: Unit): (manifest: Manifest) => Placement;
}
