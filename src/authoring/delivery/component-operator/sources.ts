import { posix } from 'node:path';
import { Lazy } from 'cdk8s';
import { Blueprint, type ComponentSpec } from '../../../../imports/core.cs.sap.com';
import {
  GitRepository,
  type GitRepositorySpec,
  HelmChart,
  HelmRepository,
} from '../../../../imports/source.toolkit.fluxcd.io';
import { layOut } from '../../../synth/layout';
import type { Cluster } from '../../platform/cluster';
import { type HelmRelease, nameIn } from '../delivery';

export type Source = Pick<ComponentSpec, 'sourceRef' | 'path'>;

/** The source of one of the cluster's folders. */
export type FolderSource = (folder: string) => Source;

/** Flux has no word for the default branch, and does not try a name both as a branch and as a tag. */
function refOf(revision: string): GitRepositorySpec['ref'] {
  if (revision.startsWith('refs/')) return { name: revision };
  if (/^[0-9a-f]{40}$/.test(revision)) return { commit: revision };
  return { branch: revision === 'HEAD' ? 'main' : revision };
}

export function addGitRepository(cluster: Cluster): FolderSource {
  const { repoUrl, repoPath, revision, repoSecret } = cluster.settings;
  const name = nameIn(cluster);
  const path = posix.join(repoPath, cluster.name);
  new GitRepository(cluster.bootstrap, 'repository', {
    metadata: { name },
    spec: {
      // Flux does not take the short form of an SSH address.
      url: repoUrl.replace(/^([\w.-]+@[\w.-]+):\/?/, 'ssh://$1/'),
      ref: refOf(revision),
      secretRef: repoSecret === undefined ? undefined : { name: repoSecret },
      interval: '1m',
      // The artifact then holds this cluster, and not the fleet.
      sparseCheckout: [path],
    },
  });
  return (folder) => ({ sourceRef: { fluxGitRepository: { name } }, path: posix.join(path, folder) });
}

/** One Blueprint with a copy of every folder. It is filled last, so that it has the user's patches too. */
export function addBlueprint(cluster: Cluster, texts: ReadonlyMap<string, string>): FolderSource {
  const name = nameIn(cluster);
  const produce = (): Record<string, string> => {
    const charts = cluster.charts.filter((chart) => chart !== cluster.bootstrap);
    const folders = new Map(charts.map((chart) => [chart.place.folder, chart.render().rendered]));
    return Object.fromEntries(layOut({ folders, texts }).files);
  };
  const files = Lazy.any({ produce }) as Record<string, string>;
  new Blueprint(cluster.bootstrap, 'blueprint', { metadata: { name }, spec: { files } });
  return (folder) => ({ sourceRef: { blueprint: { name } }, path: folder });
}

export function addHelmChart(cluster: Cluster, { repoUrl, chart, version }: HelmRelease): Source {
  const name = nameIn(cluster, chart);
  // Argo CD's form of an OCI repository has no scheme.
  const location = /^https?:/.test(repoUrl)
    ? { url: repoUrl }
    : { type: 'oci' as const, url: repoUrl.replace(/^(?:oci:\/\/)?/, 'oci://') };
  new HelmRepository(cluster.apps, 'helm-repository', { metadata: { name }, spec: { ...location, interval: '1h' } });
  new HelmChart(cluster.apps, 'helm-chart', {
    metadata: { name },
    spec: { chart, version, sourceRef: { kind: 'HelmRepository', name }, interval: '1h' },
  });
  return { sourceRef: { fluxHelmChart: { name } }, path: chart };
}
