import type { AdmissionUser } from './types';

export const ANYBODY: AdmissionUser = { name: 'anybody', rules: [] };

export function serviceAccountUser(namespace: string, name: string): AdmissionUser {
  return { name: `system:serviceaccount:${namespace}:${name}` };
}

/** With the groups that the API server adds. */
export function groupsOf({ name, groups = [] }: AdmissionUser): string[] {
  const namespace = /^system:serviceaccount:([^:]+):[^:]+$/.exec(name)?.[1];
  const implied = namespace ? ['system:serviceaccounts', `system:serviceaccounts:${namespace}`] : [];
  const authentication = name === 'system:anonymous' ? 'system:unauthenticated' : 'system:authenticated';
  return [...new Set([...implied, ...groups, authentication])];
}

const TEXT = String.raw`\(["']([\w.*-]*)["']\)`;
const QUESTION = new RegExp(String.raw`^authorizer\.group${TEXT}\.resource${TEXT}\.check${TEXT}\.allowed\(\)$`);

/** The answer, if the whole expression asks the authorizer for one cluster-wide right and the user's rights are known. */
export function askAuthorizer(expression: string, user: AdmissionUser): boolean | undefined {
  const [isQuestion, group = '', resource = '', verb = ''] = QUESTION.exec(expression.trim()) ?? [];
  if (!isQuestion) return undefined;
  if (user.groups?.includes('system:masters')) return true;
  const covers = (listed: readonly string[], wanted: string): boolean =>
    listed.includes('*') || listed.includes(wanted);
  return user.rules?.some(
    ({ apiGroups, resources, verbs }) => covers(apiGroups, group) && covers(resources, resource) && covers(verbs, verb),
  );
}
