import { compareText } from '../../base/text';
import { groupBy } from '../gitops/collections';
import { type Actor, Actors, type Holding } from './actors';
import { Guardrails } from './guardrails';
import type { Inventory } from './inventory';
import { addProjects } from './projects';
import { coreAccountOf, providerAccountsOf } from './providers';
import { describe, Rbac } from './rbac';
import { type Reach, reachIn } from './reach';
import { Rights } from './rights';
import { CLOUD_RISKS, gravity, REACHES_CLOUD, sortRisks } from './risks';
import { search } from './search';
import { stockRbac } from './stock-roles';
import { keyOf } from './subjects';
import { targetsOf } from './targets';
import type { AuditAccess, AuditCategory, AuditGuardrail, ClusterAudit, SubjectAudit } from './types';

type Entries = ReturnType<Rights['entries']>;

/** Entries of one category with the same verbs, so that each verb holds for each resource. */
function blocksOf(entries: Entries): (Pick<AuditAccess, 'category' | 'verbs' | 'resources'> & { entries: Entries })[] {
  const blocks = groupBy(entries, ({ target, verbs }) => `${target.category} ${verbs.join()}`);
  return [...blocks.values()].flatMap((block) =>
    block.slice(0, 1).map(({ target: { category }, verbs }) => ({
      ...{ category, verbs, entries: block },
      resources: block.map(({ target }) => target.resource),
    })),
  );
}

function accessOf({ mask, scope, names, via, verdicts }: Holding, rights: Rights, reach: Reach): AuditAccess[] {
  return blocksOf(rights.entries(mask)).map(({ entries, category, verbs, resources }) => {
    const targets = entries.map(({ target }) => target);
    const own = verdicts.size > 0 ? rights.maskOf(targets, verbs) : 0n;
    const guardrails = [...verdicts.values()].flatMap(({ mask: judged, ...verdict }) =>
      blocksOf(rights.entries(judged & own)).map((block): AuditGuardrail => ({
        ...verdict,
        verbs: block.verbs,
        resources: block.resources,
      })),
    );
    const risks = sortRisks(targets.flatMap((target) => verbs.flatMap((verb) => target.risks[verb])));
    const place = { ...scope, names };
    return { category, verbs, resources, ...place, ...reach(targets, place), risks, via, guardrails };
  });
}

function gravityOf({ access, cloudIdentities }: SubjectAudit): number {
  const direct = access.filter(({ category }) => category !== 'claim').flatMap(({ risks }) => risks);
  return access.reduce(
    (most, { risks, category }) => Math.max(most, gravity(risks, category)),
    gravity(sortRisks([...direct, ...(cloudIdentities.length > 0 ? CLOUD_RISKS : [])])),
  );
}

/** Among those who reach the cloud, the machinery of Kubernetes and Crossplane comes last: its power is no surprise. */
function rank(subjects: readonly SubjectAudit[], crossplaneNamespace: string): SubjectAudit[] {
  const isMachinery = ({ kind, name, namespace }: SubjectAudit): boolean =>
    kind === 'ServiceAccount'
      ? namespace === 'kube-system' || namespace === crossplaneNamespace
      : /^(?:system:(?:masters|kube-.*)|crossplane:masters)$/.test(name);
  return subjects
    .map((subject) => ({ subject, score: gravityOf(subject) }))
    .map((one) => ({ ...one, isSurprise: one.score >= REACHES_CLOUD && !isMachinery(one.subject) }))
    .sort(
      (a, b) =>
        Number(b.isSurprise) - Number(a.isSurprise) ||
        b.score - a.score ||
        compareText(keyOf(a.subject), keyOf(b.subject)),
    )
    .map(({ subject }) => subject);
}

function noteUnknownRoles({ subject, grants }: Actor, inventory: Inventory): void {
  for (const { role, via } of grants.filter((grant) => grant.isUnknown)) {
    if (!role || inventory.isLive || via.length === 1) continue;
    inventory.unknown.add(`${describe(role)} is not in the input. ${describe(subject)} may bind it.`);
  }
}

export function auditInventory(inventory: Inventory): ClusterAudit {
  const targets = targetsOf(inventory);
  const rights = new Rights(targets);
  const core = coreAccountOf(inventory);
  const accounts = providerAccountsOf(inventory, core.namespace);
  const rbac = new Rbac(inventory, stockRbac(inventory, core, accounts, targets));
  for (const { serviceAccount } of accounts) rbac.add(serviceAccount, []);
  addProjects(inventory, rights, rbac);
  const projects = [...rbac.subjects.values()].filter(({ kind }) => kind === 'AppProject');
  const argoCdNamespaces = [...new Set(projects.flatMap(({ namespace }) => namespace ?? []))];
  const actors = new Actors({ rbac, rights, core, argoCdNamespaces, guardrails: new Guardrails(inventory, rights) });

  const reach = reachIn(inventory);
  const subjects = actors.all.flatMap((actor) => {
    noteUnknownRoles(actor, inventory);
    const { holdings, cloudIdentities } = search(actor, actors, accounts);
    const access = holdings
      .flatMap((holding) => accessOf(holding, rights, reach))
      .sort((a, b) => gravity(b.risks, b.category) - gravity(a.risks, a.category) || a.via.length - b.via.length);
    const risks = sortRisks([
      ...access.flatMap((one) => one.risks),
      ...(cloudIdentities.length > 0 ? CLOUD_RISKS : []),
    ]);
    return access.length + cloudIdentities.length > 0 ? { ...actor.subject, risks, cloudIdentities, access } : [];
  });
  const of = (wanted: AuditCategory): string[] =>
    targets.filter(({ category }) => category === wanted).map(({ resource }) => resource);
  return {
    name: inventory.parts.name,
    subjects: rank(subjects, core.namespace),
    resources: {
      managed: of('managed'),
      'provider-config': of('provider-config'),
      composition: of('composition'),
      package: of('package'),
      claim: of('claim'),
    },
    unknown: [...inventory.unknown].sort(),
  };
}
