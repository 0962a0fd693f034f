import { spawnSync } from 'node:child_process';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { toYaml } from '../../src/base/manifest/write-yaml';
import { tempFolder, writeFiles } from '../support/files';
import { eks, one } from '../support/platform';

const TOOLS = process.env.CROSSWAVE_TOOLS ?? join(homedir(), '.cache/crosswave-tools');

const cluster = eks({ monitoring: true });
cluster.addProvider('provider-aws-iam');
const { groups } = one(cluster, 'PrometheusRule', 'crossplane').spec;
const { panels } = JSON.parse(one(cluster, 'ConfigMap', 'crossplane-dashboard').data['crossplane.json']);

function promtool(files: Record<string, unknown>, ...args: string[]) {
  const cwd = tempFolder();
  const texts = Object.entries({ 'rules.yaml': { groups }, ...files }).map(([name, value]) => [name, toYaml(value)]);
  writeFiles(cwd, Object.fromEntries(texts));
  const run = spawnSync(join(TOOLS, 'prometheus/usr/bin/promtool'), args, { cwd, encoding: 'utf8' });
  if (run.error) throw run.error;
  expect(run.status, run.stdout + run.stderr).toBe(0);
}

/** `series` has one sample a minute. */
function testRules(series: Record<string, string>, expectations: object) {
  const input_series = Object.entries(series).map(([name, values]) => ({ series: name, values }));
  const cases = { rule_files: ['rules.yaml'], tests: [{ interval: '1m', input_series, ...expectations }] };
  promtool({ 'cases.yaml': cases }, 'test', 'rules', 'cases.yaml');
}

const CORE_JOB = 'crossplane-system/crossplane';
const PROVIDER_JOB = 'crossplane-system/crossplane-providers';
const IAM = 'crossplane-contrib-provider-aws-iam';
const FAMILY = 'crossplane-contrib-provider-family-aws';
const ROLE = 'iam.aws.m.upbound.io/v1beta1, Kind=Role';
const CONTROLLER = 'composite/iamroles.platform.acme.io';

const ofCore = (metric: string, more = '') => `${metric}{job="${CORE_JOB}", pod="core", ${more}}`;
const ofProvider = (metric: string, more = '', pod = 'a', provider = IAM) =>
  `${metric}{job="${PROVIDER_JOB}", provider="${provider}", pod="${pod}", ${more}}`;
const roles = (state: string, pod = 'a') => ofProvider(`crossplane_managed_resource_${state}`, `gvk="${ROLE}"`, pod);
const responses = (code: string, severity: string) =>
  ofCore(
    'function_run_function_response_total',
    `function_name="fn", grpc_code="${code}", result_severity="${severity}"`,
  );
const coreErrors = ofCore('controller_runtime_reconcile_errors_total', `controller="${CONTROLLER}"`);

const HEALTHY = {
  [ofCore('up')]: '1x60',
  [ofProvider('up')]: '1x60',
  [ofProvider('up', '', 'f', FAMILY)]: '1x60',
  [roles('exists')]: '5x60',
  [roles('synced')]: '5x60',
  [roles('ready')]: '5x60',
  [responses('OK', 'Normal')]: '0+10x60',
  [responses('OK', 'Warning')]: '0+1x60',
  [coreErrors]: '7x60',
};

const FAULTS = [
  {
    given: 'Crossplane does not answer',
    series: { [ofCore('up')]: '1x4 0x55' },
    minute: 15,
    alert: 'CrossplaneDown',
    labels: { severity: 'critical' },
    says: 'No pod of Crossplane answers, so claims are neither composed nor updated.',
  },
  ...Object.entries({
    'a provider does not answer': '1x4 0x55',
    'a provider has no pod': '1x4 stale',
    "a provider's pod comes and goes": '1x4 0 stale _ 0 stale _ 0 stale _ 0 stale _ 0x40',
  }).map(([given, values]) => ({
    given,
    series: { [ofProvider('up')]: values },
    minute: 15,
    alert: 'CrossplaneProviderDown',
    labels: { severity: 'critical', job: PROVIDER_JOB, provider: IAM },
    says: `No pod of ${IAM} answers. Its resources keep their last status, and drift stays.`,
  })),
  {
    given: 'resources are Ready and not Synced, as two pods both report',
    series: { [roles('synced')]: '5x4 3x55', [roles('exists', 'b')]: '5x60', [roles('synced', 'b')]: '5x4 3x55' },
    minute: 20,
    alert: 'CrossplaneResourcesNotSynced',
    labels: { severity: 'warning', provider: IAM, gvk: ROLE },
    says: `2 of ${ROLE} cannot be reconciled. \`crosswave status\` says which, and why.`,
  },
  {
    given: 'a resource stays unready',
    series: { [roles('ready')]: '5x4 4x55' },
    minute: 35,
    alert: 'CrossplaneResourcesNotReady',
    labels: { severity: 'warning', provider: IAM, gvk: ROLE },
    says: `1 of ${ROLE} cannot be used. \`crosswave status\` says which, and why.`,
  },
  {
    given: "one of Crossplane's controllers fails",
    series: { [coreErrors]: '7x4 8+1x55' },
    minute: 20,
    alert: 'CrossplaneReconcileErrors',
    labels: { severity: 'warning', job: CORE_JOB, controller: CONTROLLER },
    says: `The controller ${CONTROLLER} of Crossplane keeps failing.`,
  },
  {
    given: "a provider's controller fails",
    series: { [ofProvider('controller_runtime_reconcile_errors_total', 'controller="role"')]: '0x4 1+1x55' },
    minute: 20,
    alert: 'CrossplaneReconcileErrors',
    labels: { severity: 'warning', job: PROVIDER_JOB, provider: IAM, controller: 'role' },
    says: `The controller role of ${IAM} keeps failing.`,
  },
  {
    given: 'a template fails',
    series: { [responses('OK', 'Fatal')]: '0x4 1+1x55' },
    minute: 15,
    alert: 'CrossplaneFunctionFailing',
    labels: { severity: 'warning', function_name: 'fn' },
    says: 'fn refuses at least one claim, whose resources are no longer updated.',
  },
  {
    given: 'calls to a function fail, with one code and then another',
    series: {
      [responses('Unavailable', 'Normal')]: '0x4 1 2x54',
      [responses('DeadlineExceeded', 'Normal')]: '0x7 1+1x52',
    },
    minute: 15,
    alert: 'CrossplaneFunctionUnreachable',
    labels: { severity: 'critical', function_name: 'fn' },
    says: 'Calls to fn fail, so the claims that need it are not composed.',
  },
];

