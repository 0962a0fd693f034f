import { type FieldPath, formatFieldPath } from '../../../../base/manifest/object';
import { ANY } from '../../../flow';
import { type KindDefinition, xrdScope } from '../../../schema/definition';
import { OBJECT_META } from '../../../schema/metadata';
import { SchemaNode } from '../../../schema/node';

/** `node` is absent where the schema allows anything. `depth` is the number of steps that do exist. */
export type FieldLookup =
  | { readonly exists: true; readonly node?: SchemaNode; readonly isAlwaysSet: boolean }
  | { readonly exists: false; readonly depth: number; readonly parent: SchemaNode };

export function isLegacy({ source }: KindDefinition): boolean {
  return source !== undefined && xrdScope(source) === 'LegacyCluster';
}

/** Follows a path from the root of an XR. */
export function lookUpField({ schema }: KindDefinition, path: FieldPath): FieldLookup {
  let parent = SchemaNode.of(schema);
  let isAlwaysSet = true;
  for (const [depth, step] of path.entries()) {
    const name = String(step);
    const isIndex = step === ANY || /^\d+$/.test(name);
    const node =
      depth === 0 && step === 'metadata' ? OBJECT_META : ((isIndex ? parent.items : undefined) ?? parent.member(name));
    if (!node) {
      const isOpen = step === ANY || parent.keepsUnknown || parent.embedded || (parent.type === 'string' && isIndex);
      return isOpen || parent.type === undefined
        ? { exists: true, isAlwaysSet: false }
        : { exists: false, depth, parent };
    }
    // The items of a list that keeps unknown fields keep them too.
    if (parent.items && parent.keepsUnknown) return { exists: true, isAlwaysSet: false };
    isAlwaysSet &&= node === OBJECT_META || node.default !== undefined || parent.required.includes(name);
    parent = node;
  }
  return { exists: true, node: parent, isAlwaysSet };
}

/** `spec.rules[*].host` */
export function spellField(path: FieldPath): string {
  return formatFieldPath(path).replaceAll('["*"]', '[*]');
}
