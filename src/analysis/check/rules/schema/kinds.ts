import type { KindSummary } from '../../../../base/manifest/kind-schema';
import { groupOf, type KubeObject, versionOf } from '../../../../base/manifest/object';
import type { Manifest } from '../../../../base/manifest/read';
import type { Lookup } from '../../../schema/registry';
import { everyObjectOf, namespacedTwinOf } from '../../resources';
import type { ClusterRule } from '../../rule';
import type { ClusterView } from '../../view';

/** The objects for which the cluster has no schema, and why. */
export function withoutSchema(cluster: ClusterView): { object: Manifest; lookup: Lookup }[] {
  const lookups = new Map<string, Lookup>();
  return cluster.memo(everyObjectOf).flatMap((object) => {
    if (cluster.schemas.find(object.object)) return [];
    const type = `${object.object.kind} ${object.object.apiVersion}`;
    const lookup = lookups.get(type) ?? cluster.schemas.lookup(object.object);
    lookups.set(type, lookup);
    return [{ object, lookup }];
  });
}

function apiVersionsOf({ group, versions }: KindSummary): string {
  return versions.map((version) => (group ? `${group}/${version}` : version)).join(' or ');
}

function servedForms(object: KubeObject, summary: KindSummary, cluster: ClusterView): string {
  if (summary.versions.length === 0) return 'Set served: true on a version of its definition.';
  const group = namespacedTwinOf(summary.group);
  const twin = group && cluster.schemas.summary({ apiVersion: `${group}/`, kind: object.kind });
  if (!twin) return `Use ${apiVersionsOf(summary)}.`;
  return `Use ${apiVersionsOf(twin)} or, for the cluster-scoped kind, ${apiVersionsOf(summary)}.`;
}

export const versionNotServed: ClusterRule = {
  id: 'schema/version-not-served',
  severity: 'error',
  why: 'The API server knows no such version of the kind, so the object cannot be applied.',
  fix: 'Use a version that the kind serves. A Composition is apiextensions.crossplane.io/v1, even in Crossplane v2.',
  *check(cluster) {
    for (const { object, lookup } of cluster.memo(withoutSchema)) {
      if (lookup.status !== 'version-not-served') continue;
      const message = `${object.object.kind} is not served at ${object.object.apiVersion}.`;
      yield { object, field: ['apiVersion'], message, fix: servedForms(object.object, lookup.summary, cluster) };
    }
  },
};

function otherHome(object: KubeObject, cluster: ClusterView): string | undefined {
  const isBuiltIn = (group: string): boolean => !group.includes('.') || group.endsWith('.k8s.io');
  if (!isBuiltIn(groupOf(object))) return undefined;
  const home = cluster.schemas.kinds().find(({ group, kind }) => kind === object.kind && isBuiltIn(group));
  return home && `Use apiVersion ${apiVersionsOf(home)}.`;
}

export const unknownKind: ClusterRule = {
  id: 'schema/unknown-kind',
  severity: 'error',
  why: 'Every kind of this API group is known, and this is not one of them, so the object cannot be applied.',
  fix: 'Correct the kind or the group. If a newer release has the kind, pass its CRD with --with.',
  *check(cluster) {
    for (const { object, lookup } of cluster.memo(withoutSchema)) {
      if (lookup.status !== 'unknown-kind') continue;
      const { kind } = object.object;
      const group = groupOf(object.object) || versionOf(object.object);
      const meant = lookup.suggestion && `Did you mean ${lookup.suggestion}?`;
      const violation = { object, field: ['kind'], message: `${group} has no kind ${kind}.` };
      if (lookup.groupIsComplete) yield { ...violation, fix: otherHome(object.object, cluster) ?? meant };
      else if (lookup.suggestion?.toLowerCase() === kind.toLowerCase()) yield { ...violation, fix: meant };
    }
  },
};
