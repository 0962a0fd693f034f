import { CROSSPLANE_NAMESPACE, RELEASES } from '../../base/crossplane/releases';
import { type HelmRelease, NEVER_DELETE, type TypeName } from '../delivery/delivery';
import { withDeletionProtection } from '../guardrails/provider-deletion';
import { withMetrics } from '../monitoring';
import { addNamespace, RBAC_GROUP } from './built-ins';
import type { Cluster } from './cluster';

function kinds(apiVersion: string, ...names: string[]): TypeName[] {
  return names.map((kind) => ({ apiVersion, kind }));
}

const CHART_KINDS: HelmRelease['kinds'] = {
  cluster: kinds(`${RBAC_GROUP}/v1`, 'ClusterRole', 'ClusterRoleBinding'),
  namespaced: [
    ...kinds('v1', 'ConfigMap', 'Secret', 'Service', 'ServiceAccount'),
    ...kinds('apps/v1', 'Deployment'),
    // Argo CD shows a Deployment's children only if its project allows them.
    ...kinds('apps/v1', 'ReplicaSet'),
    ...kinds('v1', 'Pod'),
  ],
};

/** Fills the core chart, and returns the Helm release that is installed with it. */
export function deriveCore(cluster: Cluster): HelmRelease {
  const { core, settings } = cluster;
  addNamespace(core, CROSSPLANE_NAMESPACE, { metadata: { annotations: NEVER_DELETE } });
  return {
    repoUrl: settings.chartRepoUrl,
    chart: 'crossplane',
    version: (settings.versions.crossplane ?? RELEASES.crossplane.version).replace(/^v/, ''),
    values: withMetrics(cluster, withDeletionProtection(settings)),
    kinds: CHART_KINDS,
  };
}
