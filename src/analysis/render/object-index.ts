import { groupKindOf, identityOf, type KubeObject, valueAt } from '../../base/manifest/object';
import { compareText } from '../../base/text';
import type { ResourceSelector } from './function';

export function hasLabels(object: KubeObject, labels: Readonly<Record<string, unknown>>): boolean {
  return Object.entries(labels).every(([key, value]) => valueAt(object, 'metadata', 'labels', key) === value);
}

/** Stands in for the API server's get and list. Versions are ignored, since it serves an object in any of them. */
export class ObjectIndex {
  private readonly byKind = new Map<string, KubeObject[]>();
  private readonly byIdentity = new Map<string, KubeObject>();

  /** An object here hides one of the same identity in `beneath`. */
  constructor(
    objects: readonly KubeObject[],
    private readonly beneath?: ObjectIndex,
  ) {
    for (const object of objects) {
      const kind = groupKindOf(object);
      if (!this.byKind.get(kind)?.push(object)) this.byKind.set(kind, [object]);
      this.byIdentity.set(identityOf(object), object);
    }
  }

  /** Copies of one object are all listed, the one that counts last. */
  public ofKind(groupKind: string): readonly KubeObject[] {
    return [...(this.beneath?.ofKind(groupKind) ?? []), ...(this.byKind.get(groupKind) ?? [])];
  }

  public get(selector: ResourceSelector): KubeObject | undefined {
    const { apiVersion, kind, namespace, name } = selector;
    const identity = identityOf({ apiVersion, kind, metadata: { namespace, name } });
    return this.byIdentity.get(identity) ?? this.beneath?.get(selector);
  }

  /** The matches, in order of namespace and name. */
  public find(selector: ResourceSelector): readonly KubeObject[] {
    if (selector.name !== undefined) return [this.get(selector)].filter((object) => object !== undefined);
    const current = new Map(this.ofKind(groupKindOf(selector)).map((object) => [identityOf(object), object]));
    return [...current]
      .filter(([, object]) => !selector.namespace || object.metadata?.namespace === selector.namespace)
      .filter(([, object]) => hasLabels(object, selector.labels ?? {}))
      .sort(([a], [b]) => compareText(a, b))
      .map(([, object]) => object);
  }
}
