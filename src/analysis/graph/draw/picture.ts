import { printable } from '../../../base/text';

/** What every format draws. Its texts are raw: each format escapes them in its own way. */
export interface Picture {
  readonly title: string;
  readonly subtitle: string;
  /** From the top down, or from the left. */
  readonly direction: 'TB' | 'LR';
  readonly boxes: readonly Box[];
  readonly arrows: readonly Arrow[];
  /** What is not known. */
  readonly notes: readonly string[];
}

/** A frame with a title around several cards or, with no title, one card by itself. */
export interface Box {
  readonly title?: string;
  readonly cards: readonly Card[];
}

export interface Card {
  /** The first is its name. */
  readonly lines: readonly [string, ...string[]];
  readonly tone: Tone;
  /** For what may not be there, or is not all known. */
  readonly isDashed: boolean;
  readonly details: readonly Detail[];
}

export interface Detail {
  readonly label: string;
  readonly values: readonly string[];
}

/** From one box to another, by their indexes. */
export interface Arrow {
  readonly from: number;
  readonly to: number;
  readonly label: string;
  readonly isDashed: boolean;
}

/** Light enough for black text. A card always says in words what its colour means. */
export const TONES = {
  top: { fill: '#e4e0fb', stroke: '#6552d0' },
  plain: { fill: '#f3f5f8', stroke: '#7c8798' },
  manage: { fill: '#fdebd3', stroke: '#c2690a' },
  retain: { fill: '#dcf3e3', stroke: '#24834a' },
  observe: { fill: '#dcecfc', stroke: '#2470bf' },
} as const;

export type Tone = keyof typeof TONES;

const LONGEST_LINE = 72;

/** One line of a label. Names mostly differ at their ends, so a long one loses its middle. */
export function labelLine(text: string): string {
  const characters = [...printable(text)];
  if (characters.length <= LONGEST_LINE) return characters.join('');
  return [...characters.slice(0, LONGEST_LINE / 2 - 1), '…', ...characters.slice(-LONGEST_LINE / 2)].join('');
}

export function details(entries: Readonly<Record<string, string | readonly string[] | undefined>>): Detail[] {
  return Object.entries(entries)
    .map(([label, values]) => ({ label, values: typeof values === 'string' ? [values] : (values ?? []) }))
    .filter(({ values }) => values.length > 0);
}

/** `a, b, c and 4 more`. */
export function someOf(names: readonly string[], most: number): string {
  return names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '');
}

/** The notes as a last box, for the formats that have no place for text beside the picture. */
export function boxesWithNotes({ boxes, notes }: Picture): readonly Box[] {
  if (notes.length === 0) return boxes;
  const lines = notes.flatMap((note) => note.slice(0, 5 * LONGEST_LINE).match(/\S.{0,59}(?=\s|$)|\S+/g) ?? []);
  return [...boxes, { cards: [{ lines: ['Not known:', ...lines], tone: 'plain', isDashed: true, details: [] }] }];
}
