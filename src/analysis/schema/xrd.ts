import type { Schema } from '../../base/manifest/kind-schema';
import { isRecord, type JsonRecord, type KubeObject, listAt, recordAt, stringAt } from '../../base/manifest/object';
import { valueAt, versionOf } from '../../base/manifest/object';

// The CRDs that Crossplane 2.3 makes of an XRD.

/** `Claim` is the namespaced twin of a `LegacyCluster` XR. */
type Flavour = 'Namespaced' | 'Cluster' | 'LegacyCluster' | 'Claim';
type Fields = Record<string, Schema>;

const STRING: Schema = { type: 'string' };
const TIME: Schema = { type: 'string', format: 'date-time' };
/** An XR's name becomes a label value. */
const LONGEST_NAME = 63;

function reference(required: readonly string[], ...optional: string[]): Schema {
  const properties = Object.fromEntries([...required, ...optional].map((name) => [name, STRING]));
  return { type: 'object', required, properties };
}

function choice(values: readonly string[], preset?: string): Schema {
  return { type: 'string', enum: values, ...(preset && { default: preset }) };
}

const SELECTOR: Schema = {
  type: 'object',
  required: ['matchLabels'],
  properties: { matchLabels: { type: 'object', additionalProperties: STRING } },
};

const CONDITION = reference(['lastTransitionTime', 'reason', 'status', 'type'], 'message');
const CONDITIONS: Schema = {
  type: 'array',
  'x-kubernetes-list-type': 'map',
  'x-kubernetes-list-map-keys': ['type'],
  items: {
    ...CONDITION,
    properties: {
      ...CONDITION.properties,
      lastTransitionTime: TIME,
      observedGeneration: { type: 'integer', format: 'int64' },
    },
  },
};

function isLegacy(flavour: Flavour): boolean {
  return flavour === 'LegacyCluster' || flavour === 'Claim';
}

function reservedSpec(xrd: KubeObject, flavour: Flavour): Fields {
  const updatePolicy = flavour === 'Claim' ? undefined : stringAt(xrd, 'spec', 'defaultCompositionUpdatePolicy');
  const selection: Fields = {
    compositionRef: reference(['name']),
    compositionSelector: SELECTOR,
    compositionRevisionRef: reference(['name']),
    compositionRevisionSelector: SELECTOR,
    // The XRD's own schema defaults the policy, so a stored XRD always has one.
    compositionUpdatePolicy: choice(['Automatic', 'Manual'], updatePolicy ?? (flavour === 'Claim' ? '' : 'Automatic')),
  };
  if (flavour === 'Claim') {
    const deletePolicy = stringAt(xrd, 'spec', 'defaultCompositeDeletePolicy') ?? 'Background';
    return {
      ...selection,
      compositeDeletePolicy: choice(['Background', 'Foreground'], deletePolicy),
      resourceRef: reference(['apiVersion', 'kind', 'name']),
      writeConnectionSecretToRef: reference(['name']),
    };
  }
  const items = reference(['apiVersion', 'kind'], 'name', ...(flavour === 'Namespaced' ? [] : ['namespace']));
  const machinery: Fields = {
    ...selection,
    resourceRefs: { type: 'array', 'x-kubernetes-list-type': 'atomic', items },
  };
  if (flavour !== 'LegacyCluster') return { crossplane: { type: 'object', properties: machinery } };
  return {
    ...machinery,
    claimRef: reference(['apiVersion', 'kind', 'namespace', 'name']),
    writeConnectionSecretToRef: reference(['name', 'namespace']),
  };
}

function reservedStatus(flavour: Flavour): Fields {
  if (!isLegacy(flavour)) return { conditions: CONDITIONS };
  return {
    conditions: CONDITIONS,
    connectionDetails: { type: 'object', properties: { lastPublishedTime: TIME } },
    claimConditionTypes: { type: 'array', 'x-kubernetes-list-type': 'set', items: STRING },
  };
}

function pick(record: unknown, ...keys: string[]): JsonRecord {
  return Object.fromEntries(
    keys.map((key) => [key, valueAt(record, key)] as const).filter(([, value]) => value != null),
  );
}

