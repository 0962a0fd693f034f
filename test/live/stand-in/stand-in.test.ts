import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { CRD } from '../support/crds';
import { conditionOf, isTrue, startRig, type Live, type Rig, type Target } from '../support/rig';
import { isHealthy, KINDS, startStandIn, type StandIn } from '.';

// Other live tests trust the stand-in to be as strict as Crossplane, so its own strictness is tested here. The tests
// build on one another.

const ACCOUNT = '111122223333';
const CONFIG = { apiVersion: 'aws.m.upbound.io/v1beta1', kind: 'ClusterProviderConfig', metadata: { name: 'pinned' } };
const USER = { apiVersion: 'iam.aws.m.upbound.io/v1beta1', kind: 'User' };
const TEAM = { apiVersion: 'example.org/v1', kind: 'Team', metadata: { name: 'blue', namespace: 'default' } };

let rig: Rig;
let standIn: StandIn;

beforeAll(async () => {
  rig = await startRig();
  standIn = await startStandIn(rig.api, { installed: true, interval: 50 });
});
afterEach(() => {
  standIn.faults.unauthenticated = undefined;
});
afterAll(async () => {
  await standIn?.stop();
  await rig?.stop();
});

function until(target: Target, what: string, holds: (object: Live) => unknown) {
  const probe = async () => {
    const object = await rig.api.get(target);
    if (!holds(object)) throw new Error(JSON.stringify(object.status));
    return object;
  };
  return rig.waitFor(`${target.kind} to be ${what}`, probe, { timeout: 60, explain: standIn.explain });
}

const healthy = (target: Target) => until(target, 'healthy', isHealthy);
const failing = (target: Target, type: string, message: RegExp) =>
  until(target, `failing with ${message}`, (object) => message.test(conditionOf(object, type)?.message ?? ''));
const gone = (target: Target) => rig.waitFor(`${target.kind} to go`, async () => !(await rig.api.find(target)));
const served = async () => (await rig.api.list(CRD)).map((crd) => crd.metadata.name);
const inCloud = (name: string) => standIn.cloud.resources.has(`${ACCOUNT}/User.iam.aws/${name}`);

function user(name: string, spec: object = {}) {
  const providerConfigRef = { kind: CONFIG.kind, name: 'pinned' };
  return { ...USER, metadata: { name, namespace: 'default' }, spec: { providerConfigRef, forProvider: {}, ...spec } };
}

function serviceAccount(annotations: object) {
  return { ...KINDS.serviceAccount, metadata: { name: 'aws', namespace: 'crossplane-system', annotations } };
}

test('a provider needs its ServiceAccount, brings its family, and serves a managed kind only once activated', async () => {
  const deploymentTemplate = {
    spec: { selector: {}, template: { spec: { serviceAccountName: 'aws', containers: [] } } },
  };
  await rig.api.apply({ ...KINDS.runtimeConfig, metadata: { name: 'aws' }, spec: { deploymentTemplate } });
  const provider = await rig.api.apply({
    ...KINDS.provider,
    metadata: { name: 'iam' },
    spec: { package: 'registry.example.com/x/provider-aws-iam:v2.6.0', runtimeConfigRef: { name: 'aws' } },
  });
  await failing(provider, 'Healthy', /service account/);
  await rig.api.apply(serviceAccount({}));
  await healthy(provider);
  expect(await served()).toContain('clusterproviderconfigs.aws.m.upbound.io');
  expect((await served()).filter((name) => name.includes('.iam.'))).toEqual([]);

  const activate = ['users.*.m.upbound.io', 'buckets.s3.aws.m.upbound.io'];
  await healthy(await rig.api.apply({ ...KINDS.activationPolicy, metadata: { name: 'aws' }, spec: { activate } }));
  expect((await served()).filter((name) => /\.(iam|s3)\./.test(name))).toEqual(['users.iam.aws.m.upbound.io']);
});

test('a managed resource needs its config, and a pod that carries the identity', async () => {
  const ann = await rig.api.apply(user('ann'));
  await failing(ann, 'Synced', /provider config "pinned"/);
  await rig.api.apply({ ...CONFIG, spec: { credentials: { source: 'IRSA' } } });
  await failing(ann, 'Synced', /AssumeRoleWithWebIdentity/);
  expect(inCloud('ann')).toBe(false);

  await rig.api.apply(serviceAccount({ 'eks.amazonaws.com/role-arn': `arn:aws:iam::${ACCOUNT}:role/controller` }));
  expect((await healthy(ann)).status.atProvider.arn).toBe(`arn:aws:iam::${ACCOUNT}:user/ann`);
  await until(CONFIG, 'in use', (config) => config.status?.users === 1);
});

