import { expect, test } from 'vitest';
import { composedIn } from '../../../src/analysis/check/composed';
import { CONFIGS } from '../../../src/base/crossplane/organisation';
import { toYamlStream } from '../../../src/base/manifest/write-yaml';
import {
  bucket,
  claim,
  composition,
  LEGACY_XRD,
  patches,
  resource,
  template,
  version,
  xrd,
} from './rules/composition/fixtures';
import { type Input, viewsFor } from './support';

const composedOf = (input: Input) => viewsFor(input).flatMap((view) => composedIn(view));
const names = (input: Input) =>
  composedOf(input).map(({ composedBy }) => `${composedBy.claim?.object.metadata?.name}/${composedBy.resource}`);

const WAITING = `{{ if .observed.resources }}${resource('v1 ConfigMap', 'later')}{{ end }}`;
const OPTIONAL = `{{ if $xr.spec.prod }}${resource('v1 ConfigMap', 'extra')}{{ end }}`;

test('renders each claim until it has settled', () => {
  const input = [
    xrd(),
    composition(template(bucket() + WAITING + OPTIONAL)),
    claim({}, 'a'),
    claim({ prod: true }, 'b'),
  ];
  expect(names(input)).toEqual(['a/data', 'a/later', 'b/data', 'b/extra', 'b/later']);
});

test.each([
  [
    'its conditions',
    'range ($xr.status).conditions }}{{ if and (eq .type "Synced") (eq .status "True")',
    'end }}{{ end',
  ],
  ['its references', 'if hasKey $xr.spec.crossplane "resourceRefs"', 'end'],
])('settles a claim whose template waits only for %s', (_, start, end) => {
  const waiting = `{{ ${start} }}${resource('v1 ConfigMap', 'later')}{{ ${end} }}`;
  expect(names([xrd(), composition(template(waiting)), claim()])).toEqual(['reports/later']);
});

test('makes up claims in a namespace that the Composition serves', () => {
  const plain = composition(template(`{{ if ne $xr.metadata.namespace "team-b" }}{{ fail "no" }}{{ end }}${bucket()}`));
  const metadata = { ...plain.metadata, annotations: { [CONFIGS]: '{"team-b":"b"}' } };
  expect(names([xrd(), plain])).toEqual([]);
  expect(names([xrd(), { ...plain, metadata }])).toContain('undefined/data');
});

test('renders the claim of a v1 XRD', () => {
  expect(names([LEGACY_XRD, composition(template(bucket())), { ...claim(), kind: 'StoreClaim' }])).toEqual([
    'reports/data',
  ]);
});

test('tries a Composition with no claim on made-up ones, and gives each distinct resource once', () => {
  expect(names([xrd(), composition(template(bucket() + OPTIONAL))])).toEqual(['undefined/data', 'undefined/extra']);
});

test('tries made-up claims where the only claim is invalid', () => {
  expect(names([xrd(), composition(template(bucket())), claim({ tier: 'huge' })])).toEqual(['undefined/data']);
});

test('gives a step the objects that it asks for', () => {
  const ask = resource(
    'meta.gotemplating.fn.crossplane.io/v1alpha1 ExtraResources',
    'x',
    'requirements:\n  ns: {apiVersion: v1, kind: Namespace, matchName: team-a}',
  );
  const text = `${ask}{{ if getExtraResources . "ns" }}${bucket()}{{ end }}`;
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'team-a' } };
  expect(names([xrd(), composition(template(text)), claim(), namespace])).toEqual(['reports/data']);
});

test('shares the work between clusters, unless their XRDs differ', () => {
  const text = resource('v1 ConfigMap', 'c', 'data: {a: {{ $xr.spec.region }} }');
  const cluster = (region: string) => [
    xrd({ versions: [version('v1', { region: { type: 'string', default: region } })] }),
    composition(template(text)),
    claim(),
  ];
  const composed = composedOf({ 'a.yaml': cluster('one'), 'b.yaml': cluster('one'), 'c.yaml': cluster('two') });
  expect(composed.map(({ file, object }) => [file, object.data])).toEqual([
    ['a.yaml', { a: 'one' }],
    ['b.yaml', { a: 'one' }],
    ['c.yaml', { a: 'two' }],
  ]);
  expect(composed[0]?.object).toBe(composed[1]?.object);
});

test('works once for a cluster', () => {
  const [view] = viewsFor([xrd(), composition(template(bucket()))]);
  expect(composedIn(view!)).toBe(composedIn(view!));
});

test.each([
  [
    'a template',
    template(OPTIONAL + bucket('  {{- if true -}}\n\n  {{ "" }}\n  {{ end }}\n  initProvider:\n    region: here')),
    'region: here',
  ],
  [
    'a patch',
    patches([{ fromFieldPath: 'spec.region', toFieldPath: 'spec.initProvider.region' }]),
    'fromFieldPath: spec.region',
  ],
])('points back to the line of %s', (_, input, expected) => {
  const text = toYamlStream([composition(input)]);
  const [composed] = composedOf({ 'composition.yaml': text, 'rest.yaml': [xrd(), claim()] });
  expect(composed?.file).toBe('composition.yaml');
  expect(text.split('\n')[composed!.lineOf(['spec', 'initProvider', 'region'])! - 1]).toContain(expected);
});
