import { type CloudName, EXTERNAL_NAME } from '../../../base/crossplane/managed';
import {
  groupKindOf,
  identityOf,
  isRecord,
  type KubeObject,
  recordAt,
  refOf,
  stringAt,
} from '../../../base/manifest/object';
import type { Manifest } from '../../../base/manifest/read';
import { CROSSPLANE_NAMESPACE } from '../../../base/crossplane/releases';
import { isProviderConfig } from '../../check/resources';
import { cloudOfConfig, keysIn, usesStaticKey } from '../../check/rules/identity/keys';
import { append } from '../../gitops/collections';
import { CONTROLLER_CONFIG, nameOf, RUNTIME_CONFIG } from '../kinds';
import { type KeyName, revokeCommands } from './commands';
import type { Placed, StaticKey } from './types';

export const placed = (manifest: Manifest): Placed => ({
  object: refOf(manifest.object),
  file: manifest.file,
  line: manifest.lineOf(),
});

const GAP = String.raw`["']?\s{0,9}[=:]\s{0,9}["']?`;
const valuesOf = (text: string, name: string): string[] =>
  Array.from(text.matchAll(new RegExp(String.raw`(?:${name})${GAP}([^\s"',]+)`, 'gi')), ([, value = '']) => value);

/** An id is shown only if it looks like one, so that a secret which was pasted in its place is not. */
const ID: Readonly<Record<CloudName, RegExp>> = {
  aws: /^[A-Z][A-Z\d_-]{3,31}$/,
  gcp: /^\w[\w-]{0,63}$/,
  azure: /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i,
};

const FORMS: readonly { cloud: CloudName; secret: RegExp; id: string }[] = [
  { cloud: 'aws', secret: /secret[_-]?access[_-]?key/i, id: 'access[_-]?key[_-]?id' },
  { cloud: 'gcp', secret: /"private_key"\s*:/, id: '"private_key_id' },
  { cloud: 'azure', secret: /^(?=[^]*"clientSecret")(?=[^]*"tenantId")|(?:AZURE|ARM)_CLIENT_SECRET/, id: 'client_?id' },
];

function namesIn(text: string): KeyName[] {
  const owners = valuesOf(text, '"client_email').map((each) => (/^[\w.+-]+@[\w.-]+$/.test(each) ? each : undefined));
  return FORMS.filter(({ secret }) => secret.test(text)).flatMap(({ cloud, id }): KeyName[] => {
    const ids = valuesOf(text, id).map((each) => (ID[cloud].test(each) ? each : undefined));
    const names = (ids.length > 0 ? ids : [undefined]).map((each, index) => ({
      cloud,
      id: each,
      owner: owners[index],
    }));
    return [...new Map(names.map((name) => [name.id, name])).values()];
  });
}

function* recordsIn(value: unknown, key = ''): Iterable<[string, Record<string, unknown>]> {
  if (isRecord(value)) yield [key, value];
  if (typeof value !== 'object' || value === null) return;
  for (const [name, member] of Object.entries(value)) yield* recordsIn(member, name);
}

/** Lines of `NAME=value`: a Secret's entries, or the variables and texts of anything else. */
function textOf(object: KubeObject): string {
  if (groupKindOf(object) === 'Secret') {
    const decoded = Object.entries(recordAt(object, 'data')).map(([name, value]) => [
      name,
      Buffer.from(String(value), 'base64'),
    ]);
    return [...decoded, ...Object.entries(recordAt(object, 'stringData'))].map((entry) => entry.join('=')).join('\n');
  }
  const lines = Array.from(recordsIn({ ...object, metadata: undefined }), ([, record]) =>
    typeof record.value === 'string'
      ? [`${String(record.name)}=${record.value}`]
      : Object.values(record).filter((each) => typeof each === 'string'),
  );
  return lines.flat().join('\n');
}

const secretNamed = (reference: unknown): KubeObject => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: {
    name: stringAt(reference, 'name') ?? '',
    namespace: stringAt(reference, 'namespace') ?? CROSSPLANE_NAMESPACE,
  },
});

/** The Secrets that a provider config signs in with, or that a provider's pod is given. */
export function secretsReadBy(object: KubeObject): KubeObject[] {
  if (isProviderConfig(object)) {
    const { source, secretRef } = recordAt(object, 'spec', 'credentials');
    return (source === 'Secret' || source === 'AccessToken') && isRecord(secretRef)
      ? [secretNamed({ ...secretRef, namespace: object.metadata?.namespace ?? secretRef.namespace })]
      : [];
  }
  if (![CONTROLLER_CONFIG, RUNTIME_CONFIG].includes(groupKindOf(object))) return [];
  return [...recordsIn(object.spec)]
    .filter(([key]) => ['secretKeyRef', 'secretRef', 'secret'].includes(key))
    .map(([, { name, secretName }]) => secretNamed({ name: name ?? secretName }));
}

/** A key that Crossplane itself made. */
function mintedBy(object: KubeObject): KeyName[] {
  if (!/^AccessKey\.(?:iam|identity)\.aws\.(?:upbound|crossplane)\.io$/.test(groupKindOf(object))) return [];
  const id = stringAt(object, 'metadata', 'annotations', EXTERNAL_NAME) ?? '';
  return [{ cloud: 'aws', id: ID.aws.test(id) ? id : undefined }];
}

/** Every key that is written in an object, and every one that a provider config reads from somewhere out of sight. */
export function staticKeysIn(manifests: readonly Manifest[], stays: (user: KubeObject) => boolean): StaticKey[] {
  const readers = new Map<string, KubeObject[]>();
  for (const { object } of manifests) {
    for (const secret of new Set(secretsReadBy(object).map(identityOf))) append(readers, secret, object);
  }
  const keyOf = (name: KeyName, heldBy: Placed, users: readonly KubeObject[], inFiles = false): StaticKey => ({
    ...{ cloud: name.cloud, id: name.id, heldBy, inFiles },
    usedBy: users.map(refOf),
    neededBy: users.filter(stays).map(refOf),
    revoke: revokeCommands(name),
  });
  const keys: StaticKey[] = [];
  const listed = new Set<string>();
  const secrets = new Map<string, Manifest>();
  for (const manifest of manifests) {
    const { object, file } = manifest;
    const isSecret = groupKindOf(object) === 'Secret';
    const identity = identityOf(isSecret ? secretNamed(object.metadata) : object);
    if (isSecret) secrets.set(identity, manifest);
    for (const name of isSecret || keysIn(object).length > 0 ? namesIn(textOf(object)) : []) {
      keys.push(keyOf(name, placed(manifest), readers.get(identity) ?? [], file !== undefined));
      listed.add(identity);
    }
  }
  for (const manifest of manifests) {
    const { object } = manifest;
    const written = recordAt(object, 'spec', 'writeConnectionSecretToRef');
    for (const name of mintedBy(object)) {
      keys.push(keyOf(name, written.name ? { object: refOf(secretNamed(written)) } : placed(manifest), [object]));
    }
    const cloud = isProviderConfig(object) && usesStaticKey(object) && cloudOfConfig(object);
    const holder = secretsReadBy(object)[0] ?? object;
    const identity = identityOf(holder);
    if (!cloud || listed.has(identity) || !nameOf(holder)) continue;
    listed.add(identity);
    const found = holder === object ? manifest : secrets.get(identity);
    // Google's file for workload identity federation is read from a Secret too, and holds no key.
    if (found && textOf(found.object).includes('"external_account"')) continue;
    keys.push(keyOf({ cloud }, found ? placed(found) : { object: refOf(holder) }, readers.get(identity) ?? [object]));
  }
  return keys;
}
