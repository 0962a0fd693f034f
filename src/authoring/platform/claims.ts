import type { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { groupKindOf } from '../../base/manifest/object';
import { addFinding, type Mistake } from '../../synth/construct-findings';
import { goesByNamespace, isUsable } from '../accounts/pins';
import type { Cluster } from './cluster';
import type { Installation } from './needs';
import { Tenant } from './tenant';

function mistakeIn(cluster: Cluster, kind: string, chart?: IConstruct, installed?: Installation): Mistake | undefined {
  if (!installed) {
    return {
      rule: 'claim/not-offered',
      message: `The cluster "${cluster.name}" does not offer ${kind}, so nothing would ever act on this claim.`,
      fix: 'Call `cluster.offer(api)`, or move the claim to a cluster that offers it.',
    };
  }
  const { pins } = installed;
  if (!(chart instanceof Tenant) || !goesByNamespace(pins)) return undefined;
  const pin = pins.find(({ tenants }) => tenants.includes(chart.name));
  if (pin && isUsable(pin)) return undefined;
  const pending = pin?.further;
  const names = pins.flatMap(({ further }) => further?.name ?? []).join(', ');
  return {
    rule: 'claim/no-account',
    message: pending
      ? `The tenant's account "${pending.name}" is still pending, so no ${kind} can be provisioned in it.`
      : `${kind} is provisioned on ${pins[0]?.account.cloud.name}, where the tenant "${chart.name}" has no account.`,
    fix: pending ? 'Finish setting up the account first.' : `Add one of these to the tenant's \`account\`: ${names}.`,
  };
}

/** A claim that is composed needs its API on the cluster, like any other. */
function checkComposed(cluster: Cluster, { api, composes }: Installation, offered: ReadonlyMap<string, unknown>): void {
  for (const kind of new Set(composes.map(groupKindOf))) {
    if (offered.has(kind) || !cluster.platform.definesKind(kind)) continue;
    addFinding(cluster, {
      rule: 'claim/not-offered',
      message: `${api.KIND.kind} composes a claim of ${kind}, which the cluster "${cluster.name}" does not offer.`,
      fix: 'Offer that API here too.',
    });
  }
}

/**
 * Reports each claim, and each adoption for a claim, that nothing would ever act on. A claim is made by its API's
 * `claim`, or by a class that was imported from the XRD.
 */
export function checkClaims(
  cluster: Cluster,
  installations: readonly Installation[],
  stated: readonly ApiObject[],
): void {
  const { requests, platform } = cluster;
  const installed = new Map(installations.map((installation) => [installation.api, installation]));
  const byKind = new Map(installations.map((installation) => [groupKindOf(installation.api.KIND), installation]));
  for (const installation of installations) checkComposed(cluster, installation, byKind);
  const apiOf = new Map(requests.claims.map(({ claim, api }) => [claim, api]));
  for (const claim of new Set([...apiOf.keys(), ...stated.filter((one) => platform.definesKind(groupKindOf(one)))])) {
    const api = apiOf.get(claim);
    const mistake = mistakeIn(
      cluster,
      claim.kind,
      claim.chart,
      api ? installed.get(api) : byKind.get(groupKindOf(claim)),
    );
    if (mistake) addFinding(claim, mistake);
  }
  for (const { api, chart, site } of requests.adoptions) {
    const mistake = mistakeIn(cluster, api.KIND.kind, chart, installed.get(api));
    if (mistake) addFinding(chart, mistake, site);
  }
}
