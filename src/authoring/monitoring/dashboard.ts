import {
  CORE,
  EXISTING,
  FAILED_CALLS,
  FATAL_RESULTS,
  PROVIDERS,
  PROVIDERS_UP,
  RECONCILE_ERRORS,
  resourcesThatAreNot,
} from './queries';

interface Panel {
  readonly title: string;
  readonly expr: string;
}

interface Figure extends Panel {
  /** Shown in red unless it is zero. */
  readonly isFault?: boolean;
}

interface Graph extends Panel {
  readonly legend: string;
  readonly unit: 'short' | 'ops' | 's';
}

function slowest(histogram: string, job: string, label: string, range: string): string {
  return `histogram_quantile(0.95, sum by (le, ${label}) (rate(${histogram}_bucket{${job}}[${range}])))`;
}

const FIGURES: readonly Figure[] = [
  { title: 'Providers up', expr: `sum(${PROVIDERS_UP})` },
  { title: 'Managed resources', expr: `sum(${EXISTING})` },
  { title: 'Not synced', expr: `sum(${resourcesThatAreNot('synced')})`, isFault: true },
  { title: 'Not ready', expr: `sum(${resourcesThatAreNot('ready')})`, isFault: true },
];

const GRAPHS: readonly Graph[] = [
  { title: 'Not synced, by kind', expr: `${resourcesThatAreNot('synced')} > 0`, legend: '{{gvk}}', unit: 'short' },
  { title: 'Not ready, by kind', expr: `${resourcesThatAreNot('ready')} > 0`, legend: '{{gvk}}', unit: 'short' },
  { title: 'Managed resources, by kind', expr: `${EXISTING} > 0`, legend: '{{gvk}}', unit: 'short' },
  {
    title: 'Time to become ready, 95th percentile',
    expr: slowest('crossplane_managed_resource_first_time_to_readiness_seconds', PROVIDERS, 'gvk', '1h'),
    legend: '{{gvk}}',
    unit: 's',
  },
  { title: 'Providers up, by name', expr: PROVIDERS_UP, legend: '{{provider}}', unit: 'short' },
  { title: 'Reconcile errors', expr: `${RECONCILE_ERRORS} > 0`, legend: '{{controller}}', unit: 'ops' },
  { title: 'Fatal results of functions', expr: FATAL_RESULTS, legend: '{{function_name}}', unit: 'ops' },
  { title: 'Failed calls to functions', expr: FAILED_CALLS, legend: '{{function_name}}', unit: 'ops' },
  {
    title: 'Time in functions, 95th percentile',
    expr: slowest('function_run_function_seconds', CORE, 'function_name', '5m'),
    legend: '{{function_name}}',
    unit: 's',
  },
  {
    title: 'Calls to the cloud',
    expr: `sum by (service) (rate(upjet_resource_external_api_calls_total{${PROVIDERS}}[5m]))`,
    legend: '{{service}}',
    unit: 'ops',
  },
];

const GRID_WIDTH = 24;
const FIGURE_HEIGHT = 4;
const GRAPH_HEIGHT = 8;

function figurePanel({ title, expr, isFault }: Figure, index: number): object {
  const w = GRID_WIDTH / FIGURES.length;
  const steps = [{ color: isFault ? 'green' : 'text', value: null }, ...(isFault ? [{ color: 'red', value: 1 }] : [])];
  return {
    type: 'stat',
    title,
    gridPos: { x: index * w, y: 0, w, h: FIGURE_HEIGHT },
    // A range would keep showing the last value of a provider that has gone.
    targets: [{ refId: 'A', expr, instant: true }],
    fieldConfig: { defaults: { thresholds: { mode: 'absolute', steps } }, overrides: [] },
  };
}

function graphPanel({ title, expr, legend, unit }: Graph, index: number): object {
  const w = GRID_WIDTH / 2;
  return {
    type: 'timeseries',
    title,
    gridPos: { x: (index % 2) * w, y: FIGURE_HEIGHT + Math.floor(index / 2) * GRAPH_HEIGHT, w, h: GRAPH_HEIGHT },
    targets: [{ refId: 'A', expr, legendFormat: legend }],
    fieldConfig: { defaults: { unit, min: 0 }, overrides: [] },
  };
}

const DASHBOARD = {
  uid: 'crosswave-crossplane',
  title: 'Crossplane',
  tags: ['crossplane'],
  schemaVersion: 39,
  refresh: '1m',
  time: { from: 'now-6h', to: 'now' },
  templating: { list: [{ type: 'datasource', name: 'datasource', label: 'Data source', query: 'prometheus' }] },
  panels: [...FIGURES.map(figurePanel), ...GRAPHS.map(graphPanel)].map((panel, index) => ({
    id: index + 1,
    ...panel,
    datasource: { type: 'prometheus', uid: '${datasource}' },
  })),
};

/** Grafana's JSON model. It is the same for every cluster. */
export const DASHBOARD_JSON = `${JSON.stringify(DASHBOARD, null, 2)}\n`;
