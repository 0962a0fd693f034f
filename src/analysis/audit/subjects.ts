import { stringAt } from '../../base/manifest/object';
import type { AdmissionUser } from '../admission/types';
import { ANYBODY, groupsOf, serviceAccountUser } from '../admission/user';
import type { AuditRef, AuditSubject } from './types';

export function keyOf({ kind, namespace = '', name }: AuditRef): string {
  return `${kind}/${namespace}/${name}`;
}

/** One subject of a binding. A ServiceAccount may be spelled as its user, or lean on the binding's namespace. */
export function subjectOf(given: unknown, bindingNamespace?: string): AuditSubject | undefined {
  const [kind, name] = [stringAt(given, 'kind'), stringAt(given, 'name')];
  if (!name) return undefined;
  if (kind === 'ServiceAccount') {
    const namespace = stringAt(given, 'namespace') || bindingNamespace;
    return namespace ? { kind, namespace, name } : undefined;
  }
  const [, namespace, account] = /^system:serviceaccount:([^:]+):([^:]+)$/.exec(name) ?? [];
  if (kind === 'User' && account) return { kind: 'ServiceAccount', namespace, name: account };
  return kind === 'User' || kind === 'Group' ? { kind, name } : undefined;
}

/** For a ServiceAccount or a group of them: the namespace, or `*` for the group of all. */
export function accountNamespaceOf({ kind, namespace, name }: AuditSubject): string | undefined {
  if (kind !== 'Group') return kind === 'ServiceAccount' ? namespace : undefined;
  return name === 'system:serviceaccounts' ? '*' : /^system:serviceaccounts:([^:]+)$/.exec(name)?.[1];
}

/** The subject as the API server sees it. For a group, it is a member who is in no other group by choice. */
export function userOf(subject: AuditSubject): AdmissionUser {
  const { kind, namespace = '', name } = subject;
  if (kind === 'ServiceAccount') return serviceAccountUser(namespace, name);
  if (kind !== 'Group') return { name: kind === 'User' ? name : ANYBODY.name };
  if (name === 'system:unauthenticated') return { name: 'system:anonymous' };
  return { name: ANYBODY.name, groups: accountNamespaceOf(subject) ? [name, 'system:serviceaccounts'] : [name] };
}

/** The groups that Kubernetes puts a subject in. */
export function impliedGroupsOf(subject: AuditSubject): string[] {
  if (subject.kind === 'AppProject') return [];
  return groupsOf(userOf(subject)).filter((group) => subject.kind !== 'Group' || group !== subject.name);
}
