import { type KubeObject, recordAt, refOf } from '../../../base/manifest/object';
import { count } from '../../../base/text';
import { isManaged } from '../../render/settle/observed-object';
import { errorOf, externalNameOf, holds, isWorking } from '../state';
import { Unmet } from '../wait';
import { describe } from './canary';
import type { Trial } from './trial';

/** A provider is Synced as soon as it has asked. Only what it reads back shows that the resource is there. */
function isInCloud(resource: KubeObject): boolean {
  const isReadBack = Object.keys(recordAt(resource, 'status', 'atProvider')).length > 0 || holds(resource, 'Ready');
  return holds(resource, 'Synced') === true && !errorOf(resource) && isReadBack === true;
}

export async function mint(trial: Trial): Promise<string> {
  const { cluster, canary } = trial;
  for (const object of Object.values(canary.composed).filter((each) => each.metadata?.name)) {
    if (await cluster.get(cluster.locate(refOf(object)))) {
      throw new Unmet(`${describe(object)} exists already, and the claim would take it over.`);
    }
  }
  await trial.make(canary.claim);
  const expected = Object.keys(canary.composed).filter((id) => isManaged(canary.composed[id] as KubeObject));
  await trial.waitFor(({ claim, composed, resources }) => {
    const missing = expected.find((id) => !composed.has(id));
    const waiting = missing && (errorOf(claim) ? claim : `${describe(claim)} to compose "${missing}".`);
    return resources.find(errorOf) ?? resources.find((resource) => !isInCloud(resource)) ?? waiting;
  });
  const names = [...trial.minted.values()].map((resource) => `${resource.kind} ${externalNameOf(resource)}`);
  return `The cloud has ${names.join(', ')}.`;
}

export async function ready(trial: Trial): Promise<string> {
  await trial.waitFor(({ claim, resources }) => [...resources, claim].find((object) => !isWorking(object)));
  return `${describe(trial.canary.claim)} and its ${count(trial.minted.size, 'managed resource')} are Synced and Ready.`;
}
