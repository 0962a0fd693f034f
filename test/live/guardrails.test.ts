import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { GkeCluster } from 'crosswave';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { KubeObject } from '../../src/base/manifest/object';
import { toYaml } from '../../src/base/manifest/write-yaml';
import { policy, rule } from '../analysis/admission/cases';
import { CASES, claim, config, guardedPlatform, NAMED, OLDER, role, USERS } from '../authoring/guardrails/cases';
import { writeFiles } from '../support/files';
import { KINDS, type StandIn, startStandIn } from './stand-in';
import { askServer, expectSameVerdict, grant, impersonate } from './support/admission';
import { isTrue, type Live, type Rig, startRig } from './support/rig';

// One rig, and the tests build on one another. Nothing that is under test acts as a member of system:masters.

const { cluster, objects } = guardedPlatform(NAMED);
const isGuardrail = ({ kind }: KubeObject) => kind.startsWith('ValidatingAdmissionPolicy');
const SMOKE = claim(undefined, 'smoke');
const provider = (name: string) =>
  objects().find((object) => object.kind === 'Provider' && object.metadata!.name!.endsWith(name))! as Live;

let rig: Rig;
let standIn: StandIn;
const waitFor = <T>(what: string, probe: () => T | Promise<T>) =>
  rig.waitFor(what, probe, { explain: standIn.explain });
const gone = (object: Live) => waitFor(`${object.kind} to go`, async () => !(await rig.api.find(object)));
const isRefused = async (object: KubeObject, operation?: 'DELETE') =>
  (await askServer(rig.api, { object, operation, user: operation ? USERS.admin : USERS.developer })).denial;

async function applyGuardrails(from: KubeObject[]) {
  for (const object of from.filter(isGuardrail)) await impersonate(rig.api, USERS.argocd).apply(object);
}

beforeAll(async () => {
  // The config's CRD is there at once only because the API server takes up to 30 s to notice a new kind of parameter.
  rig = await startRig({ argocd: true, crds: ['clusterproviderconfigs.aws.m.upbound.io', 'roles.iam.aws.upbound.io'] });
  const ignore = ({ metadata }: Live) => metadata.name === 'old';
  standIn = await startStandIn(rig.api, { installed: true, faults: { ignore } });
  await Promise.all(Object.entries(USERS).map(([id, user]) => grant(rig.api, id, user)));
});
afterAll(async () => {
  await standIn?.stop();
  await rig?.stop();
});

test("the cold install passes as Argo CD's ServiceAccount, even with the guardrails there first", async () => {
  await applyGuardrails(objects());
  await waitFor('the guardrails to hold', () => isRefused(config('ClusterProviderConfig')));

  const { core, providers, providerConfigs, compositions, tenants } = cluster;
  const argocd = impersonate(rig.api, USERS.argocd);
  for (const chart of [core, providers, providerConfigs, compositions, ...tenants.values()]) {
    const namespaceFirst = chart.toJson().sort((a, b) => +(b.kind === 'Namespace') - +(a.kind === 'Namespace'));
    for (const object of namespaceFirst) {
      await waitFor(`${object.kind} to be served`, () => rig.api.list(object));
      await argocd.apply(object);
    }
  }
  await waitFor('the claim to be ready', async () => isTrue(await rig.api.get(SMOKE), 'Ready'));
  expect(standIn.cloud.writes).toContainEqual(expect.objectContaining({ verb: 'create', type: 'Role.iam.aws' }));
});

