// What makes a teardown stop.
import type { Finding } from '../../../base/manifest/finding';
import { type KubeObject, recordAt, refOf, valueAt } from '../../../base/manifest/object';
import { APPLICATION, trackerOf } from '../applications';
import { ApiError } from '../client';
import type { LiveCluster } from '../cluster';
import { kubectlTarget } from '../faults/fault';
import { providerOf } from '../faults/resources';
import { originsOf } from '../origins';
import { isPaused, ownerOf } from '../state';
import type { Survey } from '../survey';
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

export function obstaclesIn({ survey, declared, applications }: Scene, scope: Scope): Finding[] {
  const originOf = originsOf(survey.cluster, declared.root.name, applications, declared);
  const affected = survey.all('composite', 'managed').filter((object) => scope.covers(survey.topOf(object)));
  const strangers = (scope.isWhole ? survey.objects : affected).flatMap((object) => {
    const [origin, owner] = [originOf(object), survey.topOf(object)];
    if (owner !== object) return [];
    // What is retiring is meant to leave Git first.
    if (origin === 'leftover') return scope.isWhole ? undeclared(object, true) : [];
    if (origin === 'declared') {
      if (scope.isWhole || survey.roleOf(object) !== 'managed') return [];
      return obstacle(
        'in-git',
        object,
        'Argo CD would make it again.',
        'Take it out of the code, and merge that first.',
      );
    }
    return origin === 'composed' && isBeingCollected(object, survey) ? [] : undeclared(object);
  });
  return [...blindSpots(survey), ...strangers, ...affected.flatMap((object) => cannotGo(object, survey))];
}

/** Whether a claim composed it that is gone already, as after an interrupted teardown. */
function isBeingCollected(object: KubeObject, survey: Survey): boolean {
  const owner = ownerOf(object);
  return !!owner && survey.roleOf(owner) === 'composite';
}

/** A root that somebody else's root heals cannot be paused. */
export async function healingParent(cluster: LiveCluster, root: KubeObject): Promise<Finding[]> {
  const name = trackerOf(root);
  const parent = name && (await cluster.get({ ...APPLICATION, namespace: root.metadata?.namespace, name }));
  if (!parent || !valueAt(parent, 'spec', 'syncPolicy', 'automated')) return [];
  const message = `The Application ${name} syncs it, and would turn its self-healing back on.`;
  return [obstacle('healed', root, message, `Turn off the automatic sync of ${name} until the teardown is done.`)];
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
  const message = 'It is in Git and the cluster admits new claims, so Argo CD would make it again.';
  return [obstacle('in-git', claim, message, 'Take it out of Git first, or turn the guardrails on.')];
}
