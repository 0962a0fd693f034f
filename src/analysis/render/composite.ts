import {
  formatFieldPath,
  groupOf,
  identityOf,
  type JsonRecord,
  type KubeObject,
  listAt,
  recordAt,
  refOf,
  stringAt,
  valueAt,
  versionOf,
} from '../../base/manifest/object';
import { sha256 } from '../../base/text';
import { xrdScope } from '../schema/definition';
import type { KindDefinition, SchemaRegistry } from '../schema/registry';
import { applyDefaults, prune, validateObject } from '../schema/validate';
import { CLAIM_NAME, CLAIM_NAMESPACE, COMPOSITE_LABEL } from './composed';
import { InvalidClaimError } from './errors';
import { stableUid } from './uid';

/** An XR as the API server would hand it to Crossplane. */
export interface Composite {
  readonly xr: KubeObject;
  readonly xrd: KubeObject | undefined;
  /** Whether Crossplane's own fields are in `spec`, not in `spec.crossplane`. */
  readonly legacy: boolean;
}

export function machineryOf({ xr, legacy }: Composite): JsonRecord {
  return legacy ? recordAt(xr, 'spec') : recordAt(xr, 'spec', 'crossplane');
}

export function withMachinery(xr: KubeObject, legacy: boolean, fields: JsonRecord): KubeObject {
  const added = legacy ? fields : { crossplane: { ...recordAt(xr, 'spec', 'crossplane'), ...fields } };
  return { ...xr, spec: { ...recordAt(xr, 'spec'), ...added } };
}

function inScope(given: KubeObject, { scope }: KindDefinition, warnings: string[]): KubeObject {
  const { namespace, ...metadata } = recordAt(given, 'metadata');
  if (scope === 'Cluster') return { ...given, metadata };
  if (namespace) return given;
  warnings.push(`the ${given.kind} names no namespace, so "default" is assumed`);
  return { ...given, metadata: { ...metadata, namespace: 'default' } };
}

/** The XR that Crossplane makes for the claim of a legacy XRD. In a cluster, the end of its name is random. */
function fromClaim(claim: KubeObject, xrd: KubeObject | undefined): KubeObject {
  const { name = '', namespace = '', labels, annotations } = claim.metadata ?? {};
  const bound = stringAt(claim, 'spec', 'resourceRef', 'name');
  const own = ['resourceRef', 'compositeDeletePolicy', 'writeConnectionSecretToRef'];
  const spec = Object.entries(recordAt(claim, 'spec')).filter(([field]) => !own.includes(field));
  return {
    apiVersion: claim.apiVersion,
    kind: stringAt(xrd, 'spec', 'names', 'kind') ?? '',
    metadata: {
      name: bound ?? `${name.slice(0, 57)}-${sha256(identityOf(claim)).slice(0, 5)}`,
      labels: { ...labels, [CLAIM_NAME]: name, [CLAIM_NAMESPACE]: namespace },
      ...(annotations && { annotations }),
    },
    spec: { ...Object.fromEntries(spec), claimRef: refOf(claim) },
  };
}

/** Crossplane reads every XR in the version that is referenceable. */
function inReferenceableVersion(
  xr: KubeObject,
  xrd: KubeObject | undefined,
  schemas: SchemaRegistry,
  warnings: string[],
): KubeObject {
  const referenceable = listAt(xrd, 'spec', 'versions').find((each) => valueAt(each, 'referenceable') === true);
  const version = stringAt(referenceable, 'name') ?? versionOf(xr);
  if (version === versionOf(xr)) return xr;
  if (stringAt(xrd, 'spec', 'conversion', 'strategy') === 'Webhook') {
    warnings.push(`a webhook converts the ${xr.kind} to ${version} in a cluster; here its fields are kept as they are`);
  }
  const converted = { ...xr, apiVersion: `${groupOf(xr)}/${version}` };
  const schema = schemas.find(converted)?.schema;
  return schema ? applyDefaults(prune(converted, schema), schema) : converted;
}

/** Defaults and validates the XR, or the claim of a legacy XRD. Throws `InvalidClaimError`. */
export function admit(given: KubeObject, schemas: SchemaRegistry, warnings: string[]): Composite {
  const lookup = schemas.lookup(given);
  if (lookup.status === 'version-not-served') {
    const fix = `Use one of: ${lookup.summary.versions.join(', ')}.`;
    throw new InvalidClaimError(given, [{ path: ['apiVersion'], message: `${given.apiVersion} is not served.`, fix }]);
  }
  if (!stringAt(given, 'metadata', 'name')) {
    const message = 'It has no name, and the names of what it composes come from that.';
    throw new InvalidClaimError(given, [{ path: ['metadata', 'name'], message, fix: 'Set metadata.name.' }]);
  }
  if (lookup.status !== 'found') {
    warnings.push(`the input has no XRD for ${given.kind}, so it is neither defaulted nor validated`);
    const isLegacy = ['compositionRef', 'compositionSelector', 'claimRef'].some((field) =>
      valueAt(given, 'spec', field),
    );
    return { xr: given, xrd: undefined, legacy: isLegacy };
  }
  const { definition } = lookup;
  const scoped = inScope(given, definition, warnings);
  const problems = validateObject(scoped, definition);
  const refusals = problems.filter(({ kind }) => kind !== 'not-checked');
  if (refusals.length > 0) throw new InvalidClaimError(given, refusals);
  warnings.push(...problems.map(({ path, message }) => `${formatFieldPath(path) || given.kind}: ${message}`));

  const xrd = definition.origin === 'xrd' || definition.origin === 'claim' ? definition.source : undefined;
  const defaulted = applyDefaults(scoped, definition.schema);
  const xr = definition.origin === 'claim' ? fromClaim(defaulted, xrd) : defaulted;
  return {
    xr: inReferenceableVersion(xr, xrd, schemas, warnings),
    xrd,
    legacy: !!xrd && xrdScope(xrd) === 'LegacyCluster',
  };
}

/** What Crossplane sets on an XR before it runs the pipeline. `live` is the XR that the cluster already holds. */
export function configure(
  { xr, legacy }: Composite,
  composition: KubeObject,
  live: KubeObject | undefined,
): KubeObject {
  const { name = '', namespace = '', labels } = xr.metadata ?? {};
  const uid =
    stringAt(live, 'metadata', 'uid') ??
    stringAt(xr, 'metadata', 'uid') ??
    stableUid(`${xr.apiVersion}, Kind=${xr.kind}\0${namespace}\0${name}`);
  const secretsNamespace = legacy && stringAt(composition, 'spec', 'writeConnectionSecretsToNamespace');
  const needsSecret = secretsNamespace && !valueAt(xr, 'spec', 'writeConnectionSecretToRef');
  const status = live?.status ?? xr.status;
  const metadata = { ...xr.metadata, uid, labels: { ...labels, [COMPOSITE_LABEL]: labels?.[COMPOSITE_LABEL] || name } };
  return withMachinery({ ...xr, metadata, ...(status !== undefined && { status }) }, legacy, {
    compositionRef: { name: composition.metadata?.name },
    ...(needsSecret && { writeConnectionSecretToRef: { name: uid, namespace: secretsNamespace } }),
  });
}
