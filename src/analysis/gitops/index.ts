import { groupKindOf, groupOf, listAt, stringAt } from '../../base/manifest/object';
import type { Manifest, ReadResult } from '../../base/manifest/read';
import { place } from './argocd/placement';
import { groupBy } from './collections';
import { Folders } from './folders';
import { looseGroups } from './loose';
import type { Deployment, Placement, Tree, Unit } from './model';
import { treesIn } from './trees';
import { type Guest, guestUnit } from './walk';

export type { CrossplaneInstall, Deployment, Placement, Source, Stray, Unit } from './model';
export { titleOf } from './title';
export { type Parting, partingOf, stageOf } from './order';
export type { Guest } from './walk';

export interface DeploymentOptions {
  /**
   * What was given to `readManifests`. Pass it whenever there is one: it tells a folder that is missing from one that
   * was not read, or was read in part.
   *
   * @default - the deepest folder that holds every file was read whole
   */
  readonly paths?: readonly string[];

  /**
   * Applications from elsewhere that deploy some of the input.
   *
   * @default - only those in the input
   */
  readonly guests?: readonly Guest[];
}

type Parts = Pick<Deployment, 'name' | 'complete' | 'placements' | 'units' | 'crossplane' | 'hasHealthCheck'>;

function deployment(parts: Parts): Deployment {
  const first = new Map<Manifest, Placement>();
  for (const placement of parts.placements)
    if (!first.has(placement.manifest)) first.set(placement.manifest, placement);
  return { ...parts, manifests: [...first.keys()], placementOf: (manifest) => first.get(manifest) };
}

function crossplaneIn(units: readonly Unit[]): Deployment['crossplane'] {
  return units.flatMap((unit) =>
    unit.sources.flatMap(({ crossplane }) => (crossplane ? { ...crossplane, unit } : [])),
  )[0];
}

/** One team's Application can be wholly in sight, and still rest on a platform that is not. */
function installsPlatform(units: readonly Unit[]): boolean {
  const isPackage = ({ manifest }: Placement): boolean => groupOf(manifest.object) === 'pkg.crossplane.io';
  return !!crossplaneIn(units) || units.some(({ placement, members }) => placement.unit && members.some(isPackage));
}

/** Whether its AppProject admits nothing but these kinds, as for a team's own repository. */
function isConfinedTo(claimKinds: ReadonlySet<string>, { project }: Unit): boolean {
  const spec = project?.object.spec;
  const kindsIn = (list: string): string[] =>
    listAt(spec, list).map((entry) => `${stringAt(entry, 'kind')}.${stringAt(entry, 'group')}`);
  const allowed = kindsIn('namespaceResourceWhitelist');
  const isListed =
    allowed.length > 0
      ? allowed.every((kind) => claimKinds.has(kind))
      : kindsIn('namespaceResourceBlacklist').includes('*.*');
  return isListed && kindsIn('clusterResourceWhitelist').length === 0;
}

function claimKindsIn(units: readonly Unit[]): Set<string> {
  const objects = units.flatMap(({ members }) => members.map(({ manifest }) => manifest.object));
  const xrds = objects.filter(({ kind }) => kind === 'CompositeResourceDefinition');
  return new Set(xrds.map(({ spec }) => `${stringAt(spec, 'names', 'kind')}.${stringAt(spec, 'group')}`));
}

/** A Configuration package brings XRDs, Compositions and more packages, none of them in sight. */
function bringsNoPackage({ members }: Unit): boolean {
  return !members.some(({ manifest }) => groupKindOf(manifest.object) === 'Configuration.pkg.crossplane.io');
}

function clustersOf({ name, units, byHand, hasNeighbours, hasHealthCheck }: Tree): Deployment[] {
  const claimKinds = units.every(({ inSight }) => inSight) ? new Set<string>() : claimKindsIn(units);
  const showsPlatform = (unit: Unit): boolean => unit.inSight || isConfinedTo(claimKinds, unit);
  const byDestination = groupBy(units, ({ destination }) => destination);
  const home = byDestination.get('') ?? [];
  byDestination.set('', home);
  // Whatever is hidden in the cluster that holds the units could be one more unit, for any cluster.
  const homeInSight = home.every(showsPlatform);
  // One cluster may go by its name here and by its address there.
  const mayHaveAliases = new Set([...byDestination.keys()].filter(Boolean).map((one) => one.includes('://'))).size > 1;
  const isAll = homeInSight && !hasNeighbours && !mayHaveAliases;
  return Array.from(byDestination, ([destination, own]) =>
    deployment({
      // The folder of one cluster of a hub holds objects for both.
      name: destination || (name !== undefined && byDestination.has(name) ? `${name} (hub)` : name),
      complete: isAll && own.every(showsPlatform) && own.every(bringsNoPackage) && installsPlatform(own),
      placements: [...(destination ? [] : byHand), ...own.flatMap(({ members }) => members)],
      units: own,
      crossplane: crossplaneIn(own),
      hasHealthCheck,
    }),
  );
}

/** Two trees that name one remote cluster each hold only part of it. */
function withSharedTargets(trees: readonly Tree[]): Tree[] {
  const targetsOf = ({ units }: Tree): string[] =>
    [...new Set(units.map(({ destination }) => destination))].filter(Boolean);
  const uses = groupBy(trees.flatMap(targetsOf), (target) => target);
  const isShared = (target: string): boolean => uses.get(target)?.length !== 1;
  return trees.map((tree) => (targetsOf(tree).some(isShared) ? { ...tree, hasNeighbours: true } : tree));
}

/** What is deployed where and when: one deployment for each cluster, then one for each separate group of files. */
export function deploymentsOf(input: ReadResult, { paths, guests = [] }: DeploymentOptions = {}): Deployment[] {
  const trees = treesIn(input, () => new Folders(input, paths));
  const own = withSharedTargets(trees).flatMap(clustersOf);
  const visits = guests.map((guest) => {
    const unit = guestUnit(guest, new Folders(input, paths));
    return deployment({ complete: false, placements: unit.members, units: [unit], hasHealthCheck: () => undefined });
  });
  const clusters = [...own, ...visits];
  const deployed = new Set(clusters.flatMap(({ manifests }) => manifests));
  const groups = looseGroups(input.manifests.filter((manifest) => !deployed.has(manifest))).map((manifests) =>
    deployment({
      complete: false,
      placements: manifests.map((manifest) => place(manifest)),
      units: [],
      hasHealthCheck: () => undefined,
    }),
  );
  return [...clusters, ...groups];
}
