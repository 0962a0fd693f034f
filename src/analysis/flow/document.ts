import type { FieldPath } from '../../base/manifest/object';
import { append, groupBy } from '../gitops/collections';
import { type Leaf, type OutlinedDocument, unquoted } from './outline';
import { ANY, type Blueprint, isInConfigRef, type Place, startsWith, wayToConfigRef } from './types';
import { constantOf, type Guard, isState, memberAt, type Origin, originsOf, requestPart, type Value } from './values';

const NAME = ['metadata', 'annotations', 'gotemplating.fn.crossplane.io/composition-resource-name'];
/** provider-kubernetes' Object holds the real object here. */
const WRAPPED = ['spec', 'forProvider', 'manifest'];

export interface Influence {
  readonly origin: Origin;
  readonly line: number;
  readonly inBulk: boolean;
}

const spelling = ({ path, content }: Leaf): string =>
  `${path.join('.')}=${
    typeof content === 'string'
      ? unquoted(content)
      : originsOf(content)
          .map(({ id }) => id)
          .join()
  }`;

/** The same for two sets of leaves that say the same. */
const summary = (leaves: readonly Leaf[]): string => [...new Set(leaves.map(spelling))].sort().join('\n');

/** Where a loop copies each entry of a map under `spec`, the entry that would be the `providerConfigRef`. */
function copiedEntries({ options }: Value): readonly Origin[] {
  const maps = options.flatMap((option) =>
    option.kind === 'request' && option.path.at(-1) === ANY ? [option.path.slice(0, -1)] : [],
  );
  return originsOf({ options: maps.map((path) => requestPart([...path, 'providerConfigRef'], 0)), origins: [] });
}

/** One YAML document that a template may write. */
export class TemplateDocument implements Blueprint {
  public readonly name: string | undefined;
  public readonly apiVersion: string | undefined;
  public readonly kind: string | undefined;
  public readonly hasForProvider: boolean;
  /** What decides whether there is such a document at all. */
  public readonly guards: readonly Guard[];
  /** What decides whether it has its name. Undefined if it never has one. */
  public readonly nameGuards: readonly Guard[] | undefined;
  public readonly leaves: readonly Leaf[];
  private readonly configLeaves: readonly Leaf[];

  constructor(
    private readonly outline: OutlinedDocument,
    private readonly placeOfLine: (line: number) => Place,
  ) {
    this.leaves = outline.leaves;
    this.guards = (this.leavesIn(['kind'])[0] ?? this.leaves[0])?.guards ?? [];
    [this.name, this.apiVersion, this.kind] = [NAME, ['apiVersion'], ['kind']].map((path) => this.textAt(path));
    this.nameGuards = this.leavesIn(NAME)[0]?.guards;
    this.hasForProvider = outline.keys.some(({ path }) => path[1] === 'forProvider');
    this.configLeaves = this.leaves.filter(({ path }) => isInConfigRef(path));
  }

  public placeOf(field: FieldPath): Place {
    const { keys } = this.outline;
    let best = { depth: 0, line: keys[0]?.line ?? this.leaves[0]?.line ?? 1 };
    for (const { path, line } of keys) {
      const fits = path.every((step, index) => (step === ANY ? index < field.length : step === field[index]));
      if (fits && path.length > best.depth) best = { depth: path.length, line };
    }
    return this.placeOfLine(best.line);
  }

  /** The same for two documents that name the same config. */
  public get config(): string {
    return summary(this.configLeaves);
  }

  /** Whether a key or a whole value that is not known may turn out to be a `providerConfigRef`. */
  public get mayHideConfig(): boolean {
    return this.leaves.some(({ path, content }) =>
      typeof content === 'string'
        ? path[0] === 'spec' && path[1] === ANY
        : wayToConfigRef(path[1] === ANY ? path.slice(0, 1) : path)?.length,
    );
  }

