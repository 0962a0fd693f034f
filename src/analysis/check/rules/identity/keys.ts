import type { CloudName } from '../../../../base/crossplane/managed';
import { type FieldPath, groupKindOf, groupOf, isRecord, type KubeObject } from '../../../../base/manifest/object';
import { listAt, recordAt, stringAt } from '../../../../base/manifest/object';
import { isCrd } from '../../../schema/definition';
import { isProviderConfig } from '../../resources';
import type { ObjectRule } from '../../rule';

const STATIC_SOURCES = ['Secret', 'Environment', 'Filesystem', 'AccessToken'];
const KEYLESS: Readonly<Record<string, string>> = {
  aws: 'IRSA or PodIdentity',
  gcp: 'InjectedIdentity',
  azure: 'OIDCTokenFile',
};

/** Also for the older providers, whose groups end in crossplane.io. */
export function cloudOfConfig(config: KubeObject): CloudName | undefined {
  return /^(aws|azure|gcp)\.(?:m\.)?(?:upbound|crossplane)\.io$/.exec(groupOf(config))?.[1] as CloudName | undefined;
}

export function usesStaticKey(config: KubeObject): boolean {
  return STATIC_SOURCES.includes(stringAt(config, 'spec', 'credentials', 'source') ?? '');
}

/** The clouds' SDKs take a key in the environment ahead of any workload identity. */
const KEY_VARIABLE = /^(?:AWS_SECRET_ACCESS_KEY|(?:AZURE|ARM)_CLIENT_SECRET)$/;
const CONTAINERS = ['spec', 'deploymentTemplate', 'spec', 'template', 'spec', 'containers'];

function keyVariablesIn(object: KubeObject): FieldPath[] {
  if (groupKindOf(object) !== 'DeploymentRuntimeConfig.pkg.crossplane.io') return [];
  return listAt(object, ...CONTAINERS).flatMap((container, index) =>
    listAt(container, 'env').flatMap((variable, position) =>
      KEY_VARIABLE.test(stringAt(variable, 'name') ?? '') ? [[...CONTAINERS, index, 'env', position]] : [],
    ),
  );
}

export const staticCredentials: ObjectRule = {
  id: 'identity/static-credentials',
  severity: 'warning',
  why: 'A stored cloud key works from anywhere and does not expire, so whoever reads it has the account. Synth refuses it, unless it is suppressed with a reason.',
  fix: "Use the cloud's workload identity, then revoke the key.",
  *checkObject(object) {
    for (const field of keyVariablesIn(object)) yield { field, message: 'It gives a stored key to the pod.' };
    const cloud = isProviderConfig(object) && usesStaticKey(object) && cloudOfConfig(object);
    if (!cloud) return;
    const fix = `Use the source ${KEYLESS[cloud]}, then revoke the key.`;
    yield { field: ['spec', 'credentials', 'source'], message: 'It signs in with a stored key.', fix };
  },
};

interface KeyForm {
  readonly what: string;
  /** Its first group is the secret. It is tried on any text, and on `NAME=value` for a Secret's or a variable's value. */
  readonly pattern: RegExp;
  /** What else the text must hold, where the pattern alone also fits other secrets. */
  readonly beside?: RegExp;
  /** A loose pattern, which would match a line of code anywhere else. */
  readonly onlyInValues?: boolean;
}

const AWS_SECRET = String.raw`(?:aws_?secret_?access_?key|"SecretAccessKey)["']?\s{0,9}[=:]\s{0,9}["']?`;

const KEY_FORMS: readonly KeyForm[] = [
  { what: 'an AWS secret access key', pattern: new RegExp(`${AWS_SECRET}([a-z\\d/+]{40})(?![\\w/+(.])`, 'i') },
  { what: 'an AWS secret access key', pattern: new RegExp(`${AWS_SECRET}([\\w/+=-]{12,})`, 'i'), onlyInValues: true },
  {
    what: 'a Google service account key',
    pattern: /"private_key"\s{0,9}:\s{0,9}"(-----BEGIN [^"{<$]{20,})/,
    beside: /service_account/,
  },
  {
    what: 'an Azure client secret',
    pattern: /"clientSecret"\s{0,9}:\s{0,9}"([\w~.+/=-]{12,})"/,
    beside: /"(?:tenant|subscription)Id"/,
  },
  { what: 'an Azure client secret', pattern: /\b(?:AZURE|ARM)_CLIENT_SECRET=([\w~.+/=-]{12,})/, onlyInValues: true },
];

const MENTIONS_KEY = /access_?key|private_key|client_?secret/i;
const PLACEHOLDER = /^(?:your|replace|change|insert|placeholder|redacted|x{8})/i;

export interface FoundKey {
  readonly field: FieldPath;
  readonly what: string;
  readonly secret: string;
}

function keyIn(text: string, field: FieldPath, isValue: boolean): FoundKey | undefined {
  if (!MENTIONS_KEY.test(text)) return undefined;
  for (const { what, pattern, beside, onlyInValues } of KEY_FORMS) {
    const secret = isValue || !onlyInValues ? pattern.exec(text)?.[1] : undefined;
    if (secret && !PLACEHOLDER.test(secret) && (beside?.test(text) ?? true)) return { field, what, secret };
  }
  return undefined;
}

function search(value: unknown, path: (string | number)[], into: FoundKey[]): void {
  if (typeof value === 'string') {
    const found = value.length > 32 && keyIn(value, path, false);
    if (found) into.push({ ...found, field: [...path] });
  } else if (typeof value === 'object' && value !== null) {
    const isVariable = isRecord(value) && typeof value.name === 'string' && typeof value.value === 'string';
    const found = isVariable && keyIn(`${String(value.name)}=${String(value.value)}`, [...path, 'value'], true);
    if (found) return void into.push(found);
    for (const [key, member] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
      path.push(key);
      search(member, path, into);
      path.pop();
    }
  }
}

/** The cloud keys that are written out in an object. */
export function keysIn(object: KubeObject): FoundKey[] {
  const found: FoundKey[] = [];
  if (groupKindOf(object) !== 'Secret') {
    if (!isCrd(object)) search(object, [], found);
    return found;
  }
  for (const section of ['data', 'stringData']) {
    for (const [name, value] of Object.entries(recordAt(object, section))) {
      if (typeof value !== 'string') continue;
      const text = section === 'data' ? Buffer.from(value, 'base64').toString() : value;
      const key = keyIn(`${name}=${text}`, [section, name], true);
      if (key) found.push(key);
    }
  }
  return found;
}

export const keyInManifest: ObjectRule = {
  id: 'identity/key-in-manifest',
  severity: 'error',
  why: 'Whoever can read the repository, or its history, has the key. Base64 hides nothing.',
  fix: "Revoke the key, remove it from the manifest, and use the cloud's workload identity.",
  // What is composed holds made-up connection details, and a key in its template is found in the Composition.
  checkObject: (object, { composed }) =>
    composed ? [] : keysIn(object).map(({ field, what }) => ({ field, message: `This holds ${what}.` })),
};
