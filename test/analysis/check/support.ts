import { applyRules, findingOf } from '../../../src/analysis/check/apply-rules';
import type { Rule } from '../../../src/analysis/check/rule';
import { ClusterView } from '../../../src/analysis/check/view';
import { viewsOf } from '../../../src/analysis/check/views';
import { SchemaRegistry } from '../../../src/analysis/schema/registry';
import { readManifestsInMemory, requireReadable } from '../../../src/base/manifest/read';
import { toYamlStream } from '../../../src/base/manifest/write-yaml';

/** YAML text, or objects. */
type Content = string | readonly object[];

/** One file, or files by path. */
export type Input = Content | Record<string, Content>;

export function read(input: Input) {
  const files = typeof input === 'string' || Array.isArray(input) ? { 'input.yaml': input as Content } : input;
  const texts = Object.entries(files).map(
    ([path, content]) => [path, typeof content === 'string' ? content : toYamlStream(content as object[])] as const,
  );
  return requireReadable(readManifestsInMemory(new Map(texts)));
}

/** `complete` overrides what the files say of themselves. */
export function viewsFor(input: Input, { complete }: { complete?: boolean } = {}) {
  const views = viewsOf(read(input), [], SchemaRegistry.standard());
  if (complete === undefined) return views;
  return views.map((view) => new ClusterView({ ...view.deployment, complete }, view.schemas, view.outside));
}

/** What these rules find in the input. */
export function findingsOf(rules: Rule | readonly Rule[], input: Input, options: { complete?: boolean } = {}) {
  return Array.from(
    applyRules([rules].flat(), viewsFor(input, options), (cluster) => cluster.manifests),
    findingOf,
  );
}
