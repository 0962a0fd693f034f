import { expect, test } from 'vitest';
import { Tenant } from 'crosswave';
import { Bucket } from 'crosswave/aws/s3';
import { parseYamlDocuments } from '../../../src/base/manifest/parse-yaml';
import { readFiles, tempFolder } from '../../support/files';
import { all, eks, newPlatform, offerApi, one, rulesOf } from '../../support/platform';

const annotation = ({ metadata }, name) => metadata.annotations[`argocd.argoproj.io/${name}`];

function withTenant(props = {}, tenantProps = {}) {
  const cluster = eks(props);
  offerApi(cluster, {}, [Bucket]);
  new Tenant(cluster, 'team-a', tenantProps);
  return cluster;
}

test('the charts are in waves, with tenants last', () => {
  const waves = withTenant()
    .apps.toJson()
    .filter(({ kind }) => kind === 'Application');
  expect(Object.fromEntries(waves.map((app: any) => [app.metadata.name, annotation(app, 'sync-wave')]))).toEqual({
    'acme.east.core': '0',
    'acme.east.providers': '1',
    'acme.east.provider-configs': '2',
    'acme.east.compositions': '3',
    'acme.east.resources': '4',
    'acme.east.tenant.team-a': '4',
  });
});

test('no Application prunes or cascades by default', () => {
  for (const app of all(withTenant(), 'Application')) {
    expect(app.spec.syncPolicy.automated).toEqual({ prune: false, selfHeal: true });
    expect(app.spec.syncPolicy.syncOptions).toEqual(
      expect.arrayContaining(['ServerSideApply=true', 'CreateNamespace=true', 'Delete=false']),
    );
    expect(annotation(app, 'compare-options')).toBe('ServerSideDiff=true');
    expect(app.metadata.finalizers).toBeUndefined();
  }
});

test('only the Application with a Helm source gives up retrying', () => {
  const finite = all(withTenant(), 'Application').filter(({ spec }) => spec.syncPolicy.retry.limit > 0);
  expect(finite.map(({ metadata }) => metadata.name)).toEqual(['acme.east.core']);
});

test('pruning is a choice for one chart or tenant', () => {
  const pruning = all(withTenant({ prune: ['compositions'] }, { prune: true }), 'Application').filter(
    ({ spec }) => spec.syncPolicy.automated.prune,
  );
  expect(pruning.map(({ metadata }) => metadata.name)).toEqual(['acme.east.compositions', 'acme.east.tenant.team-a']);
});

test('even under pruning, XRDs, providers and namespaces are never deleted', () => {
  const cluster = withTenant({ prune: ['providers', 'compositions'] }, { prune: true });
  for (const kind of ['CompositeResourceDefinition', 'Provider', 'Namespace']) {
    expect(new Set(all(cluster, kind).map((object) => annotation(object, 'sync-options')))).toEqual(
      new Set(['Prune=false,Delete=false']),
    );
  }
});

test('a tenant’s project allows its own namespace and the offered claims, and no managed kind', () => {
  const { spec } = one(withTenant(), 'AppProject', 'acme.east.tenant.team-a');
  expect(spec.destinations.map(({ namespace }) => namespace)).toEqual(['team-a']);
  expect(spec.clusterResourceWhitelist).toEqual([{ group: '', kind: 'Namespace', name: 'team-a' }]);
  expect(spec.namespaceResourceWhitelist.map(({ kind }) => kind).sort()).toEqual(['Role', 'RoleBinding', 'Thing']);
});

test('the repository, the revision, the folder and Argo CD’s namespace are settings', () => {
  const repoUrl = 'git@git.example.com:acme/mono.git';
  const cluster = withTenant({ repoUrl, revision: 'release', repoPath: 'infra/dist', argocdNamespace: 'gitops' });
  expect(one(cluster, 'Application', 'acme.east')).toMatchObject({
    metadata: { namespace: 'gitops' },
    spec: {
      source: { repoURL: repoUrl, targetRevision: 'release', path: 'infra/dist/east/apps' },
      destination: { namespace: 'gitops' },
    },
  });
  expect(rulesOf(cluster)).toEqual([]);
});

test.each([
  { outdir: './gitops/clusters/', path: 'gitops/clusters/east/apps' },
  { outdir: '../elsewhere', path: 'dist/east/apps' },
  { outdir: '/elsewhere', path: 'dist/east/apps' },
  { outdir: 'gitops', repoPath: 'infra/gitops', path: 'infra/gitops/east/apps' },
])('with the outdir $outdir, Argo CD reads $path', ({ path, ...props }) => {
  expect(one(eks({}, newPlatform(props)), 'Application', 'acme.east').spec.source.path).toBe(path);
});

test('long names give Applications that fit a label and still differ', () => {
  const cluster = eks({}, newPlatform({ name: 'p'.repeat(40) }), 'c'.repeat(40));
  for (const end of 'ab') new Tenant(cluster, 't'.repeat(62) + end);
  const names = all(cluster, 'Application').map(({ metadata }) => metadata.name);
  expect(new Set(names).size).toBe(8);
  expect(Math.max(...names.map(({ length }) => length))).toBeLessThanOrEqual(63);
  expect(rulesOf(cluster)).toEqual([]);
});

test('the patch for argocd-cm holds only health keys, one for each kind in use', () => {
  const outdir = tempFolder();
  withTenant().platform.synth({ outdir });
  const [patch]: any = parseYamlDocuments(readFiles(outdir)['east/bootstrap/argocd-cm.patch.yaml']);
  expect(Object.keys(patch)).toEqual(['data']);
  expect(
    Object.keys(patch.data)
      .map((key) => /^resource\.customizations\.health\.[\w.]+_(\w+)$/.exec(key)![1])
      .sort(),
  ).toEqual([
    'Application',
    'Bucket',
    'CompositeResourceDefinition',
    'Configuration',
    'Function',
    'ManagedResourceActivationPolicy',
    'Provider',
    'Role',
    'Thing',
  ]);
});
