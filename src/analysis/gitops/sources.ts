import { recordAt, stringAt, valueAt } from '../../base/manifest/object';
import type { Manifest } from '../../base/manifest/read';
import { groupBy } from './collections';
import { folderOf, type Folders } from './folders';
import { matchesGlob } from './glob';
import type { Source } from './model';
import { folderAt, inferMount, type Mount } from './mount';
import type { DeclaredSource, Dialect } from './dialect';
import { repositoryKey } from './argocd/application';
import { crossplaneInstall, installsMoreThanCrossplane, isCrossplaneChart } from './argocd/helm';
import { markerIn, strayMarker, straysAmong } from './argocd/strays';

/** The repository and the revision that the input is taken to be. */
export interface Checkout {
  readonly repository: string;
  readonly revision: string;
  readonly mount: Mount;
}

export interface ResolvedSource {
  readonly source: Source;
  readonly inSight: boolean;
  readonly inline?: readonly Manifest[];
}

const repositoryOf = (spec: unknown): string => repositoryKey(stringAt(spec, 'repoURL') ?? '');
const revisionOf = (spec: unknown): string =>
  (stringAt(spec, 'targetRevision') ?? '').replace(/^(?:HEAD|main|master)$/, '');
const pathOf = (spec: unknown): string | undefined => (stringAt(spec, 'chart') ? undefined : stringAt(spec, 'path'));

export function checkoutOf(spec: unknown, mount: Mount): Checkout {
  return { repository: repositoryOf(spec), revision: revisionOf(spec), mount };
}

/** What a root's own paths say about the input. */
function inferCheckout(application: Manifest, dialect: Dialect, folders: Folders): Checkout | undefined {
  for (const { spec, inline } of dialect.sourcesOf(application)) {
    const path = inline ? undefined : pathOf(spec);
    const mount = path === undefined ? undefined : inferMount(path, folderOf(application), folders);
    if (mount) return checkoutOf(spec, mount);
  }
  return undefined;
}

/** A folder is in one repository. A path in any other, such as `.` in a team's own, matches the input only by chance. */
function withoutCoincidences(checkouts: ReadonlyMap<Manifest, Checkout | undefined>): Map<Manifest, Checkout> {
  const found = [...checkouts].filter((entry): entry is [Manifest, Checkout] => !!entry[1]);
  const likeliest = [...groupBy(found, ([application]) => folderOf(application)).values()].flatMap((neighbours) => {
    const byRepository = [...groupBy(neighbours, ([, { repository }]) => repository).values()];
    const most = Math.max(...byRepository.map(({ length }) => length));
    return byRepository.filter(({ length }) => length === most).flat();
  });
  return new Map(likeliest);
}

/** Applications side by side share a checkout, even one whose own path leads nowhere. */
export function inferCheckouts(
  applications: readonly Manifest[],
  dialect: Dialect,
  folders: Folders,
): Map<Manifest, Checkout | undefined> {
  const own = withoutCoincidences(new Map(applications.map((one) => [one, inferCheckout(one, dialect, folders)])));
  const known = new Map<string, Checkout>();
  for (const [application, checkout] of own) {
    known.set(`${folderOf(application)} ${checkout.repository}`, checkout);
  }
  const ofNeighbour = (application: Manifest): Checkout | undefined =>
    dialect
      .sourcesOf(application)
      .map(({ spec }) => known.get(`${folderOf(application)} ${repositoryOf(spec)}`))
      .find(Boolean);
  return new Map(applications.map((application) => [application, own.get(application) ?? ofNeighbour(application)]));
}

/** The controller drops a block that is empty, and then goes by the files that it finds. */
function declares(spec: unknown, tool: string): boolean {
  return Object.values(recordAt(spec, tool)).some(Boolean);
}

/** The files that a directory source reads. Its patterns are matched against the path from the folder down. */
function directoryFiles(spec: unknown, folder: string, folders: Folders): string[] {
  const include = stringAt(spec, 'directory', 'include');
  const exclude = stringAt(spec, 'directory', 'exclude');
  const files = valueAt(spec, 'directory', 'recurse') === true ? folders.filesBelow(folder) : folders.filesIn(folder);
  return files.filter((file) => {
    const relative = folder === '.' ? file : file.slice(folder.length + 1);
    if (!/\.(?:ya?ml|json|jsonnet)$/.test(file) || (exclude && matchesGlob(exclude, relative))) return false;
    return !include || matchesGlob(include, relative);
  });
}

function readFolder(
  { spec, heedsMarkers }: DeclaredSource,
  folder: string,
  folders: Folders,
): Pick<Source, 'state' | 'files' | 'strays'> {
  const nothing = { files: [], strays: [] };
  if (!folders.has(folder)) return { ...nothing, state: folders.isReadWhole(folder) ? 'missing' : 'unseen' };
  const namesTool = declares(spec, 'helm') || declares(spec, 'kustomize') || !!valueAt(spec, 'plugin');
  if (namesTool) return { ...nothing, state: 'opaque' };
  const marker = declares(spec, 'directory') && !heedsMarkers ? undefined : markerIn(folder, folders);
  if (marker) return { state: 'opaque', files: [], strays: strayMarker(marker, folders) };
  const files = directoryFiles(spec, folder, folders);
  return { state: 'read', files, strays: straysAmong(files, folders) };
}

export function resolveSource(given: DeclaredSource, checkout: Checkout | undefined, folders: Folders): ResolvedSource {
  const { field, spec, inline, runsTemplates } = given;
  const path = pathOf(spec);
  const declared = { field, spec, repository: stringAt(spec, 'repoURL') ?? '', path, files: [], strays: [] };
  if (inline) {
    const files = inline.flatMap(({ file }) => file ?? []);
    return { source: { ...declared, state: 'read', files, runsTemplates: runsTemplates?.() }, inSight: true, inline };
  }
  if (isCrossplaneChart(spec)) {
    const source: Source = { ...declared, state: 'opaque', crossplane: crossplaneInstall(spec) };
    return { source, inSight: !installsMoreThanCrossplane(spec) };
  }
  if (path === undefined) {
    // A source with a `ref` and no path only lends its files to another.
    const lendsOnly = !!stringAt(spec, 'ref') && !stringAt(spec, 'chart');
    return { source: { ...declared, state: lendsOnly ? 'read' : 'opaque' }, inSight: lendsOnly };
  }
  const folder = checkout?.repository === repositoryOf(spec) ? folderAt(checkout.mount, path) : undefined;
  if (folder === undefined) return { source: { ...declared, state: 'unseen' }, inSight: false };

  const found = readFolder(given, folder, folders);
  // The files are the best guess at another revision, but prove nothing about what it lacks.
  const isThisRevision = checkout?.revision === revisionOf(spec);
  const state = found.state === 'missing' && !isThisRevision ? 'unseen' : found.state;
  const isHidden = (file: string): boolean => file.endsWith('.jsonnet') || folders.hidesObjects(file);
  const inSight = state === 'read' && isThisRevision && folders.isReadWhole(folder) && !found.files.some(isHidden);
  // V8 gives an object that starts with a spread and then adds a field a hidden class of its own.
  return { source: { folder, runsTemplates: runsTemplates?.(folder), ...declared, ...found, state }, inSight };
}
