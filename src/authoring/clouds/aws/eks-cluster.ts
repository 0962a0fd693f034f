import type { Construct } from 'constructs';
import { ClusterProviderConfig } from '../../../../imports/aws.m.upbound.io';
import { Role } from '../../../../imports/iam.aws.m.upbound.io';
import { shorten } from '../../../base/names';
import { Cluster, type ClusterProps } from '../../platform/cluster';
import { checkProp, matching } from '../../resource/props';
import { controllerName } from '../controller-name';
import { aws, type AwsFacts } from './cloud';

export interface EksClusterProps extends ClusterProps {
  /** Twelve digits, as a string. */
  readonly accountId: string;
  readonly region: string;
  /** From `aws eks describe-cluster --query cluster.identity.oidc.issuer`. */
  readonly oidcIssuer: string;
}

const ACCOUNT_ID = matching(/^\d{12}$/, 'a string of 12 digits', '111122223333');
const REGION = matching(/^[a-z]{2,4}(?:-[a-z]+)+-\d$/, 'an AWS region', 'eu-central-1');
const ISSUER = matching(
  /^https:\/\/[a-z0-9.-]+(?:\/[\w.-]+)*$/,
  "the cluster's OIDC issuer URL, with no slash at the end",
  'https://oidc.eks.eu-central-1.amazonaws.com/id/0123456789ABCDEF0123456789ABCDEF',
);

function partitionOf(region: string): string {
  if (region.startsWith('cn-')) return 'aws-cn';
  return region.startsWith('us-gov-') ? 'aws-us-gov' : 'aws';
}

/** An EKS cluster, whose providers reach its account through IRSA. */
export class EksCluster extends Cluster {
  constructor(scope: Construct, id: string, props: EksClusterProps) {
    super(scope, id, props, ['accountId', 'region', 'oidcIssuer']);
    const account = checkProp(this, 'accountId', props.accountId, ACCOUNT_ID);
    const region = checkProp(this, 'region', props.region, REGION);
    const issuer = checkProp(this, 'oidcIssuer', props.oidcIssuer, ISSUER);

    const partition = partitionOf(region);
    const iam = `arn:${partition}:iam::${account}`;
    const oidcProvider = issuer.slice('https://'.length);
    const roleName = controllerName(this.name, 64);
    const facts: AwsFacts = {
      account,
      region,
      partition,
      issuer,
      oidcProvider,
      oidcProviderArn: `${iam}:oidc-provider/${oidcProvider}`,
      // No cluster's name holds two dashes, so no prefix is the start of another.
      namePrefix: `xp-${shorten(this.name, 24)}--`,
      permissionsBoundary: `${iam}:policy/${roleName}-boundary`,
    };

    this.account = {
      cloud: aws,
      facts,
      serviceAccountAnnotations: { 'eks.amazonaws.com/role-arn': `${iam}:role/${roleName}` },
      addConfig: (chart, name) => new ClusterProviderConfig(chart, name, { spec: { credentials: { source: 'IRSA' } } }),
      addProbe: (chart, probeId, metadata) =>
        new Role(chart, probeId, { metadata, lifecycle: 'observe', externalName: roleName, forProvider: {} }),
    };
  }
}
