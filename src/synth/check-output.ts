import type { Rule } from '../analysis/check';
import { judge } from '../analysis/check/judge';
import { staticCredentials } from '../analysis/check/rules/identity/keys';
import { rulesWith } from '../analysis/check/table';
import type { ClusterView } from '../analysis/check/view';
import { viewsOf } from '../analysis/check/views';
import type { Deployment } from '../analysis/gitops';
import type { SchemaRegistry } from '../analysis/schema/registry';
import type { Finding } from '../base/manifest/finding';
import { type Manifest, manifestOf, type ReadResult, readManifestsInMemory } from '../base/manifest/read';
import { Memo } from '../base/memo';
import type { OnProgress } from '../base/progress';
import { placeOf } from './construct-findings';
import type { Layout } from './layout';
import type { PlacedObject } from './output';

/** Stands for the output folder in the paths that rules see. */
const ROOT = 'dist';
const MENTIONED_FILE = new RegExp(`\\((${ROOT}/[^()\\s]+)\\)`, 'g');

/** In anybody's manifests a stored key is a warning. A platform has one only if its code says why. */
function refusingStaticKeys(finding: Finding): Finding {
  if (finding.rule !== staticCredentials.id) return finding;
  const fix = `${finding.fix} To keep the key, say why: suppress(object, '${finding.rule}', 'the reason').`;
  return { ...finding, severity: 'error', fix };
}

/** Runs `crosswave check` on clusters that are not written yet. */
export class OutputCheck {
  private readonly views = new Map<ClusterView, string>();
  private readonly sources = new Map<string, PlacedObject['construct']>();
  /** Most clusters have the same files that hold no object, such as the patch for argocd-cm. */
  private readonly texts = new Memo<ReadResult>();

  constructor(
    private readonly schemas: SchemaRegistry,
    private readonly ownRules?: readonly Rule[],
  ) {}

  /** Returns what the cluster's files deploy. */
  public add(cluster: string, { objects, files }: Pick<Layout, 'objects' | 'files'>): Deployment[] {
    const folder = `${ROOT}/${cluster}`;
    const objectFiles = new Map<string, string>();
    const manifests: Manifest[] = objects.map(({ object, construct, path }) => {
      const file = `${folder}/${path}`;
      objectFiles.set(path, file);
      this.sources.set(file, construct);
      return manifestOf(object, file);
    });
    const others = this.read([...files].filter(([path]) => !objectFiles.has(path)));
    const moved = <T extends { readonly file?: string }>(each: T): T => ({ ...each, file: `${folder}/${each.file}` });
    const input: ReadResult = {
      manifests: [...manifests, ...others.manifests.map(moved)],
      skipped: others.skipped.map(moved),
      findings: [],
      files: Array.from(files.keys(), (path) => objectFiles.get(path) ?? `${folder}/${path}`),
    };
    const views = viewsOf(input, [], this.schemas, { paths: [ROOT], areShared: true });
    for (const view of views) this.views.set(view, cluster);
    return views.map(({ deployment }) => deployment);
  }

  /**
   * What is wrong in each cluster that was added, and between them, at the construct that it came from. A construct with
   * an error in `known` would only have it repeated in other words, and is passed over.
   */
  public findings(known: readonly Finding[], onProgress?: OnProgress): Finding[] {
    const faulty = new Set(known.flatMap(({ severity, path }) => (severity === 'error' && path ? path : [])));
    return judge(rulesWith(this.ownRules), [...this.views.keys()], onProgress)
      .filter(({ suppressedFor }) => !suppressedFor)
      .map(({ finding, cluster }) => {
        const source = this.sources.get(finding.file ?? '');
        const message = finding.message.replace(MENTIONED_FILE, (mention, file: string) => {
          const other = this.sources.get(file);
          return other ? `(${other.node.path})` : mention;
        });
        const place = source && { file: undefined, line: undefined, ...placeOf(source) };
        return { ...refusingStaticKeys(finding), ...place, message, cluster: this.views.get(cluster) };
      })
      .filter(({ path }) => !faulty.has(path ?? ''));
  }

  private read(files: readonly (readonly [string, string])[]): ReadResult {
    const yaml = files.filter(([path]) => /\.ya?ml$/.test(path));
    return this.texts.get(yaml.flat(), () => readManifestsInMemory(new Map(yaml)));
  }
}
