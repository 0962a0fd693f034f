import type { Finding } from '../base/manifest/finding';

const MOST_CLUSTERS_NAMED = 5;

/** An API's path does not say which of the clusters that offer it is at fault. */
function withClusters(finding: Finding, names: readonly string[]): Finding {
  const more = names.length - MOST_CLUSTERS_NAMED;
  const listed = names.slice(0, MOST_CLUSTERS_NAMED).join(', ') + (more > 0 ? ` and ${more} more` : '');
  return { ...finding, message: `On ${listed}: ${finding.message}` };
}

/**
 * A mistake in something that many clusters share is one mistake. It names them, unless it is on them all.
 * `paths` has the construct path of each cluster, by name.
 */
export function mergeFindings(findings: readonly Finding[], paths: ReadonlyMap<string, string>): Finding[] {
  const merged = new Map<string, { readonly first: Finding; readonly clusters: Set<string> }>();
  for (const finding of findings) {
    const { rule, path, file, line, field, message, cluster } = finding;
    const key = JSON.stringify([rule, path, file, line, field, message]);
    const entry = merged.get(key) ?? { first: finding, clusters: new Set() };
    if (cluster) entry.clusters.add(cluster);
    merged.set(key, entry);
  }
  const isShared = ({ cluster, path }: Finding): boolean =>
    cluster !== undefined && !`${path}/`.startsWith(`${paths.get(cluster)}/`);
  return Array.from(merged.values(), ({ first, clusters }) =>
    isShared(first) && clusters.size < paths.size ? withClusters(first, [...clusters]) : first,
  );
}
