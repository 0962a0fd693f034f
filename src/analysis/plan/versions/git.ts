import { spawnSync } from 'node:child_process';
import { basename, dirname } from 'node:path';
import { InputError } from '../../../base/errors';
import { MAX_FILE_BYTES } from '../../../base/manifest/file-source';
import { groupBy } from '../../gitops/collections';
import { CLUSTER_MARKER, isIgnored, NOTHING, tooLarge, topFolderOf, type Untouched, type Version } from './version';

export interface GitBase {
  readonly version: Version;
  readonly note: string;
  /** `version` leaves these out. */
  readonly untouched?: Untouched;
  /** The text that a file of the work tree had in the base. */
  readonly textOf?: (file: string) => string | undefined;
}

/** Only commands that read are run, so neither the work tree nor the index changes. Undefined if git says no. */
function git(folder: string, args: readonly string[], input?: string): Buffer | undefined {
  const { status, stdout, error } = spawnSync('git', ['-C', folder, ...args], { input, maxBuffer: Infinity });
  if (error) throw new InputError(`Cannot run git: ${error.message}. Install it, or give --base a folder.`);
  return status === 0 ? stdout : undefined;
}

const ask = (folder: string, ...args: string[]): string | undefined => git(folder, args)?.toString().replace(/\n$/, '');

