import { check, type Rule } from '../../../analysis/check';
import { githubAnnotation, sarifOf, summaryOf } from '../../../analysis/check/reports';
import { ruleTexts } from '../../../analysis/check/table';
import { closest } from '../../../analysis/schema/suggest';
import { InputError } from '../../../base/errors';
import { hasErrors } from '../../../base/manifest/finding';
import type { ExitCode } from '../../command';
import { pathsOrDefault, withProjectImports } from '../../inputs';
import { printFindings, printJson } from '../../print';
import { loadRules } from './load-rules';

export interface Options {
  readonly with?: readonly string[];
  readonly rules?: readonly string[];
  readonly explain?: string | true;
  readonly format: 'text' | 'json' | 'sarif' | 'github';
}

function explain(id: string | true, own: readonly Rule[], { format }: Options): void {
  const rules = ruleTexts(own);
  if (id === true) {
    if (format === 'json') return printJson({ rules });
    return console.log(rules.map((rule) => `${rule.severity.padEnd(8)}${rule.id}`).join('\n'));
  }
  const rule = rules.find((each) => each.id === id);
  if (!rule) {
    const ids = rules.map((each) => each.id);
    const meant = ids.find((each) => each.endsWith(`/${id}`)) ?? closest(id, ids);
    throw new InputError(
      `There is no rule "${id}". ${meant ? `Did you mean ${meant}?` : '--explain alone lists them.'}`,
    );
  }
  if (format === 'json') printJson(rule);
  else console.log(`${rule.severity}[${rule.id}]\n  why: ${rule.why}\n  fix: ${rule.fix}`);
}

export function run(paths: readonly string[], options: Options): ExitCode {
  const rules = (options.rules ?? []).flatMap(loadRules);
  if (options.explain !== undefined) {
    explain(options.explain, rules, options);
    return 0;
  }
  const result = check(pathsOrDefault(paths), { with: withProjectImports(options.with), rules });
  if (options.format === 'json') printJson(result);
  else if (options.format === 'sarif') printJson(sarifOf(result, ruleTexts(rules)));
  else {
    if (options.format === 'text') printFindings(result.findings);
    else for (const finding of result.findings) console.log(githubAnnotation(finding));
    console.log(summaryOf(result).join('\n'));
  }
  return hasErrors(result.findings) ? 1 : 0;
}
