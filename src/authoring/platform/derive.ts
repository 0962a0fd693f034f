import type { ApiObject } from 'cdk8s';
import type { SchemaRegistry } from '../../analysis/schema/registry';
import { isProviderOwnKind } from '../../base/crossplane/managed';
import { RETIRING, TENANT } from '../../base/crossplane/organisation';
import { groupKindOf } from '../../base/manifest/object';
import { addFinding } from '../../synth/construct-findings';
import { deriveAccounts } from '../accounts/derive';
import { type Pin, pinsOf } from '../accounts/pins';
import { claimSchemaFiles } from '../api/claim-schemas';
import { checkControllers, checkRivals } from '../api/adoption-conflicts';
import { type Delivered, type DeliveryPlan, NEVER_DELETE, type Unit } from '../delivery/delivery';
import { DELIVERIES } from '../delivery/targets';
import { deriveGuardrails } from '../guardrails';
import { deriveMonitoring } from '../monitoring';
import { addNamespace } from './built-ins';
import type { ClusterChart } from './chart';
import { checkClaims } from './claims';
import type { Cluster } from './cluster';
import { deriveCore } from './core';
import { type Installation, type UsedKind, usedKind, usedKindOf } from './needs';
import { deriveFunctions, deriveProviders } from './providers';
import { deriveComposerRbac, deriveTenantRbac } from './rbac';
import type { Tenant } from './tenant';
import { apiObjectsIn } from './tree';

function managedIn(cluster: Cluster, chart: ClusterChart): UsedKind[] {
  return apiObjectsIn(chart)
    .map((object) => usedKindOf(object, cluster.schemas))
    .filter(({ isManaged }) => isManaged);
}

/** A tenant's AppProject allows the kinds that its chart holds, so these must never be among them. */
function checkTenantObject(object: ApiObject, schemas: SchemaRegistry): void {
  if (isProviderOwnKind(object.kind)) {
    addFinding(object, {
      rule: 'tenant/provider-config',
      message: `A ${object.kind} decides which credentials are used, so a tenant's Application may not carry one.`,
      fix: 'Remove it: claims use the pinned config. A config of the platform belongs in `cluster.providerConfigs`.',
    });
  } else if (usedKindOf(object, schemas).isManaged) {
    addFinding(object, {
      rule: 'tenant/managed-resource',
      message: `A ${object.kind} acts with the controller's credentials, so a tenant's Application may not carry one.`,
      fix: 'Put it in `cluster.resources`, or offer an API that composes it.',
    });
  }
}

function deriveTenant(tenant: Tenant, installations: readonly Installation[]): void {
  for (const object of apiObjectsIn(tenant)) checkTenantObject(object, tenant.cluster.schemas);
  const labels = {
    ...tenant.namespaceLabels,
    [TENANT]: tenant.name,
    ...(tenant.retiring && { [RETIRING]: 'true' }),
    ...(tenant.synthetic && { 'crosswave.io/synthetic': 'true' }),
  };
  addNamespace(tenant, 'namespace', { metadata: { name: tenant.name, labels, annotations: NEVER_DELETE } });
  deriveTenantRbac(tenant, installations);
}

function identityIn(chart: ClusterChart, object: ApiObject): string {
  return `${groupKindOf(object)}/${chart.scopeOf(object) === 'Cluster' ? '' : object.metadata.namespace}/${object.name}`;
}

/** An object of the user's takes the place of a derived one with its kind and name in the same chart. */
function dropOverridden(chart: ClusterChart, stated: ReadonlySet<ApiObject>): void {
  const objects = apiObjectsIn(chart);
  const taken = new Set(objects.filter((object) => stated.has(object)).map((object) => identityIn(chart, object)));
  if (taken.size === 0) return;
  for (const object of objects) {
    if (!stated.has(object) && taken.has(identityIn(chart, object)))
      object.node.scope?.node.tryRemoveChild(object.node.id);
  }
}

export interface Derivation extends Delivered {
  readonly plan: DeliveryPlan;
  readonly pins: readonly Pin[];
  readonly installations: readonly Installation[];
  readonly managedKinds: readonly UsedKind[];
}

/** Adds all that follows from what the user stated. */
export function deriveCluster(cluster: Cluster): Derivation {
  const { requests, core, providers, providerConfigs, compositions, resources, monitoring } = cluster;
  const stated = new Set(apiObjectsIn(cluster));
  const helm = deriveCore(cluster);

  const pins = pinsOf(cluster);
  const probes = deriveAccounts(cluster, pins);

  const installations = [...requests.apis].map(([api, offer]) => api.install(cluster, offer, pins));
  checkClaims(cluster, installations, [...stated]);
  deriveComposerRbac(cluster, installations);
  deriveFunctions(cluster, installations);

  const managedKinds = [
    ...[core, providers, providerConfigs, compositions, resources, monitoring].flatMap((chart) =>
      managedIn(cluster, chart),
    ),
    ...installations.flatMap(({ composes }) => composes).filter(({ isManaged }) => isManaged),
    ...requests.kinds.map((source) => usedKind(source, cluster, cluster.schemas)),
  ];
  checkControllers(installations, probes);
  checkRivals(installations, managedKinds);
  deriveProviders(cluster, managedKinds, pins);
  deriveMonitoring(cluster);

  const tenants = [...cluster.tenants.values()];
  for (const tenant of tenants) deriveTenant(tenant, installations);

  const compositeKinds = installations.map(({ api }) => api.KIND);
  deriveGuardrails(cluster, { managedKinds, installations, pins, probes });

  const claimKinds = compositeKinds.filter(({ scope }) => scope === 'Namespaced');
  const units: Unit[] = [
    // `resources` is there even when empty: an Application that lost its path would turn the root Degraded.
    ...[core, providers, providerConfigs, compositions, resources].map((chart, wave) => ({
      chart,
      wave,
      name: chart.place.folder,
      helm: chart === core ? helm : undefined,
    })),
    ...(cluster.charts.includes(monitoring)
      ? [{ chart: monitoring, wave: 4, name: 'monitoring', isOptional: true }]
      : []),
    ...tenants.map((chart) => ({ chart, wave: 4, name: `tenant.${chart.name}`, claimKinds, tenant: chart })),
  ];
  const plan = { cluster, units, managedKinds, compositeKinds };
  const delivered = DELIVERIES[cluster.settings.delivery](plan);
  const texts = new Map([
    ...delivered.texts,
    ...(tenants.some(({ source }) => source) ? claimSchemaFiles(installations) : []),
  ]);
  for (const chart of cluster.charts) dropOverridden(chart, stated);
  return { ...delivered, texts, plan, pins, installations, managedKinds };
}
