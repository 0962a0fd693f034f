import type { KubeObject } from '../../base/manifest/object';
import type { RenderResult } from '../render';
import { isRefused, validateObject } from '../schema/validate';
import type { Composer, Composers } from './composer';
import { canonical, essenceOf } from './fields';

/** What a claim composes while only a part of a commit has reached the cluster. */
export interface Halfway {
  /** The start of a sentence. */
  readonly when: string;
  readonly result: RenderResult;
}

export interface ClaimChange {
  /** As the cluster holds it before. */
  readonly stored: KubeObject;
  /** As it is applied, if it is edited. */
  readonly edited?: KubeObject;
  readonly base: RenderResult;
  readonly isSamePipeline: boolean;
}

/** The claim that is applied, if it says anything new. */
export function editOf(before: KubeObject, after: KubeObject): KubeObject | undefined {
  return before === after || canonical(essenceOf(before)) === canonical(essenceOf(after)) ? undefined : after;
}

/** An XRD, its Composition and a claim are applied one by one, and Crossplane acts on each at once. */
export function halfwayStates({ stored, edited, base, isSamePipeline }: ClaimChange, composers: Composers): Halfway[] {
  const { before, after } = composers;
  const [from, to] = [before.xrdOf(stored), after.xrdOf(stored)];
  const isSameXrd = from === to || canonical(from?.spec) === canonical(to?.spec);
  const state = (when: string, composer: Composer, claim: KubeObject): Halfway[] => {
    const { result } = composer.run(composer.stored(claim), base.composition, base.observed);
    return result ? [{ when, result }] : [];
  };
  const states: Halfway[] = [];
  if (edited && !(isSamePipeline && isSameXrd)) {
    states.push(...state(`If the new ${isSamePipeline ? 'XRD' : 'Composition'} syncs before its claim`, after, stored));
    const definition = before.schemas.find(edited);
    if (!definition || !isRefused(validateObject(edited, definition, stored))) {
      states.push(...state('If its claim syncs before the rest of the change', before, edited));
    }
  }
  if (!isSamePipeline && !isSameXrd) {
    states.push(...state('If the new XRD syncs before the new Composition', before.withXrdsOf(after), stored));
  }
  return states;
}
