import { isDeepStrictEqual } from 'node:util';
import type { FieldPath, JsonRecord } from '../../../../base/manifest/object';
import { expandWildcards, parseFieldPath, readField, withField } from '../../field-path';
import { FatalResult } from '../../function';
import { oneOf, required } from '../../input';
import { type MergeOptions, mergeValues } from '../../merge';
import { sprintf, toPlain, withIntegers } from './go-values';
import type { Patch } from './input';
import { compileTransforms } from './transforms';

/** What a patch reads (always observed) or writes (always desired). */
export type Side = 'composite' | 'composed' | 'environment';

/** The patch types that one place in the input allows, each with where it reads and where it writes. */
export type Routes = Readonly<Record<string, readonly [from: Side, to: Side]>>;

export const RESOURCE_ROUTES: Routes = {
  FromCompositeFieldPath: ['composite', 'composed'],
  CombineFromComposite: ['composite', 'composed'],
  ToCompositeFieldPath: ['composed', 'composite'],
  CombineToComposite: ['composed', 'composite'],
  FromEnvironmentFieldPath: ['environment', 'composed'],
  CombineFromEnvironment: ['environment', 'composed'],
  ToEnvironmentFieldPath: ['composed', 'environment'],
  CombineToEnvironment: ['composed', 'environment'],
};

export const ENVIRONMENT_ROUTES: Routes = {
  FromCompositeFieldPath: ['composite', 'environment'],
  CombineFromComposite: ['composite', 'environment'],
  ToEnvironmentFieldPath: ['composite', 'environment'],
  ToCompositeFieldPath: ['environment', 'composite'],
  CombineToComposite: ['environment', 'composite'],
  FromEnvironmentFieldPath: ['environment', 'composite'],
};

const MERGE_POLICIES: Readonly<Record<string, MergeOptions | undefined>> = {
  Replace: undefined,
  MergeObjects: { keep: true },
  MergeObjectsAppendArrays: { keep: true, append: true },
  ForceMergeObjects: {},
  ForceMergeObjectsAppendArrays: { append: true },
  MergeObject: { keep: true },
  AppendArray: { append: true },
};

export interface CompiledPatch {
  readonly from: Side;
  readonly to: Side;
  readonly combines: boolean;
  /** Whether a missing source field matters. */
  readonly required: boolean;
  /** The source fields, for messages. */
  readonly source: string;
  /** The patched target, or undefined if a source field is missing. `integers`: whole numbers are int64 in the source. */
  readonly apply: (source: unknown, target: JsonRecord, integers?: boolean) => JsonRecord | undefined;
}

function write(target: JsonRecord, path: FieldPath, value: unknown, options: MergeOptions | undefined): JsonRecord {
  const present = options && readField(target, path);
  if (present == null || value === null) return withField(target, path, value);
  // Only a list that is patched as a whole loses the items that are there already; one inside a map does not.
  const added =
    options?.append && Array.isArray(present) && Array.isArray(value)
      ? value.filter((item) => !present.some((each) => isDeepStrictEqual(each, item)))
      : value;
  return withField(target, path, mergeValues(present, added, options));
}

function sourceFields({ fromFieldPath, combine }: Patch, combines: boolean): string[] {
  if (!combines) return [required(fromFieldPath || undefined, 'fromFieldPath')];
  const { strategy, string, variables = [] } = required(combine, 'combine');
  required(oneOf({ string }, strategy, 'combine.strategy'), 'combine.string');
  required(variables[0], 'combine.variables');
  return variables.map((variable) => required(variable.fromFieldPath || undefined, "each variable's fromFieldPath"));
}

export function compilePatch(patch: Patch, routes: Routes): CompiledPatch {
  const type = patch.type || 'FromCompositeFieldPath';
  const [from, to] = oneOf(routes, type, 'type');
  const combines = type.startsWith('Combine');
  const fields = sourceFields(patch, combines);
  const paths = fields.map(parseFieldPath);
  const toFieldPath = required(patch.toFieldPath ?? patch.fromFieldPath, 'toFieldPath');
  const toPath = parseFieldPath(toFieldPath);
  const options = oneOf(MERGE_POLICIES, patch.policy?.toFieldPath ?? 'Replace', 'policy.toFieldPath');
  const fromPolicy = patch.policy?.fromFieldPath ?? 'Optional';
  // The function does not check a combining patch's transforms until it runs them.
  let transform = combines ? undefined : compileTransforms(patch.transforms ?? []);

  const apply: CompiledPatch['apply'] = (source, target, integers = false) => {
    const found = paths.map((path) => readField(source, path));
    if (found.includes(undefined)) return undefined;
    const values = integers ? found.map(withIntegers) : found;
    transform ??= compileTransforms(patch.transforms ?? []);
    const value = toPlain(transform(combines ? sprintf(patch.combine?.string?.fmt ?? '', values) : values[0]));
    const places = !combines && toFieldPath.includes('[*]') ? expandWildcards(target, toPath) : [toPath];
    if (places?.length === 0) throw new FatalResult(`${toFieldPath} matches no field`);
    return places?.reduce((patched, path) => write(patched, path, value, options), target);
  };
  const isRequired = oneOf({ Optional: false, Required: true }, fromPolicy, 'policy.fromFieldPath');
  return { from, to, combines, required: isRequired, source: fields.join(' or '), apply };
}
