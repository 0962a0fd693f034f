import { join } from 'node:path';
import { expect, test } from 'vitest';
import { applyRules, findingOf } from '../../../../src/analysis/check/apply-rules';
import { ARGOCD_RULES } from '../../../../src/analysis/check/rules/argocd';
import { ORDER_RULES } from '../../../../src/analysis/check/rules/order';
import { viewsOf } from '../../../../src/analysis/check/views';
import { SchemaRegistry } from '../../../../src/analysis/schema/registry';
import { readManifests } from '../../../../src/base/manifest/read';
import { ROOT } from '../../../support/files';
import {
  activation,
  application,
  bucket,
  claim,
  composition,
  configMap,
  core,
  crd,
  crossplaneChart,
  fn,
  git,
  healthPatch,
  LOCAL,
  namespace,
  object,
  pet,
  platform,
  project,
  provider,
  providerConfig,
  xrd,
} from '../../gitops/support';
import { findingsOf, type Input } from '../support';

const verdicts = (input: Input) =>
  [
    ...new Set(
      findingsOf(ORDER_RULES, input).map(({ severity, rule }) => `${severity} ${rule.slice('order/'.length)}`),
    ),
  ].sort();

const SKIP = 'SkipDryRunOnMissingResource=true';
const HEALTH = 'bootstrap/argocd-cm.patch.yaml';
const inWave = (name: string, wave: number, fields = {}) => ({
  [`apps/${name}.yaml`]: [application(name, name, { wave, ...fields })],
});
/** Moves a file's objects to an Application after all the others. */
const last = (file: string) => ({
  [file]: undefined,
  ...inWave('last', 9),
  'last/moved.yaml': platform()[file],
  [file.replace(/[^/]+$/, '.gitkeep')]: ' ',
});
const opaque = {
  'apps/chart.yaml': [application('chart', '', { wave: 4, source: { repoURL: 'https://example.com', chart: 'x' } })],
};
const hook = (phase: string) => ({ metadata: { annotations: { 'argocd.argoproj.io/hook': phase } } });
const runtimeConfig = (wave: number) => object('pkg.crossplane.io/v1beta1', 'DeploymentRuntimeConfig', 'aws', { wave });
const withRuntime = provider('provider-aws-s3', { runtimeConfigRef: { name: 'aws' } });
const labelGate = [
  {
    data: {
      'resource.customizations.health.argoproj.io_Application':
        'if labels["app.kubernetes.io/managed-by"] ~= "crosswave" then end',
    },
  },
];

