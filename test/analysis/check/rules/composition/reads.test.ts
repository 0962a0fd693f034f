import { expect, test } from 'vitest';
import { check, composition, patches, severities, SPEC, template, version, xrd } from './fixtures';

const RULE = 'composition/reads-missing-field';
const ofTemplate = (text: string, definition: object = xrd()) => check(RULE, [definition, composition(template(text))]);

test.each([
  ['{{ .observed.composite.resource.spec.regoin }}', 'spec.regoin'],
  ['{{ $xr.spec.regoin | quote }}', 'spec.regoin'],
  ['{{ $xr.sepc.region }}', 'sepc'],
  ['{{ $xr.metadata.nmae }}', 'metadata.nmae'],
  ['{{ $xr.status.arn }}', 'status.arn'],
  ['{{ $xr.spec.claimRef.namespace }}', 'spec.claimRef'],
  ['{{ $xr.spec.region.name }}', 'spec.region.name'],
  ['{{ (($xr.spec).network).cdir }}', 'spec.network.cdir'],
  ['{{ $n := $xr.spec.network }}{{ $c := $n.cdir }}{{ $c }}', 'spec.network.cdir'],
  ['{{ with $xr.spec.network }}{{ .cdir }}{{ end }}', 'spec.network.cdir'],
  ['{{ range $xr.spec.users }}{{ .mail }}{{ end }}', 'spec.users[*].mail'],
  ['{{ range $i, $u := $xr.spec.users }}{{ $u.mail }}{{ end }}', 'spec.users[*].mail'],
  ['{{ index $xr "spec" "users" 0 "mail" }}', 'spec.users[0].mail'],
  ['{{ get $xr.spec "regoin" }}', 'spec.regoin'],
  ['{{ define "a" }}{{ .regoin }}{{ end }}{{ template "a" $xr.spec }}', 'spec.regoin'],
  ['{{ define "a" }}{{ $.s.regoin }}{{ end }}{{ include "a" (dict "s" $xr.spec) }}', 'spec.regoin'],
  ['{{ $s := $xr.spec | default dict }}{{ $s.regoin }}', 'spec.regoin'],
  ['{{ if $xr.spec.prod }}{{ $xr.spec.regoin }}{{ end }}', 'spec.regoin'],
])('%s is an error', (text, field) => {
  expect(ofTemplate(text)).toMatchObject([{ severity: 'error', message: expect.stringContaining(`reads ${field},`) }]);
});

test.each([
  '{{ if $xr.spec.extra }}{{ $xr.spec.extra.a }}{{ end }}',
  '{{ with $xr.spec.extra }}{{ . }}{{ end }}',
  '{{ range $xr.spec.extra }}{{ .a }}{{ end }}',
  '{{ if hasKey $xr.spec "extra" }}{{ $xr.spec.extra }}{{ end }}',
  '{{ $has := ne $xr.spec.extra nil }}{{ if and $has $xr.spec.prod }}{{ quote $xr.spec.extra }}{{ end }}',
  '{{ $xr.spec.extra | default "a" | quote }}',
  '{{ dig "spec" "extra" "a" $xr }}',
  '{{ $v := $xr.spec.extra }}{{ if not $v }}{{ $v = "a" }}{{ end }}{{ $v }}',
  '{{ $e := $xr.spec.extra | default dict }}{{ $e.a | default "b" }}',
])('%s is only a warning', (text) => {
  expect(severities(ofTemplate(text))).toEqual(['warning']);
});

test.each([
  '{{ $xr.spec.region }} {{ $xr.spec.network.cidr }} {{ $xr.metadata.uid }} {{ $xr.kind }}',
  '{{ $xr.spec.raw.any.thing }} {{ $xr.spec.tags.any }} {{ $xr.metadata.labels.any }}',
  '{{ $xr.spec.crossplane.compositionRef.name }} {{ range $xr.status.conditions }}{{ .type }}{{ end }}',
  '{{ (index $xr.spec $xr.spec.account).any }}',
  '{{ .observed.resources.data.resource.spec.any }}',
  '{{ $_ := set $xr.spec "extra" 1 }}{{ $xr.spec.extra }}',
  '{{ $s := merge (dict "extra" 1) $xr.spec }}{{ $s.extra }}',
  '{{ $s := merge $xr.spec (dict "extra" 1) }}{{ $xr.spec.extra }}',
  '{{ $n := $xr.spec.network | default (dict "extra" 1) }}{{ $n.extra }}',
  '{{ range $xr.spec.users }}{{ $xr := dict "a" 1 }}{{ $xr.a }}{{ end }}',
  '{{ with $xr.spec.network }}{{ else }}{{ .observed.composite.resource.spec.region }}{{ end }}',
])('%s is fine', (text) => {
  expect(ofTemplate(text)).toEqual([]);
});

test('a field of another served version is fine', () => {
  const versions = [version('v1', SPEC), version('v2', { zone: { type: 'string' } }, false)];
  expect(ofTemplate('{{ $xr.spec.zone }}', xrd({ versions }))).toEqual([]);
});

test('names the line and the field that was meant', () => {
  const text = `apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: store}
spec:
  compositeTypeRef: {apiVersion: acme.io/v1, kind: Store}
  pipeline:
    - step: render
      input:
        apiVersion: gotemplating.fn.crossplane.io/v1beta1
        inline:
          templates:
            - |
              {{- $xr := .observed.composite.resource -}}
            - |
              a: 1
              b: {{ $xr.spec.regoin }}
`;
  expect(check(RULE, { 'xrd.yaml': [xrd()], 'composition.yaml': text })).toMatchObject([
    { file: 'composition.yaml', line: 16, fix: expect.stringContaining('"region"') },
  ]);
});

test.each([
  ['spec.regoin', 'Required', ['error']],
  ['spec.regoin', 'Optional', ['warning']],
  ['spec.users[0].name', 'Required', []],
])('a patch from %s that is %s', (fromFieldPath, policy, expected) => {
  const patch = { fromFieldPath, toFieldPath: 'spec.forProvider.region', policy: { fromFieldPath: policy } };
  expect(severities(check(RULE, [xrd(), composition(patches([patch]))]))).toEqual(expected);
});
