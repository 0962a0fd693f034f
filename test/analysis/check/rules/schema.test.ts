import { SCHEMA_RULES } from '../../../../src/analysis/check/rules/schema';
import { testRules } from '../cases';
import { bucket, claim, cluster, composing, composition, config, CONTRIB, fn, managed } from '../platform';
import { object, provider, READY_STEP, templateStep, xrd } from '../platform';

/** The cases of one field of a claim. */
const field = (schema: object, bad: unknown, good: unknown) => ({
  error: { 'a claim against its XRD': [xrd({ x: schema }), claim({ x: bad })] },
  passes: { 'a claim that fits': [xrd({ x: schema }), claim({ x: good })] },
});
const text = (limits: object) => ({ type: 'string', ...limits });
const map = (name: string, metadata: object = {}) => object('v1', 'ConfigMap', name, { metadata });
const withInput = (input: object) => composition({ pipeline: [{ step: 'a', functionRef: { name: 'f' }, input }] });
const patchAndTransform = (resource: object) =>
  withInput({ apiVersion: 'pt.fn.crossplane.io/v1beta1', kind: 'Resources', resources: [{ name: 'a', ...resource }] });
const kcl = (spec: object) => withInput({ apiVersion: 'krm.kcl.dev/v1alpha1', kind: 'KCLRun', spec });
const XR = '.observed.composite.resource';
const policies = (policy: string) => composing(bucket({ managementPolicies: [policy] }));

