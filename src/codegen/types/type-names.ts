import { compareText, sha256 } from '../../base/text';

/** `syncPolicy` and `sync-policy` give `SyncPolicy`. Acronyms keep their case. */
export function pascalCase(text: string): string {
  return text.replace(/(?:[^A-Za-z0-9]+|^)([A-Za-z0-9]?)/g, (_, first: string) => first.toUpperCase());
}

/** `v1beta1` gives `V1Beta1`. */
export function versionSuffix(version: string): string {
  return pascalCase(version.replace(/(\d)([a-z])/g, '$1-$2'));
}

/** A class or type that wants a name. */
export interface Named {
  /** Unique in its module, such as `Application/v1alpha1/spec/syncPolicy`. */
  readonly place: string;
  /** Lower ranks choose first. */
  readonly rank: number;
  name: string;
}

/** What an earlier import of a module settled. */
export interface NameHistory {
  /** The places that had to give way. */
  readonly displaced: readonly string[];
  existed(place: string): boolean;
}

/**
 * Where several places want one name (`sync.policy` and `syncPolicy`), the one that had it before keeps it, and the
 * others get a suffix of their own. Returns the places that gave way.
 */
export function settleNames(all: readonly Named[], history: NameHistory): string[] {
  const displaced = new Set(history.displaced);
  const holders = new Map<string, Named>();
  const precedes = (a: Named, b: Named): boolean =>
    (Number(history.existed(b.place)) - Number(history.existed(a.place)) ||
      a.rank - b.rank ||
      compareText(a.place, b.place)) < 0;
  for (const named of all) {
    if (displaced.has(named.place)) continue;
    const holder = holders.get(named.name);
    if (!holder || precedes(named, holder)) holders.set(named.name, named);
  }
  const losers = all.filter((named) => holders.get(named.name) !== named);
  for (const loser of losers) loser.name += `_${sha256(loser.place).slice(0, 8)}`;
  return losers.map(({ place }) => place).sort(compareText);
}
