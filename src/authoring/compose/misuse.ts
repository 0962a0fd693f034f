import type { Mistake } from '../../synth/construct-findings';
import type { SourceSite } from '../../synth/source-site';
import { stop, type Use } from './recording';
import { CONDITION_FORMS } from './reference';
import { TruthTests } from './truth-test';

function mistakeIn({ used, label, reader }: Use, tests: TruthTests): Mistake | undefined {
  const fix = label.startsWith('as') ? 'Pass the token on unchanged: do not compute with it.' : CONDITION_FORMS;
  if (!used) {
    const message = `${label} is read but never reaches a resource. It has no value yet, so to JavaScript it is always true, and equal to nothing.`;
    return { rule: 'compose/unused', message, fix };
  }
  const operator = reader && tests.at(reader, label.slice(label.lastIndexOf('.') + 1));
  if (!operator) return undefined;
  const message = `${label} has no value until Crossplane runs the composition, so \`${operator}\` always takes it for true.`;
  return { rule: 'compose/not-a-value', message, fix };
}

/** The places where a `compose` function treated a reference as if it were its value. */
export function misuses(uses: readonly Use[]): { mistake: Mistake; site: SourceSite }[] {
  const tests = new TruthTests();
  return uses.flatMap((use) => {
    const mistake = mistakeIn(use, tests);
    return mistake ? [{ mistake, site: use.site }] : [];
  });
}

/** A statement that is added to a policy "under a condition" would be granted to every claim. */
export function requireNoOuterPush(method: string, work: (...args: never[]) => unknown): void {
  const source = work.toString();
  for (const [, name] of source.matchAll(/(?<![\w.])(\w+)(?:\.\w+)*\.(?:push|unshift)\((?!\s*new )/g)) {
    if (new RegExp(String.raw`\b(?:const|let|var) ${name}\b`).test(source)) continue;
    stop(
      'compose/changed-in-block',
      `"${name}" was made outside this \`${method}\` and is added to inside it. The function runs once, so every claim would get the addition.`,
      'Write `choose(condition, item, undefined)` in the list.',
    );
  }
}
