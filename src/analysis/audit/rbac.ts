import { describeRef, type KubeObject, listAt, stringAt } from '../../base/manifest/object';
import { type Manifest, manifestOf } from '../../base/manifest/read';
import { selects } from '../admission/match';
import { append, groupBy } from '../gitops/collections';
import { type Inventory, nameOf, RBAC } from './inventory';
import type { Right } from './rights';
import { type Rule, rulesOf, type Scope } from './rules';
import { impliedGroupsOf, keyOf, subjectOf } from './subjects';
import type { AuditRef, AuditStep, AuditSubject } from './types';

/** Rules that somebody holds in one scope, and how they came by them. */
export interface Grant {
  readonly scope: Scope;
  readonly rules: readonly Rule[];
  readonly via: readonly AuditStep[];
  readonly role?: AuditRef;
  /** Whether the role is out of sight, so that `rules` says nothing. */
  readonly isUnknown?: boolean;
  /** Only for an AppProject. */
  readonly sync?: {
    /** What it lets through. */
    readonly rights: readonly Right[];
    /** Of the Argo CD that does the writing. */
    readonly namespace: string;
    /** Where else an Application that uses it may stand. */
    readonly sources: readonly Scope[];
  };
}

export function refTo(object: KubeObject): AuditRef {
  const namespace = object.kind.startsWith('Cluster') ? undefined : stringAt(object, 'metadata', 'namespace');
  return { kind: object.kind, namespace, name: nameOf(object) };
}

export function placeOf(manifest: Manifest): Pick<AuditStep, 'file' | 'line'> {
  return { file: manifest.file, line: manifest.lineOf() };
}

export function describe(ref: AuditRef): string {
  return describeRef({ apiVersion: '', ...ref });
}

/** The roles of one cluster, and who is bound to them. */
export class Rbac {
  public readonly subjects = new Map<string, AuditSubject>();
  private readonly roles: Map<string, KubeObject[]>;
  private readonly clusterRoles: readonly KubeObject[];
  private readonly notAssumed: readonly KubeObject[];
  private readonly resolved = new Map<string, readonly Rule[]>();
  private readonly grants = new Map<string, Grant[]>();

  /** Of `stock`, only what the inventory lacks counts. */
  constructor(
    private readonly inventory: Inventory,
    stock: readonly KubeObject[],
  ) {
    const kinds = ['Role', 'ClusterRole', 'RoleBinding', 'ClusterRoleBinding'];
    const own = inventory.manifests(...kinds.map((kind) => `${kind}.${RBAC}`));
    const present = new Set(own.map(({ object }) => keyOf(refTo(object))));
    const all = [...own, ...stock.filter((one) => !present.has(keyOf(refTo(one)))).map((one) => manifestOf(one))];
    const roles = all.map(({ object }) => object).filter(({ kind }) => kind.endsWith('Role'));
    this.roles = groupBy(roles, (role) => keyOf(refTo(role)));
    this.clusterRoles = roles.filter(({ kind }) => kind === 'ClusterRole');
    this.notAssumed = inventory.isLive ? [] : this.clusterRoles.filter((role) => !stock.includes(role));
    for (const manifest of all) if (manifest.object.kind.endsWith('Binding')) this.addBinding(manifest);
  }

  /** Every Role, as opposed to ClusterRole. */
  public namespacedRoles(): AuditRef[] {
    return [...this.roles.values()].flatMap(([role]) => (role?.kind === 'Role' ? refTo(role) : []));
  }

  /** Undefined for a role that is out of sight. Where the input defines one twice, it has the rules of both. */
  public rulesOf(role: AuditRef): readonly Rule[] | undefined {
    const key = keyOf(role);
    const definitions = this.roles.get(key);
    if (!definitions) return undefined;
    let rules = this.resolved.get(key);
    if (!rules) this.resolved.set(key, (rules = this.aggregate(definitions)));
    return rules;
  }

  /** Through its own bindings, and those of the groups that Kubernetes puts it in. */
  public grantsOf(subject: AuditSubject): Grant[] {
    const inherited = impliedGroupsOf(subject).flatMap((group) =>
      (this.grants.get(keyOf({ kind: 'Group', name: group })) ?? []).map((grant) => ({
        ...grant,
        via: grant.via.map((step) => ({ ...step, group })),
      })),
    );
    return [...(this.grants.get(keyOf(subject)) ?? []), ...inherited];
  }

  public add(subject: AuditSubject, grants: readonly Grant[]): void {
    this.subjects.set(keyOf(subject), subject);
    for (const grant of grants) append(this.grants, keyOf(subject), grant);
  }

  private aggregate(definitions: readonly KubeObject[]): Rule[] {
    const reached = new Set(definitions);
    const rules: Rule[][] = [];
    for (const role of reached) {
      // What was read from a cluster has been aggregated there, but for the manifests that are given beside it.
      const isRead = Boolean(role.metadata?.resourceVersion);
      const parts = listAt(role, 'aggregationRule', 'clusterRoleSelectors').flatMap((selector) =>
        (isRead ? this.notAssumed : this.clusterRoles).filter((other) => selects(selector, other)),
      );
      for (const part of parts) reached.add(part);
      // The controller overwrites the rules of a role as soon as it has some to put there.
      if (isRead || !parts.some((part) => part !== role && listAt(part, 'rules').length > 0)) rules.push(rulesOf(role));
    }
    return rules.flat();
  }

  private addBinding(manifest: Manifest): void {
    const object = refTo(manifest.object);
    const { namespace } = object;
    const [kind = '', name = ''] = ['kind', 'name'].map((field) => stringAt(manifest.object, 'roleRef', field));
    const role = { kind, namespace: kind === 'Role' ? namespace : undefined, name };
    const rules = this.rulesOf(role);
    const isUnknown = !rules && !this.inventory.isLive;
    const given = listAt(manifest.object, 'subjects');
    const subjects = given.flatMap((subject) => subjectOf(subject, namespace) ?? []);
    if (subjects.length < given.length) {
      this.inventory.unknown.add(`A subject of ${describe(object)} lacks a valid kind, name or namespace.`);
    }
    if (isUnknown && subjects.length > 0) {
      const holders = subjects.map(describe).join(', ');
      this.inventory.unknown.add(`${describe(role)} is not in the input. ${describe(object)} gives it to ${holders}.`);
    }
    let via: AuditStep[] | undefined;
    const grant: Grant = {
      ...{ scope: { namespace }, rules: rules ?? [], role, isUnknown },
      // Finding a line parses the file again, and most bindings are never reported.
      get via() {
        return (via ??= [{ how: 'binding', object, role, ...placeOf(manifest) }]);
      },
    };
    for (const subject of new Map(subjects.map((one) => [keyOf(one), one])).values()) this.add(subject, [grant]);
  }
}
