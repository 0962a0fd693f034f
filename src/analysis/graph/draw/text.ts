import { printable } from '../../../base/text';
import type { Graph, GraphApi, GraphApplication } from '../types';
import { describeReference, kindOf, subtitleOf, traitsOf } from './api-picture';
import { areInWaves, sourceNames, stageOf } from './cluster-picture';

interface Branch {
  readonly text: string;
  readonly below?: readonly Branch[];
}

const GATES: Readonly<Record<GraphApplication['gate'], string>> = {
  waits: 'gate',
  none: 'no gate',
  unknown: 'gate unknown',
};

const unknowns = (reasons: readonly string[]): Branch[] => reasons.map((reason) => ({ text: `unknown: ${reason}` }));

function waveBranches(siblings: readonly GraphApplication[]): Branch[] {
  const last = siblings.map(stageOf).at(-1);
  return siblings.map((each) =>
    applicationBranch(each, stageOf(each) === last ? `[${last}] ` : `[${stageOf(each)}, ${GATES[each.gate]}] `),
  );
}

/** `place` is empty for a root. */
function applicationBranch(application: GraphApplication, place = ''): Branch {
  const { name, children, unknown } = application;
  return {
    text: `${place}${name}  ${sourceNames(application).join(', ')}`,
    below: [...unknowns(unknown), ...waveBranches(children)],
  };
}

function apiBranch(api: GraphApi): Branch {
  const resources = api.resources.map((resource) => ({
    text: `${resource.name}  ${kindOf(resource)}${traitsOf(resource) && `  [${traitsOf(resource)}]`}`,
    below: resource.references.map((reference) => ({ text: describeReference(reference) })),
  }));
  return { text: `API ${api.kind}  ${subtitleOf(api)}`, below: [...resources, ...unknowns(api.unknown)] };
}

function linesOf({ text, below = [] }: Branch): string[] {
  const branches = below.flatMap((branch, index) => {
    const [first, rest] = index === below.length - 1 ? ['└─ ', '   '] : ['├─ ', '│  '];
    return linesOf(branch).map((line, number) => (number === 0 ? first : rest) + line);
  });
  return [printable(text).trimEnd(), ...branches];
}

export function toText({ clusters, apis }: Graph): string {
  const trees = clusters.map(({ name, applications }) => ({
    text: `Cluster ${name}`,
    below: areInWaves(applications) ? waveBranches(applications) : applications.map((root) => applicationBranch(root)),
  }));
  return [...trees, ...apis.map(apiBranch)].map((tree) => `${linesOf(tree).join('\n')}\n`).join('\n');
}
