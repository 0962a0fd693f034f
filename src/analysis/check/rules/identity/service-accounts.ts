import { familyOf } from '../../../../base/crossplane/packages';
import { type KubeObject, recordAt, stringAt } from '../../../../base/manifest/object';
import type { Manifest } from '../../../../base/manifest/read';
import type { ClusterRule } from '../../rule';
import { clashes, mention } from '../../together';
import type { ClusterView } from '../../view';
import { packageOf, PROVIDER } from '../package/references';
import { configsOf } from './configs';
import { cloudOfConfig } from './keys';

export const IRSA_ROLE = 'eks.amazonaws.com/role-arn';
/** Unlike an AWS trust policy, these clouds' bindings cannot match a name with a wildcard. */
const EXACT_BINDINGS = ['iam.gke.io/gcp-service-account', 'azure.workload.identity/client-id'];
const POD_SOURCES = ['IRSA', 'PodIdentity', 'WebIdentity', 'InjectedIdentity', 'OIDCTokenFile'];

const OWN_ACCOUNT = ['spec', 'deploymentTemplate', 'spec', 'template', 'spec', 'serviceAccountName'];
const TEMPLATE = ['spec', 'serviceAccountTemplate', 'metadata'];

export function runtimeConfigOf(provider: KubeObject, cluster: ClusterView): KubeObject | undefined {
  const name = stringAt(provider, 'spec', 'runtimeConfigRef', 'name') ?? 'default';
  return cluster.find('DeploymentRuntimeConfig.pkg.crossplane.io', name)?.object;
}

/** The clouds that some config here signs in to as the provider's pod. */
function keylessClouds(cluster: ClusterView): Set<string | undefined> {
  const configs = cluster.memo(configsOf).map(({ object }) => object);
  const isKeyless = (config: KubeObject): boolean =>
    POD_SOURCES.includes(stringAt(config, 'spec', 'credentials', 'source') ?? '');
  return new Set(configs.filter(isKeyless).map(cloudOfConfig));
}

/** The AWS and GCP family packages own no managed kind, and never call the cloud. */
function cloudCalledBy(provider: KubeObject): string | undefined {
  const name = packageOf(provider)?.name ?? '';
  if (/^provider-family-(?:aws|gcp)$/.test(name)) return undefined;
  return /^provider-(?:family-)?(aws|azure|gcp)$/.exec(familyOf(name) ?? name)?.[1];
}

export const unstableServiceAccount: ClusterRule = {
  id: 'identity/unstable-service-account',
  severity: 'error',
  why:
    "By default a provider's ServiceAccount is named after its revision, so the next upgrade breaks the cloud's trust " +
    'in it. It is a warning where the trust may match by wildcard, or belong to the node.',
  fix:
    'Create a ServiceAccount, and name it in spec.deploymentTemplate.spec.template.spec.serviceAccountName of the ' +
    "provider's DeploymentRuntimeConfig.",
  *check(cluster) {
    for (const object of cluster.all(PROVIDER)) {
      const cloud = cloudCalledBy(object.object);
      const runtime = runtimeConfigOf(object.object, cluster);
      const isSeen = runtime ?? (cluster.complete && !stringAt(object.object, 'spec', 'runtimeConfigRef', 'name'));
      if (!cloud || !isSeen || stringAt(runtime, ...OWN_ACCOUNT) || stringAt(runtime, ...TEMPLATE, 'name')) continue;
      const annotations = recordAt(runtime, ...TEMPLATE, 'annotations');
      const isExact = EXACT_BINDINGS.some((key) => key in annotations);
      if (!isExact && !(IRSA_ROLE in annotations) && !cluster.memo(keylessClouds).has(cloud)) continue;
      const message = 'It signs in as its ServiceAccount, whose name changes with every upgrade.';
      yield { object, field: ['spec', 'runtimeConfigRef'], message, severity: isExact ? 'error' : 'warning' };
    }
  },
};

export const sharedServiceAccount: ClusterRule = {
  id: 'identity/shared-service-account',
  severity: 'warning',
  why: 'Each revision takes the ServiceAccount of a serviceAccountTemplate as its own, so providers that share one fight over it.',
  fix: 'Create the ServiceAccount yourself, and name it in the deploymentTemplate instead.',
  *check(cluster) {
    const templateName = ({ object }: Manifest): string | undefined => {
      const runtime = runtimeConfigOf(object, cluster);
      return stringAt(runtime, ...OWN_ACCOUNT) ? undefined : stringAt(runtime, ...TEMPLATE, 'name');
    };
    for (const { object, other } of clashes(cluster, cluster.all(PROVIDER), templateName)) {
      if (object.object.metadata?.name === other.object.metadata?.name) continue;
      const message = `${mention(other)} also makes the ServiceAccount "${templateName(object)}".`;
      yield { object, field: ['spec', 'runtimeConfigRef'], message };
    }
  },
};
