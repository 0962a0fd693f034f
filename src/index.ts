// The public API. Whatever is named here keeps working in every later release.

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
export { plan, type Change, type Plan, type PlanOptions } from './analysis/plan';
export { audit, auditCluster, type AuditOptions, type AuditResult } from './analysis/audit';
export { status, statusTree, type StatusOptions, type StatusResult, type StatusTree } from './analysis/live/status';
export { verify, type VerifyOptions, type VerifyResult } from './analysis/live/verify';
export { teardown, type TeardownOptions, type TeardownResult } from './analysis/live/teardown';
export { drawGraph, graph, type Graph, type GraphFormat, type GraphOptions } from './analysis/graph';
export { type ImportOptions, type ImportResult, importTypes } from './codegen/import/import-types';
export type { MigrateOptions, MigrateResult, MigrationStep } from './analysis/migrate';
export { planClusterRetirement, planRetirement, type Retirement } from './analysis/migrate/retire';
export { migrate } from './project/migrated';
export type { SynthOptions, SynthResult } from './synth/synthesize';
export { InputError } from './base/errors';
export { type Finding, FindingsError } from './base/manifest/finding';
export type { KubeObject } from './base/manifest/object';
