import { printable } from '../base/text';

/** As `printable`, but the text keeps its lines, each after the indent. */
export function indented(text: string, indent: string): string {
  return text
    .split(/\r?\n/)
    .map((line) => indent + printable(line))
    .join('\n');
}

/** One long cell pushes its own line out, and not the whole column. */
const WIDEST = 96;

/** Lines with the cells in columns. */
export function columns(rows: readonly (readonly string[])[], indent = '  '): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths: number[] = [];
  for (const row of cells) {
    row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, Math.min(cell.length, WIDEST))));
  }
  return cells.map((row) =>
    (indent + row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ')).trimEnd(),
  );
}
