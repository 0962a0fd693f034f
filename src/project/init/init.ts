import { basename, join, relative, resolve, sep } from 'node:path';
import { InputError, messageOf } from '../../base/errors';
import { kebabCase } from '../../base/names';
import { GENERATED_FILES, OWN_PACKAGE } from '../toolchain';
import { gatherAnswers, type Sources } from './answers';
import { type Dependency, dependencyOn, type Installed, pack } from './dependency';
import { askGit, runProgram } from './run-program';
import { readme, SNAPSHOT_FILE, SOURCE_FILES, starterFiles } from './starter-files';
import { isTaken, nearestFolder, requireFree, writeAll } from './target';

export interface InitOptions extends Omit<Sources, 'guesses'> {
  readonly folder: string;
  /** Whether to install the packages, and then write the generated files, dist/ and the first snapshot. */
  readonly install: boolean;
  readonly onStep?: (label: string) => void;
  /** @default - the one that is running */
  readonly crosswave?: Installed;
}

export interface InitResult {
  readonly folder: string;
  readonly dependency: string;
  readonly installed: boolean;
  /** The props that hold placeholders. */
  readonly placeholders: readonly string[];
  /** Where dist/ is in the enclosing repository, if the project is not at its root. */
  readonly repoPath?: string;
}

/** What finishes a project whose packages are not installed. */
export const FINISH = 'npm install && npx projen && npx projen build';

const STEPS: readonly (readonly [label: string, command: string, env?: Record<string, string>])[] = [
  ['Installing packages', 'npm install --include=dev --no-audit --no-fund'],
  ['Writing the project files', 'tsx .projenrc.ts', { PROJEN_DISABLE_POST: 'true' }],
  ['Formatting', `prettier --write ${SOURCE_FILES.join(' ')}`],
  ['Writing dist/', 'crosswave synth'],
  ['Taking the first snapshot', 'vitest run --update test/platform.test.ts'],
];

/** Where the folder is or will be in a Git repository, ending in a slash unless that is its root. */
function placeInRepository(folder: string, nearest: string): string | undefined {
  const prefix = askGit(nearest, 'rev-parse', '--show-prefix');
  const below = relative(nearest, folder).split(sep).filter(Boolean);
  return prefix === undefined ? undefined : prefix + below.map((name) => `${name}/`).join('');
}

async function archiveOf({ archive }: Dependency, options: InitOptions): Promise<Record<string, Buffer>> {
  if (!archive) return {};
  if (!options.crosswave && __filename.endsWith('.ts')) {
    options.onStep?.('Building crosswave from its source');
    runProgram(OWN_PACKAGE.folder, 'npm run prepare');
  }
  return { [archive]: await pack(options.crosswave ?? OWN_PACKAGE) };
}

function finish(folder: string, { onStep }: InitOptions): void {
  try {
    for (const [label, command, env] of STEPS) {
      onStep?.(label);
      runProgram(folder, command, env);
    }
  } catch (error) {
    const advice = `The project is written. Mend that, then run this in ${folder}: ${FINISH}`;
    throw new InputError(`${messageOf(error)}\n${advice}`, { cause: error });
  }
}

/** Starts a platform's repository. It writes nothing unless every file that it needs is free. */
export async function init(options: InitOptions): Promise<InitResult> {
  const folder = resolve(options.folder);
  const nearest = nearestFolder(folder);
  const dependency = dependencyOn(options.crosswave ?? OWN_PACKAGE);
  const later = [...GENERATED_FILES, SNAPSHOT_FILE, 'package-lock.json', 'dist'];
  const paths = [...SOURCE_FILES, ...later, ...(dependency.archive ? [dependency.archive] : [])];
  requireFree(folder, paths);

  const guesses = { name: kebabCase(basename(folder)), repoUrl: askGit(nearest, 'config', 'remote.origin.url') };
  const answers = await gatherAnswers({ ...options, guesses });
  const place = placeInRepository(folder, nearest);
  const repoPath = place ? `${place}dist` : undefined;
  const files = starterFiles({ ...answers, dependency: dependency.spec, repoPath });
  const archive = await archiveOf(dependency, options);

  // The questions may have taken a while.
  requireFree(folder, paths);
  writeAll(folder, {
    ...(isTaken(join(folder, 'README.md')) ? {} : { 'README.md': readme(answers) }),
    ...archive,
    ...files,
  });
  if (place === undefined) askGit(folder, 'init', '--quiet', '--initial-branch=main');
  if (options.install) finish(folder, options);
  const { placeholders } = answers;
  return { folder, dependency: dependency.spec, installed: options.install, placeholders, repoPath };
}
