import { ApiObject } from 'cdk8s';
import { familyOf, providerOfGroup } from '../../base/crossplane/packages';
import { groupOf } from '../../base/manifest/object';
import { CROSSPLANE_NAMESPACE } from '../../base/crossplane/releases';
import type { Probe } from '../accounts/derive';
import type { Pin } from '../accounts/pins';
import { sortedGroups } from '../clouds/lists';
import type { Cluster } from '../platform/cluster';
import type { Installation, UsedKind } from '../platform/needs';
import { claims } from './claims';
import { crossplaneUser, writerVariables } from './platform-users';
import { addGuardrail, type Guardrail } from './policy';
import { providerDeletion } from './provider-deletion';
import { managedResources, providerConfigs, providerDomains } from './provider-resources';
import { withAccounts, withTenancy } from './tenancy';

export interface Guarded {
  readonly managedKinds: readonly UsedKind[];
  readonly installations: readonly Installation[];
  readonly pins: readonly Pin[];
  readonly probes: readonly Probe[];
}

/** For one cloud, given the probe of its first account. */
function deletionGuardrails({ object, pin }: Probe): Guardrail[] {
  const provider = providerOfGroup(groupOf(object));
  const family = provider && familyOf(provider);
  if (!family) return [];
  const cloud = pin.account.cloud.name;
  const config = { apiVersion: `${cloud}.m.upbound.io/v1beta1`, kind: 'ClusterProviderConfig' };
  const guardrail = providerDeletion(config, [...new Set([family, provider])]);
  return [pin.further ? { ...guardrail, name: `${guardrail.name}-${cloud}` } : guardrail];
}

/** Where the platform's own managed resources are. */
function namespacesOf(managedKinds: readonly UsedKind[]): string[] {
  const given = managedKinds.flatMap(({ usedBy }) => (usedBy instanceof ApiObject && usedBy.metadata.namespace) || []);
  return [CROSSPLANE_NAMESPACE, ...given];
}

/** Adds the cluster's admission policies to its compositions chart. */
export function deriveGuardrails({ settings, compositions, tenants }: Cluster, guarded: Guarded): void {
  if (settings.guardrails === 'off') return;
  const { managedKinds, installations, pins, probes } = guarded;
  const compositeKinds = installations.map(({ api }) => api.KIND);
  const domains = providerDomains(managedKinds);
  const writer = writerVariables(settings);
  const guardrails = [
    withAccounts(managedResources(domains, writer), pins, namespacesOf(managedKinds)),
    providerConfigs(domains, writer),
    ...(compositeKinds.length > 0
      ? [withTenancy(claims(compositeKinds, crossplaneUser(settings)), installations, [...tenants.values()])]
      : []),
    ...sortedGroups(probes, ({ pin }) => pin.account.cloud.name).flatMap(([first]) => deletionGuardrails(first)),
  ];
  for (const guardrail of guardrails) addGuardrail(compositions, guardrail, settings.guardrails);
}
