import { groupKindOf, type KubeObject, recordAt } from '../../base/manifest/object';
import { COMPOSITION } from '../check/view';
import type { Composers } from './composer';
import { canonical, differencesOf } from './fields';
import { SAMPLE_WORD, samplesFor } from './made-up-claims';
import { type Draft, objectOf, rootOf, type Subject } from './subject';
import { unreachedAndAtRisk } from './unreached';

function isAffected(before: KubeObject, after: KubeObject, composers: Composers): boolean {
  const type = recordAt(before, 'spec', 'compositeTypeRef') as KubeObject;
  const schemaOn = (side: keyof Composers): string => canonical(composers[side].xrdOf(type)?.spec);
  const isTyped = typeof type.apiVersion === 'string';
  return (
    composers.before.inputsOf(before) !== composers.after.inputsOf(after) ||
    (isTyped && schemaOn('before') !== schemaOn('after'))
  );
}

/** Equal for two drafts that show one effect of a Composition on different claims. */
function effectOf({ subject, action }: Draft, anyId = false): string {
  const id = subject.owner?.resource ?? '';
  const codes = subject.flags
    .map(({ code }) => code)
    .filter((code) => code === 'permits-deletion' || code === 'access-widens');
  return canonical([action, groupKindOf(objectOf(subject)), anyId || id, [...new Set(codes)]]);
}

type ByComposition = Map<KubeObject | undefined, Set<string>>;

function noteIn(sets: ByComposition, composition: KubeObject | undefined, ...texts: string[]): void {
  const set = sets.get(composition) ?? new Set();
  for (const text of texts) set.add(text);
  sets.set(composition, set);
}

/** Finds the effects of changed Compositions on claims that are not in Git. */
export class Hypotheses {
  private readonly shown: ByComposition = new Map();
  /** The ids and kinds that known claims have. */
  private readonly composed: ByComposition = new Map();
  private readonly tried = new Set<KubeObject>();

  /** Notes what known claims show. */
  public witness(subjects: readonly Subject[], drafts: readonly Draft[]): void {
    for (const { before, owner } of subjects) {
      if (before && owner) noteIn(this.composed, owner.claim.composition, owner.resource, before.kind);
    }
    for (const draft of drafts) {
      // What a deleted claim loses says nothing about its Composition.
      for (let claim: Subject | undefined = draft.subject; claim; claim = claim.owner?.claim) {
        if (claim.after) noteIn(this.shown, claim.composition, effectOf(draft), effectOf(draft, true));
      }
    }
  }

  /** `plan` gives the drafts for one claim. */
  public *about(subject: Subject, composers: Composers, plan: (claim: Subject) => Draft[]): Iterable<Draft> {
    const { before, after, file } = subject;
    if (!before || !after || groupKindOf(before) !== COMPOSITION || this.tried.has(before)) return;
    this.tried.add(before);
    if (!isAffected(before, after, composers)) return;
    const samples = samplesFor(before, composers.before, after);
    const trials = samples.map((claim): Subject => ({ before: claim, after: claim, file, flags: [] }));
    const drafts = trials.flatMap(plan);
    // A made-up value that the base's pipeline already refuses stands for no real claim.
    const worked = new Set(trials.filter(({ composed }) => composed?.length));
    const shown = this.shown.get(before) ?? new Set();
    for (const draft of drafts) {
      if (draft.action === 'unknown' && worked.size > 0 && !worked.has(rootOf(draft.subject))) continue;
      const effect = effectOf(draft, draft.subject.owner?.resource.includes(SAMPLE_WORD));
      if (!shown.has(effect)) yield { ...draft, hypothetical: true };
      shown.add(effect);
    }
    // A pipeline that cannot be run is reported as that already.
    if (worked.size === 0 && drafts.some(({ action }) => action === 'unknown')) return;
    const reason = this.blindSpot(before, after, composers, trials.length > 0);
    if (reason)
      yield { subject, action: 'unknown', reason, differences: differencesOf(before, after), hypothetical: true };
  }

  private blindSpot(
    before: KubeObject,
    after: KubeObject,
    composers: Composers,
    hasSamples: boolean,
  ): string | undefined {
    const composed = this.composed.get(before);
    if (!hasSamples && !composed) {
      return this.shown.has(before)
        ? undefined
        : 'It changes, and no claim to try it on is in sight or can be made from an XRD.';
    }
    const hidden = unreachedAndAtRisk(before, after, composers.before, composed ?? new Set());
    return hidden && `It may change or delete ${hidden}, which no claim that could be tried gets, and a real one may.`;
  }
}
