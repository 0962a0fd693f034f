import { isNamespacedGroup } from '../../../../base/crossplane/managed';
import { groupOf, type KubeObject, stringAt, valueAt } from '../../../../base/manifest/object';
import type { Manifest } from '../../../../base/manifest/read';
import { everyObjectOf, isMadeUp, isManaged, isProviderConfig } from '../../resources';
import { managedResourcesOf } from '../../resources';
import { type ClusterRule, isComposed, type ObjectRule } from '../../rule';
import type { ClusterView } from '../../view';

const REFERENCE = ['spec', 'providerConfigRef'] as const;

export interface ConfigRef {
  readonly kind: string;
  readonly name: string;
  /** Only for the namespaced kind. */
  readonly namespace?: string;
}

/** The config that a managed resource uses, with the API server's defaults. */
export function configRefOf(resource: KubeObject): ConfigRef {
  const name = stringAt(resource, ...REFERENCE, 'name') ?? 'default';
  const stated = stringAt(resource, ...REFERENCE, 'kind');
  if (stated === undefined && !isNamespacedGroup(groupOf(resource))) return { kind: 'ProviderConfig', name };
  const kind = stated ?? 'ClusterProviderConfig';
  const isLocal = kind === 'ProviderConfig' && isNamespacedGroup(groupOf(resource));
  return { kind, name, namespace: isLocal ? stringAt(resource, 'metadata', 'namespace') : undefined };
}

export function configsOf(cluster: ClusterView): Manifest[] {
  return cluster.memo(everyObjectOf).filter(({ object }) => isProviderConfig(object));
}

/** A config that states no namespace gets one when it is applied, so it is listed under `*`. */
function configIndex(cluster: ClusterView): Map<string, Manifest> {
  const index = new Map<string, Manifest>();
  for (const config of cluster.memo(configsOf)) {
    const { kind, metadata } = config.object;
    const key = `${kind}.${groupOf(config.object)}/${metadata?.name}`;
    index.set(`${key}/`, config).set(`${key}/${metadata?.namespace ?? '*'}`, config);
  }
  return index;
}

/** A provider keeps its configs in the resource's group or in the one above: `aws.upbound.io` for `s3.aws.upbound.io`. */
export function configOf(resource: KubeObject, cluster: ClusterView): Manifest | undefined {
  const { kind, name, namespace = '' } = configRefOf(resource);
  const index = cluster.memo(configIndex);
  for (let group = groupOf(resource); group.includes('.'); group = group.slice(group.indexOf('.') + 1)) {
    const key = `${kind}.${group}/${name}`;
    const found =
      index.get(`${key}/${namespace}`) ??
      index.get(`${key}/*`) ??
      cluster.outside?.find(`${kind}.${group}`, name, namespace);
    if (found) return found;
  }
  return undefined;
}

export const configNotNamed: ObjectRule = {
  id: 'identity/config-not-named',
  severity: 'warning',
  why: 'A managed resource that names no provider config uses the one called "default", whatever account that reaches.',
  fix: 'Set spec.providerConfigRef.',
  *checkObject(object, { definition }) {
    if (valueAt(object, ...REFERENCE) != null || !isManaged(object, definition)) return;
    const { kind } = configRefOf(object);
    yield { field: REFERENCE, message: `It names no provider config, so it uses the ${kind} "default".` };
  },
};

export const configMissing: ClusterRule = {
  id: 'identity/config-missing',
  severity: 'error',
  why: 'A managed resource whose provider config does not exist never reaches the cloud.',
  fix: 'Add the config to this cluster, or correct providerConfigRef.',
  *check(cluster) {
    const reported = new Set<string>();
    for (const object of cluster.memo(managedResourcesOf)) {
      if (configOf(object.object, cluster)) continue;
      const { kind, name, namespace } = configRefOf(object.object);
      const isNamed = valueAt(object.object, ...REFERENCE) != null;
      // A made-up claim is in a made-up namespace.
      if (namespace !== undefined && isMadeUp(object)) continue;
      const config = `${kind} "${name}"${namespace ? ` in the namespace ${namespace}` : ''}`;
      const field = isNamed ? [...REFERENCE, 'name'] : REFERENCE;
      if (cluster.complete)
        yield { object, field, message: `It uses the ${config}, which this cluster does not have.` };
      else if (isNamed && !isComposed(object) && !reported.has(config)) {
        reported.add(config);
        yield { object, field, severity: 'warning', message: `The ${config} is not in the input.` };
      }
    }
  },
};
