// The public API. Whatever is named here keeps working in every later release.

export * from './core';

// Each function here has a line in entry.ts too.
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
