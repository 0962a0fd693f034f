// What a live Argo CD Application says of itself.
import { SYNC_WAVE } from '../../../base/manifest/argocd';
import { groupOf, type KubeObject, listAt, stringAt, valueAt } from '../../../base/manifest/object';
import { annotationOf, TRACKING_ID, listedRef } from '../state';
import type { UnitKind } from './types';

function phaseOf(application: KubeObject): string | undefined {
  return stringAt(application, 'status', 'operationState', 'phase');
}

function isSyncing(application: KubeObject): boolean {
  return application.operation !== undefined || ['Running', 'Terminating'].includes(phaseOf(application) ?? '');
}

function stateOf({ status }: KubeObject): ReturnType<UnitKind['stateOf']> {
  return { sync: stringAt(status, 'sync', 'status'), health: stringAt(status, 'health', 'status') };
}

/** By the rules of the health check that gates the next chart. */
function holdUpOf(application: KubeObject): string | undefined {
  const { status } = application;
  const broken = listAt(status, 'conditions').find((condition) =>
    ['ComparisonError', 'InvalidSpecError'].includes(stringAt(condition, 'type') ?? ''),
  );
  if (broken) return stringAt(broken, 'message') ?? 'Argo CD cannot read its source.';
  const { sync, health } = stateOf(application);
  if (sync !== 'Synced' && sync !== 'OutOfSync') return 'Argo CD has not compared it with Git yet.';
  const lastWord = stringAt(status, 'operationState', 'message');
  if (isSyncing(application)) return lastWord ?? 'It is syncing.';
  const pending = listAt(status, 'resources').find(
    (entry) => stringAt(entry, 'status') !== 'Synced' && valueAt(entry, 'requiresPruning') !== true,
  );
  if (pending) {
    const failure = phaseOf(application) === 'Succeeded' ? undefined : lastWord;
    return failure ?? `${stringAt(pending, 'kind')} ${stringAt(pending, 'name')} differs from Git.`;
  }
  return health === 'Healthy' ? undefined : `It is ${health ?? 'of unknown health'}.`;
}

export const APPLICATIONS: UnitKind = {
  type: { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application' },
  objectsOf: (application) =>
    listAt(application, 'status', 'resources').map((entry) => ({
      ref: listedRef(entry),
      leftover: valueAt(entry, 'requiresPruning') === true,
    })),
  stateOf,
  holdUpOf,
  rankOf: (application) => Number(annotationOf(application, SYNC_WAVE)) || 0,
  clusterOf({ metadata, spec }) {
    // A tenant may be named `apps` too, but it never has Argo CD's namespace.
    if (stringAt(spec, 'destination', 'namespace') !== metadata?.namespace) return undefined;
    return /(?:^|\/)([a-z][^/]*)\/apps$/.exec(stringAt(spec, 'source', 'path') ?? '')?.[1];
  },
  isHealing(application) {
    const automated = valueAt(application, 'spec', 'syncPolicy', 'automated');
    return (!!automated && valueAt(automated, 'enabled') !== false) || isSyncing(application);
  },
  // A sync that is retrying outlives the policy that started it.
  pausing: (application) => ({
    spec: { syncPolicy: { automated: null } },
    ...(phaseOf(application) === 'Running' && { status: { operationState: { phase: 'Terminating' } } }),
  }),
  // A copy of the annotation on another object does not count.
  trackerOf(object) {
    const [, application, type, name] =
      /^(?:[^:_]*_)?([^:]+):([^:]*):[^/]*\/(.*)$/.exec(annotationOf(object, TRACKING_ID) ?? '') ?? [];
    return type === `${groupOf(object)}/${object.kind}` && name === object.metadata?.name ? application : undefined;
  },
};
