import { EXTERNAL_NAME, managedFacts } from '../../base/crossplane/managed';
import { allows } from '../../base/crossplane/policies';
import { type KubeObject, recordAt, stringAt } from '../../base/manifest/object';
import { type Manifest, manifestOf } from '../../base/manifest/read';
import { isManaged } from '../check/resources';
import { configOf, configRefOf } from '../check/rules/identity/configs';
import { type ExternalResource, externalResourceOf, ownersOf } from '../check/rules/identity/external-resources';
import { ClusterView } from '../check/view';
import { groupBy } from '../gitops/collections';
import type { SchemaRegistry } from '../schema/registry';
import { isPlatformObject } from './composer';

export function statedNameOf(resource: KubeObject): string | undefined {
  return stringAt(resource, 'metadata', 'annotations', EXTERNAL_NAME) || undefined;
}

/** Undefined where the cloud assigns the name, so that only the cluster knows it. */
export function externalNameOf(resource: KubeObject): string | undefined {
  return statedNameOf(resource) ?? (managedFacts(resource).assignedName ? undefined : resource.metadata?.name);
}

/** A resource with a fixed name beside the given one, whose identity therefore depends on the account alone. */
function accountProbe(resource: KubeObject): KubeObject {
  const { providerConfigRef, forProvider } = recordAt(resource, 'spec');
  const { name, namespace } = configRefOf(resource);
  return {
    apiVersion: resource.apiVersion.replace(/\/.*/, '/v1'),
    kind: 'AccountProbe',
    metadata: { name, namespace, annotations: { [EXTERNAL_NAME]: 'arn:' } },
    spec: { providerConfigRef, forProvider: { project: stringAt(forProvider, 'project') } },
  };
}

/** Which things in the cloud the objects of one cluster stand for, on one side of the change. */
export class Cloud {
  private readonly view: ClusterView;
  private readonly externals: ReadonlyMap<KubeObject, ExternalResource>;
  private readonly probes = new Map<string, KubeObject>();

  /** `objects` holds what is composed too. */
  constructor(objects: readonly KubeObject[], schemas: SchemaRegistry) {
    const resources = objects.filter((object) => isManaged(object, schemas.summary(object)));
    for (const [key, [probe]] of groupBy(resources.map(accountProbe), (each) => JSON.stringify(each))) {
      if (probe) this.probes.set(key, probe);
    }
    // Without Compositions, the view renders nothing again.
    const all = [...objects.filter((object) => !isPlatformObject(object)), ...this.probes.values()];
    const manifests: Manifest[] = all.map((object) => manifestOf(object));
    const nothing = (): undefined => undefined;
    this.view = new ClusterView(
      { complete: false, manifests, placements: [], units: [], placementOf: nothing, hasHealthCheck: nothing },
      schemas,
    );
    this.externals = new Map(Array.from(ownersOf(this.view), ([{ object }, external]) => [object, external]));
  }

  public isManaged(object: KubeObject): boolean {
    return isManaged(object, this.view.schemas.summary(object));
  }

  /** Undefined for a resource that changes nothing, and where it cannot be told. */
  public externalOf(resource: KubeObject): ExternalResource | undefined {
    return this.externals.get(resource);
  }

  /** As `externalOf`, but also for a resource that only observes. */
  public targetOf(resource: KubeObject): ExternalResource | undefined {
    const isObserver = !allows(resource, 'Create') && this.isManaged(resource);
    return this.externalOf(resource) ?? (isObserver ? externalResourceOf(resource, this.view) : undefined);
  }

  public configOf(resource: KubeObject): KubeObject | undefined {
    return configOf(resource, this.view)?.object;
  }

  /** Equal for one resource on two sides if it is in the same account. Undefined where the input does not tell. */
  public accountOf(resource: KubeObject): string | undefined {
    const probe = this.probes.get(JSON.stringify(accountProbe(resource)));
    const external = probe && this.externals.get(probe);
    return external?.isGlobal ? external.key : undefined;
  }
}

export interface Clouds {
  readonly before: Cloud;
  readonly after: Cloud;
}
