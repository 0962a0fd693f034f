import { setTimeout as sleep } from 'node:timers/promises';
import type { Dispatcher, fetch as Fetch, Response } from 'undici';
import { retryAfterMs, retryDelayMs } from '../../analysis/live/retry';
import { InputError, messageOf } from '../../base/errors';
import { describeUrl, isLoopback } from './source';

const MOST_REDIRECTS = 10;

export interface HttpRequest {
  readonly headers?: Readonly<Record<string, string>>;
  /** Sent to the first host alone, never to one that it redirects to. */
  readonly authorization?: string;
  /** Makes it a POST. */
  readonly form?: URLSearchParams;
}

/** GitHub reports its limits with 403 as well as 429, and its main limit by the time at which it ends. */
function throttlingOf({ status, headers }: Response): { status: number; waitMs?: number } {
  const spent = headers.get('x-ratelimit-remaining') === '0';
  const untilReset = spent ? Math.max(Number(headers.get('x-ratelimit-reset')) * 1000 - Date.now(), 0) : undefined;
  const waitMs = retryAfterMs(headers.get('retry-after')) ?? untilReset;
  return { status: status === 403 && waitMs !== undefined ? 429 : status, waitMs };
}

/** Throws unless the response is a success. `fixes` says what to do, by status. */
export function requireSuccess(response: Response, what: string, fixes: Readonly<Record<number, string>>): Response {
  if (response.ok) return response;
  const { status, waitMs } = throttlingOf(response);
  const when = waitMs ? `in ${Math.ceil(waitMs / 60_000)} min` : 'later';
  const limited = status === 429 ? ` Its rate limit is used up: try again ${when}.` : '';
  throw new InputError(
    `Cannot read ${what}: the server answered ${response.status}.${limited} ${fixes[status] ?? ''}`.trim(),
  );
}

/** A web client that honours HTTPS_PROXY, waits out short rate limits, and gives up on a silent server. */
export class Http {
  public static async open(timeoutSeconds: number): Promise<Http> {
    // Loaded here, so that an import of files does not pay for it.
    const { Agent, EnvHttpProxyAgent, fetch } = await import('undici');
    const timeout = Math.ceil(timeoutSeconds * 1000);
    const limits = { connect: { timeout }, headersTimeout: timeout, bodyTimeout: timeout };
    return new Http(fetch, { local: new Agent(limits), remote: new EnvHttpProxyAgent(limits) }, timeoutSeconds);
  }

  private constructor(
    private readonly fetch: typeof Fetch,
    /** A proxy cannot reach this machine's own servers. */
    private readonly agents: Readonly<Record<'local' | 'remote', Dispatcher>>,
    private readonly timeoutSeconds: number,
  ) {}

  /** The final response, which may be a refusal. */
  public async send(first: URL, request: HttpRequest = {}): Promise<Response> {
    let url = first;
    for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
      const response = await this.sendPatiently(
        url,
        url.origin === first.origin ? request : { headers: request.headers },
      );
      const location = response.status >= 300 && response.status < 400 && response.headers.get('location');
      if (!location) return response;
      await response.body?.cancel();
      url = nextUrl(location, url);
    }
    throw new InputError(`Cannot read ${describeUrl(first)}: it redirects more than ${MOST_REDIRECTS} times.`);
  }

  public async *chunksOf(response: Response): AsyncGenerator<Uint8Array> {
    try {
      yield* (response.body ?? []) as AsyncIterable<Uint8Array>;
    } catch (error) {
      throw this.failure(new URL(response.url), error);
    }
  }

  public async bytesOf(response: Response, mostMebibytes: number): Promise<Buffer> {
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of this.chunksOf(response)) {
      size += chunk.length;
      if (size > mostMebibytes * 2 ** 20) {
        throw new InputError(`Cannot read ${describeUrl(new URL(response.url))}: it is over ${mostMebibytes} MiB.`);
      }
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  }

  public async close(): Promise<void> {
    await Promise.all([this.agents.local.destroy(), this.agents.remote.destroy()]);
  }

  private async sendPatiently(url: URL, { headers, authorization, form }: HttpRequest): Promise<Response> {
    for (let retries = 0; ; retries++) {
      const response = await this.fetch(url, {
        method: form ? 'POST' : 'GET',
        body: form,
        headers: { 'user-agent': 'crosswave', ...headers, ...(authorization && { authorization }) },
        redirect: 'manual',
        dispatcher: isLoopback(url) ? this.agents.local : this.agents.remote,
      }).catch((error: unknown) => Promise.reject(this.failure(url, error)));
      const { status, waitMs } = throttlingOf(response);
      const delay = retryDelayMs(status, retries, waitMs);
      if (delay === undefined) return response;
      await response.body?.cancel();
      await sleep(delay);
    }
  }

  private failure(url: URL, error: unknown): InputError {
    // Without a cause the request itself is at fault, and the message would quote its token.
    const cause = (error as Error).cause as NodeJS.ErrnoException | undefined;
    const reason = cause?.code?.endsWith('_TIMEOUT')
      ? `the server was silent for ${this.timeoutSeconds} s. Try again, or raise --timeout.`
      : cause
        ? `${messageOf(cause).trim() || cause.code}. Check the address and the network.`
        : 'the request is not valid. Check the token for stray characters.';
    return new InputError(`Cannot read ${describeUrl(url)}: ${reason}`);
  }
}

/** An address that a server sends us on to. It may not lead from https to plain http. */
export function nextUrl(location: string, from: URL): URL {
  const url = URL.canParse(location, from.href) ? new URL(location, from) : undefined;
  if (url && (url.protocol === 'https:' || (from.protocol === 'http:' && isLoopback(url)))) return url;
  throw new InputError(`Cannot read ${describeUrl(from)}: it points to an address that is not https.`);
}
