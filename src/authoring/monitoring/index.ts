import { PodMonitor, PrometheusRule } from '../../../imports/monitoring.coreos.com';
import { groupKindOf, type JsonRecord, recordAt, stringAt, valueAt } from '../../base/manifest/object';
import { compareText } from '../../base/text';
import { addFinding } from '../../synth/construct-findings';
import { addConfigMap } from '../platform/built-ins';
import type { Cluster } from '../platform/cluster';
import { apiObjectsIn } from '../platform/tree';
import { alertRules } from './alerts';
import { DASHBOARD_JSON } from './dashboard';
import { CORE_MONITOR, PROVIDER_MONITOR } from './queries';

/** Crossplane puts it on a provider's pods, with the Provider's name as its value. */
const PROVIDER_LABEL = 'pkg.crossplane.io/provider';
const PORT = 'metrics';

/** The chart's values, with the port that the PodMonitor scrapes. A provider's pods always have theirs. */
export function withMetrics(cluster: Cluster, values: JsonRecord): JsonRecord {
  if (!cluster.settings.monitoring) return values;
  if (valueAt(values, 'metrics', 'enabled') === false) {
    addFinding(cluster, {
      rule: 'props/invalid',
      field: 'helmValues.metrics.enabled',
      message: "Monitoring is on and Crossplane's metrics are off, so the alert CrossplaneDown would never stop.",
      fix: 'Remove this value, or set `monitoring: false`.',
    });
  }
  return { ...values, metrics: { ...recordAt(values, 'metrics'), enabled: true } };
}

function providerNames(cluster: Cluster): string[] {
  const providers = apiObjectsIn(cluster).filter((object) => groupKindOf(object) === 'Provider.pkg.crossplane.io');
  return [...new Set(providers.map(({ name }) => name))].sort(compareText);
}

/** Fills the monitoring chart. It comes after the providers, since an alert names each of them. */
export function deriveMonitoring(cluster: Cluster): void {
  const { monitoring: chart, settings } = cluster;
  if (!settings.monitoring) return;
  const labels = settings.monitoringLabels;

  new PodMonitor(chart, 'core-monitor', {
    metadata: { name: CORE_MONITOR, labels },
    spec: {
      selector: { matchLabels: { app: stringAt(settings.helmValues, 'nameOverride') || 'crossplane' } },
      podMetricsEndpoints: [{ port: PORT }],
    },
  });
  const nameOfProvider = {
    action: 'replace',
    sourceLabels: [`__meta_kubernetes_pod_label_${PROVIDER_LABEL.replace(/\W/g, '_')}`],
    targetLabel: 'provider',
  } as const;
  new PodMonitor(chart, 'provider-monitor', {
    metadata: { name: PROVIDER_MONITOR, labels },
    spec: {
      selector: { matchExpressions: [{ key: PROVIDER_LABEL, operator: 'Exists' }] },
      podMetricsEndpoints: [{ port: PORT, relabelings: [nameOfProvider] }],
    },
  });
  new PrometheusRule(chart, 'alerts', {
    metadata: { name: 'crossplane', labels },
    spec: { groups: [{ name: 'crossplane', rules: alertRules(providerNames(cluster), settings.runbookUrl) }] },
  });
  addConfigMap(chart, 'crossplane-dashboard', {
    metadata: { labels: { grafana_dashboard: '1', ...labels } },
    data: { 'crossplane.json': DASHBOARD_JSON },
  });
}
