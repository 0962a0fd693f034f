import { describe, expect, test } from 'vitest';
import { COMPOSITION_RULES } from '../../../../../src/analysis/check/rules/composition';
import { findingsOf } from '../../support';
import { bucket, check, claim, composition, patches, resource, severities, template, xrd } from './fixtures';

const platform = (text: string, ...more: object[]) => [xrd(), composition(template(text)), ...more];

describe('composition/template-syntax', () => {
  test.each(['{{ if $xr }}', '{{ $nobody }}', '{{ tpl "a" . }}', '{{ $xr.spec.a-b }}'])(
    '%s is the only finding',
    (text) => {
      expect(findingsOf(COMPOSITION_RULES, platform(text, claim()))).toMatchObject([
        { rule: 'composition/template-syntax' },
      ]);
    },
  );

  test('heeds other delimiters', () => {
    const input = { ...template('{{ if [[ 1 ]]'), delims: { left: '[[', right: ']]' } };
    expect(check('composition/template-syntax', [composition(input)])).toEqual([]);
  });

  test("reads the line of a cluster's facts too", () => {
    expect(check('composition/template-syntax', platform('{{- $cluster := dict "a" (list "b" }}'))).toHaveLength(1);
  });
});

describe('composition/repeated-resource-name', () => {
  const RULE = 'composition/repeated-resource-name';
  const loop = (name: string) => `{{ range $xr.spec.users }}${bucket('', name)}{{ end }}`;

  test.each([
    ['twice in a row', platform(bucket() + bucket()), ['error']],
    [
      'once more under a condition',
      platform(`${bucket()}{{ if $xr.spec.prod }}${bucket()}{{ end }}`, claim()),
      ['error'],
    ],
    [
      'in a loop, for a claim',
      platform(loop('{{ .name }}'), claim({ users: [{ name: 'a' }, { name: 'a' }] })),
      ['error'],
    ],
    ['in a loop, for a made-up claim', platform(loop('data')), ['warning']],
    ['in patch-and-transform', [composition({ ...patches([]), resources: [{ name: 'a' }, { name: 'a' }] })], ['error']],
    ['in both arms', platform(`{{ if $xr.spec.prod }}${bucket()}{{ else }}${bucket()}{{ end }}`), []],
    ['by the key of each item', platform(loop('{{ .name }}')), []],
    [
      'by a defined template',
      platform(`{{ define "b" }}${bucket('', '{{ . }}')}{{ end }}{{ template "b" "a" }}{{ template "b" "b" }}`),
      [],
    ],
    ['again in a later step', [xrd(), composition(template(bucket()), template(bucket()))], []],
  ])('%s', (_, input, expected) => {
    expect(severities(check(RULE, input))).toEqual(expected);
  });
});

describe('composition/random-secret', () => {
  const secret = (value: string) => resource('v1 Secret', 'login', `data:\n  password: ${value}`);
  const OLD = '(((.observed.resources).login).resource).data';

  test.each([
    ['a direct call', secret('{{ randAlphaNum 16 | b64enc }}'), 1],
    ['a variable', `{{ $p := uuidv4 }}${secret('{{ printf "a:%s" $p | b64enc }}')}`, 1],
    ['a function that we cannot run', secret('{{ genPrivateKey "rsa" | b64enc }}'), 1],
    ['a default for a field', secret('{{ $xr.spec.account | default (randAlpha 8) | b64enc }}'), 1],
    ['a call beside an observed value', secret(`{{ printf "%s%s" (${OLD}).host (randAlpha 8) }}`), 1],
    [
      'a wrapped Secret',
      resource(
        'kubernetes.m.crossplane.io/v1alpha1 Object',
        'o',
        'spec:\n  forProvider:\n    manifest:\n      kind: Secret\n      stringData: {a: {{ randAlpha 8 }} }',
      ),
      1,
    ],
    ['a default for the old value', secret(`{{ (${OLD}).password | default (randAlpha 8 | b64enc) }}`), 0],
    ['dig', secret('{{ dig "resources" "login" "resource" "data" "password" (randAlpha 8 | b64enc) .observed }}'), 0],
    [
      'a variable that is overwritten',
      `{{ $p := randAlpha 8 }}{{ with ${OLD} }}{{ $p = b64dec .password }}{{ end }}${secret('{{ b64enc $p }}')}`,
      0,
    ],
    ['a condition', secret(`{{ if ${OLD} }}{{ ${OLD}.password }}{{ else }}{{ randAlpha 8 | b64enc }}{{ end }}`), 0],
    ['a ConfigMap', resource('v1 ConfigMap', 'c', 'data: {a: {{ randAlpha 8 }} }'), 0],
  ])('%s', (_, text, count) => {
    expect(check('composition/random-secret', platform(text))).toHaveLength(count);
  });
});

