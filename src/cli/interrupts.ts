const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/** Runs work that ends in order: Ctrl-C aborts `first`, and another Ctrl-C aborts `second`. */
export async function withInterrupts<T>(
  notice: string,
  work: (first: AbortSignal, second: AbortSignal) => Promise<T>,
): Promise<T> {
  const [first, second] = [new AbortController(), new AbortController()];
  const interrupt = (): void => {
    if (!first.signal.aborted) console.error(`\n${notice}`);
    (first.signal.aborted ? second : first).abort();
  };
  for (const signal of SIGNALS) process.on(signal, interrupt);
  try {
    return await work(first.signal, second.signal);
  } finally {
    for (const signal of SIGNALS) process.off(signal, interrupt);
  }
}
