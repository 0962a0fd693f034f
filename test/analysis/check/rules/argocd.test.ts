import { expect, test } from 'vitest';
import { ARGOCD_RULES } from '../../../../src/analysis/check/rules/argocd';
import {
  application,
  bucket,
  composition,
  configMap,
  core,
  git,
  LOCAL,
  namespace,
  pet,
  platform,
  project,
  REPO,
  xrd,
} from '../../gitops/support';
import { findingsOf, type Input } from '../support';

const verdicts = (input: Input) =>
  findingsOf(ARGOCD_RULES, input).map(({ severity, rule }) => `${severity} ${rule.slice('argocd/'.length)}`);

/** One Application over these objects. */
const synced = (objects: object[], fields = {}, more = {}) => ({
  'argocd/app.yaml': [application('x', 'x', fields)],
  'x/objects.yaml': objects,
  ...more,
});
const withFiles = (more: object, directory?: object) =>
  synced([configMap('a')], { source: git('x', directory && { directory }) }, more);
const limited = (spec: object, objects: object[] = [configMap('a')], fields = {}) =>
  synced(objects, { project: 'team', ...fields }, { 'argocd/project.yaml': [project('team', spec)] });

const PRUNE = { syncPolicy: { automated: { prune: true } } };
const FINALIZER = { metadata: { finalizers: ['resources-finalizer.argocd.argoproj.io'] } };
const RETAIN = { managementPolicies: ['Observe', 'Create', 'Update'] };
const options = (...syncOptions: string[]) => ({ syncPolicy: { syncOptions } });
const large = (text: string, fields = {}) => ({ ...configMap('a', fields), data: { text } });
const KIB = 1024;
const CHART = 'apiVersion: v2\nname: x\nversion: 1.0.0';
const KUSTOMIZATION = 'apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n';
const teamApp = (fields: object) => ({ 'apps/team.yaml': [application('team', 'team', { wave: 4, ...fields })] });
const rootPrunes = { 'bootstrap/root.yaml': [application('root', 'apps', PRUNE)] };
const FORBIDS = ['error project-forbids'];
const named = (name: string) => ({ clusterResourceWhitelist: [{ group: '', kind: 'Namespace', name }] });

const creates = (name: string) => ({
  ...options('CreateNamespace=true'),
  destination: { server: LOCAL, namespace: name },
});

