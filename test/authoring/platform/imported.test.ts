import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Chart, Include } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import { describe, expect, test } from 'vitest';
import { CompositeApi, LocalCluster, schema as s, steps, Tenant } from 'crosswave';
import { renderClaim } from 'crosswave/testing';
import { toYaml } from '../../../src/base/manifest/write-yaml';
import { loadModule, typeErrors } from '../../codegen/compile';
import { crd, GROUP, object, project, TEXT, xrd } from '../../codegen/fixtures';
import { crosswave } from '../../support/cli';
import { readFiles, tempFolder, writeFiles } from '../../support/files';
import { all, eks, errorsOf, newApi, newPlatform, one, REPO, rulesOf } from '../../support/platform';

// A provider with no cloud identity, in the shape of provider-helm.
const HELM = 'helm.m.crossplane.io';
const PROVIDER = 'crossplane-contrib-provider-helm';
const PACKAGE = 'xpkg.crossplane.io/crossplane-contrib/provider-helm:v1.2.0';

const RELEASE = crd('Release', {
  group: HELM,
  spec: object({
    forProvider: object({ chart: TEXT, after: TEXT }, { required: ['chart'] }),
    managementPolicies: { type: 'array', items: TEXT },
    providerConfigRef: object({ kind: TEXT, name: TEXT }),
  }),
  root: { status: object({ atProvider: object({ state: TEXT }) }) },
});
const CONFIG = crd('ClusterProviderConfig', { group: HELM, spec: object({ credentials: object({ source: TEXT }) }) });
CONFIG.spec.scope = 'Cluster';
const DATABASE = xrd('Database');

const forProvider = { chart: 'web' };

async function imported(settings = {}) {
  const user = project(RELEASE, CONFIG, DATABASE);
  await user.importAll({ package: PACKAGE });
  writeFiles(user.root, { 'xrd.yaml': toYaml(DATABASE) });
  const { Release, ClusterProviderConfig } = loadModule(user.module(HELM));
  const platform = newPlatform({ imports: user.out, ...settings });
  const configured = (cluster) => {
    const credentials = { source: 'InjectedIdentity' };
    new ClusterProviderConfig(cluster.providerConfigs, 'platform', { spec: { credentials } });
    return cluster;
  };
  const local = (name = 'kind') => new LocalCluster(platform, name, { environment: 'dev' });
  return { user, platform, configured, local, Release, Database: loadModule(user.module()).Database };
}

describe('an imported managed kind', () => {
  test('gets its lifecycle, the pinned config, its provider, its activation and its health check', async () => {
    const { platform, configured, Release } = await imported();
    const cluster = configured(eks({}, platform));
    new Release(cluster.resources, 'web', { lifecycle: 'observe', forProvider });
    const outdir = tempFolder();

    expect(platform.synth({ outdir }).findings).toEqual([]);
    expect(one(cluster, 'Release', 'web').spec).toEqual({
      forProvider,
      managementPolicies: ['Observe'],
      providerConfigRef: { kind: 'ClusterProviderConfig', name: 'platform' },
    });
    expect(one(cluster, 'Provider', PROVIDER).spec.package).toBe(PACKAGE);
    expect(one(cluster, 'ManagedResourceActivationPolicy', 'platform').spec.activate).toContain(`releases.${HELM}`);
    expect(readFiles(outdir)['east/bootstrap/argocd-cm.patch.yaml']).toContain(`${HELM}_Release`);
    expect(all(cluster, 'ClusterProviderConfig').map(({ apiVersion }) => apiVersion)).toEqual([
      `${HELM}/v1`,
      'aws.m.upbound.io/v1beta1',
    ]);
  });

  test('takes symbolic values inside compose, and a cluster without its config is named', async () => {
    const { platform, configured, local, Release } = await imported();
    const api = newApi(platform, { spec: { chart: s.string() } });
    api.compose('any', (scope, xr: any) => {
      const first = new Release(scope, 'first', { forProvider: { chart: xr.spec.chart } });
      new Release(scope, 'second', { forProvider: { chart: 'next', after: first.atProvider.state } });
    });
    const [ready, bare] = [configured(local('ready')), local('bare')];
    for (const cluster of [ready, bare]) cluster.offer(api);
    const claim = api.claim(new Tenant(ready, 'team-a'), 'shop', { chart: 'web' });

    expect(Object.values(renderClaim(ready, claim).resources).map(({ spec }: any) => spec.forProvider)).toEqual([
      { chart: 'web' },
      { chart: 'next', after: expect.any(String) },
    ]);
    const errors = errorsOf(platform);
    expect(new Set(errors.map(({ rule }) => rule))).toEqual(new Set(['identity/config-missing']));
    for (const { message } of errors) expect(message).toMatch(/^On bare: /);
  });

  test('has its provider pulled from the mirror, and a cluster can run another release', async () => {
    const { local, configured, Release } = await imported({ registry: 'mirror.acme.io/xpkg' });
    const [usual, early] = [configured(local('usual')), configured(local('early'))];
    const next = 'mirror.acme.io/xpkg/crossplane-contrib/provider-helm:v1.3.0';
    early.addProvider(next);
    for (const cluster of [usual, early]) new Release(cluster.resources, 'web', { forProvider });

    expect([usual, early].map((cluster) => one(cluster, 'Provider', PROVIDER).spec.package)).toEqual([
      'mirror.acme.io/xpkg/crossplane-contrib/provider-helm:v1.2.0',
      next,
    ]);
    expect(rulesOf(usual)).toEqual([]);
  });

  test('is judged by its schema, at the line of the user’s program and not of the generated class', async () => {
    const { user } = await imported();
    writeFiles(user.root, {
      'apps/main.ts': `import { LocalCluster, Platform } from 'crosswave';
        import { ClusterProviderConfig, Release } from '../imports/${HELM}';
        const platform = new Platform({ name: 'acme', repoUrl: '${REPO}' });
        const cluster = new LocalCluster(platform, 'kind', { environment: 'dev' });
        new ClusterProviderConfig(cluster.providerConfigs, 'platform', { spec: {} });
        new Release(cluster.resources, 'web', { forProvider: { chart: 'web', aftr: 'db' } });
        platform.synth();`,
    });
    const { stdout } = await crosswave(['synth', '--format', 'json'], { cwd: user.root });
    expect(JSON.parse(stdout).findings).toMatchObject([
      { rule: 'schema/unknown-field', file: join('apps', 'main.ts'), line: 6 },
    ]);
  });
});

