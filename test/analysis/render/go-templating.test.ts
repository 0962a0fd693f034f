import { describe, expect, test } from 'vitest';
import { PipelineError } from '../../../src/analysis/render';
import {
  BUCKET,
  document,
  failureOf,
  live,
  metaDocument,
  READY_STEP,
  run,
  store,
  templateStep,
  XR,
  xrDocument,
} from './fixtures';

/** A step that shows the value of an expression. */
const probe = (expression: string, input: object = {}) =>
  templateStep(document('probe', `data: {{ toJson (${expression}) }}`), input);
const probed = (...args: Parameters<typeof run>) => run(...args).resources.probe.data;
const ready = (verdict: string) => `gotemplating.fn.crossplane.io/ready: "${verdict}"`;

describe("a template's data", () => {
  test('lacks the maps that are empty', () => {
    expect(probed([probe('list (keys .observed) .desired .context')])).toEqual([['composite'], {}, {}]);
  });

  test("holds earlier steps' resources and readiness", () => {
    const first = templateStep(document('a', 'data: { k: v }', undefined, ready('True')));
    expect(probed([first, probe('.desired.resources.a')])).toEqual({
      ready: 'READY_TRUE',
      resource: { apiVersion: 'v1', kind: 'ConfigMap', metadata: { annotations: {} }, data: { k: 'v' } },
    });
  });

  test('holds connection details in base64, from a Secret or as given', () => {
    const bucket = live('bucket', { spec: { writeConnectionSecretToRef: { name: 'out' } } }, BUCKET);
    const secret = {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'out', namespace: 'team-a' },
      stringData: { a: '1' },
    };
    const options = { observed: [bucket, secret], connectionDetails: { bucket: { b: '2' } } };
    expect(probed([probe('.observed.resources.bucket.connectionDetails')], options)).toEqual({ a: 'MQ==', b: 'Mg==' });
  });

  test("holds the step's credentials", () => {
    const step = {
      ...probe('(getCredentialData . "db").pw | toString'),
      credentials: [{ name: 'db', source: 'Secret', secretRef: { namespace: 'x', name: 'y' } }],
    };
    const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'y', namespace: 'x' }, data: { pw: 'aGk=' } };
    expect(probed([step], { required: [secret] })).toBe('hi');
  });
});

describe('the XR', () => {
  test('has the status of all documents and steps, merged deeply', () => {
    const steps = [
      templateStep(
        xrDocument('status: { a: { b: 1, list: [1] } }') + xrDocument('status: { a: { c: 2 } }\nspec: { x: 1 }'),
      ),
      templateStep(xrDocument('status: { a: { list: [2] } }')),
    ];
    const { xr } = run(steps, { observed: [{ ...store(), status: { old: true } }] });
    expect(xr.status).toEqual({ a: { b: 1, c: 2, list: [2] }, conditions: expect.any(Array) });
    expect(xr.spec.x).toBeUndefined();
  });

  test('is not ready if a document says so, until a later template step forgets it', () => {
    const unready = templateStep(xrDocument(`metadata: { annotations: { ${ready('False')} } }`));
    expect(run([unready, READY_STEP]).ready).toBe(false);
    expect(run([unready, templateStep('# nothing')]).ready).toBe(true);
  });

  test('gains conditions', () => {
    const text = metaDocument(
      'ClaimConditions',
      'conditions: [{ type: Db, status: "False", reason: Down, message: why }]',
    );
    expect(run([templateStep(text)]).xr.status.conditions[1]).toMatchObject({
      type: 'Db',
      status: 'False',
      reason: 'Down',
      message: 'why',
    });
  });

  test('composes its own kind if the document has a name', () => {
    expect(run([templateStep(document('child', '', 'platform.acme.io/v1alpha1 Store'))]).resources.child.kind).toBe(
      'Store',
    );
  });
});

test('context and connection details pass to later steps', () => {
  const first =
    metaDocument('Context', 'data: { k: { a: 1 } }') +
    metaDocument('Context', 'data: { k: { b: 2 } }') +
    metaDocument('CompositeConnectionDetails', 'data: { url: dXJs }');
  expect(probed([templateStep(first), probe('list .context .desired.composite.connectionDetails')])).toEqual([
    { k: { a: 1, b: 2 } },
    { url: 'dXJs' },
  ]);
});

