import { describe, expect, test } from 'vitest';
import { admit, type AdmissionRequest } from '../../../src/analysis/admission';
import { configMap, CRD, FEATURES, FROM, holds, mouse, policy, rule } from './cases';

const NOTHING = { denials: [], warnings: [], notChecked: [] };

test.each(FEATURES)('$name', ({ name, tries }) => {
  for (const { request, message } of tries) {
    const said = message ? [{ policy: name, binding: name, message }] : [];
    expect(admit(request, FROM)).toEqual({ ...NOTHING, [name === 'warns' ? 'warnings' : 'denials']: said });
  }
});

describe('what only a cluster can decide is not checked', () => {
  const PROD = { matchLabels: { tier: 'prod' } };
  const on = (resources: string[], rest = {}) => ({ matchConstraints: { resourceRules: [rule(resources)], ...rest } });
  const paramKind = { apiVersion: 'v1', kind: 'ConfigMap' };
  const param = { paramRef: { name: 'limit', parameterNotFoundAction: 'Allow' } };
  const mayGet = "authorizer.group('').resource('pods').check('get').allowed()";
  const twoVersions = structuredClone(CRD);
  twoVersions.spec.versions.push({ ...CRD.spec.versions[0]!, name: 'v2' });
  const v2Only = { matchConstraints: { resourceRules: [rule(['mice'], { apiVersions: ['v2'] })] } };

  test.each<[RegExp, object[], Partial<AdmissionRequest>?]>([
    [/labels of the Namespace "dev"/, policy('p', on(['*'], { namespaceSelector: PROD }))],
    [/Namespace "dev" is not in the input/, policy('p', holds('has(namespaceObject.metadata.labels)'))],
    [/ConfigMap is not in the input/, policy('p', { paramKind }, param)],
    [/authorizer/, policy('p', holds(mayGet)), { user: { name: 'ann' } }],
    [/authorizer/, policy('p', holds("authorizer.path('/').check('get').allowed()"))],
    [/function madeUp/, policy('p', holds('madeUp(object)'))],
    [/may fill in/, policy('p', holds('object.immutable'))],
    [
      /may fill in/,
      [CRD, ...policy('p', { ...on(['mice']), ...holds("object.metadata.uid != ''") })],
      { object: mouse('m') },
    ],
    [/no CRD of Mouse/, policy('p', on(['mice'])), { object: mouse('m') }],
    [/no CRD of Mouse/, policy('p', on(['*'], { namespaceSelector: PROD })), { object: mouse('m', { metadata: {} }) }],
    [/another version/, [twoVersions, ...policy('p', v2Only)], { object: mouse('m') }],
    [/function madeUp/, policy('p', { matchConditions: [{ name: 'c', expression: 'madeUp()' }] })],
  ])('%s', (reason, from, request) => {
    expect(admit({ object: configMap('c'), ...request }, from as any)).toEqual({
      ...NOTHING,
      notChecked: [{ policy: 'p', binding: 'p', message: expect.stringMatching(reason) }],
    });
  });

  test('but what is unknown does not matter once something else decides', () => {
    const elsewhere = { matchLabels: { 'kubernetes.io/metadata.name': 'prod', tier: 'prod' } };
    const never = { matchConditions: [{ name: 'c', expression: 'false' }] };
    const from = [
      ...policy('a', on(['*'], { namespaceSelector: elsewhere })),
      ...policy('b', holds('has(namespaceObject.spec) || true')),
      ...policy('c', { paramKind, ...never }, param),
      ...policy('d', holds(mayGet)),
    ];
    expect(admit({ object: configMap('c'), user: { name: 'root', groups: ['system:masters'] } }, from)).toEqual(
      NOTHING,
    );
  });
});

test('a policy with no binding has no effect, and no policy judges a policy', () => {
  const [everything, binding] = policy('p', { matchConstraints: { resourceRules: [rule(['*'])] } });
  expect(admit({ object: configMap('c') }, [everything!])).toEqual(NOTHING);
  expect(admit({ object: binding! }, [everything!, binding!])).toEqual(NOTHING);
  expect(admit({ object: configMap('c') }, [everything!, binding!]).denials).toHaveLength(1);
});

describe('policies of one name, from several clusters', () => {
  const refuses = policy('p');
  const verdict = (...from: any[]) => admit({ object: configMap('c') }, from.flat());
  const refused = { ...NOTHING, denials: [{ policy: 'p', binding: 'p', message: 'no' }] };

  test.each([
    { other: 'is the same', from: policy('p') },
    { other: 'does not match', from: policy('p', { matchConstraints: { resourceRules: [rule(['secrets'])] } }) },
    { other: 'only warns', from: policy('p', {}, { validationActions: ['Warn'] }) },
  ])('refuse once, in any order, if the other $other', ({ from }) => {
    expect([verdict(from, refuses), verdict(refuses, from)]).toEqual([refused, refused]);
  });

  test('are not checked if they disagree', () => {
    expect(verdict(policy('p', holds('true')), refuses)).toMatchObject({
      denials: [],
      notChecked: [{ message: expect.stringContaining('only some object ("no")') }],
    });
  });
});

test('every failing validation is reported', () => {
  const { denials } = admit({ object: configMap('c') }, policy('p', holds('1 > 2', 'true', '2 > 3')));
  expect(denials.map(({ message }) => message)).toEqual(['failed expression: 1 > 2', 'failed expression: 2 > 3']);
});

test.each([
  { validations: 'no' },
  { validations: [null, { expression: 5 }, { expression: '(' }] },
  { matchConstraints: { resourceRules: [null, { resources: [7] }], objectSelector: [] } },
  { variables: [{ name: 'a', expression: 'variables.a' }], ...holds('variables.a') },
  { paramKind: 'x', matchConditions: [{}] },
])('a policy that breaks its schema crashes nothing: %j', (spec) => {
  expect(Object.keys(admit({ object: configMap('c') }, policy('p', spec)))).toEqual(Object.keys(NOTHING));
});
