import { ClusterProviderConfig, type ClusterProviderConfigSpec } from '../../../../imports/aws.m.upbound.io';
import { addFinding } from '../../../synth/construct-findings';
import { CloudAccount } from '../../accounts/cloud-account';
import type { Cluster } from '../../platform/cluster';
import { checkProp } from '../../resource/props';
import type { Attributes } from '../../terraform/hcl';
import type { Account } from '../cloud';
import { controllerName, providerWorkload } from '../controller-name';
import { TOKEN_FILE } from '../sign-in';
import { aws } from './cloud';
import { ACCOUNT_ID, awsAccount, iamIn, partitionOf, REGION } from './identity';
import { awsModule, furtherEntry, STS_AUDIENCE } from './terraform';

export interface AwsAccountProps {
  /** Twelve digits, as a string. */
  readonly accountId: string;

  /**
   * The region that compositions read as `scope.cluster.region`.
   *
   * @default - that of an EKS cluster; any other cluster must give one
   */
  readonly region?: string;
}

interface SignIn extends Pick<Account, 'asksOfHome' | 'tokenAudience'> {
  readonly spec: ClusterProviderConfigSpec;
  /** Absent where the role trusts the cluster's tokens. */
  readonly trust?: Attributes;
}

function byRoleChain({ facts, principal, credentials }: Account, roleARN: string): SignIn {
  // Pod Identity's session tags are transitive, so they are passed on to each role of the chain.
  const actions = credentials === 'PodIdentity' ? ['sts:AssumeRole', 'sts:TagSession'] : ['sts:AssumeRole'];
  return {
    spec: { credentials: { source: credentials as 'IRSA' | 'PodIdentity' }, assumeRoleChain: [{ roleARN }] },
    asksOfHome: { aws: { controller: [{ actions, resources: [roleARN] }] } },
    // IAM refuses a role as the principal until it exists, and forgets it if it is made anew.
    trust: {
      Effect: 'Allow',
      Action: actions,
      Principal: { AWS: `${iamIn(facts.account, facts.region)}:root` },
      Condition: { ArnEquals: { 'aws:PrincipalArn': principal } },
    },
  };
}

function byWebIdentity(roleARN: string): SignIn {
  const tokenConfig = { source: 'Filesystem', fs: { path: TOKEN_FILE } } as const;
  return {
    spec: { credentials: { source: 'WebIdentity', webIdentity: { roleARN, tokenConfig } } },
    tokenAudience: STS_AUDIENCE,
  };
}

/** A further AWS account. An EKS cluster reaches it by role chaining, and any other by web identity. */
export class AwsAccount extends CloudAccount {
  constructor(cluster: Cluster, id: string, props: AwsAccountProps) {
    super(cluster, id, props, ['accountId', 'region']);
    this.useAccount((home) => {
      const isOnAws = home.cloud === aws;
      const account = checkProp(this, 'accountId', props.accountId, { ...ACCOUNT_ID, example: '444455556666' });
      const region = checkProp(this, 'region', props.region ?? (isOnAws ? home.facts.region : undefined), REGION);
      if (isOnAws) this.checkPartition(home.facts.region, region);

      const roleName = controllerName(cluster.name, 64);
      const boundaryName = `${roleName}-boundary`;
      const iam = iamIn(account, region);
      const roleArn = `${iam}:role/${roleName}`;
      const place = {
        account,
        region,
        issuer: this.issuerOf(home),
        permissionsBoundary: `${iam}:policy/${boundaryName}`,
      };
      const common = awsAccount(cluster.name, place, roleName);
      const workload = providerWorkload(cluster.name, 'aws');
      const controller = {
        owner: this,
        cluster: cluster.name,
        facts: common.facts,
        workload,
        roleName,
        roleArn,
        boundaryName,
      };
      const { spec, trust, ...signIn } = isOnAws ? byRoleChain(home, roleArn) : byWebIdentity(roleArn);
      return {
        ...common,
        ...signIn,
        workload,
        terraform: (readDemand) => awsModule(controller, furtherEntry(controller, this.name, trust), readDemand),
        addConfig: (scope, name) => new ClusterProviderConfig(scope, name, { spec }),
      };
    });
  }

  private checkPartition(home: string, region: string): void {
    if (partitionOf(home) === partitionOf(region)) return;
    addFinding(this, {
      rule: 'props/invalid',
      field: 'region',
      message: `${region} is in the partition ${partitionOf(region)}, and no role there can be assumed from ${partitionOf(home)}.`,
      fix: 'Provision into it from a cluster in that partition.',
    });
  }
}
