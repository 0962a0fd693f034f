import type { JsonRecord } from '../../base/manifest/object';
import { configsByNamespace, goesByNamespace, isUsable, type Pin } from '../accounts/pins';
import { sortedSet } from '../clouds/lists';
import { compile, type CompiledTemplate, type Program } from '../compose/compile';
import { bare, goLiteral, goValue } from '../compose/go-syntax';
import type { Composed } from '../compose/model';
import { ADOPTIONS_FACT, CONFIG_FACT, withAdoptions, withConfigByNamespace } from '../compose/specialize';
import type { Cluster } from '../platform/cluster';
import type { Offer } from '../platform/offer';
import { type Adopted, adoptionTable, pinOf, settingsOf } from './adoption';

/** All that one cluster's copy of a template depends on. */
export interface Binding {
  readonly cluster: Cluster;
  readonly offer: Offer;
  /** The cluster's accounts in the API's cloud. */
  readonly pins: readonly Pin[];
  /** For each account that claims can be in. A cluster with no cloud has the key undefined. */
  readonly values: ReadonlyMap<Pin | undefined, JsonRecord>;
  readonly adopted: readonly Adopted[];
}

function specialized(program: Program, { pins, adopted }: Binding): Program {
  const adoptable = new Map<Composed, string[]>();
  for (const one of adopted) {
    adoptable.set(one.composed, sortedSet([...(adoptable.get(one.composed) ?? []), ...Object.keys(settingsOf(one))]));
  }
  const adopting = adoptable.size > 0 ? withAdoptions(program, adoptable) : program;
  return goesByNamespace(pins) ? withConfigByNamespace(adopting) : adopting;
}

function factsIn(pin: Pin | undefined, { cluster, pins, values, adopted }: Binding): JsonRecord {
  return {
    ...cluster.factsIn(pin?.account),
    values: values.get(pin),
    [CONFIG_FACT]: pin?.config,
    [ADOPTIONS_FACT]: adoptionTable(adopted.filter((one) => pinOf(one, pins) === pin)),
  };
}

/** The names have an underscore, which no variable of the compiler's has. */
function byNamespace(template: CompiledTemplate, accounts: ReadonlyMap<Pin, JsonRecord>, cloud = ''): string {
  const read = (facts: JsonRecord): JsonRecord => Object.fromEntries(template.facts.map((name) => [name, facts[name]]));
  const table = Object.fromEntries([...accounts].map(([{ config }, facts]) => [config, read(facts)]));
  const refusal = goLiteral(`the namespace %q has no account on ${cloud}`);
  const actions = [
    `$all_accounts := ${bare(goValue(table))}`,
    `$config_of := ${bare(goValue(configsByNamespace([...accounts.keys()])))}`,
    '$claim_namespace := .observed.composite.resource.metadata.namespace',
    `if not (hasKey $config_of $claim_namespace) }}{{ fail (printf ${refusal} $claim_namespace) }}{{ end`,
    '$cluster := index $all_accounts (index $config_of $claim_namespace)',
  ];
  return actions.map((action) => `{{- ${action} }}\n`).join('') + template.body;
}

function reportMissing(kind: string, fact: string, pin: Pin | undefined, { offer }: Binding): void {
  offer.report(
    pin?.further
      ? {
          rule: 'cluster/no-account',
          message: `${kind} reads the cluster's ${fact}, and a cluster that reaches "${pin.further.name}" from another cloud has none.`,
          fix: `Offer it only on clusters that run on ${pin.account.cloud.name}.`,
        }
      : {
          rule: 'cluster/no-account',
          message: `${kind} reads the cluster's ${fact}, and a cluster with no cloud has none.`,
          fix: 'Offer it only on clusters that run on a cloud.',
        },
  );
}

/** The template's text on one cluster. Undefined after a mistake. */
export function bindTemplate(program: Program, compiled: CompiledTemplate, binding: Binding): string | undefined {
  const { pins, values } = binding;
  const own = specialized(program, binding);
  const template = own === program ? compiled : compile(own);
  const facts = new Map([...values.keys()].map((pin) => [pin, factsIn(pin, binding)]));
  for (const [pin, known] of facts) {
    const missing = template.facts.find((name) => known[name] === undefined);
    if (missing !== undefined) return void reportMissing(program.api.kind, missing, pin, binding);
  }
  if (!goesByNamespace(pins)) return template.bind([...facts.values()][0] ?? {});
  const usable = [...facts].filter((entry): entry is [Pin, JsonRecord] => entry[0] !== undefined && isUsable(entry[0]));
  return byNamespace(template, new Map(usable), pins[0]?.account.cloud.name);
}
