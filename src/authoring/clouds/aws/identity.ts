import type { Construct } from 'constructs';
import { Role } from '../../../../imports/iam.aws.m.upbound.io';
import { matching } from '../../resource/props';
import type { Account } from '../cloud';
import { mintedPrefix } from '../controller-name';
import { aws, type AwsFacts } from './cloud';

export const ACCOUNT_ID = matching(/^\d{12}$/, 'a string of 12 digits', '111122223333');
export const REGION = matching(/^[a-z]{2,4}(?:-[a-z]+)+-\d$/, 'an AWS region', 'eu-central-1');

export function partitionOf(region: string): string {
  if (region.startsWith('cn-')) return 'aws-cn';
  return region.startsWith('us-gov-') ? 'aws-us-gov' : 'aws';
}

/** The start of the account's ARNs in IAM. */
export function iamIn(account: string, region: string): string {
  return `arn:${partitionOf(region)}:iam::${account}`;
}

export interface AwsPlace {
  readonly account: string;
  readonly region: string;
  readonly issuer: string;
  readonly permissionsBoundary: string;
}

/** What a cluster has in an account, however it signs in there. */
export function awsAccount(
  cluster: string,
  place: AwsPlace,
  roleName: string,
): Pick<Account, 'cloud' | 'exclusive' | 'addProbe'> & { readonly facts: AwsFacts } {
  const { account, region, issuer } = place;
  const oidcProvider = issuer.slice('https://'.length);
  const facts: AwsFacts = {
    ...place,
    partition: partitionOf(region),
    oidcProvider,
    oidcProviderArn: `${iamIn(account, region)}:oidc-provider/${oidcProvider}`,
    namePrefix: `xp-${mintedPrefix(cluster)}`,
  };
  return {
    cloud: aws,
    facts,
    exclusive: [
      `the IAM role ${roleName.toLowerCase()} in the account ${account}`,
      `the prefix ${facts.namePrefix} in the account ${account}`,
    ],
    addProbe: (scope: Construct, id, metadata) =>
      new Role(scope, id, { metadata, lifecycle: 'observe', externalName: roleName, forProvider: {} }),
  };
}
