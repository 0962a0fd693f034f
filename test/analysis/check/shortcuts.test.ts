import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { Admission } from '../../../src/analysis/admission/admission';
import { composedIn } from '../../../src/analysis/check/composed';
import { renderingsIn, rendererFor } from '../../../src/analysis/check/renderings';
import { judgementsIn } from '../../../src/analysis/check/rules/admission/judgements';
import { viewsOf } from '../../../src/analysis/check/views';
import { Precedents } from '../../../src/analysis/admission/reads';
import { Renderer } from '../../../src/analysis/render';
import { SchemaRegistry } from '../../../src/analysis/schema/registry';
import { manifestOf, readManifests } from '../../../src/base/manifest/read';
import { createFleet } from '../../bench/fleet';
import { tempFolder } from '../../support/files';

afterEach(() => vi.restoreAllMocks());

const share = new Map<string, object>();
const shared = (object) => share.get(JSON.stringify(object)) ?? (share.set(JSON.stringify(object), object), object);

function viewOf(objects: object[]) {
  const manifests = objects.map((object, index) => manifestOf(shared(object), `${index}.yaml`));
  const input = { manifests, files: manifests.map(({ file }) => file!), skipped: [], findings: [] };
  return viewsOf(input, [], SchemaRegistry.standard(), { areShared: true })[0];
}

/** Holds each rendering of the cluster to a run of its own Composition. */
function expectPlainResults(cluster) {
  for (const { composition, claim, result, failure } of renderingsIn(cluster).all) {
    const render = () => rendererFor(composition.object, cluster).render({ xr: claim!.object, settle: true });
    if (failure) expect(render).toThrow(failure.message);
    else
      expect(render()).toMatchObject({
        resources: expect.toSatisfy(same(result!.resources)),
        warnings: result!.warnings,
      });
  }
}
const same = (expected) => (actual) => JSON.stringify(actual) === JSON.stringify(expected);

test("a fleet's claims are run on its first clusters only, and compose on each what a run would", () => {
  const outdir = tempFolder();
  createFleet(6).synth({ outdir });
  const clusters = viewsOf(readManifests([outdir]), [], SchemaRegistry.standard(), { paths: [outdir] });
  const render = vi.spyOn(Renderer.prototype, 'render');
  const admit = vi.spyOn(Admission.prototype, 'admit');
  const work = clusters.map((cluster) => {
    vi.clearAllMocks();
    expect(judgementsIn(cluster).length).toBeGreaterThan(90);
    expect(composedIn(cluster)).toHaveLength(36);
    return [render.mock.calls.length, admit.mock.calls.length];
  });

  expect(work[0][0]).toBe(6);
  expect(work.slice(3)).toEqual(Array(3).fill([0, 0]));
  clusters.forEach(expectPlainResults);
});

const XRD = {
  apiVersion: 'apiextensions.crossplane.io/v2',
  kind: 'CompositeResourceDefinition',
  metadata: { name: 'things.example.com' },
  spec: {
    group: 'example.com',
    scope: 'Namespaced',
    names: { kind: 'Thing', plural: 'things' },
    versions: [{ name: 'v1', served: true, referenceable: true, schema: { openAPIV3Schema: { type: 'object' } } }],
  },
};
const CLAIM = { apiVersion: 'example.com/v1', kind: 'Thing', metadata: { name: 'one', namespace: 'team' }, spec: {} };

function composition([a, b]: string[], lines: string[], externalName: string) {
  const template = `{{- $cluster := dict "a" ${JSON.stringify(a)} "b" ${JSON.stringify(b)} }}
{{- $role := index (or .observed.resources dict) "role" }}
{{- $arn := (((($role.resource).status).atProvider).arn) | default "none" }}
---
apiVersion: iam.aws.m.upbound.io/v1beta1
kind: Role
metadata:
  annotations:
    gotemplating.fn.crossplane.io/composition-resource-name: role
    crossplane.io/external-name: {{ quote ${externalName} }}
spec:
  forProvider: {}
---
apiVersion: v1
kind: Secret
metadata:
  annotations:
    gotemplating.fn.crossplane.io/composition-resource-name: secret
stringData:
${lines.map((line, index) => `  ${line.replaceAll('KEY', `key${index}`)}`).join('\n')}
`;
  const input = {
    apiVersion: 'gotemplating.fn.crossplane.io/v1beta1',
    kind: 'GoTemplate',
    source: 'Inline',
    inline: { template },
  };
  return {
    apiVersion: 'apiextensions.crossplane.io/v1',
    kind: 'Composition',
    metadata: { name: 'thing' },
    spec: {
      compositeTypeRef: { apiVersion: CLAIM.apiVersion, kind: CLAIM.kind },
      mode: 'Pipeline',
      pipeline: [{ step: 'compose', functionRef: { name: 'function-go-templating' }, input }],
    },
  };
}

