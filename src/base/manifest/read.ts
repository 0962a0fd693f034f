import { InputError } from '../errors';
import { roleOfDocument, roleOfUnparsable, rolesByPath, type SkipReason } from './file-roles';
import { filesInMemory, filesOnDisk, type FileSource, withinSizeLimit } from './file-source';
import { type Finding, formatFinding } from './finding';
import { type FieldPath, isKubeObject, isRecord, type KubeObject, stringAt } from './object';
import { aliasBudget, parseYamlChunk, splitYamlStream, type YamlChunk, YamlError } from './parse-yaml';
import { lazyLineOf, type LineOf } from './positions';

/** An object and where it was read. Only `apiVersion` and `kind` are known to have their declared types. */
export interface Manifest {
  readonly object: KubeObject;
  readonly file?: string;
  /** The line of a field or, where the field is absent, of the nearest thing that would hold it. */
  lineOf(field?: FieldPath): number | undefined;
}

/** YAML or JSON that is not a manifest. A file that also holds manifests is listed for its other documents. */
export interface SkippedFile {
  readonly file: string;
  readonly reason: SkipReason;
  /** What could be parsed of it: the values, the patch, the kustomization. */
  readonly documents: readonly { readonly value: unknown; readonly lineOf: LineOf }[];
}

export interface ReadResult {
  readonly manifests: Manifest[];
  readonly findings: Finding[];
  readonly skipped: SkippedFile[];
  /** Every file that was seen, of whatever type. */
  readonly files: readonly string[];
}

/** The findings that reading can give. */
export const READ_RULES = {
  'manifest/unreadable': {
    severity: 'error',
    why: 'kubectl and Argo CD refuse a file that is not valid YAML or JSON, and with it the rest of its folder.',
    fix: 'Mend the YAML at or just above this line. Quote a value that holds ": " or starts with a symbol.',
  },
  'manifest/over-limit': {
    severity: 'error',
    why: 'A file over 64 MiB, nesting past 200 levels or an alias bomb would exhaust whatever reads it.',
    fix: 'Split or simplify the file, or move it out of the folder if it is not a manifest.',
  },
  'manifest/incomplete': {
    severity: 'error',
    why: 'Kubernetes cannot tell what an object is without both apiVersion and kind.',
    fix: 'Give the object both apiVersion and kind, as text.',
  },
  'manifest/duplicate-key': {
    severity: 'warning',
    why: 'kubectl and Argo CD silently keep only the last of two equal keys, and kustomize refuses the file.',
    fix: 'Remove one of the two keys. If they belong to two objects, put a "---" line between those.',
  },
} as const;

function finding(rule: keyof typeof READ_RULES, message: string, file: string, line?: number): Finding {
  const { severity, fix } = READ_RULES[rule];
  return { rule, severity, message, fix, file, line };
}

/** A manifest that was never in a file. */
export function manifestOf(object: KubeObject, file?: string): Manifest {
  return { object, file, lineOf: () => undefined };
}

/** Adds an object, or each item of a list. */
function addObject(value: unknown, file: string, lineOf: LineOf, into: ReadResult): void {
  if (!isKubeObject(value) || !value.apiVersion || !value.kind) {
    const missing = ['apiVersion', 'kind'].filter((field) => !stringAt(value, field)).join(' and no ');
    into.findings.push(finding('manifest/incomplete', `The object has no ${missing}.`, file, lineOf()));
  } else if (value.kind === 'List' || (value.kind.endsWith('List') && Array.isArray(value.items))) {
    // The API server leaves the header off the items of a typed list, such as a PodList.
    const header = value.kind === 'List' ? {} : { apiVersion: value.apiVersion, kind: value.kind.slice(0, -4) };
    for (const [index, item] of [value.items ?? []].flat().entries()) {
      const lineOfItem: LineOf = (field = []) => lineOf(['items', index, ...field]);
      addObject(isRecord(item) ? { ...header, ...item } : item, file, lineOfItem, into);
    }
  } else into.manifests.push({ object: value, file, lineOf });
}