describe('on a cluster that was in use before', () => {
  const warnOnly = guardedPlatform({ ...NAMED, guardrails: 'warn' }).objects();

  test('warn-only mode admits all, and warns of what would be refused', async () => {
    await applyGuardrails(warnOnly);
    await waitFor('the guardrails to let go', async () => {
      const bad = [role(), config('ClusterProviderConfig'), claim({ compositionUpdatePolicy: 'Manual' })];
      return !(await Promise.all(bad.map((object) => isRefused(object)))).some(Boolean);
    });
    for (const object of Object.values(OLDER)) await rig.api.create(object);
    for (const request of CASES) {
      const { denial, warnings } = await expectSameVerdict(rig.api, request, warnOnly);
      expect(denial, request.name).toBeUndefined();
      expect(warnings.join(), request.name).toMatch(request.refused ?? /^$/);
    }
  });

  describe('the API server and the offline check agree', () => {
    const enforcing = objects();
    beforeAll(async () => {
      await applyGuardrails(enforcing);
      for (const object of [role(), config('ClusterProviderConfig'), claim({ compositionUpdatePolicy: 'Manual' })]) {
        await waitFor('the guardrails to hold', () => isRefused(object));
      }
    });
    test.each(CASES)('$name', async (request) => {
      const { denial = '' } = await expectSameVerdict(rig.api, request, enforcing);
      expect(denial).toMatch(request.refused ?? /^$/);
    });
  });

  test('Kubernetes finds no type error in the policies', async () => {
    for (const policy of objects().filter(({ kind }) => kind === 'ValidatingAdmissionPolicy')) {
      expect((await rig.api.get(policy)).status.typeChecking, policy.metadata!.name).toEqual({});
    }
  });
});

