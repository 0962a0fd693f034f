// Under --watch each run is a process of its own, so that no module is stale and no error ends the watching.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { AppError, isInstalled } from './app-errors';

const MARK = 'CROSSWAVE_WATCHED_RUN';

export function isWatchedRun(): boolean {
  return process.env[MARK] !== undefined && process.send !== undefined;
}

/** Runs this very command once more, and returns the user's modules that it loaded. */
export async function runWatched(): Promise<string[]> {
  const [, main = '', ...args] = process.argv;
  const child = fork(main, args, { env: { ...process.env, [MARK]: '1' } });
  const modules: string[] = [];
  child.on('message', (message: { crosswaveModules?: string[] }) => modules.push(...(message.crosswaveModules ?? [])));
  await once(child, 'close');
  return modules;
}

/** Tells the watching process, if there is one, what `load` loaded. */
export async function reportModules(load: (onImport?: (file: string) => void) => Promise<void>): Promise<void> {
  if (!isWatchedRun()) return load();
  const files: string[] = [];
  try {
    await load((file) => files.push(file));
  } catch (error) {
    if (error instanceof AppError && error.file) files.push(resolve(error.file));
    throw error;
  } finally {
    const own = [...files, ...Object.keys(require.cache)].filter((file) => !isInstalled(file));
    process.send?.({ crosswaveModules: own });
  }
}
