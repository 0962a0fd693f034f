import type { Finding, Severity } from '../../../base/manifest/finding';
import { groupOf, type KubeObject, type ObjectRef } from '../../../base/manifest/object';

/** Each has a section in docs/runbook.md. */
export const FAULTS = {
  'status/no-platform': 'error',
  'status/chart-not-ready': 'error',
  'status/not-healing': 'warning',
  'status/health-keys-missing': 'error',
  'status/health-keys-outdated': 'warning',
  'status/package-unhealthy': 'error',
  'status/provider-gone': 'error',
  'status/function-missing': 'error',
  'status/kind-not-activated': 'error',
  'status/trust-mismatch': 'error',
  'status/access-denied': 'error',
  'status/deny-policy': 'error',
  'status/create-result-lost': 'error',
  'status/stuck-on-finalizer': 'error',
  'status/blind': 'error',
  'status/not-synced': 'error',
  'status/not-ready': 'warning',
  'status/paused': 'warning',
} as const satisfies Record<string, Severity>;

export interface Fault {
  readonly rule: keyof typeof FAULTS;
  readonly message: string;
  readonly fix: string;
}

export function findingOf(object: ObjectRef | undefined, fault: Fault): Finding {
  return { ...fault, severity: FAULTS[fault.rule], object };
}

/** How kubectl is told this object. Kubernetes allows nothing in these names that a shell would read. */
export function kubectlTarget(object: KubeObject): string {
  const { namespace, name } = object.metadata ?? {};
  const kind = [object.kind.toLowerCase(), groupOf(object)].filter(Boolean).join('.');
  return `${kind}/${name}${namespace ? ` -n ${namespace}` : ''}`;
}
