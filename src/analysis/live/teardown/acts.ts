// The two things that a teardown does to a cluster. Each can be done again.
import { describeRef, type KubeObject, type ObjectRef, refOf } from '../../../base/manifest/object';
import { ApiError } from '../client';
import type { LiveCluster } from '../cluster';
import { explain } from '../faults/resources';
import { mapInTurns } from '../in-turns';
import { deletedAt } from '../state';
import { Survey } from '../survey';
import { isHealing, kindOf } from '../units';
import { type Patience, waitUntil } from '../wait';

/** Keeps Applications or Components from applying again what is deleted. */
export async function pause(cluster: LiveCluster, refs: readonly ObjectRef[], patience: Patience): Promise<void> {
  const stop = async (ref: ObjectRef): Promise<string | undefined> => {
    const unit = await cluster.get(ref);
    if (!unit || !isHealing(unit)) return undefined;
    const patch = { metadata: { resourceVersion: unit.metadata?.resourceVersion }, ...kindOf(unit).pausing(unit) };
    await cluster.patch(ref, patch).catch((error: unknown) => {
      if (!(error instanceof ApiError && error.status === 409)) throw error;
    });
    return `${describeRef(ref)} to stop syncing.`;
  };
  await waitUntil(async () => (await mapInTurns(refs, stop)).find(Boolean), patience);
}

export async function existing(cluster: LiveCluster, refs: readonly ObjectRef[]): Promise<KubeObject[]> {
  return (await mapInTurns(refs, (ref) => cluster.get(ref))).filter((object) => object !== undefined);
}

/** Deletes `targets`, and waits until they and their `dependents` are gone. */
export async function remove(
  cluster: LiveCluster,
  targets: readonly KubeObject[],
  dependents: readonly KubeObject[],
  patience: Patience,
): Promise<void> {
  let undeleted = targets.filter((object) => !deletedAt(object));
  const remaining = [...targets, ...dependents];
  await waitUntil(async () => {
    const refusals = await mapInTurns(undeleted, (object) => {
      // Thousands of claims take minutes to delete, and Ctrl-C must spare the rest.
      patience.signal?.throwIfAborted();
      return refusalOf(cluster, object);
    });
    undeleted = undeleted.filter((_, index) => refusals[index]);
    const refusal = refusals.find(Boolean);
    if (refusal) return refusal;
    // One slow object is asked about again and again, and not all of them.
    for (let last = remaining.at(-1); last; remaining.pop(), last = remaining.at(-1)) {
      const live = await cluster.get(refOf(last));
      if (!live) continue;
      const known = { survey: await Survey.ofProviders(cluster), now: Date.now() };
      return `${describeRef(refOf(live))} to go: ${explain(live, known)}`;
    }
    return undefined;
  }, patience);
}

/** A Usage or a guardrail refuses until what depends on the object is gone. */
async function refusalOf(cluster: LiveCluster, object: KubeObject): Promise<string | undefined> {
  try {
    await cluster.delete(object);
    return undefined;
  } catch (error) {
    if (!(error instanceof ApiError && / denied (?:the )?request/.test(error.message))) throw error;
    return `leave to delete ${describeRef(refOf(object))}. ${error.message}`;
  }
}
