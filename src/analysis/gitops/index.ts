import { groupKindOf, groupOf } from '../../base/manifest/object';
import type { Manifest, ReadResult } from '../../base/manifest/read';
import { place } from './argocd/placement';
import { groupBy } from './collections';
import { Folders } from './folders';
import { looseGroups } from './loose';
import type { Deployment, Placement, Tree, Unit } from './model';
import { treesIn } from './trees';

export type { CrossplaneInstall, Deployment, Placement, Source, Stray, Unit } from './model';
export { titleOf } from './title';
export { type Parting, partingOf, stageOf } from './order';

export interface DeploymentOptions {
  /**
   * What was given to `readManifests`. Pass it whenever there is one: it tells a folder that is missing from one that
   * was not read, or was read in part.
   *
   * @default - the deepest folder that holds every file was read whole
   */
  readonly paths?: readonly string[];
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

/** A Configuration package brings XRDs, Compositions and more packages, none of them in sight. */
function hidesNothing({ inSight, members }: Unit): boolean {
  return inSight && !members.some(({ manifest }) => groupKindOf(manifest.object) === 'Configuration.pkg.crossplane.io');
}

function clustersOf({ name, units, byHand, hasNeighbours, hasHealthCheck }: Tree): Deployment[] {
  const byDestination = groupBy(units, ({ destination }) => destination);
  const home = byDestination.get('') ?? [];
  byDestination.set('', home);
  // Whatever is hidden in the cluster that holds the units could be one more unit, for any cluster.
  const homeInSight = home.every(({ inSight }) => inSight);
  // One cluster may go by its name here and by its address there.
  const mayHaveAliases = new Set([...byDestination.keys()].filter(Boolean).map((one) => one.includes('://'))).size > 1;
  const isAll = homeInSight && !hasNeighbours && !mayHaveAliases;
  return Array.from(byDestination, ([destination, own]) =>
    deployment({
      // The folder of one cluster of a hub holds objects for both.
      name: destination || (name !== undefined && byDestination.has(name) ? `${name} (hub)` : name),
      complete: isAll && own.every(hidesNothing) && installsPlatform(own),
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
export function deploymentsOf(input: ReadResult, { paths }: DeploymentOptions = {}): Deployment[] {
  const trees = treesIn(input, () => new Folders(input, paths));
  const clusters = withSharedTargets(trees).flatMap(clustersOf);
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
