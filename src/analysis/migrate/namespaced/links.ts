import { isRecord, type JsonRecord, type KubeObject, recordAt } from '../../../base/manifest/object';

/** A field by which a managed resource finds another. */
export const IS_LINK = /(?<!Secret)Refs?$|Selector$/;

export interface Link {
  readonly field: string;
  /** The reference or the selector. */
  readonly target: JsonRecord;
}

function linksIn(value: unknown, field: string): Link[] {
  if (Array.isArray(value)) return value.flatMap((item) => linksIn(item, field));
  if (!isRecord(value)) return [];
  if (IS_LINK.test(field)) return [{ field, target: value }];
  return Object.entries(value).flatMap(([name, member]) => linksIn(member, name));
}

export const linksOf = (resource: KubeObject): Link[] => linksIn(recordAt(resource, 'spec', 'forProvider'), '');
