import { expect, test } from 'vitest';
import { toYamlStream } from '../../../src/base/manifest/write-yaml';
import { bucket, claim, composition, migrated, objectsOf, provider, rulesOf, textsOf, xrd } from './support';

const S3 = 'xpkg.upbound.io/upbound/provider-aws-s3:v1.1.0';
const OLD = composition([{ name: 'bucket', base: bucket() }]);
const config = (name: string, spec: object, metadata: object = {}) => ({
  apiVersion: 'pkg.crossplane.io/v1alpha1',
  kind: 'ControllerConfig',
  metadata: { name, ...metadata },
  spec,
});

test('a ControllerConfig keeps its pod, its container and the identity of its ServiceAccount', async () => {
  const role = { 'eks.amazonaws.com/role-arn': 'arn:aws:iam::111122223333:role/crossplane' };
  const container = {
    args: ['--debug'],
    env: [{ name: 'A', value: 'b' }],
    securityContext: { runAsUser: 1 },
    resources: { limits: { cpu: '1' } },
  };
  const pod = { nodeSelector: { a: 'b' }, tolerations: [{ operator: 'Exists' }], priorityClassName: 'high' };
  const spec = {
    ...container,
    ...pod,
    replicas: 0,
    serviceAccountName: 'aws',
    podSecurityContext: { fsGroup: 2 },
    metadata: { labels: { c: 'd' } },
  };
  const migration = await migrated([
    config('aws', spec, { annotations: { ...role, 'argocd.argoproj.io/sync-wave': '-1' } }),
    provider('s3', S3, { controllerConfigRef: { name: 'aws' } }),
  ]);
  expect(objectsOf(migration).map((object) => object.spec)).toEqual([
    {
      serviceAccountTemplate: { metadata: { name: 'aws', annotations: role } },
      deploymentTemplate: {
        metadata: { annotations: role },
        spec: {
          replicas: 0,
          selector: {},
          template: {
            metadata: { labels: { c: 'd' } },
            spec: { ...pod, securityContext: { fsGroup: 2 }, containers: [{ name: 'package-runtime', ...container }] },
          },
        },
      },
    },
    { package: S3, runtimeConfigRef: { name: 'aws' } },
  ]);
  expect([...migration.findings, ...migration.check.findings]).toEqual([]);
});

test('a ControllerConfig named default does not become the config of every package', async () => {
  const migration = await migrated([
    config('default', { args: ['-d'] }),
    provider('s3', S3, { controllerConfigRef: { name: 'default' } }),
  ]);
  expect(objectsOf(migration)).toMatchObject([
    { metadata: { name: 'default-controller' } },
    { spec: { runtimeConfigRef: { name: 'default-controller' } } },
  ]);
});

test.each([
  { given: 'a config that is not in the input', spec: { controllerConfigRef: { name: 'other' } } },
  { given: 'both kinds of config', spec: { controllerConfigRef: { name: 'aws' }, runtimeConfigRef: { name: 'own' } } },
])('reports a Provider with $given', async ({ spec }) => {
  const migration = await migrated([config('aws', {}), provider('s3', S3, spec)]);
  expect(objectsOf(migration, 'Provider')[0].spec).toMatchObject(spec);
  expect(rulesOf(migration)).toEqual(['not-converted']);
});

test.each([
  ['upbound/provider-aws-s3:v1.1.0', S3, []],
  ['crossplane-contrib/provider-helm:v0.20.0', 'xpkg.crossplane.io/crossplane-contrib/provider-helm:v0.20.0', []],
  ['acme/provider-x:v1.0.0', 'xpkg.upbound.io/acme/provider-x:v1.0.0', ['behaves-differently']],
  ['localhost:5000/provider-x:v1.0.0', 'localhost:5000/provider-x:v1.0.0', []],
  [
    'xpkg.upbound.io/crossplane-contrib/provider-aws:v0.43.1',
    'xpkg.upbound.io/crossplane-contrib/provider-aws:v0.43.1',
    [],
  ],
])('the package %s becomes %s', async (given, full, rules) => {
  const migration = await migrated([provider('one', given)]);
  expect(objectsOf(migration).map(({ spec }) => spec.package)).toEqual([full]);
  expect(rulesOf(migration)).toEqual(rules);
});

