import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ApiObject } from 'cdk8s';
import { LocalCluster } from 'crosswave';
import { describe, expect, test } from 'vitest';
import { ROOT } from '../../support/files';
import { aks, all, eks, errorsOf, gke, newPlatform, one } from '../../support/platform';

const rulesOf = (cluster): any[] => one(cluster, 'PrometheusRule', 'crossplane').spec.groups[0].rules;
const valuesOf = (cluster) => one(cluster, 'Application', 'acme.east.core').spec.sources[0].helm.valuesObject;
const hasApplication = (cluster) =>
  all(cluster, 'Application').some(({ metadata }) => metadata.name.endsWith('.monitoring'));

describe('monitoring', () => {
  test('is off by default, and leaves no trace', () => {
    const cluster = eks();
    expect(hasApplication(cluster)).toBe(false);
    expect(valuesOf(cluster).metrics).toBeUndefined();
    expect([...(cluster as any).output().folders.keys()]).not.toContain('monitoring');
  });

  test('is inherited, and the nearest setting wins', () => {
    const platform = newPlatform({ monitoring: true, environments: { lab: { monitoring: false } } });
    const clusters = [
      eks({}, platform),
      gke({ environment: 'lab' }, platform),
      aks({ environment: 'lab', monitoring: true }, platform),
    ];
    expect(clusters.map(hasApplication)).toEqual([true, false, true]);
  });

  test("turns on Crossplane's metrics, and follows the chart's other values", () => {
    const cluster = eks({ monitoring: true, helmValues: { nameOverride: 'xp', metrics: { port: 9090 } } });
    expect(valuesOf(cluster).metrics).toEqual({ enabled: true, port: 9090 });
    expect(one(cluster, 'PodMonitor', 'crossplane').spec.selector).toEqual({ matchLabels: { app: 'xp' } });
  });

  test('gives every object the labels that Prometheus selects', () => {
    const objects = eks({ monitoring: true, monitoringLabels: { release: 'prom' } }).monitoring.toJson();
    expect(objects.map(({ metadata }) => metadata!.labels!.release)).toEqual(['prom', 'prom', 'prom', 'prom']);
  });

  test('watches each Provider, a hand-made one too', () => {
    const cluster = eks({ monitoring: true });
    new ApiObject(cluster.providers, 'by-hand', {
      apiVersion: 'pkg.crossplane.io/v1',
      kind: 'Provider',
      spec: { package: 'example.com/acme/provider-x:v1.0.0' },
    });
    const { expr } = rulesOf(cluster).find(({ alert }) => alert === 'CrossplaneProviderDown');
    const watched = Array.from(expr.matchAll(/provider="(.+?)"/g), ([, name]) => name);
    expect(watched).toContain('by-hand');
    expect(watched).toEqual(
      all(cluster, 'Provider')
        .map(({ metadata }) => metadata.name)
        .sort(),
    );
  });

  test('installs what the user puts in its chart, even while it is off', () => {
    const cluster = eks();
    new ApiObject(cluster.monitoring, 'mine', { apiVersion: 'v1', kind: 'ConfigMap' });
    expect(hasApplication(cluster)).toBe(true);
    expect(cluster.monitoring.toJson()).toHaveLength(1);
  });

  test('links each alert to its section of the runbook', () => {
    const manual = readFileSync(join(ROOT, 'docs/monitoring.md'), 'utf8');
    const sections = Array.from(
      manual.matchAll(/^### (\w+)$/gm),
      ([, name]) => `https://a.io/b#${name!.toLowerCase()}`,
    );
    const rules = rulesOf(eks({ monitoring: true, runbookUrl: 'https://a.io/b' }));
    expect(rules.map(({ annotations }) => annotations.runbook_url)).toEqual(sections);
  });
});

describe('pollInterval', () => {
  const argsOf = (cluster) =>
    Object.fromEntries(
      all(cluster, 'DeploymentRuntimeConfig').map(({ metadata, spec }) => [
        metadata.name,
        spec.deploymentTemplate.spec.template.spec.containers[0].args,
      ]),
    );

  test('is inherited, and the nearest setting wins', () => {
    const platform = newPlatform({ pollInterval: '1m30s' });
    const [east, west] = [eks({}, platform), gke({ pollInterval: '2h' }, platform)];
    expect([east, west, aks()].map(argsOf)).toEqual([
      { aws: ['--poll=1m30s'] },
      { gcp: ['--poll=2h'] },
      { azure: undefined },
    ]);
  });

  test('reaches only providers that are known to take the flag', () => {
    const cluster = new LocalCluster(newPlatform(), 'kind', { environment: 'dev', pollInterval: '30s' });
    cluster.addProvider('provider-dummy');
    cluster.addProvider('example.com/acme/provider-x:v1.0.0');
    expect(argsOf(cluster)).toEqual({ 'upbound-provider-dummy': ['--poll=30s'], 'acme-provider-x': undefined });
  });
});

test.each([
  ['monitoring', { monitoring: 'yes' }],
  ['monitoringLabels', { monitoringLabels: { release: 1 } }],
  ['monitoringLabels', { monitoringLabels: ['release'] }],
  ['runbookUrl', { runbookUrl: 'https://a.io/{{ $labels }}' }],
  ['runbookUrl', { runbookUrl: 'https://ann:secret@a.io/' }],
  ['runbookUrl', { runbookUrl: 'https://a.io/b#c' }],
  ['helmValues.metrics.enabled', { monitoring: true, helmValues: { metrics: { enabled: false } } }],
  ...[60, '60', '', '0s', '0h0m', '1d', '-1m', '1m --debug', '9999999h'].map((pollInterval) => [
    'pollInterval',
    { pollInterval },
  ]),
])('refuses a bad %s: %j', (field, props) => {
  expect(errorsOf(eks(props))).toMatchObject([{ rule: 'props/invalid', field }]);
});
