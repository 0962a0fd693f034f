import { type Command, InvalidArgumentError } from 'commander';
import type { LiveOptions } from '../analysis/live/options';

export interface LiveFlags {
  readonly context?: string;
  readonly hubContext?: string;
  readonly kubeconfig?: string;
  readonly dist?: string;
  readonly requestTimeout?: number;
}

const SECONDS: Readonly<Record<string, number>> = { '': 1, s: 1, m: 60, h: 3600 };

/** `90`, `90s`, `5m` or `1h`, in seconds. */
export function duration(text: string): number {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?)([smh]?)$/.exec(text) ?? [];
  const seconds = Number(amount) * (SECONDS[unit] ?? 0);
  if (seconds > 0) return seconds;
  throw new InvalidArgumentError('Write a time such as 30s, 5m or 1h.');
}

/** The flags of every command that works on a live cluster, named as kubectl's. */
export function withLiveFlags(command: Command): Command {
  return command
    .option('--context <name>', 'the context of your kubeconfig (default: the current one)')
    .option('--hub-context <name>', "the context of the Argo CD hub that holds the cluster's Applications")
    .option('--kubeconfig <file>', 'instead of the files in KUBECONFIG')
    .option('--request-timeout <time>', 'how long the API server may stay silent (default: 10s)', duration)
    .option('--dist <dir>', 'what synth wrote (default: dist)');
}

export function liveOptionsOf({ context, hubContext, kubeconfig, dist, requestTimeout }: LiveFlags): LiveOptions {
  return { context, hubContext, kubeconfig, dist, timeoutSeconds: requestTimeout };
}
