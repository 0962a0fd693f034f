import { HEALTH_KEY_PREFIX } from '../../../../base/manifest/argocd';
import { groupBy } from '../../../gitops/collections';
import type { ClusterRule } from '../../rule';
import { WAVE_FIELD } from './need';

export const wavesDoNotWait: ClusterRule = {
  id: 'order/waves-do-not-wait',
  severity: 'warning',
  why: 'Argo CD has no health check for Applications, so it creates them two seconds apart, whatever their waves and their state.',
  fix: `Set ${HEALTH_KEY_PREFIX}argoproj.io_Application in argocd-cm, to a script that covers this Application.`,
  *check(cluster) {
    for (const units of groupBy(cluster.deployment.units, ({ placement }) => placement.unit).values()) {
      const lastWave = units.reduce((last, { placement }) => Math.max(last, placement.wave), -Infinity);
      const unit = units.find(({ gated, placement }) => !gated && placement.wave < lastWave);
      if (!unit) continue;
      const cause =
        unit.gated === false ? 'argocd-cm has no health check for it' : 'no health check for it is in sight';
      yield {
        object: unit.manifest,
        field: WAVE_FIELD,
        message: `The Applications after wave ${unit.placement.wave} do not wait for this one: ${cause}.`,
      };
    }
  },
};
