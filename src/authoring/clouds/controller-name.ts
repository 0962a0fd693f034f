import type { CloudName } from '../../base/crossplane/managed';
import { CROSSPLANE_NAMESPACE } from '../../base/crossplane/releases';
import { shorten } from '../../base/names';

/** The name of a cluster's controller in its cloud, within that cloud's limit. */
export function controllerName(cluster: string, maxLength: number): string {
  return shorten(`crossplane-${cluster}`, maxLength);
}

/** No cluster's name holds two dashes, so no prefix is the start of another's, or of a name such as `prod-backups`. */
export function mintedPrefix(cluster: string): string {
  return `${shorten(cluster, 24)}--`;
}

/** The ServiceAccount that a cloud's providers run as, and that the cloud trusts. */
export interface Workload {
  readonly namespace: string;
  readonly name: string;
  /** The `sub` of its tokens. */
  readonly subject: string;
}

/** GKE binds an identity to a namespace and a name in every cluster of a project, so the name holds the cluster's. */
export function providerWorkload(cluster: string, cloud: CloudName): Workload {
  const name = `provider-${cloud}-${cluster}`;
  return { namespace: CROSSPLANE_NAMESPACE, name, subject: `system:serviceaccount:${CROSSPLANE_NAMESPACE}:${name}` };
}
