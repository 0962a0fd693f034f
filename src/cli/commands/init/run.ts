import { once } from 'node:events';
import { relative } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { InputError } from '../../../base/errors';
import type { Ask } from '../../../project/init/answers';
import { FINISH, init, type InitResult } from '../../../project/init/init';
import { PLATFORM_FILE } from '../../../project/init/starter-files';
import type { ExitCode } from '../../command';
import { printJson } from '../../print';

export interface Flags {
  readonly yes?: boolean;
  readonly install: boolean;
  readonly format: 'text' | 'json';
}

const askOnTerminal: Ask = async ({ prompt, fallback, complaint }) => {
  if (complaint) console.error(complaint);
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = once(terminal, 'close').then(() => undefined);
  const reply = await Promise.race([terminal.question(`${prompt} [${fallback}]: `).catch(() => undefined), closed]);
  terminal.close();
  if (reply !== undefined) return reply;
  console.error();
  throw new InputError('Stopped before the last question. Nothing was written.');
};

function printNextSteps({ folder, installed, placeholders, repoPath }: InitResult): void {
  const where = relative(process.cwd(), folder);
  const steps = [
    where && `Go to ${where}.`,
    !installed && `Run: ${FINISH}`,
    placeholders.length > 0 && `Replace the placeholders in ${PLATFORM_FILE}: ${placeholders.join(', ')}.`,
    'After each change, run: npx projen synth && npx projen test --update',
    repoPath && "GitHub reads workflows only at a repository's root: copy .github/workflows/platform.yml and adapt it.",
    'Commit everything, dist/ included.',
  ].filter(Boolean);
  console.log(`Wrote a platform in ${folder}. Next:\n${steps.map((step, at) => `  ${at + 1}. ${step}`).join('\n')}`);
}

export async function run(folder: string, { yes, install, format, ...flags }: Flags): Promise<ExitCode> {
  const result = await init({
    folder,
    flags,
    install,
    usePlaceholders: yes,
    ask: process.stdin.isTTY && process.stderr.isTTY ? askOnTerminal : undefined,
    onStep: process.stderr.isTTY ? (label) => console.error(`${label}…`) : undefined,
  });
  (format === 'json' ? printJson : printNextSteps)(result);
  return 0;
}
