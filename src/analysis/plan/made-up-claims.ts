import { namespacesServedBy } from '../../base/crossplane/organisation';
import { type FieldPath, isRecord, type KubeObject, recordAt, stringAt } from '../../base/manifest/object';
import { sampleClaims } from '../samples';
import { xrdScope } from '../schema/definition';
import { isRefused, validateObject } from '../schema/validate';
import type { Composer } from './composer';
import { steadyNamespace } from './particular-claims';
import { conditionsIn, literalsIn } from './template-text';

/** What the free texts of a made-up claim hold, and so the ids that a loop makes from them. */
export const SAMPLE_WORD = 'sample';

const MOST_FOR_A_CONDITION = 32;
const MOST_NAMESPACES = 8;
const MOST_VARIATIONS = 128;

function scalarsIn(value: unknown, path: FieldPath = []): { path: FieldPath; value: unknown }[] {
  if (Array.isArray(value)) return value.length > 0 ? scalarsIn(value[0], [...path, 0]) : [];
  if (!isRecord(value)) return [{ path, value }];
  return Object.entries(value).flatMap(([key, member]) => scalarsIn(member, [...path, key]));
}

function withValue(holder: unknown, [step, ...rest]: FieldPath, value: unknown): unknown {
  if (step === undefined) return value;
  if (Array.isArray(holder)) return holder.with(Number(step), withValue(holder[Number(step)], rest, value));
  return { ...recordAt(holder), [step]: withValue(recordAt(holder)[step], rest, value) };
}

/** The claim, with the fields that a condition names set to the values that it names. */
function variationsOf(claim: KubeObject, condition: string): KubeObject[] {
  const words = new Set(condition.toLowerCase().match(/\w+/g));
  const literals = literalsIn(condition);
  let claims = [claim];
  for (const { path, value } of scalarsIn({ metadata: claim.metadata, spec: claim.spec })) {
    if (!words.has(String(path.findLast((step) => typeof step === 'string')).toLowerCase())) continue;
    const others = typeof value === 'boolean' ? [!value] : literals.filter((each) => typeof each === typeof value);
    const varied = others.flatMap((other) => claims.map((each) => withValue(each, path, other) as KubeObject));
    claims = [...claims, ...varied].slice(0, MOST_FOR_A_CONDITION);
  }
  return claims;
}

/**
 * A condition can list more tenants than could be tried. Those that tell are the ones that its nearest like among the
 * `changed` conditions lacks, and one that it does not list.
 */
function inTellingNamespaces(
  claim: KubeObject,
  condition: string,
  changed: readonly string[],
  served?: readonly string[],
): KubeObject[] {
  if (!claim.metadata?.namespace || !/\bnamespace\b/.test(condition)) return [];
  const named = literalsIn(condition).filter((each) => typeof each === 'string');
  const [own = named] = changed
    .filter((other) => other !== condition)
    .map((other) => new Set(literalsIn(other)))
    .map((others) => named.filter((each) => !others.has(each)))
    .sort((a, b) => a.length - b.length);
  const listed = [...new Set([...own, ...named])].filter((each) => served?.includes(each) ?? true);
  const unlisted = served?.find((each) => !named.includes(each)) ?? [];
  return variationsOf({ ...claim, metadata: undefined }, condition).flatMap((varied) =>
    listed
      .slice(0, MOST_NAMESPACES)
      .concat(unlisted)
      .map((namespace) => ({ ...varied, metadata: { ...claim.metadata, namespace } })),
  );
}

/** The sample that sets every field. */
export const fullestOf = (samples: readonly KubeObject[]): KubeObject | undefined => samples[1] ?? samples[0];

/**
 * Claims from the schema, each bound to this Composition. A schema does not tell that a template tests for
 * `tier: gold`, so more are made from the conditions in it and in `next`, its next version.
 */
export function samplesFor(composition: KubeObject, composer: Composer, next = composition): KubeObject[] {
  const { apiVersion, kind } = recordAt(composition, 'spec', 'compositeTypeRef');
  const type = { apiVersion: String(apiVersion), kind: String(kind) };
  const definition = composer.schemas.find(type);
  const xrd = composer.xrdOf(type);
  const enforced = stringAt(xrd, 'spec', 'enforcedCompositionRef', 'name');
  if (!definition || !xrd || (enforced !== undefined && enforced !== composition.metadata?.name)) return [];

  const samples = sampleClaims(definition, { word: SAMPLE_WORD, namespace: steadyNamespace(composition, next) });
  const fullest = fullestOf(samples);
  const [from, to] = [conditionsIn(composition), conditionsIn(next)];
  const changed = [...from, ...to].filter((each) => !from.includes(each) || !to.includes(each));
  const served = namespacesServedBy(composition);
  const varied = fullest
    ? [
        ...changed.flatMap((each) => inTellingNamespaces(fullest, each, changed, served)),
        ...[...new Set([...changed, ...from])].flatMap((each) => variationsOf(fullest, each)),
      ]
    : [];
  const distinct = new Map([...samples, ...varied].map((claim) => [JSON.stringify(claim), claim]));
  const bound = { compositionRef: { name: composition.metadata?.name } };
  const machinery = xrdScope(xrd) === 'LegacyCluster' ? bound : { crossplane: bound };
  return [...distinct.values()]
    .filter((claim) => samples.includes(claim) || !isRefused(validateObject(claim, definition)))
    .slice(0, samples.length + MOST_VARIATIONS)
    .map((claim) => ({ ...claim, spec: { ...recordAt(claim, 'spec'), ...machinery } }));
}
