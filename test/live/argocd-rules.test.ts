import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ARGOCD_RULES } from '../../src/analysis/check/rules/argocd';
import { ORDER_RULES } from '../../src/analysis/check/rules/order';
import { deploymentsOf } from '../../src/analysis/gitops';
import { toYamlStream } from '../../src/base/manifest/write-yaml';
import { findingsOf, read } from '../analysis/check/support';
import { application, configMap, crd, LOCAL, namespace, pet, project } from '../analysis/gitops/support';
import { tempFolder } from '../support/files';
import { startRig } from './support/rig';

const REPO = 'https://github.com/acme/platform.git';
const KUSTOMIZATION = 'apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n';

interface Case {
  /** By default, a.yaml holds one ConfigMap. */
  files?: Record<string, string | object[]>;
  directory?: object;
  project?: object;
  syncOptions?: string[];
  namespace?: string;
}

const map = (name: string, fields = {}) => [{ ...configMap(name, fields), spec: undefined }];
const large = (name: string, text: string) => ({ 'a.yaml': [{ ...map(name)[0], data: { text } }] });
const nested = (name: string) => ({
  'b.yml': map(`${name}-b`),
  'sub/c.yaml': map(`${name}-c`),
  'sub/deep/d.yaml': map(`${name}-d`),
});
const teamNamespaces = { clusterResourceWhitelist: [{ group: '', kind: 'Namespace', name: 'team-*' }] };

const CASES: Record<string, Case> = {
  flat: { files: nested('flat') },
  include: { files: nested('include'), directory: { recurse: true, include: '*.yaml' } },
  exclude: { files: nested('exclude'), directory: { recurse: true, exclude: '{a.yaml,sub/deep/*}' } },
  json: { files: { 'report.json': '{"ok": true}' } },
  yaml: { files: { 'notes.yaml': 'ok: true' } },
  'declared-chart': {
    files: { 'Chart.yaml': 'apiVersion: v2\nname: x\nversion: 1.0.0' },
    directory: { recurse: true },
  },
  'declared-kustomization': { files: { 'kustomization.yaml': KUSTOMIZATION }, directory: { recurse: true } },
  under: { files: large('under', 'x'.repeat(255 * 1024)) },
  escaped: { files: large('escaped', '<'.repeat(50 * 1024)) },
  'server-side': { files: large('server-side', 'x'.repeat(300 * 1024)), syncOptions: ['ServerSideApply=true'] },
  'cluster-kind': { files: { 'b.yaml': [namespace('cluster-kind')] } },
  'name-listed': { files: { 'b.yaml': [namespace('team-a')] }, project: teamNamespaces },
  'name-unlisted': { files: { 'b.yaml': [namespace('other')] }, project: teamNamespaces },
  'creates-listed': { namespace: 'team-b', syncOptions: ['CreateNamespace=true'], project: teamNamespaces },
  'creates-unlisted': { namespace: 'unlisted', syncOptions: ['CreateNamespace=true'], project: teamNamespaces },
  'empty-list': { project: { namespaceResourceWhitelist: [] } },
  'kind-refused': { project: { namespaceResourceBlacklist: [{ group: '', kind: 'Config*' }] } },
  'repo-listed': { project: { sourceRepos: ['https://github.com/Acme/*'] } },
  'repo-unlisted': { project: { sourceRepos: ['https://github.com/*'] } },
  'by-name': { project: { destinations: [{ name: 'in-cluster', namespace: 'default' }] } },
  'namespace-refused': {
    files: { 'b.yaml': map('refused', { namespace: 'kube-system' }) },
    project: { destinations: [{ server: '*', namespace: '!kube-*' }] },
  },
  'crd-late': {
    files: { 'b.yaml': [crd({ wave: 1 }), pet()] },
    project: { clusterResourceWhitelist: [{ group: '*', kind: '*' }] },
  },
  'namespace-late': {
    files: { 'b.yaml': [namespace('team-late', { wave: 1 }), ...map('early', { namespace: 'team-late' })] },
    project: teamNamespaces,
  },
};

function expand(name: string, { files, directory, syncOptions, ...given }: Case) {
  const objects = [
    project(name, given.project),
    application(name, '', {
      project: name,
      source: { repoURL: REPO, targetRevision: 'main', path: `dist/${name}`, directory },
      destination: { server: LOCAL, namespace: given.namespace ?? 'default' },
      syncPolicy: { automated: {}, retry: { limit: 0 }, syncOptions },
    }),
  ];
  const texts = Object.entries({ 'a.yaml': map(name), ...files }).map(([path, content]) => [
    `dist/${name}/${path}`,
    typeof content === 'string' ? content : toYamlStream(content as any),
  ]);
  return { name, objects, input: { 'app.yaml': toYamlStream(objects), ...Object.fromEntries(texts) } };
}

/** The names of what Argo CD synced, or `fails`. Undefined until it has tried. */
function outcomeOf({ status = {} }: any) {
  const { phase, retryCount } = status.operationState ?? {};
  if (status.conditions?.some(({ type }: any) => type.endsWith('Error'))) return 'fails';
  if (phase === 'Failed' || phase === 'Error' || retryCount) return 'fails';
  return phase === 'Succeeded' ? status.resources.map(({ name }: any) => name).sort() : undefined;
}

function predict(input: Record<string, string>) {
  // The cluster is new, and gets nothing else that these objects use.
  const findings = findingsOf([...ARGOCD_RULES, ...ORDER_RULES], input, { complete: true });
  if (findings.some(({ severity }) => severity === 'error')) return 'fails';
  return deploymentsOf(read(input))[0]!
    .units[0]!.members.map(({ manifest }) => manifest.object.metadata?.name)
    .sort();
}

test('Argo CD fails where a rule gives an error, and otherwise syncs just the members of the model', async () => {
  const cases = Object.entries(CASES).map(([name, given]) => expand(name, given));
  const rig = await startRig({ argocd: true });
  onTestFinished(() => rig.stop());
  await rig.commit(join(tempFolder(Object.assign({}, ...cases.map(({ input }) => input))), 'dist'));
  for (const index of [0, 1]) for (const { objects } of cases) await rig.api.apply(objects[index]!);

  const outcomes = await rig.waitFor('every Application to be tried', async () => {
    const entries = (await rig.applications()).map((app) => [app.metadata.name, outcomeOf(app)]);
    return entries.every(([, outcome]) => outcome) && Object.fromEntries(entries);
  });
  expect(Object.fromEntries(cases.map(({ name, input }) => [name, predict(input)]))).toEqual(outcomes);
});
