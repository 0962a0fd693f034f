import { expect, test } from 'vitest';
import { LEGACY_RULES } from '../../../../src/analysis/check/rules/legacy';
import { testRules } from '../cases';
import { bucket, checkAll, claim, composing, composition, CONTRIB, coreChart, fn, legacyBucket } from '../platform';
import { managed, object, provider, READY_STEP, role, templateOf, templateStep, xrd } from '../platform';

const S3 = `${CONTRIB}/provider-aws-s3:v2.6.0`;
const TEMPLATING = `${CONTRIB}/function-go-templating:v0.12.2`;
const CLAIMS = { claimNames: { kind: 'StoreClaim', plural: 'storeclaims' } };
const SECRET = { name: 'out' };
const pipeline = (...steps: object[]) => composition({ pipeline: steps });
const calls = (name: string) => pipeline({ step: 'a', functionRef: { name } });
const job = (...command: string[]) =>
  object('batch/v1', 'Job', 'a', {
    spec: { template: { spec: { containers: [{ name: 'a', image: 'a', command }] } } },
  });
const oldInput = templateStep('', {
  kind: 'Template',
  source: undefined,
  inline: undefined,
  resources: [{ base: {} }],
});

testRules(LEGACY_RULES, {
  'legacy/controller-config': {
    error: {
      'the kind': [object('pkg.crossplane.io/v1alpha1', 'ControllerConfig', 'a')],
      'the reference': [provider(S3, { controllerConfigRef: { name: 'a' } })],
    },
    passes: { 'a runtime config': [provider(S3, { runtimeConfigRef: { name: 'a' } })] },
  },
  'legacy/secret-store': {
    error: {
      'the kind': [object('secrets.crossplane.io/v1alpha1', 'StoreConfig', 'a')],
      'the field': [legacyBucket({ publishConnectionDetailsTo: SECRET })],
    },
    warning: {
      'a provider that may be older': [
        managed('sqs.aws.upbound.io/v1beta1', 'Queue', { publishConnectionDetailsTo: SECRET }),
      ],
    },
    passes: { 'a plain Secret': [bucket({ writeConnectionSecretToRef: SECRET })] },
  },
  'legacy/connection-secret': {
    error: {
      'misspelt on an XR': { input: [xrd(), claim({ writeConnectionSecretsToRef: SECRET })], says: 'Compose a Secret' },
      'misspelt on a resource': {
        input: [bucket({ writeConnectionSecretsToRef: SECRET })],
        says: 'Write writeConnectionSecretToRef',
      },
      'on a v2 XR': [xrd(), claim({ writeConnectionSecretToRef: SECRET })],
      'keys in a v2 XRD': [xrd({}, { connectionSecretKeys: ['a'] })],
    },
    passes: {
      'on a v1 XR': [xrd({}, { connectionSecretKeys: ['a'] }, 'v1'), claim({ writeConnectionSecretToRef: SECRET })],
      "a field of the user's own": [
        xrd({ writeConnectionSecretToRef: { type: 'object' } }),
        claim({ writeConnectionSecretToRef: {} }),
      ],
    },
  },
  'legacy/claim-names': { error: { 'at v2': [xrd({}, CLAIMS)] }, passes: { 'at v1': [xrd({}, CLAIMS, 'v1')] } },
  'legacy/cluster-scoped': {
    error: { true: { input: [xrd({}, { clusterScoped: true })], says: 'scope: Cluster' } },
    passes: { scope: [xrd({}, { scope: 'Cluster' })] },
  },
  'legacy/deprecated-version': {
    warning: { 'a Function': [fn(TEMPLATING, 'a', 'v1beta1')], 'an XRD': [xrd({}, {}, 'v1')] },
    passes: { current: [fn(TEMPLATING), xrd()] },
  },
  'legacy/user-policy': {
    error: { UserPolicy: [managed('iam.aws.m.upbound.io/v1beta1', 'UserPolicy')] },
    passes: { 'an attachment': [managed('iam.aws.m.upbound.io/v1beta1', 'UserPolicyAttachment')] },
  },
  'legacy/name-field': {
    error: {
      'a Role': { input: [role({ forProvider: { name: 'a' } })], says: 'external-name' },
      'a composed Bucket': [
        xrd(),
        composing(bucket({ forProvider: { name: '{{ .observed.composite.resource.metadata.name }}' } })),
      ],
    },
    passes: {
      'a kind that has one': [
        managed('managedidentity.azure.m.upbound.io/v1beta1', 'UserAssignedIdentity', { forProvider: { name: 'app' } }),
      ],
    },
  },
  'legacy/config-ref-kind': {
    error: { namespaced: [bucket({ providerConfigRef: { name: 'a' } })] },
    passes: { 'cluster-scoped': [legacyBucket()], 'with a kind': [bucket()] },
  },
  'legacy/resource-scope': {
    error: {
      'no namespace under a cluster-scoped XR': [xrd({}, { scope: 'Cluster' }), composing(bucket())],
      'a Secret in another namespace': [bucket({ writeConnectionSecretToRef: { ...SECRET, namespace: 'b' } })],
    },
    warning: {
      'a namespace that is ignored': {
        input: [legacyBucket({ metadata: { namespace: 'a' } })],
        says: 's3.aws.m.upbound.io',
      },
    },
    passes: { 'under a namespaced XR': [xrd(), composing(bucket())], 'cluster-scoped': [legacyBucket()] },
  },
  'legacy/resources-mode': {
    error: {
      stated: [composition({ mode: 'Resources', resources: [] })],
      implied: [composition({ resources: [] })],
      'an environment': [composition({ pipeline: [READY_STEP], environment: {} })],
    },
    passes: { 'a pipeline': [pipeline(READY_STEP)] },
  },
  'legacy/provider-as-function': {
    error: {
      'a step by its name': [calls('provider-aws-s3')],
      'a step by what is installed': [calls('s3'), provider(S3, { name: 's3' })],
      'a Function': [fn(S3)],
    },
    passes: { 'a Function with an odd name': [calls('provider-lookup'), fn(TEMPLATING, 'provider-lookup')] },
  },
  'legacy/template-input': {
    error: { 'resources with a base': { input: [pipeline(oldInput)], says: 'GoTemplate' } },
    warning: { 'only the kind': [pipeline(templateStep('', { kind: 'Template' }))] },
    passes: { GoTemplate: [pipeline(templateStep(''))] },
  },
  'legacy/param-variable': {
    error: {
      '.param': {
        input: [pipeline(templateStep('a: {{ .param.spec.x }}'))],
        says: '.observed.composite.resource.spec.x',
      },
    },
    passes: {
      'a field, a comment and text': [
        pipeline(templateStep('{{ $a := . }}{{ $a.param.spec }}{{/* .param.spec */}} .param.spec')),
      ],
    },
  },
  'legacy/no-readiness': {
    warning: { 'a template alone': [pipeline(templateStep(templateOf(bucket())))] },
    passes: {
      'auto-ready': [composing(bucket())],
      'an annotation': [
        pipeline(
          templateStep(
            templateOf(bucket({ metadata: { annotations: { 'gotemplating.fn.crossplane.io/ready': 'True' } } })),
          ),
        ),
      ],
    },
  },
  'legacy/package-name': {
    error: {
      'the family': { input: [provider(`${CONTRIB}/provider-aws-family:v2.6.0`)], says: 'provider-family-aws' },
      'the function': { input: [fn('upbound/function-go-templating:v0.14.0')], says: TEMPLATING },
    },
    warning: { 'with a registry': [fn('xpkg.upbound.io/upbound/function-go-templating:v0.14.0')] },
    passes: { both: [provider(`${CONTRIB}/provider-family-aws:v2.6.0`), fn(TEMPLATING)] },
  },
  'legacy/core-flag': {
    error: {
      'in an object': [coreChart({ valuesObject: { args: ['--enable-external-secret-stores'] } })],
      'in text': [coreChart({ values: 'args:\n- --registry=a.io\n' })],
    },
    passes: {
      'under v1': [coreChart({ values: 'args: [--registry=a.io]' }, '1.20.0')],
      'in a comment': [coreChart({ values: 'args: [] # --registry' })],
    },
  },
  'legacy/cli-command': {
    warning: { trace: { input: [job('crossplane', 'beta', 'trace')], says: 'crossplane resource trace' } },
    passes: { current: [job('crossplane', 'resource', 'trace')] },
  },
});

test.each([
  { rule: 'legacy/claim-names', input: xrd({}, CLAIMS) },
  { rule: 'legacy/resources-mode', input: composition({ mode: 'Resources', resources: [] }) },
  { rule: 'legacy/user-policy', input: managed('iam.aws.m.upbound.io/v1beta1', 'UserPolicy') },
  { rule: 'legacy/config-ref-kind', input: bucket({ providerConfigRef: { name: 'a' } }) },
  { rule: 'lifecycle/no-deletion-policy', input: bucket({ deletionPolicy: 'Orphan' }) },
  { rule: 'package/no-registry', input: provider('upbound/provider-aws-s3:v2.6.0') },
])('$rule is not repeated as a schema error', ({ rule, input }) => {
  const errors = checkAll([input]).findings.filter(({ severity }) => severity === 'error');

  expect(errors.map((error) => error.rule)).toEqual([rule]);
});
