import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { crosswave } from '../../support/cli';
import { tempFolder } from '../../support/files';

test("prints JSON for one cluster of synth's output", async () => {
  const { code, stdout } = await crosswave(['graph', '--cluster', 'pilot-gke', '--format', 'json']);
  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ clusters: [{ name: 'pilot-gke' }], apis: [{ kind: 'IamRole' }] });
});

test("takes the format from the file's ending", async () => {
  const out = join(tempFolder(), 'new/platform.html');
  expect(await crosswave(['graph', '--out', out])).toMatchObject({
    code: 0,
    stdout: `Drew 2 clusters and 2 APIs in ${out}.\n`,
  });
  expect(readFileSync(out, 'utf8')).toMatch(/^<!doctype html>/);
});

test.each([
  { given: 'nothing to draw', args: [], says: 'no Application, XRD or Composition' },
  { given: 'an ending that is no format', args: ['--out', 'a.png'], says: '"a.png" names no format' },
])('exits 2 on $given', async ({ args, says }) => {
  const cwd = tempFolder({ 'a.yaml': 'apiVersion: v1\nkind: Namespace\nmetadata: {name: a}\n' });
  expect(await crosswave(['graph', ...args], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(says),
  });
});