const CASES: [string, Input, string[]][] = [
  ['a sound platform', platform(), []],

  ['a claim in an earlier wave than its XRD', [xrd({ wave: 1 }), claim({ options: SKIP })], ['error xr-before-xrd']],
  ['a claim in a later wave', [xrd(), claim({ wave: 1, options: SKIP })], []],
  ['plain manifests with no waves', [claim(), composition(), xrd()], []],
  [
    'waves in folders that may be synced apart',
    { 'a/x.yaml': [xrd({ wave: 2 })], 'b/c.yaml': [claim({ wave: 1 })] },
    ['warning xr-before-xrd'],
  ],
  ['a wave in only one of those folders', { 'a/x.yaml': [xrd({ wave: 2 })], 'b/c.yaml': [claim()] }, []],
  ['an XRD in a later Application', platform(last('apis/xrd.yaml')), ['error xr-before-xrd']],
  [
    'the same where nothing waits',
    platform({ ...last('apis/xrd.yaml'), [HEALTH]: healthPatch('a_B') }),
    ['warning waves-do-not-wait', 'warning xr-before-xrd'],
  ],
  ['an XRD in a late wave of an earlier Application', platform({ 'apis/xrd.yaml': [xrd({ wave: 99 })] }), []],

  [
    'a CRD in a later Application',
    platform({ 'apis/pet.yaml': [pet()], 'team/crd.yaml': [crd()] }),
    ['error object-before-crd'],
  ],
  ['a CRD in a later wave, which Argo CD moves ahead', [crd({ wave: 1 }), pet()], []],
  ['a PreSync hook before its XRD', [xrd({ wave: -5 }), claim(hook('PreSync'))], ['error xr-before-xrd']],
  ['a PostSync hook after its XRD', [xrd({ wave: 5 }), claim(hook('PostSync'))], []],
  ['an object beside its CRD', platform({ 'team/pets.yaml': [pet(), crd()] }), []],
  ['Providers before Crossplane', platform(inWave('providers', -1)), ['error object-before-crd']],

  ['a claim whose XRD no Application syncs', platform({ 'apps/apis.yaml': undefined }), ['error definition-missing']],
  ['a claim with no XRD', platform({ 'apis/xrd.yaml': undefined }), ['error definition-missing']],
  ['the same in part of a platform', platform({ 'apis/xrd.yaml': undefined, ...opaque }), []],
  ["a kind that may be the cluster's own", platform({ 'team/pet.yaml': [pet()] }), ['warning definition-missing']],

  [
    'a claim in the Application of its XRD',
    platform({ 'apis/claim.yaml': [claim({ namespace: 'default', wave: 1 })] }),
    ['error dry-run-fails'],
  ],
  [
    'the same with the option',
    platform({ 'apis/claim.yaml': [claim({ namespace: 'default', wave: 1, options: SKIP })] }),
    [],
  ],
  [
    'the same with the option on the Application',
    platform({
      'apis/claim.yaml': [claim({ namespace: 'default', wave: 1 })],
      ...inWave('apis', 3, { syncPolicy: { syncOptions: [SKIP] } }),
    }),
    [],
  ],
  ['the same with no Application in sight', [xrd(), claim({ wave: 1 })], ['warning dry-run-fails']],
  [
    "a Function beside Crossplane's chart",
    platform({
      'apps/core.yaml': [core({ sources: [crossplaneChart(), git('core')] })],
      'core/f.yaml': [fn('f', { wave: 1 })],
    }),
    ['error dry-run-fails'],
  ],

  ['claims in the wave of their XRDs', platform(inWave('team', 3)), ['warning same-wave']],
  ['the same with endless retries', platform(inWave('team', 3, { syncPolicy: { retry: { limit: -1 } } })), []],

  ['a namespace in a later Application', platform(last('team/namespace.yaml')), ['error namespace-too-late']],
  [
    'a namespace in a later wave, which Argo CD moves ahead',
    platform({ 'team/namespace.yaml': [namespace('team', { wave: 1 })] }),
    [],
  ],
  ['no namespace', platform({ 'team/namespace.yaml': undefined }), ['error namespace-missing']],
  ['no namespace in part of a platform', platform({ 'team/namespace.yaml': undefined, ...opaque }), []],
  [
    "no namespace for Crossplane's chart",
    platform({ 'apps/core.yaml': [core({ syncPolicy: {} })] }),
    ['error namespace-missing'],
  ],
  [
    'a namespace that the Application creates',
    platform({
      'team/namespace.yaml': undefined,
      ...inWave('team', 4, {
        destination: { server: LOCAL, namespace: 'team' },
        syncPolicy: { syncOptions: ['CreateNamespace=true'] },
      }),
    }),
    [],
  ],
  [
    'namespaces that exist or come earlier',
    platform({
      'team/more.yaml': ['kube-system', 'argocd', 'crossplane-system'].map((one) => configMap('a', { namespace: one })),
    }),
    [],
  ],
  ['a namespace on a cluster-scoped kind', platform({ 'apis/xrd.yaml': [xrd({ namespace: 'nowhere' })] }), []],

  ['a Provider after its config', platform(last('providers/s3.yaml')), ['error provider-too-late']],
  [
    'a Provider after the claim that composes its kind',
    platform({ ...last('providers/s3.yaml'), 'providers/family.yaml': [provider('provider-family-aws')] }),
    ['error provider-too-late'],
  ],
  [
    'no Provider for a composed kind',
    platform({ 'providers/s3.yaml': [provider('provider-aws-iam')] }),
    ['error provider-missing'],
  ],
  [
    'the same with no claim',
    platform({ 'providers/s3.yaml': [provider('provider-aws-iam')], 'team/claim.yaml': undefined }),
    ['error provider-missing'],
  ],
  [
    'the same in part of a platform',
    platform({ 'providers/s3.yaml': [provider('provider-aws-iam')], ...opaque }),
    ['warning provider-missing'],
  ],
  ['one Provider for all of a cloud', platform({ 'providers/s3.yaml': [provider('provider-aws')] }), []],
  ['a managed resource alone', [bucket()], []],

  ['an activation after the claim', platform(last('providers/activation.yaml')), ['error activation-too-late']],
  [
    'an activation of the legacy group only',
    platform({ 'providers/activation.yaml': [activation(['*.aws.upbound.io'])] }),
    ['error activation-missing'],
  ],
  ['an activation by pattern', platform({ 'providers/activation.yaml': [activation(['*.aws.m.upbound.io'])] }), []],
  [
    "the chart's default activation",
    platform({ 'providers/activation.yaml': undefined, 'apps/core.yaml': [core({ source: crossplaneChart() })] }),
    [],
  ],
  [
    'a provider from before activation',
    platform({
      'providers/activation.yaml': undefined,
      'providers/s3.yaml': [provider('s3', { package: 'example.com/a/provider-aws-s3:v1.23.0' })],
    }),
    [],
  ],

  ['a config after a managed resource', [providerConfig({ wave: 1 }), bucket()], ['error config-too-late']],
  ['a config beside it', [bucket(), providerConfig()], []],
  ['a config after a claim that is waited for', platform(last('configs/aws.yaml')), ['error config-too-late']],
  [
    'a config after a claim that is not',
    platform({ ...last('configs/aws.yaml'), [HEALTH]: healthPatch('argoproj.io_Application') }),
    ['warning config-too-late'],
  ],
  ['a runtime config after its Provider', [withRuntime, runtimeConfig(1)], ['error config-too-late']],
  ['no runtime config', platform({ 'providers/s3.yaml': [withRuntime] }), ['error runtime-config-missing']],
  ['the same among plain manifests', [withRuntime], []],
  ['a runtime config beside it', [withRuntime, runtimeConfig(0)], []],

  ['a claim with no Composition', platform({ 'apis/composition.yaml': undefined }), ['error composition-missing']],
  ['an XRD with neither', platform({ 'apis/composition.yaml': undefined, 'team/claim.yaml': undefined }), []],
  ['a Composition after its claim', platform(last('apis/composition.yaml')), ['error composition-too-late']],
  ['a Function after the claim', platform(last('providers/function.yaml')), ['error composition-too-late']],
  [
    'a Function after a Composition with no claim',
    platform({ ...last('providers/function.yaml'), 'team/claim.yaml': undefined }),
    [],
  ],
  ['no Function', platform({ 'providers/function.yaml': undefined }), ['error function-missing']],
  [
    'a Function of another name among plain manifests',
    [composition(), fn('patch-and-transform')],
    ['warning function-missing'],
  ],

  [
    'an AppProject after its Application',
    platform({ ...inWave('team', 4, { project: 'team' }), 'apps/project.yaml': [project('team', { wave: 5 })] }),
    ['error project-too-late'],
  ],
  [
    'an AppProject beside it',
    platform({ ...inWave('team', 4, { project: 'team' }), 'apps/project.yaml': [project('team', { wave: 4 })] }),
    [],
  ],

  ['waves with no health check in sight', platform({ [HEALTH]: undefined }), ['warning waves-do-not-wait']],
  ['a health check for other Applications', platform({ [HEALTH]: labelGate }), ['warning waves-do-not-wait']],
  ['Applications in one wave', [application('a', 'a', { wave: 1 }), application('b', 'b', { wave: 1 })], []],

  ['one object in two files of a folder', { 'x/a.yaml': [xrd()], 'x/b.yaml': [xrd()] }, ['warning last-file-wins']],
  ['the same among examples', { 'examples/a.yaml': [xrd()], 'examples/b.yaml': [xrd()] }, []],
];

test.each(CASES)('%s', (_, input, expected) => {
  expect(verdicts(input)).toEqual(expected);
});

test('every rule fails in some case', () => {
  const failing = new Set(
    CASES.flatMap(([, , expected]) => expected.map((verdict) => `order/${verdict.split(' ')[1]}`)),
  );
  expect([...failing].sort()).toEqual(ORDER_RULES.map(({ id }) => id).sort());
});

test('names both Applications and their waves', () => {
  expect(findingsOf(ORDER_RULES, platform(last('apis/xrd.yaml')))).toMatchObject([
    {
      file: 'team/claim.yaml',
      message: expect.stringMatching(/Application team, in wave 4.*XRD of Shelf.*Application last, in wave 9/),
    },
  ]);
});

test('the pilot has no finding of order or of Argo CD', () => {
  const views = viewsOf(readManifests([join(ROOT, 'dist')]), [], SchemaRegistry.standard());
  expect(views.map(({ complete }) => complete)).toEqual([true, true]);
  expect(
    Array.from(
      applyRules([...ORDER_RULES, ...ARGOCD_RULES], views, () => []),
      findingOf,
    ),
  ).toEqual([]);
});
