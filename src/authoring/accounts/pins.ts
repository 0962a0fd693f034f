import type { IConstruct } from 'constructs';
import { closest } from '../../analysis/schema/suggest';
import type { CloudName } from '../../base/crossplane/managed';
import { PINNED_CONFIG } from '../../base/crossplane/organisation';
import { compareText } from '../../base/text';
import { addFinding } from '../../synth/construct-findings';
import type { Account } from '../clouds/cloud';
import type { ControllerNeeds } from '../clouds/permissions';
import type { Cluster } from '../platform/cluster';
import type { Tenant } from '../platform/tenant';
import { CloudAccount } from './cloud-account';

/** An account of a cluster, with its pinned config and the tenants that were given it. */
export interface Pin {
  readonly account: Account;
  readonly config: string;
  /** Absent for the cluster's own account. */
  readonly further?: CloudAccount;
  readonly ownNeeds: readonly ControllerNeeds[];
  /** Their names, in order. */
  readonly tenants: readonly string[];
}

/** The account of this cluster that `given` stands for. Otherwise the mistake is recorded on `owner`. */
export function findAccount(
  cluster: Cluster,
  given: unknown,
  owner: IConstruct,
  field: string,
): CloudAccount | undefined {
  const found = given instanceof CloudAccount ? given : cluster.accounts.get(given as string);
  if (found?.cluster === cluster) return found;
  const names = [...cluster.accounts.keys()];
  const meant = typeof given === 'string' ? closest(given, names) : undefined;
  const making = 'Make it with `new AwsAccount(cluster, …)`, `GcpProject` or `AzureSubscription`';
  addFinding(owner, {
    rule: 'account/unknown',
    field,
    message: found
      ? `The account "${found.name}" belongs to the cluster "${found.cluster.name}", not to "${cluster.name}".`
      : `The cluster "${cluster.name}" has no account ${typeof given === 'string' ? `named "${given}"` : 'like this'}.`,
    fix: meant
      ? `Did you mean "${meant}"?`
      : `${making}${names.length > 0 ? `, or use one of: ${names.join(', ')}` : ''}.`,
  });
  return undefined;
}

/** The further accounts that a tenant was given, by their cloud. */
function accountsOf(tenant: Tenant): Map<CloudName, CloudAccount> {
  const byCloud = new Map<CloudName, CloudAccount>();
  for (const given of tenant.accounts) {
    const further = findAccount(tenant.cluster, given, tenant, 'account');
    if (!further?.account) continue;
    const cloud = further.account.cloud.name;
    const first = byCloud.get(cloud) ?? further;
    byCloud.set(cloud, first);
    if (first === further) continue;
    addFinding(tenant, {
      rule: 'account/two-in-one-cloud',
      field: 'account',
      message: `Both "${first.name}" and "${further.name}" are on ${cloud}, and a claim's namespace alone must decide its account.`,
      fix: 'Give the team a tenant for each of them.',
    });
  }
  return byCloud;
}

/** The cluster's own account first. In that cloud, a tenant that was given no other has that one. */
export function pinsOf(cluster: Cluster): Pin[] {
  const given = [...cluster.tenants.values()].map((tenant) => ({ name: tenant.name, accounts: accountsOf(tenant) }));
  const pin = (account: Account, further?: CloudAccount): Pin => ({
    account,
    further,
    config: further?.config ?? PINNED_CONFIG,
    ownNeeds: (further ?? cluster).ownNeeds,
    tenants: given
      .filter(({ accounts }) => accounts.get(account.cloud.name) === further)
      .map(({ name }) => name)
      .sort(compareText),
  });
  const others = [...cluster.accounts.values()].sort((a, b) => compareText(a.name, b.name));
  return [
    ...(cluster.account ? [pin(cluster.account)] : []),
    ...others.flatMap((further) => (further.account ? pin(further.account, further) : [])),
  ];
}

/** Whether the manifests hold its config. A whole cluster waits for its own account, but not for a further one. */
export function isUsable({ further, account }: Pin): boolean {
  return !further || !account.isPending;
}

export function pinsOn(pins: readonly Pin[], cloud: CloudName | undefined): Pin[] {
  return pins.filter(({ account }) => account.cloud.name === cloud);
}

/** The config of each namespace that has one among these accounts, which are of one cloud. */
export function configsByNamespace(pins: readonly Pin[]): Record<string, string> {
  const entries = pins
    .filter(isUsable)
    .flatMap(({ tenants, config }) => tenants.map((name) => [name, config] as const));
  return Object.fromEntries(entries.sort(([a], [b]) => compareText(a, b)));
}

/** Whether a claim's namespace decides its config. On a cluster with only its own account, all have that one. */
export function goesByNamespace(pins: readonly Pin[]): boolean {
  return pins.some(({ further }) => further);
}
