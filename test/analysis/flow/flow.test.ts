import { expect, test } from 'vitest';
import { flowOf } from '../../../src/analysis/flow';
import { withoutClusterFacts } from '../../../src/analysis/flow/cluster-facts';
import { bucket, composition, template } from '../check/rules/composition/fixtures';

const flowOfText = (text: string) => flowOf(composition(template(text)));

test('Compositions that differ only in their cluster are analysed once', () => {
  const on = (name: string) => flowOfText(`{{- $cluster := dict\n  "name" "${name}"\n  "region" "eu" }}${bucket()}`);
  expect(on('a').resources[0]?.placeOf(['kind']).line).toBe(7);
  expect(on('a').resources[0]).toBe(on('b}}').resources[0]);
});

test('a line of that name that reads the claim is kept', () => {
  const line = '{{- $cluster := dict "name" $xr.spec.account }}';
  expect(withoutClusterFacts(line)).toBe(line);
});

test('lists the resources of every branch, with what is fixed about them', () => {
  const text = `{{ if $xr.spec.prod }}${bucket('', '"a"')}{{ else }}${bucket('', 'b-{{ $xr.spec.tier }}')}{{ end }}`;
  expect(flowOfText(text)).toMatchObject({
    isWhole: true,
    resources: [
      { name: 'a', kind: 'Bucket' },
      { name: undefined, kind: 'Bucket' },
    ],
  });
});

test.each([
  [
    'loops that each change a variable',
    `{{ $n := 0 }}${'{{ range $xr.spec.users }}{{ $n = add $n 1 }}'.repeat(40)}${'{{ end }}'.repeat(40)}`,
  ],
  [
    'templates that each call the next three times',
    Array.from(
      { length: 18 },
      (_, index) => `{{ define "t${index}" }}a${`{{ template "t${index + 1}" . }}`.repeat(3)}{{ end }}`,
    ).join('') + '{{ template "t0" . }}',
  ],
  ['a name of a template that a claim gives', '{{ include $xr.spec.account . }}'],
  ['brackets that do not close', bucket('  initProvider: { a: [') + bucket()],
])('says that it cannot follow %s', (_, text) => {
  expect(flowOfText(text).isWhole).toBe(false);
});

test('bears a dict that holds itself', () => {
  const text = `{{ $d := dict "a" $xr.spec.account }}{{ $_ := set $d "self" $d }}${bucket('  providerConfigRef: {{ toJson $d }}')}`;
  expect(flowOfText(text).configSources.map(({ path }) => path.at(-1))).toEqual(['account']);
});
