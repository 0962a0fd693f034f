import { groupKindOf, type KubeObject, listAt, stringAt, valueAt } from '../../base/manifest/object';
import { apiOf, trySamples } from '../check/renderings';
import { type ClusterView, COMPOSITION, XRD } from '../check/view';
import { flowOf } from '../flow';
import { withoutClusterFacts } from '../flow/cluster-facts';
import { groupBy } from '../gitops/collections';
import { kindsDefinedBy } from '../schema/definition';
import { composedBy, compositeTypeOf } from './composed';
import type { GraphApi } from './types';

type Composed = ReturnType<typeof composedBy>;

/** Equal for Compositions that differ only in their cluster's facts, unless those decide which fields are composed. */
function shapeOf(composition: KubeObject, cluster: ClusterView): string {
  const replacingText = (value: unknown, replace: (text: string) => string): string =>
    JSON.stringify(value, (_, member: unknown) => (typeof member === 'string' ? replace(member) : member));
  const composed = trySamples(cluster, composition).map(({ result }) => result?.resources);
  return replacingText(composition.spec, withoutClusterFacts) + replacingText(composed, () => '');
}

/** A fleet has one Composition on many clusters, and tracing it once is enough. */
function sharedRuns(): (composition: KubeObject, cluster: ClusterView) => Composed {
  const bySchema = new Map<object, Map<string, Composed>>();
  return (composition, cluster) => {
    const schema = apiOf(composition, cluster)?.schema;
    if (!schema || flowOf(composition).looksUp) return composedBy(composition, cluster);
    const known = bySchema.get(schema) ?? new Map<string, Composed>();
    const shape = `${composition.metadata?.name} ${shapeOf(composition, cluster)}`;
    const composed = known.get(shape) ?? composedBy(composition, cluster);
    bySchema.set(schema, known.set(shape, composed));
    return composed;
  };
}

function* apisIn(cluster: ClusterView, compose: typeof composedBy): Iterable<GraphApi> {
  const clusters = cluster.name === undefined ? [] : [cluster.name];
  const implemented = new Set<string>();
  for (const { object, file } of cluster.all(COMPOSITION)) {
    const type = compositeTypeOf(object);
    implemented.add(groupKindOf(type));
    const functions = listAt(object, 'spec', 'pipeline').flatMap((step) => stringAt(step, 'functionRef', 'name') ?? []);
    const composition = stringAt(object, 'metadata', 'name') ?? '';
    yield { ...type, composition, file, clusters, functions, ...compose(object, cluster) };
  }
  for (const { object, file } of cluster.all(XRD)) {
    const [definition] = kindsDefinedBy(object);
    if (!definition || implemented.has(`${definition.kind}.${definition.group}`)) continue;
    const { group, kind } = definition;
    const versions = listAt(object, 'spec', 'versions');
    const version = stringAt(versions.find((each) => valueAt(each, 'referenceable')) ?? versions[0], 'name') ?? '';
    const unknown = ['No Composition for it is in the input.'];
    yield { apiVersion: `${group}/${version}`, kind, file, clusters, functions: [], resources: [], unknown };
  }
}

/** Each Composition, with the clusters in which it gives the same picture. */
export function apisOf(clusters: readonly ClusterView[]): GraphApi[] {
  const compose = sharedRuns();
  const all = clusters.flatMap((cluster) => [...apisIn(cluster, compose)]);
  const alike = groupBy(all, (api) => JSON.stringify({ ...api, file: undefined, clusters: undefined }));
  return [...alike.values()].flatMap((group) =>
    group[0] ? { ...group[0], clusters: [...new Set(group.flatMap((api) => api.clusters))] } : [],
  );
}
