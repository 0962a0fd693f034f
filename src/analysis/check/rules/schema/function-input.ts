import { groupOf, isKubeObject, type KubeObject, valueAt } from '../../../../base/manifest/object';
import type { KindDefinition } from '../../../schema/definition';
import type { SchemaRegistry } from '../../../schema/registry';
import { type Problem, validateObject } from '../../../schema/validate';
import { PIPELINE_KINDS, pipelineOf } from '../../pipeline';
import type { ClusterRule, Flaw } from '../../rule';

/** A function decodes its input into its one type, whatever kind and version the input states. */
export function inputDefinitionOf(input: KubeObject, schemas: SchemaRegistry): KindDefinition | undefined {
  const stated = schemas.find(input);
  const group = groupOf(input);
  if (stated || !/\.fn\.crossplane\.io$|^krm\.kcl\.dev$/.test(group)) return stated;
  const [only, ...others] = schemas.kinds(group);
  return only && others.length === 0
    ? schemas.find({ apiVersion: `${group}/${only.versions[0]}`, kind: only.kind })
    : undefined;
}

/** function-kcl's schema asks for more than its code, which defaults `target` and takes any value as a parameter. */
function isTolerated({ kind, path }: Problem, { group }: KindDefinition): boolean {
  if (group !== 'krm.kcl.dev') return false;
  return kind === 'required' ? path[1] !== 'source' : path[1] === 'params' && path.length > 2;
}

/** No API server sees an input. Decoding refuses unknown fields and wrong types; the rest is up to the function. */
function flawsOf(input: KubeObject, definition: KindDefinition): Flaw[] {
  return validateObject(input, definition, undefined, { nameOptional: true })
    .filter((problem) => !isTolerated(problem, definition))
    .filter(({ kind }) => !['name', 'label', 'annotation', 'not-checked'].includes(kind))
    .map(({ kind, path, message, fix }) => ({
      ...{ field: path, message, fix },
      severity: ['unknown-field', 'type', 'enum', 'required'].includes(kind) ? 'error' : 'warning',
    }));
}

const judged = new WeakMap<KubeObject, { readonly schema: unknown; readonly flaws: readonly Flaw[] }>();

export const functionInput: ClusterRule = {
  id: 'schema/function-input',
  severity: 'error',
  why: "The API server does not look inside a step's input. The function refuses it later, for every XR.",
  fix: "Make the input fit the function's schema.",
  *check(cluster) {
    for (const object of PIPELINE_KINDS.flatMap((kind) => cluster.all(kind))) {
      for (const { step, at } of pipelineOf(object.object)) {
        const input = valueAt(step, 'input');
        if (!isKubeObject(input)) continue;
        const definition = inputDefinitionOf(input, cluster.schemas);
        if (!definition) continue;
        const { schema } = definition;
        if (judged.get(input)?.schema !== schema) judged.set(input, { schema, flaws: flawsOf(input, definition) });
        for (const flaw of judged.get(input)?.flaws ?? []) {
          yield { ...flaw, object, field: [...at, 'input', ...(flaw.field ?? [])] };
        }
      }
    }
  },
};
