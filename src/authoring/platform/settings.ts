import { CROSSPLANE_CHART_REPO, type RELEASES } from '../../base/crossplane/releases';

/** Releases by name: `crossplane`, a provider family, one of its members, or a function. */
export type Versions = {
  readonly [Name in keyof typeof RELEASES | `provider-${'aws' | 'azure' | 'gcp'}-${string}`]?: string;
};

/** Given to the platform, to an environment or to a cluster. The nearest one wins. */
export interface Settings {
  /**
   * `platform-ready` admits only synthetic tenants. `in-use` admits real ones.
   *
   * @default 'platform-ready'
   */
  readonly milestone?: 'platform-ready' | 'in-use';

  /**
   * With `false`, nothing is written for a cluster, and what was written before is removed from the output.
   *
   * @default true
   */
  readonly enabled?: boolean;

  /**
   * The Git repository that Argo CD reads.
   *
   * @default - the platform's
   */
  readonly repoUrl?: string;

  /**
   * The branch, tag or commit that Argo CD follows.
   *
   * @default 'HEAD', the default branch
   */
  readonly revision?: string;

  /**
   * Where the output folder is in the repository, such as `infra/platform/dist` in a monorepo.
   *
   * @default - the platform's `outdir` if that is a folder below the working directory, else 'dist'
   */
  readonly repoPath?: string;

  /**
   * What installs the charts. `argocd` is an Argo CD in the cluster. `argocd-hub` is one Argo CD for many, which knows
   * each cluster by its name. `component-operator` is SAP's operator, with Flux's source-controller.
   *
   * @default 'argocd'
   */
  readonly delivery?: 'argocd' | 'argocd-hub' | 'component-operator';

  /**
   * Under component-operator, the namespace of the Components and their sources.
   *
   * @default 'flux-system'
   */
  readonly componentNamespace?: string;

  /**
   * Under component-operator, a Secret in that namespace with which Flux reads the repository.
   *
   * @default - the repository is public
   */
  readonly repoSecret?: string;

  /**
   * Under component-operator, whether the files travel in a Blueprint that you apply, and not through Git.
   *
   * @default false
   */
  readonly blueprint?: boolean;

  /** @default 'argocd' */
  readonly argocdNamespace?: string;

  /**
   * Lua that judges Applications other than ours. Argo CD has one health script for the whole kind, so if your
   * argocd-cm already has one, give it here.
   *
   * @default - they pass at once, as in a stock Argo CD
   */
  readonly otherApplicationsHealth?: string;

  /**
   * Overrides of the pinned releases, merged by name. A package's may carry a digest: `v2.6.0@sha256:…`.
   *
   * @default - the pinned releases
   */
  readonly versions?: Versions;

  /**
   * A mirror that takes the place of the packages' registry host, such as `mirror.acme.io/xpkg`.
   *
   * @default - each package's own registry
   */
  readonly registry?: string;

  /**
   * Secrets in Crossplane's namespace with which to pull packages.
   *
   * @default - none
   */
  readonly packagePullSecrets?: readonly string[];

  /**
   * The Helm repository of Crossplane's chart.
   *
   * @default 'https://charts.crossplane.io/stable'
   */
  readonly chartRepoUrl?: string;

  /**
   * Values for Crossplane's chart, merged as Helm merges them.
   *
   * @default - the chart's, except that no managed kind is active
   */
  readonly helmValues?: Readonly<Record<string, unknown>>;

  /**
   * Whether admission refuses what the guardrails forbid. `warn` admits it with a warning, for a cluster that is already
   * in use. `off` writes no policy.
   *
   * @default 'enforce'
   */
  readonly guardrails?: 'enforce' | 'warn' | 'off';

  /**
   * More users who may write managed resources and provider configs. A ServiceAccount is
   * `system:serviceaccount:<namespace>:<name>`. It grants no RBAC.
   *
   * @default - only Argo CD's controller, the ServiceAccounts in Crossplane's namespace, and cluster admins
   */
  readonly platformUsers?: readonly string[];

  /**
   * As `platformUsers`, by group.
   *
   * @default - none
   */
  readonly platformGroups?: readonly string[];

  /**
   * Adds PodMonitors, alerts and a Grafana dashboard. A cluster without the Prometheus operator still converges.
   *
   * @default false
   */
  readonly monitoring?: boolean;

  /**
   * Labels for those objects, by which Prometheus and Grafana select them, such as `{ release: 'kube-prometheus-stack' }`.
   *
   * @default - none
   */
  readonly monitoringLabels?: Readonly<Record<string, string>>;

  /**
   * A page with a section for each alert, such as your copy of docs/monitoring.md.
   *
   * @default - alerts have no `runbook_url`
   */
  readonly runbookUrl?: string;

  /**
   * How often the providers of the pinned releases compare each resource with the cloud, such as `90s` or `1h`.
   *
   * @default - each provider's own: 10 minutes for the clouds
   */
  readonly pollInterval?: string;
}

type WithoutDefault =
  | 'repoSecret'
  | 'registry'
  | 'otherApplicationsHealth'
  | 'packagePullSecrets'
  | 'monitoringLabels'
  | 'runbookUrl'
  | 'pollInterval';
export type ResolvedSettings = Required<Omit<Settings, WithoutDefault>> & Pick<Settings, WithoutDefault>;

export const DEFAULT_SETTINGS: ResolvedSettings = {
  milestone: 'platform-ready',
  enabled: true,
  repoUrl: 'https://github.com/acme/platform.git',
  revision: 'HEAD',
  repoPath: 'dist',
  delivery: 'argocd',
  componentNamespace: 'flux-system',
  blueprint: false,
  argocdNamespace: 'argocd',
  versions: {},
  chartRepoUrl: CROSSPLANE_CHART_REPO,
  // The chart activates every managed kind by default, and activation cannot be undone.
  helmValues: { provider: { defaultActivations: [] } },
  guardrails: 'enforce',
  platformUsers: [],
  platformGroups: [],
  monitoring: false,
};
