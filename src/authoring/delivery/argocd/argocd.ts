import { posix } from 'node:path';
import { Application, type ApplicationSpec, AppProject } from '../../../../imports/argoproj.io';
import { COMPARE_OPTIONS } from '../../../base/manifest/argocd';
import { toYaml } from '../../../base/manifest/write-yaml';
import { shorten } from '../../../base/names';
import { GENERATED_HEADER } from '../../../synth/layout';
import type { ClusterChart } from '../../platform/chart';
import { type Delivery, type DeliveryPlan, inWave, NEVER_DELETE, type Unit } from '../delivery';
import { healthKeys, MANAGED_BY } from './health';
import { IN_CLUSTER, projectSpec } from './projects';

const SYNC_OPTIONS = [
  'ServerSideApply=true',
  'CreateNamespace=true',
  // Only creation is ordered. Later, a kind's CRD may be on its way in another Application.
  'SkipDryRunOnMissingResource=true',
  // Even a cascading delete, from the UI or the CLI, leaves the objects.
  'Delete=false',
];
const BACKOFF = { duration: '5s', factor: 2, maxDuration: '30s' };
/** A retry keeps the old chart version and values, so an endless one would never see a fix to them. */
const HELM_RETRIES = 10;

function sourcesOf({ chart, helm }: Unit): Pick<ApplicationSpec, 'source' | 'sources'> {
  const { name, settings } = chart.cluster;
  const git = {
    repoURL: settings.repoUrl,
    targetRevision: settings.revision,
    path: posix.join(settings.repoPath, name, chart.place.folder),
  };
  if (!helm) return { source: git };
  const release = { releaseName: helm.chart, valuesObject: helm.values };
  return { sources: [{ repoURL: helm.repoUrl, chart: helm.chart, targetRevision: helm.version, helm: release }, git] };
}

function addApplication(scope: ClusterChart, unit: Unit, plan: DeliveryPlan): void {
  const { cluster } = plan;
  // No part holds a dot, so no two names can be equal. Argo CD may use the name as a label's value.
  const name = shorten([cluster.platform.name, cluster.name, unit.name].filter(Boolean).join('.'), 63);
  const prune = unit.chart.place.prune ?? false;

  new AppProject(scope, `${name}-project`, {
    metadata: { name, labels: MANAGED_BY, annotations: { ...inWave(-1), ...NEVER_DELETE } },
    spec: projectSpec(unit, plan.managedKinds),
  });
  new Application(scope, name, {
    metadata: {
      labels: MANAGED_BY,
      annotations: { ...inWave(unit.wave), ...NEVER_DELETE, [COMPARE_OPTIONS]: 'ServerSideDiff=true' },
    },
    spec: {
      project: name,
      ...sourcesOf(unit),
      destination: { server: IN_CLUSTER, namespace: unit.chart.place.namespace },
      syncPolicy: {
        // Without allowEmpty, a chart's last object would never be pruned.
        automated: { prune, selfHeal: true, ...(prune && { allowEmpty: true }) },
        syncOptions: SYNC_OPTIONS,
        retry: { limit: unit.helm ? HELM_RETRIES : -1, refresh: true, backoff: BACKOFF },
      },
    },
  });
}

/** The same keys in three forms. Only the first is in bootstrap/ itself, where Argo CD takes it for no manifest. */
function healthFiles({ cluster, managedKinds, compositeKinds }: DeliveryPlan): Map<string, string> {
  const data = healthKeys(managedKinds, compositeKinds, cluster.settings.otherApplicationsHealth);
  const configMap = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'argocd-cm' }, data };
  const component = {
    apiVersion: 'kustomize.config.k8s.io/v1alpha1',
    kind: 'Component',
    patches: [{ path: 'argocd-cm.yaml', target: { kind: 'ConfigMap', name: 'argocd-cm' } }],
  };
  const files = {
    'argocd-cm.patch.yaml': { data },
    'helm/values.yaml': { configs: { cm: data } },
    'kustomize/argocd-cm.yaml': configMap,
    'kustomize/kustomization.yaml': component,
  };
  const { folder } = cluster.bootstrap.place;
  return new Map(Object.entries(files).map(([path, value]) => [`${folder}/${path}`, GENERATED_HEADER + toYaml(value)]));
}

/** A root Application over one child for each unit, and the health checks that make their waves wait. */
export const argoCd: Delivery = (plan) => {
  const { apps, bootstrap } = plan.cluster;
  for (const unit of plan.units) addApplication(apps, unit, plan);
  addApplication(bootstrap, { chart: apps, name: '', wave: 0 }, plan);
  return healthFiles(plan);
};
