import { join } from 'node:path';
import { expect, test } from 'vitest';
import { toYamlStream } from '../../../src/base/manifest/write-yaml';
import {
  AWS_SECRET,
  claim,
  composition,
  keyedConfig,
  keySecret,
  provider,
  providerConfig,
} from '../../analysis/migrate/support';
import { STORE_FIELDS, storeResources, xrd } from '../../analysis/migrate/support';
import { crosswave } from '../../support/cli';
import { readFiles, tempFolder } from '../../support/files';

const STORE = [
  provider('s3', 'upbound/provider-aws-s3:v1.1.0'),
  providerConfig,
  xrd(STORE_FIELDS),
  composition(storeResources()),
  claim('invoices', { name: 'acme-invoices' }),
];

test('from v1 to a program that synthesizes, and whose plan destroys nothing', { timeout: 180_000 }, async () => {
  const input = { 'old/all.yaml': toYamlStream(STORE) };
  const cwd = tempFolder(input);
  const migrated = await crosswave(['migrate', 'old', '--out', 'new', '--namespaced', '--to', 'typescript'], { cwd });
  expect(migrated).toMatchObject({ code: 0, stderr: '' });
  expect(migrated.stdout).toMatch(
    /Step 1, ready-for-v2[^]*v1\.20 → v2\.0[^]*Plan: 2 to orphan[^]*Synth accepts it[^]*Checked \d+ objects[^]*Nothing is destroyed/,
  );
  expect(readFiles(cwd)).toMatchObject(input);

  expect(await crosswave(['synth'], { cwd: join(cwd, 'new') })).toMatchObject({ code: 0 });
  const planned = await crosswave(
    ['plan', '--base', 'new/yaml/6-remove-old', '--head', 'new/dist', '--format', 'json'],
    { cwd },
  );
  expect(new Set(JSON.parse(planned.stdout).changes.map(({ action }) => action))).toEqual(
    new Set(['create', 'update']),
  );
});

test('reads standard input, and exits with 1 at the line of what it cannot convert', async () => {
  const cwd = tempFolder();
  const input = toYamlStream([
    providerConfig,
    { ...providerConfig, apiVersion: 'secrets.crossplane.io/v1alpha1', kind: 'StoreConfig' },
  ]);
  const { code, stdout } = await crosswave(['migrate', '-', '--out', 'new', '--format', 'json'], { cwd, input });
  expect(code).toBe(1);
  expect(JSON.parse(stdout).findings).toMatchObject([
    { rule: 'migrate/removed-feature', file: 'stdin.yaml', line: 11 },
  ]);
  expect(readFiles(cwd)).toEqual({ 'new/stdin.yaml': input });
});

test('--retire prints the id of a key and not its secret, and writes nothing', async () => {
  const input = { 'spike.yaml': toYamlStream([keyedConfig(), keySecret()]) };
  const cwd = tempFolder(input);
  const { code, stdout, stderr } = await crosswave(['migrate', '--retire', '.'], { cwd });
  expect(code).toBe(0);
  expect(stdout).toMatch(/AWS access key AKIAEXAMPLE in Secret crossplane-system\/keys[^]*Order of removal/);
  expect(stdout + stderr).not.toContain(AWS_SECRET);
  expect(readFiles(cwd)).toEqual(input);
});

test.each([
  { args: ['--retire'], says: 'either the paths or a --context' },
  { args: ['.', '--retire', '--out', 'a'], says: 'Leave out either it or --out' },
  { args: ['.', '--out', '.'], says: 'overwrites nothing' },
])('refuses $args', async ({ args, says }) => {
  const { code, stderr } = await crosswave(['migrate', ...args], { cwd: tempFolder({ 'a.yaml': '' }) });
  expect([code, stderr]).toEqual([2, expect.stringContaining(says)]);
});
