import { compareText } from '../../../base/text';
import { groupBy } from '../../gitops/collections';
import { blobId, type Version } from './version';

export const CLUSTER_MARKER = '.crosswave.json';

/** What Argo CD, kustomize, Helm or Terraform may read. Of other files only the path counts. */
const READ = /(?:\.(?:ya?ml|json|jsonnet|libsonnet|tpl|tf|tfvars|env|properties)|(?:^|\/)Kustomization)$/i;
const STATED_NAME = /crossplane\.io\/external-name: *"?([^"\n]+)/;

export type Files = ReadonlyMap<string, string>;

/** Files that can be planned without any others. */
export interface Batch {
  readonly base: Files;
  readonly head: Files;
}

/** Two versions, split into the folders of the clusters that synth wrote, and the rest. */
export class Batches {
  private readonly paths: readonly [Map<string, string[]>, Map<string, string[]>];
  private readonly unchangedByName = new Map<string, Set<string>>();

  constructor(
    private readonly base: Version,
    private readonly head: Version,
  ) {
    const markers = new Set(base.paths.filter((path) => path.endsWith(`/${CLUSTER_MARKER}`)));
    const clusters = new Set(
      head.paths.filter((path) => markers.has(path)).map((path) => path.slice(0, -CLUSTER_MARKER.length)),
    );
    const keyOf = (path: string): string => {
      const top = path.slice(0, path.indexOf('/') + 1);
      return clusters.has(top) ? top : '';
    };
    this.paths = [groupBy(base.paths, keyOf), groupBy(head.paths, keyOf)];
  }

  /** One at a time, so that memory does not grow with the fleet. What has not changed is never parsed. */
  public *changed(): Iterable<Batch> {
    for (const key of [...new Set(this.paths.flatMap((side) => [...side.keys()]))].sort(compareText)) {
      if (!this.isUnchanged(key)) yield this.load(key);
    }
  }

  /** After `changed`: the clusters that have not changed, and whose files state one of these external names. */
  public *naming(names: Iterable<string>): Iterable<Batch> {
    const keys = new Set([...names].flatMap((name) => [...(this.unchangedByName.get(name) ?? [])]));
    for (const key of keys) yield this.load(key);
  }

  private isUnchanged(key: string): boolean {
    const [before = [], after = []] = this.paths.map((side) => side.get(key));
    const known = new Set(before);
    if (before.length !== after.length || !after.every((path) => known.has(path))) return false;
    const paths = after.filter((path) => READ.test(path));
    const contents = this.head.read(paths);
    const isSame = contents.every((content, index) => {
      const path = paths[index] ?? '';
      const blob = this.base.blobOf?.(path);
      return blob ? blob === blobId(content, blob.length) : this.base.read([path])[0]?.equals(content);
    });
    for (const content of isSame ? contents : []) {
      const name = content.includes('external-name') && STATED_NAME.exec(content.toString())?.[1];
      // A copy, so that the name does not keep the whole text alive.
      if (name) this.unchangedByName.set(structuredClone(name), (this.unchangedByName.get(name) ?? new Set()).add(key));
    }
    return isSame;
  }

  private load(key: string): Batch {
    const filesOf = (version: Version, all: readonly string[] = []): Files => {
      const paths = all.filter((path) => READ.test(path));
      const files = new Map(all.map((path) => [path, '']));
      for (const [index, content] of version.read(paths).entries()) {
        files.set(paths[index] ?? '', content.toString().replaceAll('\r\n', '\n'));
      }
      return files;
    };
    return { base: filesOf(this.base, this.paths[0].get(key)), head: filesOf(this.head, this.paths[1].get(key)) };
  }
}
