import { AksCluster, EksCluster, GkeCluster } from '../../authoring';
import { InputError } from '../../base/errors';

/** A question whose answer is the cluster's prop of the same name. */
export interface Fact {
  readonly prompt: string;
  readonly placeholder: string;
}

export interface StarterCloud {
  readonly cluster: typeof EksCluster | typeof GkeCluster | typeof AksCluster;
  readonly facts: Readonly<Record<string, Fact>>;
  /** What the sample access grants. It names nothing that the user would have to make first. */
  grant(facts: Readonly<Record<string, string>>): Readonly<Record<string, string | readonly string[]>>;
  /** As code: fields of a resource that only a claim with that access composes. */
  readonly granted: string;
}

export const CLOUDS: Readonly<Record<string, StarterCloud>> = {
  aws: {
    cluster: EksCluster,
    facts: {
      accountId: { prompt: 'AWS account id', placeholder: '111122223333' },
      region: { prompt: 'Region', placeholder: 'eu-central-1' },
      oidcIssuer: {
        prompt: 'OIDC issuer (aws eks describe-cluster --query cluster.identity.oidc.issuer)',
        placeholder: 'https://oidc.eks.eu-central-1.amazonaws.com/id/0123456789ABCDEF0123456789ABCDEF',
      },
    },
    grant: () => ({ actions: ['cloudwatch:PutMetricData'], resources: ['*'] }),
    granted: '{ spec: { forProvider: { policy: /cloudwatch:PutMetricData/ } } }',
  },
  gcp: {
    cluster: GkeCluster,
    facts: {
      projectId: { prompt: 'Project id', placeholder: 'example-project' },
      region: { prompt: 'Region', placeholder: 'europe-west4' },
    },
    grant: () => ({ role: 'roles/monitoring.metricWriter' }),
    granted: "{ spec: { forProvider: { role: 'roles/monitoring.metricWriter' } } }",
  },
  azure: {
    cluster: AksCluster,
    facts: {
      subscriptionId: { prompt: 'Subscription id', placeholder: '11111111-1111-1111-1111-111111111111' },
      tenantId: { prompt: 'Microsoft Entra tenant id', placeholder: '22222222-2222-2222-2222-222222222222' },
      resourceGroup: { prompt: 'Resource group', placeholder: 'example-group' },
      region: { prompt: 'Location', placeholder: 'westeurope' },
      oidcIssuer: {
        prompt: 'OIDC issuer (az aks show --query oidcIssuerProfile.issuerUrl)',
        placeholder: 'https://westeurope.oic.prod-aks.azure.com/tenant/cluster/',
      },
      clientId: {
        prompt: "Client id of the controller's identity, an output of the Terraform module that synth writes",
        placeholder: '33333333-3333-3333-3333-333333333333',
      },
    },
    grant: ({ subscriptionId, resourceGroup }) => ({
      role: 'Monitoring Metrics Publisher',
      scope: `/subscriptions/${subscriptionId}/resourceGroups/${resourceGroup}`,
    }),
    granted: "{ spec: { forProvider: { roleDefinitionName: 'Monitoring Metrics Publisher' } } }",
  },
};

export function cloudNamed(name: string): StarterCloud {
  const cloud = Object.hasOwn(CLOUDS, name) ? CLOUDS[name] : undefined;
  if (cloud) return cloud;
  throw new InputError(`There is no cloud ${JSON.stringify(name)}. Use one of: ${Object.keys(CLOUDS).join(', ')}.`);
}
