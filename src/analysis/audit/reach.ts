import { accountIdsIn, configsPickedBy, resourcesBoundBy } from '../../base/crossplane/organisation';
import { groupKindOf, recordAt } from '../../base/manifest/object';
import { compareText } from '../../base/text';
import { COMPOSITION } from '../check/view';
import { groupBy } from '../gitops/collections';
import { matchesGlob } from '../gitops/glob';
import type { Inventory } from './inventory';
import type { Target } from './targets';
import type { AuditAccess } from './types';

type Place = Pick<AuditAccess, 'namespace' | 'exceptNamespaces' | 'names'>;
export type Reach = (targets: readonly Target[], place: Place) => Pick<AuditAccess, 'accounts' | 'adopted'>;

function covers({ namespace: own = '*', exceptNamespaces = [] }: Place, namespace = ''): boolean {
  return matchesGlob(own, namespace) && !exceptNamespaces.some((pattern) => matchesGlob(pattern, namespace));
}

/** Which accounts, and which adopted resources, the claims of some kinds reach from some namespaces. */
export function reachIn(inventory: Inventory): Reach {
  const ids = accountIdsIn(inventory.parts.manifests.map(({ object }) => object));
  const compositions = groupBy(
    inventory.objects(COMPOSITION).map((composition) => ({
      type: { apiVersion: '', kind: '', ...recordAt(composition, 'spec', 'compositeTypeRef') },
      configs: [...(configsPickedBy(composition) ?? [])],
      bound: resourcesBoundBy(composition),
    })),
    ({ type }) => groupKindOf(type),
  );
  return (targets, place) => {
    const used = targets.flatMap(({ kind, group }) => compositions.get(`${kind}.${group}`) ?? []);
    const configs = used.flatMap((one) =>
      one.configs.flatMap(([namespace, config]) => (covers(place, namespace) ? config : [])),
    );
    const accounts = [...new Set(configs)].sort(compareText).map((config) => ({ config, id: ids.get(config) }));
    const adopted = used.flatMap(({ type: { kind }, bound }) =>
      bound
        .filter(({ namespace, claim }) => covers(place, namespace) && (place.names?.includes(claim) ?? true))
        .map(({ namespace, claim: name, externalName, lifecycle }) => ({
          claim: { kind, namespace, name },
          externalName,
          lifecycle,
        })),
    );
    return { ...(accounts.length > 0 && { accounts }), ...(adopted.length > 0 && { adopted }) };
  };
}
