import { groupKindOf, type KubeObject, recordAt } from '../../base/manifest/object';
import { COMPOSITION } from '../check/view';
import type { Composers } from './composer';
import { canonical, differencesOf } from './fields';
import { fullestOf, SAMPLE_WORD, samplesFor } from './made-up-claims';
import { particularClaims, steadyNamespace } from './particular-claims';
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

/** The drafts whose effect is not yet shown, for any claim or else for those that `apart` names. */
function* unshown(drafts: readonly Draft[], shown: Set<string>, apart = ''): Iterable<Draft> {
  for (const draft of drafts) {
    const effect = effectOf(draft, draft.subject.owner?.resource.includes(SAMPLE_WORD));
    if (shown.has(apart + effect)) continue;
    yield { ...draft, hypothetical: true };
    const { namespace = '' } = objectOf(rootOf(draft.subject)).metadata ?? {};
    shown.add(apart + effect).add((apart || namespace) + effect);
  }
}

type Trial = (claim: Subject) => Draft[];

interface Scene {
  readonly composers: Composers;
  readonly subjects: readonly Subject[];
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
        if (!claim.after) continue;
        const effects = [effectOf(draft), effectOf(draft, true)];
        const { namespace = '' } = claim.after.metadata ?? {};
        noteIn(this.shown, claim.composition, ...effects, ...effects.map((effect) => namespace + effect));
      }
    }
  }

  /** `plan` gives the drafts for one claim. */
  public *about(subject: Subject, { composers, subjects }: Scene, plan: Trial): Iterable<Draft> {
    const { before, after, file } = subject;
    if (!before || !after || groupKindOf(before) !== COMPOSITION || this.tried.has(before)) return;
    this.tried.add(before);
    const shown = this.shown.get(before) ?? new Set();
    const isChanged = isAffected(before, after, composers);
    if (isChanged && steadyNamespace(before, after) !== undefined) {
      yield* this.inGeneral(subject, [before, after], composers, plan, shown);
    }
    const fullest = (): KubeObject | undefined => fullestOf(samplesFor(before, composers.before));
    for (const { claim, apart } of particularClaims([before, after], subjects, fullest, isChanged)) {
      yield* unshown(plan({ before: claim, after: claim, file, flags: [] }), shown, apart);
    }
  }

  private *inGeneral(
    subject: Subject,
    [before, after]: readonly [KubeObject, KubeObject],
    composers: Composers,
    plan: Trial,
    shown: Set<string>,
  ): Iterable<Draft> {
    const samples = samplesFor(before, composers.before, after);
    const trials = samples.map((claim): Subject => ({ before: claim, after: claim, file: subject.file, flags: [] }));
    const drafts = trials.flatMap(plan);
    // A made-up value that the base's pipeline already refuses stands for no real claim.
    const worked = new Set(trials.filter(({ composed }) => composed?.length));
    const counts = (draft: Draft): boolean =>
      draft.action !== 'unknown' || worked.size === 0 || worked.has(rootOf(draft.subject));
    yield* unshown(drafts.filter(counts), shown);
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
