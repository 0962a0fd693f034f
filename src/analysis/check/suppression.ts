import { type KubeObject, stringAt } from '../../base/manifest/object';
import { closest } from '../schema/suggest';
import type { Verdict } from './apply-rules';
import { isComposed, type ObjectRule, type RuleText } from './rule';

/** Each line of this annotation is `rule: reason`. */
export const SUPPRESS = 'crosswave.io/suppress';
const FIELD = ['metadata', 'annotations', SUPPRESS] as const;

function entriesOf(object: KubeObject): { rule: string; reason: string }[] {
  const lines = stringAt(object, ...FIELD)?.split('\n') ?? [];
  return lines
    .filter((line) => line.trim())
    .map((line) => {
      const [rule = '', ...reason] = line.split(':');
      return { rule: rule.trim(), reason: reason.join(':').trim() };
    });
}

/** The reason that was given on the object or on its Composition. A claim has no say over what it composes. */
export function reasonToSuppress({ object, rule }: Verdict): string | undefined {
  if (!object) return undefined;
  const holders = isComposed(object) ? [object, object.composedBy.composition] : [object];
  const entries = holders.flatMap((holder) => entriesOf(holder.object));
  return entries.find((entry) => entry.rule === rule.id && entry.reason)?.reason;
}

const areaOf = (id: string): string => id.split('/', 1)[0] ?? '';

/** An id in another area may be that of a user's rule which this run has not loaded. */
export function suppressionRule(rules: readonly RuleText[]): ObjectRule {
  const ids = rules.map(({ id }) => id);
  return {
    id: 'suppression/invalid',
    severity: 'warning',
    why: 'A suppression with no reason, or for a rule that does not exist, suppresses nothing.',
    fix: `Write each line of the annotation ${SUPPRESS} as "area/rule: why this is safe here".`,
    *checkObject(object) {
      for (const { rule, reason } of entriesOf(object)) {
        const isUnknown = !ids.includes(rule) && (!rule.includes('/') || ids.some((id) => areaOf(id) === areaOf(rule)));
        const meant = isUnknown ? closest(rule, ids) : undefined;
        if (isUnknown)
          yield { field: FIELD, message: `There is no rule "${rule}".`, fix: meant && `Did you mean ${meant}?` };
        else if (!reason) yield { field: FIELD, message: `The suppression of ${rule} gives no reason.` };
      }
    },
  };
}
