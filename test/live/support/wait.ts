import { setTimeout as sleep } from 'node:timers/promises';

export interface WaitOptions {
  /** In seconds; generous, because it costs nothing unless the test fails. */
  readonly timeout?: number;
  /** Describes the state of things for the failure message. */
  readonly explain?: () => string | Promise<string>;
}

/** Repeats `probe` until it returns something truthy, and returns that. A probe that throws is tried again. */
export async function waitFor<T>(
  what: string,
  probe: () => T | Promise<T>,
  { timeout = 120, explain }: WaitOptions = {},
): Promise<Exclude<T, false | undefined | null>> {
  const deadline = Date.now() + timeout * 1000;
  // A long wait asks seldom, so as not to take the CPU from what it waits for.
  for (let pause = 25; ; pause = Math.min(pause * 1.3, 1000)) {
    let last: string;
    try {
      const result = await probe();
      if (result) return result as Exclude<T, false | undefined | null>;
      last = `The last answer was ${String(result)}.`;
    } catch (error) {
      last = `The last try failed: ${(error as Error).message}`;
    }
    if (Date.now() > deadline) {
      throw new Error(`Waited ${timeout} s for ${what}. ${last}\n${(await explain?.()) ?? ''}`.trim());
    }
    await sleep(pause);
  }
}
