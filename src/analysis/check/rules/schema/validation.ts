import type { KubeObject } from '../../../../base/manifest/object';
import { isCrd, isXrd } from '../../../schema/definition';
import { definitionProblems } from '../../../schema/definition-problems';
import { type Problem, type ProblemKind, validateObject } from '../../../schema/validate';
import type { ObjectContext, ObjectRule } from '../../rule';
import { kindNameProblems } from './kind-names';

const REFUSED = 'The API server refuses';

const WORDING: Readonly<Record<Exclude<ProblemKind, 'transition'>, readonly [why: string, fix: string]>> = {
  'unknown-field': [
    `${REFUSED} a field that the schema lacks or, without strict validation, drops it and its effect.`,
    'Correct its spelling or indentation, or remove it.',
  ],
  type: [
    `${REFUSED} a value of the wrong type. YAML reads a bare 012, yes or 1.10 as a number or a boolean.`,
    'Write the type that the schema wants, and quote text.',
  ],
  required: [`${REFUSED} an object that lacks a required field.`, 'Set the field.'],
  enum: [`${REFUSED} a value that the schema does not list.`, 'Use one of the listed values, in its exact case.'],
  bounds: [`${REFUSED} a number, a length or a count outside its limits.`, 'Keep within the limit.'],
  format: [`${REFUSED} text that is not in its format, such as a date or a quantity.`, 'Write it in that format.'],
  pattern: [`${REFUSED} text that does not match the pattern of its field.`, 'Change it to match the pattern.'],
  duplicate: [`${REFUSED} a set, or a list with keys, that has one entry twice.`, 'Remove or rename one of the two.'],
  combination: [`${REFUSED} fields that break the schema's oneOf, anyOf or not.`, 'Set one allowed combination.'],
  rule: [`${REFUSED} an object that breaks a CEL rule or a built-in rule of its kind.`, 'Do as the message says.'],
  name: [
    `${REFUSED} a missing, malformed or overlong name, and a CRD or XRD not named for its plural and group.`,
    'Use lower-case letters, digits and "-".',
  ],
  label: [`${REFUSED} a malformed label, or a value over 63 characters.`, 'Shorten it, or make it an annotation.'],
  annotation: [`${REFUSED} a malformed annotation key, or annotations over 256 KiB.`, 'Correct or shorten them.'],
  structure: [
    `${REFUSED} a CRD that is not structural. Such an XRD is accepted, and never becomes established.`,
    'Give every field of its schema a type, and make exactly one version the stored one.',
  ],
  'not-checked': [
    'A rule, pattern or format in the schema cannot be evaluated offline, so the object may or may not pass it.',
    'Try the object with "kubectl apply --dry-run=server".',
  ],
};

/** SOPS encrypts values whatever their type, and is undone before the API server sees the object. */
export function isEncrypted(object: KubeObject): boolean {
  return typeof object.sops === 'object';
}

function validate(object: KubeObject, { definition, composed }: ObjectContext): Problem[] {
  if (!definition || isEncrypted(object)) return [];
  const problems = validateObject(object, definition, undefined, { nameOptional: composed });
  return isCrd(object) || isXrd(object)
    ? [...problems, ...definitionProblems(object), ...kindNameProblems(object)]
    : problems;
}

let last: { context: ObjectContext; problems: readonly Problem[] } | undefined;

/** One walk serves all the rules here, which are called in a row with one context. */
function problemsOf(object: KubeObject, context: ObjectContext): readonly Problem[] {
  if (last?.context !== context) {
    last = { context, problems: validate(object, context) };
  }
  return last.problems;
}

export const VALIDATION_RULES: readonly ObjectRule[] = Object.entries(WORDING).map(([kind, [why, fix]]) => ({
  id: `schema/${kind}`,
  severity: kind === 'not-checked' ? 'warning' : 'error',
  why,
  fix,
  checkObject(object, context) {
    const problems = problemsOf(object, context);
    if (problems.length === 0) return problems;
    return problems
      .filter((problem) => problem.kind === kind)
      .map((problem) => ({ field: problem.path, message: problem.message, fix: problem.fix }));
  },
}));
