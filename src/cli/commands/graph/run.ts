import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, extname } from 'node:path';
import { drawGraph, graph, type GraphFormat } from '../../../analysis/graph';
import { InputError } from '../../../base/errors';
import { count } from '../../../base/text';
import type { ExitCode } from '../../command';
import { pathsOrDefault, withProjectImports } from '../../inputs';

type Format = GraphFormat | 'json';

export interface Options {
  readonly cluster?: readonly string[];
  readonly with?: readonly string[];
  readonly out?: string;
  readonly format?: Format;
}

const BY_ENDING = new Map<string, Format>([
  ['.html', 'html'],
  ['.mmd', 'mermaid'],
  ['.dot', 'dot'],
  ['.gv', 'dot'],
  ['.json', 'json'],
  ['.txt', 'text'],
]);

function formatOf(file: string | undefined): Format {
  const format = file === undefined ? 'text' : BY_ENDING.get(extname(file).toLowerCase());
  if (format) return format;
  throw new InputError(
    `"${file}" names no format. Add --format, or end it with one of: ${[...BY_ENDING.keys()].join(', ')}.`,
  );
}

export function run(
  given: readonly string[],
  { cluster, with: references, out, format = formatOf(out) }: Options,
): ExitCode {
  const paths = pathsOrDefault(given);
  const result = graph(paths, { clusters: cluster, with: withProjectImports(references) });
  const { clusters, apis } = result;
  if (clusters.length + apis.length === 0) {
    throw new InputError(
      `There is no Application, XRD or Composition to draw in ${paths.join(', ')}. Name the folder that has them.`,
    );
  }
  const text = format === 'json' ? `${JSON.stringify(result, undefined, 2)}\n` : drawGraph(result, format);
  if (out === undefined) {
    console.log(text.trimEnd());
    return 0;
  }
  mkdirSync(dirname(out), { recursive: true });
  writeFileSync(out, text);
  console.log(`Drew ${count(clusters.length, 'cluster')} and ${count(apis.length, 'API')} in ${out}.`);
  return 0;
}
