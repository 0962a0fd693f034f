import { groupOf, isRecord, type KubeObject, listAt, stringAt, valueAt } from '../../../base/manifest/object';
import type { DeclaredSource } from '../dialect';

export const IN_CLUSTER_SERVER = 'https://kubernetes.default.svc';
export const IN_CLUSTER_NAME = 'in-cluster';

export function isArgoCd(
  object: KubeObject,
  kind: 'Application' | 'ApplicationSet' | 'AppProject' | 'ArgoCD',
): boolean {
  return object.kind === kind && groupOf(object) === 'argoproj.io';
}

/** Argo CD ignores `source` when `sources` has an entry. */
export function declaredSources(application: KubeObject): DeclaredSource[] {
  const several = listAt(application, 'spec', 'sources');
  if (several.length > 0) return several.map((spec, index) => ({ field: ['spec', 'sources', index], spec }));
  const spec = valueAt(application, 'spec', 'source');
  return isRecord(spec) ? [{ field: ['spec', 'source'], spec }] : [];
}

/** Equal for the HTTPS and the SSH address of one repository. */
export function repositoryKey(url: string): string {
  return url
    .trim()
    .toLowerCase()
    .replace(/^[a-z+]+:\/\//, '')
    .replace(/^[^@/]*@/, '')
    .replace(/:(?:\d+\/)?/, '/')
    .replace(/(?:\.git)?\/?$/, '');
}

/** Empty for the cluster that Argo CD runs in. */
export function destinationOf(application: KubeObject): string {
  const at = (field: string): string | undefined => stringAt(application, 'spec', 'destination', field);
  const target = at('name') || at('server')?.replace(/\/$/, '') || '';
  return target === IN_CLUSTER_NAME || target.startsWith(IN_CLUSTER_SERVER) ? '' : target;
}

/** Reads `Key=value` entries. */
export function parseOptions(entries: readonly unknown[]): Map<string, string> {
  const pairs = entries.filter((entry) => typeof entry === 'string').map((entry) => entry.trim().split('='));
  return new Map(pairs.map(([key = '', value = '']) => [key, value]));
}

export function syncOptionsOf(application: KubeObject): Map<string, string> {
  return parseOptions(listAt(application, 'spec', 'syncPolicy', 'syncOptions'));
}

export function prunesAutomatically(application: KubeObject): boolean {
  const automated = valueAt(application, 'spec', 'syncPolicy', 'automated');
  return valueAt(automated, 'prune') === true && valueAt(automated, 'enabled') !== false;
}

export function retriesForEver(application: KubeObject): boolean {
  return Number(valueAt(application, 'spec', 'syncPolicy', 'retry', 'limit')) < 0;
}

/** The index of the finalizer that deletes an Application's objects with it, or -1. */
export function cascadingFinalizerOf(application: KubeObject): number {
  return listAt(application, 'metadata', 'finalizers').findIndex(
    (finalizer) =>
      typeof finalizer === 'string' && finalizer.split('/')[0] === 'resources-finalizer.argocd.argoproj.io',
  );
}
