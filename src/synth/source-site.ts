import { isAbsolute, join, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';

/** A moment in the user's program. V8 formats its stack only when it is read. */
export interface SourceSite {
  readonly stack?: string;
}

const CODE_ROOT = join(__dirname, '..', '..');
const LIBRARY_FOLDERS = ['src', 'imports'].map((folder) => join(CODE_ROOT, folder) + sep);
const FRAME = /^\s+at (?:.*? \()?(.+?):(\d+):\d+\)?$/gm;
/** Deep enough to get out of a generated class, its bases and a catalog API. */
const FRAMES = 20;

/** With `made`, the site is where that object's `new` stands, outside a constructor that `import` generated. */
export function captureSite(made?: object): SourceSite {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = FRAMES;
  const site: SourceSite = {};
  Error.captureStackTrace(site, made?.constructor);
  Error.stackTraceLimit = limit;
  return site;
}

/** The innermost line of the user's own code in a stack. */
export function locate(site: SourceSite | undefined): { file?: string; line?: number } {
  for (const [, place = '', line] of site?.stack?.matchAll(FRAME) ?? []) {
    const file = place.startsWith('file:') ? fileURLToPath(place) : place;
    const isLibrary = LIBRARY_FOLDERS.some((folder) => file.startsWith(folder));
    if (!isAbsolute(file) || isLibrary || file.includes(`${sep}node_modules${sep}`)) continue;
    const nearby = relative(process.cwd(), file);
    return { file: nearby.startsWith('..') ? file : nearby, line: Number(line) };
  }
  return {};
}
