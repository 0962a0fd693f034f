import { join } from 'node:path';
import { expect, test } from 'vitest';
import { toYaml } from '../../src/base/manifest/write-yaml';
import { migrate } from '../../src';
import { migratedApp } from '../../src/project/migrated';
import { trySynth } from '../../src/project/migrated/trial';
import {
  bucket,
  claim,
  composition,
  keyedConfig,
  keySecret,
  migrated,
  objectsOf,
  provider,
  providerConfig,
} from '../analysis/migrate/support';
import { AWS_SECRET, STORE_FIELDS, storeResources, textsOf, XR, xrd } from '../analysis/migrate/support';
import { typeErrors } from '../codegen/compile';
import { AWKWARD_STRINGS } from '../support/awkward';
import { readFiles, tempFolder } from '../support/files';

const API = [xrd(STORE_FIELDS), composition(storeResources())];
const S3 = provider('s3', 'upbound/provider-aws-s3:v1.1.0');
const appOf = async (input: Parameters<typeof migrated>[0], options = {}) =>
  migratedApp(await migrated(input, { to: 'typescript', ...options }));

test('every object comes out of synth as it went in, and the claims are typed', async () => {
  const data = Object.fromEntries(AWKWARD_STRINGS.map((text, index) => [`key-${index}`, text]));
  const input = [
    ...[S3, providerConfig, ...API, bucket({}, { name: 'logs' })],
    claim('invoices', { name: 'acme-invoices' }),
    claim('nameless', { policy: 'a', compositionRef: { name: 'store' } }),
    { ...XR, metadata: { name: 'unclaimed' }, spec: {} },
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'texts', namespace: 'team-a' }, data },
    provider('helm', 'crossplane-contrib/provider-helm:v0.19.0'),
    { apiVersion: 'helm.crossplane.io/v1beta1', kind: 'ProviderConfig', metadata: { name: 'helm' }, spec: {} },
  ];
  const migration = await migrated(input, { to: 'typescript', namespaced: true });
  const { files, plan, findings } = migratedApp(migration);
  expect(findings).toEqual([]);
  expect(new Set(plan!.changes.map(({ action }) => action))).toEqual(new Set(['create', 'update']));
  const dist = objectsOf({ result: trySynth(files).dist! });
  for (const { metadata, ...body } of objectsOf(migration)) {
    expect(dist).toContainEqual({ ...body, metadata: expect.objectContaining(metadata) });
  }
  const families = dist
    .filter(({ spec }) => /provider-family/.test(spec?.package))
    .map(({ metadata }) => metadata.name);
  expect(families).toEqual(['upbound-provider-family-aws']);

  const main = files.get('apps/main.ts')!;
  const folder = tempFolder({
    ...Object.fromEntries(files),
    'apps/wrong.ts': main.replace("name: 'acme-invoices'", 'name: 1').replace("policy: 'a'", "polcy: 'a'"),
  });
  expect(
    typeErrors(
      ['main', 'schemas', 'wrong'].map((name) => join(folder, `apps/${name}.ts`)),
      ['node'],
    ),
  ).toEqual([expect.stringMatching(/name: 1.*not assignable/), expect.stringMatching(/polcy.*known properties/)]);
});

test('a pipeline keeps its comments, and a config that is out of sight is not made up', async () => {
  const input = {
    'a.json': JSON.stringify(API[0]),
    'b.yaml': toYaml(API[1]).replace('    - name: bucket', '    # Data.\n$&').replaceAll('\n', '\r\n'),
  };
  const migration = await migrated(input, { to: 'typescript' });
  const { files, plan } = migratedApp(migration);
  expect(files.get('apps/apis/xstores-platform-acme-io.yaml')).toMatch(/# Data\.\n +- name: bucket/);
  expect(plan!.changes.filter(({ object }) => object.kind === 'ProviderConfig')).toEqual([]);

  const written = {
    ...Object.fromEntries(files),
    ...Object.fromEntries(Object.entries(textsOf(migration)).map(([path, text]) => [`yaml/${path}`, text])),
  };
  const again = await migrated(written, { to: 'typescript' });
  expect([again.steps, textsOf(again), migratedApp(again).files]).toEqual([[], textsOf(migration), files]);
});

test('a key is not carried over, and the words that would allow it are left to the user', async () => {
  const { files, plan, findings } = await appOf([S3, keyedConfig(), keySecret()]);
  expect(plan).toBeUndefined();
  expect([...files.values()].join()).not.toContain(AWS_SECRET);
  expect(findings.map(({ message }) => message)).toEqual([
    expect.stringContaining('identity/static-credentials'),
    expect.stringContaining('holds a cloud key'),
  ]);
});

test.each([
  { given: 'a claim with no namespace', object: { ...claim(), metadata: { name: 'a' } }, says: 'no namespace' },
  {
    given: 'an Application',
    object: { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', metadata: { name: 'a' } },
    says: 'without cascade',
  },
  { given: 'a second copy', object: providerConfig, says: 'one cluster at a time' },
])('$given is left out, with its line', async ({ object, says }) => {
  const { findings } = await appOf([S3, providerConfig, ...API, object]);
  expect(findings).toMatchObject([{ rule: 'migrate/not-converted', line: expect.any(Number) }]);
  expect(findings[0].message + findings[0].fix).toContain(says);
});

test('the public function writes the steps and the program, and returns plain data', async () => {
  const folder = tempFolder({
    'old.json': JSON.stringify(providerConfig),
    'xrd.json': JSON.stringify(xrd(STORE_FIELDS)),
    'composition.json': JSON.stringify(composition(storeResources())),
  });
  const out = `${tempFolder()}/new`;
  const result = await migrate([folder], out, { to: 'typescript' });
  expect(result).toMatchObject({
    complete: true,
    steps: [{ name: 'ready-for-v2', folder: `${out}/yaml` }],
    typescript: { main: `${out}/apps/main.ts` },
  });
  expect(JSON.parse(JSON.stringify(result))).toEqual(result);
  expect(Object.keys(readFiles(out))).toEqual(expect.arrayContaining(['apps/main.ts', 'yaml/composition.json']));
  await expect(migrate([folder], out)).rejects.toThrow('overwrites nothing');
});
