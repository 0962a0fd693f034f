import { identityOf, stringAt } from '../../../base/manifest/object';
import type { Manifest, ReadResult } from '../../../base/manifest/read';
import { groupBy } from '../collections';
import { folderOf, type Folders, Nearby, upwardsFrom } from '../folders';
import { looseGroups } from '../loose';
import type { Tree, Unit } from '../model';
import { segmentsOf } from '../mount';
import { isArgoCd } from './application';
import { place } from './placement';
import { scriptGates, scriptsFor, type Settings, settingsIn } from './settings';
import { type OpenUnit, walkApplications } from './walk';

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

/** `dist/pilot-eks/apps` and `clusters/pilot-eks` both name `pilot-eks`. */
function clusterName(roots: readonly Unit[]): string | undefined {
  const root = roots.find(({ children }) => children.length > 0) ?? (roots.length === 1 ? roots[0] : undefined);
  const path = root?.sources.find((source) => source.path !== undefined)?.path ?? '';
  const folder = segmentsOf(path).findLast((segment) => !FOLDER_OF_APPLICATIONS.test(segment));
  return folder ?? root?.name;
}

interface Surroundings {
  readonly settings: readonly Settings[];
  readonly projects: readonly ReadonlyMap<string | undefined, Manifest[]>[];
  /** Manifests that nothing deploys, in the folder of these roots and of no others. */
  readonly beside: readonly Manifest[];
}

function toTree(units: readonly OpenUnit[], { settings, projects, beside }: Surroundings): Tree {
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
  const gates = scriptsFor(settings, { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application' });
  const hasGenerator = byHand.some(({ manifest }) => isArgoCd(manifest.object, 'ApplicationSet'));
  for (const unit of units) {
    const { object } = unit.manifest;
    const name = stringAt(object, 'spec', 'project');
    const candidates = [ownProjects, ...projects].map((byName) => byName.get(name)).find(Boolean);
    unit.project = candidates?.length === 1 ? candidates[0] : undefined;
    unit.gated = settings.length === 0 ? undefined : gates.some((script) => scriptGates(script, object));
    if (hasGenerator && isRoot(unit)) unit.inSight = false;
  }
  return {
    name: clusterName(roots),
    units,
    byHand,
    hasHealthCheck: (type) => (settings.length === 0 ? undefined : scriptsFor(settings, type).length > 0),
  };
}

/** The trees of Applications in the input. */
export function argoCdTrees(input: ReadResult, readFolders: () => Folders): Tree[] {
  const applications = input.manifests.filter(({ object }) => isArgoCd(object, 'Application'));
  if (applications.length === 0) return [];
  const groups = joinSiblings(walkApplications(applications, readFolders()));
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

  return groups.map((units) => {
    const home = homeOf(units);
    const [beside = []] = byHome.get(home)?.length === 1 ? looseGroups(othersByFolder.get(home) ?? []) : [];
    return toTree(units, {
      settings: settings.around(home).flat(),
      projects: projects.around(home).map(indexOf),
      beside,
    });
  });
}
