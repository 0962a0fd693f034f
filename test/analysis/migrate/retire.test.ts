import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { planRetirement } from '../../../src/analysis/migrate/retire';
import { toYamlStream } from '../../../src/base/manifest/write-yaml';
import { tempFolder } from '../../support/files';
import { AWS_SECRET, bucket, claim, composition, keyedConfig, keySecret, provider, xrd } from './support';

const retired = (objects: object[], more = {}) =>
  planRetirement([tempFolder({ 'all.yaml': toYamlStream(objects), ...more })]);
const controllerConfig = (spec = {}) => ({
  apiVersion: 'pkg.crossplane.io/v1alpha1',
  kind: 'ControllerConfig',
  metadata: { name: 'aws' },
  spec,
});
const S3 = provider('s3', 'upbound/provider-aws-s3:v1.1.0', { controllerConfigRef: { name: 'aws' } });
const FAMILY = provider('family', 'xpkg.upbound.io/upbound/provider-family-aws:v1.1.0');
const names = (refs: readonly any[]) => refs.map(({ name }) => name);

test('lists what is left, what uses it, and an order in which each can still go', () => {
  const result = retired([
    ...[keySecret(), controllerConfig(), FAMILY, S3, keyedConfig('platform'), xrd(), composition([{ base: bucket() }])],
    ...[
      bucket({}, { name: 'logs' }),
      claim(),
      provider('new', 'xpkg.crossplane.io/crossplane-contrib/provider-gcp-storage:v2.6.0'),
    ],
  ]);
  expect(Object.fromEntries(result.leftovers.map(({ object, usedBy }) => [object.name, names(usedBy)]))).toEqual({
    invoices: [],
    logs: [],
    'xstores.platform.acme.io': ['store', 'invoices'],
    store: ['invoices'],
    platform: ['store', 'logs'],
    s3: ['store', 'logs'],
    family: ['s3', 'platform', 'store', 'logs'],
    aws: ['s3'],
  });
  expect(
    result.order.flatMap(({ commands }) =>
      commands.map((command) => command.replace(/^kubectl.*\/| --user-name.*/, '')),
    ),
  ).toEqual([
    ...['invoices', 'logs', 'xstores.platform.acme.io', 'store', 'platform', 's3', 'family', 'aws'],
    ...['aws iam delete-access-key --access-key-id AKIAEXAMPLE', 'keys'],
  ]);
  expect(result.leftovers[1].why).toContain('deletes its cloud resource');
  expect(result.keys).toMatchObject([
    { id: 'AKIAEXAMPLE', inFiles: true, heldBy: { object: { name: 'keys' }, line: 2 }, usedBy: [{ name: 'platform' }] },
  ]);
  expect(JSON.stringify(result)).not.toContain(AWS_SECRET);
});

test('what a v2 object needs gets no command, nor does what that needs', () => {
  const modern = { ...bucket({}, { name: 'new', namespace: 'a' }), apiVersion: 's3.aws.m.upbound.io/v1beta1' };
  const { leftovers, order } = retired([controllerConfig(), S3, modern]);
  expect(leftovers.map(({ neededBy }) => names(neededBy))).toEqual([['new'], ['s3']]);
  expect(order).toEqual([]);
});

const UUID = '11111111-2222-3333-4444-555555555555';
const google = {
  type: 'service_account',
  private_key_id: 'abc123',
  private_key: AWS_SECRET,
  client_email: 'xp@p.iam.gserviceaccount.com',
};
const profile = (id: string) => `[${id}]\r\naws_access_key_id=${id}\r\naws_secret_access_key=${AWS_SECRET}\r\n`;
const variables = { AWS_ACCESS_KEY_ID: 'AKIAENV', AWS_SECRET_ACCESS_KEY: AWS_SECRET };

