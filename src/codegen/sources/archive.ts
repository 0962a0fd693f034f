import type { ReadEntry } from 'tar';
import { InputError, messageOf } from '../../base/errors';

/** The most that is taken out of one archive. All of the AWS provider's CRDs are about a fifth of it. */
export const MOST_UNPACKED_MEBIBYTES = 500;

/** The wanted files of a tar archive, compressed or not. Nothing is written to disk. */
export async function filesInArchive(
  archive: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  name: string,
  wanted: (path: string) => boolean,
): Promise<Map<string, Buffer>> {
  const files = new Map<string, Buffer>();
  let size = 0;
  let failure: string | undefined;
  const { Parser } = await import('tar');
  const parser = new Parser({ strict: true });
  parser.on('error', (error) => (failure ??= `it is not a whole tar archive (${messageOf(error)}). Fetch it again`));
  parser.on('entry', (entry: ReadEntry) => {
    const path = entry.path.replace(/^\.?\//, '');
    if (entry.type !== 'File' || !wanted(path)) return void entry.resume();
    size += entry.size;
    if (size > MOST_UNPACKED_MEBIBYTES * 2 ** 20) failure ??= `it unpacks to over ${MOST_UNPACKED_MEBIBYTES} MiB`;
    const chunks: Buffer[] = [];
    entry.on('end', () => files.set(path, Buffer.concat(chunks))).on('data', (chunk) => failure ?? chunks.push(chunk));
  });
  // The parser does its work, unzipping included, within `write` and `end`.
  for await (const chunk of archive) {
    parser.write(Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length));
    if (failure) break;
  }
  if (!failure) parser.end();
  if (failure) throw new InputError(`Cannot read ${name}: ${failure}.`);
  return files;
}
