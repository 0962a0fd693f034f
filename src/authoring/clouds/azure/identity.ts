import type { IConstruct } from 'constructs';
import { ClusterProviderConfig } from '../../../../imports/azure.m.upbound.io';
import { UserAssignedIdentity } from '../../../../imports/managedidentity.azure.m.upbound.io';
import { addFinding } from '../../../synth/construct-findings';
import { type Expectation, matching } from '../../resource/props';
import type { Account } from '../cloud';
import { providerWorkload } from '../controller-name';
import { groupId, identityId } from './access';
import { azure, type AzureFacts } from './cloud';
import type { AzureController } from './terraform';

export const UUID = matching(
  /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i,
  'a UUID',
  '00000000-0000-0000-0000-000000000000',
);
export const RESOURCE_GROUP = matching(/^[\p{L}\d_().-]{0,89}[\p{L}\d_()-]$/u, "a resource group's name", 'acme-dev');
export const REGION = matching(/^[a-z][a-z0-9]+$/, 'an Azure location', 'westeurope');
export const PENDING = 'pending';
export const CLIENT_ID: Expectation<string> = {
  accepts: (value) => value === PENDING || UUID.accepts(value),
  description: 'the output client_id of its Terraform module or, until that is applied, a word that says so',
  example: PENDING,
};

/** `written` completes "so only …". */
export function warnOfPending(owner: IConstruct, written: string): void {
  addFinding(owner, {
    rule: 'identity/pending',
    severity: 'warning',
    field: 'clientId',
    message: `Azure has yet to assign the client id, so only ${written}.`,
    fix: 'Apply that module, set clientId to its output client_id, and run synth again.',
  });
}

export interface AzureIdentity {
  readonly name: string;
  readonly group: string;
  readonly clientID: string;
  /** Where the pod's token is, if not where AKS puts it. */
  readonly oidcTokenFilePath?: string;
}

/** What a cluster has in a subscription: a managed identity that trusts its tokens. */
export function azureAccount(
  cluster: string,
  facts: AzureFacts,
  { name, group, clientID, oidcTokenFilePath }: AzureIdentity,
): Account & { readonly controller: AzureController } {
  const id = identityId(groupId(facts, group), name);
  const workload = providerWorkload(cluster, 'azure');
  const isPending = clientID === PENDING;
  const clientId = isPending ? undefined : clientID.toLowerCase();
  const credentials = { source: 'OIDCTokenFile' } as const;
  return {
    controller: { cluster, facts, workload, name, id, clientId },
    cloud: azure,
    facts,
    workload,
    exclusive: [`the identity ${id.toLowerCase()}`, ...(clientId ? [`the client id ${clientId}`] : [])],
    isPending,
    nextStep: isPending
      ? "Put the module's output `client_id` in `clientId`, and run `crosswave synth` again."
      : undefined,
    addConfig: (scope, config) =>
      new ClusterProviderConfig(scope, config, {
        spec: { credentials, clientID, tenantID: facts.tenantId, subscriptionID: facts.account, oidcTokenFilePath },
      }),
    addProbe: (scope, probeId, metadata) =>
      new UserAssignedIdentity(scope, probeId, {
        metadata,
        lifecycle: 'observe',
        externalName: id,
        forProvider: { name, resourceGroupName: group },
      }),
  };
}
