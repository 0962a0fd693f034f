import type { KubeObject } from '../../base/manifest/object';
import { type Blueprint, flowOf } from '../flow';
import type { RenderResult } from '../render';
import type { Composer } from './composer';
import { canonical } from './fields';
import { samplesFor } from './made-up-claims';
import { controlsIn, documentOf } from './template-text';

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

/** Names a resource that no claim in sight has, and that the change edits, removes or may switch off. */
export function unreachedAndAtRisk(
  before: KubeObject,
  after: KubeObject,
  composer: Composer,
  composedIds: ReadonlySet<string>,
): string | undefined {
  const textIn = (composition: KubeObject, each: Blueprint): string =>
    canonical([each.name, each.kind, documentOf(each, composition)]);
  const staying = new Set(flowOf(after).resources.map((each) => textIn(after, each)));
  const isSameControl = canonical(controlsIn(before)) === canonical(controlsIn(after));
  const atRisk = flowOf(before).resources.filter((each) => !isSameControl || !staying.has(textIn(before, each)));
  const unreached = atRisk.length > 0 ? unreachedIn(before, composer) : [];
  const hidden = unreached.find((each) => atRisk.includes(each) && !composedIds.has(each.name ?? each.kind ?? ''));
  return hidden && describe(hidden);
}
