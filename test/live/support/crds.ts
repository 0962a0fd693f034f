import type { Api, Kind, Live, Target } from './api';
import { crdNames, readCrd } from './shared';
import { waitFor } from './wait';

export const CRD = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' };

/** The kind at the version in which it is stored. */
export function storedKind({ spec }: Live): Kind {
  const { name } = spec.versions.find((version: any) => version.storage);
  return { apiVersion: `${spec.group}/${name}`, kind: spec.names.kind };
}

/** Installs CRDs, each given as an object or as a pattern of `crdNames`, and waits until they are served. */
export async function installCrds(api: Api, sources: readonly (string | Target)[]) {
  const crds = sources.flatMap((source): Target[] => {
    if (typeof source !== 'string') return [source];
    const names = crdNames(source);
    if (names.length === 0) throw new Error(`No CRD matches "${source}".`);
    return names.map(readCrd);
  });
  return Promise.all(
    crds.map(async (crd) => {
      const live = await api.apply(crd);
      await waitFor(`${live.metadata.name} to be served`, () => api.list(storedKind(live)));
      return live;
    }),
  );
}
