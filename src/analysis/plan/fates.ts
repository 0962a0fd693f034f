import { isComponent } from '../../base/manifest/component-operator';
import { identityOf, valueAt } from '../../base/manifest/object';
import type { ReadResult } from '../../base/manifest/read';
import { type Placement, titleOf, type Unit } from '../gitops';
import { placer } from '../gitops/argocd/placement';
import { componentPlacer } from '../gitops/components/placement';
import { folderOf, upwardsFrom } from '../gitops/folders';
import { canonical, essenceOf } from './fields';
import type { Entry, Site } from './sites';

/** What Argo CD or component-operator does with an object of the base. `cause` is a sentence without its full stop. */
export type Fate =
  | { readonly is: 'kept'; readonly as: Entry }
  | { readonly is: 'leftover'; readonly cause: string }
  | { readonly is: 'deleted'; readonly cause: string };

const keyOf = ({ manifest }: Unit): string => identityOf(manifest.object);

/** Works out fates for all the sites of one batch, since a hub's Applications deploy to other sites. */
export class Fates {
  private readonly places = new Map<Placement, { site: Site; entry: Entry }>();
  private readonly successors = new Map<Unit, Unit | undefined>();
  private readonly known = new Map<Entry, Fate>();
  private readonly folders: ReadonlySet<string>;
  private readonly foldersWithManifests: ReadonlySet<string>;

  constructor(
    sites: readonly Site[],
    head: ReadResult,
    private readonly isByHand: (file: string) => boolean,
  ) {
    this.folders = new Set(head.files.flatMap((file) => upwardsFrom(folderOf({ file }))));
    this.foldersWithManifests = new Set(head.manifests.flatMap((manifest) => upwardsFrom(folderOf(manifest))));
    for (const site of sites) {
      for (const entry of [...site.entries.before.values()].flat()) this.places.set(entry.placement, { site, entry });
      const next = new Map(site.deployments.after.flatMap(({ units }) => units.map((unit) => [keyOf(unit), unit])));
      for (const unit of site.deployments.before.flatMap(({ units }) => units)) {
        this.successors.set(unit, next.get(keyOf(unit)));
      }
    }
  }

  public of(entry: Entry, site: Site): Fate {
    const fate = this.known.get(entry) ?? this.decide(entry, site.entries.after.get(entry.identity) ?? []);
    this.known.set(entry, fate);
    return fate;
  }

  private decide(entry: Entry, heirs: readonly Entry[]): Fate {
    const { unit, prune, manifest } = entry.placement;
    const heir = heirs.at(-1);
    if (unit) return this.underUnit(entry, unit, heirs);
    if (heir) return { is: 'kept', as: heir };
    if (prune === 'never' || this.isByHand(manifest.file ?? '')) {
      return { is: 'leftover', cause: 'It leaves Git, and is never pruned' };
    }
    return { is: 'deleted', cause: 'It leaves Git, and no Application in sight says that it is kept' };
  }

  private underUnit(entry: Entry, unit: Unit, heirs: readonly Entry[]): Fate {
    const successor = this.successors.get(unit);
    const own = this.places.get(unit.placement);
    const isUnitDeleted = !!own && this.of(own.entry, own.site).is === 'deleted';
    if (isUnitDeleted && entry.placement.cascade === 'automatic') {
      return {
        is: 'deleted',
        cause: `Its ${titleOf(unit)} is deleted, and ${isComponent(unit.manifest.object) ? 'does not orphan it' : 'has the finalizer that deletes its objects'}`,
      };
    }
    const stillSynced = heirs.findLast(({ placement }) => {
      if (successor && placement.unit === successor) return true;
      // An Application that stays behind, or that now runs a program, still reads the files in its folder.
      const readsUnseen = !successor || successor.sources.some(({ state, path }) => state !== 'read' && path);
      const above = upwardsFrom(folderOf(placement.manifest));
      return readsUnseen && this.foldersOf(successor ?? unit, unit).some((folder) => above.includes(folder));
    });
    if (stillSynced) return this.synced(entry, stillSynced);

    const adopted = heirs.findLast(({ placement }) => placement.unit);
    const departure = adopted?.placement.unit
      ? `It moves to ${titleOf(adopted.placement.unit)}`
      : heirs.length > 0
        ? `It moves to a file that no ${unit.manifest.object.kind} syncs`
        : 'It leaves Git';
    // The Application and its objects follow Git apart, so it may sync under either version of its policy.
    const obstacles = isUnitDeleted ? ['is deleted without its objects'] : [];
    for (const version of isUnitDeleted ? [] : [unit, successor ?? unit]) {
      const obstacle = this.obstacleToPruning(entry.placement, version, unit);
      if (obstacle) obstacles.push(obstacle);
      else
        return {
          is: 'deleted',
          cause: `${departure}, and ${titleOf(unit)} prunes it${adopted ? ' if it syncs first' : ''}`,
        };
    }
    const kept = adopted ?? (isUnitDeleted ? heirs.at(-1) : undefined);
    if (kept) return { is: 'kept', as: kept };
    return { is: 'leftover', cause: `${departure}, and ${titleOf(unit)} ${obstacles.at(-1)}` };
  }

  private synced(entry: Entry, heir: Entry): Fate {
    const { options } = heir.placement;
    const isForced = options.get('Force') === 'true' && options.get('Replace') === 'true';
    if (!isForced || canonical(essenceOf(entry.object)) === canonical(essenceOf(heir.object))) {
      return { is: 'kept', as: heir };
    }
    return { is: 'deleted', cause: 'With Force=true and Replace=true, Argo CD deletes it and makes it again' };
  }

  /** A path that leads nowhere in the head is known by the folder that it named in the base. */
  private foldersOf(version: Unit, original: Unit): string[] {
    return version.sources.flatMap(
      ({ folder, path }) => folder ?? original.sources.find((source) => source.path === path)?.folder ?? [],
    );
  }

  /** Argo CD goes by the annotations of the object in the cluster, which are those of the base. */
  private obstacleToPruning({ manifest }: Placement, version: Unit, original: Unit): string | undefined {
    const isOperator = isComponent(version.manifest.object);
    if ((isOperator ? componentPlacer : placer)(version)(manifest).prune !== 'automatic') return 'does not prune it';
    const folders = this.foldersOf(version, original);
    if (!folders.every((folder) => this.folders.has(folder)))
      return 'loses its folder, so it prunes nothing until the folder is back';
    const isEmptied =
      !isOperator &&
      folders.length === version.sources.length &&
      version.sources.every(({ state }) => state === 'read') &&
      !folders.some((folder) => this.foldersWithManifests.has(folder));
    const mayEmpty = valueAt(version.manifest.object, 'spec', 'syncPolicy', 'automated', 'allowEmpty') === true;
    return isEmptied && !mayEmpty ? 'lacks allowEmpty, so it prunes nothing until it has an object again' : undefined;
  }
}
