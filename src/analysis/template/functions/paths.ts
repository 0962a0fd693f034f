import { posix } from 'node:path';
import { fixed, type FunctionTable } from '../runtime/signature';

function clean(path: string): string {
  return posix.normalize(path).replace(/(?<=.)\/$/s, '');
}

const base = fixed(['string'], (path) => posix.basename(path) || (path === '' ? '.' : '/'));
const dir = fixed(['string'], (path) => clean(path.slice(0, path.lastIndexOf('/') + 1)));
const ext = fixed(['string'], (path) => /\.[^./]*$/.exec(path)?.[0] ?? '');
const isAbs = fixed(['string'], (path) => path.startsWith('/'));
const cleaned = fixed(['string'], clean);

/** The function runs on Linux, where the `os` forms are the same as the others. */
export const PATHS: FunctionTable = {
  ...{ base, dir, ext, isAbs, clean: cleaned },
  ...{ osBase: base, osDir: dir, osExt: ext, osIsAbs: isAbs, osClean: cleaned },
};
