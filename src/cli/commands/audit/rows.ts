import type {
  AuditAccess,
  AuditCategory,
  AuditRef,
  AuditRisk,
  AuditStep,
  ClusterAudit,
  SubjectAudit,
} from '../../../analysis/audit';
import { describe } from '../../../analysis/audit/rbac';
import { CLOUD_RISKS, sortRisks } from '../../../analysis/audit/risks';
import { groupBy } from '../../../analysis/gitops/collections';
import { count } from '../../../base/text';

/** What one route gives a subject, in words that both formats share. The texts are not yet escaped. */
export interface Row {
  readonly can: string;
  readonly what: readonly string[];
  readonly where: string;
  readonly risks: readonly string[];
  readonly through: readonly string[];
  /** The accounts and the adopted resources behind claims. */
  readonly reaches: readonly string[];
  readonly guardrails: readonly string[];
}

const RISK_WORDS: Readonly<Record<AuditRisk, string>> = {
  'mints-identity': 'mints identities',
  'deletes-data': 'deletes data',
  'makes-public': 'makes data public',
  'chooses-credentials': 'chooses credentials',
  unknown: 'unknown',
};

const ALL_OF: Readonly<Record<AuditCategory, string>> = {
  managed: 'managed kind',
  'provider-config': 'kind of provider config',
  composition: 'kind of Composition, XRD and Operation',
  package: 'kind of package and its settings',
  claim: 'kind of claim',
};

/** Up to this many kinds are named, although they are all of their category. */
const FEW = 3;

const STEP_WORDS: Readonly<Record<AuditStep['how'], string>> = {
  binding: '',
  project: 'Argo CD syncs it under ',
  bind: 'binds ',
  escalate: 'widens ',
  impersonate: 'impersonates ',
  pod: 'runs a pod as ',
  exec: 'enters a pod of ',
  token: 'gets a token of ',
  package: 'runs a package as ',
  composition: 'composes as ',
  application: 'writes an Application in ',
};

function stepWords({ how, object, role, group }: AuditStep): string {
  const target = (ref: AuditRef): string => (ref.name === '*' ? `any ${ref.kind}` : describe(ref));
  const details = [role && `${role.kind} ${role.name}`, group && `as one of ${group}`].filter(Boolean).join(', ');
  return `${STEP_WORDS[how]}${target(object)}${details && ` (${details})`}`;
}

function kindWords(category: AuditCategory, resources: readonly string[], cluster: ClusterAudit): string[] {
  const all = cluster.resources[category];
  if (resources.length > FEW && resources.length === all.length) return [`every ${ALL_OF[category]} (${all.length})`];
  const groupOf = (resource: string): string => resource.slice(resource.indexOf('.') + 1);
  return [...groupBy(resources, groupOf)].flatMap(([group, own]) =>
    own.length > FEW && own.length === all.filter((resource) => groupOf(resource) === group).length
      ? `every kind of ${group} (${own.length})`
      : own,
  );
}

function whatWords(same: readonly AuditAccess[], cluster: ClusterAudit): string[] {
  const isAll =
    new Set(same.flatMap(({ resources }) => resources)).size === Object.values(cluster.resources).flat().length;
  return isAll ? ['everything'] : same.flatMap(({ category, resources }) => kindWords(category, resources, cluster));
}

function whereWords({ namespace, exceptNamespaces, names }: AuditAccess): string {
  const place = namespace === undefined ? 'cluster' : namespace === '*' ? 'any namespace' : `namespace ${namespace}`;
  return `${place}${exceptNamespaces ? ` but ${exceptNamespaces.join(', ')}` : ''}${names ? `, only ${names.join(', ')}` : ''}`;
}

const EFFECT_WORDS = { denies: 'denies', warns: 'only warns of', unknown: 'cannot be judged for' };

/** A row may hold several categories, of which a policy seldom judges more than one. */
function whichWords(resources: readonly string[], access: AuditAccess, isAlone: boolean): string {
  if (resources.length === access.resources.length) return isAlone ? '' : ` of a ${ALL_OF[access.category]}`;
  return ` of ${resources.length > FEW ? count(resources.length, 'kind') : resources.join(', ')}`;
}

function guardrailWords(same: readonly AuditAccess[]): string[] {
  const guardrails = same.flatMap((access) => access.guardrails.map((guardrail) => ({ ...guardrail, access })));
  const lines = guardrails.map(({ policy, effect, verbs, resources, message, access }) => {
    const which = whichWords(resources, access, same.length === 1);
    return `${policy} ${EFFECT_WORDS[effect]} a sample ${verbs.join('/')}${which}: ${message}`;
  });
  return [...new Set(lines)];
}

function reachWords(same: readonly AuditAccess[]): string[] {
  return same.flatMap(({ accounts = [], adopted = [] }) => [
    ...accounts.map(({ config, id }) => `${id ? `the account ${id}` : 'an account'} (config ${config})`),
    ...adopted.map(
      ({ externalName, lifecycle, claim }) => `${externalName} (${lifecycle}), adopted by ${describe(claim)}`,
    ),
  ]);
}

function riskWords(risks: readonly AuditRisk[]): string[] {
  if (CLOUD_RISKS.every((risk) => risks.includes(risk))) return ['identities, data loss, public data'];
  return risks.map((risk) => RISK_WORDS[risk]);
}

export function rowsOf({ access, cloudIdentities }: SubjectAudit, cluster: ClusterAudit): Row[] {
  const identities = cloudIdentities.map(({ providers, via }) => ({
    can: 'sign in as',
    what: providers.map((name) => (name === '*' ? 'any provider' : name)),
    where: 'the cloud',
    risks: riskWords(CLOUD_RISKS),
    through: via.length > 0 ? via.map(stepWords) : ['its own token'],
    reaches: [],
    guardrails: [],
  }));
  const routes = groupBy(access, (one) => JSON.stringify([one.verbs, whereWords(one), one.via]));
  const rows = [...routes.values()].flatMap((same) =>
    same.slice(0, 1).map((first) => ({
      can: first.verbs.join(' '),
      what: whatWords(same, cluster),
      where: whereWords(first),
      risks: riskWords(sortRisks(same.flatMap(({ risks }) => risks))),
      through: first.via.map(stepWords),
      reaches: reachWords(same),
      guardrails: guardrailWords(same),
    })),
  );
  return [...identities, ...rows];
}

export function summaryOf({ subjects }: ClusterAudit): string {
  const parts = CLOUD_RISKS.map(
    (risk) => `${RISK_WORDS[risk]}: ${subjects.filter(({ risks }) => risks.includes(risk)).length}`,
  );
  return `${count(subjects.length, 'subject')} (${parts.join(', ')})`;
}

export const UNDEPLOYED = 'Files that no Application deploys';
export const UNKNOWN = 'Unknown, so there may be more';
