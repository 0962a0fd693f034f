import { InputError, messageOf } from '../../../base/errors';
import { refOf } from '../../../base/manifest/object';
import { count } from '../../../base/text';
import { isManaged } from '../../render/settle/observed-object';
import { LiveCluster } from '../cluster';
import { type Declared, DEFAULT_DIST, readDeclared } from '../declared';
import { requireSameCluster } from '../same-cluster';
import { type Canary, chooseCanary, describe, originalsIn } from './canary';
import { controlLive, controlOffline } from './control';
import { driftByEdit, driftInCloud } from './drift';
import { assume, bind, bindingOf } from './identity';
import { mint, ready } from './mint';
import { deleteClaim, noOrphan } from './orphans';
import { Steps } from './steps';
import { Trial } from './trial';
import type { VerifyOptions, VerifyResult, VerifyStepName } from './types';

export type * from './types';

const DEFAULT_WAIT_SECONDS = 300;

function namesOf({ offline, assume, drift }: VerifyOptions): VerifyStepName[] {
  if (offline && (assume || drift)) throw new InputError('An offline run has no cluster for assume or drift.');
  if (offline) return ['render', 'control'];
  return [
    ...(['render', 'control', 'mint', 'bind'] as const),
    ...(assume ? (['assume'] as const) : []),
    'ready',
    ...(drift ? (['drift-edit', 'drift-cloud'] as const) : []),
    'delete',
    'no-orphan',
  ];
}

function describeRender({ claim, composed }: Canary): string {
  const resources = Object.values(composed).filter((object) => isManaged(object));
  return `${describe(claim)} composes ${count(resources.length, 'managed resource')}, with the pinned config, the platform's tags and nothing retained.`;
}

async function runLive(steps: Steps, trial: Trial, options: VerifyOptions): Promise<void> {
  const { canary, declared, cluster } = trial;
  const binding = bindingOf(canary);
  const noBinding = 'The claim composes no ServiceAccount with a cloud identity.';
  await steps.run('control', () => controlLive(canary, declared, cluster));
  await steps.run('mint', () => mint(trial));
  await (binding ? steps.run('bind', () => bind(trial, binding)) : steps.skip('bind', noBinding));
  await (binding
    ? steps.run('assume', () => assume(trial, binding, options.assumeImage))
    : steps.skip('assume', noBinding));
  await steps.run('ready', () => ready(trial));
  await steps.run('drift-edit', () => driftByEdit(trial));
  await steps.run('drift-cloud', () => driftInCloud(trial));
  let unseen: Awaited<ReturnType<typeof deleteClaim>> = [];
  await steps.run('delete', async () => {
    unseen = await deleteClaim(trial);
    return `${describe(canary.claim)} and all that it composed have left the cluster.`;
  });
  await steps.run('no-orphan', () => noOrphan(trial, unseen));
}

async function connectTo(declared: Declared, options: VerifyOptions): Promise<LiveCluster> {
  const cluster = await LiveCluster.connect(options);
  await requireSameCluster(cluster, declared);
  return cluster;
}

/**
 * Proves the path from a claim to the cloud and back, on a copy of a synthetic claim. It touches only what it made.
 *
 * @throws InputError, before it has made anything, if the cluster cannot be reached or is another one.
 */
export async function verify(options: VerifyOptions): Promise<VerifyResult> {
  const { signal, onEvent: tell = (): void => undefined, waitSeconds: seconds = DEFAULT_WAIT_SECONDS } = options;
  const steps = new Steps(namesOf(options), tell, signal);
  const declared = readDeclared(options.dist ?? DEFAULT_DIST, options.cluster);
  const originals = originalsIn(declared, options.claim);
  const cluster = options.offline ? undefined : await connectTo(declared, options);

  let canary: Canary | undefined;
  await steps.run('render', () => describeRender((canary = chooseCanary(originals, declared))));
  const chosen = canary;
  const onWait = (message: string): void => tell({ type: 'waiting', message });
  const trial = chosen && cluster && new Trial(cluster, declared, chosen, { seconds, signal, onWait }, tell);
  if (trial) {
    await runLive(steps, trial, options);
    if (trial.left.some(({ where }) => where === 'cluster')) {
      await trial
        .remove(undefined, { seconds, onWait, signal: options.abandon })
        .catch((error: unknown) => onWait(`the clean-up, which did not finish: ${messageOf(error)}`));
    }
  } else if (chosen) await steps.run('control', () => controlOffline(chosen, declared));

  return {
    cluster: declared.name,
    context: cluster?.client.context,
    claim: chosen && refOf(chosen.claim),
    ...steps.finish(),
    left: trial?.left ?? [],
  };
}
