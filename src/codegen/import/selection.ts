import { InputError } from '../../base/errors';
import type { KindSummary } from '../../base/manifest/kind-schema';
import { formatSource, isSameSource, type Source } from '../sources/source';

/** Kinds that are in one of the groups and have one of the names. A missing list allows all. */
export interface Filter {
  readonly groups?: readonly string[];
  readonly kinds?: readonly string[];
}

/** A source, and what is taken from it. */
export interface Selection {
  readonly source: Source;
  /** A kind is imported if any of these allows it. Without the list, every kind is. */
  readonly only?: readonly Filter[];
  /** The package that serves its managed kinds, where the user has said so. */
  readonly package?: string;
}

type Candidate = Pick<KindSummary, 'group' | 'kind'>;

function inGroup({ group }: Candidate, pattern: string): boolean {
  return pattern.startsWith('*.') ? group.endsWith(pattern.slice(1)) : group === pattern;
}

function hasName({ kind }: Candidate, name: string): boolean {
  return kind.toLowerCase() === name.toLowerCase();
}

function passes(candidate: Candidate, { groups, kinds }: Filter): boolean {
  return (
    (groups?.some((pattern) => inGroup(candidate, pattern)) ?? true) &&
    (kinds?.some((name) => hasName(candidate, name)) ?? true)
  );
}

export function isSelected(candidate: Candidate, { only }: Selection): boolean {
  return only?.some((filter) => passes(candidate, filter)) ?? true;
}

/** A mistyped group or kind would otherwise be recorded, and import nothing. */
export function requireMatches(filter: Filter, candidates: readonly Candidate[]): void {
  const passed = candidates.filter((candidate) => passes(candidate, filter));
  const refuse = (flag: keyof Candidate, value: string, among: readonly Candidate[]): never => {
    const known = [...new Set(among.map((candidate) => candidate[flag]))].sort();
    const shown = known.slice(0, 30).join(', ') + (known.length > 30 ? ` and ${known.length - 30} more` : '');
    throw new InputError(`--${flag} ${value} selects nothing. The ${flag}s to choose from: ${shown}.`);
  };
  for (const pattern of filter.groups ?? []) {
    if (!candidates.some((candidate) => inGroup(candidate, pattern))) refuse('group', pattern, candidates);
  }
  const inGroups = candidates.filter((candidate) => passes(candidate, { groups: filter.groups }));
  for (const name of filter.kinds ?? []) {
    if (!passed.some((candidate) => hasName(candidate, name))) refuse('kind', name, inGroups);
  }
}

/** A source that is given again keeps its place, takes the new release, and adds to the kinds that it gave before. */
export function withSelection(selections: readonly Selection[], added: Selection): Selection[] {
  const earlier = selections.find(({ source }) => isSameSource(source, added.source));
  if (!earlier) return [...selections, added];
  const filters = earlier.only && added.only && [...earlier.only, ...added.only];
  const only = filters && [...new Map(filters.map((filter) => [JSON.stringify(filter), filter])).values()];
  // The package that was named for one release does not serve the next.
  const sameRelease = formatSource(earlier.source, '/') === formatSource(added.source, '/');
  const merged = { source: added.source, only, package: added.package ?? (sameRelease ? earlier.package : undefined) };
  return selections.map((selection) => (selection === earlier ? merged : selection));
}

export function withoutSource(selections: readonly Selection[], forgotten: Source): Selection[] {
  const rest = selections.filter(({ source }) => !isSameSource(source, forgotten));
  if (rest.length < selections.length) return rest;
  const recorded = selections.map(({ source }) => formatSource(source, '.')).join(', ') || 'none';
  throw new InputError(`${formatSource(forgotten, '.')} is not a recorded source. These are: ${recorded}.`);
}
