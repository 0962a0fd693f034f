// What a teardown removes, and in which order: a whole cluster, or one retiring tenant or API.
import { isRetiring, TENANT } from '../../../base/crossplane/organisation';
import { InputError } from '../../../base/errors';
import {
  groupKindOf,
  groupOf,
  type KubeObject,
  type ObjectRef,
  refOf,
  stringAt,
  valueAt,
} from '../../../base/manifest/object';
import type { Unit } from '../../gitops';
import { groupBy } from '../../gitops/collections';
import type { Declared } from '../declared';
import { keyOf, lifecycleOf } from '../state';
import { isProviderConfig, type Survey } from '../survey';
import { chartName, objectsOf } from '../units';

/** They can hold a team's workloads or data, which deleting them would take along. */
const NEVER_DELETED = new Set([
  ...['Namespace', 'PersistentVolume', 'PersistentVolumeClaim', 'Secret'],
  'CustomResourceDefinition.apiextensions.k8s.io',
]);

/** Objects that go after the claims and managed resources. Each batch is gone before the next is deleted. */
export interface Stage {
  readonly name: string;
  readonly batches: readonly (readonly ObjectRef[])[];
}

export interface Scope {
  readonly isWhole: boolean;
  /** Whether a claim or managed resource that nothing composes is to go. */
  readonly covers: (object: KubeObject) => boolean;
  /** The probes, which go with their configs. */
  readonly isProbe: (object: KubeObject) => boolean;
  readonly stages: readonly Stage[];
}

export interface Scene {
  readonly declared: Declared;
  readonly survey: Survey;
  /** The root's live children. */
  readonly units: readonly KubeObject[];
}

function isRemovable(ref: ObjectRef, survey: Survey): boolean {
  return !NEVER_DELETED.has(groupKindOf(ref)) && survey.roleOf(ref) !== 'composite';
}

function lastWaveFirst<T>(items: readonly T[], wave: (item: T) => number): T[][] {
  return [...groupBy(items, wave)].sort(([a], [b]) => b - a).map(([, batch]) => batch);
}

/** What a Helm chart installs is known only to its live unit. */
function batchesOf(unit: Unit, { survey, units }: Scene): ObjectRef[][] {
  const live = units.find(({ metadata }) => metadata?.name === unit.name);
  const unseen =
    unit.sources.every(({ state }) => state === 'read') || !live
      ? []
      : objectsOf(live).map(({ ref }) => ({ ref, wave: 0 }));
  const members = unit.members.map(({ manifest, namespace, wave }) => ({
    ref: survey.cluster.locate(refOf(manifest.object), namespace),
    wave,
  }));
  const all = new Map([...unseen, ...members].map((member) => [keyOf(member.ref), member]));
  const removable = [...all.values()].filter(({ ref }) => isRemovable(ref, survey));
  return lastWaveFirst(removable, ({ wave }) => wave).map((batch) => batch.map(({ ref }) => ref));
}

function withProjects(units: readonly KubeObject[]): ObjectRef[][] {
  // A project of another name may serve somebody else too.
  const owners = units.filter((unit) => stringAt(unit, 'spec', 'project') === unit.metadata?.name);
  return [units.map(refOf), owners.map((unit) => ({ ...refOf(unit), kind: 'AppProject' }))];
}

export function wholeCluster(scene: Scene): Scope {
  const { root, companions } = scene.declared;
  const charts = scene.declared.charts.toReversed();
  const besideConfigs = new Set(
    charts
      .filter(({ members }) => members.some(({ manifest }) => isProviderConfig(manifest.object)))
      .flatMap((unit) => batchesOf(unit, scene).flat().map(keyOf)),
  );
  const children = [...charts.map(({ manifest }) => manifest.object), ...scene.units];
  const sources = root.members
    .map(({ manifest }) => refOf(manifest.object))
    .filter((ref) => groupOf(ref) === 'source.toolkit.fluxcd.io');
  return {
    isWhole: true,
    covers: () => true,
    isProbe: (object) => besideConfigs.has(keyOf(refOf(object))) && lifecycleOf(object) === 'observe',
    stages: [
      ...charts.map((unit) => ({ name: chartName(unit.name, root.name), batches: batchesOf(unit, scene) })),
      {
        name: 'delivery',
        batches: [...withProjects(children), sources, [refOf(root.manifest.object)], companions.map(refOf)],
      },
    ],
  };
}

