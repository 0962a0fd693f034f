import { InputError } from '../../base/errors';
import { listAt, stringAt } from '../../base/manifest/object';
import type { ClusterClient } from './client';

const AGGREGATED = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList';

/** One version of a kind that the cluster serves. */
export interface ServedKind {
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
  readonly namespaced: boolean;
  /** Crossplane's are `managed`, `composite` and `claim`. */
  readonly categories: readonly string[];
  readonly shortNames: readonly string[];
}

export interface Discovery {
  /** A group's preferred version comes first. */
  readonly kinds: readonly ServedKind[];
  /** API versions whose server does not answer, so that their kinds may be missing. */
  readonly stale: readonly string[];
}

async function groupsAt(client: ClusterClient, path: string): Promise<readonly unknown[]> {
  const answer = await client.request('GET', path, { headers: { Accept: `${AGGREGATED},application/json` } });
  if (stringAt(answer, 'kind') === 'APIGroupDiscoveryList') return listAt(answer, 'items');
  throw new InputError(
    `The cluster "${client.context}" lacks aggregated discovery. It needs Kubernetes 1.30 or later.`,
  );
}

/** Discovery says in two small answers what would take hundreds of megabytes of CRDs. */
export async function discover(client: ClusterClient): Promise<Discovery> {
  const groups = await Promise.all([groupsAt(client, '/api'), groupsAt(client, '/apis')]);
  const versions = groups.flat().flatMap((group) =>
    listAt(group, 'versions').map((served) => ({
      served,
      apiVersion: [stringAt(group, 'metadata', 'name'), stringAt(served, 'version')].filter(Boolean).join('/'),
    })),
  );
  return {
    kinds: versions.flatMap(({ served, apiVersion }) =>
      listAt(served, 'resources').map((entry) => ({
        apiVersion,
        kind: stringAt(entry, 'responseKind', 'kind') ?? '',
        plural: stringAt(entry, 'resource') ?? '',
        namespaced: stringAt(entry, 'scope') === 'Namespaced',
        categories: listAt(entry, 'categories').map(String),
        shortNames: listAt(entry, 'shortNames').map(String),
      })),
    ),
    stale: versions.filter(({ served }) => stringAt(served, 'freshness') === 'Stale').map((each) => each.apiVersion),
  };
}
