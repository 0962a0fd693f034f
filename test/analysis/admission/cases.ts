import type { AdmissionRequest, AdmissionUser } from '../../../src/analysis/admission';
import type { KubeObject } from '../../../src/base/manifest/object';

// Policies that are not ours, one feature each. The live tests hold every verdict here equal to the API server's.

const API_VERSION = 'admissionregistration.k8s.io/v1';

export const rule = (resources: string[], rest: object = {}) => ({
  ...{ apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources },
  ...rest,
});

/** A policy that refuses every ConfigMap, and its binding, but for what is overridden. */
export function policy(name: string, spec: object = {}, binding: object = {}): KubeObject[] {
  const base = { apiVersion: API_VERSION, metadata: { name } };
  const matchConstraints = { resourceRules: [rule(['configmaps'])] };
  return [
    {
      ...base,
      kind: 'ValidatingAdmissionPolicy',
      spec: { matchConstraints, validations: [{ expression: 'false', message: 'no' }], ...spec },
    },
    {
      ...base,
      kind: 'ValidatingAdmissionPolicyBinding',
      spec: { policyName: name, validationActions: ['Deny'], ...binding },
    },
  ];
}

export const configMap = (name: string, namespace = 'dev', data: object = {}, labels: object = {}) =>
  ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace, labels }, data }) as KubeObject;
const namespace = (name: string, labels = {}) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } });
export const holds = (...expressions: string[]) => ({ validations: expressions.map((expression) => ({ expression })) });

const SPEC = { type: 'object', properties: { size: { type: 'integer', default: 3 }, note: { type: 'string' } } };
export const CRD = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'mice.example.com' },
  spec: {
    group: 'example.com',
    scope: 'Namespaced',
    names: { kind: 'Mouse', plural: 'mice' },
    versions: [
      {
        ...{ name: 'v1', served: true, storage: true, subresources: { status: {} } },
        schema: { openAPIV3Schema: { type: 'object', properties: { spec: SPEC, status: SPEC } } },
      },
    ],
  },
};
export const mouse = (name: string, rest: object = {}) =>
  ({
    apiVersion: 'example.com/v1',
    kind: 'Mouse',
    metadata: { name, namespace: 'dev' },
    spec: {},
    ...rest,
  }) as KubeObject;
const MICE = { matchConstraints: { resourceRules: [rule(['mice'])] } };

export const STATE: KubeObject[] = [
  namespace('dev'),
  namespace('prod', { tier: 'prod' }),
  configMap('limit', 'dev', { most: '1' }, { limits: 'yes' }),
  configMap('limit', 'prod', { most: '0' }, { limits: 'yes' }),
];

export const USER: AdmissionUser = {
  name: 'ann',
  groups: ['team-a'],
  rules: [{ apiGroups: ['', 'example.com'], resources: ['*'], verbs: ['*'] }],
};

type Request = Omit<AdmissionRequest, 'user'>;
/** A request, and what the policy says of it. */
type Try = readonly [request: Request | KubeObject, message?: string];

/** Each policy is bound to the objects of its own name alone, so that all can share a cluster. */
function feature(name: string, spec: object, tries: (name: string) => Try[], binding: any = {}) {
  const resourceRules = [rule(['*/*'], { resourceNames: [name] })];
  return {
    name,
    objects: policy(name, spec, { ...binding, matchResources: { resourceRules, ...binding.matchResources } }),
    tries: tries(name).map(([request, message]) => ({
      request: { ...(('kind' in request ? { object: request } : request) as Request), user: USER },
      message,
    })),
  };
}

const constrained = (rest: object) => ({ matchConstraints: { resourceRules: [rule(['configmaps'])], ...rest } });
const PROD = { matchLabels: { tier: 'prod' } };
const PARAMS = {
  paramKind: { apiVersion: 'v1', kind: 'ConfigMap' },
  validations: [
    {
      expression: 'size(object.data) <= int(params.data.most)',
      messageExpression: "'at most ' + params.data.most",
    },
  ],
};
const ONE = { a: 'b' };
const BROKEN = "object.spec.note == 'x'";

