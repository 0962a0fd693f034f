import type { CloudName } from '../../../base/crossplane/managed';
import { groupKindOf, type ObjectRef } from '../../../base/manifest/object';

/** These commands are pasted into a shell, and names in files can be anything. */
function shell(...words: readonly string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(' ');
}

/** None for an object without a name. */
export function deleteCommand(object: ObjectRef, context: string | undefined): string[] {
  const { namespace, name } = object;
  if (!name) return [];
  const flags = [context && `--context=${context}`, namespace && `--namespace=${namespace}`].flatMap(
    (flag) => flag || [],
  );
  const target = `${groupKindOf(object).toLowerCase()}/${name}`;
  return [shell('kubectl', 'delete', ...flags, ...(target.startsWith('-') ? ['--'] : []), target)];
}

/** What tells a key from the others. */
export interface KeyName {
  readonly cloud: CloudName;
  readonly id?: string;
  /** Google's service account. */
  readonly owner?: string;
}

const REVOKE: Readonly<Record<CloudName, (key: KeyName) => string[]>> = {
  aws: ({ id = 'KEY_ID' }) => {
    const user = shell(
      'aws',
      'iam',
      'get-access-key-last-used',
      '--access-key-id',
      id,
      '--query',
      'UserName',
      '--output',
      'text',
    );
    return [`${shell('aws', 'iam', 'delete-access-key', '--access-key-id', id)} --user-name "$(${user})"`];
  },
  gcp: ({ id = 'KEY_ID', owner = 'SERVICE_ACCOUNT_EMAIL' }) => [
    shell('gcloud', 'iam', 'service-accounts', 'keys', 'delete', id, `--iam-account=${owner}`),
  ],
  // An application can have several secrets, and only Azure knows their ids.
  azure: ({ id = 'CLIENT_ID' }) => [
    shell('az', 'ad', 'app', 'credential', 'list', '--id', id),
    shell('az', 'ad', 'app', 'credential', 'delete', '--id', id, '--key-id', 'KEY_ID'),
  ],
};

export const revokeCommands = (key: KeyName): string[] => REVOKE[key.cloud](key);
