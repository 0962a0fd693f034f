import { posix } from 'node:path';
import { App, ApiObject, Chart } from 'cdk8s';
import type { Finding } from '../../../base/manifest/finding';
import type { KubeObject } from '../../../base/manifest/object';
import { shorten } from '../../../base/names';
import { compareText } from '../../../base/text';
import { groupBy } from '../../../analysis/gitops/collections';
import { placeOf } from '../../../synth/construct-findings';
import type { ClusterOutput, ClusterSource, Rendered } from '../../../synth/output';
import type { Cluster } from '../../platform/cluster';
import type { Platform } from '../../platform/platform';
import type { ResolvedSettings } from '../../platform/settings';
import { HUB_ROOT_FOLDER, MANAGED_BY } from '../delivery';
import { addApplication, IN_CLUSTER } from './application';
import { rootSteps } from './bootstrap-steps';
import { healthFiles } from './health';

/** No cluster's name starts with an underscore. */
const HUB = '_hub';
const ARGO_KINDS = ['AppProject', 'Application'].map((kind) => ({ group: 'argoproj.io', kind }));

/** One wave holds all of its children, and Argo CD does not wait for the last wave. So none holds up another. */
function addParent(scope: Chart, name: string, settings: ResolvedSettings, folder: string, include?: string): void {
  const { repoUrl: repoURL, revision: targetRevision, repoPath } = settings;
  const destination = { ...IN_CLUSTER, namespace: scope.namespace };
  const directory = include === undefined ? undefined : { recurse: true, include };
  addApplication(scope, {
    name: shorten(name, 63),
    labels: MANAGED_BY,
    sources: { source: { repoURL, targetRevision, path: posix.join(repoPath, folder), directory } },
    destination,
    project: { sourceRepos: [repoURL], destinations: [destination], namespaceResourceWhitelist: ARGO_KINDS },
    createsNamespace: false,
  });
}

/** The hub finds a cluster's root through its environment's settings, and holds it in the platform's namespace. */
function straySettings(cluster: Cluster, platform: Platform): Finding[] {
  const { repoUrl, repoPath } = platform.settingsOf(cluster.environment);
  const { argocdNamespace, otherApplicationsHealth } = platform.settings;
  return Object.entries({ repoUrl, repoPath, argocdNamespace, otherApplicationsHealth })
    .filter(([name, value]) => cluster.settings[name as keyof ResolvedSettings] !== value)
    .map(([field]) => ({
      rule: 'hub/setting-differs',
      severity: 'error',
      ...placeOf(cluster),
      field,
      message: `One Argo CD serves all the clusters of a hub, so ${cluster.name} cannot have a ${field} of its own.`,
      fix: `Give it to the platform${field.startsWith('repo') ? ' or to the environment' : ''}.`,
    }));
}

function renderedIn(chart: Chart): Rendered[] {
  const constructs = chart.node.children.filter((child) => child instanceof ApiObject);
  return constructs.map((construct) => ({ construct, object: construct.toJson() as KubeObject }));
}

function outputOf(platform: Platform, clusters: readonly Cluster[]): ClusterOutput {
  const { settings } = platform;
  const app = new App();
  const chart = (id: string): Chart => new Chart(app, id, { namespace: settings.argocdNamespace });
  const [bootstrap, apps] = [chart('bootstrap'), chart('apps')];
  // No cluster's name has two dashes in a row, so these are never the name of a cluster's root.
  addParent(bootstrap, `${platform.name}.hub--root`, settings, `${HUB}/apps`);
  for (const [environment, members] of groupBy(clusters, (cluster) => cluster.environment)) {
    const names = members.map(({ name }) => name).sort(compareText);
    const include = `${names.length > 1 ? `{${names.join(',')}}` : names[0]}/${HUB_ROOT_FOLDER}/*.yaml`;
    addParent(apps, `${platform.name}.env--${environment}`, platform.settingsOf(environment), '.', include);
  }
  const plans = clusters.flatMap(({ deliveryPlan }) => deliveryPlan ?? []);
  const managedKinds = plans.flatMap((plan) => plan.managedKinds);
  const compositeKinds = plans.flatMap((plan) => plan.compositeKinds);
  return {
    folders: new Map([bootstrap, apps].map((each) => [each.node.id, renderedIn(each)])),
    texts: healthFiles({ managedKinds, compositeKinds }, settings),
    steps: rootSteps(settings.argocdNamespace, 'the hub'),
    findings: clusters.flatMap((cluster) => straySettings(cluster, platform)),
  };
}

/** The top of the tree: a root over one Application for each environment, which syncs its clusters' roots. */
export function hubOf(platform: Platform): ClusterSource | undefined {
  const isSpoke = ({ settings }: Cluster): boolean => settings.enabled && settings.delivery === 'argocd-hub';
  const spokes = [...platform.clusters.values()].filter(isSpoke);
  if (spokes.length === 0) return undefined;
  return {
    name: HUB,
    node: { path: '' },
    output: () =>
      outputOf(
        platform,
        spokes.filter((each) => each.derive()),
      ),
  };
}
