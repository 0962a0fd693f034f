import { spawnSync } from 'node:child_process';

/** CPU seconds, user and system, that `work` takes in this process. */
export function cpuSeconds(work: () => unknown) {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

/** GNU time knows the peak memory. It rounds to a fifth of Node's start-up, so the seconds are from bash's `time`. */
const TIMED = 'TIMEFORMAT="%3U %3S"; time /usr/bin/time --format %M "$@"';

// Reading extra certificates doubles Node's start, which would flatter every ratio.
const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined, NODE_OPTIONS: undefined };

/** CPU seconds, of all its threads and children, and peak memory of a command. */
export function measureCommand(command: string[], options: { cwd?: string; input?: string } = {}) {
  const { status, stdout, stderr, error } = spawnSync('bash', ['-c', TIMED, 'bash', ...command], {
    ...options,
    env,
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  if (status !== 0) throw error ?? new Error(`${command.join(' ')} failed:\n${stdout}${stderr}`);
  const [kilobytes, user, system] = stderr.trim().split(/\s/).slice(-3).map(Number);
  return { seconds: user + system, megabytes: kilobytes / 1024, stdout };
}

const middleOf = (values: number[]) => values.sort((a, b) => a - b)[Math.floor(values.length / 2)];

export function median(runs: number, measure: () => number) {
  return middleOf(Array.from({ length: runs }, measure));
}

/** The medians of two measurements that take turns, so that a busy spell of the machine slows both. */
export function medianPair(runs: number, ours: (run: number) => number, theirs: (run: number) => number) {
  const pairs = Array.from({ length: runs }, (_, run) => [ours(run), theirs(run)]);
  return [middleOf(pairs.map(([first]) => first)), middleOf(pairs.map(([, second]) => second))] as const;
}

/** As `medianPair`, for any number of commands, and with the highest memory of each. */
export function medianCosts(runs: number, commands: ((run: number) => { seconds: number; megabytes: number })[]) {
  const rounds = Array.from({ length: runs }, (_, run) => commands.map((command) => command(run)));
  return commands.map((_, index) => ({
    seconds: middleOf(rounds.map((round) => round[index].seconds)),
    megabytes: Math.max(...rounds.map((round) => round[index].megabytes)),
  }));
}

export function reportRatio(what: string, ours: number, theirs: number, target: number) {
  const ratio = ours / theirs;
  const verdict = `target ${target.toFixed(2)}: ${ratio <= target ? 'met' : 'MISSED'}`;
  console.log(`${what}: ${ours.toFixed(3)} s / ${theirs.toFixed(3)} s = ${ratio.toFixed(2)} (${verdict})`);
}