testRules(SCHEMA_RULES, {
  'schema/unknown-field': {
    error: {
      'a typo': { input: [bucket({ forProvider: { forceDestory: true } })], says: 'forceDestroy' },
      'what a made-up claim composes': {
        input: [xrd(), composing(bucket({ forProvider: { acl: 'x' } }))],
        says: '"data"',
      },
      'once for two claims': [xrd(), composing(bucket({ forProvider: { acl: 'x' } })), claim(), claim({}, 'other')],
      'a typo under another release': [
        provider(`${CONTRIB}/provider-aws-s3:v2.9.0`),
        bucket({ forProvider: { tagz: {} } }),
      ],
      'what no rival definition has': {
        'a/x.yaml': [xrd()],
        'b/x.yaml': [xrd({ b: text({}) })],
        'c.yaml': [claim({ c: '' })],
      },
    },
    warning: {
      'a field that another release may have': {
        input: [provider(`${CONTRIB}/provider-aws-s3:v2.9.0`), bucket({ forProvider: { acl: 'x' } })],
        says: 'v2.9.0',
      },
    },
    passes: {
      'a known field': [bucket({ forProvider: { forceDestroy: false } })],
      'an object that SOPS encrypted': [object('v1', 'Secret', 'a', { data: { a: 'ENC[x]' }, sops: { mac: 'x' } })],
      'what one rival definition has': {
        'a/x.yaml': [xrd({ a: text({}) })],
        'b/x.yaml': [xrd()],
        'c.yaml': [claim({ a: '' })],
      },
    },
  },
  'schema/type': field(text({}), 111122223333, '111122223333'),
  'schema/required': {
    error: {
      'no region': [managed('s3.aws.m.upbound.io/v1beta1', 'Bucket')],
      'a template that never sets it': [xrd(), composing(managed('s3.aws.m.upbound.io/v1beta1', 'Bucket'))],
    },
    passes: {
      'a region': [bucket()],
      'an XR as "crossplane render" prints it': [
        xrd({ crossplane: { type: 'object', required: ['compositionRef'] } }),
        { ...claim({ crossplane: { resourceRefs: [{ kind: 'A' }] } }), status: { conditions: [{ type: 'Ready' }] } },
      ],
      'a kuttl assertion': { 'e2e/00-assert.yaml': [managed('s3.aws.m.upbound.io/v1beta1', 'Bucket')] },
    },
  },
  'schema/enum': {
    error: {
      'the wrong case': [bucket({ managementPolicies: ['observe'] })],
      'a value that a template spells out': [xrd(), policies('Watch')],
      "a real claim's value": [xrd({ x: text({}) }), policies(`{{ ${XR}.spec.x }}`), claim({ x: 'Watch' })],
    },
    passes: {
      'a listed value': [bucket({ managementPolicies: ['Observe'] })],
      'a value that was made up': [xrd({ x: text({ default: 'Observe' }) }), policies(`{{ ${XR}.metadata.name }}`)],
    },
  },
  'schema/bounds': field({ type: 'integer', maximum: 5 }, 6, 5),
  'schema/format': field(text({ format: 'date' }), '2026-13-01', '2026-12-01'),
  'schema/pattern': field(text({ pattern: '^a' }), 'ba', 'ab'),
  'schema/duplicate': field(
    { type: 'array', items: text({}), 'x-kubernetes-list-type': 'set' },
    ['a', 'a'],
    ['a', 'b'],
  ),
  'schema/combination': field(text({ not: { enum: ['root'] } }), 'root', 'app'),
  'schema/rule': field({ type: 'integer', 'x-kubernetes-validations': [{ rule: 'self % 2 == 0' }] }, 3, 4),
  'schema/name': {
    error: {
      'capitals in a name': [map('Reports')],
      'a kind with a space': [xrd({}, { names: { kind: 'Report Store', plural: 'stores' } })],
      'a short name with capitals': [xrd({}, { names: { kind: 'Store', plural: 'stores', shortNames: ['ST'] } })],
      'a misnamed XRD': [{ ...xrd(), metadata: { name: 'store.acme.io' } }],
      'a variable that Argo CD applies as it is': cluster('a', [map('${NAME}', { namespace: 'default' })]),
    },
    warning: { 'a variable that something may fill in': [map('${NAME}')] },
    passes: { 'an XRD and a map': [xrd(), map('reports')] },
  },
  'schema/label': {
    error: { 'a long value': [map('a', { labels: { a: 'x'.repeat(64) } })] },
    passes: { 'the longest value': [map('a', { labels: { a: 'x'.repeat(63) } })] },
  },
  'schema/annotation': {
    error: { 'two slashes': [map('a', { annotations: { 'a/b/c': '' } })] },
    passes: { 'one slash': [map('a', { annotations: { 'a/b': '' } })] },
  },
  'schema/structure': {
    error: { 'a field with no type': [xrd({ x: {} })] },
    passes: { typed: [xrd({ x: text({}) })] },
  },
  'schema/not-checked': {
    warning: { 'a pattern that is not RE2': [xrd({ x: text({ pattern: '(?=a)' }) }), claim({ x: 'a' })] },
    passes: { 'one that is': [xrd({ x: text({ pattern: 'a' }) }), claim({ x: 'a' })] },
  },
  'schema/version-not-served': {
    error: {
      'v2beta1 of S3': { input: [bucket({}, 's3.aws.upbound.io/v2beta1')], says: 's3.aws.m.upbound.io/v1beta1' },
      'a Composition at v2': {
        input: [{ ...composition({ pipeline: [READY_STEP] }), apiVersion: 'apiextensions.crossplane.io/v2' }],
        says: 'Use apiextensions.crossplane.io/v1.',
      },
      'a claim': [xrd(), { ...claim(), apiVersion: 'acme.io/v2' }],
      'what is composed': [xrd(), composing(bucket({}, 's3.aws.m.upbound.io/v1beta2'))],
    },
    passes: { 'a served one': [bucket()], 'an unknown group': [object('acme.io/v9', 'Thing', 'a')] },
  },
  'schema/unknown-kind': {
    error: {
      'a typo': { input: [{ ...bucket(), kind: 'Buckte' }], says: 'Bucket' },
      'a built-in kind in the wrong group': { input: [object('v1', 'Deployment', 'a')], says: 'apps/v1' },
      'the wrong case': [xrd(), { ...claim(), kind: 'store' }],
    },
    passes: { 'a group that is known in part': [managed('ec2.aws.m.upbound.io/v1beta1', 'VPC')] },
  },
  'schema/duplicate-object': {
    error: {
      'in one file': [map('a'), map('a')],
      'at two versions': [fn(`${CONTRIB}/a:v1.0.0`), fn(`${CONTRIB}/a:v1.0.0`, undefined, 'v1beta1')],
      'cluster-scoped, with a namespace that is ignored': [
        config(),
        { ...config(), metadata: { name: 'platform', namespace: 'a' } },
      ],
      'in two files of one Application': { ...cluster('a', [map('a')]), 'clusters/a/platform/more.yaml': [map('a')] },
    },
    passes: {
      'two namespaces': [map('a', { namespace: 'a' }), map('a', { namespace: 'b' })],
      'two clusters': { ...cluster('a', [map('a')]), ...cluster('b', [map('a')]) },
      alternatives: { 'small.yaml': [map('a')], 'large.yaml': [map('a')] },
    },
  },
  'schema/reused-name': {
    error: {
      'a long Composition': [composition({ pipeline: [READY_STEP] }, 'c'.repeat(64))],
      'a long config': [config({}, 'c'.repeat(64))],
      'a Function with a dot': [fn(`${CONTRIB}/a:v1.0.0`, 'fn.acme.io')],
    },
    passes: { 'a Composition with dots': [composition({ pipeline: [READY_STEP] }, `${'c'.repeat(60)}.io`)] },
  },
  'schema/function-input': {
    error: {
      'an unknown field': { input: [patchAndTransform({ patchs: [] })], says: 'patches' },
      'no source': [composition({ pipeline: [templateStep('', { source: undefined })] })],
      'under another kind': [kcl({ source: 'a', sources: 'b' })],
    },
    warning: {
      'a field that another release may have': [
        fn(`${CONTRIB}/function-patch-and-transform:v0.1.4`, 'f'),
        patchAndTransform({ old: 1 }),
      ],
    },
    passes: {
      'a valid input': [patchAndTransform({ patches: [] })],
      'what function-kcl tolerates': [kcl({ source: 'a', params: { name: 'text' } })],
    },
  },
});
