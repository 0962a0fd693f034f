import type { Mistake } from '../../synth/construct-findings';
import type { SourceSite } from '../../synth/source-site';
import type { Use } from './recording';
import { CONDITION_FORMS } from './reference';

// No trap sees JavaScript test a value for truth. Two cheap tells catch nearly every such test without the compiler.

const OPERATOR = String.raw`\s*(\?\?|\|\||&&|\?(?!\.))`;

/** The operator that the function's own text applies to this field, directly or through a variable. */
function operatorOn({ label }: Use, source: string): string | undefined {
  const [, ...path] = label.split('.');
  if (path.length < 2 || !path.every((name) => /^\w+$/.test(name))) return undefined;
  const field = path.at(-1);
  const parent = String.raw`\.${path.slice(0, -1).join(String.raw`\??\.`)}`;
  const whole = String.raw`${parent}\??\.${field}`;

  const assigned = new RegExp(String.raw`(\w+)\s*=\s*\w+${whole}\s*[;,]`).exec(source)?.[1];
  const isDestructured = new RegExp(String.raw`[{,]\s*${field}\s*(?:,[^{}]*)?\}\s*=\s*\w+${parent}\s*[;,]`).test(
    source,
  );
  const variable = assigned ?? (isDestructured ? field : undefined);
  const forms = [whole + OPERATOR];
  if (variable) forms.push(String.raw`(?<![\w.])${variable}${OPERATOR}`, String.raw`\b(if)\s*\(!?${variable}\)`);
  return new RegExp(forms.join('|')).exec(source)?.slice(1).find(Boolean);
}

/** The places where a `compose` function treated a reference as if it were its value. */
export function misuses(uses: readonly Use[], source: string): { mistake: Mistake; site: SourceSite }[] {
  const found = uses
    .filter(({ used }) => !used)
    .map((use) => ({
      use,
      rule: 'compose/unused',
      message: `${use.label} is read but never reaches a resource. It has no value yet, so to JavaScript it is always true, and equal to nothing.`,
    }));
  const judged = new Set(found.map(({ use }) => use.label));
  for (const use of uses) {
    const operator = judged.has(use.label) ? undefined : operatorOn(use, source);
    judged.add(use.label);
    if (!operator) continue;
    const message = `${use.label} has no value until Crossplane runs the composition, so \`${operator}\` always takes it for true.`;
    found.push({ use, rule: 'compose/not-a-value', message });
  }
  return found.map(({ use, rule, message }) => {
    const fix = use.label.startsWith('as') ? 'Pass the token on unchanged: do not compute with it.' : CONDITION_FORMS;
    return { mistake: { rule, message, fix }, site: use.site };
  });
}
