import type { ValidationRule } from '../../../base/manifest/kind-schema';
import type { FieldPath } from '../../../base/manifest/object';
import type { Problem } from '../problem';
import type { RuleSite } from '../walk';
import { compileCel, type Variables } from './program';
import { CelUnsupported, fromNode, optional } from './values';

/** The steps of a rule's `fieldPath`, such as `.spec['a.b']`. */
export function parseRulePath(fieldPath: string): FieldPath {
  return Array.from(fieldPath.matchAll(/\.([^.[]+)|\['([^']*)'\]/g), ([, name, quoted]) => name ?? quoted ?? '');
}

function oneLine(source: string): string {
  return source.trim().replace(/\s+/g, ' ');
}

function messageFor(rule: ValidationRule, variables: Variables): string | undefined {
  const computed =
    typeof rule.messageExpression === 'string' ? compileCel(rule.messageExpression).evaluate(variables) : undefined;
  const message = computed?.status === 'value' ? computed.value : undefined;
  return typeof message === 'string' && message.trim() ? message : rule.message;
}

/** Providers made with Upjet state each required parameter as a rule on `spec`. */
const REQUIRED_PARAMETER = /^spec\.(forProvider\.\w+) is a required parameter$/;

function brokenRule(rule: ValidationRule, path: FieldPath, isTransition: boolean, variables: Variables): Problem {
  const message = String(messageFor(rule, variables) ?? `It breaks the rule ${oneLine(rule.rule)}`).trim();
  const parameter = REQUIRED_PARAMETER.exec(message)?.[1];
  if (parameter) {
    const fix = `Set spec.${parameter}. Only a resource that is never created or updated may leave it out.`;
    return { kind: 'required', path: [...path, ...parameter.split('.')], message: `${message}.`, fix };
  }
  const place = [...path, ...(typeof rule.fieldPath === 'string' ? parseRulePath(rule.fieldPath) : [])];
  if (!isTransition) return { kind: 'rule', path: place, message, fix: `Make this hold: ${oneLine(rule.rule)}` };
  const fix = `Keep the old value or make a new object. An update must meet: ${oneLine(rule.rule)}`;
  return { kind: 'transition', path: place, message, fix };
}

function notChecked(rule: ValidationRule, path: FieldPath, reason: string): Problem {
  const message = `The rule ${oneLine(rule.rule)} is not checked: ${reason}.`;
  return { kind: 'not-checked', path, message, fix: 'Try the object with "kubectl apply --dry-run=server".' };
}

function checkRule(rule: ValidationRule, { node, path, value, old, unchanged }: RuleSite): Problem | undefined {
  const program = compileCel(rule.rule);
  const isTransition = program.reads.has('oldSelf');
  if (isTransition ? old == null && !rule.optionalOldSelf : unchanged) return undefined;
  const oldSelf = isTransition && old != null ? fromNode(old, node) : undefined;
  const variables = {
    self: fromNode(value, node),
    oldSelf: rule.optionalOldSelf ? optional(oldSelf) : (oldSelf ?? null),
  };
  const result = program.evaluate(variables);
  if (result.status === 'value') {
    return result.value === true ? undefined : brokenRule(rule, path, oldSelf !== undefined, variables);
  }
  if (result.status === 'not-checked') return notChecked(rule, path, result.message);
  const message = `The rule ${oneLine(rule.rule)} fails to run: ${result.message}.`;
  const fix = 'Set the fields that it reads, or guard them in the rule with has().';
  return { kind: 'rule', path, message: rule.message ? `${rule.message}. ${message}` : message, fix };
}

/** Runs the `x-kubernetes-validations` of one value. */
export function checkRules(site: RuleSite, into: Problem[]): void {
  for (const rule of site.node.rules) {
    try {
      const problem = checkRule(rule, site);
      if (problem) into.push(problem);
    } catch (error) {
      if (!(error instanceof CelUnsupported)) throw error;
      into.push(notChecked(rule, site.path, error.message));
    }
  }
}
