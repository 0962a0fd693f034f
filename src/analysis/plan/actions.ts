import { managedFacts } from '../../base/crossplane/managed';
import { allows } from '../../base/crossplane/policies';
import { formatFieldPath, groupKindOf, type KubeObject, valueAt } from '../../base/manifest/object';
import { configRefOf } from '../check/rules/identity/configs';
import { cascadingFinalizerOf } from '../gitops/argocd/application';
import { isCrd, isXrd } from '../schema/definition';
import type { SchemaRegistry } from '../schema/registry';
import { applyDefaults, validateObject } from '../schema/validate';
import { type Clouds, externalNameOf } from './cloud';
import type { Composers } from './composer';
import { canonical, type Difference, differencesOf } from './fields';
import { isImmutable, isPlace } from './immutable';
import type { Draft, Subject } from './subject';

export interface Context {
  readonly composers: Composers;
  readonly clouds: Clouds;
}

type Verdict = Pick<Draft, 'action' | 'reason'>;

const SECOND = 'Crossplane makes or adopts a second resource, and abandons the first with its data.';
const REFUSES = 'The provider refuses to replace a resource, so it stays as it is, with Synced=False.';
const UNSEEN = 'goes with it, even what is not in Git.';

function removal(subject: Subject, before: KubeObject, { clouds }: Context): Verdict | undefined {
  const destroy = (effect: string): Verdict => ({ action: 'destroy', reason: `${subject.cause}. ${effect}`.trim() });
  // What a claim composes speaks for it.
  if (subject.composed?.length) return undefined;
  if (subject.composed) return destroy('Whatever it composes is deleted with it.');
  if (isXrd(before) || isCrd(before)) return destroy(`Every object of its kind ${UNSEEN}`);
  if (groupKindOf(before) === 'Namespace') return destroy(`All that is in it ${UNSEEN}`);
  if (!clouds.before.isManaged(before)) return destroy('');
  if (!allows(before, 'Delete')) {
    return { action: 'orphan', reason: `${subject.cause}. Its lifecycle in the base keeps the cloud resource.` };
  }
  const { data, wipedOnlyWith } = managedFacts(before);
  if (wipedOnlyWith && valueAt(before, 'spec', 'forProvider', wipedOnlyWith) !== true) {
    return destroy('Crossplane deletes the cloud resource as soon as it is empty.');
  }
  return destroy(`Crossplane deletes the cloud resource${data === 'holds' ? ' and its data' : ''}.`);
}

function accountChange(before: KubeObject, after: KubeObject, { clouds }: Context): string | undefined {
  const [from, to] = [clouds.before.accountOf(before), clouds.after.accountOf(after)];
  const follows = `${SECOND} If its name is unique in the world, it stays unsynced instead.`;
  if (from && to) return from === to ? undefined : `Its account changes. ${follows}`;
  if (canonical(configRefOf(before)) === canonical(configRefOf(after))) return undefined;
  return `Its provider config changes, and nothing shows that the account is the same. If it is not, ${follows}`;
}

/** Why a managed resource cannot be changed in place, and what follows instead. */
function replacement(
  before: KubeObject,
  after: KubeObject,
  found: readonly Difference[],
  context: Context,
): string | undefined {
  if (!(['Create', 'Update', 'Delete'] as const).some((action) => allows(before, action))) return undefined;
  const [from, to] = [externalNameOf(before), externalNameOf(after)];
  // A name can follow from the account, which is then the cause.
  const isMoved = context.clouds.before.accountOf(before) && accountChange(before, after, context);
  if (from !== to && !isMoved) {
    const isUnseen = from === undefined || (before.metadata?.generateName && from === before.metadata.name);
    const what = isUnseen ? 'It gets an external name. Unless it has that name already,' : 'Its external name changes.';
    return `${what} ${SECOND}`;
  }
  const account = context.clouds.before.accountOf(before);
  const fixed = found
    .filter(({ path }) => path[1] === 'forProvider' && isImmutable(before, path.slice(2)))
    .map(({ path }) => String(path[2]))
    // Stating the project that the provider config gave moves nothing.
    .filter((field) => field !== 'project' || !account || account !== context.clouds.after.accountOf(after));
  const place = fixed.find(isPlace);
  if (place) return `Its ${place} changes, and it cannot move. Either ${SECOND.slice(0, -1)}, or it stays unsynced.`;
  const immutable = fixed.length > 0 ? `${[...new Set(fixed)].join(', ')} cannot be changed. ${REFUSES}` : undefined;
  return accountChange(before, after, context) ?? immutable;
}

