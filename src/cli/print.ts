import { createColors } from 'picocolors';
import { type Finding, formatFinding } from '../base/manifest/finding';
import { printable } from '../base/text';

/** Colours for stdout. They are off unless it is a terminal, even in CI. */
export const colors = createColors(process.stdout.isTTY === true && !process.env.NO_COLOR);

export function printJson(value: unknown): void {
  console.log(JSON.stringify(value, undefined, 2));
}

export function printFindings(findings: readonly Finding[]): void {
  for (const finding of findings) {
    console.log(`${formatFinding(finding, finding.severity === 'error' ? colors.red : colors.yellow)}\n`);
  }
}

const PROGRESS_INTERVAL_MS = 200;

/** Reports a long job on one line of a terminal's stderr, and clears the line when all is done. */
export function progress(job: string): (done: number, total: number, stage?: string) => void {
  let shownAt = Date.now();
  return (done, total, label = job) => {
    if (!process.stderr.isTTY || (done < total && Date.now() - shownAt < PROGRESS_INTERVAL_MS)) return;
    shownAt = Date.now();
    process.stderr.write(`\r\x1b[K${done < total ? `${label} ${done}/${total}` : ''}`);
  };
}

/** Shows what is awaited on one line of a terminal's stderr. An empty text clears the line. */
export function showWaiting(text: string): void {
  if (!process.stderr.isTTY) return;
  const line = text && `waiting for ${printable(text.split('\n')[0] ?? '')}`;
  process.stderr.write(`\r\x1b[K${line.slice(0, (process.stderr.columns || 80) - 1)}`);
}
