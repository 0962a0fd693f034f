import { sha256 } from '../../../src/base/text';

/** Names a resource in a cloud. */
export interface Address {
  /** An AWS account, GCP project or Azure subscription. */
  readonly account: string;
  /** Such as `Role.iam.aws`: the same for a namespaced kind and its legacy twin. */
  readonly type: string;
  readonly externalName: string;
  /** The role or user within which an inline policy's name is unique. */
  readonly parent?: string;
}

export interface CloudResource extends Address {
  /** `forProvider`, as last written. */
  readonly fields: Record<string, any>;
}

/** What a managed resource's controller needs of a cloud. A call that throws makes the resource `Synced=False`. */
export interface Cloud {
  observe(address: Address): Promise<CloudResource | undefined>;
  create(resource: CloudResource): Promise<void>;
  update(resource: CloudResource): Promise<void>;
  delete(address: Address): Promise<void>;
}

export type Verb = keyof Cloud;

const keyOf = ({ account, type, externalName, parent }: Address) =>
  `${account}/${type}/${parent ? `${parent}:` : ''}${externalName}`;

export class MemoryCloud implements Cloud {
  /** By `account/type/externalName`. A test may add, change and delete entries behind the controller's back. */
  readonly resources = new Map<string, CloudResource>();
  /** Every write that succeeded, in order. */
  readonly writes: (Address & { verb: Verb })[] = [];
  /** Returns the error with which the cloud refuses a call. */
  refuse?: (verb: Verb, address: Address) => string | undefined;

  seed(resource: CloudResource) {
    this.resources.set(keyOf(resource), resource);
  }

  async observe(address: Address) {
    this.admit('observe', address);
    return this.resources.get(keyOf(address));
  }

  async create(resource: CloudResource) {
    this.admit('create', resource);
    this.seed(resource);
  }

  async update(resource: CloudResource) {
    this.admit('update', resource);
    this.seed(resource);
  }

  async delete(address: Address) {
    this.admit('delete', address);
    this.resources.delete(keyOf(address));
  }

  private admit(verb: Verb, { account, type, externalName }: Address) {
    const error = this.refuse?.(verb, { account, type, externalName });
    if (error) throw new Error(error);
    if (verb !== 'observe') this.writes.push({ verb, account, type, externalName });
  }
}

const ASSIGNED = /^(AccessKey\.|\w+Attachment\.|\w+IAMMember\.|Bucket\w+\.s3|PodIdentityAssociation|RoleAssignment)/;

/** The external name of a new resource, for kinds where the cloud chooses it. */
export function assignedName(account: string, type: string, fields: any, uid: string): string | undefined {
  if (type === 'UserAssignedIdentity.managedidentity.azure') {
    const group = `/subscriptions/${account}/resourceGroups/${fields.resourceGroupName}`;
    return `${group}/providers/Microsoft.ManagedIdentity/userAssignedIdentities/${fields.name}`;
  }
  if (!ASSIGNED.test(type)) return undefined;
  return (type.endsWith('.s3.aws') && fields.bucket) || `id-${sha256(uid).slice(0, 16)}`;
}

function uuid(seed: string) {
  return sha256(seed).replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');
}

/** What the cloud adds to a resource, for `status.atProvider`. */
export function attributesOf({ account, type, externalName: name, fields }: CloudResource): Record<string, string> {
  const [kind, service, cloud] = type.toLowerCase().split('.');
  if (type === 'Bucket.s3.aws') {
    const bucketRegionalDomainName = `${name}.s3.${fields.region}.amazonaws.com`;
    return { id: name, arn: `arn:aws:s3:::${name}`, bucketRegionalDomainName };
  }
  if (type === 'BucketWebsiteConfiguration.s3.aws') {
    return { id: name, websiteEndpoint: `${name}.s3-website.${fields.region}.amazonaws.com` };
  }
  if (type === 'ServiceAccount.cloudplatform.gcp') {
    const email = `${name}@${account}.iam.gserviceaccount.com`;
    const id = `projects/${account}/serviceAccounts/${email}`;
    return { id, name: id, email, member: `serviceAccount:${email}` };
  }
  if (type === 'Bucket.storage.gcp') return { id: name, url: `gs://${name}` };
  if (cloud === 'azure') return { id: name, clientId: uuid(`client ${name}`), principalId: uuid(`principal ${name}`) };
  if (cloud !== 'aws') return { id: name };
  return { id: name, arn: `arn:aws:${service}:${fields.region ?? ''}:${account}:${kind}${fields.path ?? '/'}${name}` };
}

/** What a provider writes to `writeConnectionSecretToRef`. */
export function connectionDetailsOf(resource: CloudResource): Record<string, string> {
  const { type, externalName, fields } = resource;
  if (type === 'Bucket.s3.aws') return { id: externalName, arn: attributesOf(resource).arn!, region: fields.region };
  if (type !== 'AccessKey.iam.aws') return {};
  const secret = sha256(externalName).slice(0, 40);
  return { username: externalName, password: secret, 'attribute.secret': secret };
}
