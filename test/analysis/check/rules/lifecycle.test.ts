import { LIFECYCLE_RULES } from '../../../../src/analysis/check/rules/lifecycle';
import { testRules } from '../cases';
import { bucket, claim, composing, legacyBucket, managed, object, RETAIN, role, xrd } from '../platform';

const wipes = { forProvider: { forceDestroy: true } };
const database = (forProvider: object) => managed('rds.aws.m.upbound.io/v1beta1', 'Instance', { forProvider });
const usage = (name: string) =>
  object('protection.crossplane.io/v1beta1', 'Usage', 'keep', {
    metadata: { namespace: 'team-a' },
    spec: { reason: 'data', of: { apiVersion: 's3.aws.m.upbound.io/v1beta1', kind: 'Bucket', resourceRef: { name } } },
  });
const [first, second] = ['a', 'b'].map((name) => bucket({ name, external: 'acme-reports' }));
const pair = (apiVersion: string, kind: string, external: string | undefined, ...settings: object[]) =>
  settings.map((forProvider, index) => managed(apiVersion, kind, { name: `n${index}`, external, forProvider }));
const observe = { managementPolicies: ['Observe'] };
const withPolicies = (...managementPolicies: string[]) => [bucket({ managementPolicies })];

testRules(LIFECYCLE_RULES, {
  'lifecycle/data-deletable': {
    error: {
      'forceDestroy and no policy': [bucket(wipes)],
      'a cluster-scoped one': { input: [legacyBucket(wipes)], says: 'deletionPolicy: Orphan' },
      'a database with no last snapshot': [database({ skipFinalSnapshot: true })],
      composed: [xrd(), composing(bucket(wipes))],
      'a Usage of something else': [bucket(wipes), usage('other')],
    },
    warning: {
      'deletion that is asked for': [bucket({ ...wipes, managementPolicies: ['*'] })],
      'a database': [database({})],
    },
    passes: {
      retained: [bucket({ ...wipes, managementPolicies: RETAIN })],
      orphaned: [legacyBucket({ ...wipes, deletionPolicy: 'Orphan' })],
      'a bucket that S3 refuses to delete with its objects': [bucket()],
      "the cloud's own lock": [database({ deletionProtection: true })],
      'a Usage': [bucket(wipes), usage('thing')],
      'no data': [role()],
    },
  },
  'lifecycle/two-owners': {
    error: {
      'in one file': { input: [first, second], says: 'Bucket team-a/a (input.yaml:2)' },
      'in one folder': { 'a.yaml': [first], 'b.yaml': [second] },
      'one name in two namespaces': [role(), role({ metadata: { namespace: 'team-b' } })],
      'a cluster-scoped and a namespaced one': [first, legacyBucket({ external: 'acme-reports' })],
      'two claims of a fixed name': [xrd(), composing(first), claim(), claim({}, 'other')],
      'two policies of one bucket': pair(
        's3.aws.m.upbound.io/v1beta1',
        'BucketPolicy',
        undefined,
        { bucket: 'a' },
        { bucket: 'a' },
      ),
      'an id that the cloud made': pair('ec2.aws.m.upbound.io/v1beta1', 'VPC', 'vpc-0123abcd', { a: 1 }, { a: 2 }),
    },
    warning: { 'in two folders': { 'a/a.yaml': [first], 'b/b.yaml': [second] } },
    passes: {
      'one that observes': [first, bucket({ name: 'b', external: 'acme-reports', ...observe })],
      examples: { 'examples/a.yaml': [first], 'examples/b.yaml': [second] },
      'two configs': [
        role({ external: 'a' }),
        role({ name: 'b', external: 'a', providerConfigRef: { kind: 'ClusterProviderConfig', name: 'b' } }),
      ],
      'inline policies of two roles': pair(
        'iam.aws.m.upbound.io/v1beta1',
        'RolePolicy',
        'read',
        { role: 'a' },
        { role: 'b' },
      ),
      'parents that are not known yet': pair(
        'iam.aws.m.upbound.io/v1beta1',
        'RolePolicy',
        'read',
        { roleSelector: {} },
        { roleSelector: {} },
      ),
      'subnets of two networks': pair(
        'network.azure.m.upbound.io/v1beta1',
        'Subnet',
        'default',
        { net: 'a' },
        { net: 'b' },
      ),
      'generated names': [xrd(), composing(bucket()), claim(), claim({}, 'other')],
    },
  },
  'lifecycle/nothing-to-observe': {
    error: {
      'a kind that the cloud names': [managed('iam.aws.m.upbound.io/v1beta1', 'AccessKey', observe)],
      'a generated name': [xrd(), composing(bucket(observe))],
    },
    warning: { 'a kind whose naming is not known': [managed('sqs.aws.m.upbound.io/v1beta1', 'Queue', observe)] },
    passes: {
      'an external name': [managed('iam.aws.m.upbound.io/v1beta1', 'AccessKey', { ...observe, external: 'a' })],
      "the object's own name": [bucket(observe)],
      'an Object of provider-kubernetes': [managed('kubernetes.m.crossplane.io/v1alpha1', 'Object', observe)],
    },
  },
  'lifecycle/unsupported-policies': {
    error: {
      'no Observe': withPolicies('Create', 'Update'),
      'a star among others': withPolicies('*', 'Observe'),
      'all but Create': withPolicies('Observe', 'Update', 'Delete'),
    },
    passes: {
      'any order': withPolicies(...[...RETAIN].reverse()),
      paused: withPolicies(),
      'never update': withPolicies('Observe', 'Create', 'Delete', 'LateInitialize'),
    },
  },
  'lifecycle/no-deletion-policy': {
    error: {
      'a namespaced kind': { input: [bucket({ deletionPolicy: 'Orphan' })], says: RETAIN.join(', ') },
      'one with no schema': [managed('sqs.aws.m.upbound.io/v1beta1', 'Queue', { deletionPolicy: 'Orphan' })],
    },
    passes: { 'a cluster-scoped kind': [legacyBucket({ deletionPolicy: 'Orphan' })] },
  },
  'lifecycle/orphan-overridden': {
    error: {
      'a listed Delete': [legacyBucket({ deletionPolicy: 'Orphan', managementPolicies: [...RETAIN, 'Delete'] })],
    },
    passes: { 'a star': [legacyBucket({ deletionPolicy: 'Orphan', managementPolicies: ['*'] })] },
  },
});
