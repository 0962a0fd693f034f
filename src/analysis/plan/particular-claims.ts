// A Composition can treat one account, one tenant or one claim apart from the rest, which no schema tells.
import {
  accountIdsIn,
  configsPickedBy,
  PINNED_CONFIG,
  resourcesBoundBy,
  tenantOf,
} from '../../base/crossplane/organisation';
import { groupKindOf, identityOf, type KubeObject } from '../../base/manifest/object';
import { groupBy } from '../gitops/collections';
import { canonical } from './fields';
import { objectOf, objectsOn, type Subject } from './subject';

/** Where to try one more made-up claim. */
interface Particular {
  readonly namespace?: string;
  readonly name?: string;
  /** Set where its effects are reported although other claims show the like. */
  readonly apart?: string;
}

/** A namespace whose claims have the same config on both sides, if there is one. */
export function steadyNamespace(before: KubeObject, after: KubeObject): string | undefined {
  const [from, to] = [before, after].map(configsPickedBy);
  const configIn = (configs: typeof from, namespace: string): string | undefined =>
    configs ? configs.get(namespace) : PINNED_CONFIG;
  return [...((from ?? to)?.keys() ?? ['default'])].find((one) => configIn(from, one) === configIn(to, one));
}

/** Each tenant that moves to another account, and one tenant of each account, since that has values of its own. */
function byAccount(before: KubeObject, after: KubeObject, subjects: readonly Subject[]): Particular[] {
  const [from, to] = [before, after].map(configsPickedBy);
  if (!from && !to) return [];
  const [fromIds, toIds] = (['before', 'after'] as const).map((side) => accountIdsIn(objectsOn(side, subjects)));
  const tenants = subjects.flatMap((subject) =>
    subject.before && subject.after && !subject.isLeftover && groupKindOf(subject.before) === 'Namespace'
      ? (tenantOf(subject.before) ?? [])
      : [],
  );
  const served = tenants.filter((tenant) => from?.has(tenant) ?? true);
  const moves = (tenant: string): boolean =>
    fromIds?.get(from?.get(tenant)) !== toIds?.get(to?.get(tenant)) || to?.has(tenant) === false;
  const steady = groupBy(
    served.filter((tenant) => !moves(tenant)),
    (tenant) => from?.get(tenant),
  );
  return [
    ...served.filter(moves).map((namespace) => ({ namespace, apart: namespace })),
    ...Array.from(steady.values(), ([namespace]) => ({ namespace })),
  ];
}

/** Each claim whose adoptions change. */
function byAdoption(before: KubeObject, after: KubeObject): Particular[] {
  const [from, to] = [before, after].map((composition) =>
    groupBy(resourcesBoundBy(composition), ({ namespace = '', claim }) => `${namespace}/${claim}`),
  );
  return [...new Map([...(from ?? []), ...(to ?? [])])].flatMap(([apart, [bound]]) =>
    bound && canonical(from?.get(apart)) !== canonical(to?.get(apart))
      ? { namespace: bound.namespace, name: bound.claim, apart }
      : [],
  );
}

/** `sample`, wherever the change to a Composition may differ. `subjects` are those of its cluster, where a config may change alone. */
export function particularClaims(
  [before, after]: readonly [KubeObject, KubeObject],
  subjects: readonly Subject[],
  sample: () => KubeObject | undefined,
  isChanged: boolean,
): { readonly claim: KubeObject; readonly apart?: string }[] {
  const places = [...byAccount(before, after, subjects), ...byAdoption(before, after)].filter(
    ({ apart }) => isChanged || apart,
  );
  const model = places.length > 0 ? sample() : undefined;
  if (!model) return [];
  const known = new Set(subjects.map((subject) => identityOf(objectOf(subject))));
  return places
    .map(({ namespace, name = model.metadata?.name, apart }) => ({
      claim: { ...model, metadata: { ...model.metadata, namespace, name } },
      apart,
    }))
    .filter(({ claim }) => !known.has(identityOf(claim)));
}
