/** A ClusterRole with this label adds to what Crossplane may compose. */
export const AGGREGATE_TO_CROSSPLANE = 'rbac.crossplane.io/aggregate-to-crossplane';

/** Besides managed and composite kinds, what Crossplane's chart lets it write. Spelled as `groupKindOf` spells them. */
export const COMPOSABLE_WITHOUT_RBAC: ReadonlySet<string> = new Set([
  'ConfigMap',
  'Deployment.apps',
  'Secret',
  'Service',
  'ServiceAccount',
]);
