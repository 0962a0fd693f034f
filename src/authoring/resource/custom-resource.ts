import { ApiObject, type ApiObjectMetadata, JsonPatch } from 'cdk8s';
import type { Construct } from 'constructs';
import type { JsonRecord, KubeObject } from '../../base/manifest/object';
import { freeId, rememberSite } from '../../synth/construct-findings';
import { hostOf, observerOf } from './host';
import type { Kind } from './kind';
import { type Members, type Observed, tokenOf } from './ref';
import { toWire } from './wire';

export interface ResourceMetadata {
  /** @default - the construct id; inside `compose`, a name made from the id and the claim */
  readonly name?: string;
  /** @default - the chart's namespace, for a namespaced kind */
  readonly namespace?: string;
  readonly labels?: Readonly<Record<string, string>>;
  readonly annotations?: Readonly<Record<string, string>>;
  readonly finalizers?: readonly string[];
}

function metadataFor(scope: Construct, id: string, given: Members<ResourceMetadata> = {}): ApiObjectMetadata {
  const name = given.name ?? hostOf(scope)?.objectName(scope, id) ?? id;
  return { ...(given as ApiObjectMetadata), name: tokenOf(name) ?? (name as string) };
}

/** The base of generated classes: an `ApiObject` that writes its props exactly as they were given. */
export class CustomResource<Status = unknown> extends ApiObject {
  /** cdk8s's own would have every object be an instance of every subclass. */
  public static override [Symbol.hasInstance]<T extends ApiObject>(this: { prototype: T }, value: unknown): value is T {
    return Object.prototype.isPrototypeOf.call(this.prototype, value as object);
  }

  /** @internal */
  public readonly type: Kind;
  private readonly body: JsonRecord;
  private readonly inheritsNamespace: boolean;
  private readonly jsonPatches: JsonPatch[] = [];

  constructor(scope: Construct, id: string, kind: Kind, props: object) {
    const { metadata, ...body } = props as { metadata?: Members<ResourceMetadata> };
    super(scope, freeId(scope, id), {
      apiVersion: kind.apiVersion,
      kind: kind.kind,
      metadata: metadataFor(scope, id, metadata),
    });
    rememberSite(this);
    this.type = kind;
    this.body = body;
    this.inheritsNamespace = metadata?.namespace === undefined;
  }

  /** Inside `compose`: the status that the live object reports. Whatever reads it waits for it. */
  public get status(): Observed<Status> {
    return observerOf(this).field(this, ['status']) as Observed<Status>;
  }

  public override addJsonPatch(...patches: JsonPatch[]): void {
    this.jsonPatches.push(...patches);
  }

  public override toJson(): KubeObject {
    const metadata = this.metadata.toJson() as JsonRecord;
    // A chart's namespace lands on every object in it.
    if (this.type.scope === 'Cluster' && this.inheritsNamespace) delete metadata.namespace;
    const object = { apiVersion: this.apiVersion, kind: this.kind, metadata, ...(toWire(this.body, this) as object) };
    if (this.jsonPatches.length === 0) return object;
    return toWire(JsonPatch.apply(object, ...this.jsonPatches), this) as KubeObject;
  }
}
