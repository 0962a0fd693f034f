import { posix } from 'node:path';
import { KUSTOMIZATION_FILES } from '../../../base/manifest/file-roles';
import { isKubeObject, listAt, stringAt } from '../../../base/manifest/object';
import { type Folders, joinPath } from '../folders';
import type { Stray } from '../model';

/** The file that hands a folder to Helm or kustomize. */
export function markerIn(folder: string, folders: Folders): string | undefined {
  const named = (names: readonly string[]): string | undefined =>
    folders.filesIn(folder).find((file) => names.some((name) => file.endsWith(name) && posix.basename(file) === name));
  return named(['Chart.yaml']) ?? named(KUSTOMIZATION_FILES);
}

/** Any mention counts, as a kustomization has many fields that name files. */
function unlistedIn(kustomization: unknown, files: readonly string[]): string[] {
  const mentioned = new Set(JSON.stringify(kustomization ?? '').split(/["=/]/));
  return files.filter((file) => !mentioned.has(posix.basename(file)));
}

/** A marker is a stray only where it hides manifests. */
export function strayMarker(marker: string, folders: Folders): Stray[] {
  const folder = posix.dirname(marker);
  const document = folders.skippedAt(marker)?.documents[0]?.value;
  const beside = folders.filesIn(folder).filter((file) => folders.manifestsIn(file).length > 0);
  const isChart = posix.basename(marker) === 'Chart.yaml';
  const hidden = isChart ? beside : document ? unlistedIn(document, beside) : [];
  if (hidden.length === 0) return [];
  const hasContent = isChart
    ? folders.has(joinPath(folder, 'templates')) || listAt(document, 'dependencies').length > 0
    : ['resources', 'bases', 'components', 'helmCharts', 'generators'].some((key) => listAt(document, key).length > 0);
  return [{ file: marker, effect: hasContent ? 'hides-some' : 'hides-all', hidden }];
}

/** Argo CD passes over YAML that is no manifest, but not over such JSON, and it applies whatever has a kind. */
export function straysAmong(files: readonly string[], folders: Folders): Stray[] {
  return files.flatMap((file): Stray[] => {
    const skipped = folders.skippedAt(file);
    const values = skipped?.documents.map(({ value }) => value) ?? [];
    const isForeignJson = !!skipped && file.endsWith('.json') && !values.some((value) => stringAt(value, 'kind'));
    const isKustomization = skipped?.reason === 'kustomization' && values.some(isKubeObject);
    return isForeignJson || isKustomization ? [{ file, effect: 'fails-sync', hidden: [] }] : [];
  });
}
