import { spawnSync } from 'node:child_process';

/** CPU seconds, user and system, that `work` takes in this process. */
export function cpuSeconds(work: () => unknown) {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

/** CPU seconds and peak memory of a command, from GNU time. */
export function measureCommand(command: string[], options: { cwd?: string; input?: string } = {}) {
  const { status, stderr, error } = spawnSync('/usr/bin/time', ['--format', '%U %S %M', ...command], {
    ...options,
    encoding: 'utf8',
    stdio: ['pipe', 'ignore', 'pipe'],
  });
  if (status !== 0) throw error ?? new Error(`${command.join(' ')} failed:\n${stderr}`);
  const [user, system, kilobytes] = stderr.trim().split('\n').at(-1)!.split(' ').map(Number);
  return { seconds: user + system, megabytes: kilobytes / 1024 };
}

export function median(runs: number, measure: () => number) {
  return Array.from({ length: runs }, measure).sort((a, b) => a - b)[Math.floor(runs / 2)];
}

export function reportRatio(what: string, ours: number, theirs: number, target: number) {
  const ratio = ours / theirs;
  const verdict = `target ${target.toFixed(2)}: ${ratio <= target ? 'met' : 'MISSED'}`;
  console.log(`${what}: ${ours.toFixed(2)} s / ${theirs.toFixed(2)} s = ${ratio.toFixed(2)} (${verdict})`);
}