describe('composition/kind-without-rbac', () => {
  const RULE = 'composition/kind-without-rbac';
  const policy = `{{ if $xr.spec.prod }}${resource('networking.k8s.io/v1 NetworkPolicy', 'n')}{{ end }}`;
  const role = (verbs: string[], aggregated = 'true') => ({
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'ClusterRole',
    metadata: { name: 'more', labels: { 'rbac.crossplane.io/aggregate-to-crossplane': aggregated } },
    rules: [{ apiGroups: ['networking.k8s.io'], resources: ['networkpolicies'], verbs }],
  });
  const binding = {
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'ClusterRoleBinding',
    metadata: { name: 'more' },
    roleRef: { kind: 'ClusterRole', name: 'more' },
    subjects: [{ kind: 'ServiceAccount', name: 'crossplane', namespace: 'crossplane-system' }],
  };

  test.each([
    ['a branch that no claim takes', platform(policy, claim()), ['error']],
    ['a kind that the template computes', platform(resource('batch/v1 {{"job"|title}}', 'j'), claim()), ['error']],
    ['a role that only reads', platform(policy, role(['get', 'list'])), ['error']],
    ['a role that is not aggregated', platform(policy, role(['*'], 'false')), ['error']],
    ['a kind that nobody defines', platform(resource('example.io/v1 Thing', 't')), ['warning']],
    ['an aggregated role', platform(policy, role(['*'])), []],
    ['a bound role', platform(policy, role(['*'], 'false'), binding), []],
    ['what needs none', platform(bucket() + resource('v1 Secret', 's') + resource('acme.io/v1 Store', 'x')), []],
  ])('%s', (_, input, expected) => {
    expect(severities(check(RULE, input, { complete: true }))).toEqual(expected);
  });

  test('is a warning in part of a platform', () => {
    expect(severities(check(RULE, platform(policy), { complete: false }))).toEqual(['warning']);
  });
});

describe('composition/cluster-scoped-kind', () => {
  test.each([
    ['v1 Namespace', 'Namespaced', 1],
    ['sqs.aws.upbound.io/v1beta1 Queue', 'Namespaced', 1],
    ['sqs.aws.m.upbound.io/v1beta1 Queue', 'Namespaced', 0],
    ['v1 Namespace', 'Cluster', 0],
  ])('%s under a %s XR', (type, scope, count) => {
    expect(
      check('composition/cluster-scoped-kind', [xrd({ scope }), composition(template(resource(type, 'a')))]),
    ).toHaveLength(count);
  });
});

describe('a pipeline that does not run', () => {
  const found = (input: object[], complete = false) =>
    findingsOf(COMPOSITION_RULES, input, { complete }).map(({ rule }) => rule);
  const picky = `{{ if ne $xr.spec.region "mars" }}{{ fail "only mars" }}{{ end }}${bucket()}`;
  const kcl = composition({ apiVersion: 'krm.kcl.dev/v1alpha1', kind: 'KCLInput' });

  test('is an error for a claim that it refuses', () => {
    expect(findingsOf(COMPOSITION_RULES, platform(picky, claim()))).toMatchObject([
      {
        rule: 'composition/claim-fails',
        severity: 'error',
        message: expect.stringMatching(/team-a\/reports.*only mars/),
      },
    ]);
    expect(found(platform(picky, claim({ region: 'mars' })))).toEqual([]);
  });

  test('is not checked if it refuses every made-up claim, and fine if it takes one', () => {
    expect(found(platform(picky))).toEqual(['composition/not-checked']);
    expect(found(platform(`{{ if not $xr.spec.prod }}{{ fail "no" }}{{ end }}${bucket()}`))).toEqual([]);
  });

  test('is no error where only a made-up observed value fails', () => {
    const text = `{{ with .observed.resources }}{{ index (splitList "/" .data.resource.status.atProvider.id) 9 }}{{ end }}${bucket()}`;
    expect(found(platform(text, claim()))).toEqual(['composition/not-checked']);
  });

  test('is reported once, however many claims it has', () => {
    expect(found([xrd(), kcl, claim(), claim({}, 'other')])).toEqual(['composition/not-checked']);
  });

  test('says so where a template is too involved to follow', () => {
    expect(found(platform(`{{ if false }}\na: ${'['.repeat(300)}{{ end }}${bucket()}`, claim()))).toEqual([
      'composition/not-checked',
    ]);
  });

  test('is not checked with neither a claim nor an XRD', () => {
    expect(found([composition(template(bucket()))])).toEqual(['composition/not-checked']);
  });

  test('is not checked for a claim that two Compositions fit', () => {
    const other = { ...composition(template(bucket())), metadata: { name: 'other' } };
    expect(found(platform(bucket(), other, claim()))).toEqual(['composition/not-checked']);
  });

  test('is an error on what a step finds only if the input is the whole cluster', () => {
    const environmentConfigs = [
      { type: 'Selector', selector: { matchLabels: [{ type: 'Value', key: 'a', value: 'b' }] } },
    ];
    const select = composition({
      apiVersion: 'environmentconfigs.fn.crossplane.io/v1beta1',
      kind: 'Input',
      spec: { environmentConfigs },
    });
    const configs = ['dev', 'prod'].map((name) => ({
      apiVersion: 'apiextensions.crossplane.io/v1beta1',
      kind: 'EnvironmentConfig',
      metadata: { name, labels: { a: 'b' } },
      data: {},
    }));
    expect(found([xrd(), select, claim(), ...configs])).toEqual(['composition/not-checked']);
    expect(found([xrd(), select, claim(), ...configs], true)).toEqual(['composition/claim-fails']);
  });
});

test.each([
  ['no spec', { ...composition(), spec: undefined }],
  ['a pipeline of scalars', { ...composition(), spec: { ...composition().spec, pipeline: [1, null, 'a'] } }],
  [
    'patches of the wrong type',
    composition({ ...patches([]), resources: [null, { patches: [7, { fromFieldPath: 'a..[' }] }] }),
  ],
  ['templates of the wrong type', composition({ ...template(''), inline: { templates: [1, null, {}] } })],
])('bears a Composition with %s', (_, broken) => {
  expect(severities(findingsOf(COMPOSITION_RULES, [xrd(), JSON.parse(JSON.stringify(broken))]))).not.toContain('error');
});
