import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest, type RequestOptions } from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { KubeConfig } from '@kubernetes/client-node';
import { InputError, messageOf } from '../../base/errors';
import { type JsonRecord, type KubeObject, listAt, stringAt } from '../../base/manifest/object';
import { type KubeconfigOptions, loadKubeconfig } from './kubeconfig';
import { DEFAULT_TIMEOUT_SECONDS, retryAfterMs, retryDelayMs } from './retry';

const PAGE_SIZE = 500;
const MOST_LIST_RESTARTS = 2;
const CHECK_KUBECTL = 'Check that kubectl works with this context.';

export interface ConnectOptions extends KubeconfigOptions {
  /**
   * How long the API server may stay silent.
   *
   * @default - 10 for `status`, `verify` and `teardown`, otherwise 30
   */
  readonly timeoutSeconds?: number;
}

export type Query = Readonly<Record<string, string | number | undefined>>;

export type Trim = (object: KubeObject) => KubeObject;

export interface ApiRequest {
  readonly query?: Query;
  /** Sent as JSON. */
  readonly body?: unknown;
  /** Added to, or in place of, `Accept` and `Content-Type`, which are both `application/json`. */
  readonly headers?: Readonly<Record<string, string>>;
}

/** The API server answered, and the answer is an error. */
export class ApiError extends InputError {
  constructor(
    public readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** For `.catch()`: what does not exist, be it an object or its whole kind, is undefined. */
export function ifFound(error: unknown): undefined {
  if (error instanceof ApiError && error.status === 404) return undefined;
  throw error;
}

const FIX_BY_STATUS: Readonly<Record<number, string>> = {
  401: ' Log in again, or check the user of this context.',
  403: ' Use a context whose user has that permission.',
};

function parseJson(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}

/**
 * One cluster's API, as plain JSON. The official client supplies the credentials and TLS settings; its typed calls are
 * not used, because they rename fields such as `default` and drop those that they do not know.
 */
export class ClusterClient {
  public readonly context: string;
  /** The context's namespace. */
  public readonly namespace: string;
  public readonly server: string;
  private credentials?: Promise<RequestOptions>;
  private wasAccepted = false;

  /** @internal */
  constructor(
    private readonly config: KubeConfig,
    private readonly timeoutSeconds: number,
  ) {
    this.context = config.getCurrentContext();
    this.namespace = config.getContextObject(this.context)?.namespace ?? 'default';
    const server = config.getCurrentCluster()?.server;
    if (!server) throw new InputError(`The context "${this.context}" names a cluster that the kubeconfig lacks.`);
    this.server = server.replace(/\/$/, '');
  }

  /** Throws {@link ApiError} for a refusal. A throttled request is sent again when the server says so. */
  public async request(method: string, path: string, request: ApiRequest = {}): Promise<unknown> {
    for (let retries = 0; ; retries++) {
      const credentials = (this.credentials ??= this.signIn());
      const { response, body } = await this.exchange(method, path, request, await credentials);
      const status = response.statusCode ?? 0;
      if (status !== 401) this.wasAccepted = true;
      else if (this.wasAccepted && retries === 0) {
        // The token has run out since, and a plugin can give a new one.
        if (this.credentials === credentials) this.credentials = undefined;
        continue;
      }
      const answer = parseJson(body);
      if (status < 300 && answer !== undefined) return answer;
      // Only 429 promises that a write was not carried out.
      const repeatable = method === 'GET' || status === 429;
      const delay = retryDelayMs(status, retries, retryAfterMs(response.headers['retry-after']));
      if (delay === undefined || !repeatable) throw this.refusal(`${method} ${path}`, status, answer);
      await sleep(delay);
    }
  }

  public get(path: string, query?: Query): Promise<unknown> {
    return this.request('GET', path, { query });
  }

  /**
   * Every object of a collection such as `/api/v1/pods`, page by page. `limit` in the query sets a page's size.
   * `trim` drops what is not needed before the next page arrives.
   */
  public async list(path: string, query: Query = {}, trim: Trim = (object) => object): Promise<KubeObject[]> {
    for (let restarts = 0; ; restarts++) {
      try {
        return await this.listPages(path, query, trim);
      } catch (error) {
        // The snapshot behind the pages has expired. Going on from a newer one could miss objects.
        if (!(error instanceof ApiError && error.status === 410 && restarts < MOST_LIST_RESTARTS)) throw error;
      }
    }
  }

  private async listPages(path: string, query: Query, trim: Trim): Promise<KubeObject[]> {
    const objects: KubeObject[] = [];
    let next: string | undefined;
    do {
      const page = await this.get(path, { limit: PAGE_SIZE, ...query, continue: next });
      // The items of a built-in kind come without their header.
      const apiVersion = stringAt(page, 'apiVersion') ?? '';
      const kind = stringAt(page, 'kind')?.replace(/List$/, '') ?? '';
      for (const item of listAt(page, 'items')) objects.push(trim({ apiVersion, kind, ...(item as JsonRecord) }));
      next = stringAt(page, 'metadata', 'continue');
    } while (next);
    return objects;
  }

  private refusal(what: string, status: number, answer: unknown): ApiError {
    const cause = stringAt(answer, 'message') ?? 'the answer is not from a Kubernetes API';
    const fix = FIX_BY_STATUS[status] ?? '';
    return new ApiError(status, `The cluster "${this.context}" answered ${what} with ${status}: ${cause}.${fix}`);
  }

  /** Once, as in kubectl: an exec plugin can take seconds, or open a browser. */
  private async signIn(): Promise<RequestOptions> {
    const options: RequestOptions = {};
    try {
      await this.config.applyToHTTPSOptions(options);
      return options;
    } catch (error) {
      this.credentials = undefined;
      // A JSON error quotes what the plugin printed, which may be a token.
      const cause = error instanceof SyntaxError ? 'its plugin printed no ExecCredential' : messageOf(error).trim();
      throw new InputError(`Cannot sign in to the cluster "${this.context}": ${cause}. ${CHECK_KUBECTL}`);
    }
  }

  private async exchange(
    method: string,
    path: string,
    { query = {}, body, headers }: ApiRequest,
    credentials: RequestOptions,
  ): Promise<{ response: IncomingMessage; body: string }> {
    const json = 'application/json';
    const options: RequestOptions = {
      ...credentials,
      method,
      headers: { Accept: json, 'Content-Type': json, ...headers, ...credentials.headers },
    };
    const silence = new Error(`it was silent for ${this.timeoutSeconds} s`);
    let timedOut = false;
    try {
      const url = new URL(this.server + path);
      for (const [key, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(key, `${value}`);
      const send = url.protocol === 'http:' ? httpRequest : httpsRequest;
      const response = await new Promise<IncomingMessage>((resolve, reject) => {
        const request = send(url, { ...options, timeout: this.timeoutSeconds * 1000 }, resolve).on('error', reject);
        request.on('timeout', () => {
          timedOut = true;
          request.destroy();
        });
        request.end(body === undefined ? undefined : JSON.stringify(body));
      });
      return { response, body: await text(response) };
    } catch (error) {
      const cause = messageOf(timedOut ? silence : error).trim();
      throw new InputError(`Cannot reach the cluster "${this.context}" at ${this.server}: ${cause}. ${CHECK_KUBECTL}`);
    }
  }
}

/** Finds the cluster as kubectl does. Nothing is sent until the first request. */
export async function connect(options: ConnectOptions = {}): Promise<ClusterClient> {
  return new ClusterClient(await loadKubeconfig(options), options.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS);
}
