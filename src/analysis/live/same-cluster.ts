// Whether a context leads to the cluster that is meant. A context's name proves nothing.
import { CROSSPLANE_NAMESPACE } from '../../base/crossplane/releases';
import { InputError } from '../../base/errors';
import { refOf } from '../../base/manifest/object';
import { titleOf } from '../gitops';
import type { LiveCluster } from './cluster';
import type { Declared } from './declared';
import { clusterOfRoot, ourUnits, trackerOf } from './units';

/** A hub holds the root of its clusters, so one of those is known by who applied Crossplane's namespace. */
async function doubtOnSpoke(
  cluster: LiveCluster,
  { charts }: Declared,
  mayBeEmpty: boolean,
): Promise<string | undefined> {
  const namespace = await cluster.get({ apiVersion: 'v1', kind: 'Namespace', name: CROSSPLANE_NAMESPACE });
  const tracker = namespace && trackerOf(namespace);
  if (tracker === undefined) return mayBeEmpty ? undefined : 'No hub has installed Crossplane on it.';
  return charts.some(({ name }) => name === tracker) ? undefined : `Its Crossplane was installed by ${tracker}.`;
}

/** The root's companions count too, because they are the last that a teardown removes. */
async function hasRoot(cluster: LiveCluster, { root, companions }: Declared): Promise<boolean> {
  for (const object of [root.manifest.object, ...companions]) if (await cluster.get(refOf(object))) return true;
  return false;
}

async function doubtOf(cluster: LiveCluster, declared: Declared): Promise<string | undefined> {
  if (await hasRoot(cluster, declared)) return undefined;
  const others = ((await ourUnits(cluster)) ?? []).flatMap((unit) => clusterOfRoot(unit) ?? []);
  if (others.length > 0) return `It is ${others.join(' and ')}.`;
  return `It has no ${titleOf(declared.root)}: it was never bootstrapped, or is torn down already.`;
}

/** In another hub nothing would be paused, and the real one would make again what is deleted. */
export async function requireItsHub(cluster: LiveCluster, declared: Declared): Promise<void> {
  if (!cluster.hub || (await hasRoot(cluster, declared))) return;
  throw new InputError(
    `The hub "${cluster.hub.client.context}" has no ${titleOf(declared.root)}: it is another hub, or ${declared.name} is torn down already. Choose the right one with --hub-context.`,
  );
}

/** With `mayBeEmpty`, a cluster that its hub has not reached yet passes. */
export async function requireSameCluster(cluster: LiveCluster, declared: Declared, mayBeEmpty = false): Promise<void> {
  if (cluster.hub && !declared.isUnderHub) {
    // The root would be found in one cluster, and vouch for another.
    throw new InputError(`No hub holds the Applications of ${declared.name}. Leave out --hub-context.`);
  }
  const doubt = await (declared.isUnderHub ? doubtOnSpoke(cluster, declared, mayBeEmpty) : doubtOf(cluster, declared));
  if (doubt === undefined) return;
  const refusal = `The context "${cluster.client.context}" is not the cluster ${declared.name}.`;
  throw new InputError(`${refusal} ${doubt} Choose the right one with --context.`);
}
