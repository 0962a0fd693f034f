import { describe, expect, test } from 'vitest';
import {
  bucket,
  check,
  composition,
  LEGACY_XRD,
  patches,
  resource,
  severities,
  SPEC,
  template,
  version,
  xrd,
} from './fixtures';

const RULE = 'identity/claim-picks-config';
const named = (name: string) => bucket(`  providerConfigRef:\n    kind: ClusterProviderConfig\n    name: ${name}`);
const wrapping = (spec: string) =>
  resource(
    'kubernetes.m.crossplane.io/v1alpha1 Object',
    'o',
    `spec:\n  forProvider:\n    manifest:\n      spec:\n        ${spec}`,
  );
const ofTemplate = (text: string, definition: object = xrd()) => check(RULE, [definition, composition(template(text))]);

describe('a template', () => {
  test.each([
    ['a field', named('{{ $xr.spec.account | quote }}'), 'spec.account flows'],
    [
      'flow style',
      bucket('  providerConfigRef: {kind: ClusterProviderConfig, name: {{ quote $xr.spec.account }}}'),
      'spec.account',
    ],
    [
      'JSON',
      bucket('  "providerConfigRef": { "kind":"ProviderConfig", "name":{{ toJson $xr.spec.account }} }'),
      'spec.account',
    ],
    ['part of a name', named('"team-{{ $xr.metadata.name }}"'), 'metadata.name'],
    ['a wrapped object', wrapping('providerConfigRef: {name: {{ $xr.spec.account }} }'), 'spec.account'],
    ['a label', named('{{ index $xr.metadata.labels "a.b/team" }}'), 'metadata.labels["a.b/team"]'],
    [
      'a label that only looks like the namespace',
      named('{{ index $xr.metadata.labels "crossplane.io/claim-namespace" }}'),
      'claim-namespace',
    ],
    ['an annotation', named('{{ dig "metadata" "annotations" "team" "x" $xr }}'), 'metadata.annotations.team'],
    ['a default', named('{{ $xr.spec.account | default "platform" }}'), 'spec.account'],
    [
      'a chain of variables',
      `{{ $a := $xr.spec }}{{ $b := printf "%s-x" ($a).account | lower }}${named('{{ $b }}')}`,
      'spec.account',
    ],
    ['with', `{{ with $xr.spec }}${named('{{ get . "account" }}')}{{ end }}`, 'spec.account'],
    ['range', `{{ range $user := $xr.spec.users }}${named('{{ $user.name }}')}{{ end }}`, 'spec.users[*].name'],
    [
      'the next turn of a loop',
      `{{ $c := "a" }}{{ range list 1 2 }}${named('{{ $c }}')}{{ $c = $xr.spec.account }}{{ end }}`,
      'spec.account',
    ],
    [
      'a defined template',
      `{{ define "c" }}{{ .who }}{{ end }}${named('{{ template "c" dict "who" $xr.spec.account }}')}`,
      'spec.account',
    ],
    [
      'an included block',
      `{{ define "c" }}providerConfigRef:\n  name: {{ .spec.account }}{{ end }}${bucket('  {{- include "c" $xr | nindent 2 }}')}`,
      'spec.account',
    ],
    [
      'a dict that is changed',
      `{{ $d := dict "name" "a" }}{{ $_ := set $d "name" $xr.spec.account }}${bucket('  providerConfigRef: {{ toJson $d }}')}`,
      'spec.account',
    ],
    [
      'a spec that is built whole',
      resource(
        's3.aws.m.upbound.io/v1beta1 Bucket',
        'b',
        'spec: {{ dict "providerConfigRef" (dict "name" $xr.spec.account) | toJson }}',
      ),
      'spec.account',
    ],
    ['an open map under spec', bucket('  {{- toYaml $xr.spec.raw | nindent 2 }}'), 'spec.raw.providerConfigRef'],
    [
      'the entries of an open map',
      bucket('  {{- range $k, $v := $xr.spec.raw }}\n  {{ $k }}: {{ toJson $v }}\n  {{- end }}'),
      'spec.raw.providerConfigRef',
    ],
    ['the helper for the XR', named('{{ (getCompositeResource .).spec.account }}'), 'spec.account'],
    ['an inline condition', named('{{ if $xr.spec.prod }}prod{{ else }}dev{{ end }}'), 'spec.prod decides'],
    [
      'an assignment',
      `{{ $c := "dev" }}{{ if eq $xr.spec.tier "large" }}{{ $c = "prod" }}{{ end }}${named('{{ $c }}')}`,
      'spec.tier decides',
    ],
    ['ternary', named('{{ ternary "prod" "dev" $xr.spec.prod }}'), 'spec.prod decides'],
    ['a table', named('{{ index (dict "small" "a" "large" "b") $xr.spec.tier }}'), 'spec.tier decides'],
    [
      'leaving the reference out',
      bucket('  {{- if $xr.spec.prod }}\n  providerConfigRef: {name: prod}\n  {{- end }}'),
      'spec.prod decides',
    ],
    [
      'one resource written twice',
      `{{ if $xr.spec.prod }}${named('prod')}{{ else }}${named('dev')}{{ end }}`,
      'spec.prod decides',
    ],
    [
      'the status',
      `---\napiVersion: acme.io/v1\nkind: Store\nstatus:\n  config: {{ $xr.spec.account }}${named('{{ ($xr.status).config }}')}`,
      'spec.account',
    ],
    [
      'text that only a run can follow',
      bucket('{{ printf "  providerConfigRef: {name: %s}" $xr.metadata.name }}'),
      'Two claims',
    ],
  ])('lets a claim in by %s', (_, text, expected) => {
    expect(ofTemplate(text)).toMatchObject([{ severity: 'error', message: expect.stringContaining(expected) }]);
  });

  test("is run with each cluster's own facts", () => {
    const text = bucket(
      '{{ printf "  providerConfigRef: {name: %s}" (ternary $xr.metadata.name "x" (eq $cluster.environment "prod")) }}',
    );
    const [dev, prod] = ['dev', 'prod'].map((name) => ({
      ...composition(template(`{{- $cluster := dict "environment" "${name}" }}${text}`)),
      metadata: { name },
    }));

    expect(check(RULE, [xrd(), dev, prod])).toMatchObject([{ object: { name: 'prod' } }]);
  });

  test.each([
    ['a literal', named('platform')],
    ['the namespace', named('{{ $xr.metadata.namespace }}')],
    ['a table by namespace', named('{{ index (dict "team-a" "a" "team-b" "b") $xr.metadata.namespace }}')],
    ['a resource that is optional', `{{ if $xr.spec.prod }}${named('platform')}{{ end }}`],
    ['a resource for each item', `{{ range $xr.spec.users }}${named('platform')}{{ end }}`],
    ['one config in both arms', `{{ if $xr.spec.prod }}${named('platform')}{{ else }}${named('platform')}{{ end }}`],
    [
      'one config in both arms of a field',
      bucket(
        '  {{- if $xr.spec.prod }}\n  providerConfigRef: {name: a}\n  {{- else }}\n  providerConfigRef: {name: a}\n  {{- end }}',
      ),
    ],
    ['one value assigned twice', `{{ $c := "a" }}{{ if $xr.spec.prod }}{{ $c = "a" }}{{ end }}${named('{{ $c }}')}`],
    ['a variable that is overwritten', `{{ $c := $xr.spec.account }}{{ $c = "a" }}${named('{{ $c }}')}`],
    [
      'a variable that is hidden',
      `{{ $c := "a" }}{{ if $xr.spec.prod }}{{ $c := $xr.spec.account }}{{ end }}${named('{{ $c }}')}`,
    ],
    ['another entry of a dict', `{{ $d := dict "c" "a" "r" $xr.spec.region }}${named('{{ $d.c }}')}`],
    [
      'a neighbour in flow style',
      resource(
        's3.aws.m.upbound.io/v1beta1 Bucket',
        'b',
        'spec: {providerConfigRef: {name: a}, forProvider: {region: {{ $xr.spec.region }} } }',
      ),
    ],
    ['a refusal that follows it', `${named('a').trimEnd()}{{ if $xr.spec.prod }}{{ fail $xr.spec.account }}{{ end }}`],
    [
      'a wrapped object that may need no config',
      wrapping('{{ if $xr.spec.prod }}providerConfigRef: {name: a}{{ end }}'),
    ],
    ['a comment', named('a # not {{ $xr.spec.account }}')],
    [
      'text in a block scalar',
      resource('v1 ConfigMap', 'c', 'data:\n  a: |\n    spec:\n      providerConfigRef: {{ $xr.spec.account }}'),
    ],
    ['a closed map under spec', bucket('  {{- toYaml $xr.spec.network | nindent 2 }}')],
    ['an open map without the key', bucket('  {{- omit $xr.spec.raw "providerConfigRef" | toYaml | nindent 2 }}')],
    [
      'an open map that is overridden',
      bucket('  {{- toYaml $xr.spec.raw | nindent 2 }}\n  providerConfigRef: {name: a}'),
    ],
    ['an open map in a Deployment', resource('apps/v1 Deployment', 'd', 'spec: {{ toJson $xr.spec.raw }}')],
    ['a field that no claim can set', named('{{ $xr.spec.nothing | default "a" }}')],
  ])('keeps a claim out with %s', (_, text) => {
    expect(ofTemplate(text)).toEqual([]);
  });

  test('may use the namespace of a v1 claim, and not its name', () => {
    expect(ofTemplate(named('{{ index $xr.metadata.labels "crossplane.io/claim-namespace" }}'), LEGACY_XRD)).toEqual(
      [],
    );
    expect(ofTemplate(named('{{ $xr.spec.claimRef.namespace }}'), LEGACY_XRD)).toEqual([]);
    expect(ofTemplate(named('{{ $xr.spec.claimRef.name }}'), LEGACY_XRD)).toHaveLength(1);
  });

  test('may use a field that has only one value', () => {
    const account = { type: 'string', enum: ['a'], default: 'a' };
    expect(
      ofTemplate(named('{{ $xr.spec.account }}'), xrd({ versions: [version('v1', { ...SPEC, account })] })),
    ).toEqual([]);
  });

  test('is judged without its XRD too', () => {
    expect(severities(check(RULE, [composition(template(named('{{ $xr.spec.account }}')))]))).toEqual(['error']);
  });

  test('gets only a warning where it makes the config itself', () => {
    const config = resource('aws.m.upbound.io/v1beta1 ProviderConfig', 'config');
    expect(severities(ofTemplate(config + named('{{ $xr.metadata.name }}')))).toEqual(['warning']);
  });

  test('is followed through the context of an earlier step', () => {
    const context =
      '---\napiVersion: meta.gotemplating.fn.crossplane.io/v1alpha1\nkind: Context\ndata:\n  a: {{ $xr.spec.account }}\n  b: fixed';
    const reading = (key: string) =>
      check(RULE, [xrd(), composition(template(context), template(named(`{{ .context.${key} }}`)))]);
    expect(reading('a')).toHaveLength(1);
    expect(reading('b')).toEqual([]);
  });
});