test('lost credentials leave a resource Ready but not Synced, and hold its deletion', async () => {
  standIn.faults.unauthenticated = () => true;
  expect(isTrue(await failing(user('ann'), 'Synced', /AccessDenied/), 'Ready')).toBe(true);
  expect((await rig.api.delete(user('ann'))).metadata.finalizers).toHaveLength(1);

  standIn.faults.unauthenticated = undefined;
  await gone(user('ann'));
  expect(inCloud('ann')).toBe(false);
  await until(CONFIG, 'unused', (config) => config.status.users === undefined);
});

test('management policies decide what is created and what is deleted', async () => {
  const retained = await rig.api.apply(user('kept', { managementPolicies: ['Observe', 'Create', 'Update'] }));
  await healthy(retained);
  await rig.api.delete(retained);
  await gone(retained);
  expect(inCloud('kept')).toBe(true);

  const observer = await rig.api.apply(user('observer', { managementPolicies: ['Observe'] }));
  await failing(observer, 'Synced', /does not exist/);
  await rig.api.patch(observer, { metadata: { annotations: { 'crossplane.io/external-name': 'kept' } } });
  await healthy(observer);

  await failing(await rig.api.apply(user('odd', { managementPolicies: ['Create'] })), 'Synced', /not supported/);
});

const TEMPLATE = `
{{- range .observed.composite.resource.spec.members }}
---
apiVersion: ${USER.apiVersion}
kind: User
metadata:
  annotations:
    gotemplating.fn.crossplane.io/composition-resource-name: {{ . }}
    crossplane.io/external-name: {{ . }}
spec:
  providerConfigRef: {kind: ClusterProviderConfig, name: pinned}
  forProvider: {}
{{- end }}
{{- with getComposedResource . "bo" }}
---
apiVersion: example.org/v1
kind: Team
status:
  lead: {{ dig "status" "atProvider" "arn" "" . | quote }}
{{- end }}
`;

async function defineTeams() {
  const properties = {
    spec: { type: 'object', properties: { members: { type: 'array', items: { type: 'string' } } } },
    status: { type: 'object', properties: { lead: { type: 'string' } } },
  };
  const version = { name: 'v1', served: true, referenceable: true, schema: { openAPIV3Schema: { properties } } };
  const spec = { group: 'example.org', names: { kind: 'Team', plural: 'teams' }, versions: [version] };
  await healthy(await rig.api.apply({ ...KINDS.definition, metadata: { name: 'teams.example.org' }, spec }));

  const input = { apiVersion: 'gotemplating.fn.crossplane.io/v1beta1', kind: 'GoTemplate', source: 'Inline' };
  const pipeline = [
    { step: 'a', functionRef: { name: 'function-go-templating' }, input: { ...input, inline: { template: TEMPLATE } } },
    { step: 'b', functionRef: { name: 'function-auto-ready' } },
  ];
  const compositeTypeRef = { apiVersion: TEAM.apiVersion, kind: TEAM.kind };
  await rig.api.apply({ ...KINDS.composition, metadata: { name: 'team' }, spec: { compositeTypeRef, pipeline } });
}

test('an XR needs its functions, sees what it composed, and deletes what leaves the desired set', async () => {
  await defineTeams();
  await rig.api.apply({ ...TEAM, spec: { members: ['bo', 'cy'] } });
  await failing(TEAM, 'Synced', /cannot run Function/);
  for (const name of ['function-go-templating', 'function-auto-ready']) {
    const spec = { package: `registry.example.com/x/${name}:v1.0.0` };
    await rig.api.apply({ ...KINDS.function, metadata: { name }, spec });
  }
  expect((await healthy(TEAM)).status.lead).toBe(`arn:aws:iam::${ACCOUNT}:user/bo`);
  expect(inCloud('cy')).toBe(true);

  await rig.api.apply({ ...TEAM, spec: { members: ['bo'] } });
  await rig.waitFor('cy to leave the cloud', () => !inCloud('cy'), { explain: standIn.explain });
  const [bo] = (await rig.api.list(USER)).filter(
    (each) => each.metadata.ownerReferences && !each.metadata.deletionTimestamp,
  );
  expect(bo!.metadata.ownerReferences).toMatchObject([{ uid: (await rig.api.get(TEAM)).metadata.uid }]);
  expect(inCloud('bo')).toBe(true);
});
