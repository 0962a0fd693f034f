import { InputError } from '../../base/errors';
import { filesInMemory } from '../../base/manifest/file-source';
import { filesInArchive } from './archive';
import { readFiles, type ReadOptions, type SourceContent } from './content';
import { type Http, requireSuccess } from './http';
import type { GitHubSource } from './source';

const FIXES = {
  401: 'Check the token in GH_TOKEN or GITHUB_TOKEN.',
  403: 'Set GITHUB_TOKEN to a token that may read the repository.',
  404: 'Check the repository and the tag. A private repository needs GITHUB_TOKEN.',
  429: 'A token in GITHUB_TOKEN has a higher limit.',
};

/**
 * Streams the repository's archive. That is one request, where a request for each file would pass the hourly limit
 * of 60 and a folder's listing stops at 1,000 files.
 */
export async function readGitHub(source: GitHubSource, http: Http, options: ReadOptions): Promise<SourceContent> {
  const { GITHUB_API_URL, GH_TOKEN, GITHUB_TOKEN } = process.env;
  const token = GH_TOKEN || GITHUB_TOKEN;
  const name = `github:${source.repository}@${source.ref}`;
  const api = (GITHUB_API_URL || 'https://api.github.com').replace(/\/$/, '');
  const ref = source.ref.split('/').map(encodeURIComponent).join('/');
  const response = await http.send(new URL(`${api}/repos/${source.repository}/tarball/${ref}`), {
    headers: { accept: 'application/vnd.github+json' },
    authorization: token && `Bearer ${token}`,
  });

  // Everything in the archive is in one folder that is named after the commit.
  const inRepository = (entry: string): string => entry.slice(entry.indexOf('/') + 1);
  const prefix = source.path && `${source.path}/`;
  const wanted = (path: string): boolean =>
    path === source.path || (path.startsWith(prefix) && /\.(?:ya?ml|json)$/i.test(path));
  const archive = http.chunksOf(requireSuccess(response, name, FIXES));
  const files = await filesInArchive(archive, name, (entry) => wanted(inRepository(entry)));
  if (files.size === 0) throw new InputError(`${name} has no YAML or JSON at "${source.path}". Check the path.`);
  const texts = new Map(Array.from(files, ([entry, bytes]) => [`${name}/${inRepository(entry)}`, bytes.toString()]));
  return readFiles({ ...filesInMemory(texts), named: new Set(texts.keys()) }, options);
}
