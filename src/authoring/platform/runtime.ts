import { posix } from 'node:path';
import { DeploymentRuntimeConfig } from '../../../imports/pkg.crossplane.io';
import type { Account } from '../clouds/cloud';
import { SIGN_IN_FILES, TOKEN_FILE } from '../clouds/sign-in';
import { addConfigMap, addServiceAccount } from './built-ins';
import type { Cluster } from './cluster';

const TOKEN_SECONDS = 3600;

interface Mount {
  readonly volume: object;
  readonly path: string;
}

type RuntimeOptions = Pick<Account, 'serviceAccountAnnotations' | 'podLabels'> & {
  readonly mounts?: readonly Mount[];
  readonly pollInterval?: string;
};

/** What the pods mount to sign in to a cloud that the cluster does not run on. None of it is a key. */
function mountsFor(cluster: Cluster, accounts: readonly [Account, ...Account[]]): Mount[] {
  const [{ tokenAudience, workload }] = accounts;
  if (tokenAudience === undefined) return [];
  const token = { audience: tokenAudience, expirationSeconds: TOKEN_SECONDS, path: posix.basename(TOKEN_FILE) };
  const mounts: Mount[] = [
    { volume: { projected: { sources: [{ serviceAccountToken: token }] } }, path: posix.dirname(TOKEN_FILE) },
  ];
  const files = accounts.flatMap(({ signInFiles }) => Object.entries(signInFiles ?? {}));
  if (files.length === 0) return mounts;
  const { name } = addConfigMap(cluster.providers, `${workload.name}-sign-in`, { data: Object.fromEntries(files) });
  return [...mounts, { volume: { configMap: { name } }, path: SIGN_IN_FILES }];
}

/** Crossplane's own ServiceAccount is named after the revision, so whatever is bound to it is lost at an upgrade. */
export function addRuntime(
  { providers }: Cluster,
  id: string,
  serviceAccountName: string,
  options: RuntimeOptions = {},
): string {
  const { serviceAccountAnnotations, podLabels, pollInterval } = options;
  addServiceAccount(providers, serviceAccountName, { metadata: { annotations: serviceAccountAnnotations } });

  const mounts = (options.mounts ?? []).map((mount) => ({ ...mount, name: posix.basename(mount.path) }));
  const ifAny = <T>(items: T[]): T[] | undefined => (items.length > 0 ? items : undefined);
  const volumeMounts = ifAny(mounts.map(({ name, path }) => ({ name, mountPath: path, readOnly: true })));
  const template = {
    metadata: podLabels && { labels: podLabels },
    spec: {
      serviceAccountName,
      containers: [
        { name: 'package-runtime', args: pollInterval ? [`--poll=${pollInterval}`] : undefined, volumeMounts },
      ],
      volumes: ifAny(mounts.map(({ name, volume }) => ({ name, ...volume }))),
    },
  };
  // The schema demands a selector, and Crossplane replaces it.
  new DeploymentRuntimeConfig(providers, id, { spec: { deploymentTemplate: { spec: { selector: {}, template } } } });
  return id;
}

/** What one cloud's providers run as, given the cluster's accounts there. Returns the name of the runtime config. */
export function addCloudRuntime(cluster: Cluster, accounts: readonly [Account, ...Account[]]): string {
  const [first] = accounts;
  const options = { ...first, mounts: mountsFor(cluster, accounts), pollInterval: cluster.settings.pollInterval };
  return addRuntime(cluster, first.cloud.name, first.workload.name, options);
}
