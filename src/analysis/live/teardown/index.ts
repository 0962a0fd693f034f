import { InputError } from '../../../base/errors';
import { type Finding, FindingsError } from '../../../base/manifest/finding';
import { refOf } from '../../../base/manifest/object';
import { LiveCluster } from '../cluster';
import { type Declared, DEFAULT_DIST, readDeclared } from '../declared';
import { originsOf } from '../origins';
import { requireItsHub, requireSameCluster } from '../same-cluster';
import { keyOf } from '../state';
import { Survey } from '../survey';
import { childrenOf, ourUnits } from '../units';
import { Unmet } from '../wait';
import { comesBack, healingAncestors, obstacle, obstaclesIn } from './obstacles';
import { effectOnCloud, type Task, tasksOf } from './plan';
import { oneApi, oneTenant, type Scene, type Scope, wholeCluster } from './scope';
import type { TeardownOptions, TeardownResult } from './types';

export type * from './types';

/** A cloud can take this long to delete a database. */
const DEFAULT_WAIT_SECONDS = 1800;

async function sceneOf(cluster: LiveCluster, declared: Declared): Promise<Scene> {
  const units = await ourUnits(cluster);
  if (!units) {
    throw new InputError(
      `The user of "${cluster.client.context}" may not list Applications or Components. Use an administrator's context.`,
    );
  }
  return {
    declared,
    survey: await Survey.of(cluster),
    units: childrenOf(declared.root.name, units),
  };
}

async function scopeOf({ tenant, api }: TeardownOptions, scene: Scene): Promise<Scope> {
  if (tenant !== undefined) return oneTenant(tenant, scene);
  return api === undefined ? wholeCluster(scene) : oneApi(api, scene);
}

/** One claim that is in Git stands for them all, since one guardrail covers them. */
async function claimsThatComeBack({ survey, declared, units }: Scene, scope: Scope): Promise<Finding[]> {
  const originOf = originsOf(survey.cluster, declared.root.name, units, declared);
  const claim = survey.all('composite').find((object) => scope.covers(object) && originOf(object) === 'declared');
  return claim ? comesBack(survey.cluster, claim) : [];
}

async function prepare(
  cluster: LiveCluster,
  declared: Declared,
  options: TeardownOptions,
): Promise<[TeardownResult, Task[]]> {
  const scene = await sceneOf(cluster, declared);
  const scope = await scopeOf(options, scene);
  const root = await cluster.get(refOf(declared.root.manifest.object));
  const healing = scope.isWhole
    ? root && (await healingAncestors(cluster, root))
    : await claimsThatComeBack(scene, scope);
  const tasks = await tasksOf(scene, scope, root);
  const plan = {
    cluster: declared.name,
    context: cluster.client.context,
    executed: false,
    steps: tasks.map(({ name, action, objects }) => ({ name, action, objects, done: false })),
    ...effectOnCloud(scene, scope),
    findings: [...obstaclesIn(scene, scope), ...(healing ?? [])],
  };
  return [plan, tasks];
}

async function execute(
  plan: TeardownResult,
  tasks: readonly Task[],
  options: TeardownOptions,
): Promise<TeardownResult> {
  const { signal, onEvent, waitSeconds: seconds = DEFAULT_WAIT_SECONDS } = options;
  const onWait = (message: string): void => onEvent?.({ type: 'waiting', message });
  const steps = [...plan.steps];
  const again = 'Run the same command again to go on.';
  try {
    for (const [index, task] of tasks.entries()) {
      await task.run({ seconds, signal, onWait });
      const step = { name: task.name, action: task.action, objects: task.objects, done: true };
      steps[index] = step;
      onEvent?.({ type: 'step', step });
    }
    return { ...plan, executed: true, steps };
  } catch (error) {
    const stopped = (findings: readonly Finding[]): TeardownResult => ({ ...plan, executed: true, steps, findings });
    if (signal?.aborted) return stopped([obstacle('interrupted', undefined, 'It was interrupted.', again)]);
    if (error instanceof Unmet) return stopped([obstacle('timed-out', undefined, error.message, again)]);
    if (error instanceof FindingsError) return stopped(error.findings);
    throw error;
  }
}

/**
 * Removes a platform from a cluster, in the reverse order of its installation. Without `confirm` it only says how.
 *
 * @throws InputError if the cluster cannot be reached or is another one, or the confirmation is wrong.
 */
export async function teardown(options: TeardownOptions): Promise<TeardownResult> {
  if (options.tenant !== undefined && options.api !== undefined)
    throw new InputError('Name a tenant or an API, not both.');
  const declared = readDeclared(options.dist ?? DEFAULT_DIST, options.cluster);
  if (declared.isUnderHub && options.hubContext === undefined) {
    throw new InputError(`A hub holds the Applications of ${declared.name}. Name its context with --hub-context.`);
  }
  const cluster = await LiveCluster.connect(options);
  await requireSameCluster(cluster, declared);
  await requireItsHub(cluster, declared);
  const [shown] = await prepare(cluster, declared, options);
  if (!options.confirm || shown.findings.length > 0 || shown.steps.length === 0) return shown;

  const answer = await options.confirm(shown);
  if (answer !== declared.name) throw new InputError(`"${answer}" is not ${declared.name}. Nothing was changed.`);
  // A prompt can stand open for hours. What was agreed to is what was shown.
  const [plan, tasks] = await prepare(await cluster.rediscover(), declared, options);
  if (plan.findings.length > 0) return plan;
  const agreed = new Set(shown.destroyed.map(({ object }) => keyOf(object)));
  if (plan.destroyed.some(({ object }) => !agreed.has(keyOf(object)))) {
    const message = 'More would be destroyed now than when the steps were shown. Nothing was changed.';
    return { ...plan, findings: [obstacle('changed', undefined, message, 'Run it again, and read the new list.')] };
  }
  return execute(plan, tasks, options);
}
