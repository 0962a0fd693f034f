import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { verify } from 'crosswave';
import { expect, test } from 'vitest';
import { asJUnit } from '../../../src/cli/commands/verify/junit';
import { crosswave } from '../../support/cli';
import { ROOT, tempFolder } from '../../support/files';

const cluster = 'pilot-eks';
const COMPOSITION = 'compositions/composition_iamroles.platform.acme.io.yaml';

/** Verifies a copy of the pilot offline, with one file edited or, with no edit, removed. */
function verifyEdited(file: string, edit?: (text: string) => string) {
  const dist = join(tempFolder(), 'dist');
  cpSync(join(ROOT, 'dist', cluster), join(dist, cluster), { recursive: true });
  const path = join(dist, cluster, file);
  if (edit) writeFileSync(path, edit(readFileSync(path, 'utf8')));
  else rmSync(path);
  return verify({ cluster, dist, offline: true });
}

test.each(['pilot-eks', 'pilot-gke'])('%s passes offline, with no kubeconfig', async (name) => {
  const args = ['verify', '--cluster', name, '--offline', '--format=json'];
  const { code, stdout } = await crosswave(args, { env: { KUBECONFIG: '/nonexistent' } });

  expect(JSON.parse(stdout)).toMatchObject({
    passed: true,
    steps: ['render', 'control'].map((step) => ({ name: step, outcome: 'passed' })),
  });
  expect(code).toBe(0);
});

test.each([
  ['lacks the tag crosswave-cluster', /^ +crosswave-cluster: .*\n/m, ''],
  ['is retained', '- "*"', '- Create'],
  ['does not use a provider config of the platform', 'name: platform', 'name: other'],
  ['would take over the original', 'external-name: {{ quote $roleCloudName }}', 'external-name: one-for-all'],
])('the render fails for a resource that %s', async (message, from, to) => {
  const { passed, steps } = await verifyEdited(COMPOSITION, (text) => text.replace(from, to));

  expect(steps).toMatchObject([
    { outcome: 'failed', message: expect.stringContaining(message) },
    { outcome: 'skipped' },
  ]);
  expect(passed).toBe(false);
});

test('the render fails for a copy that would share the one policy of a bucket', async () => {
  const { steps } = await verifyEdited(COMPOSITION, (text) =>
    text.replace(/iam(.*\s+kind: )RolePolicy([^]*?forProvider:)/, 's3$1BucketPolicy$2\n                bucket: shared'),
  );

  expect(steps[0].message).toContain("take over the original's BucketPolicy.s3.aws.m.upbound.io setting of shared");
});

test.each([
  ['claims', 'admit a claim that chooses its Composition'],
  ['managed-resources', 'admit a managed resource with another provider config'],
])('the control fails without the guardrail on %s', async (name, message) => {
  const { steps } = await verifyEdited(`compositions/validatingadmissionpolicybinding_crosswave-${name}.yaml`);

  expect(steps[1]).toMatchObject({ name: 'control', outcome: 'failed', message: expect.stringContaining(message) });
});

test('an unknown cluster or claim is an error that lists the known ones', async () => {
  const options = { dist: join(ROOT, 'dist'), offline: true };

  await expect(verify({ ...options, cluster: 'prod' })).rejects.toThrow('It has pilot-eks, pilot-gke.');
  await expect(verify({ ...options, cluster, claim: 'a/b' })).rejects.toThrow('It has canary/smoke.');
});

test('JUnit counts each outcome, and a cloud’s message stays text', () => {
  const outcomes = ['passed', 'failed', 'unknown', 'skipped'] as const;
  const steps = outcomes.map((outcome) => ({
    name: 'mint' as const,
    outcome,
    seconds: 1,
    message: '</failure>&"\x00',
  }));
  const xml = asJUnit({ cluster, passed: false, interrupted: false, steps, left: [] });

  expect(xml).toContain('tests="4" failures="1" errors="1" time="4.000" skipped="1"');
  expect(xml).toContain('>&#60;/failure&#62;&#38;&#34;\\u{0}</failure>');
});
