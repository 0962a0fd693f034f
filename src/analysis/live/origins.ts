import { type KubeObject, refOf } from '../../base/manifest/object';
import { objectsOf, trackerOf } from './applications';
import type { LiveCluster } from './cluster';
import type { Declared } from './declared';
import { keyOf, ownerOf } from './state';

/**
 * Why an object is on the cluster. `declared`: Git has it. `composed`: another object controls it. `leftover`: one of
 * our Applications applied it, and it has left Git. `undeclared`: somebody else made it.
 */
export type Origin = 'declared' | 'composed' | 'leftover' | 'undeclared';

/** Judges by `dist/`, and by Argo CD's word for what is not in there, such as a team's own repository. */
export function originsOf(
  cluster: LiveCluster,
  rootName: string,
  applications: readonly KubeObject[],
  declared: Declared | undefined,
): (object: KubeObject) => Origin {
  const units = declared ? [declared.root, ...declared.root.children] : [];
  const inDist = new Set(
    units.flatMap(({ members }) =>
      members.map(({ manifest, namespace }) => keyOf(cluster.locate(refOf(manifest.object), namespace))),
    ),
  );
  const outOfSight = new Set(units.filter(({ inSight }) => !inSight).map(({ name }) => name));
  const trusted = applications.filter(({ metadata }) => !declared || outOfSight.has(metadata?.name ?? ''));
  const inGit = new Set(
    trusted
      .flatMap(objectsOf)
      .filter(({ leftover }) => !leftover)
      .map(({ ref }) => keyOf(cluster.locate(ref))),
  );
  return (object) => {
    const key = keyOf(refOf(object));
    if (inDist.has(key) || inGit.has(key)) return 'declared';
    if (ownerOf(object)) return 'composed';
    return `${trackerOf(object)}.`.startsWith(`${rootName}.`) ? 'leftover' : 'undeclared';
  };
}
