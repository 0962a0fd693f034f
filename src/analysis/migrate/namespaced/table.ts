import { EXTERNAL_NAME } from '../../../base/crossplane/managed';
import { type JsonRecord, listAt, recordAt, stringAt } from '../../../base/manifest/object';
import { mapAt, replaceKey } from '../files/draft';
import { recordsAt } from '../kinds';
import { fieldPathText } from './shapes';

// What a hand-over sets for one XR stands in a table in the Composition. In the XR itself, a tenant could name any cloud
// resource to adopt; and for the whole Composition, it would also hit the XRs that are not handed over.

/** The key in the pipeline's environment. */
const TABLE = 'handOver';

/** What is set on one composed resource, whatever its patches say. */
export interface Override {
  readonly externalName?: string;
  readonly managementPolicies?: readonly unknown[];
  readonly deletionPolicy?: string;
  readonly forProvider?: JsonRecord;
  readonly initProvider?: JsonRecord;
}

/** By composition resource name. */
export type Overrides = Readonly<Record<string, Override>>;

/** The fields of an XR that tell it from the others. */
export type Key = readonly string[];
export const BY_NAME: Key = ['metadata.name'];
export const BY_CLAIM: Key = ['spec.claimRef.namespace', 'spec.claimRef.name'];
export const BY_NAMESPACED_NAME: Key = ['metadata.namespace', 'metadata.name'];

/** A field path can hold no bracket, and takes a number for an index. */
const columnOf = (name: string): string => name.replace(/^(?=\d+$)|[[\]'"]/g, '_');

function rowsOf(input: JsonRecord, key: Key): unknown[] {
  if (!input.environment) replaceKey(input, 'resources', { environment: {}, resources: input.resources });
  const patches = (mapAt(input, 'environment').patches ??= []) as unknown[];
  let table = patches.find(
    (patch) =>
      stringAt(patch, 'toFieldPath') === TABLE &&
      stringAt(patch, 'combine', 'variables', 0, 'fromFieldPath') === key[0],
  );
  if (!table) {
    const variables = key.map((fromFieldPath) => ({ fromFieldPath }));
    table = {
      type: 'CombineFromComposite',
      combine: { strategy: 'string', string: { fmt: key.map(() => '%s').join('/') }, variables },
      toFieldPath: TABLE,
      transforms: [{ type: 'match', match: { fallbackValue: {}, patterns: [] } }],
    };
    // Every XR has a name, so that table must not come after the one for claims.
    patches.splice(key === BY_NAME ? 0 : patches.length, 0, table);
  }
  return listAt(table, 'transforms', 0, 'match', 'patterns') as unknown[];
}

function readColumn(resource: JsonRecord, field: string): void {
  const fromFieldPath = fieldPathText([TABLE, columnOf(String(resource.name)), field]);
  const patches = (resource.patches ??= []) as unknown[];
  if (patches.some((patch) => stringAt(patch, 'fromFieldPath') === fromFieldPath)) return;
  patches.push({
    type: 'FromEnvironmentFieldPath',
    fromFieldPath,
    toFieldPath: field === 'externalName' ? `metadata.annotations[${EXTERNAL_NAME}]` : `spec.${field}`,
    ...(field.endsWith('Provider') && { policy: { toFieldPath: 'ForceMergeObjects' } }),
  });
}

export function hasRow(input: JsonRecord, literal: string): boolean {
  return recordsAt(input, 'environment', 'patches').some(
    (patch) =>
      patch.toFieldPath === TABLE &&
      listAt(patch, 'transforms', 0, 'match', 'patterns').some((row) => stringAt(row, 'literal') === literal),
  );
}

/** Adds a row to the input of function-patch-and-transform, for the XR whose key reads `literal`. */
export function addRow(input: JsonRecord, key: Key, literal: string, overrides: Overrides): void {
  const result = Object.fromEntries(Object.entries(overrides).map(([name, override]) => [columnOf(name), override]));
  rowsOf(input, key).push({ type: 'literal', literal, result });
  for (const resource of recordsAt(input, 'resources')) {
    for (const [field, value] of Object.entries(recordAt(overrides, String(resource.name)))) {
      if (value !== undefined) readColumn(resource, field);
    }
  }
}

export function removeTable(input: JsonRecord): void {
  const isOwn = (patch: JsonRecord): boolean =>
    patch.toFieldPath === TABLE ||
    (patch.type === 'FromEnvironmentFieldPath' && new RegExp(`^${TABLE}[.[]`).test(String(patch.fromFieldPath)));
  for (const holder of [recordAt(input, 'environment'), ...recordsAt(input, 'resources')]) {
    const patches = recordsAt(holder, 'patches');
    if (patches.some(isOwn)) holder.patches = patches.filter((patch) => !isOwn(patch));
  }
}
