import { type KubeObject, stringAt, valueAt } from '../../../base/manifest/object';
import { setFirst } from '../files/draft';
import { Revision } from '../files/revision';
import type { Tree } from '../files/tree';
import { COMPOSITION, recordsAt } from '../kinds';

/** On v1 a Composition without a mode is in this one, even if it has a pipeline. */
export function isResourcesMode(composition: KubeObject): boolean {
  const mode = valueAt(composition, 'spec', 'mode');
  return mode === 'Resources' || (mode == null && valueAt(composition, 'spec', 'resources') != null);
}

const kebab = (kind: string): string =>
  kind.replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, '-').toLowerCase();

/**
 * Names each unnamed resource after its kind. v1 still matches these to existing resources by position, and writes the
 * name on each; a pipeline matches by that name alone.
 */
export function nameResources(tree: Tree): Revision {
  const revision = new Revision(tree);
  for (const manifest of tree.all(COMPOSITION)) {
    const names = recordsAt(manifest.object, 'spec', 'resources').map(({ name }) => name);
    if (!isResourcesMode(manifest.object) || names.every(Boolean)) continue;
    const taken = new Set(names);
    for (const resource of recordsAt(revision.edit(manifest, 'gets names for its resources'), 'spec', 'resources')) {
      if (resource.name) continue;
      const stem = kebab(stringAt(resource, 'base', 'kind') ?? 'resource');
      let name = stem;
      for (let number = 2; taken.has(name); number++) name = `${stem}-${number}`;
      taken.add(name);
      setFirst(resource, { name });
    }
  }
  return revision;
}
