import type { IConstruct } from 'constructs';
import { closest } from '../../analysis/schema/suggest';
import type { Schema } from '../../base/manifest/kind-schema';
import { addFinding, type Mistake } from '../../synth/construct-findings';
import type { SourceSite } from '../../synth/source-site';
import type { CommonFacts } from '../clouds/cloud';
import { sortedSet } from '../clouds/lists';
import { hasFields, isText } from '../clouds/read-needs';
import type { Cluster } from '../platform/cluster';
import { checkProp, type Expectation, listOf } from '../resource/props';

/** A value that only some tenants' claims may hold. */
export interface Restriction {
  /** A string, or a list of strings, in the claim's `spec`: `access`, or `storage.class`. */
  readonly field: string;
  readonly value: string;
  /** By name. An empty list allows nobody. */
  readonly tenants: readonly string[];
}

/** A function is called for each cluster that offers the API. */
export type Restrictions = readonly Restriction[] | ((cluster: CommonFacts) => readonly Restriction[]);

/** A restriction on one cluster, whose `tenants` are those that the cluster has. */
export interface Limit extends Restriction {
  readonly isList: boolean;
}

const RESTRICTION: Expectation<Restriction> = {
  accepts: hasFields({
    field: isText(/\S/),
    value: isText(/^/),
    tenants: (value) => Array.isArray(value) && value.every(isText(/^/)),
  }),
  description: 'a `field`, a `value` and a list of the names of `tenants`',
  example: { field: 'size', value: 'large', tenants: [] },
};

function fieldMistake({ field, value }: Restriction, leaf: Schema | undefined): Mistake | undefined {
  if (leaf?.type !== 'string') {
    return {
      rule: 'props/invalid',
      message: `The API has no string, or list of strings, at spec.${field}.`,
      fix: 'Name such a field, without `spec.` before it.',
    };
  }
  if (!leaf.enum || leaf.enum.includes(value)) return undefined;
  const message = `spec.${field} can never be "${value}", so this would restrict nothing.`;
  return { rule: 'props/invalid', message, fix: `Use one of: ${leaf.enum.join(', ')}.` };
}

function tenantMistakes({ field, value, tenants }: Restriction, { platform }: Cluster): Mistake[] {
  const clusters = [...platform.clusters.values()];
  return tenants
    .filter((name) => !clusters.some((cluster) => cluster.tenants.has(name)))
    .map((name) => {
      const meant = closest(name, sortedSet(clusters.flatMap((cluster) => [...cluster.tenants.keys()])));
      return {
        rule: 'tenant/unknown',
        message: `The ${field} "${value}" is for the tenant "${name}", which no cluster has. Whoever got that name later would get it.`,
        fix: meant ? `Did you mean "${meant}"?` : 'Remove the name, or add the tenant.',
      };
    });
}

/** What holds on one cluster. Mistakes are recorded on `api`. */
export function limitsOn(
  cluster: Cluster,
  api: IConstruct,
  schema: Schema,
  { given, site }: { readonly given: Restrictions; readonly site: SourceSite },
): Limit[] {
  const list = typeof given === 'function' ? given({ name: cluster.name, environment: cluster.environment }) : given;
  if (checkProp(api, 'restrictions', list, listOf(RESTRICTION)) !== list) return [];
  return list.map((restriction) => {
    const path = ['spec', ...restriction.field.split('.')];
    const field = path.reduce<Schema | undefined>((parent, name) => parent?.properties?.[name], schema);
    const mistakes = [fieldMistake(restriction, field?.items ?? field) ?? [], tenantMistakes(restriction, cluster)];
    for (const mistake of mistakes.flat()) addFinding(api, mistake, site);
    const tenants = sortedSet(restriction.tenants.filter((name) => cluster.tenants.has(name)));
    return { ...restriction, tenants, isList: field?.type === 'array' };
  });
}
