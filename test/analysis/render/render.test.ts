import { describe, expect, test } from 'vitest';
import {
  InvalidClaimError,
  PipelineError,
  render,
  Renderer,
  SelectionError,
  UnsupportedStepError,
} from '../../../src/analysis/render';
import { sha256 } from '../../../src/base/text';
import { AWKWARD_STRINGS } from '../../support/awkward';
import {
  API_VERSION,
  BUCKET,
  composition,
  document,
  failureOf,
  live,
  READY,
  READY_STEP,
  run,
  store,
  templateStep,
  XR,
  xrd,
  xrDocument,
} from './fixtures';

const ONE = [templateStep(document('config'))];

describe('what Crossplane adds', () => {
  test('names, labels and owns a composed resource, and refers to it from the XR', () => {
    const { xr, resources } = run(ONE, { xr: store({}, { uid: 'u-1' }) });

    const name = `invoices-${sha256('u-1config').slice(0, 12)}`;
    expect(resources.config.metadata).toStrictEqual({
      name,
      generateName: 'invoices-',
      namespace: 'team-a',
      labels: { 'crossplane.io/composite': 'invoices' },
      annotations: { 'crossplane.io/composition-resource-name': 'config' },
      ownerReferences: [
        {
          apiVersion: API_VERSION,
          kind: 'Store',
          name: 'invoices',
          uid: 'u-1',
          controller: true,
          blockOwnerDeletion: true,
        },
      ],
    });
    expect(xr.spec.crossplane).toEqual({
      compositionRef: { name: 'store' },
      resourceRefs: [{ apiVersion: 'v1', kind: 'ConfigMap', name }],
    });
  });

  test('gives an XR the version 5 uid of its type, namespace and name', () => {
    // From Python's uuid.uuid5.
    expect(run(ONE).xr.metadata.uid).toBe('456ebaca-cf5f-58ee-9860-ab0f53848a6b');
  });

  test('cuts a generated name to 63 characters', () => {
    const { name } = run(ONE, { xr: store({}, { name: 'a'.repeat(63) }) }).resources.config.metadata;
    expect(name).toMatch(/^a{50}-[0-9a-f]{12}$/);
  });

  test('keeps the name of an existing resource', () => {
    const steps = [templateStep(document('config', '  name: other'))];
    expect(run(steps).resources.config.metadata.name).toBe('other');
    expect(run(steps, { observed: [live('config')] }).resources.config.metadata.name).toBe('live-config');
  });

  test.each([
    { given: 'another namespace', text: document('a', '  namespace: other'), warning: /put in the XR's: team-a/ },
    {
      given: 'a label that is a number',
      text: document('a', '  labels: { size: 1 }'),
      warning: /loses all its labels/,
    },
    { given: 'a cluster-scoped kind', text: document('a', '', 'v1 Namespace'), warning: /cluster-scoped Namespace/ },
    {
      given: 'a status that the XRD lacks',
      text: document('a') + xrDocument('status: { url: x }'),
      warning: /status.url does not fit/,
    },
    { given: 'one name twice', text: document('a') + document('a'), warning: /two documents are named "a"/ },
  ])('warns of $given', ({ text, warning }) => {
    const { warnings, resources } = run([templateStep(text)]);
    expect(warnings).toEqual([expect.stringMatching(warning)]);
    expect(resources.a.metadata.namespace).toBe('team-a');
    expect(resources.a.metadata.labels).toEqual({ 'crossplane.io/composite': 'invoices' });
  });

  test('refuses an invalid name, but allows a colon in RBAC', () => {
    expect(() => run([templateStep(document('a', '  name: a:b'))])).toThrow(/render\/refused.*invalid name "a:b"/s);
    const role = document('a', '  name: a:b', 'rbac.authorization.k8s.io/v1 Role');
    expect(run([templateStep(role)]).resources.a.metadata.name).toBe('a:b');
  });

  test.each([
    { names: 'a b', message: 'a, b' },
    { names: 'c a b', message: 'a, b, and c' },
    { names: 'a b c d e', message: 'a, b, c, and 2 more' },
  ])('lists the unready resources $names', ({ names, message }) => {
    const { xr, ready } = run([
      templateStep(
        names
          .split(' ')
          .map((name) => document(name))
          .join(''),
      ),
    ]);
    expect(ready).toBe(false);
    expect(xr.status.conditions).toMatchObject([
      { type: 'Responsive', status: 'True' },
      { type: 'Synced', status: 'True' },
      { type: 'Ready', status: 'False', reason: 'Creating', message: `Unready resources: ${message}` },
    ]);
  });

  test('reports an observed resource that is no longer desired', () => {
    expect(run(ONE, { observed: [live('config'), live('old')] }).deleted).toEqual({ old: live('old') });
  });
});

describe('the claim', () => {
  const schema = {
    type: 'object',
    properties: { region: { type: 'string', default: 'eu-central-1' }, size: { type: 'integer', maximum: 5 } },
    'x-kubernetes-validations': [{ rule: "self.region != 'mars'", message: 'not on Mars' }],
  };
  const steps = composition([templateStep(document('config', `data: { region: {{ quote ${XR}.spec.region }} }`))]);
  const from = [xrd({}, schema), steps];

  test('is defaulted before the pipeline sees it', () => {
    expect(render({ xr: store(), from }).resources.config?.data).toEqual({ region: 'eu-central-1' });
  });

  test.each([
    { given: 'a value past its bound', xr: store({ size: 6 }), field: 'spec.size' },
    { given: 'an unknown field', xr: store({ regoin: 'x' }), field: 'spec.regoin' },
    { given: 'a broken CEL rule', xr: store({ region: 'mars' }), field: 'spec' },
    {
      given: 'a version that is not served',
      xr: { ...store(), apiVersion: 'platform.acme.io/v9' },
      field: 'apiVersion',
    },
    { given: 'no name', xr: store({}, { name: undefined }), field: 'metadata.name' },
  ])('is rejected for $given', ({ xr, field }) => {
    const error = failureOf(() => render({ xr, from }));
    expect(error).toBeInstanceOf(InvalidClaimError);
    expect(error.findings).toMatchObject([{ rule: 'render/invalid-claim', field }]);
  });

  test('is rendered as it is, with a warning, where there is no XRD', () => {
    const { warnings, resources } = render({ xr: store({ region: 'mars' }), from: [steps] });
    expect(resources.config?.data).toEqual({ region: 'mars' });
    expect(warnings).toEqual([expect.stringContaining('no XRD')]);
  });

  test('goes to the default namespace if it names none', () => {
    expect(run(ONE, { xr: store({}, { namespace: undefined }) }).resources.config.metadata.namespace).toBe('default');
  });

  test('of a legacy XRD becomes a cluster-scoped XR', () => {
    const legacy = {
      ...xrd({ claimNames: { kind: 'StoreClaim', plural: 'storeclaims' } }, schema),
      apiVersion: 'apiextensions.crossplane.io/v1',
    };
    const { xr, resources } = render({ xr: { ...store(), kind: 'StoreClaim' }, from: [legacy, steps] });
    expect(xr).toMatchObject({
      kind: 'Store',
      metadata: { name: expect.stringMatching(/^invoices-\w{5}$/) },
      spec: {
        region: 'eu-central-1',
        claimRef: { kind: 'StoreClaim', name: 'invoices' },
        compositionRef: { name: 'store' },
      },
    });
    expect(resources.config?.metadata?.namespace).toBeUndefined();
    expect(resources.config?.metadata?.labels).toMatchObject({ 'crossplane.io/claim-namespace': 'team-a' });
  });

  test('passes awkward values and keys through unchanged', () => {
    const data = Object.fromEntries(AWKWARD_STRINGS.filter((text) => text !== '<<').map((text) => [text, text]));
    const body = `data:\n{{- range $k, $v := ${XR}.spec.data }}\n  {{ quote $k }}: {{ quote $v }}\n{{- end }}`;
    const { resources } = run([templateStep(document('__proto__', body))], { xr: store({ data }) });
    expect(Object.entries(resources)).toMatchObject([['__proto__', { data }]]);
  });
});

describe('selection', () => {
  const all = ['a', 'b', 'c', 'd'].map((name) => composition(ONE, { name, labels: { id: name } }));
  const enforced = { enforcedCompositionRef: { name: 'a' } };
  const reference = { compositionRef: { name: 'b' } };
  const selector = { compositionSelector: { matchLabels: { id: 'c' } } };
  const fallback = { defaultCompositionRef: { name: 'd' } };

  test.each([
    { by: 'the caller', definition: enforced, crossplane: reference, chosen: 'c', expected: 'c' },
    { by: 'the enforced reference', definition: { ...enforced, ...fallback }, crossplane: reference, expected: 'a' },
    { by: 'the reference', definition: fallback, crossplane: { ...reference, ...selector }, expected: 'b' },
    { by: 'the selector', definition: fallback, crossplane: selector, expected: 'c' },
    { by: 'the default', definition: fallback, crossplane: {}, expected: 'd' },
  ])('goes by $by', ({ definition, crossplane, chosen, expected }) => {
    const result = render({ xr: store({ crossplane }), from: [xrd(definition), ...all], composition: chosen });
    expect(result.composition).toBe(expected);
  });

  test('does not guess among several', () => {
    const error = failureOf(() => render({ xr: store(), from: all }));
    expect(error).toBeInstanceOf(SelectionError);
    expect(error.candidates).toEqual(['a', 'b', 'c', 'd']);
  });

  test('names the others when the one asked for is absent', () => {
    expect(() => render({ xr: store(), from: all, composition: 'x' })).toThrow(/named "x".*a, b, c, d/);
  });

  test('takes equal copies for one, and refuses copies that differ', () => {
    expect(run(ONE, { from: [composition(ONE)] }).composition).toBe('store');
    expect(() => run(ONE, { from: [composition([READY_STEP])] })).toThrow(/2 different Compositions named "store"/);
  });
});

describe('a step that cannot run', () => {
  const installed = (name: string, reference: string) => ({
    apiVersion: 'pkg.crossplane.io/v1',
    kind: 'Function',
    metadata: { name },
    spec: { package: reference },
  });
  const credentials = [{ name: 'a', source: 'Secret', secretRef: { namespace: 'x', name: 'y' } }];

  test.each([
    {
      given: 'KCL',
      step: { functionRef: { name: 'kcl' }, input: { apiVersion: 'krm.kcl.dev/v1alpha1' } },
      says: /krm.kcl.dev/,
    },
    { given: 'an unknown name', step: { functionRef: { name: 'function-not-auto-ready-2' } }, says: /auto-ready-2/ },
    {
      given: 'a custom image under a known name',
      step: READY_STEP,
      from: [installed('function-auto-ready', 'example.com/acme/own:v1')],
      says: /acme\/own/,
    },
    { given: 'a FileSystem template', step: templateStep('', { source: 'FileSystem' }), says: /file system/ },
    { given: 'a Sprig function that we lack', step: templateStep('{{ getHostByName "a" }}'), says: /getHostByName/ },
    { given: 'credentials that are not given', step: { ...READY_STEP, credentials }, says: /Secret x\/y/ },
    {
      given: 'CEL health checks',
      step: { ...READY_STEP, input: { celHealthCheckCustomizationFrom: 'a' } },
      says: /CEL/,
    },
  ])('is named: $given', ({ step, from, says }) => {
    const error = failureOf(() => run([...ONE, step], { from }));
    expect(error).toBeInstanceOf(UnsupportedStepError);
    expect(error).toMatchObject({ step: 'step-2', composition: 'store', message: expect.stringMatching(says) });
  });

  test('is not a step that fails', () => {
    const error = failureOf(() => run([templateStep('{{ fail "too big" }}')]));
    expect(error).toBeInstanceOf(PipelineError);
    expect(error).toMatchObject({ step: 'step-1', message: expect.stringContaining('too big') });
  });

  test.each([
    { by: 'its package', name: 'x', from: [installed('x', 'mirror.example.com:5000/a/function-auto-ready:v0.7.0')] },
    { by: 'the name that Crossplane gives a dependency', name: 'crossplane-contrib-function-auto-ready', from: [] },
  ])('is not one that is known by $by', ({ name, from }) => {
    expect(run([...ONE, { functionRef: { name } }], { from, observed: [live('config')] }).ready).toBe(true);
  });
});

describe('observed resources', () => {
  test('must say which they are', () => {
    const stray = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'x' } };
    expect(() => run(ONE, { observed: [stray] })).toThrow(/ConfigMap x does not say which resource it is/);
  });

  test("leave out another XR's", () => {
    const theirs = run(ONE, { xr: store({}, { name: 'photos' }) }).resources.config;
    const { ready, warnings } = run([...ONE, READY_STEP], { observed: [theirs] });
    expect(ready).toBe(false);
    expect(warnings).toEqual([expect.stringContaining('is ignored')]);
  });
});

test('a Renderer serves many claims, and changes none of its input', () => {
  const text = `{{ $_ := set ${XR}.spec "size" 9 }}${document('bucket', `spec: { forProvider: { region: {{ ${XR}.spec.region }} } }`, BUCKET)}`;
  const input = {
    from: [xrd(), composition([templateStep(text), READY_STEP])],
    observed: [live('bucket', { status: READY }, BUCKET)],
    claims: ['a', 'b'].map((region) => store({ region })),
  };
  const before = structuredClone(input);
  const renderer = new Renderer(input.from);

  const results = input.claims.map((xr) => renderer.render({ xr, observed: input.observed, settle: true }));

  expect(results.map(({ resources }) => resources.bucket?.spec)).toEqual([
    { forProvider: { region: 'a' } },
    { forProvider: { region: 'b' } },
  ]);
  expect(input).toEqual(before);
});
