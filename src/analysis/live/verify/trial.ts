import { type KubeObject, refOf } from '../../../base/manifest/object';
import { isManaged } from '../../render/settle/observed-object';
import { ApiError } from '../client';
import type { LiveCluster } from '../cluster';
import type { Declared } from '../declared';
import { controllerOf, lastWarnings } from '../faults/circumstances';
import { explain } from '../faults/resources';
import { mapInTurns } from '../in-turns';
import { annotationOf, composedBy, deletedAt, externalNameOf, keyOf, ownerOf, RESOURCE_NAME } from '../state';
import { Survey } from '../survey';
import { type Patience, Unmet, waitUntil } from '../wait';
import { type Canary, describe, RUN_LABEL } from './canary';
import type { VerifyEvent, VerifyResult } from './types';

/** The claim and what it has composed, at one time. */
export interface Sight {
  readonly claim: KubeObject;
  /** By composition resource name. */
  readonly composed: ReadonlyMap<string, KubeObject>;
  /** Those of nested claims too. */
  readonly resources: readonly KubeObject[];
}

/** One run on a cluster. It keeps the list of what it made, and deletes nothing else. */
export class Trial {
  /** Entered before the request, whose answer may be lost. */
  private readonly made = new Map<string, KubeObject>();
  /** As last seen. Kubernetes deletes these once the claim is gone. */
  private readonly owned = new Map<string, KubeObject>();
  /** Every managed resource that the claim had, as last seen. */
  public readonly minted = new Map<string, KubeObject>();
  /** Those of them that the cloud still has, or may have. */
  public orphans: readonly KubeObject[] = [];

  constructor(
    public readonly cluster: LiveCluster,
    public readonly declared: Declared,
    public readonly canary: Canary,
    public readonly patience: Patience,
    public readonly tell: (event: VerifyEvent) => void,
  ) {}

  public get left(): VerifyResult['left'] {
    const remnant = (where: 'cluster' | 'cloud') => (object: KubeObject) => ({
      where,
      object: refOf(object),
      externalName: externalNameOf(object),
    });
    return [
      ...[...this.made.values(), ...this.owned.values()].map(remnant('cluster')),
      ...this.orphans.map(remnant('cloud')),
    ];
  }

  public async make(object: KubeObject): Promise<void> {
    const metadata = { ...object.metadata, labels: { ...object.metadata?.labels, [RUN_LABEL]: this.canary.run } };
    this.made.set(keyOf(refOf(object)), object);
    try {
      await this.cluster.create({ ...object, metadata });
    } catch (error) {
      if (error instanceof ApiError && error.status < 500) this.made.delete(keyOf(refOf(object)));
      throw error;
    }
  }

  public async look(): Promise<Sight> {
    const claim = await this.cluster.get(refOf(this.canary.claim));
    if (!claim) throw new Unmet(`Somebody else has deleted ${describe(this.canary.claim)}.`);
    const children = await this.childrenOf(claim);
    const all = [...children];
    for (const object of all) all.push(...(await this.childrenOf(object)));
    const composed = new Map(children.map((object) => [annotationOf(object, RESOURCE_NAME) ?? '', object]));
    return { claim, composed, resources: all.filter((object) => isManaged(object)) };
  }

  /** Waits for the object that `pending` returns, and says why it takes long. */
  public async waitFor(pending: (sight: Sight) => KubeObject | string | undefined, seconds?: number): Promise<void> {
    const awaited = async (): Promise<string | undefined> => {
      const object = pending(await this.look());
      return typeof object === 'object' ? this.explain(object) : object;
    };
    await waitUntil(awaited, { ...this.patience, seconds: seconds ?? this.patience.seconds });
  }

  public async explain(object: KubeObject): Promise<string> {
    const survey = await Survey.ofProviders(this.cluster);
    // Events only add to the explanation, so a user who may not read them goes on without.
    const warnings = await lastWarnings(this.cluster, [object], object.metadata?.namespace).catch(() => undefined);
    const known = { survey, warnings, now: Date.now(), controller: controllerOf(this.declared) };
    return `${describe(object)}: ${explain(object, known)}`;
  }

  /** Deletes these of the objects that the run made, and waits for them and for all that the claim composed. */
  public async remove(
    objects: readonly KubeObject[] = [...this.made.values()],
    patience = this.patience,
  ): Promise<void> {
    const withClaim = objects.some((object) => keyOf(refOf(object)) === keyOf(refOf(this.canary.claim)));
    const awaited = async (): Promise<string | undefined> => {
      const own = await mapInTurns(objects, (object) => this.removeOwn(object));
      const composed = withClaim || this.made.size === 0 ? await this.stillOwned() : [];
      const first = [...own, ...composed].find(Boolean);
      return first && this.explain(first);
    };
    await waitUntil(awaited, patience);
  }

  /** Returns it for as long as it is there. */
  private async removeOwn(object: KubeObject): Promise<KubeObject | undefined> {
    const live = await this.cluster.get(refOf(object));
    if (live?.metadata?.labels?.[RUN_LABEL] !== this.canary.run) {
      this.made.delete(keyOf(refOf(object)));
      return undefined;
    }
    // The last chance to learn what it composed.
    await this.childrenOf(live);
    if (!deletedAt(live)) await this.cluster.delete(live);
    return live;
  }

  private async stillOwned(): Promise<KubeObject[]> {
    await mapInTurns([...this.owned], async ([key, object]) => {
      const live = await this.cluster.get(refOf(object));
      if (live) this.note(live);
      else this.owned.delete(key);
    });
    return [...this.owned.values()];
  }

  private async childrenOf(owner: KubeObject): Promise<KubeObject[]> {
    const refs = composedBy(owner).map((ref) => this.cluster.locate(ref));
    const found = await mapInTurns(refs, (ref) => this.cluster.get(ref));
    // Crossplane lists an object before it makes it, so one that is missing may be on its way.
    for (const ref of refs.filter((_, index) => !found[index])) {
      const { apiVersion, kind, ...metadata } = ref;
      this.owned.set(keyOf(ref), { apiVersion, kind, metadata });
    }
    const children = found
      .filter((child) => child !== undefined)
      .filter((child) => ownerOf(child)?.name === owner.metadata?.name);
    for (const child of children) this.note(child);
    return children;
  }

  private note(object: KubeObject): void {
    this.owned.set(keyOf(refOf(object)), object);
    if (isManaged(object)) this.minted.set(keyOf(refOf(object)), object);
  }
}
