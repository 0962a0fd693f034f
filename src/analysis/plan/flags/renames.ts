import { allows } from '../../../base/crossplane/policies';
import { describeRef, groupKindOf, type KubeObject, refOf, valueAt } from '../../../base/manifest/object';
import { groupBy } from '../../gitops/collections';
import { RESOURCE_NAME } from '../../render/composed';
import { type Clouds, externalNameOf, statedNameOf } from '../cloud';
import { canonical, differencesOf } from '../fields';
import { type Draft, objectOf, rootOf, type Subject } from '../subject';
import { lifecycleFlags } from './lifecycle';

type Side = 'before' | 'after';

function placeOf(subject: Subject): string {
  return subject.owner ? canonical(refOf(objectOf(subject.owner.claim))) : '';
}

/** A cloud name that ends in a hash was made from the object's name, and changes with it. */
const DERIVED_NAME = /^.*-[0-9a-f]{10,}$/;

/** What tells that an object which goes and one which comes are meant as one. The surest comes first. */
function likenesses(clouds: Clouds): ((subject: Subject, side: Side) => string | undefined)[] {
  const isResource = (subject: Subject): boolean => clouds.after.isManaged(objectOf(subject));
  const settings = (subject: Subject): string =>
    canonical([
      statedNameOf(objectOf(subject))?.replace(DERIVED_NAME, ''),
      valueAt(objectOf(subject), 'spec', 'forProvider') ?? objectOf(subject).spec,
    ]);
  return [
    (subject, side) => clouds[side].externalOf(objectOf(subject))?.key,
    (subject) =>
      subject.owner || subject.composed || isResource(subject) ? placeOf(subject) + settings(subject) : undefined,
    (subject) => subject.owner && canonical([subject.owner.resource, objectOf(rootOf(subject)).spec]),
    (subject) => subject.owner && placeOf(subject),
  ];
}

function adviceFor(old: Subject, next: Subject, sequel: string): string {
  const [from, to] = [old.owner?.resource, next.owner?.resource].map((id) => JSON.stringify(id));
  if (old.owner && placeOf(old) === placeOf(next)) {
    return (
      `Its id ${from} becomes ${to}, which to Crossplane is another resource. ${sequel}To keep the old one, write ` +
      `scope.renamed(${to}, ${from}) inside compose, or leave the composition resource name as it was.`
    );
  }
  const [former, heir] = [objectOf(rootOf(old)), objectOf(rootOf(next))];
  const target = describeRef(refOf(heir)) + (former.apiVersion === heir.apiVersion ? '' : ` of ${heir.apiVersion}`);
  const inTwoSteps = 'or first merge a lifecycle that retains it, and then rename it with the same external name.';
  if (old.owner || old.composed)
    return `It is renamed to ${target}, which to Kubernetes is another object. ${sequel}Keep the name, ${inTwoSteps}`;
  return (
    `It is renamed to ${target}, which to Kubernetes is another object. ${sequel}To keep the old one, give the new one ` +
    `formerId: ${JSON.stringify(objectOf(old).metadata?.name)}, or keep metadata.name, ${inTwoSteps}`
  );
}

/** The creation is not listed by itself, so it is said here. */
function sequelOf(before: KubeObject, after: KubeObject, clouds: Clouds): string {
  if (!clouds.after.isManaged(after) || !allows(after, 'Create')) return '';
  const name = externalNameOf(before);
  return name !== undefined && name === externalNameOf(after) ? '' : 'A new, empty one is made in the cloud. ';
}

/** Shows a rename as one change: the removal, with what differs and with the safe way. */
export function withRenames(drafts: readonly Draft[], clouds: Clouds): Draft[] {
  const gone = new Set(drafts.filter(({ action }) => ['destroy', 'orphan', 'leftover'].includes(action)));
  const come = new Set(gone.size > 0 ? drafts.filter(({ action }) => action === 'create') : []);
  const merged = new Map<Draft, Draft | undefined>();
  for (const likeness of come.size > 0 ? likenesses(clouds) : []) {
    const keyOn =
      (side: Side) =>
      ({ subject }: Draft): string | undefined => {
        const key = likeness(subject, side);
        return key && `${groupKindOf(objectOf(subject))} ${key}`;
      };
    const newcomers = groupBy(come, keyOn('after'));
    for (const [key, [old, rival]] of groupBy(gone, keyOn('before'))) {
      const [next, otherNext] = newcomers.get(key) ?? [];
      if (!key || !old || !next || rival || otherNext) continue;
      const [before, after] = [old, next].map(({ subject }) => objectOf(subject)) as [KubeObject, KubeObject];
      const { flags } = old.subject;
      flags.push({ code: 'rename', message: adviceFor(old.subject, next.subject, sequelOf(before, after, clouds)) });
      const external = clouds.before.targetOf(before)?.key;
      if (external && external === clouds.after.targetOf(after)?.key) flags.push(...lifecycleFlags(before, after));
      next.subject.renamedFrom = old.subject;
      const differences = differencesOf(before, after).filter(({ path }) => path.at(-1) !== RESOURCE_NAME);
      merged.set(old, { ...old, differences }).set(next, undefined);
      gone.delete(old);
      come.delete(next);
    }
  }
  return drafts.flatMap((draft) => (merged.has(draft) ? (merged.get(draft) ?? []) : draft));
}
