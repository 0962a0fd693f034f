import { spawnSync } from 'node:child_process';
import { delimiter, join } from 'node:path';
import { InputError } from '../../base/errors';

const LINES_SHOWN = 30;

/** Runs a command of ours, never one with the user's text in it. The folder's own programs come first. */
export function runProgram(folder: string, command: string, env: Readonly<Record<string, string>> = {}): void {
  const PATH = [join(folder, 'node_modules', '.bin'), process.env.PATH].join(delimiter);
  // Through a shell, because npm is a script on Windows.
  const { status, stdout, stderr, error } = spawnSync(command, {
    cwd: folder,
    shell: true,
    env: { ...process.env, PATH, ...env },
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  if (status === 0) return;
  const output = error?.message ?? `${stdout}${stderr}`.trim().split('\n').slice(-LINES_SHOWN).join('\n');
  throw new InputError(`"${command}" failed:\n${output}`);
}

/** Undefined outside a repository, and where Git is not installed. */
export function askGit(folder: string, ...args: string[]): string | undefined {
  const { status, stdout } = spawnSync('git', args, { cwd: folder, encoding: 'utf8' });
  return status === 0 ? stdout.replace(/\n$/, '') : undefined;
}
