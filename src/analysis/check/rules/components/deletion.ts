import { DELETE_POLICY } from '../../../../base/manifest/component-operator';
import type { ClusterRule } from '../../rule';
import { dataIn } from '../argocd/data';
import { summarize } from '../argocd/deletion';
import { componentsOf } from './units';

export const deletesData: ClusterRule = {
  id: 'components/deletes-data',
  severity: 'warning',
  why: 'By default component-operator deletes an object that leaves its source, and all objects with their Component.',
  fix: `Set spec.deletePolicy to Orphan, or give each such object the annotation ${DELETE_POLICY}: orphan.`,
  *check(cluster) {
    for (const unit of componentsOf(cluster)) {
      const holders = unit.members.filter(({ manifest }) => cluster.memo(dataIn).has(manifest));
      const pruned = holders.filter(({ prune }) => prune === 'automatic');
      const exposed = pruned.length > 0 ? pruned : holders.filter(({ cascade }) => cascade === 'automatic');
      if (exposed.length === 0) continue;
      const cause = pruned.length > 0 ? 'Removing its file' : 'Deleting this Component';
      yield {
        object: unit.manifest,
        field: ['spec', 'deletePolicy'],
        message: `${cause} deletes ${summarize(cluster, exposed)}`,
      };
    }
  },
};
