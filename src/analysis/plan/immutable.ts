import { groupOf, type KubeObject } from '../../base/manifest/object';

/** Fields of `forProvider` that a provider will not change in place, by kind and service. docs/plan.md lists them. */
const BY_KIND: Readonly<Record<string, string>> = {
  'AccessKey.iam.aws': 'user pgpKey',
  'Policy.iam.aws': 'path description',
  'Role.iam.aws': 'path',
  'RolePolicy.iam.aws': 'role',
  'RolePolicyAttachment.iam.aws': 'role policyArn',
  'UserPolicyAttachment.iam.aws': 'user policyArn',
  'GroupPolicyAttachment.iam.aws': 'group policyArn',
  'OpenIDConnectProvider.iam.aws': 'url',
  'Bucket.s3.aws': 'objectLockEnabled',
  'PodIdentityAssociation.eks.aws': 'clusterName namespace serviceAccount',
  'Cluster.eks.aws': 'roleArn',
  'Instance.rds.aws': 'engine username dbName storageEncrypted kmsKeyId availabilityZone snapshotIdentifier',
  'Cluster.rds.aws': 'engine masterUsername databaseName storageEncrypted kmsKeyId dbSubnetGroupName',
  'VPC.ec2.aws': 'cidrBlock',
  'Subnet.ec2.aws': 'vpcId cidrBlock availabilityZone availabilityZoneId',
  'SecurityGroup.ec2.aws': 'vpcId name description',
  'Table.dynamodb.aws': 'hashKey rangeKey',
  'ProjectIAMMember.cloudplatform.gcp': 'role member condition',
  'ServiceAccountIAMMember.cloudplatform.gcp': 'serviceAccountId role member condition',
  'Bucket.storage.gcp': 'customPlacementConfig enableObjectRetention hierarchicalNamespace',
  'BucketIAMMember.storage.gcp': 'bucket role member condition',
  'UserAssignedIdentity.managedidentity.azure': 'name',
  'FederatedIdentityCredential.managedidentity.azure': 'parentId userAssignedIdentityId',
  'RoleAssignment.authorization.azure':
    'condition conditionVersion delegatedManagedIdentityResourceId description name principalId principalType ' +
    'roleDefinitionId roleDefinitionName scope',
};

/** These say where a resource is, whatever its kind. */
const PLACES = ['region', 'location', 'zone', 'project', 'resourceGroupName'];

/** The field that `roleRef` or `roleSelector` fills in. */
const filledBy = (field: string): string => field.replace(/(?:Refs?|Selector)$/, '');

export function isPlace(field: string): boolean {
  return PLACES.includes(filledBy(field));
}

/** `path` starts below `forProvider`. */
export function isImmutable(resource: KubeObject, path: readonly (string | number)[]): boolean {
  const field = filledBy(String(path[0]));
  const service = groupOf(resource).replace(/\.(?:m\.)?(?:upbound|crossplane)\.io$/, '');
  if (service === 's3.aws' && field === 'bucket') return true;
  if (service === 'kubernetes') return /^manifest\.(?:kind|metadata\.name(?:space)?)$/.test(path.join('.'));
  return isPlace(field) || (BY_KIND[`${resource.kind}.${service}`]?.split(' ').includes(field) ?? false);
}
