import { identityOf } from '../../../../base/manifest/object';
import { folderOf } from '../../../gitops/folders';
import type { FleetRule } from '../../rule';
import { isExample, mention, repeats } from '../../together';

export const lastFileWins: FleetRule = {
  id: 'order/last-file-wins',
  severity: 'warning',
  why: 'Two files of one folder define the same object. They are checked as alternatives, but if the folder is applied whole, one silently replaces the other.',
  fix: 'Rename or remove one of the objects. Keep alternatives in folders of their own, or under examples/.',
  *checkFleet(clusters) {
    const loose = clusters
      .filter(({ deployment }) => deployment.units.length === 0)
      .flatMap((cluster) => cluster.manifests.map((manifest) => ({ cluster, manifest })));
    const pairs = repeats(loose, ({ manifest }) =>
      manifest.object.metadata?.name === undefined
        ? undefined
        : `${folderOf(manifest)}\n${identityOf(manifest.object)}`,
    );
    for (const [{ cluster, manifest }, first] of pairs) {
      if (cluster === first.cluster || isExample(manifest)) continue;
      yield { cluster, object: manifest, message: `The same folder also defines ${mention(first.manifest)}.` };
    }
  },
};