test('the family is there, inactive, before the monolith goes', async () => {
  const role = { apiVersion: 'iam.aws.upbound.io/v1beta1', kind: 'Role' };
  const monolith = provider('aws', 'upbound/provider-aws:v0.47.0', { runtimeConfigRef: { name: 'aws' } });
  const migration = await migrated({
    'providers.yaml': `# Ours.\n${toYamlStream([monolith]).slice(4)}`,
    'api.yaml': toYamlStream([
      xrd(),
      composition([
        { name: 'bucket', base: bucket() },
        { name: 'role', base: role },
      ]),
    ]),
  });
  const names = ['family-aws', 'aws-iam', 'aws-s3'].map((name) => `provider-${name}`);
  const waiting = objectsOf({ result: migration.steps[0].tree }, 'Provider');
  expect(waiting.map(({ spec }) => spec.revisionActivationPolicy)).toEqual([undefined, 'Manual', 'Manual', 'Manual']);
  expect(objectsOf(migration, 'Provider')).toEqual(
    names.map((name) =>
      provider(`upbound-${name}`, `xpkg.upbound.io/upbound/${name}:v0.47.0`, { runtimeConfigRef: { name: 'aws' } }),
    ),
  );
  expect(migration.result.files.get('providers.yaml')?.text?.match(/# Ours/g)).toHaveLength(1);
  expect((await migrated(textsOf(migration))).steps).toEqual([]);
});

test('an installed function is used under its name, at a release that can run the result', async () => {
  const installed = {
    ...provider('pt', 'xpkg.upbound.io/crossplane-contrib/function-patch-and-transform:v0.1.4'),
    kind: 'Function',
  };
  const patches = [{ fromFieldPath: 'spec.a', policy: { mergeOptions: {} } }];
  const input = {
    apiVersion: 'pt.fn.crossplane.io/v1beta1',
    kind: 'Resources',
    resources: [{ name: 'bucket', base: bucket(), patches }],
  };
  const other = composition([], {
    resources: undefined,
    mode: 'Pipeline',
    pipeline: [{ step: 'pt', functionRef: { name: 'pt' }, input }],
  });
  const migration = await migrated([installed, OLD, { ...other, metadata: { name: 'other' } }]);
  expect(objectsOf(migration, 'Function')).toMatchObject([{ spec: { package: expect.stringMatching(/:v0\.10\.8$/) } }]);
  expect(objectsOf(migration, 'Composition').map(({ spec }) => spec.pipeline[0].functionRef.name)).toEqual([
    'pt',
    'pt',
  ]);
  expect(rulesOf(migration)).toEqual(['had-no-effect']);
});

test('the Function goes where it is deployed with the Composition', async () => {
  const listed = await migrated({ 'kustomization.yaml': 'resources: [api.yaml]\n', 'api.yaml': toYamlStream([OLD]) });
  expect(listed.result.manifests.map(({ file, object }) => `${file} ${object.kind}`)).toEqual([
    'api.yaml Composition',
    'api.yaml Function',
  ]);

  const source = { apiVersion: 'meta.pkg.crossplane.io/v1', kind: 'Configuration', metadata: { name: 'acme' } };
  const packaged = await migrated({ 'crossplane.yaml': toYamlStream([source]), 'apis/api.yaml': toYamlStream([OLD]) });
  expect(objectsOf(packaged, 'Function')).toEqual([]);
  expect(objectsOf(packaged, 'Configuration')[0].spec.dependsOn).toMatchObject([
    { function: expect.stringContaining('patch-and-transform') },
  ]);
});

test('what nothing replaces is reported at its line, and stays', async () => {
  const store = { apiVersion: 'secrets.crossplane.io/v1alpha1', kind: 'StoreConfig', metadata: { name: 'vault' } };
  const publishing = composition([{ name: 'bucket', base: bucket({ publishConnectionDetailsTo: { name: 'a' } }) }]);
  const text = toYamlStream([store, publishing, claim('pinned', { compositionUpdatePolicy: 'Manual' })]);
  const migration = await migrated({ 'all.yaml': text });
  expect(migration.findings.map(({ rule, line }) => `${rule} ${text.split('\n')[line! - 1].trim()}`)).toEqual([
    'migrate/removed-feature kind: StoreConfig',
    'migrate/removed-feature publishConnectionDetailsTo:',
    'migrate/not-proved compositionUpdatePolicy: Manual',
  ]);
  expect(textsOf(migration)['all.yaml']).toMatch(/StoreConfig[^]*publishConnectionDetailsTo/);
  expect(migration.complete).toBe(false);
});

test('an error that a ControllerConfig passes on was in the input already', async () => {
  const env = [{ name: 'AWS_SECRET_ACCESS_KEY', value: 'q7'.repeat(20) }];
  const migration = await migrated([
    { apiVersion: 'pkg.crossplane.io/v1alpha1', kind: 'ControllerConfig', metadata: { name: 'aws' }, spec: { env } },
  ]);
  expect(migration.check.findings).toContainEqual(expect.objectContaining({ rule: 'identity/key-in-manifest' }));
  expect(migration.complete).toBe(true);
});
