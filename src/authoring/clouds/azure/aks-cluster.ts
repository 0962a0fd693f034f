import type { Construct } from 'constructs';
import { Cluster, type ClusterProps } from '../../platform/cluster';
import { checkOptionalProp, checkProp, matching } from '../../resource/props';
import { controllerName } from '../controller-name';
import { checkGroup } from '../read-needs';
import type { AzureFacts } from './cloud';
import { azureAccount, CLIENT_ID, PENDING, REGION, RESOURCE_GROUP, UUID, warnOfPending } from './identity';
import { azureModule } from './terraform';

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
  /**
   * The client id that Azure gave the controller's managed identity. For a new cluster, write `'pending'`: synth then
   * writes only the Terraform module, whose output `client_id` goes here.
   */
  readonly clientId: string;

  /**
   * The managed identity that the controller already has, and whose `clientId` is given. Its `resourceGroup` defaults to
   * the cluster's.
   *
   * @default - synth writes a Terraform module that makes one
   */
  readonly existingIdentity?: { readonly name: string; readonly resourceGroup?: string };
}

const ISSUER = matching(
  /^https:\/\/[a-z0-9.-]+(?:\/[\w.-]*)*$/,
  "the cluster's OIDC issuer URL",
  'https://westeurope.oic.prod-aks.azure.com/tenant/cluster/',
);
const IDENTITY_NAME = matching(/^[A-Za-z0-9][\w-]{2,127}$/, "a managed identity's name", 'crossplane');
const PROPS = ['subscriptionId', 'tenantId', 'resourceGroup', 'region', 'oidcIssuer', 'clientId', 'existingIdentity'];

function identityOf(cluster: Cluster, given: unknown, resourceGroup: string): { name: string; group: string } {
  const name = controllerName(cluster.name, 128);
  const fields = checkGroup(cluster, 'existingIdentity', given, ['name', 'resourceGroup']);
  if (!fields) return { name, group: resourceGroup };
  return {
    name: checkProp(cluster, 'existingIdentity.name', fields.name, { ...IDENTITY_NAME, example: name }),
    group:
      checkOptionalProp(cluster, 'existingIdentity.resourceGroup', fields.resourceGroup, RESOURCE_GROUP) ??
      resourceGroup,
  };
}

/** An AKS cluster, whose providers reach its subscription through Workload Identity. */
export class AksCluster extends Cluster {
  constructor(scope: Construct, id: string, props: AksClusterProps) {
    super(scope, id, props, PROPS);
    const facts: AzureFacts = {
      account: checkProp(this, 'subscriptionId', props.subscriptionId, UUID),
      tenantId: checkProp(this, 'tenantId', props.tenantId, UUID),
      resourceGroup: checkProp(this, 'resourceGroup', props.resourceGroup, RESOURCE_GROUP),
      region: checkProp(this, 'region', props.region, REGION),
      issuer: checkProp(this, 'oidcIssuer', props.oidcIssuer, ISSUER),
    };
    const isOurs = props.existingIdentity === undefined;
    const clientID = checkProp(this, 'clientId', props.clientId, isOurs ? CLIENT_ID : UUID);
    if (isOurs && props.clientId === PENDING) warnOfPending(this, `terraform/ is written for "${this.name}"`);
    const identity = { ...identityOf(this, props.existingIdentity, facts.resourceGroup), clientID };
    const { controller, ...account } = azureAccount(this.name, facts, identity);

    this.useAccount({
      ...account,
      issuer: facts.issuer,
      terraform: isOurs ? (readDemand) => azureModule(controller, readDemand) : undefined,
      serviceAccountAnnotations: { 'azure.workload.identity/client-id': clientID },
      podLabels: { 'azure.workload.identity/use': 'true' },
    });
  }
}
