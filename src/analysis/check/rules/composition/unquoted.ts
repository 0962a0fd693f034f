import type { FieldPath } from '../../../../base/manifest/object';
import { flowOf, XR } from '../../../flow';
import type { KindDefinition } from '../../../schema/definition';
import { apiOf } from '../../renderings';
import type { ClusterRule } from '../../rule';
import { COMPOSITION } from '../../view';
import { at } from './report';
import { lookUpField, spellField } from './xr-fields';

const MOST_NAMED = 5;
const SET_BY_CROSSPLANE: ReadonlySet<unknown> = new Set(['crossplane', 'claimRef', 'resourceRefs']);

/** Whether a claim may put any text there. Names and labels cannot hold a line break. */
function isFreeText(path: FieldPath, api: KindDefinition): boolean {
  if (path[0] === 'metadata' ? path[1] !== 'annotations' : path[0] !== 'spec' || SET_BY_CROSSPLANE.has(path[1]))
    return false;
  const lookup = lookUpField(api, path);
  if (!lookup.exists || lookup.node?.type !== 'string') return false;
  const { schema, rules } = lookup.node;
  return !schema.enum && !schema.pattern && !schema.format && rules.length === 0;
}

export const unquotedClaimValue: ClusterRule = {
  id: 'identity/unquoted-claim-value',
  severity: 'warning',
  why:
    "A template's output is read as YAML. Text from a claim that is printed as it is, even between quotation marks, can " +
    'hold a line break and so add a providerConfigRef, or a whole resource.',
  fix: 'Print the value with "quote" or "toJson", or give the field an enum or a pattern in the XRD.',
  *check(cluster) {
    for (const composition of cluster.all(COMPOSITION)) {
      const api = apiOf(composition.object, cluster);
      const free = flowOf(composition.object).unquoted.filter(
        ({ path }) => api && isFreeText(path.slice(XR.length), api),
      );
      if (!free[0]) continue;
      const fields = [...new Set(free.map(({ path }) => spellField(path.slice(XR.length))))];
      const more = fields.length > MOST_NAMED ? ` and ${fields.length - MOST_NAMED} more` : '';
      yield {
        ...at(composition, free[0].place),
        message: `It prints ${fields.slice(0, MOST_NAMED).join(', ')}${more} unquoted, so a claim can write YAML of its own.`,
      };
    }
  },
};
