import { groupOf, type KubeObject, stringAt, valueAt } from '../manifest/object';
import { isNamespacedGroup } from './managed';

export type ManagementAction = 'Observe' | 'Create' | 'Update' | 'Delete' | 'LateInitialize';

/** By the actions' initials, in alphabetical order. The API server accepts any set, and the provider only these. */
const SUPPORTED = new Set(['', ...'* CDLOU CDOU CLOU COU CDLO CDO CLO CO O LO OU LOU DO'.split(' ')]);

/** `spec.managementPolicies`, with its default. */
export function policiesOf(resource: KubeObject): readonly unknown[] {
  const policies = valueAt(resource, 'spec', 'managementPolicies');
  return Array.isArray(policies) ? policies : ['*'];
}

export function isSupportedPolicySet(policies: readonly string[]): boolean {
  return SUPPORTED.has([...new Set(policies.map((policy) => policy.charAt(0)))].sort().join(''));
}

/** A namespaced kind has no `deletionPolicy`, so the API server drops it. */
function isOrphaned(resource: KubeObject): boolean {
  return stringAt(resource, 'spec', 'deletionPolicy') === 'Orphan' && !isNamespacedGroup(groupOf(resource));
}

/** Whether the provider may do this in the cloud. A listed `Delete` beats `deletionPolicy: Orphan`; `*` does not. */
export function allows(resource: KubeObject, action: ManagementAction): boolean {
  const policies = policiesOf(resource);
  if (policies.includes(action)) return true;
  return policies.includes('*') && (action !== 'Delete' || !isOrphaned(resource));
}
