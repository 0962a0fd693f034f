// The part of the public API whose code a synth loads in any case.

export * from './authoring';
export type { Access, GcpAccess } from './authoring/catalog/iam-role/access';
export { IamRoleApi, type IamRoleApiProps } from './authoring/catalog/iam-role/iam-role-api';
export { StaticSiteApi, type StaticSiteApiProps } from './authoring/catalog/static-site-api';

export type { Lifecycle } from './base/crossplane/managed';
export { check, type CheckOptions, type CheckResult } from './analysis/check';
export type { ClusterRule, ClusterView, Flaw, FleetRule, ObjectRule, Rule, Violation } from './analysis/check';
export { suppress } from './synth/suppress';
export { render, type RenderOptions, type RenderResult } from './analysis/render';
export { InvalidClaimError, PipelineError, SelectionError, UnsupportedStepError } from './analysis/render/errors';
export type { SynthOptions, SynthResult } from './synth/synthesize';
export { InputError } from './base/errors';
export { type Finding, FindingsError } from './base/manifest/finding';
export type { KubeObject } from './base/manifest/object';
