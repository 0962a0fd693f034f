import { expect, test } from 'vitest';
import { IDENTITY_RULES } from '../../../../src/analysis/check/rules/identity';
import { testRules } from '../cases';
import { bucket, checkAll, claim, cluster, composing, config, CONTRIB, legacyBucket } from '../platform';
import { managed, object, provider, role, xrd } from '../platform';

const KEY = 'q7'.repeat(20);
const secret = (stringData: object) => object('v1', 'Secret', 'keys', { stringData });
const runtime = (spec: object) => object('pkg.crossplane.io/v1beta1', 'DeploymentRuntimeConfig', 'default', { spec });
const pod = (spec: object) => ({
  deploymentTemplate: { spec: { selector: {}, template: { spec: { containers: [], ...spec } } } },
});
const template = (metadata: object) => runtime({ serviceAccountTemplate: { metadata } });
const member = (name: string) => provider(`${CONTRIB}/${name}:v2.6.0`, { name });
const ownConfig = (namespace: string) => ({
  ...config(),
  kind: 'ProviderConfig',
  metadata: { name: 'own', namespace },
});
const usesOwn = bucket({ providerConfigRef: { kind: 'ProviderConfig', name: 'own' } });
const googleAccount = (external: string, forProvider = {}) =>
  managed('cloudplatform.gcp.m.upbound.io/v1beta1', 'ServiceAccount', { external, forProvider });
const namedForClaim = composing(
  role({ external: `${'r'.repeat(60)}{{ .observed.composite.resource.metadata.name }}` }),
);

const irsa = (account: string) => [
  config(),
  runtime(pod({ serviceAccountName: 'aws' })),
  object('v1', 'ServiceAccount', 'aws', {
    metadata: { annotations: { 'eks.amazonaws.com/role-arn': `arn:aws:iam::${account}:role/crossplane` } },
  }),
];
const google = (projectID: string) =>
  config({ projectID, credentials: { source: 'InjectedIdentity' } }, 'platform', 'gcp');
const fleet = (a: object[], b: object[]) => ({ ...cluster('a', a), ...cluster('b', b) });

