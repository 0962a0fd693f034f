import { groupKindOf } from '../../base/manifest/object';
import type { Manifest } from '../../base/manifest/read';
import { Memo } from '../../base/memo';
import type { Deployment } from '../gitops';
import { isCrd, isXrd } from '../schema/definition';
import type { SchemaRegistry } from '../schema/registry';

export const COMPOSITION = 'Composition.apiextensions.crossplane.io';
export const XRD = 'CompositeResourceDefinition.apiextensions.crossplane.io';

/** Clusters with the same CRDs and XRDs share one, and with it whatever is worked out from it. */
const registries = new Memo<SchemaRegistry>();

/**
 * The objects of one cluster, or of one separate group of files, indexed for rules. Kinds are spelled as kubectl spells
 * them: `Secret`, `Provider.pkg.crossplane.io`.
 *
 * Equal objects are one JavaScript object, in every cluster. So a `WeakMap` keyed by `manifest.object` shares work
 * across a fleet, and only the `Manifest` tells two copies apart.
 */
export class ClusterView {
  /** Every kind that this cluster knows, with those of its own CRDs and XRDs. */
  public readonly schemas: SchemaRegistry;

  private readonly byKind = new Map<string, Manifest[]>();
  private readonly byName = new Map<string, Map<string, Manifest>>();
  private readonly memos = new Map<unknown, unknown>();

  /** `outside` holds what is known but not deployed here: `--with` and, unless the tree is complete, the other input. */
  constructor(
    public readonly deployment: Deployment,
    schemas: SchemaRegistry,
    public readonly outside?: ClusterView,
  ) {
    const definers = deployment.manifests.map(({ object }) => object).filter((one) => isCrd(one) || isXrd(one));
    this.schemas = registries.get([schemas, ...definers], () => schemas.with(definers));
    for (const manifest of deployment.manifests) {
      const kind = groupKindOf(manifest.object);
      const others = this.byKind.get(kind);
      if (others) others.push(manifest);
      else this.byKind.set(kind, [manifest]);
    }
  }

  public get name(): string | undefined {
    return this.deployment.name;
  }

  /** Whether this is all that the cluster gets. Only then is it an error that something is absent. */
  public get complete(): boolean {
    return this.deployment.complete;
  }

  public get manifests(): readonly Manifest[] {
    return this.deployment.manifests;
  }

  /** The kinds of which there are objects here. */
  public kinds(): Iterable<string> {
    return this.byKind.keys();
  }

  public all(kind: string): readonly Manifest[] {
    return this.byKind.get(kind) ?? [];
  }

  /** The first object here of that name. Leave out `namespace` for an object that states none. */
  public get(kind: string, name: string, namespace = ''): Manifest | undefined {
    let index = this.byName.get(kind);
    if (!index) {
      index = new Map();
      for (const manifest of this.all(kind)) {
        const key = `${manifest.object.metadata?.namespace ?? ''}/${manifest.object.metadata?.name}`;
        if (!index.has(key)) index.set(key, manifest);
      }
      this.byName.set(kind, index);
    }
    return index.get(`${namespace}/${name}`);
  }

  /** As {@link get}, but also looks outside. */
  public find(kind: string, name: string, namespace?: string): Manifest | undefined {
    return this.get(kind, name, namespace) ?? this.outside?.find(kind, name, namespace);
  }

  /** Runs `compute` once for this cluster, so that rules share what they derive. Pass the same function each time. */
  public memo<T>(compute: (cluster: ClusterView) => T): T {
    if (!this.memos.has(compute)) this.memos.set(compute, compute(this));
    return this.memos.get(compute) as T;
  }
}
