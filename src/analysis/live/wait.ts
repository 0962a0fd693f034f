import { setTimeout as sleep } from 'node:timers/promises';

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 2000;

/** The cluster answered, and what it shows is not what was wanted. */
export class Unmet extends Error {}

export interface Patience {
  readonly seconds: number;
  readonly signal?: AbortSignal;
  /** Hears what is still awaited, whenever that changes. */
  readonly onWait?: (awaited: string) => void;
}

/**
 * Asks until nothing is awaited any more.
 *
 * @throws Unmet when the time is up, with the last answer.
 */
export async function waitUntil(awaited: () => Promise<string | undefined>, patience: Patience): Promise<void> {
  const { seconds, signal, onWait } = patience;
  const deadline = Date.now() + seconds * 1000;
  let last: string | undefined;
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    signal?.throwIfAborted();
    const answer = await awaited();
    if (answer === undefined) return;
    if (Date.now() >= deadline) throw new Unmet(`After ${seconds} s, still waiting for ${answer}`);
    if (answer !== last) onWait?.(answer);
    last = answer;
    await sleep(pause, undefined, { signal });
  }
}
