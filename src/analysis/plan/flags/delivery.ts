import { groupKindOf, type KubeObject, recordAt, stringAt, valueAt } from '../../../base/manifest/object';
import { prunesAutomatically, syncOptionsOf } from '../../gitops/argocd/application';
import type { Unit } from '../../gitops';
import { groupBy } from '../../gitops/collections';
import { canonical } from '../fields';
import type { Site } from '../sites';
import type { Subject } from '../subject';

/** The last minor release of each major that has ended. */
const LAST_MINOR: Readonly<Record<number, number>> = { 1: 20 };

function crossplaneVersionIn({ sources }: Unit): string | undefined {
  return stringAt(sources.find(({ crossplane }) => crossplane)?.spec, 'targetRevision');
}

/** The minor release that an upgrade passes over, if it does. */
function skippedRelease(from = '', to = ''): string | undefined {
  const [[major, minor] = [], [toMajor, toMinor] = []] = [from, to].map((text) =>
    /(\d+)\.(\d+)/.exec(text)?.slice(1).map(Number),
  );
  if (major === undefined || minor === undefined || toMajor === undefined || toMinor === undefined) return undefined;
  const [nextMajor, nextMinor] = LAST_MINOR[major] === minor ? [major + 1, 0] : [major, minor + 1];
  return (toMajor - nextMajor || toMinor - nextMinor) > 0 ? `${nextMajor}.${nextMinor}` : undefined;
}

/** What an Application takes from outside the folder, or runs a program on. */
function unseenSources({ sources }: Unit): string {
  const declared = sources.filter(({ crossplane }) => !crossplane);
  const unseen = declared.filter(({ state }) => state !== 'read' && state !== 'missing').map(({ spec }) => spec);
  const revisions = declared.map(({ spec }) => stringAt(spec, 'targetRevision')?.replace(/^(?:HEAD|main|master)$/, ''));
  return canonical([unseen, [...new Set(revisions.filter(Boolean))]]);
}

const PRUNES =
  'It starts to prune. That deletes whatever left its folder in any earlier commit, which only the cluster knows.';

/** Argo CD prunes nothing while a folder is missing, and not the last objects without `allowEmpty`. */
function isPruning({ manifest: { object }, sources, members, inSight }: Unit): boolean {
  const mayEmpty = valueAt(object, 'spec', 'syncPolicy', 'automated', 'allowEmpty') === true;
  const isHeld = sources.some(({ state }) => state === 'missing') || (inSight && members.length === 0 && !mayEmpty);
  const isOff = ['false', 'confirm'].includes(syncOptionsOf(object).get('Prune') ?? '');
  return prunesAutomatically(object) && !isHeld && !isOff;
}

function judgeUnit(subject: Subject, before: Unit, after: Unit): void {
  const [from, to] = [before, after].map(crossplaneVersionIn);
  const skipped = skippedRelease(from, to);
  if (skipped) {
    const message = `Crossplane goes from ${from} to ${to}. Upgrade one minor release at a time: next is ${skipped}.`;
    subject.flags.push({ code: 'skips-release', message });
  }
  const specOf = ({ sources }: Unit): string => canonical(sources.map(({ spec }) => spec));
  if (specOf(before) !== specOf(after) && unseenSources(before) !== unseenSources(after)) {
    subject.doubt = {
      reason: 'It takes objects from a chart, a program or a revision that is not in sight, and that changes.',
    };
  } else if (isPruning(after) && !isPruning(before)) subject.doubt = { reason: PRUNES };
}

/** Objects that bring other objects, which the plan cannot see. */
const GENERATORS = [
  /^(?:ApplicationSet\.argoproj|Configuration\.pkg\.crossplane)\.io$/,
  /^(?:(?:Helm)?Release\.helm|Kustomization\.kustomize\.toolkit|Workspace\.(?:tf|opentofu))\./,
];

/** The lifecycle and the provider config of a managed resource are judged apart. */
const contentOf = (object: KubeObject): string =>
  canonical(valueAt(object, 'spec', 'forProvider') ?? recordAt(object, 'spec'));

/** `sites` are all those of the batch, since a hub holds the Applications of other clusters. */
export function deliveryJudge(sites: readonly Site[]): (subject: Subject) => void {
  const units = sites.flatMap(({ deployments }) =>
    [...deployments.before, ...deployments.after].flatMap((each) => each.units),
  );
  const bySpec = groupBy(units, ({ manifest }) => manifest.object.spec);
  return (subject) => {
    const { before, after } = subject;
    if (!before || !after || before === after) return;
    if (GENERATORS.some((kinds) => kinds.test(groupKindOf(before))) && contentOf(before) !== contentOf(after)) {
      subject.doubt = { reason: 'It brings other objects, which are not in sight, and it changes.' };
    }
    const [from, to] = [before, after].map(({ spec }) => bySpec.get(spec)?.[0]);
    if (from && to) judgeUnit(subject, from, to);
  };
}
