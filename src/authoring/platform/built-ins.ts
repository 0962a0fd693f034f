import type { k8s } from 'cdk8s-plus-28';
import type { Construct } from 'constructs';
import type { Scope } from '../../base/manifest/kind-schema';
import { CustomResource, type ResourceMetadata } from '../resource/custom-resource';

// Only the types of cdk8s-plus: loading it would double the start-up time of a synth that has no other use for it.

type Add<Props> = (
  scope: Construct,
  id: string,
  props?: Omit<Props, 'metadata'> & { readonly metadata?: ResourceMetadata },
) => CustomResource;

function builtIn<Props>(apiVersion: string, kind: string, scope: Scope): Add<Props> {
  const type = { apiVersion, kind, scope, plural: `${kind.toLowerCase()}s` };
  return (parent, id, props) => new CustomResource(parent, id, type, props ?? {});
}

export const RBAC_GROUP = 'rbac.authorization.k8s.io';

export const addNamespace = builtIn<k8s.KubeNamespaceProps>('v1', 'Namespace', 'Cluster');
export const addConfigMap = builtIn<k8s.KubeConfigMapProps>('v1', 'ConfigMap', 'Namespaced');
export const addServiceAccount = builtIn<k8s.KubeServiceAccountProps>('v1', 'ServiceAccount', 'Namespaced');
export const addRole = builtIn<k8s.KubeRoleProps>(`${RBAC_GROUP}/v1`, 'Role', 'Namespaced');
export const addRoleBinding = builtIn<k8s.KubeRoleBindingProps>(`${RBAC_GROUP}/v1`, 'RoleBinding', 'Namespaced');
export const addClusterRole = builtIn<k8s.KubeClusterRoleProps>(`${RBAC_GROUP}/v1`, 'ClusterRole', 'Cluster');
