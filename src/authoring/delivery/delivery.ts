import { SYNC_OPTIONS, SYNC_WAVE } from '../../base/manifest/argocd';
import type { ClusterChart } from '../platform/chart';
import type { Cluster } from '../platform/cluster';
import type { Tenant } from '../platform/tenant';

export interface TypeName {
  readonly apiVersion: string;
  readonly kind: string;
}

export interface HelmRelease {
  readonly repoUrl: string;
  readonly chart: string;
  readonly version: string;
  readonly values: Readonly<Record<string, unknown>>;
  /** What the chart renders. */
  readonly kinds: { readonly cluster: readonly TypeName[]; readonly namespaced: readonly TypeName[] };
}

/** A chart that is installed as one, once those of all earlier waves are healthy. */
export interface Unit {
  readonly chart: ClusterChart;
  readonly wave: number;
  /** Such as `providers` or `tenant.team-a`. */
  readonly name: string;
  readonly helm?: HelmRelease;
  /** It may never sync, for want of somebody else's CRDs. The platform is ready without it, so it is in the last wave. */
  readonly isOptional?: boolean;
  /** Set for a tenant: the kinds that it may claim, whether or not it does now. */
  readonly claimKinds?: readonly TypeName[];
  readonly tenant?: Tenant;
}

export interface DeliveryPlan {
  readonly cluster: Cluster;
  readonly units: readonly Unit[];
  readonly managedKinds: readonly TypeName[];
  readonly compositeKinds: readonly TypeName[];
}

/** Adds the objects that install a cluster's charts in order, and returns the files that hold no object. */
export type Delivery = (plan: DeliveryPlan) => ReadonlyMap<string, string>;

/** Annotations that order an object within its chart. */
export function inWave(wave: number): Record<string, string> {
  return { [SYNC_WAVE]: String(wave) };
}

/** Annotations for an object whose deletion takes others with it. Neither pruning nor a cascade deletes it. */
export const NEVER_DELETE: Readonly<Record<string, string>> = { [SYNC_OPTIONS]: 'Prune=false,Delete=false' };
