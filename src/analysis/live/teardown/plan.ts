import { type Finding, FindingsError } from '../../../base/manifest/finding';
import { type KubeObject, refOf } from '../../../base/manifest/object';
import type { LiveCluster } from '../cluster';
import { externalNameOf, keyOf, lifecycleOf } from '../state';
import { type Role, Survey } from '../survey';
import { isHealing } from '../units';
import type { Patience } from '../wait';
import { existing, pause, remove } from './acts';
import { blindSpots, obstacle } from './obstacles';
import type { Scene, Scope, Stage } from './scope';
import type { TeardownResult, TeardownStep } from './types';

export interface Task extends Omit<TeardownStep, 'done'> {
  run(patience: Patience): Promise<void>;
}

function pausing({ survey, units }: Scene, root: KubeObject | undefined): Task {
  const roots = root ? [root] : [];
  return {
    name: 'self-healing',
    action: 'pause',
    objects: [...roots, ...units].filter(isHealing).map(refOf),
    async run(patience) {
      // The root first, or it would turn its children back on.
      for (const group of [roots, units]) await pause(survey.cluster, group.map(refOf), patience);
    },
  };
}

function removing(name: string, role: Role, { survey }: Scene, scope: Scope): Task {
  const affected = survey.all('composite', 'managed').filter((object) => scope.covers(survey.topOf(object)));
  const isTarget = (object: KubeObject): boolean =>
    survey.topOf(object) === object && survey.roleOf(object) === role && !scope.isProbe(object);
  const targets = affected.filter(isTarget);
  const dependents = affected.filter((object) => !isTarget(object) && isTarget(survey.topOf(object)));
  return {
    name,
    action: 'delete',
    objects: targets.map(refOf),
    run: (patience) => remove(survey.cluster, targets, dependents, patience),
  };
}

/** Looks afresh before each batch, since somebody may have made a claim in the meantime. */
async function stillInUse(cluster: LiveCluster, batch: readonly KubeObject[], scope: Scope): Promise<Finding[]> {
  const survey = await Survey.of(await cluster.rediscover());
  const needsProbesGone = batch.some((object) => survey.roleOf(object) === 'provider');
  const users = survey
    .all('composite', 'managed')
    .filter((object) => scope.covers(object) || scope.covers(survey.topOf(object)))
    .filter((object) => needsProbesGone || !scope.isProbe(object));
  const message = 'It still exists, and needs what was to be removed next.';
  const fix = 'Find out who made it, delete it, and run the teardown again.';
  return [...blindSpots(survey), ...users.map((object) => obstacle('in-use', object, message, fix))];
}

async function staged({ name, batches }: Stage, { survey }: Scene, scope: Scope): Promise<Task> {
  const { cluster } = survey;
  const isEarlier = (object: KubeObject): boolean => survey.roleOf(object) === 'managed' && !scope.isProbe(object);
  const present = (await existing(cluster, batches.flat())).filter((object) => !isEarlier(object)).map(refOf);
  return {
    name,
    action: 'delete',
    objects: [...new Map(present.map((ref) => [keyOf(ref), ref])).values()],
    async run(patience) {
      for (const refs of batches) {
        const batch = await existing(cluster, refs);
        if (batch.length === 0) continue;
        const findings = await stillInUse(cluster, batch, scope);
        if (findings.length > 0) throw new FindingsError(findings);
        await remove(cluster, batch, [], patience);
      }
    },
  };
}

/** In order. A task with nothing left to do is left out, which is all that a second run needs. */
export async function tasksOf(scene: Scene, scope: Scope, root: KubeObject | undefined): Promise<Task[]> {
  const tasks = [
    ...(scope.isWhole ? [pausing(scene, root)] : []),
    removing('claims', 'composite', scene, scope),
    removing('managed resources', 'managed', scene, scope),
  ];
  for (const stage of scope.stages) tasks.push(await staged(stage, scene, scope));
  return tasks.filter(({ objects }) => objects.length > 0);
}

/** By each resource's lifecycle on the cluster, which is what its provider will obey. */
export function effectOnCloud({ survey }: Scene, scope: Scope): Pick<TeardownResult, 'destroyed' | 'kept'> {
  const resources = survey.all('managed').filter((object) => scope.covers(survey.topOf(object)));
  const having = (isDeleted: boolean): TeardownResult['kept'] =>
    resources
      .filter((resource) => (lifecycleOf(resource) === 'manage') === isDeleted)
      .map((resource) => ({ object: refOf(resource), externalName: externalNameOf(resource) }));
  return { destroyed: having(true), kept: having(false) };
}
