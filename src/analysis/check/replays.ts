import { isDeepStrictEqual } from 'node:util';
import { type KubeObject, listAt, recordAt, stringAt, valueAt } from '../../base/manifest/object';
import { replaceClusterFacts } from '../flow/cluster-facts';
import { blank, holdsBlank, type Player, tape } from '../template/tape';

/** A Composition as a form that many clusters share, and the facts that one of them fills its blanks with. */
export interface FilledForm {
  readonly form: KubeObject;
  readonly facts: readonly string[];
}

/** Only for one inline template that is followed by nothing but auto-ready, as `compose` makes them. */
export function asFilledForm(composition: KubeObject): FilledForm | undefined {
  const [first, ...others] = listAt(composition, 'spec', 'pipeline');
  const input = recordAt(first, 'input');
  const given = stringAt(input, 'inline', 'template');
  const isAutoReady = (step: unknown): boolean =>
    stringAt(step, 'functionRef', 'name') === 'function-auto-ready' && !valueAt(step, 'input');
  if (given === undefined || input.delims || holdsBlank(given) || !others.every(isAutoReady)) return undefined;
  const facts: string[] = [];
  const template = replaceClusterFacts(given, (fact) => blank(facts.push(fact) - 1));
  const inline = { ...recordAt(input, 'inline'), template };
  const pipeline = [{ ...recordAt(first), input: { ...input, inline } }, ...others];
  return { form: { ...composition, spec: { ...recordAt(composition, 'spec'), pipeline } }, facts };
}

const isPowerOfTwo = (count: number): boolean => (count & (count - 1)) === 0;

/** One claim through one form, on many clusters. There is a tape for each course that their facts make it take. */
export class Replays<T> {
  private readonly players: Player<T>[] = [];
  private misses = 0;

  /** What `run` gives for the Composition itself. `runForm` runs the form, and throws if its result is of no use. */
  public outcome(facts: readonly string[], run: () => T, runForm: () => T): T {
    for (const play of this.players) {
      const played = play(facts);
      if (played !== undefined) return played;
    }
    const outcome = run();
    // A tape costs more than a run, so none is made for one cluster, and ever fewer while they do not help.
    if (++this.misses > 2 && isPowerOfTwo(this.misses - 1)) {
      const play = tape(facts, runForm);
      if (play && isDeepStrictEqual(play(facts), outcome)) this.players.push(play);
    }
    return outcome;
  }
}
