import { isNamespacedGroup, managedFacts } from '../../../../base/crossplane/managed';
import { allows, isSupportedPolicySet, policiesOf } from '../../../../base/crossplane/policies';
import { groupOf, identityOf, stringAt, valueAt } from '../../../../base/manifest/object';
import type { Manifest } from '../../../../base/manifest/read';
import { EXTERNAL_NAME_FIELD, hasGeneratedName, isCloudResource, isManaged } from '../../resources';
import type { ClusterRule, ObjectRule, Rule } from '../../rule';
import { clashes, mention } from '../../together';
import { ownersOf } from '../identity/external-resources';
import { dataDeletable, RETAIN } from './data';

const POLICIES = ['spec', 'managementPolicies'] as const;
const DELETION_POLICY = ['spec', 'deletionPolicy'] as const;
const ACTIONS: readonly unknown[] = ['*', 'Observe', 'Create', 'Update', 'Delete', 'LateInitialize'];

const twoOwners: ClusterRule = {
  id: 'lifecycle/two-owners',
  severity: 'error',
  why: "Crossplane adopts by name, with no check of ownership. The two undo each other's changes, and deleting either can delete the resource.",
  fix: 'Give one of them another cloud name, or managementPolicies: [Observe].',
  *check(cluster) {
    const owners = cluster.memo(ownersOf);
    const keyOf = (owner: Manifest): string | undefined => owners.get(owner)?.key;
    for (const { object, other, severity } of clashes(cluster, [...owners.keys()], keyOf)) {
      const external = owners.get(object);
      if (!external || identityOf(object.object) === identityOf(other.object)) continue;
      yield {
        object,
        severity,
        field: external.field,
        message: `"${external.name}" is also managed by ${mention(other)}.`,
      };
    }
  },
};

const nothingToObserve: ObjectRule = {
  id: 'lifecycle/nothing-to-observe',
  severity: 'error',
  why:
    'A resource that may not be created is found by its external name. Without one it never becomes ready. It is a ' +
    "warning for a kind that may take the object's own name.",
  fix: "Set the annotation crossplane.io/external-name to the resource's name or id in the cloud.",
  *checkObject(object, { definition }) {
    if (!allows(object, 'Observe') || allows(object, 'Create') || stringAt(object, ...EXTERNAL_NAME_FIELD)) return;
    if (!isCloudResource(object) || !isManaged(object, definition)) return;
    const { naming, assignedName } = managedFacts(object);
    const flaw = {
      field: POLICIES,
      message: 'It may not create the resource, and has no external name to find it by.',
    };
    if (assignedName || hasGeneratedName(object)) yield flaw;
    else if (!naming) yield { ...flaw, severity: 'warning' };
  },
};

const unsupportedPolicies: ObjectRule = {
  id: 'lifecycle/unsupported-policies',
  severity: 'error',
  why: 'The API server accepts any set of management policies. The provider refuses most, and then does nothing.',
  fix: `Use ["*"], [Observe], or ${RETAIN} to keep the resource on deletion. Every set but "*" needs Observe.`,
  *checkObject(object, { definition }) {
    const policies = policiesOf(object);
    if (!policies.every((policy) => ACTIONS.includes(policy)) || isSupportedPolicySet(policies as string[])) return;
    if (!isManaged(object, definition)) return;
    yield { field: POLICIES, message: `Crossplane does not support the set [${policies.join(', ')}].` };
  },
};

const noDeletionPolicy: ObjectRule = {
  id: 'lifecycle/no-deletion-policy',
  severity: 'error',
  why: 'Only cluster-scoped managed resources have a deletionPolicy. On any other it is refused or dropped, and protects nothing.',
  fix: `Remove it. To keep the cloud resource, set ${RETAIN}.`,
  *checkObject(object, { definition }) {
    const policy = valueAt(object, ...DELETION_POLICY);
    if (policy == null || !isManaged(object, definition)) return;
    const hasField = definition
      ? definition.schema.properties?.spec?.properties?.deletionPolicy
      : !isNamespacedGroup(groupOf(object));
    if (hasField) return;
    const message = `A namespaced ${object.kind} has no deletionPolicy${policy === 'Orphan' ? ', so this does not keep it' : ''}.`;
    yield {
      field: DELETION_POLICY,
      message,
      fix: policy === 'Delete' ? 'Remove it: deleting is the default.' : undefined,
    };
  },
};

const orphanOverridden: ObjectRule = {
  id: 'lifecycle/orphan-overridden',
  severity: 'error',
  why: 'A Delete in managementPolicies beats deletionPolicy: Orphan, so a resource that looks protected is deleted.',
  fix: 'Remove Delete from managementPolicies.',
  *checkObject(object, { definition }) {
    if (stringAt(object, ...DELETION_POLICY) !== 'Orphan' || !policiesOf(object).includes('Delete')) return;
    if (!isManaged(object, definition) || isNamespacedGroup(groupOf(object))) return;
    yield { field: POLICIES, message: 'The listed Delete overrides deletionPolicy: Orphan.' };
  },
};

export const LIFECYCLE_RULES: readonly Rule[] = [
  dataDeletable,
  twoOwners,
  nothingToObserve,
  unsupportedPolicies,
  noDeletionPolicy,
  orphanOverridden,
];
