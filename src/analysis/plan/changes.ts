import { allows } from '../../base/crossplane/policies';
import { type KubeObject, type ObjectRef, refOf } from '../../base/manifest/object';
import { compareText, sha256 } from '../../base/text';
import { groupBy } from '../gitops/collections';
import { Mask } from '../render/mask';
import { statedNameOf } from './cloud';
import { canonical, essenceOf, fieldChanges, sensitiveValues } from './fields';
import { holderFinder } from './residents';
import { type Draft, objectOf, objectsOn, rootOf, type Subject, withComposed } from './subject';
import { ACTIONS, type Change, type Flag } from './types';

const ID_LENGTH = 12;

/** A change that can still gain flags, and that does not yet know its like on other clusters. */
export interface OpenChange extends Omit<Change, 'group' | 'approval'> {
  readonly flags: Flag[];
}

/** Hides the values of Secrets and of fields named like passwords, wherever they are copied to. */
function maskOf(subjects: readonly Subject[]): Mask {
  const objects = [...objectsOn('before', subjects), ...objectsOn('after', subjects)];
  const changing = subjects.filter(({ before, after }) => before !== after);
  const values = [...objectsOn('before', changing), ...objectsOn('after', changing)].flatMap(sensitiveValues);
  const stringData = Object.fromEntries([...new Set(values)].map((value, index) => [`password${index}`, value]));
  return new Mask([...objects, { apiVersion: 'v1', kind: 'Secret', stringData }]);
}

/** For each leftover, what pruning it would destroy. */
function prunings(
  subjects: readonly Subject[],
  isManaged: (object: KubeObject) => boolean,
): (leftover: Subject) => ObjectRef[] {
  const leftovers = subjects.filter(({ isLeftover }) => isLeftover);
  const heldBy = [true, false].map((isNamespace) => {
    const holderOf = holderFinder(leftovers.filter((each) => (objectOf(each).kind === 'Namespace') === isNamespace));
    return groupBy(leftovers.length > 0 ? subjects : [], (subject) => holderOf(objectOf(subject)));
  });
  return (leftover) =>
    [...new Set(withComposed([leftover, ...heldBy.flatMap((held) => held.get(leftover) ?? [])]))].flatMap(
      ({ after, composed }) =>
        after && !composed?.length && (!isManaged(after) || allows(after, 'Delete')) ? refOf(after) : [],
    );
}

function composedByOf({ owner }: Subject): Change['composedBy'] {
  if (!owner) return undefined;
  const { kind, namespace, name } = refOf(objectOf(owner.claim));
  return { kind, namespace, name, resource: owner.resource };
}

/** `subjects` are all those of the cluster, whose secrets must not show in any change. */
export function changesOf(
  drafts: readonly Draft[],
  cluster: string | undefined,
  subjects: readonly Subject[],
  isManaged: (object: KubeObject) => boolean = () => false,
): OpenChange[] {
  if (drafts.length === 0) return [];
  const madeUp = new Set(drafts.filter(({ hypothetical }) => hypothetical).map(({ subject }) => rootOf(subject)));
  const mask = maskOf([...subjects, ...withComposed([...madeUp])]);
  const wouldDestroy = prunings(subjects, isManaged);
  return drafts.map(({ subject, action, reason, differences, hypothetical }) => {
    const object = objectOf(subject);
    const fields = differences.flatMap((difference) => fieldChanges(difference, mask));
    const composedBy = composedByOf(subject);
    // Not the wording, which may improve, and no secret, which could be guessed from a hash.
    const content = mask.value([essenceOf(object), subject.after && essenceOf(subject.after), subject.doubt?.evidence]);
    const where = cluster ?? subject.file;
    const id = sha256(canonical([where, action, refOf(object), composedBy, content])).slice(0, ID_LENGTH);
    return {
      ...{ id, action, cluster, reason: mask.text(reason), object: refOf(object), composedBy },
      externalName: mask.value(statedNameOf(object)),
      file: subject.file,
      fields,
      flags: subject.flags.map(({ code, message }) => ({ code, message: mask.text(message) })),
      ...(action === 'leftover' && { wouldDestroy: wouldDestroy(subject) }),
      ...(hypothetical && { hypothetical }),
    };
  });
}

/** Equal for the same change on different clusters. Values are left out, since they hold each cluster's own facts. */
function likenessOf(change: OpenChange): string {
  const { cluster, action, reason, object, composedBy, fields, flags, hypothetical, wouldDestroy, id } = change;
  if (cluster === undefined) return id;
  const what = [
    composedBy ? [object.kind, composedBy] : object,
    [...new Set(fields.map(({ path }) => path))],
    wouldDestroy?.map(({ apiVersion, kind }) => [apiVersion, kind]),
    flags.map(({ code }) => code),
  ];
  const own = new RegExp(`(?<![a-zA-Z0-9])${cluster.replace(/\W/g, '\\$&')}(?![a-zA-Z0-9])`, 'g');
  return action + String(hypothetical) + canonical([reason, what]).replace(own, '*');
}

function sortKeyOf({ action, hypothetical, object, composedBy, cluster }: OpenChange): string {
  const place = composedBy
    ? [composedBy.namespace, composedBy.name, composedBy.resource]
    : [object.namespace, object.name];
  return [ACTIONS.indexOf(action), Number(!!hypothetical), object.kind, ...place, cluster].join('\0');
}

function needsApproval({ action, flags }: OpenChange): boolean {
  return ['destroy', 'replace', 'unknown'].includes(action) || flags.some(({ code }) => code === 'permits-deletion');
}

/** Sorts the worst first, and settles groups and approvals. */
export function closed(open: readonly OpenChange[], approved: ReadonlySet<string>): Change[] {
  const keyed = open.map((change) => ({ change, key: sortKeyOf(change) })).sort((a, b) => compareText(a.key, b.key));
  return [
    ...groupBy(
      keyed.map(({ change }) => change),
      likenessOf,
    ).values(),
  ].flatMap((alike) => {
    const ids = alike.map(({ id }) => id).sort();
    const group = ids.length === 1 ? String(ids) : sha256(String(ids)).slice(0, ID_LENGTH);
    return alike.map((change): Change => {
      const approval = approved.has(change.id) || approved.has(group) ? 'given' : 'needed';
      return { ...change, group, ...(needsApproval(change) && { approval }) };
    });
  });
}
