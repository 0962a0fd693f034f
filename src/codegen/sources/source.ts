import { existsSync } from 'node:fs';
import { relative, resolve, sep } from 'node:path';
import { InputError } from '../../base/errors';

export interface GitHubSource {
  readonly type: 'github';
  readonly repository: string;
  readonly ref: string;
  readonly path: string;
}

export interface OciSource {
  readonly type: 'oci';
  /** As Crossplane's `spec.package` has it. */
  readonly reference: string;
  readonly registry: string;
  readonly repository: string;
  /** The digest, or else the tag. */
  readonly version: string;
}

/** Where definitions come from. A `path` of a file or folder is absolute. */
export type Source =
  | { readonly type: 'stdin' }
  | { readonly type: 'path'; readonly path: string }
  | { readonly type: 'url'; readonly url: string }
  | { readonly type: 'cluster'; readonly context?: string }
  | GitHubSource
  | OciSource;

const GITHUB = /^github:([\w-]+\/(?!\.+@)[\w.-]+)@([^/]+)\/?(.*?)\/*$/;
const OCI = /^([\w.-]+(?::\d+)?)\/([a-z0-9]+(?:[._/-]+[a-z0-9]+)*)(?::(\w[\w.-]*))?(?:@(sha256:[a-f0-9]{64}))?$/;
/** A host, a repository and then a tag or digest. */
const LOOKS_LIKE_OCI = /^(?:localhost|[\w-]+(?:\.[\w-]+)+)(?::\d+)?\/[^:@]+[:@]/;
const SECRET_PARAMETER = /token|secret|password|credential|^sig|signature|key$/i;

export function isLoopback({ hostname }: URL): boolean {
  return hostname === 'localhost' || hostname === '[::1]' || /^127(?:\.\d+){3}$/.test(hostname);
}

/** A URL for a message, without the parts that may hold a secret. */
export function describeUrl({ origin, pathname }: URL): string {
  return origin + pathname;
}

function parseUrl(text: string): Source {
  if (!URL.canParse(text)) throw new InputError('A source that starts with "http" is not a valid URL. Check it.');
  const url = new URL(text);
  if (url.protocol === 'http:' && !isLoopback(url)) {
    throw new InputError(`${describeUrl(url)} is not encrypted, so anyone on the way could change it. Use https.`);
  }
  if (url.username || url.password || [...url.searchParams.keys()].some((key) => SECRET_PARAMETER.test(key))) {
    const fix = 'Download it yourself and pipe it to "crosswave import -".';
    throw new InputError(
      `${describeUrl(url)} holds a credential, and sources are recorded in a committed file. ${fix}`,
    );
  }
  return { type: 'url', url: url.href };
}

function parseGitHub(text: string): GitHubSource {
  const [, repository, ref, path = ''] = GITHUB.exec(text) ?? [];
  if (repository && ref) return { type: 'github', repository, ref: ref.replace(/%2F/gi, '/'), path };
  throw new InputError(
    `"${text}" is not of the form github:owner/repo@tag/path. The path is optional; the tag is not.`,
  );
}

export function parsePackageReference(reference: string): OciSource {
  const [, registry, repository, tag, digest] = OCI.exec(reference) ?? [];
  const version = digest ?? tag;
  if (registry && /[.:]|^localhost$/.test(registry) && repository && version) {
    return { type: 'oci', reference, registry, repository, version };
  }
  const example = 'xpkg.crossplane.io/crossplane-contrib/provider-helm:v1.0.0';
  throw new InputError(`"${reference}" is not a package with a registry and a tag or digest, such as ${example}.`);
}

/** Reads a source as the command line or the record gives it. A path is relative to `folder`. */
export function parseSource(text: string, folder: string): Source {
  if (text === '-') return { type: 'stdin' };
  if (/^https?:\/\//i.test(text)) return parseUrl(text);
  if (text.startsWith('github:')) return parseGitHub(text);
  if (text.startsWith('oci://')) return parsePackageReference(text.slice('oci://'.length));
  if (text.startsWith('cluster:')) return { type: 'cluster', context: text.slice('cluster:'.length) || undefined };
  const path = resolve(folder, text);
  return LOOKS_LIKE_OCI.test(text) && !existsSync(path) ? parsePackageReference(text) : { type: 'path', path };
}

/** The inverse of {@link parseSource}, and the same on every machine. */
export function formatSource(source: Source, folder: string): string {
  switch (source.type) {
    case 'stdin':
      return '-';
    case 'path':
      return `./${relative(folder, source.path).replaceAll(sep, '/')}`.replace(/^\.\/(?=\.\.(?:\/|$))/, '');
    case 'url':
      return source.url;
    case 'cluster':
      return `cluster:${source.context ?? ''}`;
    case 'github':
      return `github:${source.repository}@${source.ref.replaceAll('/', '%2F')}/${source.path}`.replace(/\/$/, '');
    case 'oci':
      return `oci://${source.reference}`;
  }
}

/** Whether one source takes the other's place, as a new release of a package does. */
export function isSameSource(a: Source, b: Source): boolean {
  const identity = (source: Source): string => {
    if (source.type === 'oci') return `oci://${source.registry}/${source.repository}`;
    return formatSource(source.type === 'github' ? { ...source, ref: '' } : source, '/');
  };
  return identity(a) === identity(b);
}