describe('a tenant', () => {
  const ann = () => rig.api.as({ name: 'ann', groups: ['team-a'] });
  const dryRun = { dryRun: true };

  test('manages claims in their own namespace, and no other', async () => {
    await ann().create(claim(), dryRun);
    await ann().apply(claim(undefined, 'smoke', 'changed'), dryRun);
    await ann().delete(SMOKE, dryRun);
    const elsewhere = { ...claim(), metadata: { name: 'new', namespace: 'team-b' } };
    await expect(ann().create(elsewhere, dryRun)).rejects.toThrow(/cannot create resource "badges"/);
    await expect(ann().create(claim({ compositionRef: { name: 'x' } }), dryRun)).rejects.toThrow(/Remove spec\./);
    await expect(ann().patchStatus(SMOKE, {}, dryRun)).rejects.toThrow(/cannot patch resource "badges\/status"/);
  });

  test('reads what the claims compose, and cannot write it', async () => {
    const composed = (await ann().list(role(), { namespace: 'team-a' })).find(
      ({ metadata }) => metadata.name !== 'old',
    )!;
    expect(composed.metadata.ownerReferences).toMatchObject([{ name: 'smoke' }]);
    await expect(ann().list(role(), { namespace: 'crossplane-system' })).rejects.toThrow(/cannot list/);
    await expect(ann().create(role(), dryRun)).rejects.toThrow(/cannot create/);
    await expect(ann().patch(composed, {}, dryRun)).rejects.toThrow(/cannot patch/);
    await expect(ann().delete(composed, dryRun)).rejects.toThrow(/cannot delete/);
    await expect(ann().create(OLDER.config, dryRun)).rejects.toThrow(/cannot create/);
  });

  test('cannot have Argo CD carry in a managed resource or a config, with or without pruning', async ({
    onTestFinished,
  }) => {
    const folder = mkdtempSync(join(tmpdir(), 'crosswave-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const cargo = { resource: role(), config: OLDER.config, claim: claim() };
    const apps: { app: Live; object: Live }[] = [];
    for (const namespace of ['team-a', 'team-b']) {
      const own = cluster.apps.toJson().filter(({ metadata }) => metadata!.name!.endsWith(namespace)) as Live[];
      const application = own.find(({ kind }) => kind === 'Application')!;
      await rig.api.apply(own.find(({ kind }) => kind === 'AppProject')!);
      for (const [what, given] of Object.entries(cargo)) {
        const [name, object] = [`${namespace}-${what}`, { ...given, metadata: { name: 'carried', namespace } }];
        writeFiles(folder, { [`${name}/object.yaml`]: toYaml(object) });
        const spec = { ...application.spec, source: { ...application.spec.source, path: `cargo/${name}` } };
        apps.push({ app: { ...application, metadata: { name, namespace: 'argocd' }, spec }, object });
      }
    }
    await rig.commit(folder, 'cargo');
    for (const { app } of apps) await rig.api.apply(app);
    for (const { app, object } of apps) {
      if (object.kind === 'Badge') await waitFor('the claim to arrive', () => rig.api.find(object));
      else {
        await waitFor(`${app.metadata.name} to be refused`, async () =>
          /not permitted in project/.test(JSON.stringify((await rig.api.get(app)).status)),
        );
        expect(await rig.api.find(object)).toBeUndefined();
      }
    }
    for (const { app } of apps) await rig.api.delete(app);
  });
});

describe('removal', () => {
  const admin = () => impersonate(rig.api, USERS.admin);

  test('the providers that the resources need stay, and an unused one can go', async () => {
    await waitFor('the guardrail to hold', () => isRefused(provider('family-aws'), 'DELETE'));
    const state = [...objects().filter(isGuardrail), ...(await rig.api.list(config('ClusterProviderConfig')))];
    const verdict = async (name: string) =>
      (await expectSameVerdict(rig.api, { object: provider(name), operation: 'DELETE', user: USERS.admin }, state))
        .denial;
    expect(await verdict('family-aws')).toMatch(/platform is still used by \d+ .* Delete the claims first/);
    expect(await verdict('aws-iam')).toMatch(/still used by/);
    expect(await verdict('aws-s3')).toBeUndefined();
  });

  test("a provider whose configs' CRD never arrived can go", async () => {
    const { platform } = guardedPlatform();
    const gke = new GkeCluster(platform, 'gke', { environment: 'dev', projectId: 'acme-dev', region: 'europe-west4' });
    const renamed = gke.compositions
      .toJson()
      .filter(({ metadata }) => metadata!.name === 'crosswave-providers')
      .map((object) => JSON.parse(JSON.stringify(object).replaceAll('crosswave-providers', 'of-gke')));
    await applyGuardrails([
      ...renamed,
      ...policy('after', { matchConstraints: { resourceRules: [rule(['badges'])] } }),
    ]);
    await waitFor('the policies to be taken in', () => isRefused(claim()));
    await rig.api.delete(policy('after')[1]!);
    await waitFor('the marker to go', async () => !(await isRefused(claim())));

    const family = gke.providers.toJson().find(({ metadata }) => metadata!.name!.endsWith('family-gcp'))!;
    const broken = { ...family, metadata: { name: 'old' } };
    await admin().create(broken);
    await admin().delete(broken);
    expect(await rig.api.find(broken)).toBeUndefined();
  });

  test("all goes in the right order, with Kubernetes' own controllers as their ServiceAccounts", async () => {
    for (const name of ['generic-garbage-collector', 'namespace-controller']) {
      const user = { name: `system:serviceaccount:kube-system:${name}` };
      for (const object of [OLDER.role, OLDER.config]) {
        expect(await askServer(rig.api, { object, operation: 'DELETE', user })).toEqual({ warnings: [] });
      }
    }

    for (const object of [OLDER.role, OLDER.config]) await admin().patch(object, { metadata: { finalizers: null } });
    for (const object of await rig.api.list(SMOKE)) await admin().delete(object);
    for (const object of await rig.api.list(role()))
      await admin()
        .delete(object)
        .catch(() => gone(object));
    await waitFor('the resources to go', async () => (await rig.api.list(role())).length === 0);
    const pinned = config('ClusterProviderConfig', undefined, { name: 'platform' });
    await admin().delete(pinned);
    await gone(pinned);
    await waitFor('the guardrail to let go', async () => !(await isRefused(provider('family-aws'), 'DELETE')));
    for (const name of ['aws-s3', 'aws-iam', 'family-aws']) await admin().delete(provider(name));
    expect(await rig.api.list(KINDS.provider)).toEqual([]);
    expect(standIn.cloud.writes).toContainEqual(expect.objectContaining({ verb: 'delete', type: 'Role.iam.aws' }));
  });
});