const firing = (minute: number, value?: number) => ({
  expr: 'count(count_over_time(ALERTS{alertstate="firing"}[1h]))',
  eval_time: `${minute}m`,
  exp_samples: value ? [{ labels: '{}', value }] : [],
});

describe('the alerts', () => {
  test("pass promtool's lint", () => promtool({}, 'check', 'rules', '--lint-fatal', 'rules.yaml'));

  test('each have a case', () => {
    expect(new Set(FAULTS.map(({ alert }) => alert))).toEqual(new Set(groups[0].rules.map(({ alert }) => alert)));
  });

  test.each(FAULTS)('$alert alone fires, and on time, when $given', ({ series, minute, alert, labels, says }) => {
    const { summary } = groups[0].rules.find((rule) => rule.alert === alert).annotations;
    const exp_alerts = [{ exp_labels: labels, exp_annotations: { summary, description: says } }];
    testRules(
      { ...HEALTHY, ...series },
      {
        alert_rule_test: [{ alertname: alert, eval_time: `${minute}m`, exp_alerts }],
        promql_expr_test: [firing(minute - 1), firing(55, 1)],
      },
    );
  });

  test.each([
    { given: 'all is well', series: {} },
    { given: 'a provider restarts', series: { [ofProvider('up')]: '1x4 0x4 1x50' } },
    { given: 'an old pod lingers beside the new', series: { [ofProvider('up', '', 'old')]: '0x60' } },
    { given: 'a database takes 25 minutes', series: { [roles('ready')]: '5x4 4x24 5x30' } },
    { given: 'errors come once', series: { [coreErrors]: '7x4 30x55' } },
    {
      given: "somebody else's controller fails",
      series: { 'controller_runtime_reconcile_errors_total{job="cert-manager"}': '0+1x60', 'up{job="x"}': '0x60' },
    },
  ])('stay silent when $given', ({ series }) => {
    testRules({ ...HEALTHY, ...series }, { promql_expr_test: [firing(55)] });
  });
});

describe('the dashboard', () => {
  const query = (title: string) => panels.find((panel) => panel.title === title).targets[0].expr;
  const histogram = (of: typeof ofCore, metric: string, label: string) =>
    Object.fromEntries(['1', '+Inf'].map((le) => [of(`${metric}_bucket`, `${label}, le="${le}"`), '0+1x60']));
  const series = {
    ...HEALTHY,
    [roles('synced')]: '3x60',
    [roles('ready')]: '4x60',
    [roles('exists', 'b')]: '5x60',
    [coreErrors]: '0+1x60',
    [responses('Unavailable', 'Normal')]: '0+1x60',
    [responses('OK', 'Fatal')]: '0+1x60',
    [ofProvider('upjet_resource_external_api_calls_total', 'service="iam", operation="GetRole"')]: '0+1x60',
    ...histogram(ofProvider, 'crossplane_managed_resource_first_time_to_readiness_seconds', `gvk="${ROLE}"`),
    ...histogram(ofCore, 'function_run_function_seconds', 'function_name="fn"'),
  };
  const gives = (expr: string, value: number) => ({ expr, eval_time: '30m', exp_samples: [{ labels: '{}', value }] });

  test('counts each resource once', () => {
    const figures = { 'Providers up': 2, 'Managed resources': 5, 'Not synced': 2, 'Not ready': 1 };
    testRules(series, {
      promql_expr_test: Object.entries(figures).map(([title, value]) => gives(query(title), value)),
    });
  });

  test('has data in every panel, with the label that its legend shows', () => {
    // vector(1) has no labels, so `unless` drops whatever lacks the legend's.
    const hasData = ({ targets: [{ expr, legendFormat: legend }] }) =>
      gives(legend ? `group((${expr}) unless on (${legend.slice(2, -2)}) vector(1))` : `group(${expr})`, 1);
    testRules(series, { promql_expr_test: panels.map(hasData) });
  });
});
