import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ROOT, tempFolder, writeFiles } from '../../support/files';

/** Returns a function that waits for the next run to end, and gives what it printed. */
function startWatching(cwd: string) {
  const main = ['--require', join(ROOT, 'node_modules/tsx/dist/cjs/index.cjs'), join(ROOT, 'src/cli/main.ts')];
  const env = { ...process.env, TSX_TSCONFIG_PATH: join(ROOT, 'tsconfig.json') };
  const child = spawn(process.execPath, [...main, 'synth', '--watch'], { cwd, env });
  onTestFinished(() => void child.kill());
  let output = '';
  let runs = 0;
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  return async () => {
    const ended = () => output.split('Watching for changes').slice(0, -1);
    await vi.waitFor(() => expect(ended().length, output).toBeGreaterThan(runs), { timeout: 60_000 });
    return ended()[runs++];
  };
}

test('runs again for a data file or a module outside the project, outlives errors, and ignores its output', async () => {
  const root = tempFolder({
    'shared/name.ts': 'export const name = ;',
    'platform/cluster.txt': 'one',
    'platform/apps/main.ts': `import { name } from '../../shared/name';
      const { LocalCluster, Platform } = require('crosswave');
      const platform = new Platform({ name, repoUrl: 'https://git.example.com/acme.git', outdir: 'out' });
      new LocalCluster(platform, require('node:fs').readFileSync('cluster.txt', 'utf8'), { environment: 'dev' });
      platform.synth();`,
  });
  const nextRun = startWatching(join(root, 'platform'));
  expect(await nextRun()).toContain('name.ts:1: Syntax error');

  writeFiles(root, { 'shared/name.ts': "export const name = 'acme';" });
  expect(await nextRun()).toMatch(/name\.ts changed[^]*Wrote out/);

  writeFiles(root, { 'platform/cluster.txt': 'two' });
  expect(await nextRun()).toMatch(/cluster\.txt changed[^]*created, \d+ files removed/);
});

test('stops following a file that each run writes', async () => {
  const root = tempFolder({
    'package.json': '{ "type": "module" }',
    'apps/main.ts': "import { writeFileSync } from 'node:fs';\nwriteFileSync('stamp', String(Date.now()));",
  });
  const nextRun = startWatching(root);
  await nextRun();
  await nextRun();
  expect(await nextRun()).toContain('stamp changes on every run');

  writeFiles(root, { 'apps/main.ts': "throw new Error('saved');" });
  expect(await nextRun()).toMatch(/main\.ts changed[^]*apps\/main\.ts:1: saved/);
});
