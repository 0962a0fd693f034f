import { append } from '../gitops/collections';
import type { Actor, Actors, Holding } from './actors';
import { fits } from './disguises';
import type { ProviderAccount } from './providers';
import type { Mask } from './rights';
import { covers, isOneNamespace } from './rules';
import { keyOf } from './subjects';
import type { AuditCloudIdentity, AuditStep } from './types';

/** What `earlier` makes it needless to say of `later`. A route that gets past a guardrail is worth saying. */
function coveredBy(earlier: Holding, later: Holding): Mask {
  const hasNames = !earlier.names || later.names?.every((name) => earlier.names?.includes(name));
  if (!hasNames || !covers(earlier.scope, later.scope)) return 0n;
  let covered = earlier.mask;
  for (const [key, { mask, effect }] of earlier.verdicts) {
    if (effect !== 'warns') covered &= ~(mask & ~(later.verdicts.get(key)?.mask ?? 0n));
  }
  return covered;
}

/** The holdings worth reporting: every direct one, since each must be revoked, and the others where they add a right. */
class Findings {
  public readonly all: Holding[] = [];
  private readonly byNamespace = new Map<string | undefined, Holding[]>();

  public add(holding: Holding, before: readonly AuditStep[]): void {
    const namespace = isOneNamespace(holding.scope) ? holding.scope.namespace : undefined;
    const isOwn = before.length === 0 && holding.via.length === 1;
    let { mask } = holding;
    for (const place of isOwn ? [] : new Set([undefined, namespace])) {
      for (const earlier of this.byNamespace.get(place) ?? []) mask &= ~coveredBy(earlier, holding);
    }
    if (mask === 0n) return;
    const kept = { ...holding, via: [...before, ...holding.via] };
    this.all.push(kept);
    append(this.byNamespace, namespace, kept);
  }
}

/** Everybody whom a subject can act as, nearest first. It ends at an administrator, past whom there is nothing to gain. */
function reachable(start: Actor, actors: Actors): Map<Actor, readonly AuditStep[]> {
  const paths = new Map<Actor, readonly AuditStep[]>([[start, []]]);
  const tried = new Set<string>();
  for (const [actor, before] of start.isAdmin ? [] : paths) {
    for (const disguise of actor.disguises) {
      const key = JSON.stringify([disguise.kind, disguise.scope, disguise.names]);
      if (tried.has(key)) continue;
      tried.add(key);
      for (const other of actors.fitting(disguise)) {
        if (paths.has(other)) continue;
        paths.set(other, [...before, ...disguise.via, { how: disguise.how, object: other.subject }]);
        if (other.isAdmin) return paths;
      }
    }
  }
  return paths;
}

function routeToCloud(
  paths: ReadonlyMap<Actor, readonly AuditStep[]>,
  account: ProviderAccount,
): AuditStep[] | undefined {
  const { serviceAccount } = account;
  for (const [actor, before] of paths) {
    if (before.length === 0 && keyOf(actor.subject) === keyOf(serviceAccount)) return [];
    const disguise = actor.disguises.find((one) => one.reachesCloud && fits(one, serviceAccount));
    if (disguise) return [...before, ...disguise.via, { how: disguise.how, object: serviceAccount }];
  }
  return undefined;
}

/** All that one subject can do, as itself and as anybody else. */
export function search(
  start: Actor,
  actors: Actors,
  accounts: readonly ProviderAccount[],
): { holdings: readonly Holding[]; cloudIdentities: AuditCloudIdentity[] } {
  const paths = reachable(start, actors);
  const findings = new Findings();
  const last = [...paths].at(-1);
  // Once an administrator is in reach, what lesser subjects hold is beside the point.
  const worthListing = last?.[0].isAdmin ? new Map([[start, []], last]) : paths;
  for (const [actor, before] of worthListing) for (const holding of actor.holdings) findings.add(holding, before);
  const cloudIdentities = accounts.flatMap((account) => {
    const via = routeToCloud(paths, account);
    return via ? { serviceAccount: account.serviceAccount, providers: account.providers, via } : [];
  });
  return { holdings: findings.all, cloudIdentities };
}
