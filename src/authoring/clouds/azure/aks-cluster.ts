import type { Construct } from 'constructs';
import { ClusterProviderConfig } from '../../../../imports/azure.m.upbound.io';
import { UserAssignedIdentity } from '../../../../imports/managedidentity.azure.m.upbound.io';
import { addFinding } from '../../../synth/construct-findings';
import { Cluster, type ClusterProps } from '../../platform/cluster';
import { checkOptionalProp, checkProp, type Expectation, matching } from '../../resource/props';
import { controllerName, providerWorkload } from '../controller-name';
import { checkGroup } from '../read-needs';
import { groupId, identityId } from './access';
import { azure, type AzureFacts } from './cloud';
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
const IDENTITY_NAME = matching(/^[A-Za-z0-9][\w-]{2,127}$/, "a managed identity's name", 'crossplane');
const PENDING = 'pending';
const CLIENT_ID: Expectation<string> = {
  accepts: (value) => value === PENDING || UUID.accepts(value),
  description: "the output client_id of the cluster's Terraform module or, until that is applied, a word that says so",
  example: PENDING,
};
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

function warnOfPending(cluster: Cluster): void {
  addFinding(cluster, {
    rule: 'identity/pending',
    severity: 'warning',
    field: 'clientId',
    message: `Azure has yet to assign the client id, so only terraform/ is written for "${cluster.name}".`,
    fix: 'Apply that module, set clientId to its output client_id, and run synth again.',
  });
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
    const isPending = clientID === PENDING;
    if (isPending && props.clientId === PENDING) warnOfPending(this);

    const { name: identity, group } = identityOf(this, props.existingIdentity, facts.resourceGroup);
    const resourceId = identityId(groupId(facts, group), identity);
    const workload = providerWorkload(this.name, 'azure');
    const clientId = isPending ? undefined : clientID.toLowerCase();
    const controller = { cluster: this.name, facts, workload, name: identity, id: resourceId, clientId };

    this.useAccount({
      cloud: azure,
      facts,
      workload,
      exclusive: [`the identity ${resourceId.toLowerCase()}`, ...(clientId ? [`the client id ${clientId}`] : [])],
      isPending,
      terraform: isOurs ? (readDemand) => azureModule(controller, readDemand) : undefined,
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
          externalName: resourceId,
          forProvider: { name: identity, resourceGroupName: group },
        }),
    });
  }
}
