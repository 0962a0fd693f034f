import { EXTERNAL_NAME } from '../../../base/crossplane/managed';
import {
  groupKindOf,
  identityOf,
  isRecord,
  type JsonRecord,
  type KubeObject,
  listAt,
  recordAt,
  stringAt,
  valueAt,
} from '../../../base/manifest/object';
import type { KindDefinition } from '../../schema/registry';
import { applyDefaults, prune } from '../../schema/validate';
import { isEqualFilled } from '../../template/tape';
import { AVAILABLE, FIXED_TIME, SYNCED, withConditions } from '../conditions';
import { mergeRecords } from '../merge';
import { isSecret, secretData } from '../secrets';
import { stableUid } from '../uid';
import { builtInFields } from './built-in';
import { madeUpFields, type Subject, subjectOf } from './values';

/** For a kind with no schema, `forProvider` is the sign. */
export function isManaged(object: KubeObject, definition?: KindDefinition): boolean {
  return definition?.managed === true || isRecord(valueAt(object, 'spec', 'forProvider'));
}

/** As `mergeRecords`, but each item of a list is laid over the made-up item, so that it too has its computed fields. */
function overlay(madeUp: unknown, given: unknown): unknown {
  if (Array.isArray(madeUp) && Array.isArray(given)) return given.map((item) => overlay(madeUp[0], item));
  if (!isRecord(madeUp) || !isRecord(given)) return given;
  const entries = Object.entries(given).map(([key, value]) => [key, overlay(valueAt(madeUp, key), value)] as const);
  return { ...madeUp, ...Object.fromEntries(entries) };
}

/** What was observed stays. The rest is made up, and whatever the resource asks for is reported back. */
function managedStatus(
  applied: KubeObject,
  subject: Subject,
  previous: JsonRecord,
  definition?: KindDefinition,
): JsonRecord {
  const schema = definition?.schema.properties?.status?.properties?.atProvider;
  const asked = mergeRecords(recordAt(applied, 'spec', 'initProvider'), recordAt(applied, 'spec', 'forProvider'));
  const known = mergeRecords(recordAt(previous, 'atProvider'), schema ? prune(asked, schema) : asked);
  return { ...previous, atProvider: overlay(madeUpFields(schema, subject), known) };
}

function statusOf(
  applied: KubeObject,
  subject: Subject,
  previous: JsonRecord,
  definition?: KindDefinition,
): JsonRecord | undefined {
  const schema = definition?.schema.properties?.status;
  const managed = isManaged(applied, definition);
  if (definition && !schema && !managed) return undefined;
  const status = managed
    ? managedStatus(applied, subject, previous, definition)
    : mergeRecords(schema ? madeUpFields(schema, subject) : {}, previous);
  // A provider config, for one, has no conditions to be ready by.
  if (!managed && (applied.kind.endsWith('ProviderConfig') || (schema?.properties && !schema.properties.conditions)))
    return status;
  return { ...status, conditions: withConditions(listAt(previous, 'conditions'), [SYNCED, AVAILABLE]) };
}

function asStored(desired: KubeObject, definition: KindDefinition | undefined): KubeObject {
  const stored: JsonRecord = { ...(definition ? applyDefaults(desired, definition.schema) : desired) };
  delete stored.status;
  if (isSecret(desired) && desired.stringData !== undefined) {
    stored.data = secretData(desired);
    delete stored.stringData;
  }
  return stored as KubeObject;
}

const externalNameOf = (object: unknown): string | undefined =>
  stringAt(object, 'metadata', 'annotations', EXTERNAL_NAME);

/**
 * A desired resource as it would be observed once its controller has made it ready. `isNew` unless it is the same
 * resource as `live`, whose values it then keeps.
 */
export function madeUpObject(
  desired: KubeObject,
  live: KubeObject | undefined,
  definition: KindDefinition | undefined,
): { resource: KubeObject; isNew: boolean } {
  const isSame =
    live &&
    groupKindOf(live) === groupKindOf(desired) &&
    isEqualFilled(externalNameOf(desired) ?? externalNameOf(live), externalNameOf(live) ?? externalNameOf(desired));
  const previous = isSame ? live : undefined;
  const applied = asStored(desired, definition);
  const subject = subjectOf(applied, externalNameOf(desired) ?? externalNameOf(previous));
  const metadata = {
    ...applied.metadata,
    uid: previous?.metadata?.uid ?? stableUid(identityOf(desired)),
    creationTimestamp: previous?.metadata?.creationTimestamp ?? FIXED_TIME,
    generation: previous?.metadata?.generation ?? 1,
    ...(isManaged(applied, definition) && {
      annotations: { ...applied.metadata?.annotations, [EXTERNAL_NAME]: subject.externalName },
    }),
  };
  const object = { ...applied, metadata };
  if (definition?.origin === 'built-in') {
    return { resource: builtInFields(object, subject, recordAt(previous, 'status')), isNew: !previous };
  }
  const status = statusOf(object, subject, recordAt(previous, 'status'), definition);
  return { resource: status ? { ...object, status } : object, isNew: !previous };
}
