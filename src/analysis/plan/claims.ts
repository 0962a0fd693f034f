import { allows } from '../../base/crossplane/policies';
import { formatFieldPath, isRecord, type KubeObject, stringAt, valueAt } from '../../base/manifest/object';
import type { RenderResult } from '../render';
import { validateObject } from '../schema/validate';
import { type Composer, type Composers, machineryOf, type Run } from './composer';
import { canonical, essenceOf } from './fields';
import { editOf, type Halfway, halfwayStates } from './halfway';
import type { Subject } from './subject';
import { hiddenByStatus } from './unreached';

const DEEPEST_NESTING = 10;

const depthOf = ({ owner }: Subject): number => (owner ? depthOf(owner.claim) + 1 : 0);
const sentence = (text = ''): string => text.replace(/\.?$/, '.');

/** A default is stored with the object, so it stays when the schema's default changes. */
function keepingDefaults(wanted: unknown, written: unknown, stored: unknown): unknown {
  if (!isRecord(stored) || !isRecord(wanted)) return wanted;
  const kept = Object.entries(stored).flatMap(([key, value]) => {
    const [now, then] = [valueAt(wanted, key), valueAt(written, key)];
    if (now !== undefined) return [[key, keepingDefaults(now, then, value)] as const];
    return then === undefined ? [[key, value] as const] : [];
  });
  return { ...wanted, ...Object.fromEntries(kept) };
}

function differsIn(before: KubeObject, after: KubeObject, ...fields: string[]): boolean {
  const of = (claim: KubeObject): string => canonical(fields.map((field) => valueAt(machineryOf(claim), field)));
  return of(before) !== of(after);
}

/** Such a claim may run an older revision of its Composition. */
function isPinned(claim: KubeObject, composer: Composer): boolean {
  const machinery = machineryOf(claim);
  const policy =
    valueAt(machinery, 'compositionUpdatePolicy') ??
    valueAt(composer.xrdOf(claim), 'spec', 'defaultCompositionUpdatePolicy');
  return policy === 'Manual' || valueAt(machinery, 'compositionRevisionSelector') !== undefined;
}

const PINNED = 'it may run an older revision of its Composition, which only the cluster has.';

/** `last` is what the resource may have become by the time that it goes. */
function flagLastPolicy(subject: Subject, last: KubeObject | undefined): Subject {
  if (subject.before && last && allows(last, 'Delete') && !allows(subject.before, 'Delete')) {
    const message = 'Its Composition now permits deletion. If that reaches the cluster first, it is destroyed.';
    subject.flags.push({ code: 'permits-deletion', message });
  }
  return subject;
}

function compose(claim: Subject, resource: string, sides: Pick<Subject, 'before' | 'after' | 'cause'>): Subject {
  return { ...sides, file: claim.file, owner: { claim, resource }, flags: [] };
}

function created(claim: Subject, after: KubeObject, composers: Composers): Subject[] {
  const { result, failure, isFatal } = composers.after.run(composers.after.stored(after));
  if (isFatal) claim.flags.push({ code: 'refused', message: `It composes nothing. ${failure}` });
  return Object.entries(result?.resources ?? {}).map(([name, object]) => compose(claim, name, { after: object }));
}

function deleted(claim: Subject, stored: KubeObject, { result }: Run, composers: Composers): Subject[] {
  const reason = claim.cause?.replace(/^./, (first) => first.toLowerCase());
  const cause = claim.owner ? claim.cause : `Its ${stored.kind} is deleted: ${reason}`;
  const hidden = result && claim.composition && hiddenByStatus(claim.composition, result, composers.before);
  if (hidden) claim.doubt = { reason: `It is deleted, and may also have ${hidden}, by what the cloud reports.` };
  if (result?.missing[0])
    claim.doubt = { reason: `It is deleted, and what it composes depends on ${result.missing[0]}.` };
  if (isPinned(stored, composers.before)) claim.doubt = { reason: `It is deleted, and ${PINNED}` };
  const last = result && composers.after.run(stored, result.composition, result.observed).result?.resources;
  return Object.entries(result?.resources ?? {}).map(([name, before]) =>
    flagLastPolicy(compose(claim, name, { before, cause }), last?.[name]),
  );
}

function compared(
  claim: Subject,
  [base, head]: readonly [RenderResult, RenderResult],
  cause = '',
  states: readonly Halfway[] = [],
): Subject[] {
  const names = new Set([...Object.keys(base.resources), ...Object.keys(head.resources)]);
  return [...names].map((name) => {
    const resourceIn = ({ resources }: RenderResult): KubeObject | undefined =>
      valueAt(resources, name) as KubeObject | undefined;
    const [before, after] = [base, head].map(resourceIn);
    const gap = [{ when: 'While the rest settles', result: head }, ...states].find(({ result }) =>
      Object.hasOwn(result.deleted, name),
    );
    if (!before || (after && !gap)) return compose(claim, name, { before, after });
    const remade = `${gap?.when}, it is not composed for a while, so it is deleted and made again`;
    const last = states.map(({ result }) => resourceIn(result)).find((each) => each && allows(each, 'Delete'));
    return flagLastPolicy(compose(claim, name, { before, cause: after ? remade : cause }), last);
  });
}

