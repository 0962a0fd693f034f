import { parsePackage, providerOfGroup, rootGroupsOf } from '../../../base/crossplane/packages';
import type { ManagedType } from '../../../base/manifest/component-operator';
import { groupKindOf, groupOf, stringAt } from '../../../base/manifest/object';
import { kindsDefinedBy } from '../../../analysis/schema/definition';
import { compareText } from '../../../base/text';
import type { ClusterChart } from '../../platform/chart';
import { apiObjectsIn, jsonOf } from '../../platform/tree';
import type { TypeName } from '../delivery';

/** A provider that we do not pin is known by the kinds in use, and by the convention for its name. */
function groupsOf(provider: string, managedKinds: readonly TypeName[]): string[] {
  const pinned = rootGroupsOf(provider);
  if (pinned.length > 0) return pinned;
  const stem = provider.replace(/^provider-(?:upjet-|family-)?/, '');
  const inUse = managedKinds.map(groupOf).filter((group) => !providerOfGroup(group));
  return [`${stem}.crossplane.io`, `${stem}.m.crossplane.io`, ...inUse];
}

/** The kinds that a chart's providers and XRDs register at run time, where component-operator cannot see their CRDs. */
export function managedTypesOf(chart: ClusterChart, managedKinds: readonly TypeName[]): ManagedType[] {
  const types = apiObjectsIn(chart).flatMap((construct): ManagedType[] => {
    const isProvider = groupKindOf(construct) === 'Provider.pkg.crossplane.io';
    const object = isProvider || construct.kind === 'CompositeResourceDefinition' ? jsonOf(construct) : undefined;
    if (!object) return [];
    if (!isProvider) return kindsDefinedBy(object).map(({ group, kind }) => ({ group, kind }));
    const groups = groupsOf(parsePackage(stringAt(object, 'spec', 'package') ?? '').name, managedKinds);
    // A wildcard does not match the group itself.
    return groups.flatMap((group) => [group, `*.${group}`]).map((group) => ({ group, kind: '*' }));
  });
  const byKey = new Map(
    types.map((type) => [`${type.group.replace('*.', '')} ${type.kind} ${type.group.length}`, type]),
  );
  return [...byKey].sort(([a], [b]) => compareText(a, b)).map(([, type]) => type);
}
