import { groupKindOf, type KubeObject, listAt, stringAt, type FieldPath } from '../../base/manifest/object';
import type { Manifest } from '../../base/manifest/read';
import { groupBy } from '../gitops/collections';
import type { SchemaRegistry } from '../schema/registry';

export const RBAC = 'rbac.authorization.k8s.io';

/** An AppProject, with an Application that says by which name or address it knows this cluster. */
export interface ProjectUse {
  readonly project: Manifest;
  readonly application?: KubeObject;
}

export interface InventoryParts {
  readonly name?: string;
  readonly manifests: readonly Manifest[];
  readonly schemas: SchemaRegistry;
  /** `live`: all that exists. `complete`: all of the platform, short of what installs itself. `partial`: some files. */
  readonly extent: 'live' | 'complete' | 'partial';
  readonly crossplaneNamespace?: string;
  /** What Crossplane's chart activates, if that is known. */
  readonly defaultActivations?: readonly string[];
  /** AppProjects of an Argo CD that runs in another cluster. */
  readonly remoteProjects?: readonly ProjectUse[];
}

/** What is known of one cluster, and what was found to be unknown. */
export class Inventory {
  public readonly unknown = new Set<string>();
  private readonly byKind: ReadonlyMap<string, readonly Manifest[]>;

  constructor(public readonly parts: InventoryParts) {
    this.byKind = groupBy(parts.manifests, ({ object }) => groupKindOf(object));
  }

  public get isLive(): boolean {
    return this.parts.extent === 'live';
  }

  public manifests(...kinds: string[]): Manifest[] {
    return kinds.flatMap((kind) => this.byKind.get(kind) ?? []);
  }

  public objects(...kinds: string[]): KubeObject[] {
    return this.manifests(...kinds).map(({ object }) => object);
  }
}

/** The API server reads a null in a list of texts as the empty text, which names the core group. */
export function textsAt(root: unknown, ...path: FieldPath): string[] {
  return listAt(root, ...path).map((entry) => stringAt(entry) ?? '');
}

export function nameOf(object: KubeObject): string {
  return String(object.metadata?.name ?? '');
}