interface ParsedFile {
  readonly documents: { value: unknown; lineOf: LineOf; duplicateKeyLine?: number }[];
  readonly failures: { chunk: YamlChunk; error: YamlError }[];
}

function parseFile(text: string): ParsedFile {
  const parsed: ParsedFile = { documents: [], failures: [] };
  const budget = aliasBudget(text);
  for (const chunk of splitYamlStream(text)) {
    try {
      let duplicateKeyLine: number | undefined;
      const value = parseYamlChunk(chunk, budget, (line) => (duplicateKeyLine = line));
      if (value !== null) parsed.documents.push({ value, lineOf: lazyLineOf(chunk), duplicateKeyLine });
    } catch (error) {
      if (!(error instanceof YamlError)) throw error;
      parsed.failures.push({ chunk, error });
      if (error.overLimit) break;
    }
  }
  return parsed;
}

function roleOfBrokenFile(text: string, { failures: [first] }: ParsedFile): SkipReason | undefined {
  if (!first || first.error.overLimit) return undefined;
  return roleOfUnparsable(text, text.split('\n', first.error.line).at(-1) ?? '');
}

function addFile(text: string | undefined, file: string, roleByPath: SkipReason | undefined, into: ReadResult): void {
  if (text === undefined) {
    into.findings.push(finding('manifest/over-limit', 'The file is not read: it is larger than 64 MiB.', file));
    return;
  }
  const parsed = parseFile(text);
  let reason = roleByPath ?? roleOfBrokenFile(text, parsed);
  if (reason) {
    into.skipped.push({ file, reason, documents: parsed.documents });
    return;
  }
  for (const { error } of parsed.failures) {
    const rule = error.overLimit ? 'manifest/over-limit' : 'manifest/unreadable';
    into.findings.push(finding(rule, `The YAML cannot be read: ${error.reason}.`, file, error.line));
  }
  const others: ParsedFile['documents'] = [];
  for (const document of parsed.documents) {
    const role = roleOfDocument(document.value, file);
    reason ??= role;
    if (role) others.push(document);
    else addObject(document.value, file, document.lineOf, into);
    if (role || document.duplicateKeyLine === undefined) continue;
    const message = 'This key is already set in the same map, and its earlier value is lost.';
    into.findings.push(finding('manifest/duplicate-key', message, file, document.duplicateKeyLine));
  }
  if (reason) into.skipped.push({ file, reason, documents: others });
}

/** The manifests in one text. */
export function parseManifests(text: string, file: string): ReadResult {
  const result: ReadResult = { manifests: [], findings: [], skipped: [], files: [file] };
  addFile(withinSizeLimit(text), file, undefined, result);
  return result;
}

/** The manifests in the `.yaml`, `.yml` and `.json` files of any source. */
export function readManifestsFrom(source: FileSource): ReadResult {
  const result: ReadResult = { manifests: [], findings: [], skipped: [], files: source.paths };
  const roleOf = rolesByPath(source);
  for (const path of source.paths) {
    if (/\.(?:ya?ml|json)$/i.test(path) || source.named?.has(path))
      addFile(source.read(path), path, roleOf(path), result);
  }
  return result;
}

/** Reads files, folders and `-` for standard input. Throws `InputError` only for a path that cannot be opened. */
export function readManifests(paths: readonly string[]): ReadResult {
  return readManifestsFrom(filesOnDisk(paths));
}

/** Reads a map from path to text, as `readManifests` would read the same files on disk. */
export function readManifestsInMemory(files: ReadonlyMap<string, string>): ReadResult {
  return readManifestsFrom(filesInMemory(files));
}

/** For work that cannot go on without all of its input: throws `InputError` if any manifest could not be read. */
export function requireReadable(result: ReadResult): ReadResult {
  const errors = result.findings.filter(({ severity }) => severity === 'error');
  if (errors.length === 0) return result;
  throw new InputError(['Some manifests cannot be read.', ...errors.map((error) => formatFinding(error))].join('\n\n'));
}

export function readManifestsOrThrow(paths: readonly string[]): Manifest[] {
  return requireReadable(readManifests(paths)).manifests;
}