/** Crossplane keeps only some of what the author wrote at the root, on `spec` and on `status`. */
function generatedSchema(written: JsonRecord, xrd: KubeObject, flavour: Flavour): JsonRecord {
  const section = (name: string, reserved: Fields, ...alsoKept: string[]): JsonRecord => {
    const own = recordAt(written, 'properties', name);
    const kept = pick(own, 'description', 'required', 'oneOf', 'x-kubernetes-validations', ...alsoKept);
    return { type: 'object', ...kept, properties: { ...recordAt(own, 'properties'), ...reserved } };
  };
  const ownLimit = valueAt(written, 'properties', 'metadata', 'properties', 'name', 'maxLength');
  const maxLength = typeof ownLimit === 'number' ? Math.min(ownLimit, LONGEST_NAME) : LONGEST_NAME;
  return {
    type: 'object',
    ...pick(written, 'description', 'x-kubernetes-validations'),
    required: ['spec'],
    properties: {
      apiVersion: STRING,
      kind: STRING,
      metadata: { type: 'object', properties: { name: { type: 'string', maxLength } } },
      spec: section('spec', reservedSpec(xrd, flavour), 'x-kubernetes-preserve-unknown-fields'),
      status: section('status', reservedStatus(flavour)),
    },
  };
}

function printerColumns(flavour: Flavour): JsonRecord[] {
  const column = (name: string, jsonPath: string): JsonRecord => ({ name, type: 'string', jsonPath });
  const condition = (type: string): JsonRecord =>
    column(type.toUpperCase(), `.status.conditions[?(@.type=='${type}')].status`);
  const machinery = isLegacy(flavour) ? '.spec' : '.spec.crossplane';
  const own =
    flavour === 'Claim'
      ? [column('CONNECTION-SECRET', '.spec.writeConnectionSecretToRef.name')]
      : [
          column('COMPOSITION', `${machinery}.compositionRef.name`),
          { ...column('COMPOSITIONREVISION', `${machinery}.compositionRevisionRef.name`), priority: 1 },
        ];
  const age = { ...column('AGE', '.metadata.creationTimestamp'), type: 'date' };
  return [condition('Synced'), condition('Ready'), ...own, age];
}

function generatedCrd(xrd: KubeObject, flavour: Flavour): KubeObject {
  const spec = recordAt(xrd, 'spec');
  const names = recordAt(spec, flavour === 'Claim' ? 'claimNames' : 'names');
  const labels = { ...recordAt(xrd, 'metadata', 'labels'), ...recordAt(spec, 'metadata', 'labels') };
  const versions = listAt(spec, 'versions').map((version) => ({
    ...pick(version, 'name', 'deprecated', 'deprecationWarning'),
    served: valueAt(version, 'served') === true,
    storage: valueAt(version, 'referenceable') === true,
    additionalPrinterColumns: [...listAt(version, 'additionalPrinterColumns'), ...printerColumns(flavour)],
    schema: { openAPIV3Schema: generatedSchema(recordAt(version, 'schema', 'openAPIV3Schema'), xrd, flavour) },
    subresources: { status: {}, ...pick(valueAt(version, 'subresources'), 'scale') },
  }));
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: {
      name: flavour === 'Claim' ? `${stringAt(names, 'plural')}.${stringAt(spec, 'group')}` : xrd.metadata?.name,
      ...(Object.keys(labels).length > 0 && { labels: labels as Record<string, string> }),
      ...pick(spec.metadata, 'annotations'),
    },
    spec: {
      ...pick(spec, 'group', 'conversion'),
      names: { ...names, categories: [...listAt(names, 'categories'), flavour === 'Claim' ? 'claim' : 'composite'] },
      scope: flavour === 'Namespaced' || flavour === 'Claim' ? 'Namespaced' : 'Cluster',
      versions,
    },
  };
}

/** `spec.scope`, with the default of the XRD's own version. */
export function xrdScope(xrd: KubeObject): Exclude<Flavour, 'Claim'> {
  const scope = stringAt(xrd, 'spec', 'scope');
  if (scope === 'Namespaced' || scope === 'Cluster' || scope === 'LegacyCluster') return scope;
  return versionOf(xrd) === 'v1' ? 'LegacyCluster' : 'Namespaced';
}

/** The CRD of the XR, then that of its claim if the XRD offers one. They lack only their owner reference. */
export function crdsOfXrd(xrd: KubeObject): [KubeObject] | [KubeObject, KubeObject] {
  const scope = xrdScope(xrd);
  const composite = generatedCrd(xrd, scope);
  const offersClaim = scope === 'LegacyCluster' && isRecord(valueAt(xrd, 'spec', 'claimNames'));
  return offersClaim ? [composite, generatedCrd(xrd, 'Claim')] : [composite];
}
