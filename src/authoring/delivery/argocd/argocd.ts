import { posix } from 'node:path';
import { IGNORE_HEALTH } from '../../../base/manifest/argocd';
import type { GitSource } from '../../platform/team-source';
import type { Tenant } from '../../platform/tenant';
import { type Delivery, type DeliveryPlan, labelsOf, nameIn, tenantLabels, type Unit } from '../delivery';
import { addApplication, type ApplicationPlan, IN_CLUSTER, type Target } from './application';
import { argoCdSteps } from './bootstrap-steps';
import { healthFiles } from './health';
import { projectSpec, teamProjectSpec } from './projects';

/** A retry keeps the old chart version and values, so an endless one would never see a fix to them. */
const HELM_RETRIES = 10;

function sourcesOf({ chart, helm }: Unit): ApplicationPlan['sources'] {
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

function ofChart(unit: Unit, target: Target, { cluster, managedKinds }: DeliveryPlan): ApplicationPlan {
  const { tenant, chart, wave } = unit;
  return {
    name: nameIn(cluster, unit.name),
    labels: labelsOf(unit),
    // Our gate passes it, but the user's script for other Applications may not.
    annotations: unit.isOptional ? { [IGNORE_HEALTH]: 'true' } : undefined,
    sources: sourcesOf(unit),
    destination: { ...target, namespace: chart.place.namespace },
    project: projectSpec(unit, target, managedKinds),
    createsNamespace: true,
    wave,
    prune: chart.place.prune,
    retries: unit.helm && HELM_RETRIES,
    isPrunable: tenant?.retiring,
  };
}

function ofTeam(tenant: Tenant, source: Required<GitSource>, unit: Unit, target: Target): Partial<ApplicationPlan> {
  const { repoUrl, revision, path } = source;
  // A team's repository has JSON that is no manifest, and Argo CD would stop at that.
  const directory = { recurse: true, include: '{*.yaml,*.yml}' };
  return {
    name: nameIn(tenant.cluster, `claims.${tenant.name}`),
    // Without our label, so that a team's bad commit does not hold up the platform.
    labels: tenantLabels(tenant),
    sources: { source: { repoURL: repoUrl, targetRevision: revision, path, directory } },
    project: teamProjectSpec(repoUrl, { ...target, namespace: tenant.name }, unit.claimKinds ?? []),
    // The namespace, and any claim in the platform's code, are the other Application's.
    createsNamespace: false,
    moreSyncOptions: ['FailOnSharedResource=true'],
  };
}

/** A root Application over one child for each unit, and the health checks that make their waves wait. */
export const argoCd: Delivery = (plan) => {
  const { apps, bootstrap, settings, name } = plan.cluster;
  const target = settings.delivery === 'argocd-hub' ? { name } : IN_CLUSTER;
  for (const unit of plan.units) {
    const own = ofChart(unit, target, plan);
    addApplication(apps, own);
    const { tenant } = unit;
    if (tenant?.source) addApplication(apps, { ...own, ...ofTeam(tenant, tenant.source, unit, target) });
  }
  addApplication(bootstrap, ofChart({ chart: apps, name: '', wave: 0 }, IN_CLUSTER, plan));
  return { texts: healthFiles(plan, settings), steps: argoCdSteps(plan.cluster) };
};