const commitOf = (folder: string, ref: string): string | undefined =>
  ask(folder, 'rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`);

function notFound(folder: string, problem: string, fix: string): InputError {
  const deepen = 'The clone is shallow: fetch its history, as with "fetch-depth: 0" for actions/checkout.';
  return new InputError(`${problem} ${ask(folder, 'rev-parse', '--is-shallow-repository') === 'true' ? deepen : fix}`);
}

const DEFAULT_BRANCHES = ['origin/HEAD', 'origin/main', 'origin/master', 'main', 'master'];

/** Where this branch left the default branch. */
function forkPoint(folder: string): { commit: string; name: string } {
  const fix = 'Say what to compare with, as in --base origin/trunk.';
  const branch = DEFAULT_BRANCHES.find((name) => commitOf(folder, name));
  if (!branch) throw notFound(folder, `This clone has none of ${DEFAULT_BRANCHES.join(', ')}.`, fix);
  const commit = ask(folder, 'merge-base', 'HEAD', branch);
  if (!commit) throw notFound(folder, `This clone has no commit that HEAD shares with ${branch}.`, fix);
  return { commit, name: `where this branch left ${branch}` };
}

/** Undefined for a link that leads nowhere. */
function readObjects(folder: string, names: readonly string[]): (Buffer | undefined)[] {
  if (names.length === 0) return [];
  const output = git(folder, ['cat-file', '--batch', '--follow-symlinks'], `${names.join('\n')}\n`) ?? Buffer.alloc(0);
  let offset = 0;
  return names.map((name) => {
    const start = output.indexOf('\n', offset) + 1;
    const header = output.toString('utf8', offset, start);
    const [, type, size] = /^(?:[0-9a-f]{40,} )?(\w+) (\d+)\n$/.exec(header) ?? [];
    offset = start + Number(size) + 1;
    if (type === 'dangling') return undefined;
    if (type !== 'blob') {
      throw new InputError(
        `Cannot read ${name} as a file: it is a submodule, a link to a folder or out of the repository, or not fetched. ` +
          'Check the base out with "git worktree add", and give --base that folder.',
      );
    }
    if (Number(size) > MAX_FILE_BYTES) throw tooLarge(name);
    return output.subarray(start, offset - 1);
  });
}

/** An entry of `ls-files -v --stage` for a plain file whose changes Git looks for. */
const WATCHED_FILE = 'H 100';

/**
 * Git's index knows which files still hold what was committed, so a fleet need not be read. A cluster counts only if Git
 * vouches for all of it: no new, ignored or linked file, and none that it was told not to look at.
 */
function untouchedSince(commit: string, folder: string): Untouched {
  const entriesOf = (...args: string[]): string[] | undefined =>
    ask(folder, '-c', 'core.fsmonitor=false', ...args)?.split('\0');
  const edited = entriesOf('diff-index', '-z', '--name-only', '--relative', commit, '--', '.');
  const unknown = entriesOf('ls-files', '-z', '--others');
  const indexed = entriesOf('ls-files', '-z', '-v', '--stage');
  if (!edited || !unknown || !indexed) return new Map();
  const pathOf = (entry: string): string => entry.slice(entry.indexOf('\t') + 1);
  const unwatched = indexed.filter((entry) => !entry.startsWith(WATCHED_FILE)).map(pathOf);
  const touched = new Set([...edited, ...unknown, ...unwatched].map(topFolderOf));
  const folders = [...groupBy(indexed.map(pathOf), topFolderOf)];
  return new Map(folders.filter(([top, paths]) => top && !touched.has(top) && paths.includes(top + CLUSTER_MARKER)));
}

/** More names than these may not fit on a command line. */
const MOST_NAMED = 100;

/** Entries of `ls-tree`, at any depth. */
function listTree(folder: string, commit: string, prefix: string, untouched: Untouched): string[] | undefined {
  const list = (...args: string[]): string[] | undefined =>
    ask(folder, '--literal-pathspecs', 'ls-tree', '-z', '--full-tree', ...args)
      ?.split('\0')
      .filter(Boolean);
  const whole = (): string[] | undefined => list('-r', commit, ...(prefix ? ['--', prefix.slice(0, -1)] : []));
  if (untouched.size === 0) return whole();
  const isWanted = (path: string): boolean => !untouched.has(topFolderOf(`${path.slice(prefix.length)}/`));
  const tops = list('--name-only', commit, ...(prefix ? ['--', prefix] : []))?.filter(isWanted);
  if (!tops?.length) return tops;
  if (tops.length <= MOST_NAMED) return list('-r', commit, '--', ...tops);
  return whole()?.filter((entry) => isWanted(entry.slice(entry.indexOf('\t') + 1)));
}

function treeVersion(folder: string, commit: string, prefix: string, untouched: Untouched): Version {
  const label = `${commit.slice(0, 12)}:${prefix}`;
  const listing = listTree(folder, commit, prefix, untouched);
  if (listing === undefined) throw new InputError(`Git cannot list ${label}. Check the path, and fetch the commit.`);
  const blobs = new Map<string, string | undefined>();
  for (const entry of listing) {
    const tab = entry.indexOf('\t');
    const path = entry.slice(tab + 1);
    if (isIgnored(path.slice(prefix.length))) continue;
    const isPlain = entry.startsWith('100') && path.startsWith(prefix);
    if (isPlain || readObjects(folder, [`${commit}:${path}`])[0]) {
      if (!path.startsWith(prefix)) throw new InputError(`${label} is not a folder. Give --base a folder.`);
      blobs.set(path.slice(prefix.length), isPlain ? entry.slice('100644 blob '.length, tab) : undefined);
    }
  }
  const nameOf = (path: string): string => blobs.get(path) ?? `${commit}:${prefix}${path}`;
  return {
    label,
    paths: [...blobs.keys()],
    blobOf: (path) => blobs.get(path),
    read: (paths) => readObjects(folder, paths.map(nameOf)).map((content) => content ?? Buffer.alloc(0)),
  };
}

/** The folder as it was at `base`, which is `REF` or `REF:PATH`. */
export function gitBase(base: string | undefined, folder: string): GitBase {
  const [, ref, path] = /^([^:]*)(?::(.*))?$/s.exec(base ?? '') ?? [];
  const own = ask(folder, 'rev-parse', '--show-prefix');
  if (own === undefined) {
    const cause = `git finds no repository that it trusts at ${folder}`;
    throw new InputError(`${base ? `There is no folder ${base}, and ${cause}` : cause}. Give --base a folder.`);
  }
  if (!base && !ask(folder, 'rev-list', '--all', '--max-count=1')) {
    return { version: NOTHING, note: 'The repository has no commit yet, so everything is new.' };
  }
  const { commit, name } = base ? { commit: commitOf(folder, ref ?? ''), name: ref } : forkPoint(folder);
  if (!commit)
    throw notFound(folder, `${base} is neither a folder nor a git ref here.`, 'Check the name, or fetch it.');

  const prefix = path === undefined ? own : `${path}/`.replace(/\/+$/, '/').replace(/^\.?\//, '');
  const untouched: Untouched = prefix === own ? untouchedSince(commit, folder) : new Map();
  const version = treeVersion(folder, commit, prefix, untouched);
  const isEmpty = version.paths.length + untouched.size === 0;
  if (isEmpty && path) throw new InputError(`${ref} has no folder ${path}. Give its path from the repository's root.`);
  if (isEmpty && git(folder, ['check-ignore', '--quiet', '.'])) {
    throw new InputError(`Git ignores ${folder}, so no commit has it. Commit it, or give --base a folder.`);
  }
  const lacks = ` It has no ${prefix || 'files'}, so everything is new. If the folder has moved, use --base REF:PATH.`;
  return {
    version,
    untouched,
    note: `The base is ${commit.slice(0, 12)} (${name}).${isEmpty ? lacks : ''}`,
    textOf: (file) => ask(dirname(file), 'cat-file', 'blob', `${commit}:./${basename(file)}`),
  };
}
