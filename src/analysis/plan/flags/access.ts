import { allows } from '../../../base/crossplane/policies';
import {
  groupKindOf,
  groupOf,
  isRecord,
  type KubeObject,
  listAt,
  recordAt,
  valueAt,
} from '../../../base/manifest/object';
import { matchesGlob } from '../../gitops/glob';
import { canonical, embeddedJson } from '../fields';
import { objectOf, rootOf, type Subject } from '../subject';

/** One permission. Each dimension holds patterns, and it covers every combination of them. */
interface Grant {
  readonly what: readonly string[];
  readonly dimensions: readonly (readonly string[])[];
  /** What limits it, compared as a whole. */
  readonly condition?: string;
}

const texts = (value: unknown): string[] =>
  isRecord(value) ? Object.values(value).flatMap(texts) : [value ?? []].flat().map(String);
const orAny = (value: unknown): string[] => (texts(value).length > 0 ? texts(value) : ['*']);

/** The statements of every AWS policy document inside a value. */
function statementsIn(value: unknown): unknown[] {
  const statements = valueAt(embeddedJson(value), 'Statement');
  if (statements) return [statements].flat();
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(statementsIn) : [];
}

function policyGrants(object: KubeObject | undefined, effect: string): Grant[] {
  return statementsIn(recordAt(object, 'spec', 'forProvider')).flatMap((statement) => {
    const { Effect, Action, Resource, Principal, Condition, NotAction, NotResource, NotPrincipal } =
      recordAt(statement);
    if (Effect !== effect) return [];
    const limits = [Condition, NotAction, NotResource, NotPrincipal];
    const dimensions = [orAny(Action).map((action) => action.toLowerCase()), orAny(Resource), orAny(Principal)];
    return { what: orAny(Action), dimensions, condition: limits.some(Boolean) ? canonical(limits) : undefined };
  });
}

function rbacGrants(object: KubeObject | undefined): Grant[] {
  if (!object || groupOf(object) !== 'rbac.authorization.k8s.io') return [];
  const rules = listAt(object, 'rules').map((rule) => ({
    what: texts(valueAt(rule, 'verbs')).map((verb) => `${verb} ${texts(valueAt(rule, 'resources')).join('|')}`.trim()),
    dimensions: ['verbs', 'apiGroups', 'resources', 'resourceNames', 'nonResourceURLs'].map((key) =>
      orAny(valueAt(rule, key)),
    ),
  }));
  const bindings = listAt(object, 'subjects').map((subject) => ({
    what: [`the role ${String(valueAt(object, 'roleRef', 'name'))}`],
    dimensions: [[canonical([subject, object.roleRef]).replace(/\W/g, ' ')]],
  }));
  return [...rules, ...bindings];
}

const BINDING =
  /(?:PolicyAttachment|IAMMember|IAMBinding|^RoleAssignment|^FederatedIdentityCredential|^PodIdentityAssociation)$/;

function bindingGrants(object: KubeObject | undefined): Grant[] {
  const { managedPolicyArns, members, ...rest } = recordAt(object, 'spec', 'forProvider');
  const attached = texts(managedPolicyArns).map((arn) => ({ what: [arn], dimensions: [[arn]] }));
  if (!object || !BINDING.test(object.kind)) return attached;
  const what = texts(rest.policyArn ?? rest.roleDefinitionName ?? rest.role ?? 'a role');
  return [{ what, dimensions: [orAny(members)], condition: canonical({ ...rest, tags: undefined }) }];
}

function covers(wide: Grant, narrow: Grant): boolean {
  if (wide.condition !== undefined && wide.condition !== narrow.condition) return false;
  return narrow.dimensions.every((values, index) =>
    values.every((value) =>
      wide.dimensions[index]?.some((pattern) => pattern === value || matchesGlob(pattern, value)),
    ),
  );
}

/** A grant is split by its first dimension, so that moving an action to another statement widens nothing. */
function beyond(grants: readonly Grant[], others: readonly Grant[]): string[] {
  const parts = grants.flatMap(({ what, dimensions: [first = [], ...rest], condition }) =>
    first.map((value, index) => ({ what: [what[index] ?? what[0] ?? ''], dimensions: [[value], ...rest], condition })),
  );
  return [...new Set(parts.filter((part) => !others.some((other) => covers(other, part))).flatMap(({ what }) => what))];
}

const PUBLIC_BLOCKS = ['blockPublicAcls', 'blockPublicPolicy', 'ignorePublicAcls', 'restrictPublicBuckets'];
const GUARDS = /^(?:ValidatingAdmissionPolicy(?:Binding)?\.admissionregistration|NetworkPolicy\.networking)\.k8s\.io$/;
const MOST_NAMED = 5;

const some = (names: readonly string[]): string =>
  names.slice(0, MOST_NAMED).join(', ') + (names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '');

function* widenings(before: KubeObject | undefined, after: KubeObject | undefined): Iterable<string> {
  const grants = (object?: KubeObject): Grant[] => [
    ...policyGrants(object, 'Allow'),
    ...rbacGrants(object),
    ...bindingGrants(object),
  ];
  const granted = beyond(grants(after), grants(before));
  if (granted.length > 0) yield `It grants more than before: ${some(granted)}.`;
  if (!before) return;
  if (!after && GUARDS.test(groupKindOf(before))) yield 'What it refused is now allowed.';
  // What is left in the cloud keeps its limits, and a deleted identity needs none.
  if (!after && (!allows(before, 'Delete') || !/Policy$|Block$/.test(before.kind))) return;
  const undenied = beyond(policyGrants(before, 'Deny'), policyGrants(after, 'Deny'));
  if (undenied.length > 0) yield `It denies less than before: ${some(undenied)}.`;
  const [from, to] = [recordAt(before, 'spec', 'forProvider'), recordAt(after, 'spec', 'forProvider')];
  if (from.permissionsBoundary && from.permissionsBoundary !== to.permissionsBoundary)
    yield to.permissionsBoundary ? 'It gets another permissions boundary.' : 'It loses its permissions boundary.';
  const unblocked = PUBLIC_BLOCKS.filter((field) => from[field] === true && to[field] !== true);
  if (from.publicAccessPrevention === 'enforced' && to.publicAccessPrevention !== 'enforced')
    unblocked.push('publicAccessPrevention');
  if (unblocked.length > 0) yield `It no longer blocks public access: ${some(unblocked)}.`;
}

/** A new claim or cluster is all new access, and a deleted claim has none, so neither is flagged. */
export function flagAccess(subjects: readonly Subject[]): void {
  if (!subjects.some(({ before }) => before)) return;
  for (const subject of subjects) {
    const { before, after, owner, flags } = subject;
    const root = rootOf(subject);
    if (before === after || (owner && !(root.before && root.after)) || objectOf(subject).kind === 'Composition')
      continue;
    for (const message of widenings(before, after)) flags.push({ code: 'access-widens', message });
  }
}
