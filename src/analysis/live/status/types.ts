import type { Lifecycle } from '../../../base/crossplane/managed';
import type { Finding } from '../../../base/manifest/finding';
import type { ObjectRef } from '../../../base/manifest/object';
import type { LiveOptions } from '../options';

export interface StatusOptions extends LiveOptions {
  /** @default - the one that the context's root Application names */
  readonly cluster?: string;
  /** @default - the context's, if it names one other than `default`; otherwise all */
  readonly namespace?: string;
  /** @default false */
  readonly allNamespaces?: boolean;
}

export interface ChartStatus {
  /** Such as `providers` or `tenant.canary`. */
  readonly name: string;
  /** Its Application or Component. */
  readonly object: ObjectRef;
  /** In Argo CD's or component-operator's words. Both are absent until it has looked. */
  readonly sync?: string;
  readonly health?: string;
  /** Why the charts after it wait. */
  readonly holdUp?: string;
}

export interface PackageStatus {
  readonly object: ObjectRef;
  readonly package: string;
  readonly installed?: boolean;
  readonly healthy?: boolean;
}

export interface ResourceStatus {
  readonly object: ObjectRef;
  /** Each is absent until the controller has given its verdict. */
  readonly synced?: boolean;
  readonly ready?: boolean;
  readonly externalName?: string;
  /** Of a managed resource. */
  readonly lifecycle?: Lifecycle;
  readonly owner?: ObjectRef;
  readonly createdAt?: string;
  readonly deletedAt?: string;
}

export interface StatusResult {
  readonly context: string;
  readonly cluster?: string;
  /** The one to which claims and resources are limited. */
  readonly namespace?: string;
  /** Whether every chart is done and every probe works. Absent where the install chain cannot be seen. */
  readonly ready?: boolean;
  /** The first thing that holds back the rest. It is among the findings too. */
  readonly blocker?: Finding;
  readonly charts: readonly ChartStatus[];
  readonly packages: readonly PackageStatus[];
  readonly probes: readonly ResourceStatus[];
  readonly claims: readonly ResourceStatus[];
  readonly resources: readonly ResourceStatus[];
  /** On the cluster, and never applied by this platform. */
  readonly undeclared: readonly ObjectRef[];
  /** Gone from Git, and still on the cluster. */
  readonly leftovers: readonly ObjectRef[];
  readonly findings: readonly Finding[];
  readonly notSeen: readonly string[];
}

export interface StatusNode extends ResourceStatus {
  /** `missing`: its owner refers to it, and it does not exist. `not-seen`: this user may not read it. */
  readonly presence: 'present' | 'missing' | 'not-seen';
  readonly children: readonly StatusNode[];
}

export interface StatusTree {
  readonly context: string;
  readonly tree: StatusNode;
  readonly findings: readonly Finding[];
  readonly notSeen: readonly string[];
}
