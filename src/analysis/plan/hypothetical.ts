import { groupKindOf, type KubeObject, recordAt, stringAt } from '../../base/manifest/object';
import { COMPOSITION } from '../check/view';
import { sampleClaims } from '../samples';
import { xrdScope } from '../schema/definition';
import type { Composers } from './claims';
import { canonical } from './fields';
import { type Draft, objectOf, rootOf, type Subject } from './subject';

/** What the free texts of a made-up claim hold, and so the ids that a loop makes from them. */
const WORD = 'sample';

/** Claims from the schema of the base, each bound to this Composition. */
function samplesFor(composition: KubeObject, { before }: Composers): KubeObject[] {
  const { apiVersion, kind } = recordAt(composition, 'spec', 'compositeTypeRef');
  const type = { apiVersion: String(apiVersion), kind: String(kind) };
  const definition = before.schemas.find(type);
  const xrd = before.xrdOf(type);
  const enforced = stringAt(xrd, 'spec', 'enforcedCompositionRef', 'name');
  if (!definition || !xrd || (enforced !== undefined && enforced !== composition.metadata?.name)) return [];
  const bound = { compositionRef: { name: composition.metadata?.name } };
  const machinery = xrdScope(xrd) === 'LegacyCluster' ? bound : { crossplane: bound };
  return sampleClaims(definition, { word: WORD }).map((claim) => ({
    ...claim,
    spec: { ...recordAt(claim, 'spec'), ...machinery },
  }));
}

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

/** Finds the effects of changed Compositions on claims that are not in Git. */
export class Hypotheses {
  private readonly shown = new Map<KubeObject | undefined, Set<string>>();
  private readonly tried = new Set<KubeObject>();

  /** Notes what known claims show. */
  public witness(drafts: readonly Draft[]): void {
    for (const draft of drafts) {
      const { composition, after } = rootOf(draft.subject);
      // What a deleted claim loses says nothing about its Composition.
      if (!after) continue;
      const effects = this.shown.get(composition) ?? new Set();
      this.shown.set(composition, effects.add(effectOf(draft)).add(effectOf(draft, true)));
    }
  }

  /** `plan` gives the drafts for one claim. */
  public *about(
    subjects: readonly Subject[],
    composers: Composers,
    plan: (claim: Subject) => Draft[],
  ): Iterable<Draft> {
    for (const subject of subjects) {
      const { before, after, file } = subject;
      if (!before || !after || groupKindOf(before) !== COMPOSITION || this.tried.has(before)) continue;
      this.tried.add(before);
      if (!isAffected(before, after, composers)) continue;
      const trials = samplesFor(before, composers).map((claim): Subject => ({
        before: claim,
        after: claim,
        file,
        flags: [],
      }));
      const drafts = trials.flatMap(plan);
      // A made-up value that the base's pipeline already refuses stands for no real claim.
      const worked = new Set(trials.filter(({ composed }) => composed?.length));
      const shown = this.shown.get(before) ?? new Set();
      if (trials.length === 0 && !this.shown.has(before)) {
        const reason = 'It changes, and no claim to try it on is in sight or can be made from an XRD.';
        yield { subject, action: 'unknown', reason, differences: [], hypothetical: true };
      }
      for (const draft of drafts) {
        const root = rootOf(draft.subject);
        if (draft.action === 'unknown' && worked.size > 0 && !worked.has(root)) continue;
        const effect = effectOf(draft, draft.subject.owner?.resource.includes(WORD));
        if (shown.has(effect)) continue;
        shown.add(effect);
        yield { ...draft, hypothetical: true };
      }
    }
  }
}
