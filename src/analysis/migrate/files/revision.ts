import { roleOfDocument } from '../../../base/manifest/file-roles';
import { type FieldPath, isKubeObject, type JsonRecord, type KubeObject, refOf } from '../../../base/manifest/object';
import { aliasBudget, parseYamlChunk, splitYamlStream } from '../../../base/manifest/parse-yaml';
import type { Manifest } from '../../../base/manifest/read';
import { toYaml } from '../../../base/manifest/write-yaml';
import { append, groupBy } from '../../gitops/collections';
import type { Edit } from '../types';
import { draftOf, originOf } from './draft';
import { headerOf, reprint } from './reprint';
import type { Tree } from './tree';

/** An object to change in place. */
export type Draft = JsonRecord & { apiVersion: string; kind: string };

export const draftFrom = ({ object }: Manifest): Draft => draftOf(object);

/** What stands in the place of one manifest. */
interface Slot {
  /** Absent if it is removed. */
  self?: KubeObject;
  readonly added: KubeObject[];
}

function isList(value: unknown): value is KubeObject {
  return isKubeObject(value) && (value.kind === 'List' || (value.kind.endsWith('List') && Array.isArray(value.items)));
}

/** Writes the slots of one file back into its text. Documents that have none keep their bytes. */
class FileWriter {
  private next = 0;
  private isTouched = false;
  private readonly added = new Set<unknown>();
  private readonly places = new Map<unknown, FieldPath>();

  constructor(
    private readonly path: string,
    private readonly manifests: readonly Manifest[],
    private readonly slots: ReadonlyMap<Manifest, Slot>,
  ) {}

  public write(text: string): string {
    const budget = aliasBudget(text);
    const newline = text.includes('\r\n') ? '\r\n' : '\n';
    return splitYamlStream(text)
      .map((chunk, index) => {
        const value = parseYamlChunk(chunk, budget);
        if (value === null || roleOfDocument(value, this.path)) return chunk.text;
        this.isTouched = false;
        const documents = this.replacements(value, []);
        return this.isTouched ? this.print(chunk.text, value, documents, newline, index === 0) : chunk.text;
      })
      .join('');
  }

  /** Meets the objects in the order in which the reader listed them. */
  private replacements(value: unknown, path: FieldPath): unknown[] {
    if (isList(value)) {
      const items = [value.items ?? []]
        .flat()
        .flatMap((item, index) => this.replacements(item, [...path, 'items', index]));
      const list = { ...value, items };
      this.places.set(list, path);
      return [list];
    }
    const manifest = this.manifests[this.next++];
    const slot = manifest && this.slots.get(manifest);
    this.isTouched ||= !!slot;
    const self = !slot || slot.self === manifest.object ? value : slot.self;
    const all = [...(self ? [self] : []), ...(slot?.added ?? [])];
    for (const each of slot?.added ?? []) this.added.add(each);
    for (const each of all) this.locate(each, path, each === value);
    return all;
  }

  private locate(value: unknown, top: FieldPath, isOriginal: boolean): void {
    const within = isOriginal ? [] : originOf(value);
    if (within) this.places.set(value, [...top, ...within]);
    if (typeof value !== 'object' || value === null) return;
    for (const [key, member] of Object.entries(value)) {
      if (typeof member === 'object') this.locate(member, isOriginal ? [...top, key] : top, isOriginal);
    }
  }

  private print(
    text: string,
    original: unknown,
    documents: readonly unknown[],
    newline: string,
    isFirst: boolean,
  ): string {
    const source = text.replaceAll('\r\n', '\n');
    const lines = (each: string): string => each.replaceAll('\n', newline);
    if (/^\s*\{\s*"/.test(text)) {
      // Argo CD reads one object from a JSON file.
      const value = documents.length === 1 ? documents[0] : { apiVersion: 'v1', kind: 'List', items: documents };
      return lines(`${JSON.stringify(value, undefined, /\n([ \t]+)"/.exec(source)?.[1] ?? '')}\n`);
    }
    const header = headerOf(source);
    const isSelf = (document: unknown): boolean => document === documents[0] && !this.added.has(document);
    const printed = documents.map((document) => {
      if (document === original) return text.endsWith('\n') || documents.length === 1 ? text : text + newline;
      if (!this.places.has(document)) return lines(`---\n${toYaml(document)}`);
      // The comments at the top of a file are the file's, and are neither copied nor removed with its first object.
      const own = isSelf(document) || !isFirst ? source : source.slice(header.length);
      const reprinted = reprint(own, document, (value) => this.places.get(value));
      return lines(isSelf(document) || reprinted.startsWith('---') ? reprinted : `---\n${reprinted}`);
    });
    return (isFirst && !documents.some(isSelf) ? lines(header) : '') + printed.join('');
  }
}

/** Changes to the objects of a tree, which give the next tree. */
export class Revision {
  public readonly edits: Edit[] = [];
  private readonly slots = new Map<Manifest, Slot>();
  private readonly newFiles = new Map<string, KubeObject[]>();

  constructor(public readonly tree: Tree) {}

  /** The draft that takes the manifest's place: the same one for each call. */
  public edit(manifest: Manifest, what: string): Draft {
    const slot = this.slotOf(manifest);
    if (slot.self === manifest.object) slot.self = draftFrom(manifest);
    this.note(manifest.file, manifest.object, what);
    return slot.self as Draft;
  }

  /** `draft` comes from `draftFrom(manifest)`. */
  public replace(manifest: Manifest, draft: Draft, what: string): void {
    this.slotOf(manifest).self = draft;
    this.note(manifest.file, manifest.object, what);
  }

  /** Adds an object below a manifest: a new one, or a draft of that manifest, which keeps its comments. */
  public addAfter(manifest: Manifest, object: KubeObject, what: string): void {
    this.slotOf(manifest).added.push(object);
    this.note(manifest.file, object, what);
  }

  /** `path` is not in the tree yet. */
  public addInFile(path: string, object: KubeObject, what: string): void {
    append(this.newFiles, path, object);
    this.note(path, object, what);
  }

  public remove(manifest: Manifest, what: string): void {
    this.slotOf(manifest).self = undefined;
    this.note(manifest.file, manifest.object, what);
  }

  public result(): Tree {
    const texts = new Map([...this.newFiles].map(([path, objects]) => [path, objects.map(toYaml).join('---\n')]));
    const byFile = groupBy(this.tree.manifests, ({ file }) => file);
    for (const path of new Set([...this.slots.keys()].map(({ file = '' }) => file))) {
      const writer = new FileWriter(path, byFile.get(path) ?? [], this.slots);
      texts.set(path, writer.write(this.tree.files.get(path)?.text ?? ''));
    }
    return this.tree.with(texts);
  }

  private slotOf(manifest: Manifest): Slot {
    const slot = this.slots.get(manifest) ?? { self: manifest.object, added: [] };
    this.slots.set(manifest, slot);
    return slot;
  }

  private note(file: string | undefined, object: KubeObject, what: string): void {
    this.edits.push({ file, object: refOf(object), what });
  }
}
