// Asks the cloud, through observe-only resources, whether what the claim minted is there.
import { setTimeout as sleep } from 'node:timers/promises';
import { EXTERNAL_NAME, MANAGEMENT_POLICIES } from '../../../base/crossplane/managed';
import { type KubeObject, recordAt, refOf, valueAt } from '../../../base/manifest/object';
import { count } from '../../../base/text';
import { mapInTurns } from '../in-turns';
import { errorOf, externalNameOf, holds, lifecycleOf } from '../state';
import { Unmet, waitUntil } from '../wait';
import type { Trial } from './trial';

/** crossplane-runtime's words for an observe-only resource that the cloud does not have. */
const ABSENT = 'external resource does not exist';
/** IAM's reads lag behind its writes by seconds. */
const PAUSES_BETWEEN_LOOKS_MS = [2000, 6000];

/** The question could not be put. That is neither a pass nor a leak. */
export class CouldNotLook extends Unmet {}

interface Answer {
  readonly resource: KubeObject;
  readonly exists?: boolean;
  /** Why there is no answer. */
  readonly error?: string;
}

function observerOf(resource: KubeObject, name: string): KubeObject {
  // A reference is resolved by now, and what it named may be gone.
  const fields = Object.entries(recordAt(resource, 'spec', 'forProvider')).filter(
    ([key]) => !/(?:Refs?|Selector)$/.test(key),
  );
  return {
    apiVersion: resource.apiVersion,
    kind: resource.kind,
    metadata: {
      name,
      namespace: resource.metadata?.namespace,
      annotations: { [EXTERNAL_NAME]: externalNameOf(resource) ?? '' },
    },
    spec: {
      managementPolicies: MANAGEMENT_POLICIES.observe,
      providerConfigRef: valueAt(resource, 'spec', 'providerConfigRef'),
      forProvider: Object.fromEntries(fields),
    },
  };
}

function answerIn(observer: KubeObject | undefined, resource: KubeObject): Answer {
  const error = observer && errorOf(observer);
  if (error) return error.includes(ABSENT) ? { resource, exists: false } : { resource, error };
  return observer && holds(observer, 'Synced')
    ? { resource, exists: true }
    : { resource, error: 'its provider gave no answer' };
}

/** New observers each time, since an old one would not look again before its next poll. */
async function ask(trial: Trial, resources: readonly KubeObject[]): Promise<Answer[]> {
  const pairs = resources.map((resource, index) => ({
    resource,
    observer: observerOf(resource, `verify-${trial.canary.run}-observer-${index}`),
  }));
  for (const { observer } of pairs) await trial.make(observer);
  let answers: Answer[] = [];
  const awaited = async (): Promise<string | undefined> => {
    answers = await mapInTurns(pairs, async ({ observer, resource }) =>
      answerIn(await trial.cluster.get(refOf(observer)), resource),
    );
    const open = answers.find(({ error }) => error);
    return open && `the cloud's word on ${nameOf(open)}: ${open.error}`;
  };
  await waitUntil(awaited, trial.patience).catch((error: unknown) => {
    if (!(error instanceof Unmet)) throw error;
  });
  await trial.remove(pairs.map(({ observer }) => observer));
  return answers;
}

function nameOf({ resource }: Answer): string {
  return `${resource.kind} ${externalNameOf(resource)}`;
}

/** The cluster's Composition may retain what the one in dist/ deletes, and that is an orphan too. */
function created(trial: Trial): KubeObject[] {
  return [...trial.minted.values()].filter((resource) => lifecycleOf(resource) !== 'observe');
}

/** Returns what the observers failed to see while it was there. Their "does not exist" would mean nothing later. */
export async function deleteClaim(trial: Trial): Promise<readonly Answer[]> {
  const before = await ask(trial, created(trial));
  await trial.remove([trial.canary.claim]);
  return before
    .filter(({ exists }) => !exists)
    .map(({ resource, error }) => ({ resource, error: error ?? 'an observer did not find it even while it existed' }));
}

export async function noOrphan(trial: Trial, unseen: readonly Answer[]): Promise<string> {
  const isUnseen = (resource: KubeObject): boolean =>
    unseen.some(
      (each) => externalNameOf(each.resource) === externalNameOf(resource) && each.resource.kind === resource.kind,
    );
  trial.orphans = created(trial);
  let answers = await ask(
    trial,
    trial.orphans.filter((resource) => !isUnseen(resource)),
  );
  for (const pause of PAUSES_BETWEEN_LOOKS_MS) {
    const present = answers.filter(({ exists }) => exists).map(({ resource }) => resource);
    if (present.length === 0) break;
    await sleep(pause, undefined, { signal: trial.patience.signal });
    answers = [...answers.filter(({ exists }) => !exists), ...(await ask(trial, present))];
  }
  const leaked = answers.filter(({ exists }) => exists);
  const unknown = [...unseen, ...answers.filter(({ error }) => error)];
  trial.orphans = [...leaked, ...unknown].map(({ resource }) => resource);
  const lines = [
    ...leaked.map((answer) => `The cloud still has the ${nameOf(answer)}.`),
    ...unknown.map((answer) => `Could not look for the ${nameOf(answer)}: ${answer.error}`),
  ];
  if (leaked.length > 0)
    throw new Unmet([...lines, "fix: Delete it by hand, and read the provider's log for why it let go."].join('\n'));
  if (unknown.length > 0) throw new CouldNotLook([...lines, 'fix: Look in the cloud by hand.'].join('\n'));
  return `The cloud says of ${count(answers.length, 'resource')} that ${answers.length === 1 ? 'it does' : 'they do'} not exist.`;
}
