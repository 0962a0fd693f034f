import { MAX_FILE_BYTES } from '../../base/manifest/file-source';
import { type ReadOptions, readTexts, type SourceContent } from './content';
import { readGitHub } from './github';
import { Http, requireSuccess } from './http';
import { readPackage } from './oci';
import { describeUrl, type Source } from './source';

const NEEDS_LOGIN = 'If it needs a login, download it yourself and pipe it to "crosswave import -".';
const FIXES = { 401: NEEDS_LOGIN, 403: NEEDS_LOGIN, 404: 'Check the address.' };

async function readUrl(url: URL, http: Http, options: ReadOptions): Promise<SourceContent> {
  const name = describeUrl(url);
  const bytes = await http.bytesOf(requireSuccess(await http.send(url), name, FIXES), MAX_FILE_BYTES / 2 ** 20);
  return readTexts(new Map([[name, bytes.toString()]]), options);
}

export async function readRemote(
  source: Extract<Source, { type: 'url' | 'github' | 'oci' }>,
  options: ReadOptions,
): Promise<SourceContent> {
  const http = await Http.open(options.timeoutSeconds);
  try {
    if (source.type === 'url') return await readUrl(new URL(source.url), http, options);
    return await (source.type === 'oci' ? readPackage(source, http, options) : readGitHub(source, http, options));
  } finally {
    await http.close();
  }
}
