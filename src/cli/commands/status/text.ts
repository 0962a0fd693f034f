import type { ResourceStatus, StatusNode, StatusResult, StatusTree } from '../../../analysis/live/status';
import { summarizeFindings } from '../../../base/manifest/finding';
import { describeRef, groupOf, type ObjectRef } from '../../../base/manifest/object';
import { count, printable } from '../../../base/text';
import { colors } from '../../print';
import { columns, indented } from '../../terminal-text';
import { findingsText } from './findings';

const UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['m', 60],
] as const;

function ageOf(createdAt: string | undefined, now: number): string {
  if (createdAt === undefined) return '-';
  const seconds = Math.max(0, (now - Date.parse(createdAt)) / 1000);
  const [unit, size] = UNITS.find(([, each]) => seconds >= 2 * each) ?? ['s', 1];
  return `${Math.floor(seconds / size)}${unit}`;
}

function verdict(value: boolean | undefined): string {
  return value === undefined ? '-' : value ? 'True' : 'False';
}

function readiness({ ready, deletedAt }: ResourceStatus): string {
  return deletedAt ? 'Deleting' : verdict(ready);
}

/** `Role.iam.aws/reader`, which `crosswave status` takes as its argument. */
function shortName(ref: ObjectRef): string {
  const service = /^(.*?)(?:\.m)?\.(?:upbound|crossplane)\.io$/.exec(groupOf(ref))?.[1];
  return `${ref.kind}${service ? `.${service}` : ''}/${ref.name}`;
}

function table(title: string, headings: readonly string[], rows: readonly string[][]): string[] {
  if (rows.length === 0) return [];
  const [head = '', ...lines] = columns([headings, ...rows]);
  return [[colors.bold(title), colors.dim(head), ...lines].join('\n')];
}

function list(title: string, lines: readonly string[]): string[] {
  return lines.length === 0 ? [] : [[colors.bold(title), ...lines.map((line) => indented(line, '  '))].join('\n')];
}

function summaryOf({ ready, blocker, charts, findings }: StatusResult): string {
  const chart = charts.find(({ holdUp }) => holdUp);
  const waiter = chart && chart.object.name !== blocker?.object?.name ? `The chart ${chart.name}` : 'It';
  const cause = blocker?.object && printable(` ${waiter} waits on ${describeRef(blocker.object)}.`);
  const state = ready
    ? colors.green('The platform is ready.')
    : `${colors.red('The platform is not ready.')}${cause ?? ''}`;
  return `${ready === undefined ? '' : `${state} `}${summarizeFindings(findings)}.`;
}

export function statusText(result: StatusResult, now: number): string {
  const { context, cluster, namespace, charts, packages, probes, claims, resources, blocker, findings } = result;
  const place = (row: ResourceStatus): string[] => [row.object.namespace ?? '-', shortName(row.object)];
  const state = (row: ResourceStatus): string[] => [verdict(row.synced), readiness(row)];
  const scope = namespace ? ` in the namespace ${printable(namespace)} (-A shows all)` : '';
  const first = charts.find(({ holdUp }) => holdUp);
  return [
    colors.bold(printable(cluster ? `${cluster}, in the context ${context}` : `The context ${context}`)),
    ...table(
      'Install chain',
      ['CHART', 'SYNC', 'HEALTH'],
      charts.map((chart) => [
        ...[chart.name, chart.sync ?? '-', chart.health ?? '-'],
        chart === first && charts.at(-1) !== first ? '<- holds back the rest' : '',
      ]),
    ),
    ...table(
      'Packages',
      ['PACKAGE', 'INSTALLED', 'HEALTHY'],
      packages.map((row) => [
        ...[row.package.replace(/^.*\//, '').replace(/@.*/, ''), verdict(row.installed), verdict(row.healthy)],
      ]),
    ),
    ...table(
      'Authentication',
      ['PROBE', 'SYNCED', 'READY', 'IDENTITY'],
      probes.map((row) => [...[shortName(row.object), ...state(row), row.externalName ?? '-']]),
    ),
    ...table(
      `${count(claims.length, 'claim')}${scope}`,
      ['NAMESPACE', 'NAME', 'SYNCED', 'READY', 'AGE'],
      claims.map((row) => [...place(row), ...state(row), ageOf(row.createdAt, now)]),
    ),
    ...(resources.length === 0 ? [`No managed resources seen${scope}.`] : []),
    ...table(
      `${count(resources.length, 'managed resource')}${scope}`,
      ['NAMESPACE', 'NAME', 'SYNCED', 'READY', 'EXTERNAL-NAME', 'LIFECYCLE', 'OWNER', 'AGE'],
      resources.map((row) => [
        ...[...place(row), ...state(row), row.externalName ?? '-', row.lifecycle ?? '-'],
        ...[row.owner ? shortName(row.owner) : '-', ageOf(row.createdAt, now)],
      ]),
    ),
    ...list('Declared by nobody', result.undeclared.map(describeRef)),
    ...list('Gone from Git, and still here', result.leftovers.map(describeRef)),
    ...list('Not seen', result.notSeen),
    ...findingsText(blocker ? [blocker, ...findings.filter((finding) => finding !== blocker)] : findings),
    summaryOf(result),
  ].join('\n\n');
}

function treeRows(node: StatusNode, now: number, branch = '', trunk = ''): string[][] {
  const state =
    node.presence === 'present'
      ? [
          verdict(node.synced),
          readiness(node),
          node.externalName ?? '-',
          node.lifecycle ?? '-',
          ageOf(node.createdAt, now),
        ]
      : [node.presence.replace('-', ' ')];
  return [
    [branch + shortName(node.object), ...state],
    ...node.children.flatMap((child, index) =>
      index === node.children.length - 1
        ? treeRows(child, now, `${trunk}└─ `, `${trunk}   `)
        : treeRows(child, now, `${trunk}├─ `, `${trunk}│  `),
    ),
  ];
}

export function treeText({ context, tree, findings, notSeen }: StatusTree, now: number): string {
  const title = printable(`${describeRef(tree.object)}, in the context ${context}`);
  return [
    ...table(title, ['NAME', 'SYNCED', 'READY', 'EXTERNAL-NAME', 'LIFECYCLE', 'AGE'], treeRows(tree, now)),
    ...list('Not seen', notSeen),
    ...findingsText(findings),
  ].join('\n\n');
}
