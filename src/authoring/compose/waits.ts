import { isDeepStrictEqual } from 'node:util';
import type { ApiObject } from 'cdk8s';
import { awaitedReads, type Expression } from './expression';
import type { Block, Composed } from './model';
import { stop } from './recording';

function implies(consumer: readonly Block[], needed: Block): boolean {
  return consumer.some(
    (block) =>
      block === needed ||
      (block.type === 'when' && needed.type === 'when' && isDeepStrictEqual(block.test, needed.test)),
  );
}

/** Stops at a resource that would wait for ever: for one that may not be composed, or for itself. */
export function requireWaitsEnd(desired: ReadonlyMap<Composed, Expression>): void {
  const byObject = new Map<ApiObject, Composed>([...desired.keys()].map((resource) => [resource.object, resource]));
  const finished = new Set<Composed>();

  const visit = (resource: Composed, trail: readonly Composed[]): void => {
    if (trail.includes(resource)) {
      const circle = [...trail.slice(trail.indexOf(resource)), resource].map(({ id }) => `"${id}"`).join(' waits for ');
      stop(
        'compose/cycle',
        `${circle}, so none would ever be made.`,
        'Use `cloudName` or `name`, which need no waiting.',
      );
    }
    const value = desired.get(resource);
    if (finished.has(resource) || !value) return;
    for (const { root } of awaitedReads(value)) {
      const source = byObject.get(root.resource);
      if (!source) continue;
      if (!source.within.every((block) => block.type === 'forEach' || implies(resource.within, block))) {
        stop(
          'compose/waits-for-conditional',
          `"${resource.id}" waits for "${source.id}", which is composed only under a condition, so it might wait for ever.`,
          'Make it under the same condition, or give the value a fallback with `orElse`.',
        );
      }
      visit(source, [...trail, resource]);
    }
    finished.add(resource);
  };
  for (const resource of desired.keys()) visit(resource, []);
}
