import { Command, CommanderError } from 'commander';
import { messageOf } from '../base/errors';
import { define as audit } from './commands/audit/define';
import { define as check } from './commands/check/define';
import { define as graph } from './commands/graph/define';
import { define as importTypes } from './commands/import/define';
import { define as init } from './commands/init/define';
import { define as migrate } from './commands/migrate/define';
import { define as plan } from './commands/plan/define';
import { define as render } from './commands/render/define';
import { define as status } from './commands/status/define';
import { define as synth } from './commands/synth/define';
import { define as teardown } from './commands/teardown/define';
import { define as verify } from './commands/verify/define';

export function createProgram(): Command {
  const program = new Command('crosswave')
    .description('Write a Crossplane v2 platform in TypeScript and get a GitOps repository for Argo CD.')
    .option('--debug', 'print stack traces')
    .showHelpAfterError('(add --help for usage)')
    .exitOverride();
  for (const define of [init, synth, check, render, plan, audit, graph, status, verify, teardown, migrate, importTypes])
    define(program);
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
