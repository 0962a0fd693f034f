import type { Finding } from '../../base/manifest/finding';
import { describeRef } from '../../base/manifest/object';
import { checkManifests, type CheckResult } from '../check';
import type { Change, Plan } from '../plan';
import { closed } from '../plan/changes';
import { Planner } from '../plan/planner';
import type { Tree } from './files/tree';
import type { Report } from './report';

function filesOf(tree: Tree): Map<string, string> {
  const { broken } = tree;
  return new Map(
    [...tree.files].map(([path, { text = '' }]) => [path, broken.has(path) ? '' : text.replaceAll('\r\n', '\n')]),
  );
}

/** What `crosswave plan` says about going from one tree to the next. */
export function planBetween(before: Tree, after: Tree): Plan {
  const planner = new Planner([], '');
  if (before !== after) planner.add({ base: filesOf(before), head: filesOf(after) });
  const flags = [...planner.flags, ...planner.owners.flag()];
  const changes = closed(planner.changes, new Set());
  return {
    changes,
    flags,
    steps: planner.steps,
    notes: [],
    blocked: changes.some(({ approval }) => approval === 'needed'),
  };
}

/** A new managed resource must adopt what exists: by name, and unable to create. */
function mayDuplicate({ action, fields }: Change): boolean {
  if (action !== 'create' || !fields.some(({ path }) => path.startsWith('spec.providerConfigRef.kind'))) return false;
  const policies = fields.find(({ path }) => path === 'spec.managementPolicies')?.after;
  return (
    JSON.stringify(policies) !== '["Observe"]' ||
    !fields.some(({ path }) => path.includes('crossplane.io/external-name'))
  );
}

function dangerOf(change: Change): string | undefined {
  if (['destroy', 'replace', 'unknown'].includes(change.action)) return `says "${change.action}". ${change.reason}`;
  if (mayDuplicate(change)) return 'shows that it could be made a second time in the cloud.';
  const flag = change.flags.find(({ code }) => code === 'shared-resource' || code === 'refused');
  return flag && `says: ${flag.message}`;
}

/** Reports whatever a step destroys, replaces or makes twice, and what its plan cannot tell. */
export function judgePlan(step: string, plan: Plan, before: Tree, report: Report): void {
  const fix = 'Do not commit this step until that is mended or understood.';
  for (const change of plan.changes) {
    const danger = dangerOf(change);
    if (!danger) continue;
    const { kind, name } = change.composedBy ?? change.object;
    const inFile = before.manifests.filter(({ file }) => file === change.file);
    const manifest = inFile.find(({ object }) => object.kind === kind && object.metadata?.name === name) ?? inFile[0];
    const problem = {
      rule: 'not-proved',
      message: `For ${describeRef(change.object)}, the plan of step ${step} ${danger}`,
      fix,
    } as const;
    if (manifest) report.add(manifest, problem);
    else report.addAt(change.file, undefined, problem);
  }
  for (const { message } of plan.flags.filter(({ code }) => code === 'shared-resource')) {
    report.addAt(undefined, undefined, {
      rule: 'not-proved',
      message: `The plan of step ${step} says: ${message}`,
      fix,
    });
  }
}

/** These say that v2 will not run it. */
const BLOCKS_V2 = /^(?:legacy|package)\//;

/** An error that the input had already, such as a key in a Secret, is shown, but is no failure of the migration. */
export function checkResult(
  input: Tree,
  result: Tree,
  references?: readonly string[],
): { check: CheckResult; isClean: boolean } {
  const checked = (tree: Tree): CheckResult => checkManifests(tree.read, { with: references }, ['.']);
  // Not by kind: a ControllerConfig passes its flaws on to its heir.
  const keyOf = ({ rule, file, object, message }: Finding): string =>
    JSON.stringify([rule, file, object?.name, message]);
  const check = checked(result);
  const errors = check.findings.filter(({ severity }) => severity === 'error');
  if (errors.length === 0 || errors.some(({ rule }) => BLOCKS_V2.test(rule)))
    return { check, isClean: errors.length === 0 };
  const old = new Set((input === result ? check : checked(input)).findings.map(keyOf));
  return { check, isClean: errors.every((error) => old.has(keyOf(error))) };
}