describe('required resources', () => {
  const map = (name: string, namespace: string, data = {}) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name, namespace, labels: { app: 'x' } },
    data,
  });
  const required = [map('b', 'two', { next: 'a' }), map('a', 'one'), map('a', 'two', { end: 'here' })];
  const ask = (fields: string) =>
    metaDocument('ExtraResources', `requirements:\n  maps: { apiVersion: v1, kind: ConfigMap, ${fields} }`);
  const names = document(
    'probe',
    'data: [{{ range getExtraResources . "maps" }}{{ .resource.metadata.namespace }}/{{ .resource.metadata.name }},{{ end }}]',
  );

  test.each([
    { by: 'name', fields: 'matchName: a, namespace: two', found: ['two/a'] },
    { by: 'labels, in order', fields: 'matchLabels: { app: x }', found: ['one/a', 'two/a', 'two/b'] },
    {
      by: 'labels, in every namespace whichever is named',
      fields: 'matchLabels: { app: x }, namespace: one',
      found: ['one/a', 'two/a', 'two/b'],
    },
  ])('are found by $by', ({ fields, found }) => {
    expect(probed([templateStep(ask(fields) + names)], { required })).toEqual(found);
  });

  test('are reported when they are missing', () => {
    expect(run([templateStep(ask('matchName: z, namespace: one'))], { required }).missing).toEqual(['ConfigMap one/z']);
  });

  test('reach later steps through the context', () => {
    const later = probe('(index (getExtraResourcesFromContext . "maps") 0).resource.data');
    expect(probed([templateStep(ask('matchName: b, namespace: two')), later], { from: required })).toEqual({
      next: 'a',
    });
  });

  test('can lead to more', () => {
    const second = `{{ with getExtraResources . "maps" }}  more: { apiVersion: v1, kind: ConfigMap, namespace: two, matchName: {{ (first .).resource.data.next }} }{{ end }}`;
    const show = document('probe', 'data: {{ range getExtraResources . "more" }}{{ toJson .resource.data }}{{ end }}');
    expect(probed([templateStep(ask('matchName: b, namespace: two') + second + show)], { required })).toEqual({
      end: 'here',
    });
  });

  test('can be stated by the Composition', () => {
    const requiredResources = [
      { requirementName: 'maps', apiVersion: 'v1', kind: 'ConfigMap', namespace: 'one', matchLabels: { app: 'x' } },
    ];
    expect(probed([{ ...templateStep(names), requirements: { requiredResources } }], { required })).toEqual(['one/a']);
  });

  test('must stop changing', () => {
    const restless =
      ask('matchName: n{{ .context.count }}') + metaDocument('Context', 'data: { count: {{ add1 .context.count }} }');
    expect(() => run([templateStep(restless.replace('n{{ .context.count }}', 'n{{ add1 .context.count }}'))])).toThrow(
      /each of 6 calls/,
    );
  });
});

describe('the input', () => {
  test('may list templates and set delimiters', () => {
    const input = {
      inline: { templates: [document('a'), document('b', `data: { k: "{{ [[ ${XR}.kind ]] }}" }`)] },
      delims: { left: '[[', right: ']]' },
    };
    expect(run([templateStep('', input)]).resources).toMatchObject({ a: {}, b: { data: { k: '{{ Store }}' } } });
  });

  test('may take the template from the environment', () => {
    const environment = metaDocument(
      'Context',
      `data: { apiextensions.crossplane.io/environment: { t: ${JSON.stringify(document('a'))} } }`,
    );
    const second = templateStep('', { source: 'Environment', environment: { key: 't' } });
    expect(Object.keys(run([templateStep(environment), second]).resources)).toEqual(['a']);
  });

  test('keeps its own options when another step has the same text', () => {
    expect(probed([probe('.absent')])).toBeNull();
    expect(() => run([probe('.absent', { options: ['missingkey=error'] })])).toThrow(/absent/);
  });
});

test.each([
  { given: 'no name', step: templateStep('apiVersion: v1\nkind: ConfigMap'), says: /lacks the annotation/ },
  {
    given: 'an annotation that is no string',
    step: templateStep(document('a', '', undefined, 'k: true')),
    says: /"k" .* not a string/,
  },
  {
    given: 'a wrong readiness',
    step: templateStep(document('a', '', undefined, ready('true'))),
    says: /one of True, False/,
  },
  { given: 'an unknown meta kind', step: templateStep(metaDocument('Contxt', '')), says: /Contxt/ },
  {
    given: 'a reserved condition',
    step: templateStep(metaDocument('ClaimConditions', 'conditions: [{ type: Ready }]')),
    says: /only Crossplane/,
  },
  { given: 'bad syntax', step: templateStep('{{ if }}'), says: /template line 1/ },
  { given: 'bad YAML', step: templateStep('kind: a: b'), says: /output/ },
  { given: 'an unknown field in the input', step: templateStep('a', { inlin: {} }), says: /inlin is not one of/ },
  { given: 'no source', step: templateStep('a', { source: undefined }), says: /source is required/ },
])('fails for $given', ({ step, says }) => {
  const error = failureOf(() => run([step]));
  expect(error).toBeInstanceOf(PipelineError);
  expect(error.message).toMatch(says);
});