test('an imported XRD gives a claim, which needs its API on the cluster', async () => {
  const { user, platform, local, Database } = await imported();
  const api = CompositeApi.fromFile(platform, 'database', { file: join(user.root, 'xrd.yaml') });
  api.usePipeline('any', { steps: [steps.autoReady()], composes: [] });
  const [served, bare] = [local('served'), local('bare')];
  served.offer(api);
  for (const cluster of [served, bare]) new Database(new Tenant(cluster, 'team-a'), 'orders', { spec: { size: 'm' } });

  expect(errorsOf(platform)).toMatchObject([{ rule: 'claim/not-offered', path: 'bare/tenants/team-a/orders' }]);
  expect(all(served, 'Database')).toEqual([
    {
      apiVersion: `${GROUP}/v1`,
      kind: 'Database',
      metadata: { name: 'orders', namespace: 'team-a' },
      spec: { size: 'm' },
    },
  ]);
});

test('atProvider and a claim’s spec are typed', async () => {
  const { user } = await imported();
  writeFiles(user.root, {
    'use.ts': `import { Database } from './imports/${GROUP}';
      import { Release } from './imports/${HELM}';
      declare const first: Release;
      new Release(first, 'second', { forProvider: { chart: first.atProvider.state } });
      new Database(first, 'orders', { spec: { size: 'm' } });
      // @ts-expect-error
      first.atProvider.status;
      // @ts-expect-error
      new Database(first, 'orders', { spec: { size: 1 } });`,
  });
  expect(typeErrors([join(user.root, 'use.ts')])).toEqual([]);
});

test('an existing cdk8s chart keeps its namespace and labels, and goes into our chart’s folder and project', () => {
  const file = join(tempFolder(), 'settings.yaml');
  writeFiles(join(file, '..'), {
    'settings.yaml': toYaml({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' }, data: { a: 'on' } }),
  });
  class Shop extends Chart {
    constructor(scope, id) {
      super(scope, id, { namespace: 'shop', labels: { team: 'shop' } });
      new kplus.Namespace(this, 'namespace', { metadata: { name: 'shop' } });
      new kplus.Deployment(this, 'web', { metadata: { name: 'web' }, containers: [{ image: 'example.com/web:1' }] });
      new Include(this, 'settings', { url: file });
    }
  }
  const cluster = eks();
  new Shop(cluster.resources, 'shop');
  const outdir = tempFolder();

  expect(cluster.platform.synth({ outdir }).findings).toEqual([]);
  expect(Object.keys(readFiles(join(outdir, 'east/resources')))).toEqual([
    'configmap_shop_settings.yaml',
    'deployment_shop_web.yaml',
    'namespace_shop.yaml',
  ]);
  expect(readFileSync(join(outdir, 'east/resources/deployment_shop_web.yaml'), 'utf8')).toContain('team: shop');
  expect(one(cluster, 'AppProject', 'acme.east.resources').spec.destinations).toContainEqual(
    expect.objectContaining({ namespace: 'shop' }),
  );
});