/** Returns whether it has left the code. */
function requireRetiring(
  what: string,
  inDist: KubeObject | undefined,
  live: KubeObject | undefined,
  how: string,
): boolean {
  if (!inDist && !live) throw new InputError(`The cluster has no ${what}.`);
  if (!isRetiring(inDist ?? live)) {
    throw new InputError(`The ${what} is not marked as retiring. Write ${how}, synthesize, and merge that first.`);
  }
  if (live && !isRetiring(live)) {
    throw new InputError(`The ${what} is retiring in dist/, but not yet on the cluster. Merge, and let it sync.`);
  }
  return !inDist;
}

export async function oneTenant(name: string, { declared, survey, units }: Scene): Promise<Scope> {
  const isIt = (object: KubeObject): boolean => object.metadata?.labels?.[TENANT] === name;
  const live = await survey.cluster.get({ apiVersion: 'v1', kind: 'Namespace', name });
  const inDist = declared.objects.find((object) => object.kind === 'Namespace' && isIt(object));
  const hasLeft = requireRetiring(
    `tenant "${name}"`,
    inDist,
    live && (inDist || isIt(live)) ? live : undefined,
    '`retiring: true` in its props',
  );
  const own = units.filter(isIt);
  const objects = own
    .flatMap(objectsOf)
    .map(({ ref }) => ref)
    // A managed resource goes only by the step that has shown it among what the cloud loses.
    .filter((ref) => isRemovable(ref, survey) && survey.roleOf(ref) !== 'managed');
  return {
    isWhole: false,
    covers: ({ metadata }) => metadata?.namespace === name,
    isProbe: () => false,
    stages: hasLeft ? [{ name: `tenant.${name}`, batches: [objects, ...withProjects(own)] }] : [],
  };
}

export async function oneApi(given: string, { declared, survey }: Scene): Promise<Scope> {
  const kindOf = (xrd: KubeObject | undefined): string | undefined => stringAt(xrd, 'spec', 'names', 'kind');
  const isIt = (xrd: KubeObject): boolean =>
    xrd.kind === 'CompositeResourceDefinition' &&
    [xrd.metadata?.name, kindOf(xrd)?.toLowerCase()].includes(given.toLowerCase());
  const found = [...survey.all('xrd'), ...declared.objects].filter(isIt);
  const names = [...new Set(found.map(({ metadata }) => metadata?.name))];
  if (names.length > 1) throw new InputError(`"${given}" could be ${names.join(' or ')}. Name one.`);
  const [xrd] = found;
  const live = xrd && (await survey.cluster.get(refOf(xrd)));
  const hasLeft = requireRetiring(
    `API "${given}"`,
    declared.objects.find(isIt),
    live,
    '`cluster.offer(api, { retiring: true })`',
  );
  const isOfKind = (type: unknown): boolean =>
    stringAt(type, 'kind') === kindOf(xrd) &&
    groupOf({ apiVersion: stringAt(type, 'apiVersion') ?? '' }) === stringAt(xrd, 'spec', 'group');
  const compositions = survey.all('composition').filter((each) => isOfKind(valueAt(each, 'spec', 'compositeTypeRef')));
  return {
    isWhole: false,
    covers: isOfKind,
    isProbe: () => false,
    stages: hasLeft && live ? [{ name: 'compositions', batches: [compositions.map(refOf), [refOf(live)]] }] : [],
  };
}
