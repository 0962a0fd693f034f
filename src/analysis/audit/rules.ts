import { listAt } from '../../base/manifest/object';
import type { AccessRule } from '../admission/types';
import { matchesGlob } from '../gitops/glob';
import { textsAt } from './inventory';
import type { AuditVerb } from './types';

export interface Rule extends AccessRule {
  /** Empty for any object. */
  readonly resourceNames: readonly string[];
}

export const RBAC_VERBS: Readonly<Record<AuditVerb, readonly string[]>> = {
  create: ['create'],
  change: ['update', 'patch'],
  delete: ['delete', 'deletecollection'],
};

export const WRITE = [...RBAC_VERBS.create, ...RBAC_VERBS.change];

/** Each argument is a list, with spaces between its entries. */
export function rule(apiGroups: string, resources: string, verbs: string): Rule {
  return {
    apiGroups: apiGroups.split(' '),
    resources: resources.split(' '),
    verbs: verbs.split(' '),
    resourceNames: [],
  };
}

export const EVERYTHING: readonly Rule[] = [rule('*', '*', '*')];

export function rulesOf(role: unknown): Rule[] {
  return listAt(role, 'rules').map((given) => ({
    apiGroups: textsAt(given, 'apiGroups'),
    resources: textsAt(given, 'resources'),
    verbs: textsAt(given, 'verbs'),
    resourceNames: textsAt(given, 'resourceNames'),
  }));
}

function lists(listed: readonly string[], value: string): boolean {
  return listed.includes('*') || listed.includes(value);
}

/** RBAC knows two wildcards: `*` alone, and `*` before a subresource. `*.upbound.io` and `pods/*` match nothing. */
export function allows(given: Rule, group: string, resource: string, verbs: readonly string[]): boolean {
  if (!lists(given.apiGroups, group) || !verbs.some((verb) => lists(given.verbs, verb))) return false;
  return lists(given.resources, resource) || given.resources.includes(resource.replace(/^[^/]+\//, '*/'));
}

export function allowsEverything(given: Rule): boolean {
  return given.resourceNames.length === 0 && allows(given, '*', '*', ['*']);
}

/** Where a right holds: the whole cluster, one namespace or, for an AppProject, a pattern of them. */
export interface Scope {
  readonly namespace?: string;
  readonly exceptNamespaces?: readonly string[];
}

export function isOneNamespace(scope: Scope): scope is { readonly namespace: string } {
  return scope.namespace !== undefined && !/[*?[{]/.test(scope.namespace);
}

export function covers(outer: Scope, inner: Scope): boolean {
  const { namespace, exceptNamespaces = [] } = outer;
  if (namespace === undefined || outer === inner) return true;
  if (!isOneNamespace(inner)) {
    return exceptNamespaces.length === 0 && inner.namespace !== undefined && ['*', inner.namespace].includes(namespace);
  }
  const matches = (pattern: string): boolean => matchesGlob(pattern, inner.namespace);
  return matches(namespace) && !exceptNamespaces.some(matches);
}

/** Where two rights both hold. */
export function overlap(a: Scope, b: Scope): Scope | undefined {
  return covers(a, b) ? b : covers(b, a) ? a : undefined;
}
