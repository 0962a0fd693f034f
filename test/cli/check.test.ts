import { expect, test } from 'vitest';
import { toYamlStream } from '../../src/base/manifest/write-yaml';
import { bucket, config } from '../analysis/check/platform';
import { crosswave } from '../support/cli';
import { tempFolder } from '../support/files';

test('reads standard input, prints text, and exits 1 on an error', async () => {
  const input = toYamlStream([config(), bucket({ forProvider: { tagz: {} } })]);
  const { code, stdout } = await crosswave(['check', '-'], { input });

  expect(code).toBe(1);
  expect(stdout).toMatch(
    /^error\[schema\/unknown-field\] <stdin>:\d+\n[^]*Checked 2 objects: 1 error, 0 warnings\.\n$/,
  );
});

test("checks synth's output by default, with rules from TypeScript, and exits 0 on warnings", async () => {
  const cwd = tempFolder({
    'dist/a/.crosswave.json': '{}',
    'dist/a/config.yaml': toYamlStream([config()]),
    'broken.yaml': 'kind: [',
    'rules.ts': `const id: string = 'acme/seen';
      export const rules = [{ id, severity: 'warning', why: 'Why.', fix: 'Fix.', checkObject: () => [{ message: 'Seen.' }] }];`,
  });
  const { code, stdout } = await crosswave(['check', '--rules', 'rules.ts', '--format', 'json'], { cwd });

  expect(code).toBe(0);
  expect(JSON.parse(stdout).findings).toMatchObject([{ rule: 'acme/seen', file: 'dist/a/config.yaml' }]);
});

test('explains a rule, and exits 2 for one that does not exist', async () => {
  const [known, unknown] = await Promise.all(
    ['package/no-registry', 'no-registry'].map((id) => crosswave(['check', '--explain', id])),
  );

  expect(known).toMatchObject({ code: 0, stdout: expect.stringMatching(/why: .*no default registry.*\n {2}fix: /) });
  expect(unknown).toMatchObject({ code: 2, stderr: expect.stringContaining('Did you mean package/no-registry?') });
});
