import type { Construct } from 'constructs';
import { ClusterProviderConfig } from '../../../../imports/aws.m.upbound.io';
import { Cluster, type ClusterProps } from '../../platform/cluster';
import { checkOptionalProp, checkProp, matching, oneOf } from '../../resource/props';
import { controllerName, providerWorkload } from '../controller-name';
import { checkGroup } from '../read-needs';
import { issuerUrl } from '../sign-in';
import { ACCOUNT_ID, awsAccount, iamIn, REGION } from './identity';
import { awsModule, ownEntry } from './terraform';

export interface EksClusterProps extends ClusterProps {
  /** Twelve digits, as a string. */
  readonly accountId: string;
  readonly region: string;
  /** From `aws eks describe-cluster --query cluster.identity.oidc.issuer`. */
  readonly oidcIssuer: string;

  /**
   * How the providers get their role. `PodIdentity` needs the EKS Pod Identity Agent add-on.
   *
   * @default 'IRSA'
   */
  readonly credentials?: 'IRSA' | 'PodIdentity';

  /**
   * The cluster's name in EKS, for Pod Identity.
   *
   * @default - the id
   */
  readonly eksName?: string;

  /**
   * A role that the controller already has in this account, and the boundary for the roles and users that it mints.
   *
   * @default - synth writes a Terraform module that makes both
   */
  readonly existingIdentity?: { readonly roleArn: string; readonly permissionsBoundary: string };
}

const ISSUER = issuerUrl('https://oidc.eks.eu-central-1.amazonaws.com/id/0123456789ABCDEF0123456789ABCDEF');
const EKS_NAME = matching(/^[0-9A-Za-z][\w-]{0,99}$/, "the cluster's name in EKS", 'prod-eu-1');
const PROPS = ['accountId', 'region', 'oidcIssuer', 'credentials', 'eksName', 'existingIdentity'];

/** `iam` is the start of the account's ARNs. */
function existingIdentity(cluster: Cluster, given: unknown, iam: string): EksClusterProps['existingIdentity'] {
  const fields = checkGroup(cluster, 'existingIdentity', given, ['roleArn', 'permissionsBoundary']);
  if (!fields) return undefined;
  const arn = (field: string, type: string, owner: string): string => {
    const pattern = new RegExp(`^${owner}:${type}/(?:[\\w+=,.@-]+/)*[\\w+=,.@-]+$`);
    const expected = matching(
      pattern,
      `the ARN of a ${type} in the cluster's account`,
      `${iam}:${type}/${cluster.name}`,
    );
    return checkProp(cluster, `existingIdentity.${field}`, fields[field], expected);
  };
  return {
    roleArn: arn('roleArn', 'role', iam),
    permissionsBoundary: arn('permissionsBoundary', 'policy', iam.replace(/\d+$/, '(?:$&|aws)')),
  };
}

/** An EKS cluster, whose providers reach its account through IRSA or Pod Identity. */
export class EksCluster extends Cluster {
  constructor(scope: Construct, id: string, props: EksClusterProps) {
    super(scope, id, props, PROPS);
    const account = checkProp(this, 'accountId', props.accountId, ACCOUNT_ID);
    const region = checkProp(this, 'region', props.region, REGION);
    const issuer = checkProp(this, 'oidcIssuer', props.oidcIssuer, ISSUER);
    const source = checkProp(this, 'credentials', props.credentials ?? 'IRSA', oneOf(['IRSA', 'PodIdentity']));
    const eksName = checkOptionalProp(this, 'eksName', props.eksName, EKS_NAME) ?? this.name;

    const iam = iamIn(account, region);
    const existing = existingIdentity(this, props.existingIdentity, iam);
    const roleArn = existing?.roleArn ?? `${iam}:role/${controllerName(this.name, 64)}`;
    const roleName = roleArn.slice(roleArn.lastIndexOf('/') + 1);
    const boundaryName = `${roleName}-boundary`;
    const workload = providerWorkload(this.name, 'aws');
    const permissionsBoundary = existing?.permissionsBoundary ?? `${iam}:policy/${boundaryName}`;
    const common = awsAccount(this.name, { account, region, issuer, permissionsBoundary }, roleName);
    const controller = {
      owner: this,
      cluster: this.name,
      facts: common.facts,
      workload,
      roleName,
      roleArn,
      boundaryName,
    };

    this.useAccount({
      ...common,
      workload,
      issuer,
      principal: roleArn,
      credentials: source,
      terraform: existing
        ? undefined
        : (readDemand) => awsModule(controller, ownEntry(controller, source, eksName), readDemand),
      serviceAccountAnnotations: source === 'IRSA' ? { 'eks.amazonaws.com/role-arn': roleArn } : undefined,
      addConfig: (chart, name) => new ClusterProviderConfig(chart, name, { spec: { credentials: { source } } }),
    });
  }
}
