import { CROSSPLANE_CHART_REPO } from '../../base/crossplane/releases';
import { isInnerPath } from '../../base/files/folder-manifest';
import { isRecord, type JsonRecord } from '../../base/manifest/object';
import { dnsLabel, type Expectation, FLAG, listOf, matching, oneOf } from '../resource/props';
import type { Settings } from './settings';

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

export const EXPECTATIONS: { readonly [Name in keyof Settings]-?: Expectation<Settings[Name]> } = {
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
