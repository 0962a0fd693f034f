import { InputError } from '../../../base/errors';
import type { Graph } from '../types';
import { apiPicture } from './api-picture';
import { clusterPicture } from './cluster-picture';
import { toDot } from './dot';
import { toMermaid } from './mermaid';
import { toPage } from './page';
import type { Picture } from './picture';
import { toText } from './text';

export type GraphFormat = 'text' | 'mermaid' | 'dot' | 'html';

const picturesOf = ({ clusters, apis }: Graph): Picture[] => [...clusters.map(clusterPicture), ...apis.map(apiPicture)];

const FORMATS = new Map<GraphFormat, (graph: Graph) => string>([
  ['text', toText],
  ['mermaid', (graph) => toMermaid(picturesOf(graph))],
  ['dot', (graph) => toDot(picturesOf(graph))],
  ['html', ({ clusters, apis }) => toPage({ Clusters: clusters.map(clusterPicture), APIs: apis.map(apiPicture) })],
]);

/** The text of a file: a tree for a terminal, a Mermaid flowchart, Graphviz's DOT, or a page that needs no other file. */
export function drawGraph(graph: Graph, format: GraphFormat): string {
  const draw = FORMATS.get(format);
  if (!draw) throw new InputError(`There is no format "${format}". Use one of: ${[...FORMATS.keys()].join(', ')}.`);
  return draw(graph);
}
