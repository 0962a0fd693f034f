import { identityOf, type KubeObject } from '../../../base/manifest/object';
import type { Manifest } from '../../../base/manifest/read';
import type { SchemaRegistry } from '../../schema/registry';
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
  readonly isRepeated: (identity: string) => boolean;
}

/** Runs `work` for one object, unless something stops it, which is then reported. */
export function unlessStopped<T>(manifest: Manifest, context: Context, work: () => T): T | undefined {
  try {
    if (context.isRepeated(identityOf(manifest.object))) {
      stop('The input holds it more than once.', 'Run migrate on the files of one cluster at a time.');
    }
    if (manifest.object.metadata?.annotations?.['crossplane.io/paused'] === 'true') {
      stop(
        'It is paused, so it would neither let go nor be deleted.',
        'Remove the annotation crossplane.io/paused first.',
      );
    }
    return work();
  } catch (error) {
    if (!(error instanceof Stop)) throw error;
    context.report.add(manifest, error.problem);
    return undefined;
  }
}
