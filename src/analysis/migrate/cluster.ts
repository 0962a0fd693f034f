import { groupKindOf, type KubeObject, listAt, stringAt } from '../../base/manifest/object';
import { ApiError, type ClusterClient, connect, ifFound } from '../live/client';
import type { KubeconfigOptions } from '../live/kubeconfig';
import { recordsAt } from './kinds';

export interface Served {
  readonly apiVersion: string;
  readonly kind: string;
  /** Crossplane's are `managed`, `composite` and `claim`. */
  readonly categories: readonly unknown[];
}

/** Hears of what the cluster refuses to show. If it returns, the reading goes on. */
export type OnRefusal = (error: ApiError) => void;

export function orRefusal(onRefusal: OnRefusal): (error: unknown) => undefined {
  return (error) => (error instanceof ApiError && error.status !== 404 ? void onRefusal(error) : ifFound(error));
}

/** Every object of the wanted kinds. It asks group by group, as an install of v1 may be older than aggregated discovery. */
export async function listKinds(
  client: ClusterClient,
  isWanted: (kind: Served) => boolean,
  onRefusal: OnRefusal,
): Promise<KubeObject[]> {
  const objects: KubeObject[][] = [];
  const seen = new Set<string>();
  for (const group of recordsAt(await client.get('/apis'), 'groups')) {
    if (/^[^.]*$|\.k8s\.io$/.test(String(group.name))) continue;
    for (const apiVersion of recordsAt(group, 'versions').map(({ groupVersion }) => String(groupVersion))) {
      const served = recordsAt(await client.get(`/apis/${apiVersion}`).catch(orRefusal(onRefusal)), 'resources');
      const lists = served.map(async (entry) => {
        const type = { apiVersion, kind: stringAt(entry, 'kind') ?? '', categories: listAt(entry, 'categories') };
        const plural = String(entry.name);
        if (plural.includes('/') || seen.has(groupKindOf(type)) || !isWanted(type)) return [];
        seen.add(groupKindOf(type));
        return (await client.list(`/apis/${apiVersion}/${plural}`).catch(orRefusal(onRefusal))) ?? [];
      });
      objects.push(...(await Promise.all(lists)));
    }
  }
  return objects.flat();
}

/** What `kubectl get composite,managed` gives. It reads no Secret. */
export async function readComposed(options: KubeconfigOptions): Promise<KubeObject[]> {
  const isWanted = ({ categories }: Served): boolean =>
    categories.includes('composite') || categories.includes('managed');
  return listKinds(await connect(options), isWanted, (error) => {
    // Part of an export would pass for all of it. A server that is down, such as that of metrics, is not Crossplane's.
    if (error.status !== 503) throw error;
  });
}
