import { isDeepStrictEqual } from 'node:util';
import { EXTERNAL_NAME } from '../../base/crossplane/managed';
import {
  type FieldPath,
  formatFieldPath,
  identityOf,
  isRecord,
  type KubeObject,
  stringAt,
  valueAt,
} from '../../base/manifest/object';
import { PipelineError, type Renderer, type RenderResult } from '../render';
import { RESOURCE_NAME } from '../render/composed';
import { connectionSecretRef, secretData } from '../render/secrets';
import type { GraphReference } from './types';

// No function says what it passes from one resource to another. So each is altered in turn, to see what else changes.

function altered(value: unknown): unknown {
  if (typeof value === 'string') return `${value}0`;
  if (typeof value === 'number') return value + 1;
  if (typeof value === 'boolean') return !value;
  if (Array.isArray(value)) return value.map(altered);
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, altered(member)]));
}

function withOtherValues(object: KubeObject): KubeObject {
  const { name, annotations } = object.metadata ?? {};
  const metadata = {
    ...object.metadata,
    name: `${name}0`,
    annotations: { ...annotations, [EXTERNAL_NAME]: `${annotations?.[EXTERNAL_NAME]}0` },
  };
  return { ...object, metadata, status: altered(object.status) };
}

function otherConnectionDetails(object: KubeObject, observed: readonly KubeObject[]): Record<string, string> {
  const name = connectionSecretRef(object)?.name;
  const secret = observed.find((each) => each.kind === 'Secret' && each.metadata?.name === name);
  return Object.fromEntries(Object.keys(secret ? secretData(secret) : {}).map((key) => [key, '0']));
}

function* differences(a: unknown, b: unknown, path: FieldPath = []): Iterable<FieldPath> {
  if (isDeepStrictEqual(a, b)) return;
  if (Array.isArray(a) && Array.isArray(b) && a.length === b.length) {
    for (const [index, item] of a.entries()) yield* differences(item, b[index], [...path, index]);
  } else if (isRecord(a) && isRecord(b)) {
    for (const key of Object.keys({ ...a, ...b })) yield* differences(valueAt(a, key), valueAt(b, key), [...path, key]);
  } else yield path;
}

/** By resource, the others whose observed values it takes. `untraced` are those that could not be altered. */
export function valuesTaken(
  renderer: Renderer,
  xr: KubeObject,
  settled: RenderResult,
): { references: Map<string, GraphReference[]>; untraced: string[] } {
  const compose = (
    observed: readonly KubeObject[],
    connectionDetails?: Record<string, Record<string, string>>,
  ): RenderResult['resources'] | undefined => {
    const options = { xr, composition: settled.composition, connectionDetails };
    try {
      // A value may pass through the XR's status, which takes a second reconcile.
      const next = renderer.render({ ...options, observed }).xr;
      const others = observed.filter((object) => identityOf(object) !== identityOf(next));
      return renderer.render({ ...options, observed: [next, ...others] }).resources;
    } catch (error) {
      if (error instanceof PipelineError) return undefined;
      throw error;
    }
  };

  const before = compose(settled.observed) ?? settled.resources;
  const references = new Map(Object.keys(before).map((name) => [name, [] as GraphReference[]]));
  const untraced: string[] = [];
  for (const source of settled.observed) {
    const to = stringAt(source, 'metadata', 'annotations', RESOURCE_NAME);
    if (to === undefined || !references.has(to)) continue;
    const observed = settled.observed.map((object) => (object === source ? withOtherValues(object) : object));
    const after = compose(observed, { [to]: otherConnectionDetails(source, settled.observed) });
    if (!after) untraced.push(to);
    for (const [name, taken] of after ? references : []) {
      for (const path of name === to ? [] : differences(before[name], valueAt(after, name))) {
        taken.push({ to, by: 'value', field: formatFieldPath(path) || undefined });
      }
    }
  }
  return { references, untraced };
}
