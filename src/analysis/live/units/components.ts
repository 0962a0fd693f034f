// What a live Component of component-operator says of itself.
import { COMPONENT, OWNER_ID, ROOT_OF } from '../../../base/manifest/component-operator';
import { type KubeObject, listAt, stringAt, valueAt } from '../../../base/manifest/object';
import { annotationOf, listedRef } from '../state';
import type { UnitKind } from './types';

function isApplied({ metadata, status }: KubeObject): boolean {
  return (
    valueAt(status, 'observedGeneration') === valueAt(metadata, 'generation') && stringAt(status, 'state') === 'Ready'
  );
}

function holdUpOf(component: KubeObject): string | undefined {
  if (isApplied(component)) return undefined;
  const { status } = component;
  const ready = listAt(status, 'conditions').find((condition) => stringAt(condition, 'type') === 'Ready');
  if (!ready || stringAt(ready, 'status') === 'True')
    return 'component-operator has not looked at this version of it yet.';
  const pending = listAt(status, 'inventory').find((entry) => stringAt(entry, 'phase') !== 'Ready');
  const waits = pending ? ` It waits for ${stringAt(pending, 'kind')} ${stringAt(pending, 'name')}.` : '';
  return `${(stringAt(ready, 'message') ?? stringAt(ready, 'reason') ?? '').replace(/\.?$/, '.')}${waits}`;
}

/** The length of the longest chain of dependencies. */
function rankOf(component: KubeObject, siblings: readonly KubeObject[]): number {
  const others = siblings.filter((other) => other !== component);
  const names = listAt(component, 'spec', 'dependencies').map((ref) => stringAt(ref, 'name'));
  const awaited = others.filter(({ metadata }) => names.includes(metadata?.name));
  return Math.max(-1, ...awaited.map((other) => rankOf(other, others))) + 1;
}

export const COMPONENTS: UnitKind = {
  type: COMPONENT,
  // What is orphaned leaves the inventory.
  objectsOf: (component) =>
    listAt(component, 'status', 'inventory').map((entry) => ({ ref: listedRef(entry), leftover: false })),
  stateOf({ status }) {
    const [applied, attempted] = ['lastAppliedDigest', 'lastAttemptedDigest'].map((field) => stringAt(status, field));
    return { sync: attempted && (applied === attempted ? 'Synced' : 'OutOfSync'), health: stringAt(status, 'state') };
  },
  holdUpOf,
  rankOf,
  clusterOf: ({ metadata }) => metadata?.labels?.[ROOT_OF],
  isHealing: (component) => valueAt(component, 'spec', 'suspend') !== true,
  pausing: () => ({ spec: { suspend: true } }),
  trackerOf: (object) => annotationOf(object, OWNER_ID)?.split('/').at(-1),
};
