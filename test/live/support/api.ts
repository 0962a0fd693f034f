import { readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { Agent, request } from 'node:https';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { load } from 'js-yaml';

/** An object as the API server returns it. */
export type Live = { apiVersion: string; kind: string; metadata: any; [field: string]: any };

export interface Kind {
  readonly apiVersion: string;
  readonly kind: string;
}

/** A manifest, or a reference with `name` and `namespace`. */
export interface Target extends Kind {
  readonly name?: string;
  readonly namespace?: string;
  readonly metadata?: { readonly name?: string; readonly namespace?: string };
}

export interface User {
  readonly name: string;
  readonly groups?: readonly string[];
}

export interface WriteOptions {
  readonly dryRun?: boolean;
  readonly fieldManager?: string;
  readonly subresource?: string;
  /** Receives each `Warning` header, such as an admission policy's in warn-only mode. */
  readonly onWarning?: (warning: string) => void;
}

interface RequestOptions extends Pick<WriteOptions, 'onWarning'> {
  readonly query?: Record<string, string | undefined>;
  readonly body?: unknown;
  readonly contentType?: string;
  readonly signal?: AbortSignal;
}

interface Connection {
  readonly server: string;
  readonly token: string;
  readonly agent: Agent;
  readonly resources: Map<string, { name: string; namespaced: boolean }>;
}

export class ApiError extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

/** For `.catch()`: turns these HTTP codes into undefined. */
export function ignoring(...codes: number[]) {
  return (error: unknown) => {
    if (error instanceof ApiError && codes.includes(error.code)) return undefined;
    throw error;
  };
}

/** A client for one API server. Every write uses strict field validation, and a refusal is an `ApiError`. */
export class Api {
  static fromKubeconfig(path: string) {
    const { clusters, users } = load(readFileSync(path, 'utf8')) as any;
    const { server, 'certificate-authority-data': ca } = clusters[0].cluster;
    const agent = new Agent({ keepAlive: true, ca: Buffer.from(ca, 'base64') });
    return new Api({ server, token: users[0].user.token, agent, resources: new Map() });
  }

  private constructor(
    private readonly connection: Connection,
    private readonly user?: User,
  ) {}

  /** The same client, impersonating a user. */
  as(user: User | string) {
    return new Api(this.connection, typeof user === 'string' ? { name: user } : user);
  }

  async get(target: Target): Promise<Live> {
    return this.request('GET', await this.objectPath(target));
  }

  /** Undefined when the object, or its kind, does not exist. */
  find(target: Target) {
    return this.get(target).catch(ignoring(404));
  }

  async list(kind: Kind, { namespace, labelSelector }: { namespace?: string; labelSelector?: string } = {}) {
    return (await this.snapshot(kind, namespace, labelSelector)).items;
  }

  /** A list, with the revision from which a watch continues it. */
  async snapshot({ apiVersion, kind }: Kind, namespace?: string, labelSelector?: string) {
    const path = await this.collectionPath({ apiVersion, kind }, namespace);
    const { items, metadata } = await this.request('GET', path, { query: { labelSelector } });
    const objects: Live[] = items.map((item: object) => ({ apiVersion, kind, ...item }));
    return { items: objects, resourceVersion: metadata.resourceVersion as string };
  }

  async *watch(kind: Kind, resourceVersion: string, signal: AbortSignal) {
    const query = { watch: 'true', resourceVersion };
    const response = await this.send('GET', await this.collectionPath(kind), { query, signal });
    for await (const line of createInterface({ input: response, signal })) {
      const event: { type: string; object: Live } = JSON.parse(line);
      if (event.type === 'ERROR') throw new ApiError(event.object.code, event.object.message);
      yield event;
    }
  }

  async create<T extends Target>(object: T, options: WriteOptions = {}): Promise<Live> {
    const path = await this.collectionPath(object, object.metadata?.namespace ?? 'default');
    return this.request('POST', path, { ...options, body: object, query: writeQuery(options) });
  }

  /** Server-side apply, taking over fields that another manager owns. */
  async apply<T extends Target>(object: T, options: WriteOptions = {}): Promise<Live> {
    return this.request('PATCH', await this.objectPath(object, options.subresource), {
      ...options,
      body: object,
      contentType: 'application/apply-patch+yaml',
      query: { ...writeQuery(options), force: 'true' },
    });
  }

  /** A merge patch, or a JSON patch when given a list. */
  async patch(target: Target, patch: object, options: WriteOptions = {}): Promise<Live> {
    return this.request('PATCH', await this.objectPath(target, options.subresource), {
      ...options,
      body: patch,
      contentType: Array.isArray(patch) ? 'application/json-patch+json' : 'application/merge-patch+json',
      query: writeQuery(options),
    });
  }

  patchStatus(target: Target, status: object, options: WriteOptions = {}) {
    return this.patch(target, { status }, { ...options, subresource: 'status' });
  }

  async delete(target: Target, options: WriteOptions & { propagationPolicy?: string } = {}): Promise<Live> {
    const query = { dryRun: options.dryRun ? 'All' : undefined, propagationPolicy: options.propagationPolicy };
    return this.request('DELETE', await this.objectPath(target), { ...options, query });
  }

  async request(method: string, path: string, options: RequestOptions = {}): Promise<any> {
    return JSON.parse(await text(await this.send(method, path, options)));
  }

  async isNamespaced(kind: Kind) {
    return (await this.resource(kind)).namespaced;
  }

  close() {
    this.connection.agent.destroy();
  }

  private async send(method: string, path: string, options: RequestOptions) {
    const { server, token, agent } = this.connection;
    const url = new URL(path, server);
    for (const [key, value] of Object.entries(options.query ?? {})) if (value) url.searchParams.set(key, value);
    const headers = {
      authorization: `Bearer ${token}`,
      'content-type': options.contentType ?? 'application/json',
      ...(this.user && { 'impersonate-user': this.user.name }),
      ...(this.user?.groups?.length && { 'impersonate-group': [...this.user.groups] }),
    };
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      request(url, { method, headers, agent, signal: options.signal }, resolve)
        .on('error', reject)
        .end(JSON.stringify(options.body));
    });
    for (const warning of response.headersDistinct.warning ?? []) options.onWarning?.(warning);
    if (response.statusCode! < 300) return response;
    const body = await text(response);
    throw new ApiError(response.statusCode!, body.startsWith('{') ? JSON.parse(body).message : `${path}: ${body}`);
  }

  private async resource({ apiVersion, kind }: Kind) {
    const { resources } = this.connection;
    if (!resources.has(`${apiVersion}/${kind}`)) {
      const discovery = await new Api(this.connection).request('GET', groupPath(apiVersion)).catch(ignoring(404));
      for (const entry of discovery?.resources ?? []) {
        if (!entry.name.includes('/')) resources.set(`${apiVersion}/${entry.kind}`, entry);
      }
    }
    const resource = resources.get(`${apiVersion}/${kind}`);
    if (!resource) throw new ApiError(404, `no matches for kind "${kind}" in version "${apiVersion}"`);
    return resource;
  }

  private async collectionPath(kind: Kind, namespace?: string) {
    const { name, namespaced } = await this.resource(kind);
    return `${groupPath(kind.apiVersion)}${namespaced && namespace ? `/namespaces/${namespace}` : ''}/${name}`;
  }

  private async objectPath(target: Target, subresource?: string) {
    const { name, namespace = 'default' } = target.metadata ?? target;
    const path = `${await this.collectionPath(target, namespace)}/${encodeURIComponent(name!)}`;
    return subresource ? `${path}/${subresource}` : path;
  }
}

function groupPath(apiVersion: string) {
  return `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}`;
}

function writeQuery({ dryRun, fieldManager = 'test' }: WriteOptions) {
  return { fieldManager, fieldValidation: 'Strict', dryRun: dryRun ? 'All' : undefined };
}

/** One of `status.conditions`. */
export function conditionOf(object: Live | undefined, type: string) {
  const conditions: { type: string; status: string; reason?: string; message?: string }[] =
    object?.status?.conditions ?? [];
  return conditions.find((condition) => condition.type === type);
}

export function isTrue(object: Live | undefined, type: string) {
  return conditionOf(object, type)?.status === 'True';
}
