import type { Schema } from '../../../base/manifest/kind-schema';
import { type FieldPath, isRecord, type JsonRecord, listAt, recordAt, stringAt } from '../../../base/manifest/object';
import { parseFieldPath } from '../../render/field-path';
import { FatalResult } from '../../render/function';
import { replaceKey, setFirst } from '../files/draft';
import { recordsAt } from '../kinds';

/** Empty for text that is no field path. */
export function pathOf(text: unknown): FieldPath {
  try {
    return typeof text === 'string' ? parseFieldPath(text) : [];
  } catch (error) {
    if (error instanceof FatalResult) return [];
    throw error;
  }
}

export function schemaAt(root: Schema | undefined, path: FieldPath): Schema | undefined {
  return path.reduce<Schema | undefined>((schema, step) => {
    const other = isRecord(schema?.additionalProperties) ? (schema.additionalProperties as Schema) : undefined;
    return schema?.items ?? schema?.properties?.[step] ?? other;
  }, root);
}

export const typeOfPatch = (patch: JsonRecord): string => stringAt(patch, 'type') || 'FromCompositeFieldPath';

export const targetOf = (patch: JsonRecord): FieldPath => pathOf(patch.toFieldPath ?? patch.fromFieldPath);

/** The maps that hold a patch's `fromFieldPath`s. */
export const sourcesOf = (patch: JsonRecord): JsonRecord[] =>
  typeOfPatch(patch).startsWith('Combine') ? recordsAt(patch, 'combine', 'variables') : [patch];

/** The `policy.toFieldPath` that does what v1's `mergeOptions` did. */
export function mergePolicyOf({ keepMapValues, appendSlice }: JsonRecord): string {
  return `${keepMapValues ? '' : 'Force'}MergeObjects${appendSlice ? 'AppendArrays' : ''}`;
}

/** A verb of Go's fmt: its flags and width, the argument that it names, and its letter. */
const VERB = /%([-+# 0]*\d*(?:\.\d*)?)(?:\[(\d+)\])?([a-zA-Z%])/g;

/** Whether the field at a path of the patch's source is known to be an integer. */
export type IsInteger = (path: FieldPath) => boolean;

// v1 held whole numbers as int64. A function gets them as float64, which "%d" refuses and "%v" prints as 1e+06.

function keepIntegerInTransforms(patch: JsonRecord, isInteger: IsInteger): void {
  const first = recordsAt(patch, 'transforms').find(({ type }) => type !== 'math');
  if (first?.type !== 'string') return;
  const verbs = Array.from((stringAt(first, 'string', 'fmt') ?? '').matchAll(VERB), (match) => match[3]);
  if (!verbs.includes('d') && !isInteger(pathOf(patch.fromFieldPath))) return;
  (patch.transforms as unknown[]).unshift({ type: 'convert', convert: { toType: 'int64' } });
}

/** A combining patch cannot convert its variables. */
function keepIntegersInFormat(patch: JsonRecord, isInteger: IsInteger): void {
  const options = recordAt(patch, 'combine', 'string');
  if (typeof options.fmt !== 'string') return;
  const variables = sourcesOf(patch);
  let position = 0;
  options.fmt = options.fmt.replace(VERB, (verb, flags: string, index: string | undefined, letter: string) => {
    if (letter === '%') return verb;
    position = index ? Number(index) : position + 1;
    const isWhole = letter === 'd' || (letter === 'v' && isInteger(pathOf(variables[position - 1]?.fromFieldPath)));
    return isWhole && !flags.includes('.') ? `%${flags}.0${index ? `[${index}]` : ''}f` : verb;
  });
}

/** Writes out what v1's CRD filled in by default. */
function convertTransform(transform: JsonRecord): JsonRecord[] {
  const { string, math } = transform;
  if (isRecord(string) && !string.type) setFirst(string, { type: 'Format' });
  if (isRecord(math) && !math.type) setFirst(math, { type: 'Multiply' });
  for (const pattern of recordsAt(transform, 'match', 'patterns'))
    if (!pattern.type) setFirst(pattern, { type: 'literal' });
  // The function ends a joined list with all of the separator but its last character.
  const trim = stringAt(string, 'type') === 'Join' && stringAt(string, 'join', 'separator')?.slice(0, -1);
  return trim ? [transform, { type: 'string', string: { type: 'TrimSuffix', trim } }] : [transform];
}

/** Changes a v1 patch, in place, into one that gives the same value in function-patch-and-transform. */
export function convertPatch(patch: JsonRecord, isInteger: IsInteger): void {
  const combines = typeOfPatch(patch).startsWith('Combine');
  const { policy, transforms } = patch;
  if (isRecord(policy) && 'mergeOptions' in policy) {
    // v1 did not merge what it combined.
    const options = combines ? undefined : policy.mergeOptions;
    replaceKey(policy, 'mergeOptions', { toFieldPath: isRecord(options) ? mergePolicyOf(options) : undefined });
    if (Object.keys(policy).length === 0) delete patch.policy;
  }
  if (Array.isArray(transforms)) {
    const converted = listAt(transforms).flatMap((each) => (isRecord(each) ? convertTransform(each) : each));
    transforms.splice(0, transforms.length, ...converted);
  }
  if (combines) keepIntegersInFormat(patch, isInteger);
  else keepIntegerInTransforms(patch, isInteger);
}
