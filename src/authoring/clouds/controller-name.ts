import { shorten } from '../../base/names';

/** The name of a cluster's controller in its cloud, within that cloud's limit. */
export function controllerName(cluster: string, maxLength: number): string {
  return shorten(`crossplane-${cluster}`, maxLength);
}
