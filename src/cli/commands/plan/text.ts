import type { createColors } from 'picocolors';
import type { Action, Plan } from '../../../analysis/plan';
import { printable } from '../../../base/text';
import { flagsOf, type Item, itemsOf, stepsOf, summaryOf, verdictOf } from './outline';

type Colors = ReturnType<typeof createColors>;

const COLOURS = {
  destroy: 'red',
  replace: 'red',
  unknown: 'magenta',
  orphan: 'yellow',
  leftover: 'yellow',
  update: 'cyan',
  create: 'green',
} as const satisfies Record<Action, keyof Colors>;

function itemText({ action, title, lines, flags, diff, approval }: Item, colors: Colors): string {
  const paint = (line: string): string =>
    line[0] === '-' ? colors.red(line) : line[0] === '+' ? colors.green(line) : line;
  const body = [
    ...lines,
    ...diff.map(paint),
    ...flags.map((flag) => colors.yellow(`! ${flag}`)),
    ...(approval
      ? [approval.isGiven ? `approved: ${approval.id}` : colors.bold(`needs approval: ${approval.id}`)]
      : []),
  ];
  return [`${colors[COLOURS[action]](colors.bold(action))} ${title}`, ...body.map((line) => `  ${line}`)].join('\n');
}

export function asText(plan: Plan, colors: Colors): string {
  const verdict = verdictOf(plan);
  return [
    ...flagsOf(plan).map((flag) => colors.yellow(`! ${flag}`)),
    ...itemsOf(plan).map((item) => itemText(item, colors)),
    ...stepsOf(plan).map(({ heading, files }) => [heading, ...files].join('\n  ')),
    [...plan.notes.map(printable), colors.bold(summaryOf(plan)), ...(verdict ? [colors.red(verdict)] : [])].join('\n'),
  ].join('\n\n');
}
