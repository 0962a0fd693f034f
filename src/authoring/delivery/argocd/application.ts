import type { Construct } from 'constructs';
import { Application, type ApplicationSpec, AppProject, type AppProjectSpec } from '../../../../imports/argoproj.io';
import { COMPARE_OPTIONS } from '../../../base/manifest/argocd';
import { inWave, NEVER_DELETE } from '../delivery';

export type Target = Pick<ApplicationSpec['destination'], 'server' | 'name'>;

export const IN_CLUSTER: Target = { server: 'https://kubernetes.default.svc' };

const BACKOFF = { duration: '5s', factor: 2, maxDuration: '30s' };

/** An Application, and what its project allows. */
export interface ApplicationPlan {
  readonly name: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly annotations?: Readonly<Record<string, string>>;
  readonly sources: Pick<ApplicationSpec, 'source' | 'sources'>;
  readonly destination: ApplicationSpec['destination'];
  readonly project: AppProjectSpec;
  readonly createsNamespace: boolean;
  readonly moreSyncOptions?: readonly string[];
  readonly wave?: number;
  readonly prune?: boolean;
  /** @default - for ever */
  readonly retries?: number;
  /** Whether the Application itself may be pruned. That deletes nothing else, since all below it has Delete=false. */
  readonly isPrunable?: boolean;
}

export function addApplication(scope: Construct, plan: ApplicationPlan): void {
  const { name, labels, destination, wave = 0, prune = false, retries = -1 } = plan;
  const protection = plan.isPrunable ? {} : NEVER_DELETE;
  const syncOptions = [
    'ServerSideApply=true',
    ...(plan.createsNamespace ? ['CreateNamespace=true'] : []),
    // Only creation is ordered. Later, a kind's CRD may be on its way in another Application.
    'SkipDryRunOnMissingResource=true',
    // Even a cascading delete, from the UI or the CLI, leaves the objects.
    'Delete=false',
    ...(plan.moreSyncOptions ?? []),
  ];

  new AppProject(scope, `${name}-project`, {
    metadata: { name, labels, annotations: { ...inWave(-1), ...protection } },
    spec: plan.project,
  });
  new Application(scope, name, {
    metadata: {
      labels,
      annotations: { ...inWave(wave), ...protection, [COMPARE_OPTIONS]: 'ServerSideDiff=true', ...plan.annotations },
    },
    spec: {
      project: name,
      ...plan.sources,
      destination,
      syncPolicy: {
        // Without allowEmpty, a chart's last object would never be pruned.
        automated: { prune, selfHeal: true, ...(prune && { allowEmpty: true }) },
        syncOptions,
        retry: { limit: retries, refresh: true, backoff: BACKOFF },
      },
    },
  });
}
