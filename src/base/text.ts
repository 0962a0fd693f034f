import { hash } from 'node:crypto';

/** Orders by code unit. `localeCompare` would make output depend on the machine. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** `1 file`, `2 files`. */
export function count(amount: number, singular: string, plural = `${singular}s`): string {
  return `${amount} ${amount === 1 ? singular : plural}`;
}

export function sha256(text: string): string {
  return hash('sha256', text);
}