export const FEATURES = [
  feature('default-message', holds('has(object.data)'), (name) => [
    [configMap(name, 'dev', ONE)],
    [{ ...configMap(name), data: undefined }, 'failed expression: has(object.data)'],
  ]),
  feature(
    'message-fallback',
    { validations: [{ expression: 'false', message: 'plain', messageExpression: 'string(object.data.a)' }] },
    (name) => [
      [configMap(name, 'dev', ONE), 'b'],
      [configMap(name, 'dev', { a: ' ' }), 'plain'],
      [configMap(name, 'dev', { a: 'two\nlines' }), 'plain'],
      [configMap(name, 'dev', { other: 'b' }), 'plain'],
    ],
  ),
  feature('warns', {}, (name) => [[configMap(name), 'no']], { validationActions: ['Warn'] }),
  feature('audits', {}, (name) => [[configMap(name)]], { validationActions: ['Audit'] }),
  feature(
    'operations',
    { matchConstraints: { resourceRules: [rule(['configmaps'], { operations: ['DELETE'] })] } },
    (name) => [
      [configMap(name, 'prod')],
      [{ object: configMap(name), oldObject: configMap(name) }],
      [{ object: configMap(name), oldObject: configMap(name), operation: 'DELETE' }, 'no'],
    ],
  ),
  feature('transition', holds('oldObject == null || object.data == oldObject.data'), (name) => [
    [configMap(name, 'prod', ONE)],
    [{ object: configMap(name, 'dev', ONE), oldObject: configMap(name, 'dev', ONE) }],
    [
      { object: configMap(name, 'dev', { a: 'c' }), oldObject: configMap(name, 'dev', ONE) },
      'failed expression: oldObject == null || object.data == oldObject.data',
    ],
  ]),
  feature('group-pattern', { matchConstraints: { resourceRules: [rule(['*'], { apiGroups: ['*.com'] })] } }, (name) => [
    [mouse(name)],
  ]),
  feature('scope', { matchConstraints: { resourceRules: [rule(['*'], { scope: 'Cluster' })] } }, (name) => [
    [configMap(name)],
    [namespace(name), 'no'],
  ]),
  feature(
    'excluded',
    { matchConstraints: { resourceRules: [rule(['*'])], excludeResourceRules: [rule(['mice'])] } },
    (name) => [[mouse(name)], [configMap(name), 'no']],
  ),
  feature('subresource', { matchConstraints: { resourceRules: [rule(['mice/status'])] } }, (name) => [
    [{ object: mouse(name), oldObject: mouse(name) }],
    [{ object: mouse(name, { status: {} }), oldObject: mouse(name), subresource: 'status' }, 'no'],
  ]),
  feature(
    'namespace-selector',
    { matchConstraints: { resourceRules: [rule(['*'])], namespaceSelector: PROD } },
    (name) => [
      [configMap(name)],
      [configMap(name, 'prod'), 'no'],
      [namespace(name)],
      [namespace(name, PROD.matchLabels), 'no'],
    ],
  ),
  feature('namespace-name', {}, (name) => [[configMap(name)], [configMap(name, 'prod'), 'no']], {
    matchResources: {
      namespaceSelector: {
        matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: ['dev'] }],
      },
    },
  }),
  feature(
    'object-selector',
    constrained({ objectSelector: { matchExpressions: [{ key: 'a', operator: 'Exists' }] } }),
    (name) => [
      [configMap(name, 'prod')],
      [configMap(name, 'prod', {}, ONE), 'no'],
      [{ object: configMap(name), oldObject: configMap(name, 'dev', {}, ONE) }, 'no'],
    ],
  ),
  feature('namespace-object', holds("!('tier' in namespaceObject.metadata.labels)"), (name) => [
    [configMap(name)],
    [configMap(name, 'prod'), "failed expression: !('tier' in namespaceObject.metadata.labels)"],
  ]),
  feature(
    'param-by-name',
    PARAMS,
    (name) => [[configMap(name, 'dev', ONE)], [configMap(name, 'prod', ONE), 'at most 0']],
    { paramRef: { name: 'limit', parameterNotFoundAction: 'Deny' } },
  ),
  feature('param-by-label', PARAMS, (name) => [[configMap(name, 'dev', ONE), 'at most 0']], {
    paramRef: { namespace: 'prod', selector: { matchLabels: { limits: 'yes' } }, parameterNotFoundAction: 'Deny' },
  }),
  feature('defaults-and-status', { ...MICE, ...holds('object.spec.size == 3 && !has(object.status)') }, (name) => [
    [mouse(name, { status: { note: 'dropped' } })],
    [mouse(name, { spec: { size: 4 } }), 'failed expression: object.spec.size == 3 && !has(object.status)'],
  ]),
  feature('error-fails', { ...MICE, ...holds(BROKEN) }, (name) => [
    [mouse(name), `expression '${BROKEN}' resulted in error: no such key: note`],
  ]),
  feature('error-ignored', { ...MICE, ...holds(BROKEN), failurePolicy: 'Ignore' }, (name) => [[mouse(name)]]),
  feature(
    'conditions',
    {
      ...MICE,
      matchConditions: [
        { name: 'broken', expression: BROKEN },
        { name: 'large', expression: 'object.spec.size > 3' },
      ],
    },
    (name) => [
      [mouse(name)],
      [mouse(name, { spec: { size: 4, note: 'x' } }), 'no'],
      [mouse(name, { spec: { size: 4 } }), `expression '${BROKEN}' resulted in error: no such key: note`],
    ],
  ),
  feature(
    'lazy-variables',
    {
      ...MICE,
      variables: [
        { name: 'broken', expression: BROKEN },
        { name: 'size', expression: 'object.spec.size' },
        { name: 'small', expression: 'variables.size < 4' },
      ],
      ...holds('variables.small || variables.broken'),
    },
    (name) => [
      [mouse(name)],
      [mouse(name, { spec: { size: 4, note: 'y' } }), 'failed expression: variables.small || variables.broken'],
    ],
  ),
  feature(
    'request',
    {
      ...MICE,
      validations: [
        {
          expression: 'false',
          messageExpression:
            "[request.operation, request.resource.resource, request.kind.group, request.namespace, request.name, request.userInfo.username, request.userInfo.groups.join('+')].join(' ')",
        },
      ],
    },
    (name) => [[mouse(name), 'CREATE mice example.com dev request ann team-a+system:authenticated']],
  ),
  feature(
    'authorizer',
    {
      validations: [
        { expression: "authorizer.group('').resource('pods').check('get').allowed()", message: 'pods' },
        { expression: "authorizer.group('apps').resource('deployments').check('get').allowed()", message: 'apps' },
      ],
    },
    (name) => [[configMap(name), 'apps']],
  ),
];

export const FROM = [CRD, ...STATE, ...FEATURES.flatMap(({ objects }) => objects)];