/** The claim that the cluster holds afterwards. */
function admitted(claim: Subject, before: KubeObject, after: KubeObject, composers: Composers): KubeObject {
  const stored = composers.before.stored(before);
  const wanted = keepingDefaults(after, before, stored) as KubeObject;
  const definition = composers.after.schemas.find(after);
  const problems = definition && before !== after ? validateObject(wanted, definition, stored) : [];
  const frozen = problems.find(({ kind }) => kind === 'transition');
  if (frozen) claim.refusal = `${formatFieldPath(frozen.path)}: ${sentence(frozen.message)}`;
  return composers.after.stored(frozen ? stored : wanted);
}

function changed(claim: Subject, before: KubeObject, after: KubeObject, base: Run, composers: Composers): Subject[] {
  const stored = composers.before.stored(before);
  const next = admitted(claim, before, after, composers);
  // Crossplane writes its choice into the claim, and does not choose again.
  const choosesAgain =
    differsIn(before, after, 'compositionRef', 'compositionSelector') ||
    stringAt(composers.after.xrdOf(next), 'spec', 'enforcedCompositionRef', 'name') !== undefined;
  const chosen = choosesAgain ? undefined : claim.composition?.metadata?.name;
  const inputsOn = (composer: Composer, xr: KubeObject): string[] =>
    composer.compositionsOf(xr, xr === next ? chosen : undefined).map((each) => composer.inputsOf(each));
  const pipelines = [inputsOn(composers.before, stored).sort(), inputsOn(composers.after, next).sort()];
  const isSamePipeline = canonical(pipelines[0]) === canonical(pipelines[1]);
  const isSame = isSamePipeline && canonical(essenceOf(stored)) === canonical(essenceOf(next));
  const doubt = (reason: string): void => void (claim.doubt ??= { reason, evidence: [pipelines, essenceOf(next)] });

  const head = isSame && !base.readsOthers ? base : composers.after.run(next, chosen, base.result?.observed);
  const what = isSamePipeline ? 'It changes' : 'Its Composition, or what that uses, changes';
  if (differsIn(before, after, 'compositionRevisionRef', 'compositionRevisionSelector', 'compositionUpdatePolicy')) {
    doubt('It may move to another revision of its Composition, and only the cluster has those.');
  }
  const isNewSpec = canonical(stored.spec) !== canonical(next.spec);
  if (isNewSpec && isPinned(stored, composers.before)) doubt(`It changes, and ${PINNED}`);
  if (!base.result || !head.result) {
    const failure = sentence(head.failure ?? base.failure);
    const failed = head.result
      ? 'in the base, its pipeline fails'
      : 'its pipeline fails, which stops Crossplane until mended';
    const why = (head.result ? base : head).isFatal ? `${failed}. ${failure}` : failure;
    if (!isSame || !base.result !== !head.result) doubt(`${what}, and ${why}`);
    return base.result ? compared(claim, [base.result, base.result]) : [];
  }
  const [missing] = [...head.result.missing, ...base.result.missing];
  if (missing && !isSame) doubt(`${what}, and its pipeline reads ${missing}, which is not in the input.`);
  const from = claim.composition;
  const hidden = from && isNewSpec && hiddenByStatus(from, base.result, composers.before);
  if (hidden) doubt(`It changes, and whether it has ${hidden} may depend on what the cloud reports.`);
  const culprit = isSamePipeline ? `its ${before.kind}` : `Composition ${head.result.composition}`;
  const cause = `After the change to ${culprit} it is no longer composed`;
  const states = halfwayStates({ stored, edited: editOf(before, after), base: base.result, isSamePipeline }, composers);
  return compared(claim, [base.result, head.result], cause, states);
}

/** If the subject is a claim, works out what it composes on both sides, at any depth. */
export function expand(claim: Subject, composers: Composers): void {
  const { before, after } = claim;
  if (!(before && composers.before.isClaim(before)) && !(after && composers.after.isClaim(after))) return;
  if (depthOf(claim) >= DEEPEST_NESTING) {
    claim.doubt = { reason: 'It is nested too deep to follow.' };
    return;
  }
  if (before) {
    const stored = composers.before.stored(before);
    const [composition, rival] = composers.before.compositionsOf(stored);
    claim.composition = rival ? undefined : composition;
    const base = composers.before.run(stored);
    claim.composed = after ? changed(claim, before, after, base, composers) : deleted(claim, stored, base, composers);
  } else if (after) claim.composed = created(claim, after, composers);
  for (const subject of claim.composed ?? []) expand(subject, composers);
}
