import type { AuditResult, ClusterAudit } from '../../../analysis/audit';
import { describe } from '../../../analysis/audit/rbac';
import { printable } from '../../../base/text';
import { colors } from '../../print';
import { type Row, rowsOf, summaryOf, UNDEPLOYED, UNKNOWN } from './rows';

const HEADINGS = ['CAN', 'WHAT', 'WHERE', 'RISK'];
/** One long name pushes its own line out, and not the whole column. */
const WIDEST = 64;

/** The cells of each of a row's lines. The risks share one, since each would otherwise seem to be that of one kind. */
function cellsOf({ can, what, where, risks }: Row): string[][] {
  return what.map((_, line) => [[can], what, [where], [risks.join(', ')]].map((cell) => printable(cell[line] ?? '')));
}

function notesOf({ through, reaches, guardrails }: Row): string[] {
  return [
    ...through.map((step, index) => colors.dim(`    ${index === 0 ? 'through' : '   then'} ${printable(step)}`)),
    ...reaches.map((one) => colors.dim(`    reaches ${printable(one)}`)),
    ...guardrails.map((guardrail) => colors.yellow(`    guardrail ${printable(guardrail)}`)),
  ];
}

function clusterTable(cluster: ClusterAudit): string {
  const subjects = cluster.subjects.map((subject) => ({ subject, rows: rowsOf(subject, cluster) }));
  const cells = [HEADINGS, ...subjects.flatMap(({ rows }) => rows.flatMap(cellsOf))];
  const widths = HEADINGS.map((_, column) =>
    cells.reduce((most, line) => Math.max(most, Math.min(line[column]?.length ?? 0, WIDEST)), 0),
  );
  const aligned = (line: readonly string[]): string =>
    `  ${line.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ')}`.trimEnd();
  const blocks = subjects.map(({ subject, rows }) => [
    colors.bold(printable(describe(subject))),
    ...rows.flatMap((row) => [...cellsOf(row).map(aligned), ...notesOf(row)]),
  ]);
  return [
    [colors.bold(`${printable(cluster.name ?? UNDEPLOYED)}: ${summaryOf(cluster)}`)],
    ...blocks.map((lines, index) => (index === 0 ? [aligned(HEADINGS), ...lines] : lines)),
    [`${UNKNOWN}:`, ...cluster.unknown.map((gap) => `  - ${printable(gap)}`)],
  ]
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

export function asTable({ clusters }: AuditResult): string {
  return clusters.map(clusterTable).join('\n\n\n');
}
