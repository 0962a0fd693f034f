import type { AuditResult, ClusterAudit } from '../../../analysis/audit';
import { describe } from '../../../analysis/audit/rbac';
import { printable } from '../../../base/text';
import { rowsOf, summaryOf, UNDEPLOYED, UNKNOWN } from './rows';

const HEADINGS = ['Subject', 'Risk', 'Can', 'What', 'Where', 'Through', 'Guardrails'];

/** Whatever holds a name stands in code. The two characters that could end the code or its cell are spelled out. */
function code(text: string): string {
  return `\`${printable(text).replaceAll('`', '\\u{60}').replaceAll('|', '\\u{7c}')}\``;
}

function line(cells: readonly (readonly string[])[]): string {
  return `| ${cells.map((cell) => cell.join('<br>')).join(' | ')} |`;
}

function section(cluster: ClusterAudit): string {
  const rows = cluster.subjects.flatMap((subject) =>
    rowsOf(subject, cluster).map(({ risks, can, what, where, through, reaches, guardrails }) =>
      line([
        [code(describe(subject))],
        risks,
        [can],
        ...[what, [where, ...reaches], through, guardrails].map((cell) => cell.map(code)),
      ]),
    ),
  );
  const head = [line(HEADINGS.map((heading) => [heading])), line(HEADINGS.map(() => ['---']))];
  return [
    `### ${cluster.name ? code(cluster.name) : UNDEPLOYED}: ${summaryOf(cluster)}`,
    ...(rows.length > 0 ? [[...head, ...rows].join('\n')] : []),
    `${UNKNOWN}:`,
    cluster.unknown.map((gap) => `- ${code(gap)}`).join('\n'),
  ].join('\n\n');
}

export function asMarkdown({ clusters }: AuditResult): string {
  return clusters.map(section).join('\n\n');
}
