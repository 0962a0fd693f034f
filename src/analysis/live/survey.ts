import { EXTERNAL_NAME, isProviderOwnKind } from '../../base/crossplane/managed';
import { OWNER_ID } from '../../base/manifest/component-operator';
import {
  groupKindOf,
  identityOf,
  type JsonRecord,
  type KubeObject,
  listAt,
  type ObjectRef,
  recordAt,
  valueAt,
} from '../../base/manifest/object';
import { compareText } from '../../base/text';
import { groupBy } from '../gitops/collections';
import { ApiError } from './client';
import type { LiveCluster } from './cluster';
import type { ServedKind } from './discovery';
import { mapInTurns } from './in-turns';
import * as state from './state';

/** Small enough that a few pages of large objects fit in memory together. */
const PAGE_SIZE = 250;

export type Role = 'managed' | 'composite' | 'config' | 'provider' | 'function' | 'xrd' | 'composition' | 'activation';

const ROLES: Readonly<Record<string, Role>> = {
  'Provider.pkg.crossplane.io': 'provider',
  'Function.pkg.crossplane.io': 'function',
  'CompositeResourceDefinition.apiextensions.crossplane.io': 'xrd',
  'Composition.apiextensions.crossplane.io': 'composition',
  'ManagedResourceActivationPolicy.apiextensions.crossplane.io': 'activation',
};

export function isProviderConfig({ kind }: { readonly kind: string }): boolean {
  return isProviderOwnKind(kind) && kind.endsWith('ProviderConfig');
}

export function roleOf(kind: ServedKind | undefined): Role | undefined {
  if (!kind) return undefined;
  if (kind.categories.includes('managed')) return 'managed';
  if (kind.categories.includes('composite') || kind.categories.includes('claim')) return 'composite';
  return isProviderConfig(kind) && kind.categories.includes('crossplane') ? 'config' : ROLES[groupKindOf(kind)];
}

const KEPT_METADATA = 'name namespace uid creationTimestamp deletionTimestamp finalizers ownerReferences'.split(' ');
const KEPT_ANNOTATIONS = [
  ...[EXTERNAL_NAME, state.PAUSED, state.TRACKING_ID, OWNER_ID, state.RESOURCE_NAME],
  ...[state.CREATE_PENDING, state.CREATE_SUCCEEDED, state.CREATE_FAILED],
];
const KEPT_SPEC = [
  ...['managementPolicies', 'deletionPolicy', 'providerConfigRef'],
  ...['crossplane', 'resourceRefs', 'resourceRef', 'claimRef'],
  ...['package', 'activate', 'group', 'names', 'compositeTypeRef'],
];

function pick(record: JsonRecord, keys: readonly string[]): JsonRecord {
  return Object.fromEntries(keys.filter((key) => key in record).map((key) => [key, record[key]]));
}

/** An object without its bulk: the cloud's fields, schemas, templates and field managers. */
function outline(object: KubeObject): KubeObject {
  const annotations = pick(recordAt(object, 'metadata', 'annotations'), KEPT_ANNOTATIONS) as Record<string, string>;
  const pipeline = listAt(object, 'spec', 'pipeline').map((step) => ({ functionRef: valueAt(step, 'functionRef') }));
  return {
    apiVersion: object.apiVersion,
    kind: object.kind,
    metadata: { ...pick(recordAt(object, 'metadata'), KEPT_METADATA), annotations },
    spec: { ...pick(recordAt(object, 'spec'), KEPT_SPEC), ...(pipeline.length > 0 && { pipeline }) },
    status: { conditions: listAt(object, 'status', 'conditions') },
  };
}

/** An outline of each of Crossplane's objects on a cluster, at one time. */
export class Survey {
  /** `namespace` limits the kinds that have one. */
  public static of(cluster: LiveCluster, namespace?: string): Promise<Survey> {
    return Survey.ofKinds(cluster, [...cluster.kinds.values()].filter(roleOf), namespace);
  }

  /** Enough to explain the faults of objects that are read by name. */
  public static ofProviders(cluster: LiveCluster): Promise<Survey> {
    return Survey.ofKinds(
      cluster,
      [...cluster.kinds.values()].filter((kind) => roleOf(kind) === 'provider'),
    );
  }

  private static async ofKinds(cluster: LiveCluster, kinds: ServedKind[], namespace?: string): Promise<Survey> {
    const refused: ServedKind[] = [];
    const lists = await mapInTurns(kinds, (kind) =>
      cluster.list(kind, { namespace, query: { limit: PAGE_SIZE }, trim: outline }).catch((error: unknown) => {
        if (!(error instanceof ApiError && error.status === 403)) throw error;
        refused.push(kind);
        return [];
      }),
    );
    return new Survey(cluster, lists.flat(), refused);
  }

  private readonly byKey: ReadonlyMap<string, KubeObject>;
  private readonly byRole: ReadonlyMap<Role | undefined, KubeObject[]>;

  constructor(
    public readonly cluster: LiveCluster,
    public readonly objects: readonly KubeObject[],
    private readonly refused: readonly ServedKind[],
  ) {
    this.byKey = new Map(objects.map((object) => [identityOf(object), object]));
    this.byRole = groupBy(objects, (object) => this.roleOf(object));
  }

  /** Each gap in the survey, in words. */
  public get notSeen(): string[] {
    return [
      ...this.refused.map((kind) => `${groupKindOf(kind)}, which this user may not list`).sort(compareText),
      ...this.cluster.stale.map((apiVersion) => `The kinds of ${apiVersion}, whose server does not answer`),
    ];
  }

  /** Whether the lack of an object in this role means that the cluster has none. */
  public sawAll(role: Role): boolean {
    return !this.refused.some((kind) => roleOf(kind) === role);
  }

  public roleOf(type: Pick<ObjectRef, 'apiVersion' | 'kind'>): Role | undefined {
    return roleOf(this.cluster.kinds.get(groupKindOf(type)));
  }

  public all(...roles: Role[]): KubeObject[] {
    return roles.flatMap((role) => this.byRole.get(role) ?? []);
  }

  public find(ref: ObjectRef): KubeObject | undefined {
    return this.byKey.get(state.keyOf(this.cluster.locate(ref)));
  }

  /** The claim at the top of an object's chain of owners, or else the object itself. */
  public topOf(object: KubeObject): KubeObject {
    const chain = new Set([object]);
    let top = object;
    for (;;) {
      const ref = state.ownerOf(top);
      const owner = ref && this.roleOf(ref) === 'composite' ? this.find(ref) : undefined;
      if (!owner || chain.has(owner)) return top;
      chain.add(owner);
      top = owner;
    }
  }
}
