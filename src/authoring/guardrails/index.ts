import { familyOf, providerOfGroup } from '../../base/crossplane/packages';
import { groupOf } from '../../base/manifest/object';
import type { TypeName } from '../delivery/delivery';
import type { Cluster } from '../platform/cluster';
import type { Kind } from '../resource/kind';
import { claims } from './claims';
import { crossplaneUser, writerVariables } from './platform-users';
import { addGuardrail, type Guardrail } from './policy';
import { providerDeletion } from './provider-deletion';
import { managedResources, providerConfigs, providerDomains } from './provider-resources';

export interface Guarded {
  readonly managedKinds: readonly TypeName[];
  readonly compositeKinds: readonly Kind[];
  /** The kind of the probe of the cluster's own account, if it has one. */
  readonly probe?: TypeName;
}

function deletionGuardrails(probe: TypeName | undefined): Guardrail[] {
  const provider = probe && providerOfGroup(groupOf(probe));
  const family = provider && familyOf(provider);
  if (!family) return [];
  const cloud = family.slice('provider-family-'.length);
  const config = { apiVersion: `${cloud}.m.upbound.io/v1beta1`, kind: 'ClusterProviderConfig' };
  return [providerDeletion(config, [...new Set([family, provider])])];
}

/** Adds the cluster's admission policies to its compositions chart. */
export function deriveGuardrails({ settings, compositions }: Cluster, guarded: Guarded): void {
  if (settings.guardrails === 'off') return;
  const { managedKinds, compositeKinds, probe } = guarded;
  const domains = providerDomains(managedKinds);
  const writer = writerVariables(settings);
  const guardrails = [
    managedResources(domains, writer),
    providerConfigs(domains, writer),
    ...(compositeKinds.length > 0 ? [claims(compositeKinds, crossplaneUser(settings))] : []),
    ...deletionGuardrails(probe),
  ];
  for (const guardrail of guardrails) addGuardrail(compositions, guardrail, settings.guardrails);
}