describe('a patch', () => {
  const toFieldPath = 'spec.providerConfigRef.name';
  const direct = { fromFieldPath: 'spec.account', toFieldPath };
  const combine = {
    variables: [{ fromFieldPath: 'metadata.namespace' }, { fromFieldPath: 'spec.tier' }],
    strategy: 'string',
    string: { fmt: '%s-%s' },
  };
  const toEnvironment = { environment: { patches: [{ fromFieldPath: 'spec.account', toFieldPath: 'picked.name' }] } };
  const fromEnvironment = (fromFieldPath: string) => [{ type: 'FromEnvironmentFieldPath', fromFieldPath, toFieldPath }];
  const patchSets = [{ name: 'common', patches: [direct] }];

  test.each([
    ['directly', patches([direct]), 1],
    ['through a map', patches([{ ...direct, transforms: [{ type: 'map', map: { a: 'b', c: 'd' } }] }]), 1],
    ['with brackets', patches([{ ...direct, toFieldPath: 'spec[providerConfigRef][name]' }]), 1],
    ['as part of the spec', patches([{ fromFieldPath: 'spec.raw', toFieldPath: 'spec' }]), 1],
    ['combined', patches([{ type: 'CombineFromComposite', combine, toFieldPath }]), 1],
    ['in a patch set', patches([{ type: 'PatchSet', patchSetName: 'common' }], { patchSets }), 1],
    ['through the environment', patches(fromEnvironment('picked.name'), toEnvironment), 1],
    ['from the rest of the environment', patches(fromEnvironment('config'), toEnvironment), 0],
    ['in a patch set that is not used', patches([], { patchSets }), 0],
    ['from the namespace', patches([{ ...direct, fromFieldPath: 'metadata.namespace' }]), 0],
    ['to another field', patches([{ ...direct, toFieldPath: 'spec.forProvider.region' }]), 0],
    [
      'out to the XR',
      patches([{ type: 'ToCompositeFieldPath', fromFieldPath: toFieldPath, toFieldPath: 'status.config' }]),
      0,
    ],
  ])('%s', (_, input, errors) => {
    expect(severities(check(RULE, [xrd(), composition(input)]))).toEqual(Array(errors).fill('error'));
  });

  test.each([
    ['spec.tier', 1],
    ['metadata.namespace', 0],
  ])('from an environment that %s selects', (valueFromFieldPath, count) => {
    const environmentConfigs = [{ type: 'Selector', selector: { matchLabels: [{ key: 'a', valueFromFieldPath }] } }];
    const select = {
      apiVersion: 'environmentconfigs.fn.crossplane.io/v1beta1',
      kind: 'Input',
      spec: { environmentConfigs },
    };
    expect(check(RULE, [xrd(), composition(select, patches(fromEnvironment('config')))])).toHaveLength(count);
  });
});

describe('identity/unquoted-claim-value', () => {
  const tagged = (value: string) =>
    check('identity/unquoted-claim-value', [xrd(), composition(template(bucket(`  initProvider:\n    a: ${value}`)))]);

  test.each([
    '{{ $xr.spec.account }}',
    '"{{ $xr.spec.account }}"',
    '{{ $xr.spec.account | default "a" }}',
    '{{ $xr.spec.tags.a }}',
    '{{ $xr.metadata.annotations.a }}',
  ])('warns of %s', (value) => expect(severities(tagged(value))).toEqual(['warning']));

  test.each([
    '{{ quote $xr.spec.account }}',
    '{{ toJson $xr.spec.account }}',
    '{{ $xr.spec.tier }}',
    '{{ $xr.spec.prod }}',
    '{{ $xr.metadata.name }}',
    '{{ $xr.metadata.labels.a }}',
    '|\n{{ $xr.spec.account | indent 6 }}',
  ])('accepts %s', (value) => expect(tagged(value)).toEqual([]));
});
