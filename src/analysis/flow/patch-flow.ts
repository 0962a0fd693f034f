import { type FieldPath, listAt, stringAt, valueAt } from '../../base/manifest/object';
import { parseFieldPath } from '../render/field-path';
import { ENVIRONMENT_KEY, FatalResult } from '../render/function';
import { ENVIRONMENT_ROUTES, RESOURCE_ROUTES, type Routes } from '../render/functions/patch-and-transform/patches';
import { type Blueprint, type Carry, type ConfigSource, type Flow, isInConfigRef, NO_FLOW, type Read } from './types';
import { wayToConfigRef, XR } from './types';

const ENVIRONMENT: FieldPath = ['context', ENVIRONMENT_KEY];

/** A patch, and its field in the Composition. */
type Placed = readonly [patch: unknown, field: FieldPath];

/** Undefined for text that is no path, on which the function fails. */
function pathAt(holder: unknown, ...field: FieldPath): FieldPath | undefined {
  const text = stringAt(holder, ...field);
  try {
    return text ? parseFieldPath(text) : undefined;
  } catch (error) {
    if (error instanceof FatalResult) return undefined;
    throw error;
  }
}

function itemsAt(input: unknown, base: FieldPath, ...field: FieldPath): Placed[] {
  return listAt(input, ...field).map((item, index) => [item, [...base, ...field, index]]);
}

function blueprintOf([resource, field]: Placed): Blueprint {
  return {
    name: stringAt(resource, 'name'),
    apiVersion: stringAt(resource, 'base', 'apiVersion'),
    kind: stringAt(resource, 'base', 'kind'),
    hasForProvider: valueAt(resource, 'base', 'spec', 'forProvider') !== undefined,
    placeOf: (path) => {
      const target = JSON.stringify(path);
      const patch = itemsAt(resource, field, 'patches').findLast(
        ([each]) => JSON.stringify(pathAt(each, 'toFieldPath')) === target,
      );
      return { field: patch?.[1] ?? [...field, 'base', ...path] };
    },
  };
}

class PatchFlow {
  public readonly reads: Read[] = [];
  public readonly carries: Carry[] = [];
  public readonly configSources: ConfigSource[] = [];

  public add([patch, field]: Placed, routes: Routes, resource?: Blueprint): void {
    const type = stringAt(patch, 'type') || 'FromCompositeFieldPath';
    const route = Object.hasOwn(routes, type) ? routes[type] : undefined;
    if (!route) return;
    const composed = ['observed', 'resources', resource?.name ?? '', 'resource'];
    const roots = { composite: XR, environment: ENVIRONMENT, composed };
    const target = pathAt(patch, 'toFieldPath') ?? pathAt(patch, 'fromFieldPath');
    const needed = stringAt(patch, 'policy', 'fromFieldPath') === 'Required';
    const holders: Placed[] = type.startsWith('Combine')
      ? itemsAt(patch, field, 'combine', 'variables')
      : [[patch, field]];
    for (const [holder, at] of holders) {
      const from = pathAt(holder, 'fromFieldPath');
      if (!from || !target) continue;
      const [path, place] = [[...roots[route[0]], ...from], { field: [...at, 'fromFieldPath'] }];
      if (route[0] === 'composite') this.reads.push({ path, place, needed, tested: [] });
      this.carries.push({ to: [...roots[route[1]], ...target], from: { path, picks: false } });
      const way = isInConfigRef(target) ? [] : wayToConfigRef(target);
      if (!resource || route[1] !== 'composed' || !way) continue;
      this.configSources.push({ path: [...path, ...way], picks: false, place, resource, inBulk: way.length > 0 });
    }
  }
}

/** Of a patch-and-transform input, or of a v1 Composition's spec, which is at `base`. */
export function patchFlow(input: unknown, base: FieldPath): Flow {
  const flow = new PatchFlow();
  const sets = new Map(
    itemsAt(input, base, 'patchSets').map(([set, field]) => [stringAt(set, 'name'), itemsAt(set, field, 'patches')]),
  );
  for (const patch of itemsAt(input, base, 'environment', 'patches')) flow.add(patch, ENVIRONMENT_ROUTES);
  const resources = itemsAt(input, base, 'resources').map(([resource, field]) => {
    const blueprint = blueprintOf([resource, field]);
    for (const own of itemsAt(resource, field, 'patches')) {
      const isSet = stringAt(own[0], 'type') === 'PatchSet';
      for (const patch of isSet ? (sets.get(stringAt(own[0], 'patchSetName')) ?? []) : [own])
        flow.add(patch, RESOURCE_ROUTES, blueprint);
    }
    return blueprint;
  });
  const names = new Set<string>();
  const repeats = resources.filter(({ name }) => name !== undefined && names.size === names.add(name).size);
  const { reads, configSources } = flow;
  // A patch to the XR's spec is dropped, and never read again.
  const carries = flow.carries.filter(({ to }) => to[1] !== 'composite' || to[XR.length] === 'status');
  return { ...NO_FLOW, reads, carries, configSources, resources, repeats };
}

/** A claim that picks an EnvironmentConfig picks all that is in it. */
export function environmentFlow(input: unknown, base: FieldPath): Flow {
  const configs = itemsAt(input, base, 'spec', 'environmentConfigs');
  const matchers = configs.flatMap(([config, field]) =>
    itemsAt(config, field, 'selector', 'matchLabels').flatMap(([matcher, at]) => {
      const from = stringAt(matcher, 'type') === 'Value' ? undefined : pathAt(matcher, 'valueFromFieldPath');
      const to = [...ENVIRONMENT, ...(pathAt(config, 'toFieldPath') ?? [])];
      return from ? [{ path: [...XR, ...from], to, place: { field: [...at, 'valueFromFieldPath'] } }] : [];
    }),
  );
  return {
    ...NO_FLOW,
    looksUp: true,
    reads: matchers.map(({ path, place }) => ({ path, place, needed: false, tested: [] })),
    carries: matchers.map(({ path, to }) => ({
      to,
      // Of several configs that are merged, another may be the one that holds the value.
      from: { path, picks: true, doubtful: configs.length > 1 && to.length === ENVIRONMENT.length },
    })),
  };
}
