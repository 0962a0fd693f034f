import { dependenciesOf } from '../../../gitops/components/dependencies';
import type { ClusterRule } from '../../rule';
import { componentsOf } from './units';

export const brokenDependency: ClusterRule = {
  id: 'components/broken-dependency',
  severity: 'error',
  why: 'A Component is not applied until each of its dependencies is Ready.',
  fix: 'Correct the name, or remove the dependency.',
  *check(cluster) {
    const units = componentsOf(cluster);
    for (const unit of units) {
      for (const [index, other] of dependenciesOf(unit, units).entries()) {
        const place = { object: unit.manifest, field: ['spec', 'dependencies', index] };
        if (other?.placement.awaits?.has(unit.placement)) {
          yield { ...place, message: `Component ${other.name} in turn waits for this one, so neither ever starts.` };
        } else if (!other && cluster.complete) {
          // It may be a part of the cluster that is older than the platform, such as its network.
          yield { ...place, severity: 'warning', message: 'No Component here has this name.' };
        }
      }
    }
  },
};
