import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { deploymentsOf } from '../../../src/analysis/gitops';
import { matchesGlob, matchesPathGlob } from '../../../src/analysis/gitops/glob';
import { readManifests, readManifestsInMemory } from '../../../src/base/manifest/read';
import { toYamlStream } from '../../../src/base/manifest/write-yaml';
import { ROOT } from '../../support/files';
import { type Input, read } from '../check/support';
import {
  application,
  configMap,
  configuration,
  core,
  crossplaneChart,
  git,
  healthPatch,
  object,
  platform,
  provider,
  xrd,
} from './support';

const deploy = (input: Input, paths?: string[]) => deploymentsOf(read(input), { paths });
const summary = (input: Input) =>
  deploy(input).map(({ name, complete, manifests }) => [name, complete, manifests.length]);
const filesOf = (input: Input) => deploy(input).map(({ manifests }) => manifests.map(({ file }) => file));
const moved = (files: Record<string, any>, from: string, to: string) =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [path.replace(from, to), content]));
const placed = (input: Input, kind: string) =>
  deploy(input)[0]!.placements.find(({ manifest }) => manifest.object.kind === kind)!;

describe("a repository's root", () => {
  test.each(['dist/eu/', 'eu/', '', '/home/ci/repo/dist/eu/', '../repo/dist/eu/', '/srv/copy/'])(
    'is found when the cluster is read as "%s"',
    (folder) => {
      expect(summary(moved(platform({}, 'dist/eu/'), 'dist/eu/', folder))).toEqual([['eu', true, 14]]);
    },
  );

  test("keeps a cluster whose apps are gone from taking its neighbour's", () => {
    const broken = { 'dist/us/bootstrap/root.yaml': [application('root', 'dist/us/apps')] };
    const [, us] = deploy({ ...platform({}, 'dist/eu/'), ...broken });
    expect(us).toMatchObject({ name: 'us', complete: false, units: [{ sources: [{ state: 'missing' }] }] });
  });

  test('is not taken for that of another repository with the same path', () => {
    const foreign = application('team', '', { source: git('team', { repoURL: 'https://example.com/other' }) });
    expect(summary(platform({ 'apps/team.yaml': [foreign] }))).toEqual([
      ['root', false, 12],
      [undefined, false, 2],
    ]);
  });

  test('is the same over SSH', () => {
    const ssh = application('team', '', { source: git('./team/', { repoURL: 'git@git.example.com:acme/platform' }) });
    expect(summary(platform({ 'apps/team.yaml': [ssh] }))).toEqual([['root', true, 14]]);
  });

  test('tells a folder that was not read from one that is missing', () => {
    const files = platform({ 'configs/aws.yaml': undefined });
    const stateOf = (paths: string[]) =>
      deploy(files, paths)[0]!.units.find(({ name }) => name === 'configs')!.sources[0]!.state;
    expect([stateOf(['.']), stateOf(['bootstrap', 'apps/'])]).toEqual(['missing', 'unseen']);
    expect(deploy(platform(), Object.keys(platform()))[0]!.complete).toBe(false);
  });
});

describe('a directory source', () => {
  const files = Object.fromEntries(
    ['a.yaml', 'b.yml', 'sub/c.yaml', 'sub/deep/d.yaml', 'E.YAML'].map((path, index) => [
      `x/${path}`,
      [configMap(`c${index}`)],
    ]),
  );

  test.each([
    [{}, 'a.yaml b.yml'],
    [{ recurse: true }, 'a.yaml b.yml sub/c.yaml sub/deep/d.yaml'],
    [{ recurse: true, include: '*.yaml' }, 'a.yaml sub/c.yaml sub/deep/d.yaml'],
    [{ recurse: true, exclude: '{a.yaml,sub/deep/*}' }, 'b.yml sub/c.yaml'],
    [{ include: '[ab].*', exclude: '?.yml' }, 'a.yaml'],
  ])('with %j reads %s', (directory, expected) => {
    const [{ units }] = deploy({
      ...files,
      'app.yaml': [application('x', '', { source: git('x', { directory }) })],
    }) as [any];
    expect(units[0].members.map(({ manifest }: any) => manifest.file.slice(2)).join(' ')).toBe(expected);
  });

  test('matches patterns as Argo CD does', () => {
    expect([matchesGlob('a*c', 'a/b/c'), matchesPathGlob('a*c', 'a/b/c'), matchesPathGlob('a**c', 'a/b/c')]).toEqual([
      true,
      false,
      true,
    ]);
    expect([matchesGlob('[!a].x', 'b.x'), matchesGlob('a.*', 'abx'), matchesGlob('{a', 'a')]).toEqual([
      true,
      false,
      false,
    ]);
  });
});

