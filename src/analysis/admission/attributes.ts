import { groupOf, type JsonRecord, type KubeObject, recordAt, versionOf } from '../../base/manifest/object';
import { CelUnsupported } from '../schema/cel/values';
import type { KindDefinition } from '../schema/definition';
import { applyDefaults, prune } from '../schema/normalize';
import type { SchemaRegistry } from '../schema/registry';
import { Reads } from './reads';
import type { AdmissionRequest, AdmissionUser } from './types';
import { ANYBODY, groupsOf } from './user';

/** What a policy may need of the cluster. */
export interface ClusterState {
  readonly schemas: SchemaRegistry;
  /** The objects of a kind, such as `Namespace` or `ClusterProviderConfig.aws.m.upbound.io`. */
  all(kind: string): readonly KubeObject[];
}

export const NAMESPACE_NAME_LABEL = 'kubernetes.io/metadata.name';

/** Throws, so that the policy is reported as not checked. */
export function unknown(reason: string): never {
  throw new CelUnsupported(reason);
}

export function withNameLabel(namespace: KubeObject): KubeObject {
  const labels = {
    ...recordAt(namespace, 'metadata', 'labels'),
    [NAMESPACE_NAME_LABEL]: namespace.metadata?.name ?? '',
  };
  return { ...namespace, metadata: { ...namespace.metadata, labels } };
}

/** A request as the API server's admission sees it. Most policies match few requests, so the costly parts are lazy. */
export class Attributes {
  public readonly operation: string;
  public readonly group: string;
  public readonly version: string;
  public readonly subresource: string;
  /** Empty for a cluster-scoped kind. */
  public readonly namespace: string;
  public readonly isNamespace: boolean;
  public readonly user: AdmissionUser;
  /** Undefined, like `versions`, for a kind of which no CRD is known. */
  public readonly resource?: string;
  public readonly versions?: readonly string[];
  private stored?: { readonly object?: KubeObject; readonly oldObject?: KubeObject };

  constructor(
    private readonly request: AdmissionRequest,
    public readonly cluster: ClusterState,
    /** Whatever reads the object, beyond its type and namespace, notes that here. */
    public readonly reads = new Reads(),
  ) {
    const { object, oldObject } = request;
    const summary = cluster.schemas.summary(object);
    this.operation = request.operation ?? (oldObject ? 'UPDATE' : 'CREATE');
    this.group = groupOf(object);
    this.version = versionOf(object);
    this.subresource = request.subresource ?? '';
    this.namespace = summary?.scope === 'Cluster' ? '' : (object.metadata?.namespace ?? (summary ? 'default' : ''));
    this.isNamespace = this.group === '' && object.kind === 'Namespace';
    this.user = request.user ?? ANYBODY;
    this.resource = summary?.plural;
    this.versions = summary?.versions;
  }

  public get kind(): string {
    return this.request.object.kind;
  }

  public get name(): string {
    this.reads.member('metadata').member('name');
    return this.request.object.metadata?.name ?? '';
  }

  /** The new and the old object, for a selector to read their labels. */
  public get labelled(): KubeObject[] {
    this.reads.member('metadata').member('labels').noteWhole();
    return Object.values(this.objects).filter(Boolean);
  }

  /** Whether every default is known. Those of Kubernetes' own kinds are in its code, not in their schemas. */
  public get hasAllDefaults(): boolean {
    return (this.definition?.origin ?? 'built-in') !== 'built-in';
  }

  /** A deletion has only an old object. */
  public get objects(): { readonly object?: KubeObject; readonly oldObject?: KubeObject } {
    if (this.stored) return this.stored;
    const object = this.decode(this.request.object);
    if (this.operation === 'DELETE') return (this.stored = { oldObject: object });
    const oldObject = this.operation === 'UPDATE' ? this.decode(this.request.oldObject ?? object) : undefined;
    const keepsStatus = this.definition?.hasStatusSubresource && this.subresource !== 'status';
    return (this.stored = { object: keepsStatus ? { ...object, status: oldObject?.status } : object, oldObject });
  }

  /** Undefined if the Namespace is not among the known objects. */
  public get namespaceObject(): KubeObject | undefined {
    const found = this.cluster.all('Namespace').find(({ metadata }) => metadata?.name === this.namespace);
    return found && withNameLabel(found);
  }

  /** The variable `request`. The API server leaves out what is empty. */
  public toJson(): JsonRecord {
    const { group, version, kind, user } = this;
    const resource = { group, version, resource: this.resource };
    const nameOf = (): string => this.name;
    return {
      kind: { group, version, kind },
      requestKind: { group, version, kind },
      resource,
      requestResource: resource,
      subResource: this.subresource || undefined,
      requestSubResource: this.subresource || undefined,
      get name() {
        return nameOf() || undefined;
      },
      namespace: (this.isNamespace ? this.name : this.namespace) || undefined,
      operation: this.operation,
      userInfo: { username: user.name, groups: groupsOf(user) },
      dryRun: false,
    };
  }

  private get definition(): KindDefinition | undefined {
    return this.cluster.schemas.find(this.request.object);
  }

  private decode(given: KubeObject): KubeObject {
    const schema = this.definition?.schema;
    const decoded = schema ? applyDefaults(prune(given, schema), schema) : given;
    const object = { ...decoded, metadata: { ...given.metadata, namespace: this.namespace || undefined } };
    if (!this.isNamespace) return object;
    this.reads.noteWhole();
    return withNameLabel(object);
  }
}