  /** All that has a say in the `providerConfigRef`. */
  public configInfluences(): Influence[] {
    const last = this.configLeaves.at(-1);
    // The last of two equal keys wins.
    const overrides = last && this.ownGuards(last).length === 0 ? this.leaves.lastIndexOf(last) : -1;
    const bulk = this.leaves.slice(overrides + 1).flatMap(({ path, content, line }) => {
      if (typeof content !== 'string' && path.length === 2 && path[0] === 'spec' && path[1] === ANY) {
        return copiedEntries(content).map((origin) => ({ origin, line, inBulk: true }));
      }
      const way = wayToConfigRef(path);
      if (typeof content === 'string' || !way?.length) return [];
      // What a computed value holds is left to the renderer.
      const options = content.options.filter(({ kind }) => kind === 'request' || kind === 'collection');
      const inside = memberAt({ options, origins: [] }, way, line);
      return originsOf(inside).map((origin) => ({ origin, line, inBulk: true }));
    });
    // Left out, a resource's own reference falls back to the default config. Of a wrapped object we do not know that.
    const hasDefault = (leaf: Leaf): boolean => leaf.path[1] === 'providerConfigRef';
    const wrapped = this.configLeaves.filter((leaf) => !hasDefault(leaf));
    return [...this.influencesOn(this.configLeaves.filter(hasDefault)), ...this.influencesOn(wrapped, false), ...bulk];
  }

  /** The values among these leaves, and the conditions whose arms do not say the same. */
  public influencesOn(leaves: readonly Leaf[], absenceCounts = true): Influence[] {
    const under = new Map<Guard, Leaf[]>();
    for (const leaf of leaves) for (const guard of this.ownGuards(leaf)) append(under, guard, leaf);
    const arms = groupBy(under.keys(), ({ control }) => control);
    const differing = new Set(
      [...arms.values()]
        .filter(
          (guards) =>
            (absenceCounts && guards.length < 2) ||
            new Set(guards.map((guard) => summary(under.get(guard) ?? []))).size > 1,
        )
        .flat(),
    );
    const picks = (guard: Guard): boolean => differing.has(guard);
    return leaves.flatMap((leaf) => {
      const conditions = this.ownGuards(leaf)
        .filter(picks)
        .flatMap(({ control }) => control.origins);
      const values = typeof leaf.content === 'string' ? [] : originsOf(leaf.content);
      return [...values, ...conditions].map((origin) => ({ origin, line: leaf.line, inBulk: false }));
    });
  }

  /** The random calls that end up in a Secret's data with nothing to keep their first value. */
  public randomSecretData(): Origin[] {
    const root = [[], WRAPPED].find((path) => this.textAt([...path, 'kind']) === 'Secret');
    if (!root) return [];
    const keeps = ({ control }: Guard): boolean => control.hasElse && control.origins.some(isState);
    return ['data', 'stringData']
      .flatMap((field) => this.leavesIn([...root, field]))
      .flatMap(({ content, guards }) => (typeof content === 'string' || guards.some(keeps) ? [] : originsOf(content)))
      .filter(({ random }) => random);
  }

  /** The leaves under a field, with that part of any larger value that holds it. */
  public leavesIn(field: FieldPath): Leaf[] {
    return this.leaves.flatMap((leaf) => {
      const { path, content, line } = leaf;
      if (startsWith(path, field)) return [leaf];
      if (typeof content === 'string' || !startsWith(field, path)) return [];
      const own: Value = { options: content.options.filter(({ kind }) => kind === 'collection'), origins: [] };
      const inside = memberAt(own, field.slice(path.length), line);
      return inside.options.length > 0 ? [{ ...leaf, path: field, content: constantOf(inside) ?? inside }] : [];
    });
  }

  private textAt(field: FieldPath): string | undefined {
    const leaves = this.leavesIn(field);
    const isFixed = leaves.every(
      ({ content, guards }) => typeof content === 'string' && guards.at(-1) === leaves[0]?.guards.at(-1),
    );
    const lines = new Set(leaves.map(({ line }) => line));
    return isFixed && lines.size === 1 ? unquoted(leaves.map(({ content }) => content as string).join('')) : undefined;
  }

  private ownGuards({ guards }: Leaf): Guard[] {
    return guards.filter((guard) => !this.guards.includes(guard));
  }
}
