import type { FileSource } from '../../base/manifest/file-source';
import type { Finding } from '../../base/manifest/finding';
import { type Manifest, readManifestsFrom } from '../../base/manifest/read';

export interface ReadOptions {
  /** How long a server may stay silent. */
  readonly timeoutSeconds: number;
  readonly onProgress?: (done: number, total: number) => void;
}

/** What a source holds. */
export interface SourceContent {
  readonly manifests: readonly Manifest[];
  readonly findings: readonly Finding[];
  /** The package that it is, if it knows. */
  readonly package?: string;
}

function templateFinding(file: string): Finding {
  const message = 'This definition is a template, so it was not imported.';
  const fix = 'Render it first, as in "helm template CHART --include-crds | crosswave import -".';
  return { rule: 'import/template', severity: 'error', message, fix, file };
}

/** A NUL is the sign of another encoding, in which these words would not be seen. */
const MAY_DEFINE = /ResourceDefinition|openAPIV3Schema|\0/;

/** A source is often somebody's whole repository, so only files that may hold a definition get findings. */
export function readFiles(files: FileSource, { onProgress }: ReadOptions): SourceContent {
  const positions = new Map(files.paths.map((path, index) => [path, index]));
  const withDefinitions = new Set<string>();
  const unrelated = new Set<string | undefined>();
  const read = (path: string): string | undefined => {
    onProgress?.(positions.get(path) ?? 0, positions.size);
    const text = files.read(path);
    if (/^kind: *["']?C\w+ResourceDefinition\b/m.test(text ?? '')) withDefinitions.add(path);
    if (text !== undefined && !MAY_DEFINE.test(text)) unrelated.add(path);
    return text;
  };
  const { manifests, findings, skipped } = readManifestsFrom({ ...files, read });
  onProgress?.(positions.size, positions.size);
  const templates = skipped.filter(({ file, reason }) => reason === 'template' && withDefinitions.has(file));
  const relevant = findings.filter(({ file }) => !unrelated.has(file));
  return { manifests, findings: [...relevant, ...templates.map(({ file }) => templateFinding(file))] };
}

/** Reads texts by the names that reports give them, whatever their extensions. */
export function readTexts(texts: ReadonlyMap<string, string>, options: ReadOptions): SourceContent {
  const paths = [...texts.keys()];
  return readFiles({ paths, named: new Set(paths), has: () => false, read: (path) => texts.get(path) }, options);
}
