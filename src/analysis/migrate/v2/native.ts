import { isRecord, type JsonRecord, type KubeObject, recordAt, stringAt } from '../../../base/manifest/object';
import { ENVIRONMENT_TYPE, FatalResult } from '../../render/function';
import {
  type CompiledPatch,
  compilePatch,
  ENVIRONMENT_ROUTES,
  RESOURCE_ROUTES,
  type Routes,
} from '../../render/functions/patch-and-transform/patches';
import { without } from '../files/draft';
import { recordsAt } from '../kinds';
import { mergePolicyOf, typeOfPatch } from './patches';

/** Stands in for a separator of any length. */
const JOINT = '\u0001';

/** With the defaults of v1's CRD, and Go's own `strings.Join`. */
function asV1Runs(transform: JsonRecord): JsonRecord[] {
  const string = { type: 'Format', ...recordAt(transform, 'string') };
  if (transform.type === 'string' && string.type === 'Join') {
    const replace = { search: JOINT, replace: stringAt(string, 'join', 'separator') };
    return [
      { type: 'Join', join: { separator: JOINT } },
      { type: 'Replace', replace },
    ].map((each) => ({ type: 'string', string: each }));
  }
  const patterns = recordsAt(transform, 'match', 'patterns').map((pattern) => ({ type: 'literal', ...pattern }));
  const math = { type: 'Multiply', ...recordAt(transform, 'math') };
  return [{ ...transform, string, math, match: { ...recordAt(transform, 'match'), patterns } }];
}

function compile(patch: JsonRecord, routes: Routes): CompiledPatch {
  const { mergeOptions, fromFieldPath } = recordAt(patch, 'policy');
  const merges = isRecord(mergeOptions) && !typeOfPatch(patch).startsWith('Combine');
  const policy = {
    fromFieldPath: stringAt(fromFieldPath),
    toFieldPath: merges ? mergePolicyOf(mergeOptions) : undefined,
  };
  return compilePatch({ ...patch, policy, transforms: recordsAt(patch, 'transforms').flatMap(asV1Runs) }, routes);
}

/**
 * Crossplane v1's own patching, for an XR that has no resources yet. It gives the resources by name, or undefined if a
 * patch fails. Throws `FatalResult` for a Composition that v1 would refuse.
 */
export function nativeComposer({
  spec,
}: KubeObject): (xr: KubeObject, data: JsonRecord) => Map<string, JsonRecord> | undefined {
  const sets = new Map(recordsAt(spec, 'patchSets').map((set) => [set.name, recordsAt(set, 'patches')] as const));
  const intoEnvironment = recordsAt(spec, 'environment', 'patches')
    .map((patch) => compile(patch, ENVIRONMENT_ROUTES))
    .filter(({ to }) => to === 'environment');
  const templates = recordsAt(spec, 'resources').map((resource) => {
    const metadata = without(recordAt(resource, 'base', 'metadata'), 'name', 'namespace', 'generateName');
    const patches = recordsAt(resource, 'patches')
      .flatMap((patch) => (patch.type === 'PatchSet' ? (sets.get(patch.patchSetName) ?? []) : [patch]))
      .map((patch) => compile(patch, RESOURCE_ROUTES))
      .filter(({ to }) => to === 'composed');
    return { name: String(resource.name), base: { ...recordAt(resource, 'base'), metadata }, patches };
  });

  return (xr, data) => {
    let environment: JsonRecord | undefined = { ...ENVIRONMENT_TYPE, ...data };
    const patched = (start: JsonRecord, patches: readonly CompiledPatch[]): JsonRecord | undefined =>
      patches.reduce<JsonRecord | undefined>((target, { from, apply, required }) => {
        return (
          target && (apply(from === 'composite' ? xr : environment, target, true) ?? (required ? undefined : target))
        );
      }, start);
    try {
      environment = patched(environment, intoEnvironment);
      if (!environment) return undefined;
      const resources = templates.map(({ name, base, patches }) => [name, patched(base, patches)] as const);
      return new Map(resources.filter((entry): entry is [string, JsonRecord] => !!entry[1]));
    } catch (error) {
      if (error instanceof FatalResult) return undefined;
      throw error;
    }
  };
}
