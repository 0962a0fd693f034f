// The public API. Whatever is named here keeps working in every later release.

export { Platform, type PlatformProps } from './authoring/platform/platform';
export type { Settings, Versions } from './authoring/platform/settings';
export { Cluster, type ClusterProps, LocalCluster } from './authoring/platform/cluster';
export { EksCluster, type EksClusterProps } from './authoring/clouds/aws/eks-cluster';
export { GkeCluster, type GkeClusterProps } from './authoring/clouds/gcp/gke-cluster';
export { AksCluster, type AksClusterProps } from './authoring/clouds/azure/aks-cluster';
export type { ClusterChart } from './authoring/platform/chart';
export { Tenant, type TenantProps } from './authoring/platform/tenant';

export { CompositeApi } from './authoring/api/composite-api';
export type { CompositeApiProps } from './authoring/api/definition';
export { type PipelineStep, steps } from './authoring/api/steps';
export { type ClaimSpec, type Field, type Fields, schema } from './authoring/compose/schema';
export type { Lifecycle } from './base/crossplane/managed';

export { render, type RenderOptions, type RenderResult } from './analysis/render';
export { InvalidClaimError, PipelineError, SelectionError, UnsupportedStepError } from './analysis/render/errors';
export type { SynthOptions, SynthResult } from './synth/synthesize';
export { InputError } from './base/errors';
export { type Finding, FindingsError } from './base/manifest/finding';
export type { KubeObject } from './base/manifest/object';
