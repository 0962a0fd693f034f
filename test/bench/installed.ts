import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { measureCommand } from './measure';

export const ROOT = join(__dirname, '../..');

/** Runs `work` with a user's project, in which the built package is installed, and a way to measure its command. */
export function withProject(
  work: (project: string, crosswave: (...args: string[]) => ReturnType<typeof measureCommand>) => void,
) {
  const scratch = mkdtempSync(join(tmpdir(), 'crosswave-bench-'));
  try {
    const project = join(scratch, 'project');
    const installed = join(project, 'node_modules/crosswave');
    mkdirSync(installed, { recursive: true });
    symlinkSync(join(ROOT, 'node_modules'), join(scratch, 'node_modules'));
    for (const entry of ['package.json', 'lib']) cpSync(join(ROOT, entry), join(installed, entry), { recursive: true });
    const cli = [process.execPath, join(installed, 'lib/src/cli/main.js')];
    work(project, (...args) => measureCommand([...cli, ...args], { cwd: project }));
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
