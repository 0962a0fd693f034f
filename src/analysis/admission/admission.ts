import { type KubeObject, listAt, stringAt } from '../../base/manifest/object';
import { oncePerObject } from '../../base/memo';
import { groupBy } from '../gitops/collections';
import { CelUnsupported } from '../schema/cel/values';
import { Attributes, type ClusterState } from './attributes';
import { evaluateBinding, type Outcome } from './evaluate';
import type { Reads } from './reads';
import type { AdmissionRequest, AdmissionResult, PolicyMessage } from './types';

const GROUP = 'admissionregistration.k8s.io';
export const POLICY = `ValidatingAdmissionPolicy.${GROUP}`;
export const BINDING = `ValidatingAdmissionPolicyBinding.${GROUP}`;

/** No policy judges a policy or a binding, so that a bad one can always be mended. */
const EXEMPT = /^(?:Validating|Mutating)AdmissionPolicy(?:Binding)?$/;

interface Bound {
  readonly binding: KubeObject;
  /** More than one where the input holds several clusters, whose policies of that name differ. */
  readonly policies: readonly KubeObject[];
}

const meaningOf = oncePerObject(({ metadata, spec }: KubeObject) => JSON.stringify([metadata?.name, spec]));

function distinct(objects: readonly KubeObject[]): KubeObject[] {
  return [...new Map(objects.map((one) => [meaningOf(one), one])).values()];
}

function tryBinding(policy: KubeObject, binding: KubeObject, request: Attributes): Outcome[] | undefined {
  try {
    return evaluateBinding(policy, binding, request);
  } catch (error) {
    if (error instanceof CelUnsupported) return [{ isKnown: false, message: error.message }];
    throw error;
  }
}

/** Of several policies with one name, those that match the request must agree. */
function outcomesOf({ policies, binding }: Bound, request: Attributes): Outcome[] {
  const verdicts = policies.map((policy) => tryBinding(policy, binding, request));
  const outcomes = verdicts.find((verdict) => verdict?.length) ?? [];
  if (!verdicts.some((verdict) => verdict?.length === 0)) return outcomes;
  return outcomes.map(({ message }) => ({
    isKnown: false,
    message: `the input has several of that name, as from several clusters, and only some object ("${message}")`,
  }));
}

/** The ValidatingAdmissionPolicies of one cluster. One with no binding has no effect. */
export class Admission {
  private readonly bound: readonly Bound[];

  constructor(private readonly cluster: ClusterState) {
    const byName = groupBy(distinct(cluster.all(POLICY)), ({ metadata }) => metadata?.name ?? '');
    this.bound = distinct(cluster.all(BINDING)).flatMap((binding) => {
      const policies = byName.get(stringAt(binding, 'spec', 'policyName') ?? '');
      return policies ? { policies, binding } : [];
    });
  }

  public get isEmpty(): boolean {
    return this.bound.length === 0;
  }

  /** `reads` is told what the verdict rests on in the object. */
  public admit(given: AdmissionRequest, reads?: Reads): AdmissionResult {
    const result: Record<keyof AdmissionResult, PolicyMessage[]> = { denials: [], warnings: [], notChecked: [] };
    const request = new Attributes(given, this.cluster, reads);
    if (request.group === GROUP && EXEMPT.test(request.kind)) return result;
    for (const bound of this.bound) {
      const actions = listAt(bound.binding, 'spec', 'validationActions');
      const failures = actions.includes('Deny') ? result.denials : actions.includes('Warn') && result.warnings;
      if (!failures) continue;
      for (const { isKnown, message } of outcomesOf(bound, request)) {
        const names = { policy: bound.policies[0]?.metadata?.name ?? '', binding: bound.binding.metadata?.name ?? '' };
        (isKnown ? failures : result.notChecked).push({ ...names, message });
      }
    }
    const denying = new Set(result.denials.map(({ binding }) => binding));
    return { ...result, warnings: result.warnings.filter(({ binding }) => !denying.has(binding)) };
  }
}
