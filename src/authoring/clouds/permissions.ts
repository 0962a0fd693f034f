import type { CloudName } from '../../base/crossplane/managed';
import type { KindSource } from '../platform/needs';
import type { ClusterFacts } from './clouds';

/** An AWS policy statement that allows. */
export interface AwsStatement {
  /** Such as `sqs:CreateQueue`. */
  readonly actions: readonly string[];
  /** ARNs, which may hold `*`. */
  readonly resources: readonly string[];
  /**
   * By operator, then by key: `{ StringEquals: { 'aws:RequestedRegion': 'eu-central-1' } }`.
   *
   * @default - none
   */
  readonly conditions?: Readonly<Record<string, Readonly<Record<string, string | readonly string[]>>>>;
}

/** A GCP role on a project, on a bucket, or on the project's service accounts. */
export interface GcpGrant {
  /** Such as `roles/storage.objectViewer`. */
  readonly role: string;
  /**
   * A bucket's name, or the start of some and a `*`.
   *
   * @default - the role is granted on the project
   */
  readonly bucket?: string;
  /**
   * Whether the role is granted on service accounts. `roles/iam.workloadIdentityUser` needs no declaration.
   *
   * @default false
   */
  readonly onServiceAccounts?: boolean;
  /**
   * The project that the role is granted on, or that holds the bucket.
   *
   * @default - the cluster's
   */
  readonly project?: string;
}

/** An Azure role at a scope, and at all that is below it. */
export interface AzureGrant {
  /** A role's name, such as `Storage Blob Data Reader`. */
  readonly role: string;
  /** The id of a subscription, a resource group or a resource: `/subscriptions/…`. */
  readonly scope: string;
}

/** Azure actions at a scope. */
export interface AzureActions {
  /** Such as `Microsoft.Storage/storageAccounts/write`. */
  readonly actions: readonly string[];
  /** @default - the cluster's resource group */
  readonly scope?: string;
}

export interface CloudNeeds<Permission, Grant> {
  /**
   * The managed kinds that this declaration is for. A kind that is neither known nor listed here is a warning.
   *
   * @default - none
   */
  readonly kinds?: readonly KindSource[];
  /**
   * What the controller itself may do, beyond what is known of the kinds in use.
   *
   * @default - nothing more
   */
  readonly controller?: readonly Permission[];
  /**
   * What the controller may give to the identities that it mints. On AWS, this is the permissions boundary.
   *
   * @default - nothing
   */
  readonly grants?: readonly Grant[];
}

export type AwsNeeds = CloudNeeds<AwsStatement, AwsStatement>;
/** `controller` holds permissions on the cluster's project, such as `pubsub.topics.create`. */
export type GcpNeeds = CloudNeeds<string, GcpGrant>;
export type AzureNeeds = CloudNeeds<AzureActions, AzureGrant>;

/** The facts of a cluster and of one of its accounts, as plain strings. */
export type NeedsContext<On extends CloudName, Values> = ClusterFacts<On> & {
  /** The names of the tenants in the account. */
  readonly tenants: readonly string[];
  /** For an API: the values that it was offered with. */
  readonly values: Values;
};

/** What the controller needs in each cloud. A function is called for each account of each cluster. */
export interface ControllerNeeds<Values = unknown> {
  readonly aws?: AwsNeeds | ((cluster: NeedsContext<'aws', Values>) => AwsNeeds);
  readonly gcp?: GcpNeeds | ((cluster: NeedsContext<'gcp', Values>) => GcpNeeds);
  readonly azure?: AzureNeeds | ((cluster: NeedsContext<'azure', Values>) => AzureNeeds);
}
