import { expect, test } from 'vitest';
import { BUCKET, document, live, READY, READY_STEP, run, templateStep } from './fixtures';

const met = (...types: string[]) => ({ conditions: types.map((type) => ({ type, status: 'True' })) });
const address = { loadBalancer: { ingress: [{ ip: '10.0.0.1' }] } };
const daemons = { desiredNumberScheduled: 2, numberReady: 2, updatedNumberScheduled: 2 };
const stateful = { readyReplicas: 1, currentReplicas: 1, currentRevision: 'a' };

const KINDS = [
  { type: BUCKET, good: READY, bad: met('Synced') },
  { type: 'v1 Secret', good: {}, bad: undefined },
  { type: 'v1 Service', spec: { type: 'LoadBalancer' }, good: address, bad: {} },
  { type: 'v1 Service', good: {}, bad: undefined },
  { type: 'v1 Pod', good: { phase: 'Succeeded' }, bad: { phase: 'Running' } },
  { type: 'v1 PersistentVolumeClaim', good: { phase: 'Bound' }, bad: { phase: 'Pending' } },
  {
    type: 'apps/v1 Deployment',
    spec: { replicas: 2 },
    good: { updatedReplicas: 2, availableReplicas: 2, ...met('Available') },
    bad: { updatedReplicas: 2, availableReplicas: 1, ...met('Available') },
  },
  {
    type: 'apps/v1 StatefulSet',
    good: { ...stateful, updateRevision: 'a' },
    bad: { ...stateful, updateRevision: 'b' },
  },
  { type: 'apps/v1 DaemonSet', good: { ...daemons, numberAvailable: 2 }, bad: daemons },
  {
    type: 'apps/v1 ReplicaSet',
    good: { availableReplicas: 1 },
    bad: { availableReplicas: 1, ...met('ReplicaFailure') },
  },
  { type: 'batch/v1 Job', good: met('Complete'), bad: met('Failed', 'Complete') },
  {
    type: 'batch/v1 CronJob',
    good: { lastScheduleTime: '2024-01-02T00:00:00Z', active: [{}] },
    bad: { lastScheduleTime: '2024-01-02T00:00:00Z', lastSuccessfulTime: '2024-01-01T00:00:00Z' },
  },
  { type: 'networking.k8s.io/v1 Ingress', good: address, bad: {} },
  { type: 'autoscaling/v2 HorizontalPodAutoscaler', good: met('ScalingActive'), bad: met('AbleToScale') },
];

test.each(KINDS)('judges a $type', ({ type, spec, good, bad }) => {
  const isReady = (status?: object) =>
    run([templateStep(document('a', '', type)), READY_STEP], {
      observed: status && [live('a', { spec, status }, type)],
    }).ready;
  expect([isReady(good), isReady(bad)]).toEqual([true, false]);
});

test.each(KINDS)('finds a settled $type ready', ({ type, spec = {} }) => {
  const steps = [templateStep(document('a', `spec: ${JSON.stringify(spec)}`, type)), READY_STEP];
  expect(run(steps, { settle: true }).ready).toBe(true);
});

test.each(['rbac.authorization.k8s.io/v1 Role', 'aws.m.upbound.io/v1beta1 ProviderConfig'])(
  'never finds a %s ready',
  (type) => {
    expect(run([templateStep(document('a', '', type)), READY_STEP], { settle: true }).ready).toBe(false);
  },
);

test('keeps an earlier verdict', () => {
  const text = document('a', '', undefined, 'gotemplating.fn.crossplane.io/ready: "False"');
  expect(run([templateStep(text), READY_STEP], { observed: [live('a')] }).ready).toBe(false);
});
