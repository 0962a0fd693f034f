import { compareText } from '../../../base/text';
import { groupBy } from '../../gitops/collections';
import { blobId, CLUSTER_MARKER, topFolderOf, type Untouched, type Version } from './version';

/** What Argo CD, kustomize, Helm or Terraform may read. Of other files only the path counts. */
const READ = /(?:\.(?:ya?ml|json|jsonnet|libsonnet|tpl|tf|tfvars|env|properties)|(?:^|\/)Kustomization)$/i;
const STATED_NAME = /crossplane\.io\/external-name: *"?([^"\r\n]+)/g;
/** synth names a file for the kind of its object. */
const KIND_OF_FILE = /\/([a-z0-9]+)_[^/]*$/;

export type Files = ReadonlyMap<string, string>;

/** Files that can be planned without any others. */
export interface Batch {
  readonly base: Files;
  readonly head: Files;
}

/** A cloud resource that the change starts to manage, or destroys. */
export interface Contested {
  readonly kind: string;
  readonly name: string;
}

function filesOf(version: Version, all: readonly string[] = []): Files {
  const paths = all.filter((path) => READ.test(path));
  const files = new Map(all.map((path) => [path, '']));
  for (const [index, content] of version.read(paths).entries()) {
    files.set(paths[index] ?? '', content.toString().replaceAll('\r\n', '\n'));
  }
  return files;
}

/** Two versions, split into the folders of the clusters that synth wrote, and the rest. */
export class Batches {
  private readonly paths: readonly [Map<string, string[]>, Map<string, string[]>];
  private readonly unchanged: Map<string, readonly string[]>;

  constructor(
    private readonly base: Version,
    private readonly head: Version,
    untouched: Untouched = new Map(),
  ) {
    this.unchanged = new Map(untouched);
    const markers = new Set(base.paths.filter((path) => path.endsWith(`/${CLUSTER_MARKER}`)));
    const clusters = new Set(
      head.paths.filter((path) => markers.has(path)).map((path) => path.slice(0, -CLUSTER_MARKER.length)),
    );
    const keyOf = (path: string): string => {
      const top = topFolderOf(path);
      return clusters.has(top) ? top : '';
    };
    this.paths = [groupBy(base.paths, keyOf), groupBy(head.paths, keyOf)];
  }

  /** One at a time, so that memory does not grow with the fleet. What has not changed is never parsed. */
  public *changed(): Iterable<Batch> {
    for (const key of [...new Set(this.paths.flatMap((side) => [...side.keys()]))].sort(compareText)) {
      const [before = [], after = []] = this.paths.map((side) => side.get(key));
      if (this.isUnchanged(before, after)) this.unchanged.set(key, after);
      else yield { base: filesOf(this.base, before), head: filesOf(this.head, after) };
    }
  }

  /** After `changed`: the clusters that have not changed, and in which an object states one of these names. */
  public *naming(contested: readonly Contested[]): Iterable<Batch> {
    const kinds = new Set(contested.map(({ kind }) => kind.toLowerCase()));
    const names = new Set(contested.map(({ name }) => name));
    const mayState = (path: string): boolean => {
      const kind = KIND_OF_FILE.exec(path)?.[1];
      return kind ? kinds.has(kind) : /\.ya?ml$/.test(path) && !path.includes('/bootstrap/');
    };
    const states = (content: Buffer): boolean =>
      [...content.toString().matchAll(STATED_NAME)].some(([, name = '']) => names.has(name));
    for (const paths of contested.length > 0 ? this.unchanged.values() : []) {
      if (!this.head.read(paths.filter(mayState)).some(states)) continue;
      const files = filesOf(this.head, paths);
      yield { base: files, head: files };
    }
  }

  private isUnchanged(before: readonly string[], after: readonly string[]): boolean {
    const known = new Set(before);
    if (before.length !== after.length || !after.every((path) => known.has(path))) return false;
    const paths = after.filter((path) => READ.test(path));
    return this.head.read(paths).every((content, index) => {
      const path = paths[index] ?? '';
      const blob = this.base.blobOf?.(path);
      return blob ? blob === blobId(content, blob.length) : this.base.read([path])[0]?.equals(content);
    });
  }
}