const CASES: [string, Input, string[]][] = [
  ['a sound platform', platform(), []],

  ['a path that does not exist', platform({ 'configs/aws.yaml': undefined }), ['error missing-path']],
  [
    'the same beside a root whose path does',
    synced([xrd()], {}, { 'argocd/other.yaml': [application('y', 'y')] }),
    ['error missing-path'],
  ],
  ['a folder with only a .gitkeep', platform({ 'configs/aws.yaml': undefined, 'configs/.gitkeep': ' ' }), []],
  ['an Application without its repository', [application('x', 'some/where')], []],
  ['a path at another revision', platform(teamApp({ source: git('gone', { targetRevision: 'v1' }) })), []],

  ['a Chart.yaml among manifests', withFiles({ 'x/Chart.yaml': CHART }), ['error stray-file']],
  [
    'a real chart',
    { 'app.yaml': [application('x', 'x')], 'x/Chart.yaml': CHART, 'x/templates/a.yaml': [configMap('a')] },
    [],
  ],
  ['a Chart.yaml in a declared directory', withFiles({ 'x/Chart.yaml': CHART }, { recurse: true }), []],
  ['an empty kustomization', withFiles({ 'x/kustomization.yaml': KUSTOMIZATION }), ['error stray-file']],
  [
    'a kustomization that omits a file',
    withFiles({ 'x/kustomization.yaml': 'resources: [b.yaml]', 'x/b.yaml': [xrd()] }),
    ['warning stray-file'],
  ],
  ['a kustomization that lists all', withFiles({ 'x/kustomization.yaml': 'resources: [./objects.yaml]' }), []],
  [
    'a kustomization in a declared directory',
    withFiles({ 'x/sub/kustomization.yaml': KUSTOMIZATION }, { recurse: true }),
    ['error stray-file'],
  ],
  ['JSON that is no manifest', withFiles({ 'x/report.json': '{"ok": true}' }), ['error stray-file']],
  ['the same, excluded', withFiles({ 'x/report.json': '{"ok": true}' }, { exclude: '*.json' }), []],
  ['YAML that is no manifest', withFiles({ 'x/notes.yaml': 'ok: true', 'x/README.md': 'Hello' }), []],

  ['manifests in a subfolder', withFiles({ 'x/sub/deep/b.yaml': [xrd()] }), ['warning skipped-subfolder']],
  ['the same with recurse', withFiles({ 'x/sub/b.yaml': [xrd()] }, { recurse: true }), []],
  [
    'the same with an Application of their own',
    withFiles({ 'x/sub/b.yaml': [xrd()], 'argocd/sub.yaml': [application('sub', 'x/sub')] }),
    [],
  ],

  ['one object in two Applications', platform({ 'team/xrd.yaml': [xrd()] }), ['error shared-object']],
  [
    'two Applications over one folder',
    platform({ 'apps/again.yaml': [application('again', 'configs')] }),
    ['error shared-object'],
  ],
  [
    'two roots that may be for two clusters',
    synced([xrd()], {}, { 'argocd/y.yaml': [application('y', 'x')] }),
    ['warning shared-object'],
  ],
  [
    'one folder in two namespaces',
    synced(
      [configMap('a')],
      {},
      { 'argocd/y.yaml': [application('y', 'x', { destination: { server: LOCAL, namespace: 'b' } })] },
    ),
    [],
  ],
  [
    'one folder on two clusters',
    synced([xrd()], {}, { 'argocd/y.yaml': [application('y', 'x', { destination: { name: 'eu' } })] }),
    [],
  ],

  ['an object over 256 KiB', synced([large('x'.repeat(256 * KIB))]), ['error too-large-for-client-side-apply']],
  ['one that escaping takes over it', synced([large('<'.repeat(50 * KIB))]), ['error too-large-for-client-side-apply']],
  ['one with no Application in sight', [large('x'.repeat(256 * KIB))], ['warning too-large-for-client-side-apply']],
  ['one just under', synced([large('x'.repeat(255 * KIB))]), []],
  ['one applied server-side', synced([large('x'.repeat(256 * KIB))], options('ServerSideApply=true')), []],
  [
    'one that opts out of that',
    synced([large('x'.repeat(256 * KIB), { options: 'ServerSideApply=false' })], options('ServerSideApply=true')),
    ['error too-large-for-client-side-apply'],
  ],

  ['a project with no lists, and a namespaced kind', limited({}), []],
  ['a project with no lists, and a cluster-scoped kind', limited({}, [xrd()]), FORBIDS],
  ['a kind of unknown scope', limited({}, [pet()]), []],
  ['a kind that is not listed', limited({ namespaceResourceWhitelist: [{ group: 'acme.io', kind: '*' }] }), FORBIDS],
  [
    'a kind that is refused',
    limited({ namespaceResourceBlacklist: [{ group: '*.upbound.io', kind: '*' }] }, [bucket(), configMap('a')]),
    FORBIDS,
  ],
  ['an empty list of kinds', limited({ namespaceResourceWhitelist: [] }), FORBIDS],
  ['a namespace that may be created', limited(named('team-*'), [configMap('a')], creates('team-a')), []],
  [
    'one that may not, but might exist',
    limited(named('team-*'), [configMap('a')], creates('b')),
    ['warning project-forbids'],
  ],
  [
    'one that may not, in a complete tree',
    platform({ 'apps/core.yaml': [core({ project: 'core' }), project('core')] }),
    FORBIDS,
  ],
  ['a name that is listed', limited(named('team-*'), [namespace('team-a')]), []],
  ['a name that is not', limited(named('team-*'), [namespace('kube-system')]), FORBIDS],
  ['a repository that is listed', limited({ sourceRepos: ['https://git.example.com/Acme/*'] }), []],
  ['one that is not', limited({ sourceRepos: ['https://git.example.com/*'] }), FORBIDS],
  ['one that is refused', limited({ sourceRepos: ['*', `!${REPO}`] }), FORBIDS],
  ['a destination by its other name', limited({ destinations: [{ name: 'in-cluster', namespace: 'default' }] }), []],
  ['a destination that is not listed', limited({ destinations: [{ server: LOCAL, namespace: 'team' }] }), FORBIDS],
  [
    'an object in a refused namespace',
    limited({ destinations: [{ server: '*', namespace: '!kube-*' }] }, [configMap('a', { namespace: 'kube-system' })]),
    FORBIDS,
  ],
  [
    'a remote cluster whose address is not in sight',
    limited({ destinations: [{ server: 'https://eu', namespace: '*' }] }, [configMap('a')], {
      destination: { name: 'eu', namespace: 'a' },
    }),
    [],
  ],

  ['pruning over a bucket', synced([bucket()], PRUNE), ['warning prunes-data']],
  ['pruning over an XRD', synced([xrd()], PRUNE), ['warning prunes-data']],
  ['pruning over a claim that composes a bucket', platform(teamApp(PRUNE)), ['warning prunes-data']],
  [
    "pruning over a bucket's namespace",
    synced([namespace('a'), bucket({ namespace: 'a', options: 'Prune=false' })], PRUNE),
    ['warning prunes-data'],
  ],
  [
    'pruning over an Application that cascades',
    platform({ ...rootPrunes, ...teamApp(FINALIZER) }),
    ['warning prunes-data', 'warning cascades-to-data'],
  ],
  ['pruning over Applications that do not', platform(rootPrunes), []],
  [
    'pruning over what is retained, exempt or holds nothing',
    synced([bucket(RETAIN), xrd({ options: 'Prune=false' }), configMap('a')], PRUNE),
    [],
  ],
  [
    'pruning over a claim whose bucket is retained',
    platform({ ...teamApp(PRUNE), 'apis/composition.yaml': [composition({}, RETAIN)] }),
    [],
  ],

  [
    'the finalizer over a bucket that is never pruned',
    synced([bucket({ options: 'Prune=false' })], FINALIZER),
    ['warning cascades-to-data'],
  ],
  ['the finalizer with Delete=false', synced([bucket()], { ...FINALIZER, ...options('Delete=false') }), []],

  ['Replace over a bucket', synced([bucket()], options('Replace=true')), ['warning replaces-data']],
  ['Replace with Force', [bucket({ options: 'Force=true,Replace=true' })], ['error replaces-data']],
  ['Replace over what holds nothing', synced([configMap('a')], options('Replace=true', 'Force=true')), []],
];

test.each(CASES)('%s', (_, input, expected) => {
  expect(verdicts(input)).toEqual(expected);
});

test('every rule fails in some case', () => {
  const failing = new Set(
    CASES.flatMap(([, , expected]) => expected.map((verdict) => `argocd/${verdict.split(' ')[1]}`)),
  );
  expect([...failing].sort()).toEqual(ARGOCD_RULES.map(({ id }) => id).sort());
});

test('points at the field of the Application', () => {
  expect(findingsOf(ARGOCD_RULES, platform({ ...teamApp(PRUNE), 'configs/aws.yaml': undefined }))).toMatchObject([
    { file: 'apps/configs.yaml', field: 'spec.source.path' },
    {
      file: 'apps/team.yaml',
      field: 'spec.syncPolicy.automated.prune',
      message: expect.stringContaining('Shelf team/books'),
    },
  ]);
});
