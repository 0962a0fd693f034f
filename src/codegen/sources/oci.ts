import { createHash } from 'node:crypto';
import { InputError } from '../../base/errors';
import { listAt, stringAt } from '../../base/manifest/object';
import { MOST_UNPACKED_MEBIBYTES } from './archive';
import type { ReadOptions, SourceContent } from './content';
import { type Http, nextUrl, requireSuccess } from './http';
import { loginFor, parseSecretJson } from './registry-login';
import { isLoopback, type OciSource } from './source';
import { readLayers } from './xpkg';

const MANIFEST_TYPES = [
  'application/vnd.oci.image.index.v1+json',
  'application/vnd.oci.image.manifest.v1+json',
  'application/vnd.docker.distribution.manifest.list.v2+json',
  'application/vnd.docker.distribution.manifest.v2+json',
];
const MOST_MANIFEST_MEBIBYTES = 4;

/** The parameters of a `WWW-Authenticate` header. */
function parametersOf(challenge: string): Record<string, string | undefined> {
  const pairs = challenge.matchAll(/(\w+)=(?:"([^"]*)"|([^\s,]*))/g);
  return Object.fromEntries(Array.from(pairs, ([, key = '', quoted, bare]) => [key.toLowerCase(), quoted ?? bare]));
}

/** One repository, read by the OCI distribution specification. */
class Repository {
  private readonly base: URL;
  private readonly fixes: Record<number, string>;
  private authorization?: string;

  constructor(
    private readonly source: OciSource,
    private readonly http: Http,
  ) {
    const host = source.registry.replace(/^(?:index\.)?docker\.io$/, 'registry-1.docker.io');
    this.base = new URL(`https://${host}/v2/${source.repository}/`);
    // As for Docker, a registry on this machine speaks plain http.
    if (isLoopback(this.base)) this.base.protocol = 'http:';
    const login = `If it is private, run "docker login ${source.registry}".`;
    this.fixes = { 401: `Check its name. ${login}`, 403: `Check its name. ${login}`, 404: 'Check its name and tag.' };
  }

  public async manifest(version: string): Promise<unknown> {
    const bytes = await this.read('manifests', version, MOST_MANIFEST_MEBIBYTES);
    return parseSecretJson(bytes.toString(), `the manifest of ${this.source.reference}`);
  }

  public async read(collection: 'manifests' | 'blobs', name: string, mostMebibytes: number): Promise<Buffer> {
    const url = new URL(`${collection}/${name}`, this.base);
    const headers = { accept: collection === 'manifests' ? MANIFEST_TYPES.join(', ') : '*/*' };
    let response = await this.http.send(url, { headers, authorization: this.authorization });
    // A token may expire between two requests. A challenge from a host that we were redirected to gets no login.
    if (response.status === 401 && new URL(response.url).origin === url.origin) {
      await response.body?.cancel();
      this.authorization = await this.answer(response.headers.get('www-authenticate') ?? '');
      response = await this.http.send(url, { headers, authorization: this.authorization });
    }
    const bytes = await this.http.bytesOf(requireSuccess(response, this.source.reference, this.fixes), mostMebibytes);
    const [algorithm = '', expected] = name.split(':');
    if (expected === undefined || createHash(algorithm).update(bytes).digest('hex') === expected) return bytes;
    throw new InputError(`Cannot read ${this.source.reference}: what the registry sent does not match ${name}.`);
  }

  public digestOf(descriptor: unknown): string {
    const digest = stringAt(descriptor, 'digest') ?? '';
    if (/^sha(?:256|512):[a-f0-9]+$/.test(digest)) return digest;
    throw new InputError(`Cannot read ${this.source.reference}: its manifest has an entry with no valid digest.`);
  }

  private async answer(challenge: string): Promise<string | undefined> {
    const { basic, refreshToken } = loginFor(this.source.registry);
    const { realm, service, scope = `repository:${this.source.repository}:pull` } = parametersOf(challenge);
    if (!/^bearer /i.test(challenge) || !realm) return basic;
    const url = nextUrl(realm, this.base);
    const wanted = { scope, ...(service && { service }) };
    const grant = { grant_type: 'refresh_token', client_id: 'crosswave', refresh_token: refreshToken ?? '' };
    if (!refreshToken) for (const [key, value] of Object.entries(wanted)) url.searchParams.set(key, value);
    const request = refreshToken ? { form: new URLSearchParams({ ...wanted, ...grant }) } : { authorization: basic };
    const response = requireSuccess(await this.http.send(url, request), this.source.reference, this.fixes);
    const body = await this.http.bytesOf(response, MOST_MANIFEST_MEBIBYTES);
    const answer = parseSecretJson(body.toString(), `the token for ${this.source.reference}`);
    return `Bearer ${stringAt(answer, 'token') ?? stringAt(answer, 'access_token')}`;
  }
}

/** Crossplane takes linux/amd64. The definitions are the same on every platform, so failing that any will do. */
function chooseImage(images: readonly unknown[]): unknown {
  const linux = images.filter((image) => stringAt(image, 'platform', 'os') === 'linux');
  return linux.find((image) => stringAt(image, 'platform', 'architecture') === 'amd64') ?? linux[0] ?? images[0];
}

/** Where a layer is marked as the package's base, the controller's layers are never downloaded. */
export async function readPackage(source: OciSource, http: Http, options: ReadOptions): Promise<SourceContent> {
  const repository = new Repository(source, http);
  const top = await repository.manifest(source.version);
  const image = chooseImage(listAt(top, 'manifests'));
  const layers = listAt(image ? await repository.manifest(repository.digestOf(image)) : top, 'layers');
  const marked = layers.filter((layer) => stringAt(layer, 'annotations', 'io.crossplane.xpkg') === 'base');
  const downloads = (marked.length > 0 ? marked : layers).map(
    (layer) => () => repository.read('blobs', repository.digestOf(layer), MOST_UNPACKED_MEBIBYTES),
  );
  return { ...(await readLayers(source.reference, downloads, options)), package: source.reference };
}
