import {
  allOf,
  anyOf,
  type AwsStatement,
  type AzureGrant,
  type ClaimRefs,
  type ComposeScope,
  hash,
  includes,
  type Ref,
} from '../..';

/** A role on one bucket or, with no `bucket`, on the cluster's project. */
export interface GcpAccess {
  readonly role: string;
  readonly bucket?: string;
}

/** What one access name grants in each cloud. A claim that asks for it in a cloud that is left out is rejected. */
export interface Grants {
  readonly aws?: readonly AwsStatement[];
  readonly gcp?: readonly GcpAccess[];
  readonly azure?: readonly AzureGrant[];

  /**
   * The only tenants that may have it, by name. One that leaves the list loses it.
   *
   * @default - every tenant
   */
  readonly tenants?: readonly string[];
}

export interface Access extends Grants {
  /**
   * By environment: what takes the place of `aws`, `gcp`, `azure` or `tenants` on its clusters.
   *
   * @default - the same everywhere
   */
  readonly environments?: Readonly<Record<string, Grants>>;
}

/** What holds in one environment. */
export type AccessTable = Readonly<Record<string, Grants>>;

type CloudKey = 'aws' | 'azure' | 'gcp';

/** An access that is granted only in other environments is for no tenant here. */
export function tableIn(access: Readonly<Record<string, Access>>, environment?: string): AccessTable {
  const entries = Object.entries(access).map(([name, { environments, ...common }]): [string, Grants] => {
    const own = Object.entries(environments ?? {}).find(([key]) => key === environment)?.[1] ?? {};
    const grants: Grants = { ...common, ...Object.fromEntries(Object.entries(own).filter(([, one]) => one)) };
    return [name, environments && !(grants.aws ?? grants.gcp ?? grants.azure) ? { tenants: [] } : grants];
  });
  return Object.fromEntries(entries);
}

/** Admission refuses a claim that asks for more. This takes the access from one that had it before. */
export function isGranted(xr: IamRoleClaim, name: string, { tenants }: Grants = {}): Ref<boolean> {
  const isAsked = includes(xr.spec.access, name);
  // A plain list stands for itself.
  return tenants ? allOf(isAsked, includes([...tenants].sort() as unknown as Ref<string[]>, xr.namespace)) : isAsked;
}

export type IamRoleClaim = ClaimRefs<{ readonly serviceAccountName: string; readonly access: readonly string[] }>;

/** All that can be granted to these tenants. */
export function grantsIn<Cloud extends CloudKey>(
  table: AccessTable,
  cloud: Cloud,
  tenants: readonly string[],
): NonNullable<Grants[Cloud]>[number][] {
  return Object.values(table)
    .filter((access) => access.tenants?.some((name) => tenants.includes(name)) ?? true)
    .flatMap((access): readonly NonNullable<Grants[Cloud]>[number][] => access[cloud] ?? []);
}

/** An identity that silently lacks what its claim asked for would be found out in production. */
export function rejectUngranted(
  scope: Pick<ComposeScope, 'reject'>,
  xr: IamRoleClaim,
  table: AccessTable,
  cloud: CloudKey,
): void {
  for (const [name, access] of Object.entries(table)) {
    if (access[cloud] || access.tenants?.length === 0) continue;
    scope.reject(isGranted(xr, name, access), `the access "${name}" grants nothing on ${cloud}`);
  }
}

/**
 * Each distinct grant once, with the condition that the claim names an access that holds it. Two resources for one
 * binding would each revoke the other's when deleted.
 */
export function wantedGrants<Grant>(
  xr: IamRoleClaim,
  table: AccessTable,
  grantsByName: readonly (readonly [string, readonly Grant[] | undefined])[],
  idOf: (grant: Grant) => string,
): { id: string; grant: Grant; isWanted: Ref<boolean> }[] {
  const byId = new Map<string, { grant: Grant; names: Set<string> }>();
  for (const [name, grants = []] of grantsByName) {
    for (const grant of grants) {
      const id = idOf(grant);
      byId.set(id, { grant, names: (byId.get(id)?.names ?? new Set<string>()).add(name) });
    }
  }
  return [...byId].map(([id, { grant, names }]) => ({
    id,
    grant,
    isWanted: anyOf(...[...names].map((name) => isGranted(xr, name, table[name]))),
  }));
}

/** An id that a reviewer can read, and that differs whenever the role or its target does. */
export function grantId(role: string, target = ''): string {
  const readable = (role.split('/').at(-1) ?? '').toLowerCase().replace(/[^a-z0-9]+/g, '-');
  // With no reference in it, `hash` gives a plain string.
  return `${readable}-${hash(`${role}\n${target}`, 8) as unknown as string}`;
}
