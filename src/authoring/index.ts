// The public API for authoring. The catalog imports from here alone, so users can write whatever it can.

export { Platform, type PlatformProps } from './platform/platform';
export type { Settings, Versions } from './platform/settings';
export { Cluster, type ClusterProps, LocalCluster } from './platform/cluster';
export { EksCluster, type EksClusterProps } from './clouds/aws/eks-cluster';
export { GkeCluster, type GkeClusterProps } from './clouds/gcp/gke-cluster';
export { AksCluster, type AksClusterProps } from './clouds/azure/aks-cluster';
export type { CloudAccount } from './accounts/cloud-account';
export { AwsAccount, type AwsAccountProps } from './clouds/aws/aws-account';
export { GcpProject, type GcpProjectProps } from './clouds/gcp/gcp-project';
export { AzureSubscription, type AzureSubscriptionProps } from './clouds/azure/azure-subscription';
export type { AwsStatement, AzureActions, AzureGrant, ControllerNeeds, GcpGrant } from './clouds/permissions';
export type { ClusterChart } from './platform/chart';
export type { OfferOptions } from './platform/offer';
export type { GitSource } from './platform/team-source';
export { Tenant, type TenantProps } from './platform/tenant';

export { CompositeApi } from './api/composite-api';
export type { CompositeApiProps } from './api/definition';
export type { Adoption } from './api/adoption';
export type { ImplementationOptions } from './api/implementations';
export type { Restriction } from './api/restrictions';
export { type PipelineStep, steps } from './api/steps';
export { type ClaimSpec, type Field, type Fields, schema } from './compose/schema';

export type { ClaimRefs } from './compose/compose';
export type { ComposeScope } from './compose/scope';
export type { Input, Ref, Refs } from './resource/ref';
export {
  allOf,
  anyOf,
  asNumber,
  asString,
  choose,
  equals,
  greaterThan,
  hash,
  includes,
  isSet,
  json,
  lessThan,
  lookup,
  lowerCase,
  mapList,
  not,
  orElse,
  replaceAll,
  text,
  truncate,
  upperCase,
} from './compose/operators';
