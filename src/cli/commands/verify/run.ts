import { verify, type VerifyEvent } from '../../../analysis/live/verify';
import { printable } from '../../../base/text';
import type { ExitCode } from '../../command';
import { withInterrupts } from '../../interrupts';
import { type LiveFlags, liveOptionsOf } from '../../live-options';
import { printJson, showWaiting } from '../../print';
import { asJUnit } from './junit';
import { stepText, summaryText } from './text';

export interface Options extends LiveFlags {
  readonly cluster: string;
  readonly claim?: string;
  readonly offline?: boolean;
  readonly assume?: boolean;
  readonly assumeImage?: string;
  readonly drift?: boolean;
  readonly timeout?: number;
  readonly format: 'text' | 'json' | 'junit';
}

export async function run(flags: Options): Promise<ExitCode> {
  const { cluster, claim, offline, assume, assumeImage, drift, timeout: waitSeconds, format } = flags;
  const onEvent = (event: VerifyEvent): void => {
    showWaiting(event.type === 'waiting' ? event.message : '');
    if (event.type === 'delete-in-cloud') console.error(printable(event.message));
    if (event.type === 'step' && format === 'text') console.log(stepText(event.step));
  };
  const options = {
    ...liveOptionsOf(flags),
    cluster,
    claim,
    offline,
    assume,
    assumeImage,
    drift,
    waitSeconds,
    onEvent,
  };
  const result = await withInterrupts('Cleaning up. Press Ctrl-C again to stop at once.', (signal, abandon) =>
    verify({ ...options, signal, abandon }),
  );
  showWaiting('');
  if (format === 'json') printJson(result);
  else console.log(format === 'junit' ? asJUnit(result) : `\n${summaryText(result)}`);
  return result.interrupted ? 2 : result.passed ? 0 : 1;
}
