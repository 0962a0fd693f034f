import { posix } from 'node:path';
import type { FileSource } from './file-source';
import { groupOf, isKubeObject, isRecord, listAt, stringAt } from './object';
import { parseYamlDocuments, YamlError } from './parse-yaml';

/** Why a file, or a document in it, is not taken for a manifest. */
export type SkipReason = 'template' | 'helm-values' | 'kustomization' | 'patch' | 'not-a-manifest';

export const KUSTOMIZATION_FILES: readonly string[] = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

function ancestorsOf(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === path ? [] : [folder, ...(posix.basename(folder) === '..' ? [] : ancestorsOf(folder))];
}

function patchesListedIn(file: string, source: FileSource): string[] {
  let kustomization: unknown;
  try {
    [kustomization] = parseYamlDocuments(source.read(file) ?? '');
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
  }
  return ['patches', 'patchesStrategicMerge', 'patchesJson6902', 'transformers', 'generators']
    .flatMap((field) => listAt(kustomization, field))
    .map((entry) => stringAt(entry) ?? stringAt(entry, 'path'))
    .filter((path) => path !== undefined)
    .map((path) => posix.join(posix.dirname(file), path));
}

/** Tells from a file's name and neighbours that it is input to Helm or kustomize, however much it looks like a manifest. */
export function rolesByPath(source: FileSource): (path: string) => SkipReason | undefined {
  const oneFilePerFolder = new Map(source.paths.map((path) => [posix.dirname(path), path]));
  const folders = [...new Set([...oneFilePerFolder.values()].flatMap(ancestorsOf))];
  const charts = new Set(folders.filter((folder) => source.has(posix.join(folder, 'Chart.yaml'))));
  const patches = new Set(
    folders
      .flatMap((folder) => KUSTOMIZATION_FILES.map((name) => posix.join(folder, name)))
      .filter((file) => source.has(file))
      .flatMap((file) => patchesListedIn(file, source)),
  );
  const isChartTemplates = (folder: string): boolean =>
    posix.basename(folder) === 'templates' && charts.has(posix.dirname(folder));

  return (path) => {
    const name = posix.basename(path);
    if (patches.has(path) || /\.patch\.(?:ya?ml|json)$/.test(name)) return 'patch';
    if (charts.size === 0) return undefined;
    if (ancestorsOf(path).some(isChartTemplates)) return 'template';
    return name.startsWith('values') && charts.has(posix.dirname(path)) ? 'helm-values' : undefined;
  };
}

/** Tells by its content that a document is not meant for a cluster. */
export function roleOfDocument(document: unknown, file: string): SkipReason | undefined {
  if (!isRecord(document)) return 'not-a-manifest';
  if ('$patch' in document) return 'patch';
  if (isKubeObject(document)) {
    if (groupOf(document) === 'kustomize.config.k8s.io') return 'kustomization';
    const isKubeconfig = document.apiVersion === 'v1' && document.kind === 'Config';
    return isKubeconfig ? 'not-a-manifest' : undefined;
  }
  const name = posix.basename(file);
  if (KUSTOMIZATION_FILES.includes(name)) return 'kustomization';
  if (/(?:^|[-._])values\b/.test(name)) return 'helm-values';
  const lacksOneHeader = ('apiVersion' in document || 'kind' in document) && isRecord(document.metadata);
  return lacksOneHeader ? undefined : 'not-a-manifest';
}

const HELM_ACTION = /\{\{[^{}\n]*\.(?:Values|Release|Chart|Capabilities)\b/;
const BARE_ACTION = /^[ \t]*(?:- +)?(?:[\w./-]+: +)?\{[{%]/m;
/** These hold templates as text, so an action that breaks their YAML is a mistake. */
const HOLDS_TEMPLATES = /^kind: *["']?(?:Composition|ApplicationSet)\b/m;

/** Tells a broken manifest, which gives undefined, from text that was never meant to be one. */
export function roleOfUnparsable(text: string, faultyLine: string): SkipReason | undefined {
  if (HELM_ACTION.test(text)) return 'template';
  const hasActions = BARE_ACTION.test(faultyLine) || /^\{[{%]/m.test(text);
  if (hasActions && !HOLDS_TEMPLATES.test(text)) return 'template';
  const unpadded = text.replaceAll('\0', '');
  return /\bapiVersion["']?\s*:/.test(unpadded) && /\bkind\b/.test(unpadded) ? undefined : 'not-a-manifest';
}
