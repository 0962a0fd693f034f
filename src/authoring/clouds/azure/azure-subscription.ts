import { CloudAccount } from '../../accounts/cloud-account';
import type { Cluster } from '../../platform/cluster';
import { checkProp } from '../../resource/props';
import { controllerName } from '../controller-name';
import { TOKEN_FILE } from '../sign-in';
import { azure, type AzureFacts } from './cloud';
import { azureAccount, CLIENT_ID, PENDING, REGION, RESOURCE_GROUP, UUID, warnOfPending } from './identity';
import { azureModule, TOKEN_AUDIENCE } from './terraform';

export interface AzureSubscriptionProps {
  readonly subscriptionId: string;
  /** The resource group that holds the controller's identity in this subscription, and those that it mints. */
  readonly resourceGroup: string;
  /**
   * The client id that Azure gave that identity. At first, write `'pending'`: synth then writes only the subscription's
   * Terraform module, whose output `client_id` goes here.
   */
  readonly clientId: string;

  /**
   * The Microsoft Entra tenant.
   *
   * @default - that of an AKS cluster; any other cluster must give one
   */
  readonly tenantId?: string;

  /**
   * The location that compositions read as `scope.cluster.region`.
   *
   * @default - that of an AKS cluster; any other cluster must give one
   */
  readonly region?: string;
}

/** A further Azure subscription, with a managed identity of its own that trusts the cluster's tokens. */
export class AzureSubscription extends CloudAccount {
  constructor(cluster: Cluster, id: string, props: AzureSubscriptionProps) {
    super(cluster, id, props, ['subscriptionId', 'resourceGroup', 'clientId', 'tenantId', 'region']);
    this.useAccount((home) => {
      const own = home.cloud === azure ? (home.facts as AzureFacts) : undefined;
      const facts: AzureFacts = {
        account: checkProp(this, 'subscriptionId', props.subscriptionId, UUID),
        tenantId: checkProp(this, 'tenantId', props.tenantId ?? own?.tenantId, UUID),
        resourceGroup: checkProp(this, 'resourceGroup', props.resourceGroup, RESOURCE_GROUP),
        region: checkProp(this, 'region', props.region ?? own?.region, REGION),
        issuer: this.issuerOf(home),
      };
      if (props.clientId === PENDING)
        warnOfPending(this, `terraform/accounts/${this.name}/ is written for "${this.name}"`);
      const { controller, ...account } = azureAccount(cluster.name, facts, {
        name: controllerName(cluster.name, 128),
        group: facts.resourceGroup,
        clientID: checkProp(this, 'clientId', props.clientId, CLIENT_ID),
        oidcTokenFilePath: own ? undefined : TOKEN_FILE,
      });
      return {
        ...account,
        tokenAudience: own ? undefined : TOKEN_AUDIENCE,
        terraform: (readDemand) => azureModule({ ...controller, further: this.name }, readDemand),
      };
    });
  }
}
