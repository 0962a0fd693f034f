import { identityOf, stringAt } from '../../../../base/manifest/object';

import type { Placement } from '../../../gitops';
import type { ClusterRule, Rule } from '../../rule';
import { mention, repeats } from '../../together';
import { functionInput } from './function-input';
import { unknownKind, versionNotServed } from './kinds';
import { reusedName } from './reused-names';
import { VALIDATION_RULES } from './validation';

const duplicateObject: ClusterRule = {
  id: 'schema/duplicate-object',
  severity: 'error',
  why: 'Of two manifests for one object, only the last is applied, and what the other says is lost.',
  fix: 'Rename one of them, or merge the two.',
  *check(cluster) {
    // Two Applications that hold one object are another rule's.
    const keyOf = ({ manifest: { object }, unit, namespace }: Placement): string | undefined => {
      const name = stringAt(object, 'metadata', 'name');
      if (!name) return undefined;
      const isClusterScoped = cluster.schemas.summary(object)?.scope === 'Cluster';
      const metadata = { name, namespace: isClusterScoped ? undefined : namespace };
      return `${unit?.name}\n${identityOf({ apiVersion: object.apiVersion, kind: object.kind, metadata })}`;
    };

    for (const [{ manifest: object, unit }, { manifest: first }] of repeats(cluster.deployment.placements, keyOf)) {
      if (object === first || (!unit && object.file !== first.file && !cluster.complete)) continue;
      const message = `The same object is already defined: ${mention(first)}.`;
      yield { object, field: ['metadata', 'name'], message };
    }
  },
};

export const SCHEMA_RULES: readonly Rule[] = [
  ...VALIDATION_RULES,
  versionNotServed,
  unknownKind,
  duplicateObject,
  reusedName,
  functionInput,
];
