// The package as a user gets it, with npm and its configured registry.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { homedir, tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { readFiles, ROOT, writeFiles } from '../support/files';

const ACTIONLINT = join(process.env.CROSSWAVE_TOOLS ?? join(homedir(), '.cache/crosswave-tools'), 'actionlint/bin');
const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'crosswave-package-')));
/** Process groups. After a time-out npm would go on without the test. */
const running = new Set<number>();
afterAll(() => {
  for (const group of running) process.kill(-group);
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
});

// Nothing of this checkout, or of the run that started the test, may be found by accident.
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(VITEST|PROJEN|NODE_ENV|NODE_PATH)/.test(name)),
  ),
  PATH: [ACTIONLINT, ...process.env.PATH!.split(delimiter).filter((path) => !path.includes('node_modules'))].join(
    delimiter,
  ),
  CI: 'true',
  NO_COLOR: '1',
  npm_config_audit: 'false',
  npm_config_fund: 'false',
  npm_config_update_notifier: 'false',
  npm_config_prefer_offline: 'true',
  npm_config_yes: 'false', // npx must not fetch what is not installed
};

async function run(cwd: string, command: string, expectedCode = 0) {
  const child = spawn('bash', ['-o', 'pipefail', '-c', command], {
    cwd,
    env,
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: true,
  });
  running.add(child.pid!);
  child.on('exit', () => running.delete(child.pid!));
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  expect(code, `${command}\n${stdout}${stderr}`).toBe(expectedCode);
  return stdout + stderr;
}

function emptyFolder(name: string) {
  mkdirSync(join(scratch, name));
  return join(scratch, name);
}

const COMMIT = 'git add . && git -c user.name=test -c user.email=test@example.com commit --quiet --message change';

/** The project's own programs, without the time that npx takes to start. */
const BIN = 'node_modules/.bin';

function changePlatform(project: string, from: string, to: string) {
  const code = readFileSync(join(project, 'apps/platform.ts'), 'utf8');
  writeFiles(project, { 'apps/platform.ts': code.replace(from, to) });
}

/** Runs each of the workflow's commands. Then it takes the claim's access away, which the plan must notice. */
async function expectWorkingProject(project: string) {
  expect(await run(project, 'npx projen synth')).toContain('is up to date');
  expect(await run(project, `${BIN}/crosswave check`)).toContain('0 errors, 0 warnings');
  expect(await run(project, `${BIN}/projen test`)).toMatch(/Tests +4 passed/);
  await run(project, COMMIT);

  changePlatform(project, "access: ['write-metrics']", 'access: []');
  await run(project, `${BIN}/crosswave synth && ${COMMIT}`);

  const plan = /run: (npx projen plan.*)/.exec(
    readFileSync(join(project, '.github/workflows/platform.yml'), 'utf8'),
  )![1];
  await run(project, `GITHUB_STEP_SUMMARY=../summary.md; ${plan}`, 1);
  expect(readFileSync(join(project, 'plan.md'), 'utf8')).toMatch(/^<!-- crosswave plan -->[^]*destroy/i);
  await run(project, 'git reset --quiet --hard HEAD^');
}

