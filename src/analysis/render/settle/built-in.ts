import {
  groupKindOf,
  type JsonRecord,
  type KubeObject,
  recordAt,
  stringAt,
  valueAt,
} from '../../../base/manifest/object';
import { refuseBlanks } from '../../template/tape';
import { FIXED_TIME, withConditions } from '../conditions';
import { mergeRecords } from '../merge';
import { addressOf, hostOf, type Subject } from './values';

type MakeStatus = (object: KubeObject, subject: Subject) => JsonRecord;

function counts(value: unknown, fields: string): JsonRecord {
  return Object.fromEntries(fields.split(' ').map((field) => [field, value]));
}

function replicas(object: KubeObject, fields: string): JsonRecord {
  const wanted = valueAt(object, 'spec', 'replicas') ?? 1;
  return {
    observedGeneration: object.metadata?.generation,
    ...counts(wanted, `replicas readyReplicas availableReplicas ${fields}`),
  };
}

function met(type: string, reason: string): JsonRecord {
  return { conditions: withConditions([], [{ type, status: 'True', reason }]) };
}

const balanced: MakeStatus = (_, subject) => ({
  loadBalancer: { ingress: [{ hostname: hostOf(subject), ip: addressOf(subject) }] },
});

/** The status of each of Kubernetes' kinds once its controller is content. */
const STATUSES: Readonly<Record<string, MakeStatus>> = {
  'Deployment.apps': (object) => ({
    ...replicas(object, 'updatedReplicas'),
    ...met('Available', 'MinimumReplicasAvailable'),
  }),
  'StatefulSet.apps': (object, { name }) => ({
    ...replicas(object, 'updatedReplicas currentReplicas'),
    ...counts(`${name}-1`, 'currentRevision updateRevision'),
  }),
  'ReplicaSet.apps': (object) => replicas(object, 'fullyLabeledReplicas'),
  'DaemonSet.apps': () =>
    counts(1, 'desiredNumberScheduled currentNumberScheduled updatedNumberScheduled numberReady numberAvailable'),
  'Job.batch': () => ({
    succeeded: 1,
    ...counts(FIXED_TIME, 'startTime completionTime'),
    ...met('Complete', 'CompletionsReached'),
  }),
  'CronJob.batch': () => counts(FIXED_TIME, 'lastScheduleTime lastSuccessfulTime'),
  'HorizontalPodAutoscaler.autoscaling': (object) => ({
    ...counts(valueAt(object, 'spec', 'minReplicas') ?? 1, 'currentReplicas desiredReplicas'),
    ...met('ScalingActive', 'ValidMetricFound'),
  }),
  'Ingress.networking.k8s.io': balanced,
  Service: (object, subject) =>
    stringAt(object, 'spec', 'type') === 'LoadBalancer' ? balanced(object, subject) : { loadBalancer: {} },
  Pod: (_, subject) => ({ phase: 'Running', podIP: addressOf(subject), ...met('Ready', 'ContainersReady') }),
  PersistentVolumeClaim: () => ({ phase: 'Bound' }),
  Namespace: () => ({ phase: 'Active' }),
};

/** An object of one of Kubernetes' own kinds, with what the cluster adds to it. An observed address stays. */
export function builtInFields(object: KubeObject, subject: Subject, previous: JsonRecord): KubeObject {
  const madeUp = STATUSES[groupKindOf(object)]?.(object, subject);
  if (!madeUp) return object;
  refuseBlanks(object);
  const hasAddress = valueAt(previous, 'loadBalancer', 'ingress', 0) !== undefined;
  const status = { ...mergeRecords(previous, madeUp), ...(hasAddress && { loadBalancer: previous.loadBalancer }) };
  if (object.kind !== 'Service' || stringAt(object, 'spec', 'type') === 'ExternalName') return { ...object, status };
  return { ...object, spec: { clusterIP: addressOf(subject), ...recordAt(object, 'spec') }, status };
}
