import type { Construct } from 'constructs';
import type { JsonRecord } from '../../base/manifest/object';
import { inWave } from '../delivery/delivery';
import { CustomResource } from '../resource/custom-resource';

export const ADMISSION_GROUP = 'admissionregistration.k8s.io';
export const BINDINGS = 'validatingadmissionpolicybindings';

const API_VERSION = `${ADMISSION_GROUP}/v1`;
const POLICY = {
  apiVersion: API_VERSION,
  kind: 'ValidatingAdmissionPolicy',
  plural: 'validatingadmissionpolicies',
  scope: 'Cluster',
} as const;
const BINDING = { ...POLICY, kind: 'ValidatingAdmissionPolicyBinding', plural: BINDINGS } as const;

type Operation = 'CREATE' | 'UPDATE' | 'DELETE';

export interface ResourceRule {
  readonly apiGroups: readonly string[];
  readonly apiVersions: readonly string[];
  readonly resources: readonly string[];
  readonly operations: readonly Operation[];
}

/** `message` is text. `messageExpression` is CEL, for a message that names what was asked. */
export type Validation = { readonly expression: string } & (
  { readonly message: string } | { readonly messageExpression: string }
);

/** One policy with its binding. Conditions and variables are CEL, by name. */
export interface Guardrail {
  readonly name: string;
  readonly rules: readonly ResourceRule[];
  readonly exclude?: readonly ResourceRule[];
  readonly conditions: Readonly<Record<string, string>>;
  readonly variables?: Readonly<Record<string, string>>;
  readonly validations: readonly Validation[];
  /** The validations run once for each object of this cluster-scoped kind, as `params`. */
  readonly forEach?: { readonly apiVersion: string; readonly kind: string };
}

/** No subresource is matched, so a status update always passes. */
export function rule(
  operations: readonly Operation[],
  apiGroups: readonly string[],
  resources: readonly string[] = ['*'],
): ResourceRule {
  return { apiGroups, apiVersions: ['*'], resources, operations };
}

/** A CEL literal. Every escape that JSON writes means the same in CEL. */
export function literal(value: string | readonly string[]): string {
  if (typeof value !== 'string') return `[${value.map(literal).join(', ')}]`;
  return `'${JSON.stringify(value).slice(1, -1).replaceAll("'", "\\'")}'`;
}

function named(expressions: Readonly<Record<string, string>>): JsonRecord[] {
  return Object.entries(expressions).map(([name, expression]) => ({ name, expression }));
}

export function addGuardrail(scope: Construct, guardrail: Guardrail, mode: 'enforce' | 'warn'): void {
  const { rules, exclude, conditions, variables, validations, forEach } = guardrail;
  const name = `crosswave-${guardrail.name}`;
  // Before the XRDs, so that no claim can be made unguarded.
  const metadata = { name, labels: { 'crosswave.io/guardrail': guardrail.name }, annotations: inWave(-1) };
  new CustomResource(scope, `${name}-policy`, POLICY, {
    metadata,
    spec: {
      // While the parameters' CRD is missing, `Fail` refuses every request, even in warn-only mode.
      failurePolicy: forEach ? 'Ignore' : 'Fail',
      paramKind: forEach,
      matchConstraints: { resourceRules: rules, excludeResourceRules: exclude },
      matchConditions: named(conditions),
      variables: variables && named(variables),
      validations: validations.map((validation) => ({ ...validation, reason: 'Forbidden' })),
    },
  });
  new CustomResource(scope, `${name}-binding`, BINDING, {
    metadata,
    spec: {
      policyName: name,
      paramRef: forEach && { selector: {}, parameterNotFoundAction: 'Allow' },
      validationActions: mode === 'warn' ? ['Warn', 'Audit'] : ['Deny'],
    },
  });
}
