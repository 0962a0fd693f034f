const RETRIED_STATUSES = new Set([429, 502, 503, 504]);
const MOST_RETRIES = 4;
const LONGEST_WAIT_MS = 60_000;
const FIRST_BACKOFF_MS = 500;

export const DEFAULT_TIMEOUT_SECONDS = 30;

/** `Retry-After` holds seconds or a date. */
export function retryAfterMs(header: string | null | undefined): number | undefined {
  if (!header) return undefined;
  const wait = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(wait) ? undefined : Math.max(wait, 0);
}

/** How long to wait before a request that was turned away is sent again. Undefined when it should not be. */
export function retryDelayMs(status: number, retries: number, askedMs: number | undefined): number | undefined {
  if (!RETRIED_STATUSES.has(status) || retries >= MOST_RETRIES) return undefined;
  const wait = askedMs ?? FIRST_BACKOFF_MS * 2 ** retries;
  return wait <= LONGEST_WAIT_MS ? wait : undefined;
}
