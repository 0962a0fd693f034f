import { Command, CommanderError } from 'commander';
import { messageOf } from '../base/errors';
import { defineStatus, defineTeardown, defineVerify } from './usage/live';
import { defineAudit, defineCheck, defineGraph, definePlan, defineRender } from './usage/manifests';
import { defineImport, defineInit, defineMigrate, defineSynth } from './usage/project';

const COMMANDS = [
  ...[defineInit, defineSynth, defineCheck, defineRender, definePlan, defineAudit, defineGraph],
  ...[defineStatus, defineVerify, defineTeardown, defineMigrate, defineImport],
];

export function createProgram(): Command {
  const program = new Command('crosswave')
    .description('Write a Crossplane v2 platform in TypeScript and get a GitOps repository for Argo CD.')
    .option('--debug', 'print stack traces')
    .showHelpAfterError('(add --help for usage)')
    .exitOverride();
  for (const define of COMMANDS) define(program);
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
