import type { Schema } from '../../base/manifest/kind-schema';
import { valueAt } from '../../base/manifest/object';
import { generateModule, type GroupModule } from '../types/group-module';
import type { ImportedKind } from '../types/imported-kind';
import type { NameHistory } from '../types/type-names';
import type { ImportRecord } from './record';
import { keyOf, type StoredSchemas } from './stored-schemas';

/** A place names fields alone: lists and maps on the way to one are stepped through. */
function fieldOf(schema: Schema | undefined, key: string): Schema | undefined {
  if (!schema || schema.properties) return valueAt(schema?.properties, key) as Schema | undefined;
  const element = schema.items ?? schema.additionalProperties;
  return typeof element === 'object' ? fieldOf(element, key) : undefined;
}

function historyOf(group: string, record: ImportRecord, stored: StoredSchemas): NameHistory {
  const existed = (place: string): boolean => {
    const [owner = '', ...keys] = place.split('/');
    const [kind = '', suffixed] = owner.split('@');
    const key = keyOf({ kind, group });
    const before = record.kinds.get(key);
    const root = before && stored.get(key)?.schemas[suffixed ?? before.version];
    return keys.filter(Boolean).map(decodeURIComponent).reduce(fieldOf, root) !== undefined;
  };
  return { displaced: record.displaced.get(group) ?? [], existed };
}

/** One module for each group, by group. `record` is the last import's, with today's `docs`. */
export function generateModules(
  kinds: readonly ImportedKind[],
  record: ImportRecord,
  stored: StoredSchemas,
  onProgress?: (done: number, total: number) => void,
): Map<string, GroupModule> {
  const groups = new Map<string, ImportedKind[]>();
  for (const kind of kinds) groups.set(kind.group, [...(groups.get(kind.group) ?? []), kind]);
  const modules = new Map<string, GroupModule>();
  let done = 0;
  for (const [group, members] of groups) {
    modules.set(group, generateModule(members, record.docs, historyOf(group, record, stored)));
    onProgress?.((done += members.length), kinds.length);
  }
  return modules;
}
