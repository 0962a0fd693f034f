import { type KubeObject, listAt, stringAt } from '../../base/manifest/object';
import { CelUnsupported } from '../schema/cel/values';
import { Attributes, type ClusterState } from './attributes';
import { evaluateBinding, type Outcome } from './evaluate';
import type { AdmissionRequest, AdmissionResult, PolicyMessage } from './types';

const GROUP = 'admissionregistration.k8s.io';
export const POLICY = `ValidatingAdmissionPolicy.${GROUP}`;
export const BINDING = `ValidatingAdmissionPolicyBinding.${GROUP}`;

/** No policy judges a policy or a binding, so that a bad one can always be mended. */
const EXEMPT = /^(?:Validating|Mutating)AdmissionPolicy(?:Binding)?$/;

interface Bound {
  readonly policy: KubeObject;
  readonly binding: KubeObject;
}

/** Of two objects with one name, the first counts. */
function byName(objects: readonly KubeObject[]): Map<string | undefined, KubeObject> {
  const named = new Map<string | undefined, KubeObject>();
  for (const object of objects) if (!named.has(object.metadata?.name)) named.set(object.metadata?.name, object);
  return named;
}

function outcomesOf({ policy, binding }: Bound, request: Attributes): Outcome[] {
  try {
    return evaluateBinding(policy, binding, request);
  } catch (error) {
    if (error instanceof CelUnsupported) return [{ isKnown: false, message: error.message }];
    throw error;
  }
}

/** The ValidatingAdmissionPolicies of one cluster. One with no binding has no effect. */
export class Admission {
  private readonly bound: readonly Bound[];

  constructor(private readonly cluster: ClusterState) {
    const policies = byName(cluster.all(POLICY));
    this.bound = [...byName(cluster.all(BINDING)).values()].flatMap((binding) => {
      const policy = policies.get(stringAt(binding, 'spec', 'policyName'));
      return policy ? { policy, binding } : [];
    });
  }

  public get isEmpty(): boolean {
    return this.bound.length === 0;
  }

  public admit(given: AdmissionRequest): AdmissionResult {
    const result: Record<keyof AdmissionResult, PolicyMessage[]> = { denials: [], warnings: [], notChecked: [] };
    const request = new Attributes(given, this.cluster);
    if (request.group === GROUP && EXEMPT.test(request.kind)) return result;
    for (const bound of this.bound) {
      const actions = listAt(bound.binding, 'spec', 'validationActions');
      const failures = actions.includes('Deny') ? result.denials : actions.includes('Warn') && result.warnings;
      if (!failures) continue;
      for (const { isKnown, message } of outcomesOf(bound, request)) {
        const names = { policy: bound.policy.metadata?.name ?? '', binding: bound.binding.metadata?.name ?? '' };
        (isKnown ? failures : result.notChecked).push({ ...names, message });
      }
    }
    return result;
  }
}
