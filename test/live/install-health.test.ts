import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { afterAll, describe, expect, test } from 'vitest';
import { readManifestsOrThrow } from '../../src/base/manifest/read';
import { toYaml } from '../../src/base/manifest/write-yaml';
import { ROOT, tempFolder, writeFiles } from '../support/files';
import { rigTool, type Live } from './support/rig';

const CLUSTER = join(ROOT, 'dist/pilot-eks');
const readYaml = (path: string): any => load(readFileSync(join(CLUSTER, path), 'utf8'));
const KEYS = readYaml('bootstrap/argocd-cm.patch.yaml').data;

const scratch = mkdtempSync(join(tmpdir(), 'crosswave-'));
afterAll(() => rmSync(scratch, { recursive: true }));

function argocdCm(data: object) {
  return toYaml({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'argocd-cm', namespace: 'argocd' }, data });
}

function first(folder: string, fits: (object: Live) => unknown) {
  const objects = readManifestsOrThrow([join(CLUSTER, folder)]).map(({ object }) => object as Live);
  return objects.find(fits)!;
}

/** What Argo CD's own Lua makes of an object, given our keys. */
async function judge(object: object) {
  const folder = mkdtempSync(join(scratch, 'case-'));
  writeFiles(folder, { 'object.yaml': toYaml(object), 'cm.yaml': argocdCm(KEYS) });
  const command = ['admin', 'settings', 'resource-overrides', 'health', join(folder, 'object.yaml')];
  const output = await rigTool('argocd', ...command, '--argocd-cm-path', join(folder, 'cm.yaml'));
  return { status: /^STATUS: (\w+)/m.exec(output)?.[1] ?? output, message: /^MESSAGE: (.*)/m.exec(output)?.[1] };
}

describe.concurrent('the Application gate', () => {
  const child = first('apps', ({ kind }) => kind === 'Application');
  const health = { status: 'Healthy' };
  const synced = { health, sync: { status: 'Synced' } };
  const behind = { health, sync: { status: 'OutOfSync' }, resources: [{ status: 'Synced' }, { status: 'OutOfSync' }] };
  const succeeded = { phase: 'Succeeded', finishedAt: '2026-01-01T00:00:10Z' };
  const broken = { health, sync: { status: 'Unknown' }, conditions: [{ type: 'ComparisonError', message: 'no path' }] };

  // prettier-ignore
  test.each([
    ['has no status', undefined, 'Progressing'],
    ['is Synced and Healthy', { ...synced, operationState: succeeded }, 'Healthy'],
    ['is empty, and so never had an operation', synced, 'Healthy'],
    ['is Synced but still starting', { ...synced, health: { status: 'Progressing' } }, 'Progressing'],
    ['is Synced but Degraded', { ...synced, health: { status: 'Degraded' } }, 'Degraded'],
    ['is half applied', behind, 'Progressing'],
    ['is between two of its own waves', { ...synced, operationState: { phase: 'Running' } }, 'Progressing'],
    ['is retrying', { ...behind, operationState: { phase: 'Running', retryCount: 1 } }, 'Degraded'],
    ['has given up', { ...behind, operationState: { phase: 'Failed' } }, 'Degraded'],
    ['still shows its health from before the sync', { ...behind, operationState: succeeded, reconciledAt: succeeded.finishedAt }, 'Progressing'],
    ['has a diff that no sync removes', { ...behind, operationState: succeeded, reconciledAt: '2026-01-01T00:00:11Z' }, 'Healthy'],
    ['has only a leftover', { ...behind, resources: [{ status: 'OutOfSync', requiresPruning: true }] }, 'Healthy'],
    ['cannot read its source, yet calls itself Healthy', broken, 'Degraded'],
  ])('on a child that %s', async (_, status, verdict) => {
    expect(await judge({ ...child, status })).toMatchObject({ status: verdict });
  });

  test('on a child whose sync is requested but has not begun', async () => {
    expect(await judge({ ...child, operation: { sync: {} }, status: synced })).toMatchObject({ status: 'Progressing' });
  });

  test.each([undefined, broken])(
    "lets somebody else's Application pass, as Argo CD does with no gate",
    async (status) => {
      const foreign = { apiVersion: child.apiVersion, kind: child.kind, metadata: { name: 'ingress' }, status };
      expect(await judge(foreign)).toMatchObject({ status: 'Healthy' });
    },
  );
});

