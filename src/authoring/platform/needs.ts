import type { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import type { SchemaRegistry } from '../../analysis/schema/registry';
import { isProviderOwnKind, type Lifecycle } from '../../base/crossplane/managed';
import { providerOfGroup } from '../../base/crossplane/packages';
import { groupOf, type JsonRecord } from '../../base/manifest/object';
import type { Pin } from '../accounts/pins';
import type { AdoptionRequest } from '../api/adoption';
import type { Limit } from '../api/restrictions';
import type { ControllerNeeds } from '../clouds/permissions';
import { CustomResource } from '../resource/custom-resource';
import type { Kind, ManagedKind } from '../resource/kind';
import { ManagedResource } from '../resource/managed-resource';
import type { Cluster } from './cluster';
import type { Offer } from './offer';

/** A generated class, another API, or the names of a kind. `plural` is needed for a kind that was never imported. */
export type KindSource =
  { readonly KIND: Kind } | { readonly apiVersion: string; readonly kind: string; readonly plural?: string };

/** A kind that a cluster must be able to make. */
export interface UsedKind {
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural?: string;
  readonly isManaged: boolean;
  readonly package?: string;
  /** Known where the kind comes from a construct. */
  readonly lifecycle?: Lifecycle;
  /** The provider config of an object in a chart, where it is known. */
  readonly config?: string;
  /** The name of the existing resource that it adopts. */
  readonly adopts?: string;
  /** Where a mistake about it is reported. */
  readonly usedBy: IConstruct;
}

/** An existing cloud resource that a claim's resource is bound to. */
export interface AdoptedKind {
  readonly pin: Pin | undefined;
  readonly kind: UsedKind;
  readonly request: AdoptionRequest;
  readonly forProvider: JsonRecord;
  /** What is composed on it, once it is under control. */
  readonly dependants: readonly UsedKind[];
}

/** What an API needs of the cluster that it was installed on. */
export interface Installation {
  readonly api: Offerable;
  readonly composes: readonly UsedKind[];
  /** The names by which its pipelines call functions. */
  readonly functions: readonly string[];
  readonly needs: readonly ControllerNeeds<never>[];
  readonly xrd: ApiObject;
  readonly retiring: boolean;
  readonly limits: readonly Limit[];
  /** The cluster's accounts in the API's cloud. */
  readonly pins: readonly Pin[];
  /** The API's values in each account that its claims can be in. */
  readonly values: ReadonlyMap<Pin | undefined, JsonRecord>;
  readonly adopted: readonly AdoptedKind[];
}

/** An API that a cluster can offer. */
export interface Offerable<Values = unknown> extends IConstruct {
  /** The kind of its claims. */
  readonly KIND: Kind;
  /** Only for the type of `offer`'s values. It is never set. */
  readonly VALUES?: Values;
  /** @internal Adds its XRD and Composition to the cluster. */
  install(cluster: Cluster, offer: Offer, pins: readonly Pin[]): Installation;
}

export function isOfferable(construct: IConstruct): construct is Offerable {
  return 'KIND' in construct && 'install' in construct;
}

/** What the user asked of a cluster. */
export interface Requests {
  readonly apis: Map<Offerable, Offer>;
  readonly adoptions: AdoptionRequest[];
  readonly claims: { readonly claim: ApiObject; readonly api: Offerable }[];
  readonly providers: string[];
  readonly functions: string[];
  readonly kinds: KindSource[];
  readonly patterns: string[];
}

function isProviderGroup(group: string): boolean {
  return providerOfGroup(group) !== undefined || /\.m\.(?:crossplane|upbound)\.io$/.test(group);
}

export function usedKind(source: KindSource, usedBy: IConstruct, schemas: SchemaRegistry): UsedKind {
  const { apiVersion, kind, ...rest } = 'KIND' in source ? source.KIND : source;
  const summary = schemas.summary({ apiVersion, kind });
  const isManagedClass = typeof source === 'function' && (source as () => void).prototype instanceof ManagedResource;
  const isProviders = isProviderGroup(groupOf({ apiVersion })) && !isProviderOwnKind(kind);
  return {
    apiVersion,
    kind,
    plural: rest.plural ?? summary?.plural,
    isManaged: isManagedClass || (summary?.managed ?? isProviders),
    package: (rest as Partial<ManagedKind>).package,
    usedBy,
  };
}

export function usedKindOf(object: ApiObject, schemas: SchemaRegistry, usedBy: IConstruct = object): UsedKind {
  const used = usedKind(object instanceof CustomResource ? object.type : object, usedBy, schemas);
  if (!(object instanceof ManagedResource)) return used;
  return { ...used, isManaged: true, lifecycle: object.lifecycle, config: object.config, adopts: object.adopts };
}
