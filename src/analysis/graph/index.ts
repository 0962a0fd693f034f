import { InputError } from '../../base/errors';
import { readManifests, type ReadResult, requireReadable } from '../../base/manifest/read';
import { referencesAt } from '../check';
import type { ClusterView } from '../check/view';
import { viewsOf } from '../check/views';
import { closest } from '../schema/suggest';
import { apisOf } from './apis';
import { clusterOf } from './applications';
import type { Graph } from './types';

export { drawGraph, type GraphFormat } from './draw';
export type { Graph, GraphApi, GraphApplication, GraphCluster, GraphReference, GraphResource } from './types';

export interface GraphOptions {
  /**
   * The clusters to draw.
   *
   * @default - all, and the APIs that no Application deploys
   */
  readonly clusters?: readonly string[];

  /**
   * Files and folders with CRDs and XRDs, and folders that `crosswave import` wrote. They are not themselves drawn.
   *
   * @default - only the pinned releases, Kubernetes' own kinds and the input
   */
  readonly with?: readonly string[];
}

function select(views: readonly ClusterView[], wanted: readonly string[]): ClusterView[] {
  const names = views.flatMap(({ name }) => name ?? []);
  const unknown = wanted.find((name) => !names.includes(name));
  if (unknown === undefined) return views.filter(({ name }) => name !== undefined && wanted.includes(name));
  const meant = closest(unknown, names);
  const some = `${names.slice(0, 10).join(', ') || 'none'}${names.length > 10 ? ', …' : ''}`;
  throw new InputError(
    `The input has no cluster "${unknown}". ${meant ? `Did you mean ${meant}?` : `It has: ${some}.`}`,
  );
}

/** {@link graph}, for what is already read. `paths` are those that it was read from. */
export function graphOf(input: ReadResult, options: GraphOptions = {}, paths?: readonly string[]): Graph {
  const { manifests, schemas } = referencesAt(options.with ?? []);
  const all = viewsOf(requireReadable(input), manifests, schemas, { paths });
  const views = options.clusters ? select(all, options.clusters) : all;
  return {
    clusters: views.flatMap(({ deployment }) => (deployment.units.length > 0 ? clusterOf(deployment) : [])),
    apis: apisOf(views),
  };
}

/**
 * The tree of Applications, and what each API composes, in the manifests of files, folders and `-` for standard input.
 *
 * @throws InputError if a path or a file cannot be read, or a cluster is not there.
 */
export function graph(paths: readonly string[], options: GraphOptions = {}): Graph {
  return graphOf(readManifests(paths), options, paths);
}
