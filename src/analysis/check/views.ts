import type { KubeObject } from '../../base/manifest/object';
import type { Manifest, ReadResult } from '../../base/manifest/read';
import { type Deployment, deploymentsOf } from '../gitops';
import type { SchemaRegistry } from '../schema/registry';
import { ClusterView } from './view';

/** Gives equal objects one identity, so that what is worked out for one holds for all. */
function objectSharer(): (manifest: Manifest) => Manifest {
  const known = new Map<string, KubeObject>();
  return (manifest) => {
    const text = JSON.stringify(manifest.object);
    const object = known.get(text);
    if (!object) known.set(text, manifest.object);
    return object && object !== manifest.object ? { ...manifest, object } : manifest;
  };
}

function looseGroup(manifests: Manifest[]): Deployment {
  return { complete: false, manifests } as Deployment;
}

/** One view for each cluster or separate group of files. `references` are known to all, and deployed to none. */
export function viewsOf(input: ReadResult, references: Manifest[], schemas: SchemaRegistry): ClusterView[] {
  const manifests = input.manifests.map(objectSharer());
  const given = new ClusterView(looseGroup(references), schemas);
  let everything: ClusterView | undefined;
  return deploymentsOf({ ...input, manifests }).map((deployment) => {
    const outside = deployment.complete
      ? given
      : (everything ??= new ClusterView(looseGroup(manifests), given.schemas, given));
    return new ClusterView(deployment, outside.schemas, outside);
  });
}
