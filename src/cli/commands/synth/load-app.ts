import { once } from 'node:events';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, extname, join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { InputError } from '../../../base/errors';
import { atUsersLine } from './app-errors';
import { requireOneCdk8s } from './one-cdk8s';

/** Deep enough to get from inside a library or the module loader to the user's code. */
const FRAMES = 50;
const LIBRARY = 'crosswave';
/** The library loads these on first use, which every synth comes to. */
const LOADED_LATE = ['@marcbachmann/cel-js', 're2js'];

function packageType(folder: string): unknown {
  const file = join(folder, 'package.json');
  if (existsSync(file)) return (JSON.parse(new TextDecoder().decode(readFileSync(file))) as { type?: unknown }).type;
  return dirname(folder) === folder ? undefined : packageType(dirname(folder));
}

function isEsm(file: string): boolean {
  const extension = extname(file);
  return extension.startsWith('.m') || (!extension.startsWith('.c') && packageType(dirname(file)) === 'module');
}

/** tsx scans each module that loads after it, which doubles the time that the library and cdk8s take. */
function loadInstalledLibrary(app: string): void {
  const requireAsApp = createRequire(app);
  const folders = requireAsApp.resolve.paths(LIBRARY) ?? [];
  if (folders.some((folder) => existsSync(join(folder, LIBRARY)))) requireAsApp(LIBRARY);
  for (const name of LOADED_LATE) require(name);
}

async function execute(file: string, onImport?: (file: string) => void): Promise<void> {
  loadInstalledLibrary(file);
  // Registered for the whole process: tsx's scoped `require` would load this library twice.
  require('tsx/cjs');
  if (!isEsm(file)) return void require(file);
  const report = (url: string): unknown => url.startsWith('file:') && onImport?.(fileURLToPath(url));
  // Imported, because the CommonJS build of this API cannot find its own loader in tsx 4.23.
  (await import('tsx/esm/api')).register({ onImport: onImport && report });
  await import(pathToFileURL(file).href);
}

async function runToEnd(app: string, onImport?: (file: string) => void): Promise<void> {
  const finished = new AbortController();
  const failed = once(process, 'uncaughtException', finished).then(([error]) => Promise.reject(error as Error));
  const idle = once(process, 'beforeExit', finished);
  let isLoaded = false;
  const loaded = execute(resolve(app), onImport).then(() => (isLoaded = true));
  try {
    await Promise.race([failed, idle, loaded.then(() => idle)]);
  } finally {
    finished.abort();
  }
  if (!isLoaded) throw new InputError(`${app} awaits a promise that nothing is left to settle.`);
  if (process.exitCode) throw new InputError(`${app} set the exit code to ${process.exitCode}.`);
}

/**
 * Runs the user's program in this process, until it has nothing left to do.
 * `onImport` hears of ES modules; the others are in `require.cache`.
 */
export async function loadApp(app: string, onImport?: (file: string) => void): Promise<void> {
  if (!statSync(app, { throwIfNoEntry: false })?.isFile()) {
    throw new InputError(`There is no file ${app}. Run synth in the project's root, or name the program with --app.`);
  }
  // Otherwise `synth --check` would pass without having looked.
  const refuseExit = (): void => {
    console.error(`error: ${app} ended the process before synth could report. Throw an error, or let it return.`);
    process.exitCode = 2;
  };
  Error.stackTraceLimit = FRAMES;
  process.on('exit', refuseExit);
  try {
    await runToEnd(app, onImport);
  } catch (error) {
    requireOneCdk8s();
    throw atUsersLine(error, resolve(app));
  } finally {
    process.off('exit', refuseExit);
  }
}
