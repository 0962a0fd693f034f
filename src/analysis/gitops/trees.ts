import { isComponent, ROOT_OF } from '../../base/manifest/component-operator';
import { identityOf, stringAt } from '../../base/manifest/object';
import type { Manifest, ReadResult } from '../../base/manifest/read';
import { groupBy } from './collections';
import { folderOf, type Folders, Nearby, upwardsFrom } from './folders';
import { looseGroups } from './loose';
import type { Tree, Unit } from './model';
import { segmentsOf } from './mount';
import { isArgoCd } from './argocd/application';
import { place } from './argocd/placement';
import { scriptGates, scriptsFor, type Settings, settingsIn } from './argocd/settings';
import { APPLICATIONS } from './argocd/dialect';
import { awaitedBy } from './components/dependencies';
import { componentsIn } from './components/dialect';
import { type OpenUnit, walkUnits } from './walk';

const ENVIRONMENT =
  /\b(?:dev|development|test|testing|qa|uat|stage|staging|preprod|prod|production)\b|(?<=\b(?:clusters|envs|environments|overlays|examples)\/)[^/ ]+/g;
const FOLDER_OF_APPLICATIONS = /^(?:apps|applications|argocd|argo-cd|bootstrap|root)$/;

const isRoot = (unit: Unit): boolean => !unit.placement.unit;
const nameOf = ({ object }: Manifest): string | undefined => stringAt(object, 'metadata', 'name');

function environmentOf({ sources }: Unit): string {
  return String(
    sources
      .map(({ path }) => path)
      .join(' ')
      .match(ENVIRONMENT) ?? '',
  );
}

/** Roots in one folder share an Argo CD, unless they look like the same thing for different clusters. */
function joinSiblings(walks: readonly OpenUnit[][]): OpenUnit[][] {
  const roots = walks.flatMap((units) => (units[0] ? { root: units[0], units } : []));
  const siblings = groupBy(roots, ({ root }) => `${folderOf(root.manifest)}\n${environmentOf(root)}`);
  return [...siblings.values()].flatMap((group) => {
    const namesakes = groupBy(group, ({ root }) => root.name);
    const hasRivalTrees = group.filter(({ units }) => units.length > 1).length > 1;
    const standsAlone = ({ root, units }: (typeof group)[number]): boolean =>
      (hasRivalTrees && units.length > 1) || namesakes.get(root.name)?.length !== 1;
    const joined = groupBy(group, (walk) => (standsAlone(walk) ? walk : undefined));
    return Array.from(joined.values(), (together) => together.flatMap(({ units }) => units));
  });
}

/** Two names: `dist/pilot-eks/apps` gives `pilot-eks`, and `dist/pilot-eks` for when that is taken. */
function clusterNames(units: readonly Unit[]): (string | undefined)[] {
  const roots = units.filter(isRoot);
  const root = roots.find(({ children }) => children.length > 0) ?? (roots.length === 1 ? roots[0] : undefined);
  const path = root?.sources.find((source) => source.path !== undefined)?.path ?? '';
  const folders = segmentsOf(path).filter((segment) => !FOLDER_OF_APPLICATIONS.test(segment));
  // A Blueprint's paths start inside the cluster's folder.
  const stated = root?.manifest.object.metadata?.labels?.[ROOT_OF];
  return [stated ?? folders.at(-1) ?? root?.name, folders.join('/') || root?.name];
}

function areSeparateClusters(groups: readonly (readonly Unit[])[]): boolean {
  const environments = new Set(groups.map(([root]) => root && environmentOf(root)));
  return groups.length === 1 || (environments.size === groups.length && !environments.has(''));
}

interface Surroundings {
  readonly settings: readonly Settings[];
  readonly projects: readonly ReadonlyMap<string | undefined, Manifest[]>[];
  /** Manifests that nothing deploys, in the folder of these roots and of no others. */
  readonly beside: readonly Manifest[];
  /** Whether other roots in the folder may be for the same cluster. */
  readonly isShared: boolean;
}

