import { type KubeObject, recordAt, stringAt } from '../../base/manifest/object';
import { type Blueprint, flowOf } from '../flow';
import { withoutClusterFacts } from '../flow/cluster-facts';
import type { RenderResult } from '../render';
import { sampleClaims } from '../samples';
import { xrdScope } from '../schema/definition';
import type { Composer } from './composer';
import { differencesOf } from './fields';

/** What the free texts of a made-up claim hold, and so the ids that a loop makes from them. */
export const SAMPLE_WORD = 'sample';

/** Claims from the schema, each bound to this Composition. */
export function samplesFor(composition: KubeObject, composer: Composer): KubeObject[] {
  const { apiVersion, kind } = recordAt(composition, 'spec', 'compositeTypeRef');
  const type = { apiVersion: String(apiVersion), kind: String(kind) };
  const definition = composer.schemas.find(type);
  const xrd = composer.xrdOf(type);
  const enforced = stringAt(xrd, 'spec', 'enforcedCompositionRef', 'name');
  if (!definition || !xrd || (enforced !== undefined && enforced !== composition.metadata?.name)) return [];
  const bound = { compositionRef: { name: composition.metadata?.name } };
  const machinery = xrdScope(xrd) === 'LegacyCluster' ? bound : { crossplane: bound };
  return sampleClaims(definition, { word: SAMPLE_WORD }).map((claim) => ({
    ...claim,
    spec: { ...recordAt(claim, 'spec'), ...machinery },
  }));
}

/** A blueprint with a computed id is known by its kind. */
function notAmong(blueprints: readonly Blueprint[], results: readonly (RenderResult | undefined)[]): Blueprint[] {
  const composed = results.flatMap((result) => Object.entries(result?.resources ?? {}));
  return blueprints.filter(({ name, kind }) =>
    name === undefined
      ? kind && !composed.some(([, each]) => each.kind === kind)
      : !composed.some(([id]) => id === name),
  );
}

const known = new WeakMap<KubeObject, readonly Blueprint[]>();

/** What a Composition can compose, by its text, and yet no claim from its schema gets. */
function unreachedIn(composition: KubeObject, composer: Composer): readonly Blueprint[] {
  const blueprints =
    known.get(composition) ??
    notAmong(
      flowOf(composition).resources,
      samplesFor(composition, composer).map((claim) => composer.run(claim).result),
    );
  known.set(composition, blueprints);
  return blueprints;
}

const describe = ({ kind = 'resource', name }: Blueprint): string => (name ? `${kind} "${name}"` : `a ${kind}`);

const READS_OBSERVED = /getComposedResource|observed\.resources|\\"resources\\"/;

/** Names a resource that a claim may have in the cluster, since it waits for a value that only the cloud has. */
export function hiddenByStatus(composition: KubeObject, result: RenderResult, composer: Composer): string | undefined {
  if (!READS_OBSERVED.test(JSON.stringify(composition.spec))) return undefined;
  if (notAmong(flowOf(composition).resources, [result]).length === 0) return undefined;
  const [hidden] = notAmong(unreachedIn(composition, composer), [result]);
  return hidden && describe(hidden);
}

const CONTROL = /\{\{-?\s*(?:if|else|range|with|end|\$\w+\s*:?=)/;

function changesControl(before: KubeObject, after: KubeObject): boolean {
  const controlsIn = (text: unknown): string =>
    String(
      (typeof text === 'string' ? withoutClusterFacts(text) : '').split('\n').filter((line) => CONTROL.test(line)),
    );
  return differencesOf(before, after).some((each) => controlsIn(each.before) !== controlsIn(each.after));
}

/** Names a resource that no claim in sight has, and that the change removes or may switch off. */
export function unreachedAndAtRisk(
  before: KubeObject,
  after: KubeObject,
  composer: Composer,
  composedIds: ReadonlySet<string>,
): string | undefined {
  const staying = flowOf(after).resources;
  const isRemoved = ({ name, kind }: Blueprint): boolean =>
    !staying.some((each) => each.name === name && each.kind === kind);
  const atRisk = changesControl(before, after) ? flowOf(before).resources : flowOf(before).resources.filter(isRemoved);
  const unreached = atRisk.length > 0 ? unreachedIn(before, composer) : [];
  const hidden = unreached.find((each) => atRisk.includes(each) && !composedIds.has(each.name ?? each.kind ?? ''));
  return hidden && describe(hidden);
}
