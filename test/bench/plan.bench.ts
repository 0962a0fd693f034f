import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { clusterName, createPilots } from './fleet';
import { measureCommand, medianCosts, reportRatio } from './measure';
import { stockCdk8s } from './peers';

const CLUSTERS = 1_000;
const RUNS = 3;
const FOLDER = ['--base', 'base'];
const CHANGED = clusterName(0);

const cwd = mkdtempSync(join(tmpdir(), 'crosswave-bench-'));
const git = (...args: string[]) =>
  execFileSync('git', ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.com', '-c', 'gc.auto=0', ...args], {
    cwd,
  });
const plan = (...args: string[]) => [process.execPath, join(__dirname, '../../lib/src/cli/main.js'), 'plan', ...args];

try {
  const outdir = join(cwd, 'dist');
  createPilots(CLUSTERS).synth({ outdir });
  git('init', '--quiet', '--initial-branch=main');
  git('add', 'dist');
  git('commit', '--quiet', '--message', 'Base');
  cpSync(outdir, join(cwd, 'base'), { recursive: true });
  createPilots(1, ['smoke', 'second']).synth({ outdir, clusters: [CHANGED] });

  const stock = stockCdk8s(outdir, join(cwd, 'objects.json'));
  console.log(`${CLUSTERS} clusters, ${stock.objects} objects. One cluster gains a claim.`);
  for (const args of [[], FOLDER]) {
    const [program, ...rest] = plan(...args, '--format', 'json');
    const { changes } = JSON.parse(spawnSync(program!, rest, { cwd, encoding: 'utf8' }).stdout);
    if (changes.length === 0 || changes.some((change: any) => change.cluster !== CHANGED))
      throw new Error('The plan is wrong.');
  }
  const [ofRef, ofFolder, peer] = medianCosts(RUNS, [
    () => measureCommand(plan(), { cwd }),
    () => measureCommand(plan(...FOLDER), { cwd }),
    (run) => stock.measure('app-per-cluster', join(cwd, `stock-${run}`)),
  ]);
  reportRatio('Plan against the default branch / stock cdk8s writing the fleet', ofRef.seconds, peer.seconds, 0.1);
  reportRatio('Plan against a folder / stock cdk8s writing the fleet', ofFolder.seconds, peer.seconds, 0.1);
  console.log(`Peak memory: ${ofRef.megabytes.toFixed(0)} MB`);
} finally {
  rmSync(cwd, { recursive: true, force: true });
}
