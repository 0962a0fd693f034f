import { expect, test } from 'vitest';
import { COMPONENT_RULES } from '../../../../src/analysis/check/rules/components';
import { ORDER_RULES } from '../../../../src/analysis/check/rules/order';
import { bucket, claim, xrd } from '../../gitops/support';
import { findingsOf, type Input } from '../support';

const PREFIX = 'component-operator.cs.sap.com/';
const metadata = (name: string) => ({ name, namespace: 'flux-system' });
const REPOSITORY = {
  apiVersion: 'source.toolkit.fluxcd.io/v1',
  kind: 'GitRepository',
  metadata: metadata('platform'),
  spec: { url: 'https://github.com/acme/platform.git', interval: '1m', ref: { branch: 'main' } },
};
const component = (name: string, spec = {}, ...after: string[]) => ({
  apiVersion: 'core.cs.sap.com/v1alpha1',
  kind: 'Component',
  metadata: metadata(name),
  spec: {
    sourceRef: { fluxGitRepository: { name: 'platform' } },
    path: `./${name}`,
    deletePolicy: 'Orphan',
    dependencies: after.map((other) => ({ name: other })),
    ...spec,
  },
});
const blueprint = (files: object) => ({ ...component('inline'), kind: 'Blueprint', spec: { files } });
const INLINE = { sourceRef: { blueprint: { name: 'inline' } }, path: undefined };

const annotated = (object: any, key: string, value: string) => ({
  ...object,
  metadata: { ...object.metadata, annotations: { [PREFIX + key]: value } },
});
const bare = (name: string) => ({
  apiVersion: 'pkg.crossplane.io/v1',
  kind: 'Provider',
  metadata: { name },
  spec: { package: `xpkg.crossplane.io/crossplane-contrib/${name}:v2.6.0` },
});
const provider = (name: string) => annotated(bare(name), 'status-hint', 'conditions=Healthy');
const XRD = annotated(xrd(), 'status-hint', 'conditions=Established');
const composition = (template: string) => ({
  apiVersion: 'apiextensions.crossplane.io/v1',
  kind: 'Composition',
  metadata: { name: 'c' },
  spec: { pipeline: [{ step: 'one', input: { inline: { template } } }] },
});
const TEMPLATE = composition('name: {{ .observed.composite.resource.metadata.name }}');
const types = (...groups: string[]) => ({ additionalManagedTypes: groups.map((group) => ({ group, kind: '*' })) });

const synced = (objects: object[], spec = {}, more = {}) => ({
  'flux/all.yaml': [REPOSITORY, component('x', spec)],
  'x/objects.yaml': objects,
  ...more,
});
const inline = (object: object, more = {}) => [
  component('x', INLINE),
  blueprint({ 'a.yaml': JSON.stringify(object), ...more }),
];
const CONFIG = 'templateSuffix: .tpl\n';

test.each<[string, Input, string[]]>([
  ['a provider with no types', synced([provider('provider-aws-s3')]), ['undeclared-types']],
  [
    'a provider without its legacy groups',
    synced([provider('provider-aws-s3')], types('*.aws.m.upbound.io')),
    ['undeclared-types'],
  ],
  [
    'a family under wildcards alone',
    synced([provider('provider-family-aws')], types('*.aws.m.upbound.io', '*.aws.upbound.io')),
    ['undeclared-types'],
  ],
  [
    'a provider with its types',
    synced([provider('provider-aws-s3')], types('*.aws.m.upbound.io', 's3.aws.upbound.io')),
    [],
  ],
  ['a provider under a wider wildcard', synced([provider('provider-dummy')], types('*.upbound.io')), []],
  ['an unknown provider with no types', synced([provider('provider-x')]), ['undeclared-types']],
  ['an unknown provider with some', synced([provider('provider-x')], types('x.io')), []],
  ['a provider in a Blueprint', inline(provider('provider-dummy')), ['undeclared-types']],
  ['an XRD with no types', synced([XRD]), ['undeclared-types']],
  ['an XRD with its type', synced([XRD], types(XRD.spec.group)), []],
  ['a provider with no hint', synced([bare('provider-dummy')], types('*')), ['no-status-hint']],
  ['a template with no config', synced([TEMPLATE]), ['composition-is-templated']],
  ['a template with the config', synced([TEMPLATE], {}, { 'x/.component-config.yaml': CONFIG }), []],
  ['a template that is escaped', synced([composition('{{`{{ .observed.composite }}`}}')]), []],
  ['a template in a Blueprint', inline(TEMPLATE), ['composition-is-templated']],
  ['a template in a Blueprint with the config', inline(TEMPLATE, { '.component-config.yaml': CONFIG }), []],
  ['a Blueprint that etcd cannot store', [blueprint({ 'a.txt': 'a'.repeat(1_600_000) })], ['blueprint-too-large']],
  ['data under the default policy', synced([bucket()], { deletePolicy: undefined }), ['deletes-data']],
  ['data that its Component orphans', synced([bucket()]), []],
  [
    'data that is deleted all the same',
    synced([annotated(bucket(), 'delete-policy', 'orphan-on-apply')]),
    ['deletes-data'],
  ],
  [
    'data that orphans itself',
    synced([annotated(bucket(), 'delete-policy', 'orphan')], { deletePolicy: 'Delete' }),
    [],
  ],
  ['a policy in capitals', synced([annotated(bucket(), 'delete-policy', 'Orphan')], { deletePolicy: 'Delete' }), []],
  ['a cycle', [component('a', {}, 'b'), component('b', {}, 'a')], ['broken-dependency', 'broken-dependency']],
  ['a chain', [component('a', {}, 'b'), component('b')], []],
])('%s', (_, input, rules) => {
  expect(findingsOf(COMPONENT_RULES, input).map(({ rule }) => rule)).toEqual(rules.map((rule) => `components/${rule}`));
});

test('a dependency that is not there is reported only in a complete tree', () => {
  const input = [component('a', {}, 'b')];

  expect(findingsOf(COMPONENT_RULES, input, { complete: true })).toMatchObject([
    { message: 'No Component here has this name.' },
  ]);
  expect(findingsOf(COMPONENT_RULES, input, { complete: false })).toEqual([]);
});

test.each([
  ['after its XRD', [component('apis'), component('claims', {}, 'apis')], []],
  ['beside its XRD, which a retry mends', [component('apis'), component('claims')], []],
  ['before its XRD', [component('apis', {}, 'claims'), component('claims')], ['error order/xr-before-xrd']],
])('the order of a claim %s', (_, components, verdicts) => {
  const input = { 'flux/all.yaml': [REPOSITORY, ...components], 'apis/a.yaml': [XRD], 'claims/a.yaml': [claim()] };
  const findings = findingsOf(ORDER_RULES, input).filter(({ rule }) => !rule.includes('composition'));

  expect(findings.map(({ severity, rule }) => `${severity} ${rule}`)).toEqual(verdicts);
});

test('a claim in the Component of its XRD is told so in the operator’s terms', () => {
  const findings = findingsOf(ORDER_RULES, synced([XRD, annotated(claim(), 'apply-order', '-1')]));
  const ofKind = findings.filter(({ rule }) => !rule.includes('composition'));

  expect(ofKind.map(({ rule }) => rule).sort()).toEqual(['order/dry-run-fails', 'order/xr-before-xrd']);
  for (const { message, fix } of ofKind) expect(`${message} ${fix}`).not.toMatch(/Application|sync-wave|dry run/);
});
