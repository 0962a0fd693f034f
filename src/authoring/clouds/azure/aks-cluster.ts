import type { Construct } from 'constructs';
import { ClusterProviderConfig } from '../../../../imports/azure.m.upbound.io';
import { UserAssignedIdentity } from '../../../../imports/managedidentity.azure.m.upbound.io';
import { Cluster, type ClusterProps } from '../../platform/cluster';
import { checkProp, matching } from '../../resource/props';
import { controllerName } from '../controller-name';
import { azure, type AzureFacts } from './cloud';

export interface AksClusterProps extends ClusterProps {
  readonly subscriptionId: string;
  /** The Microsoft Entra tenant. */
  readonly tenantId: string;
  /** The resource group that holds the controller's identity and those that it mints. */
  readonly resourceGroup: string;
  /** The location, such as `westeurope`. */
  readonly region: string;
  /** From `az aks show --query oidcIssuerProfile.issuerUrl`, exactly. */
  readonly oidcIssuer: string;
  /** The client id that Azure gave the controller's managed identity. */
  readonly clientId: string;
}

const UUID = matching(
  /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i,
  'a UUID',
  '00000000-0000-0000-0000-000000000000',
);
const RESOURCE_GROUP = matching(/^[\p{L}\d_().-]{0,89}[\p{L}\d_()-]$/u, "a resource group's name", 'acme-dev');
const REGION = matching(/^[a-z][a-z0-9]+$/, 'an Azure location', 'westeurope');
const ISSUER = matching(
  /^https:\/\/[a-z0-9.-]+(?:\/[\w.-]*)*$/,
  "the cluster's OIDC issuer URL",
  'https://westeurope.oic.prod-aks.azure.com/tenant/cluster/',
);

/** An AKS cluster, whose providers reach its subscription through Workload Identity. */
export class AksCluster extends Cluster {
  constructor(scope: Construct, id: string, props: AksClusterProps) {
    super(scope, id, props, ['subscriptionId', 'tenantId', 'resourceGroup', 'region', 'oidcIssuer', 'clientId']);
    const facts: AzureFacts = {
      account: checkProp(this, 'subscriptionId', props.subscriptionId, UUID),
      tenantId: checkProp(this, 'tenantId', props.tenantId, UUID),
      resourceGroup: checkProp(this, 'resourceGroup', props.resourceGroup, RESOURCE_GROUP),
      region: checkProp(this, 'region', props.region, REGION),
      issuer: checkProp(this, 'oidcIssuer', props.oidcIssuer, ISSUER),
    };
    const clientID = checkProp(this, 'clientId', props.clientId, UUID);

    const identity = controllerName(this.name, 128);
    const group = `/subscriptions/${facts.account}/resourceGroups/${facts.resourceGroup}`;
    this.account = {
      cloud: azure,
      facts,
      serviceAccountAnnotations: { 'azure.workload.identity/client-id': clientID },
      podLabels: { 'azure.workload.identity/use': 'true' },
      addConfig: (chart, name) =>
        new ClusterProviderConfig(chart, name, {
          spec: {
            credentials: { source: 'OIDCTokenFile' },
            clientID,
            tenantID: facts.tenantId,
            subscriptionID: facts.account,
          },
        }),
      addProbe: (chart, probeId, metadata) =>
        new UserAssignedIdentity(chart, probeId, {
          metadata,
          lifecycle: 'observe',
          externalName: `${group}/providers/Microsoft.ManagedIdentity/userAssignedIdentities/${identity}`,
          forProvider: { name: identity, resourceGroupName: facts.resourceGroup },
        }),
    };
  }
}
