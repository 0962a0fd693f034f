import { isComponent } from '../../../../base/manifest/component-operator';
import type { Unit } from '../../../gitops';
import type { ClusterView } from '../../view';

export function componentsOf({ deployment }: ClusterView): Unit[] {
  return deployment.units.filter(({ manifest }) => isComponent(manifest.object));
}
