import { InputError } from '../../base/errors';
import { groupKindOf, groupOf, type KubeObject, type ObjectRef, refOf, stringAt } from '../../base/manifest/object';
import { type ClusterClient, connect, ifFound, type Query, type Trim } from './client';
import { discover, type Discovery, type ServedKind } from './discovery';
import type { LiveOptions } from './options';

/** An operator is waiting, so a silent server is given up on sooner than in an import. */
const TIMEOUT_SECONDS = 10;
const FIELD_MANAGER = 'crosswave';
const METADATA_ONLY = 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1';

type Type = Pick<ObjectRef, 'apiVersion' | 'kind'>;

/** Rollouts and Workflows share the group, and live on the cluster itself. */
const isArgoCd = (type: Type): boolean =>
  ['Application.argoproj.io', 'AppProject.argoproj.io'].includes(groupKindOf(type));

export interface ListOptions {
  /** @default - all */
  readonly namespace?: string;
  readonly query?: Query;
  readonly trim?: Trim;
}

/** A cluster's objects, by kind and name. A kind that is not served has none. */
export class LiveCluster {
  public static async connect({ hubContext, ...options }: LiveOptions): Promise<LiveCluster> {
    const client = await connect({ ...options, timeoutSeconds: options.timeoutSeconds ?? TIMEOUT_SECONDS });
    const hub = hubContext === undefined ? undefined : await LiveCluster.connect({ ...options, context: hubContext });
    return new LiveCluster(client, await discover(client), hub);
  }

  /** As of the discovery, by `Kind.group`, each in its preferred version. */
  public readonly kinds = new Map<string, ServedKind>();
  public readonly stale: readonly string[];

  constructor(
    public readonly client: ClusterClient,
    private readonly discovery: Discovery,
    /** It answers for Argo CD's kinds. */
    public readonly hub?: LiveCluster,
  ) {
    for (const kind of discovery.kinds) if (!this.kinds.has(groupKindOf(kind))) this.kinds.set(groupKindOf(kind), kind);
    this.stale = discovery.stale;
  }

  /** The same cluster, with the kinds that it serves now. */
  public async rediscover(): Promise<LiveCluster> {
    return new LiveCluster(this.client, await discover(this.client), this.hub);
  }

  public serves(type: Type): boolean {
    return this.kinds.has(groupKindOf(type));
  }

  /** A reference as the cluster spells it: a cluster-scoped object has no namespace, whatever its manifest says. */
  public locate(ref: ObjectRef, defaultNamespace?: string): ObjectRef {
    const namespaced = this.kinds.get(groupKindOf(ref))?.namespaced ?? ref.namespace !== undefined;
    return { ...ref, namespace: namespaced ? (ref.namespace ?? defaultNamespace) : undefined };
  }

  /** Of a Secret, only the metadata. */
  public async get(ref: ObjectRef): Promise<KubeObject | undefined> {
    if (this.hub && isArgoCd(ref)) return this.hub.get(ref);
    if (!this.serves(ref)) return undefined;
    const isSecret = groupKindOf(ref) === 'Secret';
    const request = isSecret ? { headers: { Accept: METADATA_ONLY } } : {};
    const object = (await this.client.request('GET', this.pathOf(ref), request).catch(ifFound)) as
      KubeObject | undefined;
    return object && isSecret ? { ...object, apiVersion: ref.apiVersion, kind: ref.kind } : object;
  }

  public async list(type: Type, { namespace, query, trim }: ListOptions = {}): Promise<KubeObject[]> {
    if (this.hub && isArgoCd(type)) return this.hub.list(type, { namespace, query, trim });
    if (!this.serves(type)) return [];
    const path = this.pathOf({ apiVersion: type.apiVersion, kind: type.kind, namespace });
    return (await this.client.list(path, query, trim).catch(ifFound)) ?? [];
  }

  /** Fails if the name is taken, so it never changes an object that was there. */
  public async create(object: KubeObject, { dryRun = false } = {}): Promise<KubeObject> {
    const query = { fieldManager: FIELD_MANAGER, fieldValidation: 'Strict', dryRun: dryRun ? 'All' : undefined };
    const path = this.pathOf({ ...refOf(object), name: undefined });
    return (await this.client.request('POST', path, { query, body: object })) as KubeObject;
  }

  /** A JSON merge patch. */
  public async patch(ref: ObjectRef, patch: object): Promise<KubeObject> {
    if (this.hub && isArgoCd(ref)) return this.hub.patch(ref, patch);
    const headers = { 'Content-Type': 'application/merge-patch+json' };
    const request = { query: { fieldManager: FIELD_MANAGER }, body: patch, headers };
    return (await this.client.request('PATCH', this.pathOf(ref), request)) as KubeObject;
  }

  /** Deletes this very object, and never a later one of its name. */
  public async delete(object: KubeObject): Promise<void> {
    if (this.hub && isArgoCd(object)) return this.hub.delete(object);
    const body = { propagationPolicy: 'Background', preconditions: { uid: stringAt(object, 'metadata', 'uid') } };
    await this.client.request('DELETE', this.pathOf(refOf(object)), { body }).catch(ifFound);
  }

  private pathOf(ref: ObjectRef): string {
    const served =
      this.discovery.kinds.find(({ apiVersion, kind }) => apiVersion === ref.apiVersion && kind === ref.kind) ??
      this.kinds.get(groupKindOf(ref));
    if (!served) {
      const fix = 'Run `crosswave status` to see what holds it back.';
      throw new InputError(`The cluster "${this.client.context}" does not serve ${groupKindOf(ref)}. ${fix}`);
    }
    const namespace = served.namespaced && ref.namespace ? ['namespaces', ref.namespace] : [];
    const rest = [...namespace, served.plural, ...(ref.name ? [ref.name] : [])].map(encodeURIComponent).join('/');
    return `/${groupOf(served) ? 'apis' : 'api'}/${served.apiVersion}/${rest}`;
  }
}
