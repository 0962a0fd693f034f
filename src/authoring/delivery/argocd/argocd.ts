import { posix } from 'node:path';
import { Application, type ApplicationSpec, AppProject, type AppProjectSpec } from '../../../../imports/argoproj.io';
import { RETIRING, TENANT } from '../../../base/crossplane/organisation';
import { COMPARE_OPTIONS, IGNORE_HEALTH, OPTIONAL } from '../../../base/manifest/argocd';
import { toYaml } from '../../../base/manifest/write-yaml';
import { shorten } from '../../../base/names';
import { GENERATED_HEADER } from '../../../synth/layout';
import type { ClusterChart } from '../../platform/chart';
import type { Cluster } from '../../platform/cluster';
import type { GitSource } from '../../platform/team-source';
import type { Tenant } from '../../platform/tenant';
import { type Delivery, type DeliveryPlan, inWave, NEVER_DELETE, type Unit } from '../delivery';
import { healthKeys, MANAGED_BY } from './health';
import { IN_CLUSTER, projectSpec, teamProjectSpec } from './projects';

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

/** What an Application deploys, and what its project allows. */
interface Content {
  readonly sources: Pick<ApplicationSpec, 'source' | 'sources'>;
  readonly project: AppProjectSpec;
  readonly syncOptions: readonly string[];
  readonly labels: Readonly<Record<string, string>>;
}

function ofChart(unit: Unit, plan: DeliveryPlan): Content {
  const { tenant } = unit;
  return {
    sources: sourcesOf(unit),
    project: projectSpec(unit, plan.managedKinds),
    syncOptions: SYNC_OPTIONS,
    // The root heeds only what has our label, so it stays Healthy when a retiring tenant's folder goes.
    labels: tenant?.retiring ? { [TENANT]: tenant.name } : unit.isOptional ? { [OPTIONAL]: 'true' } : MANAGED_BY,
  };
}

/** Without our label, so that a team's bad commit does not hold up the platform. */
function ofTeam(tenant: Tenant, { repoUrl, revision, path }: Required<GitSource>, unit: Unit): Content {
  // A team's repository has JSON that is no manifest, and Argo CD would stop at that.
  const directory = { recurse: true, include: '{*.yaml,*.yml}' };
  return {
    sources: { source: { repoURL: repoUrl, targetRevision: revision, path, directory } },
    project: teamProjectSpec(repoUrl, tenant.name, unit.claimKinds ?? []),
    // The namespace, and any claim in the platform's code, are the other Application's.
    syncOptions: [...SYNC_OPTIONS.filter((option) => option !== 'CreateNamespace=true'), 'FailOnSharedResource=true'],
    labels: { [TENANT]: tenant.name },
  };
}

/** No part holds a dot, so no two names can be equal. Argo CD may use the name as a label's value. */
export function applicationName(cluster: Cluster, unit: string): string {
  return shorten([cluster.platform.name, cluster.name, unit].filter(Boolean).join('.'), 63);
}

function addApplication(scope: ClusterChart, unit: Unit, content: Content): void {
  const { cluster } = scope;
  const name = applicationName(cluster, unit.name);
  const prune = unit.chart.place.prune ?? false;
  const isRetiring = unit.tenant?.retiring ?? false;
  const labels = { ...content.labels, ...(isRetiring && { [RETIRING]: 'true' }) };
  // Pruning a retired tenant's Application deletes nothing else, since all that it deployed has Delete=false.
  const protection = isRetiring ? {} : NEVER_DELETE;
  // Our gate passes it, but the user's script for other Applications may not.
  const unheeded = unit.isOptional ? { [IGNORE_HEALTH]: 'true' } : undefined;

  new AppProject(scope, `${name}-project`, {
    metadata: { name, labels, annotations: { ...inWave(-1), ...protection } },
    spec: content.project,
  });
  new Application(scope, name, {
    metadata: {
      labels,
      annotations: { ...inWave(unit.wave), ...protection, [COMPARE_OPTIONS]: 'ServerSideDiff=true', ...unheeded },
    },
    spec: {
      project: name,
      ...content.sources,
      destination: { server: IN_CLUSTER, namespace: unit.chart.place.namespace },
      syncPolicy: {
        // Without allowEmpty, a chart's last object would never be pruned.
        automated: { prune, selfHeal: true, ...(prune && { allowEmpty: true }) },
        syncOptions: content.syncOptions,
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
  for (const unit of plan.units) {
    addApplication(apps, unit, ofChart(unit, plan));
    const { tenant } = unit;
    if (!tenant?.source) continue;
    addApplication(apps, { ...unit, name: `claims.${tenant.name}` }, ofTeam(tenant, tenant.source, unit));
  }
  const root = { chart: apps, name: '', wave: 0 };
  addApplication(bootstrap, root, ofChart(root, plan));
  return healthFiles(plan);
};
