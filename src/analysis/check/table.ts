import { InputError } from '../../base/errors';
import { isRecord } from '../../base/manifest/object';
import { READ_RULES } from '../../base/manifest/read';
import { compareText } from '../../base/text';
import type { Rule, RuleText } from './rule';
import { ADMISSION_RULES } from './rules/admission';
import { ARGOCD_RULES } from './rules/argocd';
import { COMPONENT_RULES } from './rules/components';
import { COMPOSITION_RULES } from './rules/composition';
import { IDENTITY_RULES } from './rules/identity';
import { LEGACY_RULES } from './rules/legacy';
import { LIFECYCLE_RULES } from './rules/lifecycle';
import { ORDER_RULES } from './rules/order';
import { PACKAGE_RULES } from './rules/package';
import { SCHEMA_RULES } from './rules/schema';
import { suppressionRule } from './suppression';

const BUILT_IN: readonly Rule[] = [
  ...SCHEMA_RULES,
  ...ORDER_RULES,
  ...ARGOCD_RULES,
  ...COMPONENT_RULES,
  ...IDENTITY_RULES,
  ...LIFECYCLE_RULES,
  ...PACKAGE_RULES,
  ...COMPOSITION_RULES,
  ...LEGACY_RULES,
  ...ADMISSION_RULES,
];

const OF_READING: readonly RuleText[] = Object.entries(READ_RULES).map(([id, text]) => ({ id, ...text }));

function faultOf(rule: unknown): string | undefined {
  if (!isRecord(rule)) return 'is not an object';
  if (typeof rule.id !== 'string' || !/^[\w.-]+\/[\w.-]+$/.test(rule.id)) return 'needs an id such as "acme/owner-tag"';
  if (rule.severity !== 'error' && rule.severity !== 'warning') return 'needs the severity "error" or "warning"';
  const missing = ['why', 'fix'].find((field) => typeof rule[field] !== 'string' || !rule[field]);
  if (missing) return `needs a "${missing}"`;
  const checks = ['checkObject', 'check', 'checkFleet'].filter((name) => name in rule);
  const isCallable = checks.length === 1 && checks.every((name) => typeof rule[name] === 'function');
  return isCallable ? undefined : 'needs one function: checkObject, check or checkFleet';
}

/** The built-in rules and the user's own. Throws `InputError` for one of those that is malformed. */
export function rulesWith(own: readonly Rule[] = []): Rule[] {
  const ids = new Set([...BUILT_IN, ...OF_READING, suppressionRule([])].map(({ id }) => id));
  for (const [index, rule] of own.entries()) {
    const fault = faultOf(rule) ?? (ids.has(rule.id) ? 'has the id of another rule' : undefined);
    if (fault) throw new InputError(`Your rule ${rule?.id ? `"${rule.id}"` : `number ${index + 1}`} ${fault}.`);
    ids.add(rule.id);
  }
  const rules = [...BUILT_IN, ...own];
  return [...rules, suppressionRule(rules)];
}

/** What there is to say about each finding that `check` can give, by id. */
export function ruleTexts(own: readonly Rule[] = []): RuleText[] {
  return [...OF_READING, ...rulesWith(own)]
    .map(({ id, severity, why, fix }) => ({ id, severity, why, fix }))
    .sort((a, b) => compareText(a.id, b.id));
}
