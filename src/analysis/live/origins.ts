import { type KubeObject, refOf } from '../../base/manifest/object';
import { objectsOf, trackerOf } from './units';
import type { LiveCluster } from './cluster';
import type { Declared } from './declared';
import { keyOf, ownerOf } from './state';

/**
 * Why an object is on the cluster. `declared`: Git has it. `composed`: another object controls it. `leftover`: one of
 * our units applied it, and it has left Git. `undeclared`: somebody else made it.
 */
export type Origin = 'declared' | 'composed' | 'leftover' | 'undeclared';

/** Judges by `dist/`, and by the live units' word for what is not in there, such as a team's own repository. */
export function originsOf(
  cluster: LiveCluster,
  rootName: string,
  live: readonly KubeObject[],
  declared: Declared | undefined,
): (object: KubeObject) => Origin {
  const units = declared ? [declared.root, ...declared.charts] : [];
  const inDist = new Set(
    units.flatMap(({ members }) =>
      members.map(({ manifest, namespace }) => keyOf(cluster.locate(refOf(manifest.object), namespace))),
    ),
  );
  const outOfSight = new Set(units.filter(({ inSight }) => !inSight).map(({ name }) => name));
  const trusted = live.filter(({ metadata }) => !declared || outOfSight.has(metadata?.name ?? ''));
  const inGit = new Set(
    trusted
      .flatMap(objectsOf)
      .filter(({ leftover }) => !leftover)
      .map(({ ref }) => keyOf(cluster.locate(ref))),
  );
  const names = new Set([...units.map(({ name }) => name), ...live.map(({ metadata }) => metadata?.name)]);
  return (object) => {
    const key = keyOf(refOf(object));
    if (inDist.has(key) || inGit.has(key)) return 'declared';
    if (ownerOf(object)) return 'composed';
    const tracker = trackerOf(object) ?? '';
    return names.has(tracker) || `${tracker}.`.startsWith(`${rootName}.`) ? 'leftover' : 'undeclared';
  };
}
