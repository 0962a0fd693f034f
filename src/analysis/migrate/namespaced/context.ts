import { identityOf, type KubeObject } from '../../../base/manifest/object';
import type { Manifest } from '../../../base/manifest/read';
import type { SchemaRegistry } from '../../schema/registry';
import type { Kustomization } from '../files/kustomizations';
import type { Tree } from '../files/tree';
import type { Report } from '../report';
import { Stop, stop } from './adoption';
import type { Exported } from './exported';

export interface Context {
  readonly tree: Tree;
  readonly schemas: SchemaRegistry;
  readonly exported: Exported;
  readonly report: Report;
  /** For what had no namespace. */
  readonly namespace: string;
  readonly groupFor: (old: string) => string;
  /** The manifest that describes the same object. */
  readonly find: (object: KubeObject) => Manifest | undefined;
  readonly kustomizations: ReadonlyMap<string, readonly Kustomization[]>;
  readonly isRepeated: (identity: string) => boolean;
}

/** These change neither an object's name nor its spec. */
const HARMLESS =
  /^(?:commonLabels|commonAnnotations|labels|images|replicas|configMapGenerator|secretGenerator|generatorOptions|sortOptions|buildMetadata)$/;

/** A step that is written for another name, or that a patch undoes, would keep nothing. */
function requireAsWritten({ file = '', object }: Manifest, { kustomizations }: Context): void {
  for (const kustomization of kustomizations.get(file) ?? []) {
    const [field] =
      Object.entries(kustomization.changes).find(([key, value]) =>
        key === 'namespace' ? (object.metadata?.namespace ?? value) !== value : !HARMLESS.test(key),
      ) ?? [];
    if (field)
      stop(
        `The ${field} of ${kustomization.file} may change it on its way to the cluster.`,
        'Run migrate on what "kustomize build" prints.',
      );
  }
}

export const isPaused = ({ metadata }: KubeObject): boolean =>
  metadata?.annotations?.['crossplane.io/paused'] === 'true';

/** Runs `work` for one object, unless something stops it, which is then reported. */
export function unlessStopped<T>(manifest: Manifest, context: Context, work: () => T): T | undefined {
  try {
    if (context.isRepeated(identityOf(manifest.object))) {
      stop('The input holds it more than once.', 'Run migrate on the files of one cluster at a time.');
    }
    if (isPaused(manifest.object)) {
      stop(
        'It is paused, so it would neither let go nor be deleted.',
        'Remove the annotation crossplane.io/paused first.',
      );
    }
    requireAsWritten(manifest, context);
    return work();
  } catch (error) {
    if (!(error instanceof Stop)) throw error;
    context.report.add(manifest, error.problem);
    return undefined;
  }
}
