import { isKubeObject, type KubeObject, valueAt } from '../../base/manifest/object';
import { compareText } from '../../base/text';
import { PIPELINE_KINDS, pipelineOf } from './pipeline';
import { inputDefinitionOf } from './rules/schema/function-input';
import { withoutSchema } from './rules/schema/kinds';
import { isEncrypted } from './rules/schema/validation';
import type { ClusterView } from './view';

/** A kind whose objects were not judged by a schema. The other rules still saw them. */
export interface UncheckedKind {
  readonly apiVersion: string;
  readonly kind: string;
}

function uncheckedIn(cluster: ClusterView): KubeObject[] {
  const unknown = cluster
    .memo(withoutSchema)
    .filter(
      ({ lookup }) => lookup.status === 'unknown-group' || ('groupIsComplete' in lookup && !lookup.groupIsComplete),
    );
  const inputs = PIPELINE_KINDS.flatMap((kind) => cluster.all(kind))
    .flatMap(({ object }) => pipelineOf(object).map(({ step }) => valueAt(step, 'input')))
    .filter(isKubeObject);
  return [
    ...unknown.map(({ object }) => object.object),
    ...inputs.filter((input) => !inputDefinitionOf(input, cluster.schemas)),
    ...cluster.manifests.map(({ object }) => object).filter(isEncrypted),
  ];
}

export function uncheckedKinds(clusters: readonly ClusterView[]): UncheckedKind[] {
  const kinds = new Map(
    clusters.flatMap(uncheckedIn).map(({ apiVersion, kind }) => [`${apiVersion} ${kind}`, { apiVersion, kind }]),
  );
  return [...kinds].sort(([a], [b]) => compareText(a, b)).map(([, kind]) => kind);
}
