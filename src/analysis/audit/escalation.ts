import { RBAC } from './inventory';
import type { Grant, Rbac } from './rbac';
import { allows, allowsEverything, covers, EVERYTHING, overlap, type Scope, WRITE } from './rules';
import { keyOf } from './subjects';
import type { AuditRef, AuditStep } from './types';

/** A grant that allows one thing. */
export interface Permit {
  readonly grant: Grant;
  /** Empty for any object. */
  readonly names: readonly string[];
}

/** The grants that allow one of the verbs on one of the resources. */
export function permits(
  grants: readonly Grant[],
  group: string,
  resources: string,
  verbs: readonly string[],
): Permit[] {
  const wanted = resources.split(' ');
  return grants.flatMap((grant) => {
    const rules = grant.rules.filter((rule) => wanted.some((resource) => allows(rule, group, resource, verbs)));
    if (rules.length === 0) return [];
    const isAny = rules.some(({ resourceNames }) => resourceNames.length === 0);
    return { grant, names: isAny ? [] : rules.flatMap(({ resourceNames }) => resourceNames) };
  });
}

export function isClusterWide({ grant }: Permit): boolean {
  return grant.scope.namespace === undefined;
}

export function isClusterAdmin({ scope, rules }: Grant): boolean {
  return scope.namespace === undefined && rules.some(allowsEverything);
}

export function admitsName({ names }: Pick<Permit, 'names'>, name: string): boolean {
  return names.length === 0 || names.includes(name);
}

/** The steps behind two rights that are needed together, each once. */
export function viaBoth(a: Permit, b: Permit): AuditStep[] {
  return [...new Set([...a.grant.via, ...b.grant.via])];
}

/** The pairs of rights that hold in one place. */
export function* together(some: readonly Permit[], others: readonly Permit[]): Generator<[Permit, Permit, Scope]> {
  for (const a of some) {
    for (const b of others) {
      const scope = overlap(a.grant.scope, b.grant.scope);
      if (scope) yield [a, b, scope];
    }
  }
}

/** Without `bind`, the API server lets nobody bind a role that holds more than they do. */
function* byBinding(grants: readonly Grant[], rbac: Rbac): Generator<Grant> {
  const anywhere = permits(grants, RBAC, 'clusterrolebindings', WRITE).filter(isClusterWide);
  const inNamespace = permits(grants, RBAC, 'rolebindings', WRITE);
  const bound = (role: AuditRef, scope: Scope, before: readonly AuditStep[]): Grant => {
    const rules = rbac.rulesOf(role);
    return { scope, role, rules: rules ?? [], isUnknown: !rules, via: [...before, { how: 'bind', object: role }] };
  };
  for (const [bind, write, both] of together(permits(grants, RBAC, 'clusterroles', ['bind']), [
    ...anywhere,
    ...inNamespace,
  ])) {
    const isWhole = anywhere.includes(write);
    if (isWhole && both.namespace !== undefined) continue;
    const scope = isWhole || both.namespace !== undefined ? both : { namespace: '*' };
    for (const name of bind.names.length > 0 ? bind.names : ['cluster-admin']) {
      yield bound({ kind: 'ClusterRole', name }, scope, viaBoth(bind, write));
    }
  }
  let roles: AuditRef[] | undefined;
  for (const [bind, write, scope] of together(permits(grants, RBAC, 'roles', ['bind']), inNamespace)) {
    // An AppProject may bind cluster-admin in the same place.
    if (bind.grant.sync) continue;
    for (const role of (roles ??= rbac.namespacedRoles())) {
      const { namespace } = role;
      if (admitsName(bind, role.name) && covers(scope, { namespace }))
        yield bound(role, { namespace }, viaBoth(bind, write));
    }
  }
}

/** With `escalate`, whoever may write a role may put anything into it. */
function* byEscalating(grants: readonly Grant[], kind: 'Role' | 'ClusterRole'): Generator<Grant> {
  const find = (verbs: readonly string[]): Permit[] =>
    permits(grants, RBAC, `${kind.toLowerCase()}s`, verbs).filter((one) => kind === 'Role' || isClusterWide(one));
  for (const [escalate, write, scope] of together(find(['escalate']), find(WRITE))) {
    const widened = (object: AuditRef, where: Scope): Grant => ({
      scope: where,
      rules: EVERYTHING,
      via: [...viaBoth(escalate, write), { how: 'escalate', object }],
    });
    if (escalate.names.length === 0 && write.names.length === 0) {
      yield widened({ kind, name: '*' }, kind === 'Role' && scope.namespace === undefined ? { namespace: '*' } : scope);
      continue;
    }
    for (const { role, scope: held } of grants) {
      const isWritable = role?.kind === kind && admitsName(escalate, role.name) && admitsName(write, role.name);
      if (isWritable && covers(scope, held)) yield widened(role, held);
    }
  }
}

/** The grants, and after them all that their holder can give itself with `bind` and `escalate`. */
export function withEscalations(held: readonly Grant[], rbac: Rbac): Grant[] {
  const grants = [...held];
  const identify = ({ scope, role, rules }: Grant): string =>
    `${JSON.stringify(scope)}${rules.some(allowsEverything) ? '' : role && keyOf(role)}`;
  const seen = new Set(grants.map(identify));
  for (let before = 0; before < grants.length && !grants.some(isClusterAdmin);) {
    before = grants.length;
    const gained = [
      ...byEscalating(grants, 'ClusterRole'),
      ...byBinding(grants, rbac),
      ...byEscalating(grants, 'Role'),
    ];
    for (const grant of gained) {
      if (!seen.has(identify(grant))) grants.push(grant);
      seen.add(identify(grant));
    }
  }
  return grants;
}
