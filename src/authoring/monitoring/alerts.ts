import type { PrometheusRuleSpecGroupsRules } from '../../../imports/monitoring.coreos.com';
import {
  CORE,
  FAILED_CALLS,
  FATAL_RESULTS,
  PROVIDERS,
  PROVIDERS_UP,
  RECONCILE_ERRORS,
  resourcesThatAreNot,
} from './queries';

interface Alert {
  /** Also the heading of its section in docs/monitoring.md. */
  readonly name: string;
  readonly expr: string;
  readonly for: string;
  readonly severity: 'critical' | 'warning';
  readonly summary: string;
  readonly description: string;
}

/**
 * A provider with no running pod has no `up` at all, so each is named. Both forms give the same labels, and so a pod
 * that comes and goes keeps one alert pending.
 */
function providerIsDown(providers: readonly string[]): string {
  const gone = providers.map((name) => `absent(up{${PROVIDERS}, provider=${JSON.stringify(name)}})`);
  return [`${PROVIDERS_UP} == 0`, ...gone].join('\nor ');
}

function alertsFor(providers: readonly string[]): Alert[] {
  return [
    {
      name: 'CrossplaneDown',
      expr: `absent(up{${CORE}} == 1)`,
      for: '10m',
      severity: 'critical',
      summary: 'Crossplane is down.',
      description: 'No pod of Crossplane answers, so claims are neither composed nor updated.',
    },
    {
      name: 'CrossplaneProviderDown',
      expr: providerIsDown(providers),
      for: '10m',
      severity: 'critical',
      summary: 'A provider is down.',
      description: 'No pod of {{ $labels.provider }} answers. Its resources keep their last status, and drift stays.',
    },
    {
      name: 'CrossplaneResourcesNotSynced',
      expr: `${resourcesThatAreNot('synced')} > 0`,
      for: '15m',
      severity: 'warning',
      summary: 'Managed resources stay unsynced.',
      description: '{{ $value }} of {{ $labels.gvk }} cannot be reconciled. `crosswave status` says which, and why.',
    },
    {
      name: 'CrossplaneResourcesNotReady',
      expr: `${resourcesThatAreNot('ready')} > 0`,
      for: '30m',
      severity: 'warning',
      summary: 'Managed resources stay unready.',
      description: '{{ $value }} of {{ $labels.gvk }} cannot be used. `crosswave status` says which, and why.',
    },
    {
      name: 'CrossplaneReconcileErrors',
      expr: `${RECONCILE_ERRORS} > 0`,
      for: '15m',
      severity: 'warning',
      summary: 'A controller keeps failing.',
      description: 'The controller {{ $labels.controller }} of {{ or $labels.provider "Crossplane" }} keeps failing.',
    },
    {
      name: 'CrossplaneFunctionFailing',
      expr: `${FATAL_RESULTS} > 0`,
      for: '10m',
      severity: 'warning',
      summary: 'A function keeps returning fatal results.',
      description: '{{ $labels.function_name }} refuses at least one claim, whose resources are no longer updated.',
    },
    {
      name: 'CrossplaneFunctionUnreachable',
      expr: `${FAILED_CALLS} > 0`,
      for: '10m',
      severity: 'critical',
      summary: 'Calls to a function keep failing.',
      description: 'Calls to {{ $labels.function_name }} fail, so the claims that need it are not composed.',
    },
  ];
}

/** The rules for a cluster with these Providers. */
export function alertRules(providers: readonly string[], runbookUrl?: string): PrometheusRuleSpecGroupsRules[] {
  return alertsFor(providers).map(({ name, severity, summary, description, ...condition }) => ({
    alert: name,
    ...condition,
    labels: { severity },
    annotations: { summary, description, ...(runbookUrl && { runbook_url: `${runbookUrl}#${name.toLowerCase()}` }) },
  }));
}
