import { createInterface } from 'node:readline/promises';
import { teardown, type TeardownEvent, type TeardownResult } from '../../../analysis/live/teardown';
import { InputError } from '../../../base/errors';
import type { ExitCode } from '../../command';
import { withInterrupts } from '../../interrupts';
import { type LiveFlags, liveOptionsOf } from '../../live-options';
import { printJson, showWaiting } from '../../print';
import { outcomeText, planText, stepTitle } from './text';

export interface Options extends LiveFlags {
  readonly cluster: string;
  readonly tenant?: string;
  readonly api?: string;
  readonly execute?: boolean;
  readonly confirm?: string;
  readonly timeout?: number;
  readonly format: 'text' | 'json';
}

async function ask(cluster: string, signal: AbortSignal): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  // Ctrl-C and Ctrl-D close the terminal's reader, and send no signal.
  const closed = new AbortController();
  terminal.on('close', () => closed.abort());
  try {
    const options = { signal: AbortSignal.any([signal, closed.signal]) };
    return (await terminal.question(`Type the cluster's name, ${cluster}, to go on: `, options)).trim();
  } catch {
    throw new InputError('No name was typed. Nothing was changed.');
  } finally {
    terminal.close();
  }
}

export async function run(flags: Options): Promise<ExitCode> {
  const { cluster, tenant, api, execute, confirm, timeout: waitSeconds, format } = flags;
  if (confirm !== undefined && !execute) throw new InputError('--confirm does nothing without --execute. Give both.');
  if (execute && confirm === undefined && !process.stdin.isTTY) {
    throw new InputError("There is no terminal to ask on. Give the cluster's name again with --confirm.");
  }
  const say = format === 'text' ? console.log : console.error;
  let isShown = false;
  const onEvent = (event: TeardownEvent): void => {
    showWaiting(event.type === 'waiting' ? event.message : '');
    if (event.type === 'step') say(`done  ${stepTitle(event.step)}`);
  };
  const result = await withInterrupts('Stopping.', (signal) => {
    const agree = (plan: TeardownResult): string | Promise<string> => {
      say(`${planText(plan)}\n`);
      isShown = true;
      return confirm ?? ask(cluster, signal);
    };
    const options = { ...liveOptionsOf(flags), cluster, tenant, api, waitSeconds, signal, onEvent };
    return teardown({ ...options, confirm: execute ? agree : undefined });
  });
  showWaiting('');
  if (format === 'json') printJson(result);
  else console.log(`${isShown ? '' : `${planText(result)}\n`}\n${outcomeText(result, flags)}`);
  if (result.findings.some(({ rule }) => rule === 'teardown/interrupted')) return 2;
  return result.findings.length > 0 ? 1 : 0;
}
