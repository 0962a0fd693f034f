import type { IConstruct } from 'constructs';
import { familyOf, isPinned, isReleaseTag } from '../../base/crossplane/packages';
import { CROSSPLANE_CHART_REPO, releaseOf, RELEASES } from '../../base/crossplane/releases';
import { isInnerPath } from '../../base/files/folder-manifest';
import { isRecord, type JsonRecord } from '../../base/manifest/object';
import { addFinding } from '../../synth/construct-findings';
import { checkProp, dnsLabel, type Expectation, FLAG, listOf, matching, oneOf } from '../resource/props';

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

/** The password of a URL, or a token in its user name, would be committed with the output. */
export const GIT_URL: Expectation<string> = {
  ...matching(
    /^(?:https?:\/\/[^\s@/]+\/\S+|ssh:\/\/(?:[\w.-]+@)?[^\s@/]+\/\S+|[\w.-]+@[\w.-]+:[^\s@]+)$/,
    'an https or ssh URL of a Git repository, with no credentials in it',
    'https://github.com/acme/platform.git',
  ),
  secret: true,
};

export const REVISION = matching(/^\S+$/, 'a branch, a tag or a commit', 'main');

export const REPO_PATH: Expectation<string> = {
  accepts: isRepoPath,
  description: 'a path from the root of the repository, with forward slashes and none at either end',
  example: 'platform/dist',
};

/** Everybody is in the ones that it refuses, so they would give the group's rights away. */
export const GROUP = matching(
  /^(?!system:(?:authenticated|unauthenticated|serviceaccounts)$)\S/,
  'the name of a group that not everybody is in',
  'team-a',
);

export function isRepoPath(value: unknown): boolean {
  return typeof value === 'string' && (value === '.' || isInnerPath(value));
}

const SECRET_NAME = matching(/^[a-z0-9][-a-z0-9.]*$/, "a Secret's name", 'read-credentials');
const MAP: Expectation<JsonRecord> = { accepts: isRecord, description: 'an object', example: {} };

