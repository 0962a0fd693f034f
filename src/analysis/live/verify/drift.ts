import {
  type FieldPath,
  formatFieldPath,
  type KubeObject,
  listAt,
  refOf,
  stringAt,
} from '../../../base/manifest/object';
import type { Declared } from '../declared';
import { annotationOf, CREATE_SUCCEEDED, externalNameOf, isWorking, lifecycleOf } from '../state';
import { Unmet } from '../wait';
import { CLUSTER_TAG, describe, tagFieldOf } from './canary';
import { bindingOf } from './identity';
import type { Trial } from './trial';

const DEFAULT_POLL_SECONDS = 600;
const SECONDS: Readonly<Record<string, number>> = { h: 3600, m: 60, s: 1 };

/** A field that the Composition sets, and whose change does no harm. */
function editable({ canary }: Trial): [id: string, FieldPath] | undefined {
  for (const [id, object] of Object.entries(canary.composed)) {
    const path = ['spec', 'forProvider', tagFieldOf(object) ?? '', CLUSTER_TAG];
    if (stringAt(object, ...path)) return [id, path];
  }
  const binding = bindingOf(canary);
  return binding && [binding.id, ['metadata', 'annotations', binding.mechanism.annotation]];
}

export async function driftByEdit(trial: Trial): Promise<string> {
  const [id = '', path = []] = editable(trial) ?? [];
  const object = (await trial.look()).composed.get(id);
  if (!object) throw new Unmet('The claim composes nothing with tags or an identity, so there is no harmless edit.');
  const before = stringAt(object, ...path);
  const patch = path.reduceRight<unknown>((value, key) => ({ [key]: value }), 'edited-by-hand');
  await trial.cluster.patch(refOf(object), patch as object);
  const field = `${formatFieldPath(path)} of ${describe(object)}`;
  await trial.waitFor(({ composed }) =>
    stringAt(composed.get(id), ...path) === before ? undefined : `Crossplane to revert ${field}.`,
  );
  return `An edit of ${field} was reverted.`;
}

/** The longest that any provider waits between two looks at the cloud. */
export function pollSecondsOf({ objects }: Declared): number {
  const intervals = objects
    .flatMap((object) => listAt(object, 'spec', 'deploymentTemplate', 'spec', 'template', 'spec', 'containers'))
    .flatMap((container) => listAt(container, 'args').map(String))
    .filter((argument) => argument.startsWith('--poll='))
    .map((argument) =>
      [...argument.matchAll(/([\d.]+)([hms])/g)].reduce(
        (sum, [, n, unit = '']) => sum + Number(n) * (SECONDS[unit] ?? 0),
        0,
      ),
    );
  return intervals.length > 0 ? Math.max(...intervals) : DEFAULT_POLL_SECONDS;
}

/** crosswave holds no cloud credentials, so the operator deletes. The provider stamps each create that it makes. */
export async function driftInCloud(trial: Trial): Promise<string> {
  const isMade = (resource: KubeObject): boolean =>
    lifecycleOf(resource) === 'manage' && !!annotationOf(resource, CREATE_SUCCEEDED);
  const { resources } = await trial.look();
  const target = resources.find((each) => isMade(each) && tagFieldOf(each)) ?? resources.find(isMade);
  if (!target) throw new Unmet(`No managed resource has ${CREATE_SUCCEEDED}, so a second create could not be seen.`);
  const what = `${target.kind} ${externalNameOf(target)}`;
  const poll = pollSecondsOf(trial.declared);
  trial.tell({
    type: 'delete-in-cloud',
    message: `Now delete the ${what} in the cloud. Its provider looks every ${poll} s.`,
    resource: { object: refOf(target), externalName: externalNameOf(target) },
  });
  await trial.waitFor((sight) => {
    const now = sight.resources.find(
      ({ kind, metadata }) => kind === target.kind && metadata?.name === target.metadata?.name,
    );
    if (!now || annotationOf(now, CREATE_SUCCEEDED) === annotationOf(target, CREATE_SUCCEEDED)) {
      return `the ${what} to be deleted in the cloud, and made again.`;
    }
    return sight.resources.find((resource) => !isWorking(resource));
  }, trial.patience.seconds + poll);
  return `The ${what} was made again.`;
}