const { value } = fc.letrec<Record<string, string>>((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom('$cluster.a', '$cluster.b', '$arn', '"prod"'),
    fc
      .tuple(
        fc.constantFrom('upper', 'sha256sum', 'b64enc', 'quote', 'trunc 3', 'trimPrefix "prod"', 'toJson'),
        tie('value'),
      )
      .map(([call, text]) => `(${call} ${text})`),
    fc
      .tuple(
        fc.constantFrom(
          '(printf "%s-%s" X Y)',
          '(toJson (dict X "x" Y "y"))',
          '(toJson (dict "x" (list X Y)))',
          '(join "," (sortAlpha (list X Y)))',
          '(ternary X "other" (lt X Y))',
          '(get (dict X "x") Y)',
          '(get (set (dict) "k" X) "k")',
          '(toString (len X))',
          '(or X Y)',
        ),
        tie('value'),
        tie('value'),
      )
      .map(([form, x, y]) => form.replace(/\b[XY]\b/g, (name) => (name === 'X' ? x : y))),
  ),
}));
const line = fc
  .tuple(
    fc.oneof(
      { weight: 8, arbitrary: fc.constant('KEY: {{ quote X }}') },
      fc.constantFrom(
        'KEY: {{ X }}',
        'KEY: "before {{ X }}"',
        'KEY: |\n    {{ quote X }}',
        '{{ quote X }}: KEY',
        'KEY: {{ if eq X "prod" }}"yes"{{ else }}"no"{{ end }}',
        'KEY: {{ if hasSuffix "2" X }}{{ fail "refused" }}{{ end }}"fine"',
        'KEY: {{ $unused := regexMatch X "text" }}{{ $_ := mustRegexFind X "text" }}"fine"',
      ),
    ),
    value,
  )
  .map(([form, text]) => form.replace(/\bX\b/g, () => text));
const fact = fc.constantFrom('dev-1', 'dev-2', 'prod', 'prod-eu', '0123', 'true', 'a: b #c', '(', 'é', '"', '');

test('whatever a template does with its facts, each cluster gets what a run of its own would give', () => {
  const render = vi.spyOn(Renderer.prototype, 'render');
  let replayed = 0;
  const fleet = fc.array(fc.tuple(fact, fact), { minLength: 6, maxLength: 6 });
  const name = fc.constantFrom('$cluster.a', '(lower $cluster.b)', '(ternary $cluster.a $cluster.b (eq $arn "none"))');
  fc.assert(
    fc.property(fc.array(line, { minLength: 1, maxLength: 2 }), name, fleet, (lines, externalName, others) => {
      for (const facts of [...['x', 'y', 'z'].map((one) => [one, `${one}-1`]), ...others]) {
        const cluster = viewOf([XRD, composition(facts, lines, externalName), CLAIM]);
        render.mockClear();
        expect(renderingsIn(cluster).all).toHaveLength(1);
        if (render.mock.calls.length === 0) replayed++;
        expectPlainResults(cluster);
      }
    }),
    { seed: 11, numRuns: 60 },
  );
  expect(replayed).toBeGreaterThan(50);
});

const EXPRESSIONS = [
  'object.metadata.name != "b"',
  'request.name != "a"',
  'has(object.data)',
  'object.?data.?x.orValue("") != "1"',
  'object.?data.orValue({}).all(key, key != "y")',
  'object.?data.orValue({}) != {"x": "2"}',
  'size(object.metadata.?labels.orValue({})) == 0',
  'object.metadata.?finalizers.orValue([]) == []',
  'namespaceObject.metadata.labels.tier == "free"',
  'params.data.x != object.metadata.name',
];
const strings = fc.dictionary(fc.constantFrom('x', 'y'), fc.constantFrom('1', '2'), { noNullPrototype: true });
const optional = <T>(values: fc.Arbitrary<T>) => fc.option(values, { nil: undefined });
const cluster = fc.record({
  name: fc.constantFrom('a', 'b'),
  labels: optional(strings),
  data: optional(strings),
  finalizers: optional(fc.constantFrom([], ['example.com/keep'])),
  tier: fc.constantFrom('free', 'free', 'free', 'paid'),
  limit: fc.constantFrom('a', 'b'),
});

test('a verdict of admission is taken over only where judging the object would give the same', () => {
  const policyOf = (expression: string, { selector, names }) => {
    const head = { apiVersion: 'admissionregistration.k8s.io/v1', metadata: { name: 'policy' } };
    const rule = {
      apiGroups: [''],
      apiVersions: ['*'],
      operations: ['*'],
      resources: ['configmaps'],
      resourceNames: names,
    };
    const hasParams = expression.startsWith('params');
    const spec = {
      matchConstraints: { resourceRules: [rule], objectSelector: { matchLabels: selector } },
      paramKind: hasParams ? { apiVersion: 'v1', kind: 'Secret' } : undefined,
      validations: [{ expression }],
    };
    const binding = { policyName: 'policy', validationActions: ['Deny'], paramRef: { name: 'limit' } };
    return [
      { ...head, kind: 'ValidatingAdmissionPolicy', spec },
      { ...head, kind: 'ValidatingAdmissionPolicyBinding', spec: binding },
    ];
  };
  const match = fc.record({ selector: fc.constantFrom({}, {}, { x: '1' }), names: fc.constantFrom([], [], ['a']) });
  const verdicts = (view) => judgementsIn(view).map(({ result }) => result);
  let denied = 0;
  fc.assert(
    fc.property(
      fc.constantFrom(...EXPRESSIONS),
      match,
      fc.array(cluster, { minLength: 8 }),
      (expression, criteria, fleet) => {
        const views = fleet.map(({ data, tier, limit, ...metadata }) =>
          viewOf([
            ...policyOf(expression, criteria),
            { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'team', labels: { tier } } },
            { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'limit', namespace: 'team' }, data: { x: limit } },
            JSON.parse(
              JSON.stringify({
                apiVersion: 'v1',
                kind: 'ConfigMap',
                metadata: { ...metadata, namespace: 'team' },
                data,
              }),
            ),
          ]),
        );
        const quick = views.map(verdicts);
        const plain = vi.spyOn(Precedents.prototype, 'verdictOn').mockImplementation((_, judge) => judge(undefined!));
        expect(quick).toEqual(views.map(verdicts));
        plain.mockRestore();
        denied += quick.flat().filter(({ denials }) => denials.length > 0).length;
      },
    ),
    { seed: 11, numRuns: 80 },
  );
  expect(denied).toBeGreaterThan(100);
});