describe.concurrent("the checks on Crossplane's kinds", () => {
  const ofKind = (folder: string, wanted: string) => first(folder, ({ kind }) => kind === wanted);
  const definition = ofKind('compositions', 'CompositeResourceDefinition');
  const objects = {
    provider: ofKind('providers', 'Provider'),
    function: ofKind('providers', 'Function'),
    'activation policy': ofKind('providers', 'ManagedResourceActivationPolicy'),
    XRD: definition,
    probe: first('provider-configs', ({ spec }) => spec?.forProvider),
    claim: first('tenants', ({ apiVersion }) => apiVersion.startsWith(`${definition.spec.group}/`)),
  };
  const withConditions = (name: keyof typeof objects, states: Record<string, string>) => {
    const conditions = Object.entries(states).map(([type, status]) => ({ type, status, message: `about ${type}` }));
    return { ...objects[name], ...(conditions.length > 0 && { status: { conditions } }) };
  };

  test.each<[keyof typeof objects, Record<string, string>, string]>([
    ['provider', {}, 'Progressing'],
    ['provider', { Installed: 'True', Healthy: 'Unknown' }, 'Progressing'],
    ['provider', { Installed: 'True', Healthy: 'False' }, 'Degraded'],
    ['provider', { Installed: 'True', Healthy: 'True' }, 'Healthy'],
    ['function', {}, 'Progressing'],
    ['function', { Installed: 'True', Healthy: 'True' }, 'Healthy'],
    ['activation policy', {}, 'Progressing'],
    ['activation policy', { Healthy: 'True' }, 'Healthy'],
    ['XRD', {}, 'Progressing'],
    ['XRD', { Established: 'True' }, 'Healthy'],
    ['probe', {}, 'Progressing'],
    ['probe', { Synced: 'True', Ready: 'False' }, 'Progressing'],
    ['probe', { Synced: 'False', Ready: 'True' }, 'Degraded'],
    ['probe', { Synced: 'True', Ready: 'True' }, 'Healthy'],
    ['claim', {}, 'Progressing'],
    ['claim', { Synced: 'False', Ready: 'True' }, 'Degraded'],
    ['claim', { Synced: 'True', Ready: 'True' }, 'Healthy'],
  ])('the %s with %j is %s', async (name, states, verdict) => {
    expect(await judge(withConditions(name, states))).toMatchObject({ status: verdict });
  });

  test("a probe that cannot authenticate shows the cloud's error", async () => {
    const verdict = await judge(withConditions('probe', { Synced: 'False' }));
    expect(verdict).toEqual({ status: 'Degraded', message: expect.stringContaining('about Synced') });
  });
});

describe('the other forms of the health keys', () => {
  test("the kustomize component adds the patch's keys to an argocd-cm, and leaves its other keys", async () => {
    const folder = tempFolder({
      'cm.yaml': argocdCm({ url: 'https://argocd.example.com' }),
      'kustomization.yaml': toYaml({ resources: ['cm.yaml'], components: ['health'] }),
    });
    cpSync(join(CLUSTER, 'bootstrap/kustomize'), join(folder, 'health'), { recursive: true });
    const built: any = load(await rigTool('kustomize', 'build', folder));
    expect(built.data).toEqual({ url: 'https://argocd.example.com', ...KEYS });
  });

  test("the Helm values hold the patch's keys where Argo CD's chart reads them", () => {
    expect(readYaml('bootstrap/helm/values.yaml')).toEqual({ configs: { cm: KEYS } });
  });
});
