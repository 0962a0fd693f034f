import type { KindSummary, Schema, SchemaFile } from '../../base/manifest/kind-schema';
import { groupKindOf, isRecord, type KubeObject, listAt, stringAt, valueAt } from '../../base/manifest/object';
import { crdsOfXrd } from './xrd';

export { crdsOfXrd, xrdScope } from './xrd';

/** `claim` is the claim kind of a v1 XRD, and `import` a kind of an imports folder. */
export type Origin = 'built-in' | 'import' | 'crd' | 'xrd' | 'claim';

/** One version of a kind: all that is needed to judge an object. */
export interface KindDefinition extends KindSummary {
  readonly version: string;
  readonly schema: Schema;
  readonly origin: Origin;
  /** Whether the API server drops `status` from what is applied. */
  readonly hasStatusSubresource: boolean;
  /** The CRD or XRD, where the kind was given as one. */
  readonly source?: KubeObject;
}

/** A kind with all its served versions. */
export interface DefinedKind extends KindSummary {
  readonly origin: Origin;
  readonly schemas: SchemaFile;
  readonly versionsWithoutStatus?: readonly string[];
  readonly source?: KubeObject;
}

export function isCrd(object: KubeObject): boolean {
  return groupKindOf(object) === 'CustomResourceDefinition.apiextensions.k8s.io';
}

export function isXrd(object: KubeObject): boolean {
  return groupKindOf(object) === 'CompositeResourceDefinition.apiextensions.crossplane.io';
}

const ANY_OBJECT: Schema = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };

function kindOfCrd(crd: KubeObject, origin: Origin, source: KubeObject): DefinedKind[] {
  const group = stringAt(crd, 'spec', 'group');
  const [kind, plural] = ['kind', 'plural'].map((name) => stringAt(crd, 'spec', 'names', name));
  if (!group || !kind) return [];
  const served = listAt(crd, 'spec', 'versions').flatMap((version) => {
    const name = stringAt(version, 'name');
    const schema = valueAt(version, 'schema', 'openAPIV3Schema');
    if (!name || valueAt(version, 'served') !== true) return [];
    const hasStatus = isRecord(valueAt(version, 'subresources', 'status'));
    return [{ name, hasStatus, schema: isRecord(schema) ? (schema as Schema) : ANY_OBJECT }];
  });
  return [
    {
      ...{ group, kind, plural: plural ?? '', origin, source },
      scope: stringAt(crd, 'spec', 'scope') === 'Cluster' ? 'Cluster' : 'Namespaced',
      managed: listAt(crd, 'spec', 'names', 'categories').includes('managed'),
      versions: served.map(({ name }) => name),
      versionsWithoutStatus: served.filter(({ hasStatus }) => !hasStatus).map(({ name }) => name),
      schemas: Object.fromEntries(served.map(({ name, schema }) => [name, schema])),
    },
  ];
}

const kindsBySource = new WeakMap<KubeObject, readonly DefinedKind[]>();

/** The kind of a CRD, or the XR and any claim of an XRD. Empty for any other object, and for one with no group or kind. */
export function kindsDefinedBy(object: KubeObject): readonly DefinedKind[] {
  if (!isCrd(object) && !isXrd(object)) return [];
  let kinds = kindsBySource.get(object);
  if (!kinds) {
    kinds = isCrd(object)
      ? kindOfCrd(object, 'crd', object)
      : crdsOfXrd(object).flatMap((crd, index) => kindOfCrd(crd, index === 0 ? 'xrd' : 'claim', object));
    kindsBySource.set(object, kinds);
  }
  return kinds;
}

/** Undefined for a version that is not served. */
export function definitionAt(kind: DefinedKind, version: string): KindDefinition | undefined {
  const { schemas, versionsWithoutStatus, ...summary } = kind;
  const schema = kind.versions.includes(version) ? schemas[version] : undefined;
  return schema && { ...summary, version, schema, hasStatusSubresource: !versionsWithoutStatus?.includes(version) };
}
