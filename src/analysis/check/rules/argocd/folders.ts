import { posix } from 'node:path';
import { count } from '../../../../base/text';
import { type Source, type Stray, titleOf, type Unit } from '../../../gitops';
import { folderOf, upwardsFrom } from '../../../gitops/folders';
import { valueAt } from '../../../../base/manifest/object';
import type { ClusterRule, FleetRule } from '../../rule';
import type { ClusterView } from '../../view';

function sourcesIn(cluster: ClusterView): { unit: Unit; source: Source; cluster: ClusterView }[] {
  return cluster.deployment.units.flatMap((unit) => unit.sources.map((source) => ({ unit, source, cluster })));
}

export const missingPath: ClusterRule = {
  id: 'argocd/missing-path',
  severity: 'error',
  why: 'An Application whose path does not exist syncs nothing, and still reports itself Healthy.',
  fix: 'Correct the path. Git keeps no empty folder, so give one a .gitkeep.',
  *check(cluster) {
    for (const { unit, source } of cluster.memo(sourcesIn)) {
      if (source.state !== 'missing') continue;
      const message = `The path "${source.path}" does not exist: there is no file in ${source.folder}.`;
      yield { object: unit.manifest, field: [...source.field, 'path'], message };
    }
  },
};

function effectOf({ file, effect, hidden }: Stray, unit: Unit): string {
  if (effect === 'fails-sync') return `${titleOf(unit)} reads this file as a manifest, and then syncs nothing.`;
  const tool = posix.basename(file) === 'Chart.yaml' ? 'Helm' : 'kustomize';
  const names = hidden
    .slice(0, 3)
    .map((name) => posix.basename(name))
    .join(', ');
  return (
    `This file hands the folder of ${titleOf(unit)} to ${tool}, which leaves out ` +
    `${count(hidden.length, 'file')} of manifests: ${names}${hidden.length > 3 ? ', …' : '.'}`
  );
}

export const strayFile: ClusterRule = {
  id: 'argocd/stray-file',
  severity: 'error',
  why: 'A Chart.yaml or a kustomization changes how Argo CD reads a folder, and JSON that is no manifest stops its sync.',
  fix: 'Move the file out of the folder, or exclude it with directory.exclude. In a kustomization, list every manifest.',
  *check(cluster) {
    for (const { unit, source } of cluster.memo(sourcesIn)) {
      for (const stray of source.strays) {
        yield {
          file: stray.file,
          severity: stray.effect === 'hides-some' ? 'warning' : 'error',
          message: effectOf(stray, unit),
        };
      }
    }
  },
};

export const skippedSubfolder: FleetRule = {
  id: 'argocd/skipped-subfolder',
  severity: 'warning',
  why: 'Without directory.recurse, Argo CD passes over subfolders and says nothing.',
  fix: 'Set directory.recurse to true, or give the subfolder an Application of its own.',
  *checkFleet(clusters) {
    const byFolder = new Map(
      clusters.flatMap((cluster) => cluster.memo(sourcesIn)).map((one) => [one.source.folder, one]),
    );
    if (byFolder.size === 0) return;
    const undeployed = clusters.flatMap(({ deployment }) => (deployment.units.length > 0 ? [] : deployment.manifests));
    const reported = new Set<Source>();
    for (const folder of new Set(undeployed.map(folderOf))) {
      const nearest = upwardsFrom(folder)
        .map((above) => byFolder.get(above))
        .find(Boolean);
      if (!nearest || reported.has(nearest.source)) continue;
      const { unit, source, cluster } = nearest;
      const recurses = valueAt(source.spec, 'directory', 'recurse') === true;
      if (source.state !== 'read' || source.folder === folder || recurses) continue;
      reported.add(source);
      const message = `The manifests in ${folder} are below this path, and no Application in sight syncs them.`;
      yield { cluster, object: unit.manifest, field: [...source.field, 'path'], message };
    }
  },
};
