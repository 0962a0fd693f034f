import type { IConstruct } from 'constructs';
import { addFinding } from '../../../synth/construct-findings';
import { type Attributes, block, type Block, call, code, commented, type Value } from '../../terraform/hcl';
import { expecting, TAGS_VARIABLE, tagsOf, type TerraformModule } from '../../terraform/module';
import type { Workload } from '../controller-name';
import type { DemandReader } from '../demand';
import type { AwsFacts } from './cloud';
import { AWS_NEEDS, boundaryPolicy, controllerPolicy, policyOf } from './policies';

export interface AwsController {
  /** Where mistakes are reported. */
  readonly owner: IConstruct;
  readonly cluster: string;
  readonly facts: AwsFacts;
  readonly workload: Workload;
  readonly roleName: string;
  readonly roleArn: string;
  readonly boundaryName: string;
}

/** How the providers come to have the role. */
export interface Entry {
  readonly trust: Attributes;
  readonly link: Block;
  readonly variables?: TerraformModule['variables'];
  /** The subject of "… is in the account". */
  readonly subject: string;
}

export const STS_AUDIENCE = 'sts.amazonaws.com';

/** IAM's limits in characters, which cannot be raised: a role's inline policies, and a managed policy. */
const LIMITS = { controller: 10_240, grants: 6_144 };

function encoded({ owner }: AwsController, part: keyof typeof LIMITS, policy: Attributes): Value {
  const size = JSON.stringify(policy).length;
  if (size > LIMITS[part]) {
    addFinding(owner, {
      rule: 'identity/policy-too-large',
      message: `The ${part === 'grants' ? 'permissions boundary' : "controller's policy"} has ${size} characters, and IAM takes at most ${LIMITS[part]}.`,
      fix:
        part === 'grants'
          ? 'Cover several resources with one ARN that ends in `*`.'
          : 'Let the platform name more of the resources, or cover several with one ARN that ends in `*`.',
    });
  }
  return call('jsonencode', policy);
}

function trustingTokens({ facts, workload }: AwsController, provider: Value): Attributes {
  return {
    Effect: 'Allow',
    Action: 'sts:AssumeRoleWithWebIdentity',
    Principal: { Federated: provider },
    Condition: {
      StringEquals: { [`${facts.oidcProvider}:aud`]: STS_AUDIENCE, [`${facts.oidcProvider}:sub`]: workload.subject },
    },
  };
}

function trustingPods({ facts, workload }: AwsController, eksName: string): Attributes {
  return {
    Effect: 'Allow',
    Action: ['sts:AssumeRole', 'sts:TagSession'],
    Principal: { Service: 'pods.eks.amazonaws.com' },
    // Without these, anyone who can make an association could hand the role to a pod of theirs.
    Condition: {
      StringEquals: {
        'aws:RequestTag/eks-cluster-arn': `arn:${facts.partition}:eks:${facts.region}:${facts.account}:cluster/${eksName}`,
        'aws:RequestTag/kubernetes-namespace': workload.namespace,
        'aws:RequestTag/kubernetes-service-account': workload.name,
      },
    },
  };
}

/** In the account that the EKS cluster is in. */
export function ownEntry(controller: AwsController, source: 'IRSA' | 'PodIdentity', eksName: string): Entry {
  const { cluster, facts, workload } = controller;
  const subject = `The cluster ${cluster}`;
  if (source === 'IRSA') {
    const link = commented(
      'IAM would accept a trust policy for an OIDC provider that does not exist.',
      block(['data', 'aws_iam_openid_connect_provider', 'cluster'], { arn: facts.oidcProviderArn }),
    );
    return {
      subject,
      link,
      trust: trustingTokens(controller, code('data.aws_iam_openid_connect_provider.cluster.arn')),
    };
  }
  const link = block(['resource', 'aws_eks_pod_identity_association', 'controller'], {
    region: facts.region,
    cluster_name: eksName,
    namespace: workload.namespace,
    service_account: workload.name,
    role_arn: code('aws_iam_role.controller.arn'),
    tags: tagsOf(cluster),
  });
  return { subject, link, trust: trustingPods(controller, eksName) };
}

/** In any other account. Without `trust`, the role trusts the cluster's tokens. */
export function furtherEntry(controller: AwsController, name: string, trust?: Attributes): Entry {
  const { cluster, facts } = controller;
  const provider = block(['resource', 'aws_iam_openid_connect_provider', 'cluster'], {
    count: code('var.create_oidc_provider ? 1 : 0'),
    url: facts.issuer,
    client_id_list: [STS_AUDIENCE],
    tags: tagsOf(cluster),
  });
  const description = "Set it to false if the account already has an OIDC provider for the cluster's issuer.";
  return {
    subject: `What the cluster ${cluster} calls ${name}`,
    link: commented(
      "A role can trust the cluster's ServiceAccounts only through a provider in its own account.",
      provider,
    ),
    variables: { create_oidc_provider: { description, type: code('bool'), default: true } },
    trust: trust ?? trustingTokens(controller, facts.oidcProviderArn),
  };
}

export function awsModule(controller: AwsController, entry: Entry, readDemand: DemandReader): TerraformModule {
  const { cluster, facts, roleName, roleArn, boundaryName } = controller;
  const demand = readDemand(AWS_NEEDS);
  const tags = tagsOf(cluster);
  const inAccount = expecting(
    'data.aws_caller_identity.current.account_id',
    facts.account,
    `${entry.subject} is in the account ${facts.account}. Give this module an aws provider for that account.`,
  );
  const role = {
    name: roleName,
    description: `The Crossplane providers of the cluster ${cluster}`,
    permissions_boundary: code('var.controller_permissions_boundary'),
    assume_role_policy: call('jsonencode', policyOf([entry.trust])),
    tags,
  };
  const boundary = {
    name: boundaryName,
    description: `The most that a role or user minted by the cluster ${cluster} may do`,
    policy: encoded(controller, 'grants', boundaryPolicy(demand, facts, roleArn)),
    tags,
  };
  return {
    provider: { name: 'aws', version: '~> 6.46' },
    variables: {
      controller_permissions_boundary: {
        description: "The ARN of a boundary for the controller's own role, if your organisation demands one.",
        type: code('string'),
        default: code('null'),
      },
      ...entry.variables,
      tags: TAGS_VARIABLE,
    },
    blocks: [
      block(['data', 'aws_caller_identity', 'current']),
      entry.link,
      block(['resource', 'aws_iam_role', 'controller'], role, inAccount),
      block(['resource', 'aws_iam_role_policy', 'controller'], {
        name: 'crossplane',
        role: code('aws_iam_role.controller.name'),
        policy: encoded(controller, 'controller', controllerPolicy(demand, facts, roleArn)),
      }),
      block(['resource', 'aws_iam_policy', 'boundary'], boundary, inAccount),
    ],
    outputs: {
      role_arn: { description: "The controller's role.", value: code('aws_iam_role.controller.arn') },
      role_name: { description: "The name of the controller's role.", value: code('aws_iam_role.controller.name') },
      permissions_boundary_arn: {
        description: 'The boundary on every role and user that the controller mints.',
        value: code('aws_iam_policy.boundary.arn'),
      },
      name_prefix: { description: 'The start of every name that the controller mints.', value: facts.namePrefix },
    },
  };
}
