import { ApiObject } from 'cdk8s';
import type { Construct } from 'constructs';
import type { Scope } from '../../base/manifest/kind-schema';

/** What a generated class knows of its CRD. */
export interface Kind {
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
  readonly scope: Scope;
}

export interface ResourceMetadata {
  /** @default - the construct id */
  readonly name?: string;
  /** @default - the chart's namespace, for a namespaced kind */
  readonly namespace?: string;
  readonly labels?: Readonly<Record<string, string>>;
  readonly annotations?: Readonly<Record<string, string>>;
  readonly finalizers?: readonly string[];
}

/** The base of generated classes. */
export class CustomResource<Status = unknown> extends ApiObject {
  declare public readonly status: Status;
  constructor(scope: Construct, id: string, kind: Kind, props: object) {
    super(scope, id, { ...props, apiVersion: kind.apiVersion, kind: kind.kind });
  }
}
