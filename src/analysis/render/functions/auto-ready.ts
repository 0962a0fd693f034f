import { type KubeObject, listAt, recordAt, stringAt, valueAt } from '../../../base/manifest/object';
import { conditionStatus } from '../conditions';
import { CannotRun, type CompositionFunction, type FunctionRequest, type FunctionResponse } from '../function';
import { decodeInput } from '../input';

type HealthCheck = (object: KubeObject) => boolean;

const exists: HealthCheck = () => true;
const hasAddress: HealthCheck = (object) => listAt(object, 'status', 'loadBalancer', 'ingress').length > 0;
const replicasOf = (object: KubeObject): unknown => valueAt(object, 'spec', 'replicas') ?? 1;

function statusEquals(object: KubeObject, wanted: unknown, ...fields: string[]): boolean {
  return wanted !== undefined && fields.every((field) => valueAt(object, 'status', field) === wanted);
}

/** Of the conditions that are True, the first that is either good or bad decides. */
function firstVerdict(good: readonly string[], bad: readonly string[]): HealthCheck {
  return (object) => {
    const verdict = listAt(object, 'status', 'conditions')
      .filter((condition) => stringAt(condition, 'status') === 'True')
      .map((condition) => stringAt(condition, 'type') ?? '')
      .find((type) => good.includes(type) || bad.includes(type));
    return verdict !== undefined && good.includes(verdict);
  };
}

function isCronJobHealthy(object: KubeObject): boolean {
  if (valueAt(object, 'spec', 'suspend') === true) return true;
  const timeOf = (field: string): number => Date.parse(stringAt(object, 'status', field) ?? '');
  const scheduled = timeOf('lastScheduleTime');
  if (Number.isNaN(scheduled)) return false;
  return listAt(object, 'status', 'active').length > 0 || timeOf('lastSuccessfulTime') >= scheduled;
}

function isReplicaSetHealthy(object: KubeObject): boolean {
  const { observedGeneration = 0, availableReplicas = 0 } = recordAt(object, 'status');
  return (
    Number(observedGeneration) >= Number(object.metadata?.generation ?? 0) &&
    conditionStatus(object, 'ReplicaFailure') !== 'True' &&
    Number(availableReplicas) >= Number(replicasOf(object))
  );
}

/** Whatever fails its check, or has none, is still ready if it has Ready=True. That also covers a running Pod. */
const HEALTH_CHECKS: Readonly<Record<string, HealthCheck>> = {
  'v1 ConfigMap': exists,
  'v1 Namespace': exists,
  'v1 Secret': exists,
  'v1 ServiceAccount': exists,
  'v1 Service': (object) => stringAt(object, 'spec', 'type') !== 'LoadBalancer' || hasAddress(object),
  'v1 PersistentVolumeClaim': (object) => statusEquals(object, 'Bound', 'phase'),
  'v1 Pod': (object) => statusEquals(object, 'Succeeded', 'phase'),
  'apps/v1 Deployment': (object) =>
    statusEquals(object, replicasOf(object), 'updatedReplicas', 'availableReplicas') &&
    conditionStatus(object, 'Available') === 'True',
  'apps/v1 StatefulSet': (object) =>
    statusEquals(object, replicasOf(object), 'readyReplicas', 'currentReplicas') &&
    statusEquals(object, stringAt(object, 'status', 'updateRevision'), 'currentRevision'),
  'apps/v1 DaemonSet': (object) => {
    const wanted = valueAt(object, 'status', 'desiredNumberScheduled');
    return statusEquals(object, wanted, 'numberReady', 'updatedNumberScheduled', 'numberAvailable');
  },
  'apps/v1 ReplicaSet': isReplicaSetHealthy,
  'batch/v1 Job': firstVerdict(['Complete'], ['Failed', 'Suspended']),
  'batch/v1 CronJob': isCronJobHealthy,
  'networking.k8s.io/v1 Ingress': hasAddress,
  'autoscaling/v2 HorizontalPodAutoscaler': firstVerdict(
    ['ScalingActive', 'ScalingLimited'],
    ['FailedGetScale', 'FailedUpdateScale', 'FailedGetResourceMetric', 'InvalidSelector'],
  ),
};

function isHealthy(object: KubeObject): boolean {
  return (
    conditionStatus(object, 'Ready') === 'True' || !!HEALTH_CHECKS[`${object.apiVersion} ${object.kind}`]?.(object)
  );
}

function markReady({ observed, desired }: FunctionRequest): FunctionResponse {
  const resources = new Map(desired.resources);
  for (const [name, { resource, ready }] of desired.resources) {
    const live = observed.resources.get(name)?.resource;
    if (ready === undefined && live && isHealthy(live)) resources.set(name, { resource, ready: true });
  }
  return { desired: { ...desired, resources } };
}

/** function-auto-ready v0.7.0. */
export const autoReady: CompositionFunction = {
  name: 'function-auto-ready',
  inputGroup: 'autoready.fn.crossplane.io',
  prepare(input) {
    decodeInput(input, {
      ttl: 'string',
      celHealthCheckCustomization: 'map',
      celHealthCheckCustomizationFrom: 'string',
    });
    if (input.celHealthCheckCustomization != null || input.celHealthCheckCustomizationFrom != null) {
      throw new CannotRun("its CEL health checks depend on a feature gate in the function's pod.");
    }
    return markReady;
  },
};