test.each([
  {
    given: 'two profiles, in base64',
    objects: [{ ...keySecret({}), data: { file: btoa(profile('AKIA1') + profile('AKIA2')) } }],
    ids: ['AKIA1', 'AKIA2'],
    says: '-id AKIA1',
  },
  { given: 'entries of their own', objects: [keySecret(variables)], ids: ['AKIAENV'], says: '-id AKIAENV' },
  {
    given: 'variables of a pod',
    objects: [controllerConfig({ env: Object.entries(variables).map(([name, value]) => ({ name, value })) })],
    ids: ['AKIAENV'],
    says: '-id AKIAENV',
  },
  {
    given: "Google's file",
    objects: [keySecret({ file: JSON.stringify(google, undefined, 2) })],
    ids: ['abc123'],
    says: 'keys delete abc123 --iam-account=xp@p.iam',
  },
  {
    given: "Azure's file",
    objects: [keySecret({ file: JSON.stringify({ clientId: UUID, clientSecret: AWS_SECRET, tenantId: 't' }) })],
    ids: [UUID],
    says: `credential delete --id ${UUID}`,
  },
  {
    given: 'a secret in the place of the id',
    objects: [keySecret({ file: profile(AWS_SECRET) })],
    ids: [undefined],
    says: 'KEY_ID',
  },
  {
    given: 'a Secret that is out of sight',
    objects: [keyedConfig('a', 'gcp.upbound.io'), keyedConfig('b', 'gcp.upbound.io')],
    ids: [undefined],
    says: 'gcloud',
  },
  {
    given: 'a key that Crossplane made',
    objects: [
      {
        ...bucket({}, { name: 'a', annotations: { 'crossplane.io/external-name': 'AKIAMADE' } }),
        apiVersion: 'iam.aws.upbound.io/v1beta1',
        kind: 'AccessKey',
      },
    ],
    ids: ['AKIAMADE'],
    says: '-id AKIAMADE',
  },
])('shows the id and never the secret of $given', ({ objects, ids, says }) => {
  const result = retired(objects);
  expect(result.keys.map(({ id }) => id)).toEqual(ids);
  expect(result.keys[0].revoke.join('\n')).toContain(says);
  expect(JSON.stringify(result)).not.toContain(AWS_SECRET.slice(0, 8));
});

test('other Secrets, and workload identity federation, are no keys', () => {
  expect(retired([keySecret({ password: 'a', clientSecret: 'of-some-login' })]).keys).toEqual([]);
  expect(
    retired([keyedConfig('a', 'gcp.upbound.io'), keySecret({ file: '{"type": "external_account"}' })]).keys,
  ).toEqual([]);
});

test('a name stays one word in a shell', () => {
  const name = `a b'; echo $(echo c) "`;
  const [command] = retired([keyedConfig(name)]).order[0].commands;
  const words = execFileSync('sh', ['-c', command.replace(/^kubectl/, "printf '%s\\n'")], { encoding: 'utf8' });
  expect(words).toBe(`delete\nproviderconfig.aws.upbound.io/${name}\n`);
});

test('a file that cannot be read is named, and not quoted', () => {
  const { unread } = retired([S3], {
    'bad.yaml': `apiVersion: v1\nkind: Secret\nstringData:\n  a: "${AWS_SECRET}\n b: [`,
  });
  expect(unread).toEqual([expect.stringMatching(/bad\.yaml:\d+/)]);
  expect(unread[0]).not.toContain(AWS_SECRET);
});

test('a misspelt kind is named, and one that only an old provider has is listed', () => {
  const { unread, leftovers } = retired([
    { ...keyedConfig(), kind: 'Providerconfig' },
    { ...keySecret(), kind: 'secret' },
    { ...controllerConfig(), kind: 'ControlerConfig' },
    { ...bucket({}, { name: 'a' }), kind: 'BucketOfOld' },
    controllerConfig(),
  ]);
  expect(unread).toEqual(
    [/all\.yaml:3: .*Did you mean ProviderConfig/, /Did you mean Secret/, /ControlerConfig/].map((each) =>
      expect.stringMatching(each),
    ),
  );
  expect(leftovers.map(({ object }) => object.kind)).toEqual(['BucketOfOld', 'ControllerConfig']);
});

test('a key that a v2 config still signs in with is listed, and left out of the order', () => {
  const successor = { ...keyedConfig('new', 'aws.m.upbound.io'), kind: 'ClusterProviderConfig' };
  const { keys, order } = retired([keyedConfig(), successor, keySecret()]);
  expect(keys).toMatchObject([{ id: 'AKIAEXAMPLE', neededBy: [{ name: 'new' }], revoke: [expect.any(String)] }]);
  expect(order.flatMap(({ commands }) => commands)).toEqual(['kubectl delete providerconfig.aws.upbound.io/default']);
});
