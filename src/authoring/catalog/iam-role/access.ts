import {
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
export interface Access {
  readonly aws?: readonly AwsStatement[];
  readonly gcp?: readonly GcpAccess[];
  readonly azure?: readonly AzureGrant[];
}

export type AccessTable = Readonly<Record<string, Access>>;

export type IamRoleClaim = ClaimRefs<{ readonly serviceAccountName: string; readonly access: readonly string[] }>;

export function grantsIn<Cloud extends keyof Access>(
  table: AccessTable,
  cloud: Cloud,
): NonNullable<Access[Cloud]>[number][] {
  return Object.values(table).flatMap((access): readonly NonNullable<Access[Cloud]>[number][] => access[cloud] ?? []);
}

/** An identity that silently lacks what its claim asked for would be found out in production. */
export function rejectUngranted(
  scope: Pick<ComposeScope, 'reject'>,
  xr: IamRoleClaim,
  table: AccessTable,
  cloud: keyof Access,
): void {
  for (const [name, access] of Object.entries(table)) {
    if (!access[cloud]) scope.reject(includes(xr.spec.access, name), `the access "${name}" grants nothing on ${cloud}`);
  }
}

/**
 * Each distinct grant once, with the condition that the claim names an access that holds it. Two resources for one
 * binding would each revoke the other's when deleted.
 */
export function wantedGrants<Grant>(
  xr: IamRoleClaim,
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
    isWanted: anyOf(...[...names].map((name) => includes(xr.spec.access, name))),
  }));
}

/** An id that a reviewer can read, and that differs whenever the role or its target does. */
export function grantId(role: string, target = ''): string {
  const readable = (role.split('/').at(-1) ?? '').toLowerCase().replace(/[^a-z0-9]+/g, '-');
  // With no reference in it, `hash` gives a plain string.
  return `${readable}-${hash(`${role}\n${target}`, 8) as unknown as string}`;
}
