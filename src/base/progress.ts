/** Hears how far a long job has got. */
export type OnProgress = (done: number, total: number) => void;

/** The items, with a report after each. */
export function* withProgress<T>(items: readonly T[], onProgress: OnProgress | undefined): Iterable<T> {
  for (const [index, item] of items.entries()) {
    yield item;
    onProgress?.(index + 1, items.length);
  }
}
