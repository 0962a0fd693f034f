import { type KubeObject, listAt, stringAt, valueAt } from '../../../base/manifest/object';
import { matchesGlob, matchesPathGlob } from '../glob';
import { destinationOf, IN_CLUSTER_NAME, IN_CLUSTER_SERVER } from './application';

function normalizeUrl(url: string): string {
  return url
    .trim()
    .toLowerCase()
    .replace(/\.git$/, '')
    .replace(/^ssh:\/\//, '')
    .replace(/^([^/@:]+@[^/:]+):/, '$1/');
}

/** An entry that starts with `!` refuses what it matches, and admits the rest. */
export function permitsSource(project: KubeObject, repository: string): boolean {
  const verdicts = listAt(project, 'spec', 'sourceRepos').map((entry) => {
    const pattern = stringAt(entry) ?? '';
    const denies = pattern.startsWith('!');
    return { denies, matches: matchesPathGlob(normalizeUrl(pattern.slice(denies ? 1 : 0)), normalizeUrl(repository)) };
  });
  if (verdicts.some(({ denies, matches }) => denies && matches)) return false;
  return verdicts.some(({ denies, matches }) => denies || matches);
}

function admits(pattern: string, value: string): boolean {
  return pattern.startsWith('!') ? !matchesGlob(pattern.slice(1), value) : matchesGlob(pattern, value);
}

/** A cluster has a name and an address, and an Application gives only one. The other is taken to match. */
export function permitsDestination(project: KubeObject, application: KubeObject, namespace: string): boolean {
  const given = valueAt(application, 'spec', 'destination');
  const isLocal = destinationOf(application) === '';
  const name = stringAt(given, 'name') || (isLocal ? IN_CLUSTER_NAME : undefined);
  const server = stringAt(given, 'server') || (isLocal ? IN_CLUSTER_SERVER : undefined);
  let permitted = false;
  for (const entry of listAt(project, 'spec', 'destinations')) {
    const pattern = (field: string): string => stringAt(entry, field) ?? '';
    const fits = (field: string, value?: string): boolean =>
      pattern(field) !== '' && (value === undefined || admits(pattern(field), value));
    const denies = (field: string, value?: string): boolean => pattern(field).startsWith('!') && !fits(field, value);
    const clusterFits = fits('name', name) || fits('server', server);
    const namespaceFits = admits(pattern('namespace'), namespace);
    if (clusterFits && namespaceFits) permitted = true;
    else if (denies('name', name) || (namespaceFits && denies('server', server))) return false;
    else if (server !== undefined && fits('server', server) && denies('namespace', namespace)) return false;
  }
  return permitted;
}

export interface ProjectSubject {
  readonly group: string;
  readonly kind: string;
  readonly name?: string;
  readonly namespaced: boolean;
}

/** The list of an AppProject that keeps an object out. Undefined if none does. */
export function listThatForbids(
  project: KubeObject,
  { group, kind, name, namespaced }: ProjectSubject,
): string | undefined {
  const matches = (entry: unknown): boolean => {
    const names = namespaced ? undefined : stringAt(entry, 'name');
    return (
      matchesGlob(stringAt(entry, 'group') ?? '', group) &&
      matchesGlob(stringAt(entry, 'kind') ?? '', kind) &&
      (!names || matchesGlob(names, name ?? ''))
    );
  };
  const scope = namespaced ? 'namespace' : 'cluster';
  const [allowing, denying] = [`${scope}ResourceWhitelist`, `${scope}ResourceBlacklist`];
  if (listAt(project, 'spec', denying).some(matches)) return denying;
  // Without a list, every namespaced kind is allowed, and no cluster-scoped one.
  if (namespaced && !valueAt(project, 'spec', allowing)) return undefined;
  return listAt(project, 'spec', allowing).some(matches) ? undefined : allowing;
}