function toTree(
  units: readonly OpenUnit[],
  { settings, projects, beside, isShared }: Surroundings,
): Omit<Tree, 'name'> {
  const roots = units.filter(isRoot);
  const members = units.flatMap((unit) => unit.members.map(({ manifest }) => manifest));
  const synced = new Set(members);
  const identities = new Set(
    [...roots.map(({ manifest }) => manifest), ...members].map(({ object }) => identityOf(object)),
  );
  const byHand = [
    ...roots.map(({ placement }) => placement).filter(({ manifest }) => !synced.has(manifest)),
    ...beside.filter(({ object }) => !identities.has(identityOf(object))).map((manifest) => place(manifest)),
  ];
  const ownProjects = groupBy(
    [...synced].filter(({ object }) => isArgoCd(object, 'AppProject')),
    nameOf,
  );
  const hasNeighbours = isShared || byHand.some(({ manifest }) => isArgoCd(manifest.object, 'ApplicationSet'));
  if (units.some(({ manifest }) => isComponent(manifest.object))) {
    for (const unit of units) {
      unit.gated = true;
      Object.assign(unit.placement, {
        awaits: new Set(Array.from(awaitedBy(unit, units), ({ placement }) => placement)),
      });
    }
    // Whether a claim is waited for depends on its own status hint.
    return { units, byHand, hasNeighbours, hasHealthCheck: () => undefined };
  }
  const gates = scriptsFor(settings, { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application' });
  for (const unit of units) {
    const { object } = unit.manifest;
    const name = stringAt(object, 'spec', 'project');
    const candidates = [ownProjects, ...projects].map((byName) => byName.get(name)).find(Boolean);
    unit.project = candidates?.length === 1 ? candidates[0] : undefined;
    unit.gated = settings.length === 0 ? undefined : gates.some((script) => scriptGates(script, object));
  }
  return {
    units,
    byHand,
    hasNeighbours,
    hasHealthCheck: (type) => (settings.length === 0 ? undefined : scriptsFor(settings, type).length > 0),
  };
}

/** The trees of Applications, and of Components, in the input. */
export function treesIn(input: ReadResult, readFolders: () => Folders): Tree[] {
  const candidates = input.manifests.filter(({ object }) => APPLICATIONS.isUnit(object) || isComponent(object));
  if (candidates.length === 0) return [];
  const folders = readFolders();
  const groups = [APPLICATIONS, componentsIn(input.manifests, folders)].flatMap((dialect) => {
    const manifests = candidates.filter(({ object }) => dialect.isUnit(object));
    return joinSiblings(walkUnits(manifests, dialect, folders));
  });
  const homeOf = (units: readonly Unit[]): string => folderOf(units[0]?.manifest ?? {});
  const byHome = groupBy(groups, homeOf);
  const occupied = new Set([...byHome.keys()].flatMap(upwardsFrom));

  const deployed = new Set(groups.flat().flatMap((unit) => [unit, ...unit.members].map(({ manifest }) => manifest)));
  const others = input.manifests.filter((manifest) => !deployed.has(manifest));
  const othersByFolder = groupBy(others, folderOf);
  const settings = new Nearby(settingsIn(input), folderOf, occupied);
  const projects = new Nearby(
    others.filter(({ object }) => isArgoCd(object, 'AppProject')),
    folderOf,
    occupied,
  );
  const indexes = new Map<readonly Manifest[], Map<string | undefined, Manifest[]>>();
  const indexOf = (list: readonly Manifest[]): Map<string | undefined, Manifest[]> => {
    const index = indexes.get(list) ?? groupBy(list, nameOf);
    indexes.set(list, index);
    return index;
  };

  const sharedHomes = new Set([...byHome].filter(([, there]) => !areSeparateClusters(there)).map(([home]) => home));
  const namesakes = groupBy(groups, (units) => clusterNames(units)[0]);

  return groups.map((units) => {
    const home = homeOf(units);
    const [beside = []] = byHome.get(home)?.length === 1 ? looseGroups(othersByFolder.get(home) ?? []) : [];
    const [shortName, longName] = clusterNames(units);
    const tree = toTree(units, {
      settings: settings.around(home).flat(),
      projects: projects.around(home).map(indexOf),
      beside,
      isShared: sharedHomes.has(home),
    });
    return { ...tree, name: namesakes.get(shortName)?.length === 1 ? shortName : longName };
  });
}
