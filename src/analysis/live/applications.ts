// What a live Argo CD Application says of itself.
import { SYNC_WAVE } from '../../base/manifest/argocd';
import { groupOf, type KubeObject, listAt, type ObjectRef, stringAt, valueAt } from '../../base/manifest/object';
import { annotationOf, TRACKING_ID } from './state';

export const APPLICATION = { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application' };
export const MANAGED_BY = 'app.kubernetes.io/managed-by';

export interface TrackedObject {
  readonly ref: ObjectRef;
  readonly synced: boolean;
  /** Whether it has left Git. */
  readonly leftover: boolean;
}

/** A team's own repository and a retiring tenant are not, so that they cannot degrade the platform. */
export function isGated(application: KubeObject): boolean {
  return application.metadata?.labels?.[MANAGED_BY] === 'crosswave';
}

export function waveOf(object: KubeObject): number {
  return Number(annotationOf(object, SYNC_WAVE)) || 0;
}

export function objectsOf(application: KubeObject): TrackedObject[] {
  return listAt(application, 'status', 'resources').map((entry) => ({
    ref: {
      apiVersion: [stringAt(entry, 'group'), stringAt(entry, 'version')].filter(Boolean).join('/'),
      kind: stringAt(entry, 'kind') ?? '',
      namespace: stringAt(entry, 'namespace'),
      name: stringAt(entry, 'name'),
    },
    synced: stringAt(entry, 'status') === 'Synced',
    leftover: valueAt(entry, 'requiresPruning') === true,
  }));
}

/** The name of the Application that applied an object. A copy of the annotation on another object does not count. */
export function trackerOf(object: KubeObject): string | undefined {
  const [, application, type, name] =
    /^(?:[^:_]*_)?([^:]+):([^:]*):[^/]*\/(.*)$/.exec(annotationOf(object, TRACKING_ID) ?? '') ?? [];
  return type === `${groupOf(object)}/${object.kind}` && name === object.metadata?.name ? application : undefined;
}

/** For a cluster's root Application: the cluster's name, which is its folder's. */
export function clusterOfRoot(application: KubeObject): string | undefined {
  const cluster = /([^/]+)\/apps$/.exec(stringAt(application, 'spec', 'source', 'path') ?? '')?.[1];
  return cluster && application.metadata?.name?.endsWith(`.${cluster}`) ? cluster : undefined;
}

export function isSyncing(application: KubeObject): boolean {
  const phase = stringAt(application, 'status', 'operationState', 'phase');
  return application.operation !== undefined || phase === 'Running' || phase === 'Terminating';
}

/** Why a chart is not done, by the rules of the health check that gates the next one. */
export function holdUpOf(application: KubeObject): string | undefined {
  const { status } = application;
  const broken = listAt(status, 'conditions').find((condition) =>
    ['ComparisonError', 'InvalidSpecError'].includes(stringAt(condition, 'type') ?? ''),
  );
  if (broken) return stringAt(broken, 'message') ?? 'Argo CD cannot read its source.';
  const [sync, health] = [stringAt(status, 'sync', 'status'), stringAt(status, 'health', 'status')];
  if (sync !== 'Synced' && sync !== 'OutOfSync') return 'Argo CD has not compared it with Git yet.';
  const lastWord = stringAt(status, 'operationState', 'message');
  if (isSyncing(application)) return lastWord ?? 'It is syncing.';
  const pending = objectsOf(application).find(({ synced, leftover }) => !synced && !leftover);
  if (pending) {
    const failed = stringAt(status, 'operationState', 'phase') !== 'Succeeded';
    return (failed ? lastWord : undefined) ?? `${pending.ref.kind} ${pending.ref.name} differs from Git.`;
  }
  return health === 'Healthy' ? undefined : `It is ${health ?? 'of unknown health'}.`;
}
