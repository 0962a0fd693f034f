// What makes a teardown stop.
import type { Finding } from '../../../base/manifest/finding';
import { describeRef, type KubeObject, recordAt, refOf, valueAt } from '../../../base/manifest/object';
import { ApiError } from '../client';
import type { LiveCluster } from '../cluster';
import { kubectlTarget } from '../faults/fault';
import { providerOf } from '../faults/resources';
import { originsOf } from '../origins';
import { deletedAt, isPaused, ownerOf } from '../state';
import type { Survey } from '../survey';
import { isHealing, trackerOf } from '../units';
import type { Scene, Scope } from './scope';

export function obstacle(rule: string, object: KubeObject | undefined, message: string, fix: string): Finding {
  return { rule: `teardown/${rule}`, severity: 'error', object: object && refOf(object), message, fix };
}

export function blindSpots(survey: Survey): Finding[] {
  const fix = 'Use a context that can list all of these, so that nothing is removed from under a resource.';
  return survey.notSeen.map((gap) => obstacle('not-seen', undefined, `Not seen: ${gap}.`, fix));
}

export function undeclared(object: KubeObject, hasLeftGit = false): Finding {
  return obstacle(
    'undeclared',
    object,
    hasLeftGit ? 'It has left Git, so dist/ does not declare it.' : 'Nothing in dist/ declares it.',
    `Declare it, or decide its fate yourself: kubectl delete ${kubectlTarget(object)}`,
  );
}

function cannotGo(object: KubeObject, survey: Survey): Finding[] {
  if (isPaused(object))
    return [obstacle('paused', object, 'It is paused, so its deletion would never end.', 'Unpause it.')];
  const provider = survey.roleOf(object) === 'managed' ? providerOf(object, survey) : undefined;
  if (!provider || provider.state === 'running') return [];
  const message = `Its provider, ${provider.name}, is ${provider.state}, so its deletion would never end.`;
  return [
    obstacle(
      'provider-down',
      object,
      message,
      `Restore ${provider.name} first. \`crosswave status\` says what ails it.`,
    ),
  ];
}

export function obstaclesIn({ survey, declared, units }: Scene, scope: Scope): Finding[] {
  const originOf = originsOf(survey.cluster, declared.root.name, units, declared);
  const affected = survey.all('composite', 'managed').filter((object) => scope.covers(survey.topOf(object)));
  const staged = scope.stages.flatMap(({ batches }) => batches.flat()).flatMap((ref) => survey.find(ref) ?? []);
  const strangers = (scope.isWhole ? survey.objects : [...affected, ...staged]).flatMap((object) => {
    const [origin, owner] = [originOf(object), survey.topOf(object)];
    if (owner !== object) return [];
    // What is retiring is meant to leave Git first.
    if (origin === 'leftover') return scope.isWhole ? undeclared(object, true) : [];
    if (origin === 'declared') {
      if (scope.isWhole || survey.roleOf(object) !== 'managed') return [];
      return obstacle(
        'in-git',
        object,
        'Its Application or Component would make it again.',
        'Take it out of the code, and merge that first.',
      );
    }
    return origin === 'composed' && isBeingCollected(object, survey) ? [] : undeclared(object);
  });
  const stuck = affected.flatMap((object) => cannotGo(object, survey));
  return [...blindSpots(survey), ...strangers, ...partsOfOthers(survey, scope), ...stuck];
}

/** Deleting an XRD deletes every composite of its kind, even one that a claim of another API has composed. */
function partsOfOthers(survey: Survey, scope: Scope): Finding[] {
  if (scope.stages.length === 0) return [];
  return survey
    .all('composite')
    .filter((object) => scope.covers(object) && !scope.covers(survey.topOf(object)))
    .map((object) => {
      const message = `It is part of ${describeRef(refOf(survey.topOf(object)))}, which stays.`;
      return obstacle('in-use', object, message, 'Delete that first, or have it compose something else.');
    });
}

/** Whether a claim composed it that is gone already, as after an interrupted teardown. */
function isBeingCollected(object: KubeObject, survey: Survey): boolean {
  const owner = ownerOf(object);
  // Nothing collects a v1 composite that has outlived its claim.
  const isCollected = !valueAt(object, 'spec', 'claimRef') || !!deletedAt(object);
  return !!owner && survey.roleOf(owner) === 'composite' && isCollected;
}

/** A root that a hub, or somebody else's root, heals cannot be paused. Nor can that one, if it is healed in turn. */
export async function healingAncestors(cluster: LiveCluster, root: KubeObject): Promise<Finding[]> {
  const ancestors = new Map([[root.metadata?.name, root]]);
  for (const unit of ancestors.values()) {
    const name = trackerOf(unit);
    const parent = name && !ancestors.has(name) && (await cluster.get({ ...refOf(root), name }));
    if (parent) ancestors.set(name, parent);
  }
  const message = `It syncs ${root.metadata?.name}, or what does, and would turn its self-healing back on.`;
  const fix = 'Turn off its automatic sync, from the top down, until the cluster is torn down and has left the code.';
  return [...ancestors.values()]
    .slice(1)
    .filter(isHealing)
    .map((unit) => obstacle('healed', unit, message, fix));
}

/** Self-healing stays on for the other tenants, so only the guardrail keeps a deleted claim from coming back. */
export async function comesBack(cluster: LiveCluster, claim: KubeObject): Promise<Finding[]> {
  const spec = { ...recordAt(await cluster.get(refOf(claim)), 'spec'), crossplane: undefined };
  const metadata = { generateName: 'teardown-', namespace: claim.metadata?.namespace };
  try {
    await cluster.create({ apiVersion: claim.apiVersion, kind: claim.kind, metadata, spec }, { dryRun: true });
  } catch (error) {
    if (error instanceof ApiError && error.message.includes('ValidatingAdmissionPolicy')) return [];
    throw error;
  }
  const message =
    'It is in Git and the cluster admits new claims, so its Application or Component would make it again.';
  return [obstacle('in-git', claim, message, 'Take it out of Git first, or turn the guardrails on.')];
}
