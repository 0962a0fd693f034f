import { type FieldPath, groupOf, type KubeObject, listAt, stringAt, valueAt } from '../../base/manifest/object';
import { environmentFlow, patchFlow } from './patch-flow';
import { templateStepFlow } from './template-step';
import { type Carry, type Flow, NO_FLOW, overlaps, type Source, startsWith, XR } from './types';

export {
  ANY,
  type Blueprint,
  type ConfigSource,
  type Flow,
  overlaps,
  type Place,
  type Read,
  startsWith,
  XR,
} from './types';

const BY_INPUT_GROUP = new Map<string, (input: unknown, base: FieldPath) => Flow>([
  ['gotemplating.fn.crossplane.io', templateStepFlow],
  ['pt.fn.crossplane.io', patchFlow],
  ['environmentconfigs.fn.crossplane.io', environmentFlow],
]);

function stepFlows(composition: KubeObject): Flow[] {
  const steps = listAt(composition, 'spec', 'pipeline');
  if (steps.length === 0) return [patchFlow(composition.spec, ['spec'])];
  return steps.map((step, index) => {
    const input = valueAt(step, 'input');
    const analyse = BY_INPUT_GROUP.get(groupOf({ apiVersion: stringAt(input, 'apiVersion') ?? '' }));
    const flow = analyse?.(input, ['spec', 'pipeline', index, 'input']) ?? NO_FLOW;
    return valueAt(step, 'requirements') || valueAt(step, 'credentials') ? { ...flow, looksUp: true } : flow;
  });
}

/** A source, and all that other steps put there. */
function traceBack(first: Source, carries: readonly Carry[]): Source[] {
  const sources = [first];
  const unused = new Set(carries);
  for (const { path, picks, doubtful } of sources) {
    for (const carry of unused) {
      const { to, from } = carry;
      // That the environment or a status is there at all says nothing of what was put into it.
      if (!overlaps(to, path) || (picks && path.length < to.length)) continue;
      unused.delete(carry);
      const rest = from.picks ? [] : path.slice(to.length);
      sources.push({ path: [...from.path, ...rest], picks: picks || from.picks, doubtful: doubtful || from.doubtful });
    }
  }
  return sources;
}

function combine(flows: readonly Flow[]): Flow {
  const carries = flows.flatMap((flow) => flow.carries);
  return {
    carries,
    syntaxErrors: flows.flatMap((flow) => flow.syntaxErrors),
    abandoned: flows.flatMap((flow) => flow.abandoned),
    reads: flows.flatMap((flow) => flow.reads),
    resources: flows.flatMap((flow) => flow.resources),
    repeats: flows.flatMap((flow) => flow.repeats),
    randomSecrets: flows.flatMap((flow) => flow.randomSecrets),
    configSources: flows
      .flatMap((flow) => flow.configSources)
      .flatMap((sink) => traceBack(sink, carries).map((source) => ({ ...sink, ...source })))
      .filter(({ path }) => startsWith(path, XR)),
    unquoted: flows.flatMap((flow) => flow.unquoted).filter(({ path }) => startsWith(path, XR)),
    looksUp: flows.some((flow) => flow.looksUp),
    isWhole: flows.every((flow) => flow.isWhole),
  };
}

const flows = new WeakMap<KubeObject, Flow>();

/**
 * What a Composition's templates and patches read and write, whatever the claim. Its `configSources` are all fields of
 * the XR, traced through the context, the environment and the XR's status. Steps of other functions are left out.
 */
export function flowOf(composition: KubeObject): Flow {
  let flow = flows.get(composition);
  if (!flow) flows.set(composition, (flow = combine(stepFlows(composition))));
  return flow;
}
