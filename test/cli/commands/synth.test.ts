import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { crosswave } from '../../support/cli';
import { tempFolder } from '../../support/files';

const ESM = { 'package.json': '{ "type": "module" }' };

const BUILD = `const { LocalCluster, Platform } = require('crosswave');
const platform = new Platform({ name: 'acme', repoUrl: 'https://git.example.com/acme.git' });
new LocalCluster(platform, 'local', { environment: 'dev' });
`;

async function synth(files: Record<string, string>, ...flags: string[]) {
  const cwd = tempFolder(files);
  return { ...(await crosswave(['synth', ...flags], { cwd })), wrote: existsSync(join(cwd, 'dist')) };
}

describe.each([
  { format: 'CommonJS', project: {} },
  { format: 'an ES module', project: ESM },
])('in $format', ({ project }) => {
  test.each([
    {
      given: 'a throw after an await, below lines that compile to nothing',
      code: "interface A {\n  a: string;\n}\nvoid (async () => {\n  await null;\n  throw new Error('no luck');\n})();",
      error: 'apps/part.ts:6: no luck',
    },
    {
      given: 'a syntax error',
      code: '// one\r\n\r\nconst a = ;\r\n',
      error: 'apps/part.ts:3: Syntax error: Unexpected ";"',
    },
    {
      given: 'a missing file',
      code: "// import './gone';\nimport {\n  a,\n} from './gone';\nconsole.log(a);",
      error: 'apps/part.ts:4: Cannot find the module "./gone". Correct the path.',
    },
    {
      given: 'a missing package',
      code: "\nimport '@acme/gone/deep';",
      error: 'apps/part.ts:2: Cannot find the module "@acme/gone/deep". Correct the name, or add the package',
    },
  ])("$given is shown at the user's line", async ({ code, error }) => {
    const result = await synth({ ...project, 'apps/main.ts': "import './part';", 'apps/part.ts': code });

    expect(result.stderr).toContain(`error: ${error}`);
    expect(result.stderr).not.toMatch(/^\s+at /m);
    expect(result.code).toBe(2);
  });
});

test.each([
  {
    given: 'top-level await in CommonJS',
    code: '\nawait 1;',
    error: 'apps/main.ts:2: Top-level await needs an ES module',
  },
  {
    given: 'an await that never ends',
    project: ESM,
    code: 'await new Promise(() => {});',
    error: 'nothing is left to settle',
  },
  {
    given: 'a name that is not exported',
    project: ESM,
    code: "type A = 1;\n\nimport { nope } from 'node:fs';\nnope();",
    error: 'apps/main.ts:3: ',
  },
  {
    given: 'a kind that is not built in',
    project: { 'node_modules/crosswave/package.json': '{ "exports": {} }' },
    code: "\nimport 'crosswave/aws/sqs';",
    error: 'apps/main.ts:2: There is no module "crosswave/aws/sqs"',
  },
  { given: 'an exit that would pass for success', code: 'process.exit(0);', error: 'ended the process' },
])('$given is an error', async ({ project, code, error }) => {
  const result = await synth({ ...project, 'apps/main.ts': code }, '--check');

  expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining(error) });
});

test('waits for an app that synthesizes later', async () => {
  const result = await synth({ 'apps/main.ts': `${BUILD}setTimeout(() => platform.synth(), 50);` });

  expect(result).toMatchObject({ code: 0, wrote: true, stdout: expect.stringContaining('Wrote dist (1 cluster)') });
});

test('names both copies of cdk8s, and writes nothing', async () => {
  const { code, stderr, wrote } = await synth({
    'apps/main.ts': `${BUILD}require('charts');\nplatform.synth();`,
    'node_modules/charts/index.js': "require('cdk8s');",
    'node_modules/charts/node_modules/cdk8s/package.json': '{ "version": "2.1.0", "main": "lib/index.js" }',
    'node_modules/charts/node_modules/cdk8s/lib/index.js': '',
  });

  expect(stderr).toMatch(/2 copies of cdk8s.*\n {2}2\.\d+\.\d+ in .*\n {2}2\.1\.0 in .*charts.node_modules.cdk8s\n/);
  expect({ code, wrote }).toEqual({ code: 2, wrote: false });
});
