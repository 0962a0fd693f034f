import type { Verb } from '../demand';

export type ResourceType = 'role' | 'user' | 'policy' | 'bucket';

/** The calls that the provider makes for a kind. Each list is separated by spaces. */
export interface AwsKind extends Partial<Record<Verb, string>> {
  /** What the calls act on. */
  readonly on: ResourceType;
  /** The field that names that resource, if it is not this one. */
  readonly parent?: string;
  /** Whether it gives access to a role or a user. */
  readonly gives?: boolean;
}

const ofRole = { on: 'role', parent: 'role', gives: true } as const;
const ofUser = { on: 'user', parent: 'user' } as const;

/** S3 has no action to delete most settings: that takes the one that puts them. */
function bucketSetting(name: string, remove = `Put${name}`): AwsKind {
  return { on: 'bucket', parent: 'bucket', read: `Get${name}`, write: `Put${name}`, delete: remove };
}

export const AWS_KINDS: Readonly<Record<string, AwsKind>> = {
  'Role.iam': {
    on: 'role',
    read: 'GetRole GetRolePolicy ListAttachedRolePolicies ListRolePolicies ListRoleTags',
    write:
      'CreateRole UpdateRole UpdateRoleDescription UpdateAssumeRolePolicy TagRole UntagRole ' +
      'PutRolePermissionsBoundary PutRolePolicy DeleteRolePolicy AttachRolePolicy DetachRolePolicy',
    delete: 'DeleteRole ListInstanceProfilesForRole',
  },
  'RolePolicy.iam': { ...ofRole, read: 'GetRolePolicy', write: 'PutRolePolicy', delete: 'DeleteRolePolicy' },
  'RolePolicyAttachment.iam': {
    ...ofRole,
    read: 'ListAttachedRolePolicies',
    write: 'AttachRolePolicy',
    delete: 'DetachRolePolicy',
  },
  'User.iam': {
    on: 'user',
    read: 'GetUser ListUserTags',
    write: 'CreateUser TagUser UntagUser PutUserPermissionsBoundary',
    delete: 'DeleteUser ListGroupsForUser',
  },
  'UserPolicyAttachment.iam': {
    ...ofUser,
    gives: true,
    read: 'ListAttachedUserPolicies',
    write: 'AttachUserPolicy',
    delete: 'DetachUserPolicy',
  },
  'AccessKey.iam': {
    ...ofUser,
    read: 'ListAccessKeys',
    write: 'CreateAccessKey UpdateAccessKey',
    delete: 'DeleteAccessKey',
  },
  'Policy.iam': {
    on: 'policy',
    read: 'GetPolicy GetPolicyVersion ListPolicyTags',
    write: 'CreatePolicy CreatePolicyVersion DeletePolicyVersion ListPolicyVersions TagPolicy UntagPolicy',
    delete: 'DeletePolicy DeletePolicyVersion ListPolicyVersions',
  },
  'Bucket.s3': {
    on: 'bucket',
    // Every poll reads all of these, whether or not they are set.
    read:
      'ListBucket ListTagsForResource GetBucketPolicy GetBucketAcl GetBucketCORS GetBucketWebsite ' +
      'GetBucketVersioning GetBucketRequestPayment GetBucketLogging GetBucketObjectLockConfiguration ' +
      'GetBucketTagging GetAccelerateConfiguration GetLifecycleConfiguration GetReplicationConfiguration ' +
      'GetEncryptionConfiguration',
    write: 'CreateBucket PutBucketTagging TagResource UntagResource',
    delete: 'DeleteBucket',
  },
  'BucketCorsConfiguration.s3': bucketSetting('BucketCORS'),
  'BucketLifecycleConfiguration.s3': bucketSetting('LifecycleConfiguration'),
  'BucketLogging.s3': bucketSetting('BucketLogging'),
  'BucketOwnershipControls.s3': bucketSetting('BucketOwnershipControls'),
  'BucketPolicy.s3': bucketSetting('BucketPolicy', 'DeleteBucketPolicy'),
  'BucketPublicAccessBlock.s3': bucketSetting('BucketPublicAccessBlock'),
  'BucketServerSideEncryptionConfiguration.s3': bucketSetting('EncryptionConfiguration'),
  'BucketVersioning.s3': bucketSetting('BucketVersioning'),
  'BucketWebsiteConfiguration.s3': {
    ...bucketSetting('BucketWebsite', 'DeleteBucketWebsite'),
    // The site's endpoint is made from the bucket's region.
    read: 'GetBucketWebsite GetBucketLocation',
  },
};

/** What makes a role or a user, or decides what it may do or who may be it. IAM tells each of these the boundary. */
export const BOUNDED_ACTIONS = [
  'iam:AttachRolePolicy',
  'iam:AttachUserPolicy',
  'iam:CreateRole',
  'iam:CreateUser',
  'iam:DeleteRolePolicy',
  'iam:DeleteUserPolicy',
  'iam:DetachRolePolicy',
  'iam:DetachUserPolicy',
  'iam:PutRolePermissionsBoundary',
  'iam:PutRolePolicy',
  'iam:PutUserPermissionsBoundary',
  'iam:PutUserPolicy',
  'iam:UpdateAssumeRolePolicy',
];