// The two ways to install run side by side. The tests of the first share one project, so they take turns.
describe.concurrent('from npm pack', () => {
  const host = emptyFolder('host');
  const project = join(scratch, 'packed');

  beforeAll(async () => {
    await run(ROOT, `npm pack --pack-destination '${scratch}'`);
    await run(host, 'npm install ../crosswave-*.tgz && rm ../crosswave-*.tgz');
    await run(host, `${BIN}/crosswave init ../packed --yes`);
  });

  test.sequential('init needs no projen, and makes a project that works', async () => {
    expect(existsSync(join(host, 'node_modules/projen'))).toBe(false);
    await expectWorkingProject(project);
  });

  test.sequential('its snapshot and `synth --check` notice a change', async ({ onTestFinished }) => {
    onTestFinished(async () => void (await run(project, 'git checkout --quiet -- apps')));
    changePlatform(project, "'canary'", "'other'");

    expect(await run(project, `${BIN}/vitest run -t 'matches its snapshot'`, 1)).toContain('mismatched');
    expect(await run(project, `${BIN}/projen synth --check`, 1)).toContain('is stale');
  });

  test.sequential('the workflow passes actionlint, and the lock file and the generated files are settled', async () => {
    await run(project, `'${ACTIONLINT}/actionlint' && npm ci --dry-run --ignore-scripts`);
    await run(project, `${BIN}/tsx .projenrc.ts && git diff --exit-code`);
  });

  test.sequential(
    'the linter passes the project, and catches each JavaScript test on a symbolic value',
    async ({ onTestFinished }) => {
      const misuses = [
        'if (xr.spec.big) size = 1;',
        'size = xr.spec.size ?? 1;',
        'size = xr.spec.big ? 1 : 2;',
        'size = xr.spec.size || 1;',
      ];
      const head = `import { CompositeApi, orElse, type Platform, schema as s } from 'crosswave';
      export function define(platform: Platform, use: (size: unknown) => void) {
        const spec = { big: s.boolean({ default: false }), size: s.integer({ optional: true }) };
        new CompositeApi(platform, 'a', { group: 'a.io', kind: 'A', version: 'v1', spec }).compose('any', (_scope, xr) => {
          let size: unknown = orElse(xr.spec.size, 1);`;
      writeFiles(project, {
        'apps/misuse.ts': [head, ...misuses.map((line) => `use(size); ${line}`), 'use(size); }); }'].join('\n'),
      });
      onTestFinished(() => rmSync(join(project, 'apps/misuse.ts')));

      const report = await run(project, `${BIN}/projen lint`, 1);

      const problems = [...report.matchAll(/^ +(\d+):\d+ +(?:error|warning) .* (\S+)$/gm)].map(
        ([, line, rule]) => `${line} ${rule}`,
      );
      expect(problems, report).toEqual(
        [6, 7, 8, 9].map((line) => `${line} @typescript-eslint/no-unnecessary-condition`),
      );
    },
  );

  test.sequential(
    'every entry point has the same names, and sound declarations, in CommonJS and in an ES module',
    async () => {
      const { exports } = JSON.parse(readFileSync(join(project, 'node_modules/crosswave/package.json'), 'utf8'));
      const entries = Object.keys(exports)
        .filter((path) => path !== './package.json')
        .map((path) => `crosswave${path.slice(1)}`);
      const source = entries.map((entry, index) => `export * as entry${index} from '${entry}';`).join('\n');
      writeFiles(project, {
        'entries/all.cts': source,
        'entries/all.mts': source,
        'entries/tsconfig.json': JSON.stringify({
          compilerOptions: {
            strict: true,
            skipDefaultLibCheck: true,
            noEmit: true,
            module: 'node16',
            lib: ['es2023'],
            types: ['node'],
          },
        }),
        'entries/names.cjs': `for (const entry of ${JSON.stringify(entries)}) import(entry).then((imported) => {
        for (const name of Object.keys(require(entry))) require('node:assert').equal(imported[name], require(entry)[name], name);
      });`,
      });

      await run(project, `${BIN}/tsc --project entries && node entries/names.cjs`);
    },
  );

  test.sequential(
    "an ES module with top-level await and cdk8s's own constructs writes what CommonJS does",
    async () => {
      const app = (tail: string) => `import { ApiObject } from 'cdk8s';
      import { ConfigMap } from 'cdk8s-plus-28';
      import { LocalCluster, Platform, Tenant } from 'crosswave';
      const platform: Platform = new Platform({ name: 'acme', repoUrl: 'https://git.example.com/acme.git' });
      const team = new Tenant(new LocalCluster(platform, 'local', { environment: 'dev' }), 'team', { synthetic: true });
      new ConfigMap(team, 'plus', { data: { a: 'b' } });
      new ApiObject(team, 'plain', { apiVersion: 'v1', kind: 'ConfigMap', data: { c: 'd' } });
      ${tail}`;
      writeFiles(host, {
        'cjs/apps/main.ts': app('platform.synth();'),
        'esm/apps/main.ts': app('await Promise.resolve(); platform.synth();'),
        'esm/apps/bad.ts': app("new ApiObject(team, 'plain', { apiVersion: 'v1', kind: 'ConfigMap' });"),
        'esm/package.json': '{ "type": "module" }',
      });

      for (const format of ['cjs', 'esm']) await run(join(host, format), `../${BIN}/crosswave synth`);

      const output = readFiles(join(host, 'esm/dist'));
      expect(output).toEqual(readFiles(join(host, 'cjs/dist')));
      expect(Object.keys(output).filter((path) => path.includes('tenants/team/configmap_'))).toHaveLength(2);
      expect(await run(join(host, 'esm'), `../${BIN}/crosswave synth --app apps/bad.ts`, 2)).toMatch(
        /^error: apps\/bad\.ts:8: There is already a Construct/,
      );
    },
  );
});

/** Serves the repositories in the scratch folder, as a Git host would. */
function gitServer() {
  return createServer((socket) => {
    const daemon = spawn('git', ['daemon', '--inetd', '--export-all', `--base-path=${scratch}`]);
    socket.on('error', () => daemon.kill());
    daemon.stdin.on('error', () => socket.destroy());
    socket.pipe(daemon.stdin);
    daemon.stdout.pipe(socket);
  }).listen(0, '127.0.0.1');
}

test.concurrent('from a Git URL, init makes a project that depends on that commit', async ({ onTestFinished }) => {
  const server = gitServer();
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const url = `git://127.0.0.1:${(server.address() as AddressInfo).port}/crosswave.git`;
  const commit = await run(
    scratch,
    `git clone --quiet --bare '${ROOT}' crosswave.git && git -C crosswave.git rev-parse HEAD`,
  );
  const project = emptyFolder('cloned');
  await run(project, `npm install --prefix . '${url}'`);

  await run(project, `${BIN}/crosswave init --yes --cloud gcp`);

  const { dependencies } = JSON.parse(readFileSync(join(project, 'package.json'), 'utf8'));
  expect(dependencies.crosswave).toBe(`${url}#${commit.trim()}`);
  await expectWorkingProject(project);
  await run(project, 'npm ci --dry-run --ignore-scripts');
});
