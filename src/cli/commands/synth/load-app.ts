import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, extname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type * as TsxEsm from 'tsx/esm/api' with { 'resolution-mode': 'import' };
import { InputError, messageOf } from '../../../base/errors';
import { locate } from '../../../synth/source-site';

function packageType(folder: string): unknown {
  const file = join(folder, 'package.json');
  if (existsSync(file)) return (JSON.parse(new TextDecoder().decode(readFileSync(file))) as { type?: unknown }).type;
  return dirname(folder) === folder ? undefined : packageType(dirname(folder));
}

function isEsm(file: string): boolean {
  const extension = extname(file);
  return extension.startsWith('.m') || (!extension.startsWith('.c') && packageType(dirname(file)) === 'module');
}

async function execute(file: string): Promise<void> {
  // Registered for the whole process: tsx's scoped `require` would load this library twice.
  require('tsx/cjs');
  if (isEsm(file)) {
    (require('tsx/esm/api') as typeof TsxEsm).register();
    await import(pathToFileURL(file).href);
  } else {
    require(file);
  }
}

/** Errors of crosswave's own already say where they are. The name tells them, as the app may run another copy. */
function atUsersLine(error: unknown): unknown {
  if (!(error instanceof Error) || ['FindingsError', 'InputError'].includes(error.name)) return error;
  const { file, line } = locate(error);
  return new InputError(`${file ? `${file}:${line}: ` : ''}${messageOf(error)}`, { cause: error });
}

/** Runs the user's program in this process, until it has nothing left to do. */
export async function loadApp(app: string): Promise<void> {
  const file = resolve(app);
  if (!existsSync(file)) {
    throw new InputError(`${app} does not exist. Run synth in the project's root, or name the program with --app.`);
  }
  const finished = new AbortController();
  const failed = once(process, 'uncaughtException', finished).then(([error]) => Promise.reject(error as Error));
  try {
    await Promise.race([execute(file).then(() => once(process, 'beforeExit', finished)), failed]);
  } catch (error) {
    throw atUsersLine(error);
  } finally {
    finished.abort();
  }
}
