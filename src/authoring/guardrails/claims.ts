import { groupOf } from '../../base/manifest/object';
import { compareText } from '../../base/text';
import type { Kind } from '../resource/kind';
import { type Guardrail, literal, rule, type Validation } from './policy';

/** By the field of `spec.crossplane` with which it would be chosen. */
const CHOICES = {
  compositionRef: 'its Composition',
  compositionSelector: 'its Composition',
  compositionRevisionRef: 'a revision of its Composition',
  compositionRevisionSelector: 'a revision of its Composition',
};

/** A field may be left out, or sent back as it is stored. */
function notChosen(field: string, what: string, harmless = ''): Validation {
  return {
    expression: `!has(variables.given.${field}) || ${harmless}variables.given.?${field} == variables.stored.?${field}`,
    message: `A claim cannot choose ${what}. Remove spec.crossplane.${field}.`,
  };
}

/** It holds for admins and for Argo CD too, since Argo CD applies whatever a tenant's folder holds. */
export function claims(kinds: readonly Kind[], crossplaneUser: string): Guardrail {
  const pluralsIn = (group: string): string[] =>
    kinds.flatMap((kind) => (groupOf(kind) === group ? kind.plural : [])).sort(compareText);
  const groups = [...new Set(kinds.map(groupOf))].sort(compareText);
  return {
    name: 'claims',
    rules: groups.map((group) => rule(['CREATE', 'UPDATE'], [group], pluralsIn(group))),
    conditions: { 'not-crossplane': `request.userInfo.username != ${literal(crossplaneUser)}` },
    variables: {
      given: 'object.?spec.?crossplane.orValue({})',
      stored: "request.operation == 'UPDATE' ? oldObject.?spec.?crossplane.orValue({}) : {}",
    },
    validations: [
      ...Object.entries(CHOICES).map(([field, what]) => notChosen(field, what)),
      // `Manual` gets round the XRD's enforcedCompositionRef. `Automatic` is the API server's default.
      notChosen(
        'compositionUpdatePolicy',
        'to stay on a revision of its Composition',
        "variables.given.compositionUpdatePolicy == 'Automatic' || ",
      ),
      {
        // Dropping one would keep Crossplane from deleting a resource, such as a grant that the claim gave up.
        expression: 'variables.given.?resourceRefs.orValue([]) == variables.stored.?resourceRefs.orValue([])',
        message:
          'A claim cannot choose the resources that it owns. Leave spec.crossplane.resourceRefs to Crossplane: ' +
          'keep it out of the manifest, and change a claim with apply or patch, not with replace.',
      },
    ],
  };
}
