import { parsePackage, providerOfGroup } from '../../../base/crossplane/packages';
import { groupKindOf, groupOf, type KubeObject, listAt, stringAt } from '../../../base/manifest/object';
import * as state from '../state';
import type { Survey } from '../survey';
import { type Fault, kubectlTarget } from './fault';
import { faultInMessage, kindNotActivated } from './messages';

const MINUTE_MS = 60_000;
/** A database can take this long to go, and longer to come. */
const STUCK_AFTER_MS = 15 * MINUTE_MS;
const SLOW_AFTER_MS = 30 * MINUTE_MS;

/** What is known besides the object itself. */
export interface Circumstances {
  readonly survey: Survey;
  readonly now: number;
  /** The last warning event of each object, by uid. */
  readonly warnings?: ReadonlyMap<string, string>;
  /** The email of the controller's GCP identity. */
  readonly controller?: string;
}

interface Provider {
  readonly name: string;
  readonly state: 'gone' | 'unhealthy' | 'running';
}

/** Undefined for a kind whose package we do not know, or a user who cannot see packages. */
export function providerOf(object: KubeObject, survey: Survey): Provider | undefined {
  const name = providerOfGroup(groupOf(object));
  if (!name || !survey.sawAll('provider')) return undefined;
  // A package that is not split by service serves all of its cloud.
  const names = [name, name.replace(/^provider-(?:family-)?(\w+).*/, 'provider-$1')];
  const provider = survey
    .all('provider')
    .find((each) => names.includes(parsePackage(stringAt(each, 'spec', 'package') ?? '').name));
  return { name, state: !provider ? 'gone' : state.holds(provider, 'Healthy') ? 'running' : 'unhealthy' };
}

function paused(object: KubeObject): Fault | undefined {
  if (!state.isPaused(object)) return undefined;
  return {
    rule: 'status/paused',
    message: `It is paused, so it is neither corrected nor deleted${state.deletedAt(object) ? ', and its deletion waits' : ''}.`,
    fix: state.annotationOf(object, state.PAUSED)
      ? `Find out why. Then: kubectl annotate ${kubectlTarget(object)} ${state.PAUSED}-`
      : 'Give it a lifecycle: its managementPolicies are empty.',
  };
}

function stuck(object: KubeObject, error: string | undefined, known: Circumstances): Fault | undefined {
  const since = state.deletedAt(object);
  if (!since) return undefined;
  const provider = providerOf(object, known.survey);
  const isServed = (provider?.state ?? 'running') === 'running';
  if (isServed && !error && known.now - Date.parse(since) < STUCK_AFTER_MS) return undefined;
  const waits = `It was deleted at ${since}, and waits on ${listAt(object, 'metadata', 'finalizers').join(' and ')}.`;
  const cause = error === undefined ? undefined : faultInMessage(error, known.controller);
  const remedy = isServed
    ? (cause?.fix ?? 'Clear what holds the deletion back; the controller then finishes it.')
    : `Restore ${provider?.name} with its config and identity; it then finishes the deletion.`;
  return {
    rule: 'status/stuck-on-finalizer',
    message: [waits, provider && `Its provider, ${provider.name}, is ${provider.state}.`, cause?.message ?? error]
      .filter(Boolean)
      .join(' '),
    fix: `${remedy} Do not remove the finalizer: that abandons what it guards.`,
  };
}

function lostCreate(object: KubeObject): Fault | undefined {
  const at = (key: string): number => Date.parse(state.annotationOf(object, key) ?? '') || 0;
  const unanswered = at(state.CREATE_PENDING) > Math.max(at(state.CREATE_SUCCEEDED), at(state.CREATE_FAILED));
  // While a create is on its way, the annotations look the same.
  if (!unanswered || state.holds(object, 'Synced') !== false) return undefined;
  return {
    rule: 'status/create-result-lost',
    message: 'The provider asked the cloud to create it and lost the answer. It has stopped, so as not to make two.',
    fix: `Look in the cloud. If it is there, put its id in the annotation crossplane.io/external-name. Then: kubectl annotate ${kubectlTarget(object)} ${state.CREATE_PENDING}-`,
  };
}

function failing(object: KubeObject, error: string, { survey, controller }: Circumstances): Fault {
  const isBlind = state.holds(object, 'Ready') === true && state.holds(object, 'Synced') === false;
  const blind = 'It is Ready but not Synced: the controller has gone blind, and Ready is only what it last saw.';
  const unserved = state.composedBy(object).find((ref) => !survey.cluster.serves(ref));
  const cause = faultInMessage(error, controller) ?? (unserved && kindNotActivated(groupKindOf(unserved), error));
  if (cause) return isBlind ? { ...cause, message: `${blind} ${cause.message}` } : cause;
  return {
    rule: isBlind ? 'status/blind' : 'status/not-synced',
    message: isBlind ? `${blind} ${error}` : error,
    fix: `Mend what the message names. Its events have more: kubectl describe ${kubectlTarget(object)}`,
  };
}

function slow(object: KubeObject, { now }: Circumstances): Fault | undefined {
  const age = now - Date.parse(stringAt(object, 'metadata', 'creationTimestamp') ?? '');
  if (state.holds(object, 'Ready') || state.deletedAt(object) || !(age > SLOW_AFTER_MS)) return undefined;
  return {
    rule: 'status/not-ready',
    message: `It is not Ready, and reports no error: ${state.complaintOf(object, 'Ready') ?? 'it has no status'}.`,
    fix: `Look at what it waits for: kubectl describe ${kubectlTarget(object)}`,
  };
}

/** What is wrong with a managed resource, a claim or a provider config. */
export function faultOf(object: KubeObject, known: Circumstances): Fault | undefined {
  if (known.survey.roleOf(object) === 'config') return stuck(object, undefined, known);
  const condition = state.errorOf(object);
  // An event outlives its cause, so it counts only where the conditions do not say that all is well.
  const event = state.holds(object, 'Synced') ? undefined : known.warnings?.get(state.uidOf(object) ?? '');
  const explains = (text: string | undefined): boolean => text !== undefined && !!faultInMessage(text);
  const error = !explains(condition) && explains(event) ? event : (condition ?? event);
  return (
    paused(object) ??
    lostCreate(object) ??
    stuck(object, error, known) ??
    (error === undefined ? slow(object, known) : failing(object, error, known))
  );
}

/** `Role team-a/x` with what it is waiting for, for a command that waits on it. */
export function explain(object: KubeObject, known: Circumstances): string {
  const fault = faultOf(object, known);
  if (fault) return `${fault.message}\nfix: ${fault.fix}`;
  if (state.deletedAt(object)) return 'it is being deleted';
  return state.complaintOf(object, 'Ready') ?? (state.holds(object, 'Ready') ? 'it is Ready' : 'it has no status yet');
}
