import type { SchemaRegistry } from '../analysis/schema/registry';
import { validateObject } from '../analysis/schema/validate';
import type { Finding } from '../base/manifest/finding';
import { formatFieldPath, identityOf, refOf } from '../base/manifest/object';
import { placeOf } from './construct-findings';
import type { PlacedObject } from './output';

/** Finds what the API server would refuse in one cluster's objects. */
export function checkOutput(objects: readonly PlacedObject[], schemas: SchemaRegistry): Finding[] {
  const registry = schemas.with(objects.map(({ object }) => object));
  const seen = new Map<string, PlacedObject>();
  const findings: Finding[] = [];
  for (const placed of objects) {
    const { object, construct } = placed;
    const report = (finding: Omit<Finding, 'severity'>): void =>
      void findings.push({ severity: 'error', ...placeOf(construct), object: refOf(object), ...finding });

    const first = seen.get(identityOf(object));
    if (first) {
      report({
        rule: 'schema/duplicate-object',
        message: `${first.construct.node.path} makes the same object.`,
        fix: 'Give one of them another id or name.',
      });
    }
    seen.set(identityOf(object), first ?? placed);

    const definition = registry.find(object);
    for (const { kind, path, message, fix } of definition ? validateObject(object, definition) : []) {
      if (kind !== 'not-checked') report({ rule: `schema/${kind}`, field: formatFieldPath(path), message, fix });
    }
  }
  return findings;
}
