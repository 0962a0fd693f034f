import { type CloudNaming, cloudOfGroup, managedFacts } from '../../base/crossplane/managed';
import { groupOf, type JsonRecord } from '../../base/manifest/object';
import { mergeMaps, named, slug } from '../compose/naming';
import { concat, hash, text, truncateAscii } from '../compose/operators';
import type { ManagedRequest, Placement } from '../resource/host';
import type { Input } from '../resource/ref';
import type { Cloud, FactReader } from './cloud';
import { CLOUDS } from './clouds';

/** Whose a managed resource is. All of it is plain in a chart, and symbolic inside `compose`. */
export interface Owner {
  readonly fact: FactReader;
  readonly namespace: Input<string>;
  /** The resource's name among those of its claim or, in a chart, of its namespace. */
  readonly resource: Input<string>;
  readonly claim?: { readonly kind: string; readonly name: Input<string>; readonly isNamespaced: boolean };
}

/** 64 bits. A tenant who picks claim names must not be able to search for another's cloud name. */
const HASH_LENGTH = 16;

function joined(separator: string, parts: readonly (Input<string> | undefined)[]): Input<string> {
  const given = parts.filter((part) => part !== undefined);
  return concat(given.flatMap((part, index) => (index === 0 ? [part] : [separator, part])));
}

/** The readable start may be cut or ambiguous. The hash, of parts that cannot hold a slash, tells names apart. */
function chooseName(cloud: Cloud, naming: CloudNaming, owner: Owner, namePart?: Input<string>): Input<string> {
  const { fact, namespace, claim, resource } = owner;
  const identity = joined('/', [
    fact('account'),
    fact('name'),
    namespace,
    claim?.kind,
    claim?.name,
    resource,
    namePart,
  ]);
  const readable = slug(namePart ?? joined('-', [namespace === '' ? undefined : namespace, claim?.name, resource]));
  const start = truncateAscii(text`${cloud.namePrefix(fact)}${readable}`, naming.maxLength - HASH_LENGTH - 1);
  return text`${start}-${hash(identity, HASH_LENGTH)}`;
}

function platformTags(cloud: Cloud, { fact, namespace, claim }: Owner): Record<string, Input<string>> {
  return {
    'crosswave-cluster': fact('name'),
    'crosswave-environment': fact('environment'),
    ...(claim?.isNamespaced && { 'crosswave-tenant': namespace }),
    ...(claim && { 'crosswave-claim': cloud.tagValue(claim.name) }),
  };
}

/** Adds what the platform decides of a managed resource: its cloud name, its tags and its cloud's defaults. */
export function place(request: ManagedRequest, owner: Owner): Placement {
  const { id, kind, lifecycle, externalName, namePart } = request;
  const cloudName = cloudOfGroup(groupOf(kind));
  const { naming } = managedFacts(kind);
  const givenName = naming?.field ? (request.forProvider[naming.field] as Input<string> | undefined) : externalName;
  if (!cloudName || lifecycle === 'observe') {
    return { forProvider: request.forProvider, externalName, cloudName: givenName };
  }

  const cloud = CLOUDS[cloudName];
  const forProvider: JsonRecord = { ...request.forProvider };
  if (kind.tags) forProvider[kind.tags] = mergeMaps(forProvider[kind.tags], platformTags(cloud, owner));
  if (!naming || (givenName ?? externalName) !== undefined) return { forProvider, externalName, cloudName: givenName };

  const chosen = named(`${id} cloud name`, chooseName(cloud, naming, owner, namePart));
  for (const [field, value] of Object.entries(cloud.defaults(kind, owner.fact))) forProvider[field] ??= value;
  if (!naming.field) return { forProvider, externalName: chosen, cloudName: chosen };
  return { forProvider: { ...forProvider, [naming.field]: chosen }, cloudName: chosen };
}
