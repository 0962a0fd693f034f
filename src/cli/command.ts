import { type Command, Option } from 'commander';

/** 0: all is well. 1: the command worked and the answer is no. 2: it could not work. */
export type ExitCode = 0 | 1 | 2;

/** Declares a command in usage/. Those modules are few and load nothing heavy, so that `--help` is quick. */
export type DefineCommand = (program: Command) => void;

/** An action that ends the process with the code that `run` returns. */
export function action<Args extends unknown[]>(
  run: (...args: Args) => ExitCode | Promise<ExitCode>,
): (...args: Args) => Promise<void> {
  return async (...args) => {
    process.exitCode = await run(...args);
  };
}

/** `--format`, with `text` as the default and `json` always on offer. */
export function formatOption(...more: string[]): Option {
  return new Option('--format <format>', 'how to print the result').choices(['text', 'json', ...more]).default('text');
}
