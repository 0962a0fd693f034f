import { InputError } from '../../../base/errors';
import {
  isRecord,
  type JsonRecord,
  type KubeObject,
  listAt,
  recordAt,
  stringAt,
  versionOf,
} from '../../../base/manifest/object';
import type { Manifest } from '../../../base/manifest/read';
import { DNS_SUBDOMAIN, follows } from '../../schema/names';
import { compact, mapAt, replaceKey, take } from '../files/draft';
import { type Draft, draftFrom } from '../files/revision';
import { namespacedName } from './composition';

/** The old XRD owns the claim's CRD for as long as both exist, so the new one needs another group. */
export function groupMapper(pairs: readonly string[]): (old: string) => string {
  const given = new Map<string, string>();
  for (const pair of pairs) {
    const [old = '', next = '', rest] = pair.split('=');
    if (!old || old === next || rest !== undefined || !next.includes('.') || !follows(DNS_SUBDOMAIN, next)) {
      throw new InputError(
        `--group takes two different API groups, as in platform.acme.io=apis.acme.io. It was given "${pair}".`,
      );
    }
    given.set(old, next);
  }
  return (old) => given.get(old) ?? `m.${old}`;
}

/** Without what a cluster wrote, which belongs to the old object. */
export function heirOf(manifest: Manifest): Draft {
  const draft = draftFrom(manifest);
  const metadata = mapAt(draft, 'metadata');
  delete draft.status;
  for (const key of Object.keys(metadata))
    if (!['name', 'namespace', 'labels', 'annotations'].includes(key)) take(metadata, key);
  const annotations = recordAt(metadata, 'annotations');
  for (const key of Object.keys(annotations)) {
    if (/^kubectl\.kubernetes\.io\/|^crossplane\.io\/external-create-|^argocd\.argoproj\.io\/tracking-id$/.test(key))
      take(annotations, key);
  }
  return draft;
}

function renameComposition(reference: unknown): void {
  if (isRecord(reference) && typeof reference.name === 'string') reference.name = namespacedName(reference.name);
}

/** The namespaced XR takes the name of the claim, which is what users write. */
export function namespacedXrd(manifest: Manifest, group: string, hasSecret: boolean): Draft {
  const draft = heirOf(manifest);
  const spec = mapAt(draft, 'spec');
  const names = take(spec, 'claimNames') ?? spec.names;
  draft.apiVersion = 'apiextensions.crossplane.io/v2';
  mapAt(draft, 'metadata').name = `${stringAt(names, 'plural')}.${group}`;
  replaceKey(spec, 'group', { scope: 'Namespaced', group });
  spec.names = names;
  delete spec.connectionSecretKeys;
  delete spec.defaultCompositeDeletePolicy;
  renameComposition(spec.defaultCompositionRef);
  renameComposition(spec.enforcedCompositionRef);
  for (const version of hasSecret ? listAt(spec, 'versions').filter(isRecord) : []) {
    const own = mapAt(version, 'schema', 'openAPIV3Schema', 'properties', 'spec');
    own.type ??= 'object';
    // function-patch-and-transform names the Secret that it composes after this field.
    mapAt(own, 'properties').writeConnectionSecretToRef = {
      type: 'object',
      required: ['name'],
      properties: { name: { type: 'string' } },
    };
  }
  return draft;
}

export function successorType(old: KubeObject, xrd: KubeObject): { apiVersion: string; kind: string } {
  return {
    apiVersion: `${stringAt(xrd, 'spec', 'group')}/${versionOf(old)}`,
    kind: stringAt(xrd, 'spec', 'names', 'kind') ?? '',
  };
}

/** A claim, or an XR without one, as an XR of the new XRD. `chosen` is a Composition that Crossplane picked for it. */
export function namespacedXr(manifest: Manifest, xrd: KubeObject, namespace: string, chosen?: string): Draft {
  const draft = Object.assign(heirOf(manifest), successorType(manifest.object, xrd));
  const spec = mapAt(draft, 'spec');
  mapAt(draft, 'metadata').namespace = namespace;
  for (const key of ['resourceRef', 'resourceRefs', 'compositeDeletePolicy', 'compositionRevisionRef']) take(spec, key);
  delete recordAt(spec, 'writeConnectionSecretToRef').namespace;
  const crossplane: JsonRecord = {
    compositionRef: take(spec, 'compositionRef') ?? (chosen && { name: chosen }),
    compositionSelector: take(spec, 'compositionSelector'),
    compositionUpdatePolicy: take(spec, 'compositionUpdatePolicy'),
  };
  renameComposition(crossplane.compositionRef);
  if (compact(crossplane)) spec.crossplane = compact(crossplane);
  return draft;
}
