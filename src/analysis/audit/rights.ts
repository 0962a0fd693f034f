import { groupBy } from '../gitops/collections';
import { VERBS } from './risks';
import { allows, RBAC_VERBS, type Rule } from './rules';
import type { Target } from './targets';
import type { AuditVerb } from './types';

/** A set of verbs on targets, one bit each: a cluster has thousands, and sets of them are compared all the time. */
export type Mask = bigint;

export interface Right {
  readonly mask: Mask;
  /** Absent for any object. */
  readonly names?: readonly string[];
}

/** One right for each list of names. */
export function merge(rights: readonly Right[]): Right[] {
  const byNames = groupBy(rights, ({ names }) => JSON.stringify(names));
  const merged = Array.from(byNames.values(), (same) => ({
    names: same[0]?.names,
    mask: same.reduce((sum, { mask }) => sum | mask, 0n),
  }));
  return merged.filter(({ mask }) => mask !== 0n);
}

/** Turns rules into masks over a cluster's targets, and back. */
export class Rights {
  /** All that a right within a namespace can hold. */
  public readonly inNamespace: Mask;
  private readonly indexes: ReadonlyMap<Target, number>;
  private readonly byGroup: ReadonlyMap<string, readonly Target[]>;
  private readonly known = new WeakMap<readonly Rule[], Right[]>();

  constructor(public readonly targets: readonly Target[]) {
    this.indexes = new Map(targets.map((target, index) => [target, index]));
    this.byGroup = groupBy(targets, ({ group }) => group);
    this.inNamespace = this.maskOf(targets.filter(({ namespaced }) => namespaced !== false));
  }

  public maskOf(targets: readonly Target[], verbs = VERBS): Mask {
    const bits = BigInt(verbs.reduce((sum, verb) => sum | (1 << VERBS.indexOf(verb)), 0));
    return targets.reduce((sum, target) => sum | (bits << BigInt(3 * (this.indexes.get(target) ?? 0))), 0n);
  }

  public of(rules: readonly Rule[]): readonly Right[] {
    let rights = this.known.get(rules);
    if (!rights) this.known.set(rules, (rights = merge(rules.flatMap((rule) => this.ofRule(rule)))));
    return rights;
  }

  /** The targets in a mask, each with its verbs. */
  public entries(mask: Mask): { readonly target: Target; readonly verbs: readonly AuditVerb[] }[] {
    return [...mask.toString(8)].reverse().flatMap((digit, index) => {
      const target = this.targets[index];
      return digit === '0' || !target ? [] : { target, verbs: VERBS.filter((_, bit) => Number(digit) & (1 << bit)) };
    });
  }

  private ofRule(rule: Rule): Right[] {
    const { apiGroups, resourceNames } = rule;
    const candidates = apiGroups.includes('*') ? this.targets : apiGroups.flatMap((one) => this.byGroup.get(one) ?? []);
    const names = resourceNames.length > 0 ? [...new Set(resourceNames)].sort() : undefined;
    return VERBS.map((verb) => {
      const allowed = candidates.filter(({ group, plural }) => allows(rule, group, plural, RBAC_VERBS[verb]));
      return { names, mask: this.maskOf(allowed, [verb]) };
    });
  }
}
