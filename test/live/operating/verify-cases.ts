import type { VerifyOptions, VerifyResult } from 'crosswave';
import { expect, test } from 'vitest';
import type { MotoCloud } from '../stand-in/moto-cloud';
import { APPLICATION } from '../support/rig';
import { IAM_ROLE, type Operated } from './operated';

const POD = { apiVersion: 'v1', kind: 'Pod' };

const outcomesOf = ({ steps }: VerifyResult) => steps.map(({ name, outcome }) => `${name} ${outcome}`);
const stopOf = ({ steps }: VerifyResult) => steps.find(({ outcome }) => outcome === 'failed' || outcome === 'unknown');
const isOfARun = ({ metadata }) => metadata.name.includes('verify-');

/** Runs verify, and shows that it left the cluster as it found it. */
async function tidyRun(cluster: Operated, options: Partial<VerifyOptions> = {}) {
  const inventory = async () => {
    const { claims, resources } = await cluster.status();
    return [...claims, ...resources].map(({ object, createdAt }) => ({ object, createdAt }));
  };
  const before = await inventory();
  const result = await cluster.verify(options);
  expect(await inventory()).toEqual(before);
  return result;
}

/** No pod runs on the rig, so the test says how this one ended. */
async function finishPod(cluster: Operated, say: (roleName: string) => string) {
  const pod = await cluster.install.waitFor('the pod', async () => (await cluster.api.list(POD)).find(isOfARun));
  const account = await cluster.api.get({
    ...pod,
    kind: 'ServiceAccount',
    metadata: { ...pod.metadata, name: pod.spec.serviceAccountName },
  });
  const message = say(account.metadata.annotations['eks.amazonaws.com/role-arn'].split('/').at(-1));
  const container = { name: 'whoami', image: 'x', imageID: 'x', ready: false, restartCount: 0 };
  const containerStatuses = [{ ...container, state: { terminated: { exitCode: 0, message } } }];
  await cluster.api.patchStatus(pod, { phase: 'Succeeded', containerStatuses });
}

export function verifyPasses(cluster: Operated) {
  test('verify passes, and leaves the cloud as it was', async () => {
    const before = [...cluster.cloud.resources.keys()];
    const writes = cluster.cloud.writes.length;
    const { code, stdout } = await cluster.cli('verify', '--cluster', cluster.name);

    expect(stdout.match(/^\w+ +[\w-]+(?= +\d+\.\d s)/gm)!.map((line) => line.replace(/ +/, ' '))).toEqual(
      ['render', 'control', 'mint', 'bind', 'ready', 'delete', 'no-orphan'].map((name) => `passed ${name}`),
    );
    expect(stdout).toContain(`${cluster.name} is verified.`);
    expect(code).toBe(0);
    expect(cluster.cloud.writes.length).toBeGreaterThan(writes);
    expect([...cluster.cloud.resources.keys()]).toEqual(before);
  });
}

export function verifyOnAws(eks: Operated) {
  const moto = () => eks.cloud as MotoCloud;

  test('verify --assume --drift sees the pod’s identity, the reverted edit and the role that comes back', async () => {
    const before = await moto().roles();
    const acts = [finishPod(eks, (role) => `arn:aws:sts::111122223333:assumed-role/${role}/session`)];
    const result = await tidyRun(eks, {
      ...{ assume: true, drift: true },
      onEvent: (event) =>
        event.type === 'delete-in-cloud' && acts.push(moto().deleteRole(event.resource.externalName!)),
    });
    await Promise.all(acts);

    expect(stopOf(result)).toBeUndefined();
    expect(outcomesOf(result)).toEqual(
      expect.arrayContaining(['assume passed', 'drift-edit passed', 'drift-cloud passed']),
    );
    expect(acts).toHaveLength(2);
    expect(await moto().roles()).toEqual(before);
  });

  test('verify fails at assume when the pod gets its node’s identity', async () => {
    const [result] = await Promise.all([
      tidyRun(eks, { assume: true }),
      finishPod(eks, () => 'arn:aws:sts::111122223333:assumed-role/node/i-1'),
    ]);

    expect(stopOf(result)).toMatchObject({
      name: 'assume',
      outcome: 'failed',
      message: expect.stringContaining('node/i-1'),
    });
    expect(await eks.api.list(POD, { namespace: 'canary' })).toEqual([]);
  });

  test('verify fails at no-orphan when the controller leaks a role, and names it', async () => {
    const before = await moto().roles();
    eks.faults.leaks = ({ kind }) => kind === 'Role';
    const result = await tidyRun(eks);
    const [leaked] = (await moto().roles()).filter((name) => !before.includes(name));

    expect(stopOf(result)).toMatchObject({ name: 'no-orphan', outcome: 'failed' });
    expect(result.left).toMatchObject([{ where: 'cloud', externalName: leaked }]);
    await moto().deleteRole(leaked!);
  });

  test('verify fails at mint when the controller lacks a permission, and names it', async () => {
    eks.cloud.refuse = (verb, { type }) =>
      verb === 'create' && type === 'Role.iam.aws'
        ? 'AccessDenied: not authorized to perform: iam:CreateRole'
        : undefined;
    const result = await tidyRun(eks, { waitSeconds: 15 });

    expect(stopOf(result)).toMatchObject({ name: 'mint', outcome: 'failed' });
    expect(stopOf(result)!.message).toContain('may not call iam:CreateRole');
    expect(result.left).toEqual([]);
  });
}