const EXPECTATIONS: { readonly [Name in keyof Settings]-?: Expectation<Settings[Name]> } = {
  milestone: oneOf(['in-use', 'platform-ready']),
  enabled: { ...FLAG, example: true },
  repoUrl: GIT_URL,
  revision: REVISION,
  repoPath: REPO_PATH,
  delivery: oneOf(['argocd', 'argocd-hub', 'component-operator']),
  componentNamespace: dnsLabel('flux-system'),
  repoSecret: SECRET_NAME,
  blueprint: FLAG,
  argocdNamespace: dnsLabel('argocd'),
  otherApplicationsHealth: matching(/\S/, 'a Lua script', 'return { status = "Healthy" }'),
  versions: { ...MAP, example: {} },
  registry: matching(
    /^(?:[a-z0-9-]+(?:\.[a-z0-9-]+)+)(?::\d+)?(?:\/[a-z0-9._-]+)*$/,
    'a host with a dot in it and an optional path, with no scheme',
    'mirror.acme.io/xpkg',
  ),
  packagePullSecrets: listOf(SECRET_NAME),
  chartRepoUrl: {
    ...matching(/^(?:https?:\/\/)?[^\s@]+$/, 'a Helm repository, with no credentials in it', CROSSPLANE_CHART_REPO),
    secret: true,
  },
  helmValues: MAP,
  guardrails: oneOf(['enforce', 'warn', 'off']),
  platformUsers: listOf(matching(/^\S/, 'the name of a user', 'system:serviceaccount:velero:velero')),
  platformGroups: listOf(GROUP),
  monitoring: FLAG,
  monitoringLabels: {
    accepts: (value) => isRecord(value) && Object.values(value).every((label) => typeof label === 'string'),
    description: 'a map of labels',
    example: { release: 'kube-prometheus-stack' },
  },
  // Prometheus runs an annotation as a template, and each alert adds its own fragment.
  runbookUrl: {
    ...matching(
      /^https?:\/\/[^\s@/#{}]+(?:\/[^\s#{}]*)?$/,
      'an http or https URL with no credentials, fragment or braces',
      'https://wiki.acme.io/crossplane-alerts',
    ),
    secret: true,
  },
  pollInterval: matching(
    /^(?=.*[1-9])(?:\d{1,5}h)?(?:\d{1,5}m)?(?:\d{1,5}s)?$/,
    'a duration above zero, in hours, minutes and seconds',
    '1m30s',
  ),
};

export const SETTING_NAMES = Object.keys(EXPECTATIONS) as (keyof Settings)[];

export const DEFAULT_SETTINGS: ResolvedSettings = {
  milestone: 'platform-ready',
  enabled: true,
  repoUrl: GIT_URL.example,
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

function versionMistake(name: string, version: string): { rule: string; message: string; fix: string } | undefined {
  const pinned = releaseOf(familyOf(name) ?? name)?.version;
  if (!pinned) {
    return {
      rule: 'props/unknown',
      message: `No release is named "${name}".`,
      fix: `Use a family's member or one of: ${Object.keys(RELEASES).join(', ')}. Give other packages by their full reference.`,
    };
  }
  const [tag = '', digest] = version.split('@');
  if (!isReleaseTag(tag) || !isPinned({ tag, digest }) || (name === 'crossplane' && digest !== undefined)) {
    return {
      rule: 'package/not-pinned',
      message: `"${version}" is not one exact release of ${name}, so two clusters could install different code.`,
      fix: `Name a release such as "${pinned}"${name === 'crossplane' ? '' : ', with or without "@sha256:…" after it'}.`,
    };
  }
  if (familyOf(name) && /^v?[01]\./.test(version)) {
    return {
      rule: 'package/provider-version',
      message: `${name} ${tag} has no namespaced kinds, so neither the pinned config nor the probe could be applied.`,
      fix: `Use a release from v2 on, such as "${pinned}".`,
    };
  }
  if (name !== 'crossplane' || /^v?2\./.test(version)) return undefined;
  return {
    rule: 'package/crossplane-version',
    message: `Crossplane ${version} is not v2, and cannot run what crosswave writes.`,
    fix: `Use a v2 release such as "${pinned}". Upgrade a cluster to v1.20 first, then one minor release at a time.`,
  };
}

function checkVersions(owner: IConstruct, field: string, versions: Versions): Versions {
  const sound = Object.entries(versions).filter(([name, version]) => {
    if (version === undefined) return false;
    const mistake = versionMistake(name, String(version));
    if (mistake) addFinding(owner, { ...mistake, field: `${field}.${name}` });
    return !mistake;
  });
  // Packages are tagged with a "v", which the chart's version loses again.
  return Object.fromEntries(sound.map(([name, version]) => [name, String(version).replace(/^v?/, 'v')]));
}

function mergeValues(base: unknown, override: unknown): unknown {
  if (!isRecord(base) || !isRecord(override)) return override === undefined ? base : override;
  const keys = Object.keys({ ...base, ...override });
  return Object.fromEntries(keys.map((key) => [key, mergeValues(base[key], override[key])]));
}

/** `inherited` with what `props` overrides. Mistakes are recorded on `owner`, under `prefix`. */
export function inherit(
  owner: IConstruct,
  inherited: ResolvedSettings,
  props: Settings,
  prefix = '',
): ResolvedSettings {
  const given = SETTING_NAMES.filter((name) => props[name] !== undefined);
  const own = Object.fromEntries(
    given.map((name) => [name, checkProp<unknown>(owner, prefix + name, props[name], EXPECTATIONS[name])]),
  ) as Settings;
  return {
    ...inherited,
    ...own,
    versions: { ...inherited.versions, ...checkVersions(owner, `${prefix}versions`, own.versions ?? {}) },
    helmValues: mergeValues(inherited.helmValues, own.helmValues) as JsonRecord,
  };
}
