import type { KubeObject } from '../../base/manifest/object';
import type { Manifest, ReadResult } from '../../base/manifest/read';
import { type Deployment, type DeploymentOptions, deploymentsOf } from '../gitops';
import type { SchemaRegistry } from '../schema/registry';
import { ClusterView } from './view';

/** Gives equal objects one identity, so that what is worked out for one holds for all. */
function objectSharer(): (object: KubeObject) => KubeObject {
  const known = new Map<string, KubeObject>();
  return (object) => {
    const text = JSON.stringify(object);
    const first = known.get(text);
    if (!first) known.set(text, object);
    return first ?? object;
  };
}

/** Objects that are known, and that nothing deploys. */
function undeployed(manifests: readonly Manifest[]): Deployment {
  const nothing = (): undefined => undefined;
  return { complete: false, manifests, placements: [], units: [], placementOf: nothing, hasHealthCheck: nothing };
}

export interface ViewOptions extends DeploymentOptions {
  /** Whether the input's equal objects are one already. */
  readonly areShared?: boolean;
}

/** One view for each cluster or separate group of files. `references` are known to all, and deployed to none. */
export function viewsOf(
  input: ReadResult,
  references: readonly Manifest[],
  schemas: SchemaRegistry,
  { areShared, ...options }: ViewOptions = {},
): ClusterView[] {
  const share = objectSharer();
  const manifests = areShared
    ? input.manifests
    : input.manifests.map((manifest) => ({ ...manifest, object: share(manifest.object) }));
  const given = new ClusterView(undeployed(references), schemas);
  let everything: ClusterView | undefined;
  return deploymentsOf({ ...input, manifests }, options).map((deployment) => {
    const outside = deployment.complete
      ? given
      : (everything ??= new ClusterView(undeployed(manifests), given.schemas, given));
    return new ClusterView(deployment, outside.schemas, outside);
  });
}
