import {
  groupOf,
  isKubeObject,
  type JsonRecord,
  type KubeObject,
  listAt,
  recordAt,
  setKey,
  stringAt,
  valueAt,
} from '../../base/manifest/object';
import { sha256 } from '../../base/text';
import { DNS_SUBDOMAIN, follows } from '../schema/names';
import { isTaping, refuseBlanks } from '../template/tape';
import { PipelineError } from './errors';

export const RESOURCE_NAME = 'crossplane.io/composition-resource-name';
export const COMPOSITE_LABEL = 'crossplane.io/composite';
export const CLAIM_NAME = 'crossplane.io/claim-name';
export const CLAIM_NAMESPACE = 'crossplane.io/claim-namespace';

const HASH_LENGTH = 12;
const LONGEST_GENERATED_NAME = 63;

function generateName(prefix: string, xr: KubeObject, resourceName: string): string {
  const stem = prefix.replace(/-$/, '').slice(0, LONGEST_GENERATED_NAME - HASH_LENGTH - 1);
  return `${stem}-${sha256(`${stringAt(xr, 'metadata', 'uid')}${resourceName}`).slice(0, HASH_LENGTH)}`;
}

function isValidName(name: string, object: KubeObject): boolean {
  const checked = groupOf(object) === 'rbac.authorization.k8s.io' ? name.replaceAll(':', '') : name;
  return follows(DNS_SUBDOMAIN, checked);
}

export interface Composing {
  readonly xr: KubeObject;
  /** The composition resource name. */
  readonly name: string;
  readonly live: KubeObject | undefined;
  readonly warn: (message: string) => void;
}

function refuse({ xr, name }: Composing, problem: string, fix: string): never {
  throw new PipelineError(xr, { rule: 'render/refused', message: `Composed resource "${name}" ${problem}.`, fix });
}

/** Crossplane reads labels and annotations as a map of strings, and takes one that is anything else for empty. */
function stringsOf(desired: JsonRecord, field: string, { name, warn }: Composing): Record<string, string> {
  const strings: Record<string, string> = {};
  for (const [key, value] of Object.entries(recordAt(desired, 'metadata', field))) {
    if (typeof (value ?? '') !== 'string') {
      warn(`resource "${name}" loses all its ${field}, because the value of "${key}" is not a string. Quote it.`);
      return {};
    }
    setKey(strings, key, value ?? '');
  }
  return strings;
}

/** An existing resource keeps its name and namespace, whatever the pipeline says. */
function identityFields(desired: KubeObject, composing: Composing): JsonRecord {
  const { xr, name: resourceName, live, warn } = composing;
  const field = (name: string): string | undefined => stringAt(live ?? desired, 'metadata', name) || undefined;
  const prefix = field('generateName') ?? (field('name') ? undefined : `${xr.metadata?.labels?.[COMPOSITE_LABEL]}-`);
  const name = field('name') ?? generateName(prefix ?? '', xr, resourceName);
  if (!isValidName(name, desired)) {
    const fix = 'Use at most 253 lower-case letters, digits, "-" and ".", with a letter or digit at each end.';
    refuse(composing, `has the invalid name ${JSON.stringify(name)}`, fix);
  }
  const namespace = xr.metadata?.namespace ?? field('namespace');
  if (field('namespace') && field('namespace') !== namespace) {
    warn(`resource "${resourceName}" names the namespace ${field('namespace')}, and is put in the XR's: ${namespace}`);
  }
  return { name, namespace, generateName: prefix };
}

function ownerReferences(desired: KubeObject, composing: Composing): unknown[] {
  const { apiVersion, kind, metadata } = composing.xr;
  const others = listAt(desired, 'metadata', 'ownerReferences').filter(
    (each) => valueAt(each, 'uid') !== metadata?.uid,
  );
  if (others.some((each) => valueAt(each, 'controller') === true)) {
    refuse(composing, 'names a controller other than its XR', 'Remove that owner reference.');
  }
  const owner = { apiVersion, kind, name: metadata?.name, uid: metadata?.uid };
  return [...others, { ...owner, controller: true, blockOwnerDeletion: true }];
}

/** A desired resource with the metadata that Crossplane adds before it applies one. */
export function asComposed(desired: JsonRecord, composing: Composing): KubeObject {
  if (!isKubeObject(desired) || !desired.apiVersion || !desired.kind) {
    refuse(composing, 'has no apiVersion or no kind', 'Give it both.');
  }
  if (isTaping()) refuseBlanks({ ...desired.metadata, labels: undefined, annotations: undefined });
  const inherited = composing.xr.metadata?.labels ?? {};
  const labels = stringsOf(desired, 'labels', composing);
  const isClaimed = inherited[CLAIM_NAME] && inherited[CLAIM_NAMESPACE];
  for (const key of isClaimed ? [COMPOSITE_LABEL, CLAIM_NAME, CLAIM_NAMESPACE] : [COMPOSITE_LABEL]) {
    labels[key] = inherited[key] ?? '';
  }
  const identity = identityFields(desired, composing);
  const annotations = stringsOf(desired, 'annotations', composing);
  annotations[RESOURCE_NAME] = composing.name;
  const added: JsonRecord = { labels, annotations, ownerReferences: ownerReferences(desired, composing) };
  const given = recordAt(desired, 'metadata');
  const metadata: JsonRecord = {};
  for (const part of [given, identity, added]) {
    for (const key of Object.keys(part)) {
      const value = Object.hasOwn(identity, key) ? identity[key] : part[key];
      if (value !== undefined) setKey(metadata, key, value);
    }
  }
  return { ...desired, metadata };
}
