import { type KubeObject, stringAt } from '../../../base/manifest/object';
import { compareText } from '../../../base/text';
import type { LiveCluster } from '../cluster';
import type { Declared } from '../declared';
import { annotationOf, uidOf } from '../state';

const EVENT = { apiVersion: 'v1', kind: 'Event' };

/** The last warning event of each of these objects, by uid. */
export async function lastWarnings(
  cluster: LiveCluster,
  objects: readonly KubeObject[],
  namespace?: string,
): Promise<Map<string, string>> {
  if (objects.length === 0) return new Map();
  const wanted = new Set(objects.map(uidOf));
  const nothing: KubeObject = EVENT;
  const trim = (event: KubeObject): KubeObject => {
    const uid = stringAt(event, 'involvedObject', 'uid');
    const time = stringAt(event, 'lastTimestamp') ?? stringAt(event, 'eventTime') ?? '';
    return wanted.has(uid) ? { ...EVENT, uid, time, message: event.message } : nothing;
  };
  const events = await cluster.list(EVENT, { namespace, query: { fieldSelector: 'type=Warning' }, trim });
  return new Map(
    events
      .filter((event) => event !== nothing)
      .sort((a, b) => compareText(String(a.time), String(b.time)))
      .map((event) => [String(event.uid), stringAt(event, 'message') ?? '']),
  );
}

/** The email of the controller's GCP identity, which a deny policy must except. */
export function controllerOf(declared: Declared | undefined): string | undefined {
  return declared?.objects
    .filter(({ kind, metadata }) => kind === 'ServiceAccount' && metadata?.namespace === 'crossplane-system')
    .map((account) => annotationOf(account, 'iam.gke.io/gcp-service-account'))
    .find(Boolean);
}