function withDefaults(object: KubeObject, schemas: SchemaRegistry): KubeObject {
  const schema = schemas.find(object)?.schema;
  return schema ? applyDefaults(object, schema) : object;
}

function refusalOf(before: KubeObject, after: KubeObject, schemas: SchemaRegistry): string | undefined {
  const definition = schemas.find(after);
  const frozen =
    definition &&
    validateObject(withDefaults(after, schemas), definition, withDefaults(before, schemas)).find(
      ({ kind }) => kind === 'transition',
    );
  return frozen && `${formatFieldPath(frozen.path)}: ${frozen.message}`;
}

function modification(subject: Subject, before: KubeObject, after: KubeObject, context: Context): Draft | undefined {
  const { schemas } = context.composers.after;
  const isManaged = context.clouds.before.isManaged(before);
  let differences = differencesOf(before, after);
  // Writing a default out is no change. A claim's may have changed since it was stored.
  if (differences.length > 0 && isManaged) {
    differences = differencesOf(withDefaults(before, schemas), withDefaults(after, schemas));
  }
  const draft = (action: Draft['action'], reason: string): Draft => ({ subject, action, reason, differences });
  if (groupKindOf(before) !== groupKindOf(after)) {
    const follows = 'Crossplane makes the new object and loses track of the old, which lives until its claim goes.';
    return draft('replace', `Its kind changes to ${groupKindOf(after)}. ${follows}`);
  }
  const replaced = isManaged && replacement(before, after, differences, context);
  if (replaced) return draft('replace', replaced);
  const mayBeRefused = differences.length > 0 && !subject.composed;
  const refusal = subject.refusal ?? (mayBeRefused ? refusalOf(before, after, schemas) : undefined);
  if (refusal) {
    subject.flags.push({ code: 'immutable-field', message: refusal });
    const cost = subject.composed ? ' Deleting it deletes what it composes.' : '';
    const follows = 'so the sync fails until the object is deleted and made again.';
    return draft('replace', `The API server refuses this, ${follows}${cost}`);
  }
  if (differences.length === 0 && subject.flags.length === 0) return undefined;
  return subject.isLeftover ? undefined : draft('update', 'It is changed in place.');
}

function creation(subject: Subject, after: KubeObject): Draft {
  const isLong = isXrd(after) || isCrd(after) || after.kind === 'Composition';
  return {
    subject,
    action: 'create',
    reason: 'It is new.',
    differences: isLong ? [] : differencesOf(undefined, after),
  };
}

/** What happens to one object. A leftover can also be changed by what it rests on, and so gets two. */
export function draftsOf(subject: Subject, context: Context): Draft[] {
  const { before, after, doubt, isLeftover, cause } = subject;
  if (!before) return after ? [creation(subject, after)] : [];
  const gone = after ? undefined : removal(subject, before, context);
  let own = after ? modification(subject, before, after, context) : gone && { subject, ...gone, differences: [] };
  if (doubt && own?.action !== 'destroy' && own?.action !== 'replace') {
    own = { subject, action: 'unknown', reason: doubt.reason, differences: own?.differences ?? [] };
  }
  const cascades = cascadingFinalizerOf(before) >= 0 ? ' Its finalizer deletes its objects if it is pruned.' : '';
  const reason = `${cause}. It stays in the cluster and is still reconciled.${cascades}`;
  return [
    ...(own ? [own] : []),
    ...(isLeftover ? [{ subject, action: 'leftover', reason, differences: [] } as const] : []),
  ];
}
