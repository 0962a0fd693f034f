import { statSync } from 'node:fs';
import { relative, resolve, sep } from 'node:path';
import { filesOnDisk } from '../../base/manifest/file-source';
import { readCluster } from './cluster';
import { readFiles, type ReadOptions, type SourceContent } from './content';
import { readRemote } from './remote';
import type { Source } from './source';
import { readXpkg } from './xpkg';

/** Reads a source, but for what lies in the folder `out`. */
export async function readSource(source: Source, out: string, options: ReadOptions): Promise<SourceContent> {
  if (source.type === 'stdin') return readFiles(filesOnDisk(['-']), options);
  if (source.type === 'cluster') return readCluster(source.context, options);
  if (source.type !== 'path') return readRemote(source, options);
  const path = relative('.', source.path) || '.';
  if (path.endsWith('.xpkg') && statSync(path, { throwIfNoEntry: false })?.isFile()) {
    return readXpkg(path, options);
  }
  const files = filesOnDisk([path === '-' ? './-' : path]);
  const holdsOut = out.startsWith(source.path + sep);
  const paths = files.paths.filter((file) => !holdsOut || !resolve(file).startsWith(out + sep));
  return readFiles({ ...files, paths }, options);
}