describe('a tree is not complete', () => {
  const team = (source: object) => ({ 'apps/team.yaml': [application('team', '', { source })] });

  test.each<[string, Parameters<typeof platform>[0]]>([
    ['another chart', team({ repoURL: 'https://charts.example.com', chart: 'thing' })],
    ['a kustomization', { 'team/kustomization.yaml': 'resources: [claim.yaml]' }],
    ['a plugin', team(git('team', { plugin: {} }))],
    ['jsonnet', { 'team/more.jsonnet': '{}' }],
    ['another revision', team(git('team', { targetRevision: 'v1.0.0' }))],
    ['an ApplicationSet', { 'apps/set.yaml': [object('argoproj.io/v1alpha1', 'ApplicationSet', 'set')] }],
    ['a Configuration package', { 'providers/more.yaml': [configuration('more')] }],
    [
      "packages in Crossplane's values",
      { 'apps/core.yaml': [core({ source: crossplaneChart({ values: 'provider: {packages: [x]}' }) })] },
    ],
    ['values in a file', { 'apps/core.yaml': [core({ source: crossplaneChart({ valueFiles: ['$values/x.yaml'] }) })] }],
    [
      'a second tree beside it',
      { 'bootstrap/second.yaml': [application('second', 'more')], 'more/app.yaml': [application('more', 'team')] },
    ],
  ])('with %s', (_, changes) => {
    expect(deploy(platform(changes)).some(({ complete }) => complete)).toBe(false);
  });

  test('with a broken file', () => {
    const files = { ...platform(), 'team/broken.yaml': 'apiVersion: v1\nkind: [' };
    const texts = Object.entries(files).map(
      ([path, content]) => [path, typeof content === 'string' ? content : toYamlStream(content)] as const,
    );
    expect(deploymentsOf(readManifestsInMemory(new Map(texts)))[0]!.complete).toBe(false);
  });

  test('if it does not install the platform', () => {
    expect(summary({ 'app.yaml': [application('team', 'team')], 'team/x.yaml': [xrd()] })).toEqual([
      ['team', false, 2],
    ]);
  });
});

describe('a placement', () => {
  test('has its Application and its waves from the root down', () => {
    expect(placed(platform({ 'apis/xrd.yaml': [xrd({ wave: -2 })] }), 'CompositeResourceDefinition')).toMatchObject({
      unit: { name: 'apis', gated: true },
      waves: [0, 3, -2],
    });
  });

  const automated = { syncPolicy: { automated: { prune: true } } };
  const finalizer = { metadata: { finalizers: ['resources-finalizer.argocd.argoproj.io/background'] } };
  test.each([
    [{}, undefined, 'manual', 'manual'],
    [automated, undefined, 'automatic', 'manual'],
    [{ syncPolicy: { automated: { prune: true, enabled: false } } }, undefined, 'manual', 'manual'],
    [{ ...automated, ...finalizer }, 'Prune=false', 'never', 'automatic'],
    [{ ...automated, ...finalizer }, 'Prune=confirm, Delete=false', 'manual', 'never'],
    [{ ...finalizer, syncPolicy: { syncOptions: ['Delete=false'] } }, undefined, 'manual', 'never'],
  ])('under %j with the options %s has prune %s and cascade %s', (fields, options, prune, cascade) => {
    const files = { 'app.yaml': [application('x', 'x', fields)], 'x/a.yaml': [configMap('a', { options })] };
    expect(placed(files, 'ConfigMap')).toMatchObject({ prune, cascade, namespace: 'default' });
  });

  test('with no Application in sight keeps its wave, and its fate is unknown', () => {
    expect(placed([configMap('a', { wave: 2 })], 'ConfigMap')).toMatchObject({
      unit: undefined,
      waves: [2],
      prune: 'unknown',
      cascade: 'unknown',
    });
  });
});

