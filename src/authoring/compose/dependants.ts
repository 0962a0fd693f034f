import { EXTERNAL_NAME, managedFacts } from '../../base/crossplane/managed';
import { ManagedResource } from '../resource/managed-resource';
import type { Program } from './compile';
import { dict, type Entries, memberOf } from './desired';
import { awaitedReads, type Expression, isObserved, operandsOf } from './expression';
import type { Composed } from './model';

export function memberAt(entries: Entries, ...path: readonly string[]): Expression | undefined {
  return path.reduce<Expression | undefined>(
    (parent, name) => (parent?.op === 'dict' ? memberOf(parent.entries, name) : undefined),
    dict(entries),
  );
}

/** The cloud name that the platform chose for a resource, which is also what its `cloudName` stands for. */
export function chosenNameOf({ object }: Composed, entries: Entries): (Expression & { op: 'named' }) | undefined {
  const field = managedFacts(object).naming?.field;
  const path = field ? ['spec', 'forProvider', field] : ['metadata', 'annotations', EXTERNAL_NAME];
  const name = memberAt(entries, ...path);
  return name?.op === 'named' ? name : undefined;
}

/** The managed resources that name a resource or read what it reports. */
export function dependantsOf(parent: Composed, { desired }: Program): Composed[] {
  const own = desired.get(parent) ?? [];
  const names = [chosenNameOf(parent, own), memberAt(own, 'metadata', 'name')];
  const refers = (expression: Expression): boolean =>
    names.includes(expression) ||
    (expression.op === 'read' && isObserved(expression) && expression.root.resource === parent.object) ||
    operandsOf(expression).some(refers);
  return [...desired]
    .filter(([other, entries]) => other !== parent && other.object instanceof ManagedResource && refers(dict(entries)))
    .map(([other]) => other);
}

/** These resources, and all that would wait for ever without them. */
export function withTheirWaiters(resources: readonly Composed[], { desired }: Program): Set<Composed> {
  const all = new Set(resources);
  for (const { object } of all) {
    for (const [other, entries] of desired) {
      if (awaitedReads(dict(entries)).some(({ root }) => root.resource === object)) all.add(other);
    }
  }
  return all;
}