testRules(IDENTITY_RULES, {
  'identity/config-not-named': {
    warning: {
      written: [bucket({ providerConfigRef: undefined })],
      composed: [xrd(), composing(bucket({ providerConfigRef: undefined }))],
      'of a kind with no schema': [managed('sqs.aws.m.upbound.io/v1beta1', 'Queue', { providerConfigRef: undefined })],
    },
    passes: { named: [bucket()], 'a config itself': [config()] },
  },
  'identity/config-missing': {
    error: {
      'in a complete tree': cluster('a', [bucket(), config({}, 'other')]),
      'the default one': cluster('a', [bucket({ providerConfigRef: undefined }), config()]),
      "another cloud's": cluster('a', [bucket(), google('p')]),
      "the namespaced group's, for a cluster-scoped resource": cluster('a', [legacyBucket(), config()]),
      "another namespace's": cluster('a', [usesOwn, ownConfig('team-b')]),
      composed: cluster('a', [xrd(), composing(bucket())]),
    },
    warning: { 'once for a part of a platform': [bucket(), bucket({ name: 'other' })] },
    passes: {
      present: cluster('a', [bucket(), config()]),
      "its own namespace's": cluster('a', [usesOwn, ownConfig('team-a')]),
    },
  },
  'identity/static-credentials': {
    warning: {
      'a Secret': { input: [config({ credentials: { source: 'Secret' } })], says: 'IRSA' },
      'a variable of the pod': [
        runtime(pod({ containers: [{ name: 'a', env: [{ name: 'AWS_SECRET_ACCESS_KEY', valueFrom: {} }] }] })),
      ],
    },
    passes: {
      keyless: [config()],
      'no cloud': [
        object('helm.crossplane.io/v1beta1', 'ProviderConfig', 'a', { spec: { credentials: { source: 'Secret' } } }),
      ],
    },
  },
  'identity/key-in-manifest': {
    error: {
      'an AWS profile': [secret({ creds: `[default]\naws_secret_access_key = ${KEY}\n` })],
      'in base64': [object('v1', 'Secret', 'a', { data: { AWS_SECRET_ACCESS_KEY: btoa(KEY) } })],
      'a variable': [
        runtime(pod({ containers: [{ name: 'a', env: [{ name: 'AWS_SECRET_ACCESS_KEY', value: KEY }] }] })),
      ],
      'a Google key': [
        secret({
          key: JSON.stringify({ type: 'service_account', private_key: `-----BEGIN PRIVATE KEY-----\n${KEY}` }),
        }),
      ],
      'an Azure secret': [secret({ key: JSON.stringify({ tenantId: 't', clientSecret: KEY }) })],
      'in a template': [xrd(), composing(secret({ creds: `aws_secret_access_key = ${KEY}` }))],
    },
    passes: {
      placeholders: [
        secret({
          a: 'aws_secret_access_key = ${AWS_SECRET_KEY_VALUE}',
          b: 'aws_secret_access_key=YOUR_SECRET_KEY_HERE',
        }),
      ],
      code: [
        object('v1', 'ConfigMap', 'a', { data: { 'a.py': 'client(aws_secret_access_key=secret_from_the_vault)' } }),
      ],
      "an OAuth client's secret": [secret({ a: JSON.stringify({ clientSecret: KEY }) })],
    },
  },
  'identity/unstable-service-account': {
    error: {
      'bound by exact name': [
        member('provider-gcp-storage'),
        template({ annotations: { 'iam.gke.io/gcp-service-account': 'a' } }),
      ],
    },
    warning: {
      'IRSA, which may trust a wildcard': [
        member('provider-aws-s3'),
        template({ annotations: { 'eks.amazonaws.com/role-arn': 'a' } }),
      ],
      'no runtime config at all': cluster('a', [member('provider-aws-s3'), config()]),
    },
    passes: {
      'an account of its own': [member('provider-aws-s3'), ...irsa('111122223333')],
      'a name in the template': [member('provider-aws-s3'), config(), template({ name: 'aws' })],
      'a family that never calls the cloud': cluster('a', [member('provider-family-aws'), config()]),
      'a runtime config that is out of sight': [member('provider-aws-s3'), config()],
    },
  },
  'identity/shared-service-account': {
    warning: { 'two providers': [member('provider-aws-s3'), member('provider-aws-iam'), template({ name: 'aws' })] },
    passes: { 'one made by hand': [member('provider-aws-s3'), member('provider-aws-iam'), ...irsa('111122223333')] },
  },
  'identity/cloud-name': {
    error: {
      'a role of 65': { input: [role({ external: 'r'.repeat(65) })], says: '64' },
      "the object's own name": [role({ name: 'r'.repeat(65) })],
      'a bucket with capitals': [bucket({ external: 'Reports' })],
      'a Google account of 31': [googleAccount('a'.repeat(31))],
      "one that a claim's name makes too long": {
        input: [xrd(), namedForClaim, claim({}, 'abcde')],
        says: 'team-a/abcde',
      },
    },
    passes: {
      'a role of 64': [role({ external: 'r'.repeat(64) })],
      'an old bucket that is only observed': [bucket({ external: 'Reports', managementPolicies: ['Observe'] })],
      'a claim that fits': [xrd(), namedForClaim, claim({}, 'abcd')],
      'a claim that was made up': [xrd(), namedForClaim],
      'a Google bucket for a domain': [
        managed('storage.gcp.m.upbound.io/v1beta1', 'Bucket', { external: `${'a'.repeat(63)}.acme.io` }),
      ],
    },
  },
  'identity/cloud-name-collision': {
    error: {
      'one AWS account, in any case': fleet(
        [...irsa('111122223333'), role({ external: 'app' })],
        [...irsa('111122223333'), role({ external: 'App' })],
      ),
      'an account that one of them assumes': fleet(
        [...irsa('111122223333'), role()],
        [config({ assumeRoleChain: [{ roleARN: 'arn:aws:iam::111122223333:role/a' }] }), role()],
      ),
      'a bucket, in any account': fleet([...irsa('111122223333'), bucket()], [...irsa('444455556666'), bucket()]),
      'one project': fleet(
        [google('p'), googleAccount('reader')],
        [google('q'), googleAccount('reader', { project: 'p' })],
      ),
    },
    passes: {
      'two accounts': fleet([...irsa('111122223333'), role()], [...irsa('444455556666'), role()]),
      'accounts that cannot be told': fleet([config(), role()], [config(), role()]),
      'two projects': fleet([google('p'), googleAccount('reader')], [google('q'), googleAccount('reader')]),
      'one that only observes': fleet([bucket()], [bucket({ managementPolicies: ['Observe'] })]),
      'generated names': fleet([xrd(), composing(bucket()), claim()], [xrd(), composing(bucket()), claim()]),
      alternatives: { 'a.yaml': [bucket()], 'b.yaml': [bucket()] },
    },
  },
});

test('no finding prints a key, even one that quotes the value', () => {
  const result = checkAll([
    secret({ creds: `aws_secret_access_key = ${KEY}` }),
    runtime(pod({ containers: [{ name: 'a', env: [{ name: 'AWS_SECRET_ACCESS_KEY', value: KEY }] }] })),
    xrd({ x: { type: 'string', enum: ['a'] } }),
    claim({ x: `aws_secret_access_key=${KEY}` }),
  ]);

  expect(result.findings.map(({ rule }) => rule)).toContain('schema/enum');
  expect(JSON.stringify(result)).not.toContain('q7q7');
});
