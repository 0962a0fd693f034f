import { isNamespacedGroup, managedFacts, MANAGEMENT_POLICIES } from '../../../../base/crossplane/managed';
import { allows } from '../../../../base/crossplane/policies';
import { groupKindOf, groupOf, type KubeObject, recordAt, stringAt, valueAt } from '../../../../base/manifest/object';
import { everyObjectOf, managedResourcesOf } from '../../resources';
import type { ClusterRule } from '../../rule';
import type { ClusterView } from '../../view';

export const RETAIN = `managementPolicies: [${MANAGEMENT_POLICIES.retain.join(', ')}]`;

const CLOUD_LOCKS = ['deletionProtection', 'deletionProtectionEnabled'];

/** What a Usage guards, by kind and name, or by kind alone where it picks by selector. */
function guardedIn(cluster: ClusterView): Set<string> {
  const usages = cluster
    .memo(everyObjectOf)
    .filter(({ object }) => /^(?:Cluster)?Usage$/.test(object.kind) && groupOf(object).endsWith('.crossplane.io'));
  return new Set(
    usages.map(({ object }) => {
      const [apiVersion = '', kind = ''] = ['apiVersion', 'kind'].map((key) => stringAt(object, 'spec', 'of', key));
      const namespace = stringAt(object, 'spec', 'of', 'resourceRef', 'namespace') ?? object.metadata?.namespace;
      const name = stringAt(object, 'spec', 'of', 'resourceRef', 'name') ?? '*';
      return `${groupKindOf({ apiVersion, kind })}/${namespace}/${name}`;
    }),
  );
}

function isGuarded(resource: KubeObject, cluster: ClusterView): boolean {
  const { name, namespace } = resource.metadata ?? {};
  return [name, '*'].some((each) => cluster.memo(guardedIn).has(`${groupKindOf(resource)}/${namespace}/${each}`));
}

export const dataDeletable: ClusterRule = {
  id: 'lifecycle/data-deletable',
  severity: 'error',
  why:
    'Deleting the object, its claim or its namespace deletes the cloud resource and the data in it. It is an error ' +
    "when the cloud's own safeguard is off and no policy says that deletion is meant.",
  fix: `Set ${RETAIN}, so that the cloud resource outlives the object.`,
  *check(cluster) {
    for (const object of cluster.memo(managedResourcesOf)) {
      const resource = object.object;
      const { data, wipedOnlyWith } = managedFacts(resource);
      if (data !== 'holds' || !allows(resource, 'Delete')) continue;
      const settings = { ...recordAt(resource, 'spec', 'initProvider'), ...recordAt(resource, 'spec', 'forProvider') };
      const isOn = (key: string): boolean => settings[key] === true;
      // An object whose content is in its manifest can be made again.
      const isSafe = (wipedOnlyWith && !isOn(wipedOnlyWith)) || CLOUD_LOCKS.some(isOn) || 'content' in settings;
      if (isSafe || isGuarded(resource, cluster)) continue;
      const override = [wipedOnlyWith ?? 'skipFinalSnapshot'].find(isOn);
      const stated = ['managementPolicies', 'deletionPolicy'].find((key) => valueAt(resource, 'spec', key) != null);
      const canOrphan = !isNamespacedGroup(groupOf(resource)) && stated !== 'managementPolicies';
      yield {
        object,
        field: stated ? ['spec', stated] : ['spec', 'forProvider', ...(override ? [override] : [])],
        severity: override && !stated ? 'error' : 'warning',
        message: `One "kubectl delete" destroys this ${resource.kind} and its data${override ? `, as ${override} is on` : ''}.`,
        fix: canOrphan ? 'Set deletionPolicy: Orphan, so that the cloud resource outlives the object.' : undefined,
      };
    }
  },
};
