import { copyFileSync, existsSync, mkdirSync, renameSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { InputError, messageOf } from '../errors';
import { FindingsError } from '../manifest/finding';
import { type OnProgress, withProgress } from '../progress';
import { formatManifest, readCheckedOut } from './folder-manifest';
import { type FolderPlan, isStale, UNDO_FOLDER } from './owned-folder';

/** File operations that can all be taken back. */
class Transaction {
  private readonly undoSteps: (() => void)[] = [];
  private readonly directories = new Set<string>();
  private scratchFiles = 0;

  public create(file: string, text: string): void {
    this.makeDirectory(dirname(file));
    try {
      writeFileSync(file, text, { flag: 'wx' });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') rmSync(file, { force: true });
      throw error;
    }
    this.undoSteps.push(() => rmSync(file));
  }

  /** Makes `root` with its first file, which is whole once it is there. Until then it has the undo folder's name. */
  public found(root: string, file: string, text: string): void {
    const draft = join(root, UNDO_FOLDER);
    this.create(draft, text);
    renameSync(draft, file);
    this.undoSteps.push(() => renameSync(file, draft));
  }

  /** Renaming, unlike writing the old text again, can be undone on a full disk. */
  public setAside(root: string, file: string): void {
    const aside = this.scratchFile(root);
    renameSync(file, aside);
    this.undoSteps.push(() => renameSync(aside, file));
  }

  /** The file is whole at every moment, as a manifest must be. */
  public swap(root: string, file: string, text: string): void {
    const next = this.scratchFile(root);
    writeFileSync(next, text);
    const previous = existsSync(file) ? this.scratchFile(root) : undefined;
    if (previous) copyFileSync(file, previous);
    renameSync(next, file);
    this.undoSteps.push(() => (previous ? renameSync(previous, file) : rmSync(file)));
  }

  public rollBack(): void {
    for (const step of this.undoSteps.reverse()) step();
  }

  private scratchFile(root: string): string {
    const scratch = join(root, UNDO_FOLDER);
    if (!this.directories.has(scratch)) {
      this.makeDirectory(root);
      rmSync(scratch, { recursive: true, force: true });
      mkdirSync(scratch);
      this.directories.add(scratch);
      this.undoSteps.push(() => rmSync(scratch, { recursive: true }));
    }
    return join(scratch, String(this.scratchFiles++));
  }

  private makeDirectory(directory: string): void {
    if (this.directories.has(directory)) return;
    if (!existsSync(directory)) {
      this.makeDirectory(dirname(directory));
      mkdirSync(directory);
      this.undoSteps.push(() => rmdirSync(directory));
    }
    this.directories.add(directory);
  }
}

function write(transaction: Transaction, { folder, created, changed, removed, previouslyOwned }: FolderPlan): void {
  const { path: root, header, files } = folder;
  // The manifest claims old and new files alike until the end, so that the next run can put a killed one right.
  const claimed = formatManifest(header, [...previouslyOwned, ...files.keys()]);
  const manifest = join(root, folder.manifestName);
  if (!existsSync(root)) transaction.found(root, manifest, claimed);
  else if (!existsSync(manifest) || readCheckedOut(manifest) !== claimed) transaction.swap(root, manifest, claimed);
  for (const path of [...changed, ...removed]) transaction.setAside(root, join(root, path));
  for (const path of [...changed, ...created]) transaction.create(join(root, path), files.get(path) ?? '');
  if (files.size > 0 && previouslyOwned.some((path) => !files.has(path))) {
    transaction.swap(root, manifest, formatManifest(header, files.keys()));
  }
}

/** Removes a directory and its parents, up to and with `root`, while they are empty. */
function removeEmpty(root: string, directory: string): void {
  try {
    rmdirSync(join(root, directory));
  } catch {
    return;
  }
  if (directory !== '.') removeEmpty(root, posix.dirname(directory));
}

function tidy({ folder, removed }: FolderPlan): void {
  rmSync(join(folder.path, UNDO_FOLDER), { recursive: true, force: true });
  if (folder.files.size === 0) rmSync(join(folder.path, folder.manifestName), { force: true });
  for (const directory of new Set([
    ...removed.map((path) => posix.dirname(path)),
    ...(folder.files.size === 0 ? ['.'] : []),
  ]))
    removeEmpty(folder.path, directory);
}

/** Brings all the folders up to date, or leaves them all as they were. */
export function applyPlans(plans: readonly FolderPlan[], onProgress?: OnProgress): void {
  const conflicts = plans.flatMap((plan) => plan.conflicts);
  if (conflicts.length > 0) throw new FindingsError(conflicts);

  const stale = plans.filter(isStale);
  const transaction = new Transaction();
  try {
    for (const plan of withProgress(stale, onProgress)) write(transaction, plan);
  } catch (error) {
    transaction.rollBack();
    throw new InputError(`Could not write the output, and left it as it was: ${messageOf(error)}`, { cause: error });
  }
  stale.forEach(tidy);
}
