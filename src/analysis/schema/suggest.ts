/** Edits between two words, where swapping neighbours counts as one. */
function distance(a: string, b: string): number {
  const rows = Array.from({ length: a.length + 1 }, (_, i) => [i]);
  const at = (i: number, j: number): number => (i === 0 ? j : (rows[i]?.[j] ?? Infinity));
  for (let i = 1; i <= a.length; i++) {
    for (let j = 1; j <= b.length; j++) {
      const swapped = j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? at(i - 2, j - 2) + 1 : Infinity;
      const replaced = at(i - 1, j - 1) + (a[i - 1] === b[j - 1] ? 0 : 1);
      rows[i]?.push(Math.min(at(i - 1, j) + 1, at(i, j - 1) + 1, replaced, swapped));
    }
  }
  return at(a.length, b.length);
}

function fold(word: string): string {
  return word.toLowerCase().replace(/[-_]/g, '');
}

/** The candidate that a mistyped word most likely meant, if any is near. */
export function closest(word: string, candidates: Iterable<string>): string | undefined {
  const given = fold(word);
  let limit = Math.min(Math.floor(given.length / 3), 3);
  let best: string | undefined;
  for (const candidate of candidates) {
    const folded = fold(candidate);
    const edits = Math.abs(folded.length - given.length) > limit ? Infinity : distance(given, folded);
    if (edits <= limit) [best, limit] = [candidate, edits - 1];
  }
  return best;
}