export function verifyOnGcp(gke: Operated) {
  test('verify refuses a context that is another cluster', async () => {
    await expect(gke.verify({ cluster: 'pilot-eks' })).rejects.toThrow(
      'is not the cluster pilot-eks. It is pilot-gke.',
    );
  });

  test('verify fails at ready when a resource never becomes so, and cleans up', async () => {
    gke.faults.neverReady = (object) => isOfARun(object) && object.kind === 'BucketIAMMember';
    const result = await tidyRun(gke, { waitSeconds: 20 });

    expect(outcomesOf(result).slice(2)).toEqual([
      'mint passed',
      'bind passed',
      'ready failed',
      'delete skipped',
      'no-orphan skipped',
    ]);
    expect(stopOf(result)!.message).toContain('BucketIAMMember');
    expect(result).toMatchObject({ passed: false, interrupted: false, left: [] });
  });

  test('verify tells "could not look" from "does not exist"', async () => {
    const onEvent: VerifyOptions['onEvent'] = (event) => {
      if (event.type === 'step' && event.step.name === 'delete') gke.cloud.refuse = () => 'googleapi: Error 503';
    };
    const result = await tidyRun(gke, { waitSeconds: 20, onEvent });

    expect(stopOf(result)).toMatchObject({ name: 'no-orphan', outcome: 'unknown' });
    expect(stopOf(result)!.message).toMatch(/Could not look for .*Error 503/);
    expect(result.passed).toBe(false);
    await gke.recover();
  });

  test('verify cleans up after an interruption, and says what is left after a second', async () => {
    const interruptedAfterMint = (second: boolean) => {
      const [signal, abandon] = [new AbortController(), new AbortController()];
      const onEvent: VerifyOptions['onEvent'] = (event) => {
        if (event.type !== 'step' || event.step.name !== 'mint') return;
        signal.abort();
        if (second) abandon.abort();
      };
      return { signal: signal.signal, abandon: abandon.signal, onEvent };
    };
    expect(await tidyRun(gke, interruptedAfterMint(false))).toMatchObject({
      interrupted: true,
      passed: false,
      left: [],
    });

    const { left, claim } = await gke.verify(interruptedAfterMint(true));
    const { resources } = await gke.status();
    const remaining = resources.filter(({ owner }) => owner?.name === claim!.name).map(({ object }) => object);
    expect(left.map(({ object }) => object)).toEqual(expect.arrayContaining([claim, ...remaining]));
    expect(remaining).toHaveLength(3);
    await gke.api.delete(claim!);
  });

  test('verify fails at the control when a guardrail is missing, and makes nothing', async () => {
    // Argo CD would put it back.
    const compositions = gke.install.chart('compositions').application;
    for (const application of [gke.install.root, compositions]) {
      await gke.api.patch(
        { ...APPLICATION, metadata: application.metadata },
        { spec: { syncPolicy: { automated: null } } },
      );
    }
    const binding = { apiVersion: 'admissionregistration.k8s.io/v1', kind: 'ValidatingAdmissionPolicyBinding' };
    await gke.api.delete({ ...binding, name: 'crosswave-managed-resources' });
    const claims = await gke.api.list(IAM_ROLE);
    const { code, stdout } = await gke.cli('verify', '--cluster=pilot-gke', '--format=junit');

    expect(stdout).toMatch(/name="control".*<failure message="The cluster (admits a managed resource|lacks)/);
    expect(code).toBe(1);
    expect((await gke.api.list(IAM_ROLE)).length).toBeLessThanOrEqual(claims.length);

    await gke.install.bootstrap();
    await gke.install.settled();
  });
}
