import { groupOf } from '../manifest/object';
import { oncePerType } from '../memo';

export const EXTERNAL_NAME = 'crossplane.io/external-name';

export type CloudName = 'aws' | 'azure' | 'gcp';

/** `retain`: the cloud resource outlives the object. `observe`: it is only read. */
export type Lifecycle = 'manage' | 'retain' | 'observe';

export const MANAGEMENT_POLICIES: Readonly<Record<Lifecycle, readonly string[]>> = {
  manage: ['*'],
  retain: ['Observe', 'Create', 'Update', 'LateInitialize'],
  observe: ['Observe'],
};

const PROVIDER_OWN_KINDS = new Set(['ClusterProviderConfig', 'ProviderConfig', 'ProviderConfigUsage', 'StoreConfig']);

/** Whether a kind configures a provider, where its neighbours in the group stand for cloud resources. */
export function isProviderOwnKind(kind: string): boolean {
  return PROVIDER_OWN_KINDS.has(kind);
}

export function cloudOfGroup(group: string): CloudName | undefined {
  return /(?:^|\.)(aws|azure|gcp)\.(?:m\.)?upbound\.io$/.exec(group)?.[1] as CloudName | undefined;
}

/** The rules for a cloud name that the author of a resource chooses. */
export interface CloudNaming {
  readonly maxLength: number;
  readonly pattern: RegExp;
  readonly uniqueIn: 'account' | 'region' | 'parent' | 'world';
  /** The field of `forProvider` that takes the name. Without one, it is the external name. */
  readonly field?: string;
  /** For a name that is unique in a parent: the field of `forProvider` that names the parent. */
  readonly parent?: string;
  readonly ignoresCase?: boolean;
}

export interface ManagedFacts {
  /** `holds`: deleting it loses data. `setting`: it configures a store of data, and is kept with it. */
  readonly data?: 'holds' | 'setting';
  /** Absent where the cloud assigns the name, or we do not know the rules. */
  readonly naming?: CloudNaming;
  /** Whether the cloud is known to assign the external name. */
  readonly assignedName?: boolean;
  /** The field of `forProvider` that names a parent which has only one of this kind. */
  readonly onePer?: string;
  /** The switch in `forProvider` without which the cloud refuses to delete it while it holds data. */
  readonly wipedOnlyWith?: string;
}

const iamName = (maxLength: number, parent?: string): ManagedFacts => ({
  naming: { maxLength, pattern: /^[\w+=,.@-]+$/, uniqueIn: parent ? 'parent' : 'account', parent, ignoresCase: true },
});
const AZURE_NAME = /^[A-Za-z0-9][\w-]{2,}$/;

function each(group: string, kinds: string, facts: ManagedFacts): [string, ManagedFacts][] {
  return kinds.split(' ').map((kind) => [`${kind}.${group}`, facts]);
}

const HOLDS: ManagedFacts = { data: 'holds' };
const ASSIGNED: ManagedFacts = { assignedName: true };
const BUCKET: ManagedFacts = { ...HOLDS, wipedOnlyWith: 'forceDestroy' };
const OF_BUCKET: ManagedFacts = { ...ASSIGNED, onePer: 'bucket' };

