import type { IConstruct } from 'constructs';
import { addFinding } from '../../../synth/construct-findings';
import { type Attributes, block, type Block, call, code, commented, type Value } from '../../terraform/hcl';
import { expecting, TAGS_VARIABLE, tagsOf, type TerraformModule } from '../../terraform/module';
import type { Workload } from '../controller-name';
import type { DemandReader } from '../demand';
import type { AwsFacts } from './cloud';
import { AWS_NEEDS, boundaryPolicy, controllerPolicy, policyOf } from './policies';

export interface AwsController {
  readonly cluster: IConstruct & { readonly name: string };
  readonly facts: AwsFacts;
  readonly workload: Workload;
  readonly roleName: string;
  readonly roleArn: string;
  readonly boundaryName: string;
  readonly source: 'IRSA' | 'PodIdentity';
  readonly eksName: string;
}

/** IAM's limits in characters, which cannot be raised: a role's inline policies, and a managed policy. */
const LIMITS = { controller: 10_240, grants: 6_144 };

function encoded({ cluster }: AwsController, part: keyof typeof LIMITS, policy: Attributes): Value {
  const size = JSON.stringify(policy).length;
  if (size > LIMITS[part]) {
    addFinding(cluster, {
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

function trustOf({ facts, workload, source, eksName }: AwsController): Attributes {
  if (source === 'IRSA') {
    return {
      Effect: 'Allow',
      Action: 'sts:AssumeRoleWithWebIdentity',
      Principal: { Federated: code('data.aws_iam_openid_connect_provider.cluster.arn') },
      Condition: {
        StringEquals: {
          [`${facts.oidcProvider}:aud`]: 'sts.amazonaws.com',
          [`${facts.oidcProvider}:sub`]: workload.subject,
        },
      },
    };
  }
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

function linkToCluster({ cluster, facts, workload, source, eksName }: AwsController): Block {
  if (source === 'IRSA') {
    return commented(
      'IAM would accept a trust policy for an OIDC provider that does not exist.',
      block(['data', 'aws_iam_openid_connect_provider', 'cluster'], { arn: facts.oidcProviderArn }),
    );
  }
  return block(['resource', 'aws_eks_pod_identity_association', 'controller'], {
    region: facts.region,
    cluster_name: eksName,
    namespace: workload.namespace,
    service_account: workload.name,
    role_arn: code('aws_iam_role.controller.arn'),
    tags: tagsOf(cluster.name),
  });
}

export function awsModule(controller: AwsController, readDemand: DemandReader): TerraformModule {
  const { cluster, facts, roleName, roleArn, boundaryName } = controller;
  const demand = readDemand(AWS_NEEDS);
  const tags = tagsOf(cluster.name);
  const inAccount = expecting(
    'data.aws_caller_identity.current.account_id',
    facts.account,
    `The cluster ${cluster.name} is in the account ${facts.account}. Give this module an aws provider for that account.`,
  );
  const role = {
    name: roleName,
    description: `The Crossplane providers of the cluster ${cluster.name}`,
    permissions_boundary: code('var.controller_permissions_boundary'),
    assume_role_policy: call('jsonencode', policyOf([trustOf(controller)])),
    tags,
  };
  const boundary = {
    name: boundaryName,
    description: `The most that a role or user minted by the cluster ${cluster.name} may do`,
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
      tags: TAGS_VARIABLE,
    },
    blocks: [
      block(['data', 'aws_caller_identity', 'current']),
      linkToCluster(controller),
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