describe('clusters', () => {
  test('side by side stay apart, each with its own settings', () => {
    const files = {
      ...platform({}, 'dist/eu/'),
      ...platform({ 'bootstrap/argocd-cm.patch.yaml': undefined }, 'dist/us/'),
    };
    expect(summary(files)).toEqual([
      ['eu', true, 14],
      ['us', true, 14],
    ]);
    expect(deploy(files).map(({ units }) => units[1]!.gated)).toEqual([true, undefined]);
  });

  test('whose folders have one name get longer names', () => {
    expect(deploy({ ...platform({}, 'eu/main/'), ...platform({}, 'us/main/') }).map(({ name }) => name)).toEqual([
      'eu/main',
      'us/main',
    ]);
  });

  test('under a hub are split by destination, and one out of sight does not touch the other', () => {
    const to = (name: string) => ({ destination: { name } });
    const files = {
      'root.yaml': [application('root', 'hub')],
      'hub/apps.yaml': [
        application('eu', 'shared', to('eu')),
        application('us', 'shared', to('us')),
        application('more', 'gone', to('us')),
      ],
      'shared/provider.yaml': [provider('provider-aws-s3')],
    };
    expect(summary(files)).toEqual([
      ['hub', false, 4],
      ['eu', true, 1],
      ['us', false, 1],
    ]);
  });

  test('are told by the environment in the paths of roots that share a folder', () => {
    const files = {
      'argocd/a.yaml': [application('a', 'dev')],
      'argocd/b.yaml': [application('b', 'prod')],
      'dev/x.yaml': [xrd()],
      'prod/x.yaml': [xrd()],
    };
    expect(filesOf(files)).toEqual([
      ['argocd/a.yaml', 'dev/x.yaml'],
      ['argocd/b.yaml', 'prod/x.yaml'],
    ]);
  });

  test('may have a root that syncs itself, or a cycle', () => {
    expect(
      summary(platform({ 'bootstrap/root.yaml': undefined, 'apps/root.yaml': [application('root', 'apps')] })),
    ).toEqual([['root', true, 14]]);
    expect(filesOf({ 'a/app.yaml': [application('a', 'b')], 'b/app.yaml': [application('b', 'a')] })).toEqual([
      ['b/app.yaml', 'a/app.yaml'],
    ]);
  });

  test('of the pilot are complete', () => {
    const found = deploymentsOf(readManifests([join(ROOT, 'dist')])).map(({ name, complete }) => [name, complete]);
    expect(found).toEqual([
      ['pilot-eks', true],
      ['pilot-gke', true],
    ]);
  });

  test('survive Applications of any shape', () => {
    const specs = [
      null,
      'text',
      { source: 5, sources: [null, { path: 7 }] },
      { source: { path: '../..', directory: 'x', helm: { values: '[' } }, destination: [] },
    ];
    const objects = specs.map((spec, index) => ({ ...application(`a${index}`, ''), spec }));
    expect(deploy(objects).flatMap(({ manifests }) => manifests)).toHaveLength(4);
  });
});

describe('health scripts', () => {
  const [{ data }] = healthPatch('argoproj.io_Application') as [any];
  const gatedWith = (file: object[]) =>
    deploy(platform({ 'bootstrap/argocd-cm.patch.yaml': undefined, 'argocd/settings.yaml': file }))[0]!.units[1]!.gated;

  test.each<[string, object, boolean]>([
    ['the ConfigMap', { ...configMap('argocd-cm'), data }, true],
    ['a ConfigMap without the key', configMap('argocd-cm'), false],
    ["the chart's values", { configs: { cm: data } }, true],
    ['a wildcard', { data: { 'resource.customizations': '"argoproj.io/*": {health.lua: x}' } }, true],
    [
      "the operator's resource",
      object('argoproj.io/v1beta1', 'ArgoCD', 'a', {
        resourceHealthChecks: [{ group: 'argoproj.io', kind: 'Application', check: 'x' }],
      }),
      true,
    ],
  ])('are read from %s', (_, document, gated) => {
    expect(gatedWith([document])).toBe(gated);
  });
});

describe('plain manifests', () => {
  test('stay together across folders', () => {
    expect(filesOf({ 'apis/x.yaml': [xrd()], 'team/a.yaml': [configMap('a')] })).toEqual([
      ['apis/x.yaml', 'team/a.yaml'],
    ]);
  });

  test('part only where files or folders define the same object', () => {
    const files = {
      'apis/x.yaml': [xrd()],
      'eu/a.yaml': [configMap('a')],
      'eu/b.yaml': [configMap('b')],
      'us/a.yaml': [configMap('a')],
      'examples/big.yaml': [configMap('c')],
      'examples/small.yaml': [configMap('c')],
    };
    expect(filesOf(files)).toEqual([
      ['apis/x.yaml'],
      ['eu/a.yaml', 'eu/b.yaml'],
      ['examples/big.yaml'],
      ['examples/small.yaml'],
      ['us/a.yaml'],
    ]);
  });

  test('keep a duplicate within one file', () => {
    expect(filesOf([configMap('a'), configMap('a')])).toEqual([['input.yaml', 'input.yaml']]);
  });
});
