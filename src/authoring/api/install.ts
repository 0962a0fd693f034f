import type { ApiObject } from 'cdk8s';
import { CompositeResourceDefinition } from '../../../imports/apiextensions.crossplane.io';
import { ADOPTIONS, CONFIGS, IMPLEMENTATION, RETIRING } from '../../base/crossplane/organisation';
import type { KubeObject } from '../../base/manifest/object';
import { inheritPlace } from '../../synth/construct-findings';
import { configsByNamespace, goesByNamespace, type Pin, pinsOn } from '../accounts/pins';
import { NEVER_DELETE } from '../delivery/delivery';
import type { Cluster } from '../platform/cluster';
import { type Installation, type Offerable, usedKindOf } from '../platform/needs';
import type { Offer } from '../platform/offer';
import { type Adopted, pinOf, resolveAdoptions, settingsOf } from './adoption';
import type { Binding } from './binding';
import type { ApiDefinition } from './definition';
import { addAsGiven, addComposition, apiName, functionsCalledBy } from './implementation';
import type { Choice } from './implementations';
import { valuesByAccount } from './values';

/** Deleting an XRD deletes every claim of its kind. */
function addXrd({ type, xrd }: ApiDefinition, { compositions: chart }: Cluster, all: readonly KubeObject[]): ApiObject {
  if ('existing' in xrd) return addAsGiven(chart, CompositeResourceDefinition.KIND, xrd.existing, NEVER_DELETE);
  const name = all.length === 1 ? all[0]?.metadata?.name : undefined;
  return new CompositeResourceDefinition(chart, apiName(type), {
    metadata: { annotations: NEVER_DELETE },
    spec: { ...xrd.spec, enforcedCompositionRef: name === undefined ? undefined : { name } },
  });
}

/** The accounts that the API's claims can be in. A cluster-scoped claim has no namespace to go by. */
function accountsFor({ KIND }: Offerable, offer: Offer, inCloud: readonly Pin[]): readonly Pin[] {
  if (KIND.scope === 'Namespaced') return inCloud;
  const own = inCloud.filter(({ further }) => !further);
  if (own.length === 0 && inCloud.length > 0) {
    offer.report({
      rule: 'cluster/no-account',
      message: `${KIND.kind} is cluster-scoped, so its claims use the cluster's own account, which is in another cloud.`,
      fix: "Make the API namespaced, or put the resources in the account's `resources`.",
    });
  }
  return own;
}

/** Synth cannot change a written pipeline, and admission refuses what it composes with the wrong config. */
function warnOfFixedConfig({ KIND }: Offerable, { offer, pins }: Binding, compositions: readonly KubeObject[]): void {
  const text = JSON.stringify(compositions);
  for (const { config, tenants } of pins.filter((pin) => pin.further && !text.includes(pin.config))) {
    if (tenants.length === 0) continue;
    offer.report({
      rule: 'account/written-pipeline',
      severity: 'warning',
      message: `The pipeline of ${KIND.kind} never names the config "${config}", so admission refuses what it composes for ${tenants.join(', ')}.`,
      fix: "Have it pick the config by the claim's namespace, or implement the API with `compose`.",
    });
  }
}

/** What a reader of the manifests would otherwise have to find in the template. */
function marksOf({ name, implementation }: Choice, { pins, adopted }: Binding): Record<string, string> {
  const adoptions = adopted.map(({ namespace, claim, resource, externalName, lifecycle }) => ({
    ...(namespace && { namespace }),
    ...{ claim, resource, externalName, lifecycle },
  }));
  return {
    ...(name !== undefined && { [IMPLEMENTATION]: name }),
    ...(implementation.program && goesByNamespace(pins) && { [CONFIGS]: JSON.stringify(configsByNamespace(pins)) }),
    ...(adoptions.length > 0 && { [ADOPTIONS]: JSON.stringify(adoptions) }),
  };
}

function adoptedKinds(api: Offerable, { cluster, pins, adopted }: Binding): Installation['adopted'] {
  const kindOf = ({ object }: Adopted['composed']): Installation['composes'][number] =>
    usedKindOf(object, cluster.platform.schemas, api);
  return adopted.map((one) => ({
    pin: pinOf(one, pins),
    kind: {
      ...kindOf(one.composed),
      lifecycle: one.lifecycle,
      config: pinOf(one, pins)?.config,
      adopts: one.externalName,
    },
    request: one,
    forProvider: settingsOf(one),
    dependants: one.lifecycle === 'observe' ? [] : one.dependants.map(kindOf),
  }));
}

/** Adds an API's XRD and Compositions to a cluster. `choice` is absent after a mistake. */
export function installApi(
  api: Offerable,
  definition: ApiDefinition,
  choice: Choice | undefined,
  { cluster, offer, pins: all }: Pick<Binding, 'cluster' | 'offer' | 'pins'>,
): Omit<Installation, 'needs' | 'limits'> {
  const implementation = choice?.implementation;
  const pins = accountsFor(api, offer, pinsOn(all, choice?.cloud));
  const inUse = goesByNamespace(pins) ? pins.filter(({ tenants }) => tenants.length > 0) : [pins[0]];
  const values = valuesByAccount(api.KIND.kind, definition.values, cluster, offer, inUse);
  const requests = implementation?.isSound ? cluster.requests.adoptions.filter((one) => one.api === api) : [];
  const binding = {
    cluster,
    offer,
    pins,
    values,
    adopted: resolveAdoptions(requests, implementation?.program, cluster.schemas),
  };

  const compositions = implementation?.compositionsFor(binding) ?? [];
  const composes = implementation?.composes ?? [];
  if (implementation?.isSound && !implementation.program && composes.some(({ isManaged }) => isManaged))
    warnOfFixedConfig(api, binding, compositions);

  const xrd = addXrd(definition, cluster, compositions);
  if (offer.retiring) xrd.metadata.addLabel(RETIRING, 'true');
  const marks = choice && marksOf(choice, binding);
  const objects = [xrd, ...compositions.map((one) => addComposition(cluster.compositions, one, marks))];
  for (const object of objects) inheritPlace(object, api);
  return {
    api,
    xrd,
    composes,
    functions: compositions.flatMap(functionsCalledBy),
    retiring: offer.retiring ?? false,
    pins,
    values,
    adopted: adoptedKinds(api, binding),
  };
}
