import { readManifestsOrThrow } from '../../base/manifest/read';
import { type Approvals, readApprovals } from './approvals';
import { closed } from './changes';
import { Planner } from './planner';
import type { Change, Plan, PlanOptions } from './types';
import { Batches } from './versions/batches';
import { type GitBase, gitBase } from './versions/git';
import { folderVersion, isFolder, requireHead } from './versions/version';

export type { Action, Change, ClusterFlag, FieldChange, Flag, FlagCode, ManualStep, Plan, PlanOptions } from './types';

function approvalNotes(changes: readonly Change[], allow: readonly string[], { fresh, spent }: Approvals): string[] {
  const idsOf = (some: readonly Change[]): Set<string> => new Set(some.flatMap(({ id, group }) => [id, group]));
  const [all, waiting] = [idsOf(changes), idsOf(changes.filter(({ approval }) => approval === 'needed'))];
  return [
    ...[...allow, ...fresh]
      .filter((id) => !all.has(id))
      .map((id) => `The approval ${id} matches no change in this plan.`),
    ...spent
      .filter((id) => waiting.has(id))
      .map(
        (id) =>
          `The approval ${id} is in the base already, so it was for an earlier change. Give it a new reason to approve this one.`,
      ),
  ];
}

/**
 * Says what going from one version of a folder of manifests to another does to the cloud.
 *
 * @throws InputError if a version, the claims or the approvals cannot be read.
 */
export function plan({ base, head = 'dist', claims = [], allow = [], approvals }: PlanOptions = {}): Plan {
  requireHead(head);
  const before: Partial<GitBase> & Pick<GitBase, 'version'> =
    base !== undefined && isFolder(base) ? { version: folderVersion(base) } : gitBase(base, head);
  const after = folderVersion(head, before.untouched);
  const given = readApprovals(approvals, before.textOf);
  const planner = new Planner(
    readManifestsOrThrow(claims).map(({ object }) => object),
    after.label,
  );
  const batches = new Batches(before.version, after, before.untouched);
  for (const batch of batches.changed()) planner.add(batch);
  for (const batch of batches.naming(planner.owners.contested())) planner.add(batch);
  const flags = [...planner.flags, ...planner.owners.flag()];

  const changes = closed(planner.changes, new Set([...allow, ...given.fresh]));
  return {
    changes,
    flags,
    steps: planner.steps,
    notes: [...(before.note ? [before.note] : []), ...approvalNotes(changes, allow, given)],
    blocked: changes.some(({ approval }) => approval === 'needed'),
  };
}