/** By kind and service, for the namespaced and the legacy group alike. */
const FACTS = new Map<string, ManagedFacts>([
  ...each('iam.aws', 'Role User', iamName(64)),
  ...each('iam.aws', 'Policy Group InstanceProfile', iamName(128)),
  ...each('iam.aws', 'RolePolicy', iamName(128, 'role')),
  ...each('iam.aws', 'AccessKey OpenIDConnectProvider RolePolicyAttachment UserPolicyAttachment', ASSIGNED),
  ...each('ec2.aws', 'Instance InternetGateway NATGateway RouteTable SecurityGroup Subnet VPC', ASSIGNED),
  ...each('s3.aws', 'Bucket', {
    ...BUCKET,
    naming: { maxLength: 63, pattern: /^(?!.*\.\.)[a-z0-9][a-z0-9.-]+[a-z0-9]$/, uniqueIn: 'world' },
  }),
  ...each('s3.aws', 'DirectoryBucket Object BucketObject ObjectCopy', HOLDS),
  // Not the policy or the ACL: access that leaves the code must be revoked.
  ...each(
    's3.aws',
    'BucketVersioning BucketServerSideEncryptionConfiguration BucketPublicAccessBlock BucketOwnershipControls ' +
      'BucketObjectLockConfiguration',
    { ...OF_BUCKET, data: 'setting' },
  ),
  ...each(
    's3.aws',
    'BucketPolicy BucketWebsiteConfiguration BucketLifecycleConfiguration BucketCorsConfiguration BucketLogging ' +
      'BucketNotification BucketReplicationConfiguration',
    OF_BUCKET,
  ),
  ...each('rds.aws', 'Instance Cluster ClusterInstance Snapshot ClusterSnapshot', HOLDS),
  ...each('rds.aws', 'SubnetGroup', {
    data: 'setting',
    naming: { maxLength: 255, pattern: /^[a-z0-9 ._-]+$/, uniqueIn: 'region' },
  }),
  ...each('dynamodb.aws', 'Table', HOLDS),
  ...each('ec2.aws', 'EBSVolume EBSSnapshot', HOLDS),
  ...each('ecr.aws', 'Repository', { ...HOLDS, wipedOnlyWith: 'forceDelete' }),
  ...each('efs.aws', 'FileSystem', HOLDS),
  ...each('kms.aws', 'Key', HOLDS),
  ...each('secretsmanager.aws', 'Secret', HOLDS),

  ...each('cloudplatform.gcp', 'ServiceAccount', {
    naming: { maxLength: 30, pattern: /^[a-z][-a-z0-9]{4,}[a-z0-9]$/, uniqueIn: 'account' },
  }),
  ...each('cloudplatform.gcp', 'ProjectIAMMember ServiceAccountIAMMember', ASSIGNED),
  ...each('cloudplatform.gcp', 'Project', HOLDS),
  ...each('storage.gcp', 'Bucket', {
    ...BUCKET,
    naming: { maxLength: 63, pattern: /^[a-z0-9][a-z0-9._-]+[a-z0-9]$/, uniqueIn: 'world' },
  }),
  ...each('storage.gcp', 'BucketIAMMember', ASSIGNED),
  ...each('storage.gcp', 'BucketObject', HOLDS),
  ...each('bigquery.gcp', 'Dataset', { ...HOLDS, wipedOnlyWith: 'deleteContentsOnDestroy' }),
  ...each('bigquery.gcp', 'Table', HOLDS),
  ...each('compute.gcp', 'Disk', HOLDS),
  ...each('kms.gcp', 'CryptoKey', HOLDS),
  ...each('secretmanager.gcp', 'Secret', HOLDS),
  ...each('sql.gcp', 'DatabaseInstance Database', HOLDS),

  // Deleting a resource group deletes all that is in it.
  ...each('azure', 'ResourceGroup', {
    ...HOLDS,
    naming: { maxLength: 90, pattern: /^[\p{L}\d_().-]*[\p{L}\d_()-]$/u, uniqueIn: 'account', ignoresCase: true },
  }),
  ...each('managedidentity.azure', 'UserAssignedIdentity', {
    ...ASSIGNED,
    naming: { maxLength: 128, pattern: AZURE_NAME, uniqueIn: 'parent', parent: 'resourceGroupName', field: 'name' },
  }),
  ...each('managedidentity.azure', 'FederatedIdentityCredential', {
    naming: { maxLength: 120, pattern: AZURE_NAME, uniqueIn: 'parent', parent: 'parentId' },
  }),
  ...each('authorization.azure', 'RoleAssignment', ASSIGNED),
  ...each('storage.azure', 'Account Container Blob Share', HOLDS),
  ...each('keyvault.azure', 'Vault', HOLDS),
  ...each('dbforpostgresql.azure', 'FlexibleServer FlexibleServerDatabase', HOLDS),
]);

export const managedFacts = oncePerType(
  (type): ManagedFacts => FACTS.get(`${type.kind}.${groupOf(type).replace(/\.(?:m\.)?upbound\.io$/, '')}`) ?? {},
);

export function defaultLifecycle(type: { readonly apiVersion: string; readonly kind: string }): Lifecycle {
  return managedFacts(type).data ? 'retain' : 'manage';
}

export function isNamespacedGroup(group: string): boolean {
  return /\.m\.(?:upbound|crossplane)\.io$/.test(group);
}
