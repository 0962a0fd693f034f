import type { Lifecycle } from '../../base/crossplane/managed';
import { allows } from '../../base/crossplane/policies';
import { groupKindOf, type KubeObject, stringAt } from '../../base/manifest/object';
import { apiOf, rendererFor, sampleNamespaceFor } from '../check/renderings';
import type { ClusterView } from '../check/view';
import { flowOf } from '../flow';
import { groupBy } from '../gitops/collections';
import {
  InvalidClaimError,
  PipelineError,
  type Renderer,
  type RenderResult,
  SelectionError,
  UnsupportedStepError,
} from '../render';
import { isManaged } from '../render/settle/observed-object';
import { sampleClaims } from '../samples';
import { pointedAt } from './pointers';
import type { GraphApi, GraphReference, GraphResource } from './types';
import { valuesTaken } from './values';

const MOST_REAL_CLAIMS = 10;

interface Run {
  readonly xr: KubeObject;
  readonly result: RenderResult;
}

export function compositeTypeOf(composition: KubeObject): Pick<KubeObject, 'apiVersion' | 'kind'> {
  const at = (field: string): string => stringAt(composition, 'spec', 'compositeTypeRef', field) ?? '';
  return { apiVersion: at('apiVersion'), kind: at('kind') };
}

/** Claims made from the XRD. Without one, the input's own, or else an empty one. */
function claimsFor(composition: KubeObject, cluster: ClusterView): readonly KubeObject[] {
  const api = apiOf(composition, cluster);
  const samples = api ? sampleClaims(api, { namespace: sampleNamespaceFor(composition) }) : [];
  if (samples.length > 0) return samples;
  const type = compositeTypeOf(composition);
  const real = cluster.all(groupKindOf(type)).slice(0, MOST_REAL_CLAIMS);
  return real.length > 0 ? real.map(({ object }) => object) : [{ ...type, metadata: { name: 'sample' }, spec: {} }];
}

function reasonOf(error: unknown): string {
  if (error instanceof UnsupportedStepError || error instanceof SelectionError)
    return error.message.charAt(0).toUpperCase() + error.message.slice(1);
  if (error instanceof PipelineError || error instanceof InvalidClaimError) {
    return `A claim that was tried fails: ${error.findings[0]?.message}`;
  }
  throw error;
}

function runAll(composition: KubeObject, cluster: ClusterView, renderer: Renderer, unknown: Set<string>): Run[] {
  const runs = claimsFor(composition, cluster).flatMap((xr) => {
    try {
      const result = renderer.render({ xr, settle: true, composition: composition.metadata?.name });
      for (const missing of result.missing) unknown.add(`It asks for ${missing}, which is not in the input.`);
      return { xr, result };
    } catch (error) {
      unknown.add(reasonOf(error));
      return [];
    }
  });
  if (!apiOf(composition, cluster)) unknown.add('Its XRD is not in the input, so other claims may compose more.');
  return runs;
}

function referencesIn(
  runs: readonly Run[],
  renderer: Renderer,
  unknown: Set<string>,
): Map<string, Map<string, GraphReference>> {
  const found = new Map<string, Map<string, GraphReference>>();
  const sizeOf = ({ result }: Run): number => JSON.stringify(result.resources).length;
  // Tracing takes two reconciles for each resource, so only the fullest run with a resource is traced for it.
  for (const { xr, result } of runs.toSorted((a, b) => sizeOf(b) - sizeOf(a))) {
    const names = Object.keys(result.resources);
    const values = names.every((name) => found.has(name)) ? undefined : valuesTaken(renderer, xr, result);
    for (const name of values?.untraced ?? []) unknown.add(`What takes values from ${name} could not be traced.`);
    for (const name of names) {
      const { references, unclear } = pointedAt(name, result.resources);
      for (const field of unclear) unknown.add(`It is not known what ${field} of ${name} points at.`);
      const known = found.get(name) ?? new Map<string, GraphReference>();
      for (const reference of [...(values?.references.get(name) ?? []), ...references]) {
        const key = JSON.stringify([reference.to, reference.field]);
        if (!known.has(key)) known.set(key, reference);
      }
      found.set(name, known);
    }
  }
  return found;
}

function lifecycleOf(object: KubeObject): Lifecycle {
  if (allows(object, 'Delete')) return 'manage';
  return allows(object, 'Create') || allows(object, 'Update') ? 'retain' : 'observe';
}

/** Those that the Composition's text has, and that no run composed. */
function unreached(composition: KubeObject, reached: readonly GraphResource[]): GraphResource[] {
  const { kind: own } = compositeTypeOf(composition);
  const missed = flowOf(composition).resources.filter(({ name, kind }) =>
    name === undefined
      ? kind && kind !== own && !reached.some((each) => each.kind === kind)
      : !reached.some((each) => each.name === name),
  );
  const resources = missed.map(({ name, apiVersion, kind, hasForProvider }): GraphResource => ({
    name: name ?? `(${kind})`,
    apiVersion,
    kind,
    lifecycle: hasForProvider ? 'unknown' : undefined,
    composed: 'unknown',
    references: [],
  }));
  return [...new Map(resources.map((resource) => [resource.name, resource])).values()];
}

/** What a Composition composes, found by running it. */
export function composedBy(composition: KubeObject, cluster: ClusterView): Pick<GraphApi, 'resources' | 'unknown'> {
  const unknown = new Set<string>();
  const renderer = rendererFor(composition, cluster);
  const runs = runAll(composition, cluster, renderer, unknown);
  const references = referencesIn(runs, renderer, unknown);
  const variants = groupBy(
    runs.flatMap(({ result }) => Object.entries(result.resources)),
    ([name]) => name,
  );
  const reached = Array.from(variants, ([name, entries]): GraphResource => {
    const objects = entries.map(([, object]) => object);
    const managed = objects.filter((object) => isManaged(object, cluster.schemas.find(object)));
    const [lifecycle, other] = new Set(managed.map(lifecycleOf));
    return {
      name,
      apiVersion: objects[0]?.apiVersion,
      kind: objects[0]?.kind,
      lifecycle: other ? 'varies' : lifecycle,
      composed: objects.length === runs.length ? 'always' : 'sometimes',
      references: [...(references.get(name)?.values() ?? [])],
    };
  });
  return { resources: [...reached, ...unreached(composition, reached)], unknown: [...unknown] };
}
