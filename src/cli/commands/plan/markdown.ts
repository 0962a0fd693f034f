import type { Plan } from '../../../analysis/plan';
import { count, printable } from '../../../base/text';
import { flagsOf, type Item, itemsOf, stepsOf, summaryOf, verdictOf } from './outline';

/** Lets a workflow find its earlier comment and update it. */
const MARKER = '<!-- crosswave plan -->';
/** GitHub takes 65,536 characters. Counting bytes errs on the safe side, and the rest is room for a workflow's own words. */
const MOST_BYTES = 60_000;
const LONGEST_LINE = 1_000;

const cut = (line: string): string => (line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}…` : line);

function fenceFor(text: string, shortest: number): string {
  return '`'.repeat(Math.max(shortest, ...Array.from(text.matchAll(/`+/g), ([run]) => run.length + 1)));
}

/** Escaping does not stop a mention or a link, so whatever a user wrote stands in code. */
function code(text: string): string {
  const fence = fenceFor(cut(text), 1);
  return fence.length > 1 ? `${fence} ${cut(text)} ${fence}` : `${fence}${cut(text)}${fence}`;
}

function block(lines: readonly string[]): string {
  const text = lines.map(cut).join('\n');
  const fence = fenceFor(text, 3);
  return `${fence}diff\n${text}\n${fence}`;
}

const WIDTH = 100;

/** Code does not wrap by itself. */
function wrapped(sign: string, text: string): string[] {
  return (cut(text).match(new RegExp(`\\S.{0,${WIDTH - 1}}(?=\\s|$)|\\S+`, 'g')) ?? []).map(
    (line) => `${sign} ${line}`,
  );
}

function heading({ action, title, approval }: Item): string {
  const state = approval && ` (${approval.isGiven ? 'approved' : '**needs approval**'}: ${code(approval.id)})`;
  return `**${action}** ${code(title)}${state ?? ''}`;
}

function inFull(item: Item): string {
  const body = [
    ...item.lines.flatMap((line) => wrapped(' ', line)),
    ...item.diff,
    ...item.flags.flatMap((flag) => wrapped('!', flag)),
  ];
  return body.length > 0 ? `${heading(item)}\n\n${block(body)}` : heading(item);
}

const sizeOf = (text: string): number => Buffer.byteLength(text) + '\n\n'.length;

/** As many of the first as fit. */
function fitting(texts: readonly string[], room: number): string[] {
  let left = room;
  return texts.filter((text) => (left -= sizeOf(text)) >= 0);
}

/** Every heading that fits comes before any detail, so that a long plan hides the least. */
function itemsWithin(items: readonly Item[], room: number): string[] {
  const grave = items.filter(({ approval }) => approval).length;
  const headings = fitting(items.slice(0, grave).map(heading), room);
  let left = room - headings.reduce((sum, text) => sum + sizeOf(text), 0);
  const detailed = headings.map((short, index) => {
    const long = inFull(items[index] as Item);
    return (left -= sizeOf(long) - sizeOf(short)) >= 0 ? long : short;
  });
  return headings.length < grave ? detailed : [...detailed, ...fitting(items.slice(grave).map(inFull), left)];
}

export function asMarkdown(plan: Plan): string {
  const items = itemsOf(plan);
  const steps = stepsOf(plan).flatMap(({ heading: when, files }) => [
    `${when}:`,
    ...files.map((file) => `- ${code(file)}`),
  ]);
  const remarks = [...flagsOf(plan).map((flag) => block(wrapped('!', flag))), ...steps];
  const top = [
    MARKER,
    `### ${summaryOf(plan)}`,
    ...[verdictOf(plan) ?? []].flat(),
    ...fitting(remarks, MOST_BYTES / 6),
  ];
  const notes = fitting(
    plan.notes.map((note) => block(wrapped(' ', printable(note)))),
    MOST_BYTES / 20,
  );
  const shown = itemsWithin(items, MOST_BYTES - sizeOf([...top, ...notes].join('\n\n')));
  const hidden = items.length - shown.length + remarks.length - fitting(remarks, MOST_BYTES / 6).length;
  const rest =
    hidden > 0
      ? [`${count(hidden, 'more entry does', 'more entries do')} not fit. Run \`crosswave plan\` to see all.`]
      : [];
  return [...top, ...shown, ...rest, ...notes].join('\n\n');
}
