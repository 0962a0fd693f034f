import type { FieldPath, KubeObject } from '../../../../base/manifest/object';
import { flowOf, type Read, startsWith, XR } from '../../../flow';
import type { KindDefinition } from '../../../schema/definition';
import { closest } from '../../../schema/suggest';
import { apiOf } from '../../renderings';
import type { ClusterRule } from '../../rule';
import { type ClusterView, COMPOSITION } from '../../view';
import { at } from './report';
import { isLegacy, lookUpField, spellField } from './xr-fields';

/** Crossplane v1 put these on every XR, and a Composition may still run there. */
const V1_FIELDS = new Set(['spec.publishConnectionDetailsTo', 'spec.environmentConfigRefs']);

interface MissingField {
  readonly read: Read;
  readonly fails: boolean;
  readonly suggestion: string | undefined;
}

/** By the field's name, with the read that matters most. */
function missingFields(composition: KubeObject, api: KindDefinition, cluster: ClusterView): Map<string, MissingField> {
  const missing = new Map<string, MissingField>();
  const isInSomeVersion = (path: FieldPath): boolean =>
    api.versions.some((version) => {
      const other = cluster.schemas.find({ apiVersion: `${api.group}/${version}`, kind: api.kind });
      return other && lookUpField(other, path).exists;
    });
  for (const read of flowOf(composition).reads) {
    const path = read.path.slice(XR.length);
    const lookup = lookUpField(api, path);
    if (lookup.exists || isInSomeVersion(path)) continue;
    const absent = path.slice(0, lookup.depth + 1);
    const name = spellField(absent);
    if (isLegacy(api) && V1_FIELDS.has(name)) continue;
    const fails = read.needed && !read.tested.some((tested) => startsWith(tested, [...XR, ...absent]));
    if (missing.has(name) && (missing.get(name)?.fails || !fails)) continue;
    missing.set(name, { read, fails, suggestion: closest(String(absent.at(-1)), lookup.parent.propertyNames) });
  }
  return missing;
}

export const readsMissingField: ClusterRule = {
  id: 'composition/reads-missing-field',
  severity: 'error',
  why:
    'The API server drops every field that the XRD lacks, so no claim can ever set it. A template then writes null or ' +
    '"<no value>", or fails. Where the read has a default or a test, or is an optional patch, it is only a warning.',
  fix: 'Correct the name, or add the field to the XRD.',
  *check(cluster) {
    for (const composition of cluster.all(COMPOSITION)) {
      const api = apiOf(composition.object, cluster);
      if (!api) continue;
      for (const [name, { read, fails, suggestion }] of missingFields(composition.object, api, cluster)) {
        yield {
          ...at(composition, read.place),
          severity: fails ? 'error' : 'warning',
          message: `It reads ${name}, which a ${api.kind} does not have${fails ? '' : ', so that is always absent'}.`,
          fix: suggestion && `Did you mean "${suggestion}"? If not, add the field to the XRD.`,
        };
      }
    }
  },
};
