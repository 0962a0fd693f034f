import { posix, sep } from 'node:path';
import type { Manifest, ReadResult, SkippedFile } from '../../base/manifest/read';
import { oncePerText } from '../../base/memo';
import { append, groupBy } from './collections';

export function folderOf({ file }: { readonly file?: string }): string {
  return posix.dirname(file ?? '');
}

/** The folder itself, then each one above it. */
export const upwardsFrom = oncePerText((folder): readonly string[] => {
  const parent = posix.dirname(folder);
  return parent === folder || posix.basename(folder) === '..' ? [folder] : [folder, ...upwardsFrom(parent)];
});

/** Joins without leaving a slash at the end. */
export function joinPath(...parts: string[]): string {
  return posix.join(...parts).replace(/(?<=.)\/$/, '');
}

/** The files of the input, by folder. */
export class Folders {
  /** The deepest folder that holds every file. */
  public readonly top: string;
  private readonly files = new Map<string, string[]>();
  private readonly subfolders = new Map<string, string[]>();
  private readonly known = new Set<string>();
  private readonly manifests: Map<string | undefined, Manifest[]>;
  private readonly skipped: Map<string, SkippedFile>;
  private readonly broken: Set<string | undefined>;
  private readonly readWhole: Set<string>;

  constructor(input: ReadResult, paths?: readonly string[]) {
    for (const file of input.files) append(this.files, posix.dirname(file), file);
    for (const folder of this.files.keys()) this.register(folder);
    this.manifests = groupBy(input.manifests, ({ file }) => file);
    this.skipped = new Map(input.skipped.map((skipped) => [skipped.file, skipped]));
    this.broken = new Set(input.findings.filter(({ severity }) => severity === 'error').map(({ file }) => file));
    const above = upwardsFrom(folderOf({ file: input.files[0] })).toReversed();
    this.top = above.find((folder) => this.files.has(folder) || this.subfolders.get(folder)?.length !== 1) ?? '.';
    this.readWhole = new Set(paths?.map((path) => joinPath(path.replaceAll(sep, '/'))) ?? [this.top]);
  }

  public has(folder: string): boolean {
    return this.known.has(folder);
  }

  /** Whether every file that the folder has is in the input. */
  public isReadWhole(folder: string): boolean {
    return upwardsFrom(folder).some((above) => this.readWhole.has(above));
  }

  public filesIn(folder: string): readonly string[] {
    return this.files.get(folder) ?? [];
  }

  public filesBelow(folder: string): string[] {
    return [...this.filesIn(folder), ...(this.subfolders.get(folder) ?? []).flatMap((sub) => this.filesBelow(sub))];
  }

  public manifestsIn(file: string): readonly Manifest[] {
    return this.manifests.get(file) ?? [];
  }

  public skippedAt(file: string): SkippedFile | undefined {
    return this.skipped.get(file);
  }

  /** Whether a file may hold objects that were not read as manifests. */
  public hidesObjects(file: string): boolean {
    const reason = this.skipped.get(file)?.reason;
    return this.broken.has(file) || reason === 'template' || reason === 'patch';
  }

  private register(start: string): void {
    const chain = upwardsFrom(start);
    for (const [index, folder] of chain.entries()) {
      if (this.known.has(folder)) return;
      this.known.add(folder);
      const parent = chain[index + 1];
      if (parent !== undefined) append(this.subfolders, parent, folder);
    }
  }
}

/** Gives shared things, such as settings, to the trees nearest to them and to no other. */
export class Nearby<T> {
  private readonly byFolder = new Map<string, T[]>();

  /** `occupied` holds each folder with a root in or below it. */
  constructor(things: Iterable<T>, folder: (thing: T) => string, occupied: ReadonlySet<string>) {
    for (const thing of things) {
      append(this.byFolder, upwardsFrom(folder(thing)).find((above) => occupied.has(above)) ?? '.', thing);
    }
  }

  /** One list for each folder from a root's own upwards. */
  public around(folder: string): (readonly T[])[] {
    return [...new Set([...upwardsFrom(folder), '.'])]
      .map((above) => this.byFolder.get(above))
      .filter((list) => !!list);
  }
}
