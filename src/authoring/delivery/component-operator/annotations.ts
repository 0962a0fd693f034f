import { SYNC_OPTIONS, SYNC_WAVE } from '../../../base/manifest/argocd';
import { APPLY_ORDER, DELETE_POLICY, STATUS_HINT, STATUS_HINTS } from '../../../base/manifest/component-operator';
import { groupKindOf } from '../../../base/manifest/object';
import type { Adapt, DeliveryPlan } from '../delivery';

/** Ready can stay True long after the controller has lost sight of a resource. */
const READY_AND_SYNCED = 'has-ready-condition,conditions=Synced';

/** Says in component-operator's annotations what the charts say in Argo CD's. One that the user wrote stays. */
export function annotator({ managedKinds, compositeKinds }: DeliveryPlan): Adapt {
  const reconciled = new Set([...managedKinds, ...compositeKinds].map(groupKindOf));
  return (object, chart) => {
    const { [SYNC_WAVE]: wave, [SYNC_OPTIONS]: options = '', ...own } = object.metadata?.annotations ?? {};
    const kind = groupKindOf(object);
    const hint = STATUS_HINTS[kind] ?? (reconciled.has(kind) ? READY_AND_SYNCED : undefined);
    const isPruned = chart.place.prune && !/\bPrune=(?:false|confirm)\b/.test(options);
    const annotations = {
      ...(wave && { [APPLY_ORDER]: wave }),
      // It goes when it leaves Git, and still stays when its Component is deleted.
      ...(isPruned && { [DELETE_POLICY]: 'orphan-on-delete' }),
      ...(hint && { [STATUS_HINT]: hint }),
      ...own,
    };
    const metadata = { ...object.metadata, annotations };
    if (Object.keys(annotations).length === 0) Reflect.deleteProperty(metadata, 'annotations');
    return { ...object, metadata };
  };
}
