import type { ApiObject } from 'cdk8s';
import type { Construct } from 'constructs';
import type { CloudName } from '../../base/crossplane/managed';
import type { JsonRecord } from '../../base/manifest/object';
import type { ManagedKind } from '../resource/kind';
import type { Input } from '../resource/ref';
import type { TerraformModule } from '../terraform/module';
import type { Workload } from './controller-name';
import type { DemandReader } from './demand';
import type { ControllerNeeds } from './permissions';

/** A fact about a cluster, by name: a plain string in a chart, a reference inside `compose`. */
export type FactReader = (name: string) => Input<string>;

export interface CommonFacts {
  readonly name: string;
  readonly environment: string;
}

export interface AccountFacts {
  /** The AWS account id, GCP project id or Azure subscription id. */
  readonly account: string;
  readonly region: string;
}

/** How one cloud wants its resources named and tagged. */
export interface Cloud {
  readonly name: CloudName;
  /** The names of the facts that a cluster on this cloud has, beyond the common ones. */
  readonly facts: readonly string[];
  /** What every cloud name that we choose starts with. It holds the cluster's name. */
  namePrefix(fact: FactReader): Input<string>;
  /** A Kubernetes name as the value of a tag. */
  tagValue(name: Input<string>): Input<string>;
  /** Settings that a resource gets when the platform names it, unless its author gives them. */
  defaults(kind: ManagedKind, fact: FactReader): JsonRecord;
}

/** An AWS account, GCP project or Azure subscription, as one cluster's controller reaches it. */
export interface Account {
  readonly cloud: Cloud;
  readonly facts: AccountFacts;
  readonly workload: Workload;
  /** What no other cluster may have, in words: `the IAM role arn:…`. */
  readonly exclusive: readonly string[];
  /** Whether the manifests need a value that only the module, once applied, can give. */
  readonly isPending?: boolean;
  /** What the cluster's README says to do once the identity exists, in Markdown. */
  readonly nextStep?: string;
  /** Further files of the cluster's folder, by path. */
  readonly texts?: readonly (readonly [string, string])[];
  /** Makes the identity. Absent for one that the team already has. */
  readonly terraform?: (readDemand: DemandReader) => TerraformModule;
  /** What binds the providers' ServiceAccount to the cloud identity. */
  readonly serviceAccountAnnotations?: Readonly<Record<string, string>>;
  readonly podLabels?: Readonly<Record<string, string>>;
  /** Of a cluster's own account, for the further ones to trust: the issuer of the cluster's tokens, if it is known. */
  readonly issuer?: string;
  /** Likewise: the controller's identity, as its cloud names it, and the source of its config's credentials. */
  readonly principal?: string;
  readonly credentials?: string;
  /** Of a further account: what the controller needs in the cluster's own to reach it. */
  readonly asksOfHome?: ControllerNeeds;
  /** Of an account in another cloud than the cluster's: the audience of the token that the pods sign in with. */
  readonly tokenAudience?: string;
  /** Files that the pods need for that, by name. */
  readonly signInFiles?: Readonly<Record<string, string>>;
  addConfig(scope: Construct, name: string): ApiObject;
  /** Adds an observe-only resource for the controller's own identity. */
  addProbe(scope: Construct, id: string, metadata: { readonly annotations: Record<string, string> }): ApiObject;
}
