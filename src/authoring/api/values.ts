import { fieldsOf, valueOf } from '../../analysis/samples/fields';
import { SchemaNode } from '../../analysis/schema/node';
import type { Problem } from '../../analysis/schema/problem';
import { applyDefaults, validateValue } from '../../analysis/schema/validate';
import type { Schema } from '../../base/manifest/kind-schema';
import { formatFieldPath, type JsonRecord, recordAt } from '../../base/manifest/object';
import { findAccount, type Pin } from '../accounts/pins';
import type { Cluster } from '../platform/cluster';
import type { Offer } from '../platform/offer';

/** As they would be after a trip through a file: what is undefined is left out. */
function asJson(values: object): JsonRecord {
  return JSON.parse(JSON.stringify(values)) as JsonRecord;
}

/** Legal values, so that a mistake is not reported again by all that reads them. */
function standInFor(schema: Schema): JsonRecord {
  const [root] = fieldsOf(SchemaNode.of(schema), 'invalid');
  return recordAt(root && valueOf(root, new Map()));
}

/** The usual advice on a wrong type is for YAML. */
export function fixInCode({ kind, fix }: Problem): Problem['fix'] {
  return kind === 'type' ? 'Give a value of that type.' : fix;
}

/** An API's values in each account that it provisions into, with their defaults. Mistakes are reported at the offer. */
export function valuesByAccount(
  kind: string,
  schema: Schema,
  cluster: Cluster,
  offer: Offer,
  pins: readonly (Pin | undefined)[],
): Map<Pin | undefined, JsonRecord> {
  for (const name of Object.keys(offer.accountValues ?? {}))
    findAccount(cluster, name, cluster, `accountValues.${name}`);

  const valuesIn = (pin: Pin | undefined): JsonRecord => {
    const name = pin?.further?.name;
    const own = asJson((name !== undefined && offer.accountValues?.[name]) || {});
    const values = { ...asJson(offer.values ?? {}), ...own };
    const problems = validateValue(values, schema).filter((one) => one.kind !== 'not-checked');
    for (const problem of problems) {
      const isOwn = Object.hasOwn(own, String(problem.path[0]));
      offer.report({
        rule: 'offer/invalid-value',
        field: formatFieldPath([...(isOwn ? ['accountValues', name ?? ''] : ['values']), ...problem.path]),
        message: `The values for ${kind} do not fit its \`values\`. ${problem.message}`,
        fix: fixInCode(problem),
      });
    }
    return applyDefaults(problems.length > 0 ? standInFor(schema) : values, schema);
  };
  return new Map(pins.map((pin) => [pin, valuesIn(pin)]));
}
