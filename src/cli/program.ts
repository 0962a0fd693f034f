import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Command, CommanderError } from 'commander';
import { messageOf } from '../base/errors';
import type { DefineCommand } from './command';

function createProgram(): Command {
  const program = new Command('crosswave')
    .description('Write a Crossplane v2 platform in TypeScript and get a GitOps repository for Argo CD.')
    .option('--debug', 'print stack traces')
    .showHelpAfterError('(add --help for usage)')
    .exitOverride();
  const commands = join(__dirname, 'commands');
  for (const name of readdirSync(commands).sort()) {
    if (!readdirSync(join(commands, name)).some((file) => file.startsWith('define.'))) continue;
    (require(`./commands/${name}/define`) as { define: DefineCommand }).define(program);
  }
  return program;
}

export async function runProgram(args: readonly string[]): Promise<void> {
  const program = createProgram();
  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : 2;
      return;
    }
    console.error(program.opts().debug ? error : `error: ${messageOf(error)}`);
    process.exitCode = 2;
  }
}
