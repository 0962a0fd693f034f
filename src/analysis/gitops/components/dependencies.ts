import { isComponent } from '../../../base/manifest/component-operator';
import { listAt, stringAt } from '../../../base/manifest/object';
import type { Unit } from '../model';

/** What a Component's `dependencies` name, in their order. Undefined for one that is not among `units`. */
export function dependenciesOf({ manifest, placement }: Unit, units: readonly Unit[]): (Unit | undefined)[] {
  return listAt(manifest.object, 'spec', 'dependencies').map((ref) => {
    const namespace = stringAt(ref, 'namespace') ?? placement.namespace;
    const isNamed = (unit: Unit): boolean =>
      unit.name === stringAt(ref, 'name') && unit.placement.namespace === namespace;
    return units.find((unit) => isNamed(unit) && isComponent(unit.manifest.object));
  });
}

/** All that must be Ready before a Component is applied. In a cycle, that is the Component itself too. */
export function awaitedBy(unit: Unit, units: readonly Unit[]): Set<Unit> {
  const awaited = new Set(dependenciesOf(unit, units));
  for (const next of awaited) if (next) for (const further of dependenciesOf(next, units)) awaited.add(further);
  return new Set([...awaited].filter((each) => each !== undefined));
}
