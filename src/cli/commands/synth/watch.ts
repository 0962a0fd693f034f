import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { watch as watchFiles } from 'chokidar';
import { messageOf } from '../../../base/errors';
import { runWatched } from './watched-run';

/** An editor saves in several steps, and a checkout writes many files. */
const SETTLE_MS = 150;
/** A file that is no module and changes during this many runs in a row is written by the runs themselves. */
const MOST_RUNS_IN_A_ROW = 3;

function isOutput(path: string): boolean {
  return existsSync(join(path, '.crosswave.json')) || (dirname(path) !== path && isOutput(dirname(path)));
}

function isNoise(path: string): boolean {
  const names = relative(process.cwd(), path).split(sep);
  return names.some((name) => name === 'node_modules' || /^\.(?!\.$|env)|~$|\.log$/.test(name));
}

/** The files that have changed: those of the working directory, which the app may read, and its modules anywhere. */
class Changes {
  private readonly modules = new Set<string>();
  private readonly pending = new Set<string>();
  private readonly selfWritten = new Set<string>();
  private streaks = new Map<string, number>();
  private readonly watcher = watchFiles(process.cwd(), {
    ignoreInitial: true,
    followSymlinks: false,
    ignored: (path) => !this.modules.has(resolve(path)) && (isNoise(path) || isOutput(path)),
  });
  private wake = (): void => {};

  public async start(): Promise<void> {
    for (const event of ['add', 'change', 'unlink'] as const) {
      this.watcher.on(event, (path) => {
        this.pending.add(resolve(path));
        this.wake();
      });
    }
    this.watcher.on('error', (error) => console.error(`warning: Some saves may be missed: ${messageOf(error)}`));
    await new Promise<void>((ready) => this.watcher.once('ready', ready));
  }

  public follow(files: readonly string[]): void {
    const added = files.filter((file) => !this.modules.has(file));
    for (const file of added) this.modules.add(file);
    this.watcher.add(added.filter((file) => !file.startsWith(process.cwd() + sep) || isNoise(file)));
  }

  /** Waits for a reason to run again. */
  public async next(): Promise<string> {
    for (;;) {
      const changed = [...this.pending].find((path) => !this.selfWritten.has(path) && !isOutput(path));
      this.pending.clear();
      if (changed) return changed;
      await new Promise<void>((wake) => (this.wake = wake));
      await sleep(SETTLE_MS);
    }
  }

  /** Lets the events of the run that has just ended arrive, and the watcher take up its new modules. */
  public async settle(): Promise<void> {
    await sleep(SETTLE_MS);
    const suspects = [...this.pending].filter((path) => !this.modules.has(path) && !isOutput(path));
    this.streaks = new Map(suspects.map((path) => [path, (this.streaks.get(path) ?? 0) + 1]));
    for (const [path, runs] of this.streaks) {
      if (runs < MOST_RUNS_IN_A_ROW || this.selfWritten.has(path)) continue;
      this.selfWritten.add(path);
      console.error(`warning: ${relative(process.cwd(), path)} changes on every run, so it is no longer watched.`);
    }
  }
}

/** Runs synth now and after each save, until the process is ended. Runs never overlap. */
export async function watch(app: string): Promise<never> {
  const changes = new Changes();
  await changes.start();
  changes.follow([resolve(app)]);
  for (;;) {
    changes.follow(await runWatched());
    await changes.settle();
    console.error('Watching for changes. Ctrl-C stops.');
    console.error(`\n${relative(process.cwd(), await changes.next())} changed.`);
  }
}
