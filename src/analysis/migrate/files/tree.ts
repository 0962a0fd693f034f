import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { dirname, join, posix, relative, resolve, sep } from 'node:path';
import { filesOnDisk, type FileSource, STDIN } from '../../../base/manifest/file-source';
import { groupKindOf } from '../../../base/manifest/object';
import { type Manifest, readManifestsFrom, type ReadResult } from '../../../base/manifest/read';
import { compareText } from '../../../base/text';
import { groupBy } from '../../gitops/collections';

export interface TreeFile {
  /** The file on disk that has these very bytes. */
  readonly original?: string;
  /** Absent for a file that cannot hold manifests, or is too large to read. */
  readonly text?: string;
  /** The permissions that it was given with. It may hold a Secret. */
  readonly mode?: number;
}

/** One version of the user's files. Paths start at the top of what was given. */
export class Tree {
  private parsed?: ReadResult;
  private sound?: readonly Manifest[];
  private byKind?: ReadonlyMap<string, Manifest[]>;

  /** `root` is where the top is on disk. */
  constructor(
    public readonly files: ReadonlyMap<string, TreeFile>,
    public readonly root: string,
  ) {}

  public get read(): ReadResult {
    if (this.parsed) return this.parsed;
    const source: FileSource = {
      paths: [...this.files.keys()].sort(compareText),
      named: new Set(this.texts().keys()),
      has: (path) => this.files.has(path) || (path.startsWith('..') && isFile(join(this.root, path))),
      read: (path) => this.files.get(path)?.text,
    };
    return (this.parsed = readManifestsFrom(source));
  }

  /** The files of which some part cannot be read. They are copied, and never edited. */
  public get broken(): ReadonlySet<string | undefined> {
    return new Set(this.read.findings.filter(({ severity }) => severity === 'error').map(({ file }) => file));
  }

  /** Those of the files that can be read whole. */
  public get manifests(): readonly Manifest[] {
    if (this.sound) return this.sound;
    const { broken } = this;
    return (this.sound = this.read.manifests.filter(({ file }) => !broken.has(file)));
  }

  /** `kind` as `groupKindOf` spells it. */
  public all(kind: string): readonly Manifest[] {
    this.byKind ??= groupBy(this.manifests, ({ object }) => groupKindOf(object));
    return this.byKind.get(kind) ?? [];
  }

  public texts(): Map<string, string> {
    return new Map([...this.files].flatMap(([path, { text }]) => (text === undefined ? [] : [[path, text] as const])));
  }

  public with(texts: ReadonlyMap<string, string>): Tree {
    const changed = [...texts].filter(([path, text]) => this.files.get(path)?.text !== text);
    if (changed.length === 0) return this;
    return new Tree(
      new Map([
        ...this.files,
        ...changed.map(([path, text]) => [path, { text, mode: this.files.get(path)?.mode }] as const),
      ]),
      this.root,
    );
  }

  public below(folder: string): Tree {
    const inside = [...this.files].filter(([path]) => path.startsWith(`${folder}/`));
    const files = new Map(inside.map(([path, file]) => [path.slice(folder.length + 1), file]));
    return new Tree(files, join(this.root, folder));
  }

  /** The path by which the user knows a file. */
  public shown(path: string): string {
    return posix.join(this.root.replaceAll(sep, '/'), path);
  }
}

/** The files that `result` rewrites, and whose bytes did not survive being read as UTF-8, each with its first such line. */
export function garbledIn(input: Tree, result: Tree): { path: string; line: number }[] {
  return [...input.files].flatMap(([path, { original, text = '' }]) => {
    const index = result.files.get(path)?.original ? -1 : text.indexOf('\ufffd');
    if (index < 0 || !original || isUtf8(readFileSync(original))) return [];
    return [{ path, line: text.slice(0, index).split('\n').length }];
  });
}

function isFile(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
}

/** The deepest folder that holds all that was given, spelled as the first was. */
function commonFolder(paths: readonly string[]): string {
  const folders = paths.filter((path) => path !== '-').map((path) => (isFile(path) ? dirname(path) : path));
  let root = folders[0] ?? '.';
  const isOutside = (folder: string): boolean => relative(root, folder).split(sep)[0] === '..';
  while (folders.some(isOutside)) root = join(root, '..');
  return root;
}

/** Throws `InputError` for a path that cannot be read. */
export function readTree(paths: readonly string[]): Tree {
  const disk = filesOnDisk(paths);
  const root = commonFolder(paths);
  const files = new Map<string, TreeFile>();
  for (const path of disk.paths) {
    const isRead = /\.(?:ya?ml|json)$|(?:^|\/)Kustomization$/i.test(path) || disk.named?.has(path);
    const text = isRead ? disk.read(path) : undefined;
    if (path === STDIN) files.set('stdin.yaml', { text });
    else
      files.set(relative(root, path).replaceAll(sep, '/'), {
        original: resolve(path),
        text,
        mode: statSync(path).mode,
      });
  }
  return new Tree(files, root);
}
