import { RETIRING, TENANT } from '../../base/crossplane/organisation';
import { OPTIONAL, SYNC_OPTIONS, SYNC_WAVE } from '../../base/manifest/argocd';
import type { KubeObject } from '../../base/manifest/object';
import { shorten } from '../../base/names';
import type { BootstrapStep } from '../../synth/output';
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

/** Gives an object what the delivery tool needs to see on it. */
export type Adapt = (object: KubeObject, chart: ClusterChart) => KubeObject;

export interface Delivered {
  /** The files that hold no object. */
  readonly texts: ReadonlyMap<string, string>;
  /** What is done by hand to start it. */
  readonly steps: readonly BootstrapStep[];
  readonly adapt?: Adapt;
}

/** Adds the objects that install a cluster's charts in order. */
export type Delivery = (plan: DeliveryPlan) => Delivered;

export const MANAGED_BY = { 'app.kubernetes.io/managed-by': 'crosswave' } as const;

export function tenantLabels(tenant: Tenant): Record<string, string> {
  return { [TENANT]: tenant.name, ...(tenant.retiring && { [RETIRING]: 'true' }) };
}

/** The platform is ready when all that is `MANAGED_BY` us is. So it stays so when a retiring tenant's folder goes. */
export function labelsOf({ tenant, isOptional }: Unit): Readonly<Record<string, string>> {
  if (tenant?.retiring) return tenantLabels(tenant);
  return isOptional ? { [OPTIONAL]: 'true' } : MANAGED_BY;
}

/** Under a hub, the folder of a cluster's root Application, which is then not applied by hand. */
export const HUB_ROOT_FOLDER = 'hub';

/** No part holds a dot, so no two names can be equal. Argo CD may use the name as a label's value. */
export function nameIn(cluster: Cluster, part = ''): string {
  return shorten([cluster.platform.name, cluster.name, part].filter(Boolean).join('.'), 63);
}

/** Annotations that order an object within its chart. */
export function inWave(wave: number): Record<string, string> {
  return { [SYNC_WAVE]: String(wave) };
}

/** Annotations for an object whose deletion takes others with it. Neither pruning nor a cascade deletes it. */
export const NEVER_DELETE: Readonly<Record<string, string>> = { [SYNC_OPTIONS]: 'Prune=false,Delete=false' };
