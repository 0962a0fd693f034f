import { CROSSPLANE_NAMESPACE } from '../../base/crossplane/releases';

export const CORE_MONITOR = 'crossplane';
export const PROVIDER_MONITOR = 'crossplane-providers';

// PromQL matchers. The operator names a PodMonitor's job after its namespace and name.
export const CORE = `job="${CROSSPLANE_NAMESPACE}/${CORE_MONITOR}"`;
export const PROVIDERS = `job="${CROSSPLANE_NAMESPACE}/${PROVIDER_MONITOR}"`;
const CORE_AND_PROVIDERS = `job=~"${CROSSPLANE_NAMESPACE}/(${CORE_MONITOR}|${PROVIDER_MONITOR})"`;

/** Each pod of a provider counts all of its resources, so during an upgrade a sum would count them twice. */
export const EXISTING = `max by (provider, gvk) (crossplane_managed_resource_exists{${PROVIDERS}})`;

export function resourcesThatAreNot(state: 'ready' | 'synced'): string {
  const gauge = (name: string): string => `crossplane_managed_resource_${name}{${PROVIDERS}}`;
  return `max by (provider, gvk) (${gauge('exists')} - ${gauge(state)})`;
}

export const PROVIDERS_UP = `max by (job, provider) (up{${PROVIDERS}})`;

export const RECONCILE_ERRORS = `sum by (job, provider, controller) (rate(controller_runtime_reconcile_errors_total{${CORE_AND_PROVIDERS}}[5m]))`;

function functionResponses(matcher: string): string {
  return `sum by (function_name) (rate(function_run_function_response_total{${CORE}, ${matcher}}[5m]))`;
}

export const FATAL_RESULTS = functionResponses('result_severity="Fatal"');

/** Not by `grpc_code`: an alert would start afresh whenever the code changed. */
export const FAILED_CALLS = functionResponses('grpc_code!="OK"');
