import { EXTERNAL_NAME, managedFacts } from '../../base/crossplane/managed';
import { groupKindOf, stringAt } from '../../base/manifest/object';
import { addFinding } from '../../synth/construct-findings';
import type { Probe } from '../accounts/derive';
import type { AdoptedKind, Installation, UsedKind } from '../platform/needs';

/** Equal for two that control one adopted resource. Undefined where the name alone does not tell which that is. */
function controlledBy(used: UsedKind, region?: unknown): string | undefined {
  const { adopts, lifecycle, config } = used;
  const { uniqueIn, field } = managedFacts(used).naming ?? {};
  if (adopts === undefined || lifecycle === 'observe' || (uniqueIn === 'parent' && !field)) return undefined;
  return JSON.stringify([groupKindOf(used).replace('.m.', '.'), adopts, uniqueIn === 'world' || [config, region]]);
}

/** A probe observes the controller's own identity. */
function isController({ kind, pin, request }: AdoptedKind, probes: readonly Probe[]): boolean {
  const probe = probes.find((one) => one.pin === pin)?.object;
  if (!probe || groupKindOf(probe) !== groupKindOf(kind)) return false;
  const name = stringAt(probe.metadata.toJson(), 'annotations', EXTERNAL_NAME);
  return name?.toLowerCase() === request.externalName.toLowerCase();
}

/** Whoever writes a claim could use the identity that it adopts. */
export function checkControllers(installations: readonly Installation[], probes: readonly Probe[]): void {
  for (const { request } of installations
    .flatMap(({ adopted }) => adopted)
    .filter((one) => isController(one, probes))) {
    const mistake = {
      rule: 'adoption/controller',
      field: request.resource,
      message: `"${request.externalName}" is the controller's own identity. Whoever writes the claim would get all that the controller may do.`,
      fix: "Adopt the workload's own identity, or let the claim make one.",
    };
    addFinding(request.chart, mistake, request.site);
  }
}

/** Two objects that control one resource undo each other's changes, and either can delete it. */
export function checkRivals(installations: readonly Installation[], managedKinds: readonly UsedKind[]): void {
  const holders = new Map(managedKinds.map((used) => [controlledBy(used), used.usedBy.node.path]));
  const adoptions = installations.flatMap(({ adopted }) => adopted).sort((a, b) => a.request.order - b.request.order);
  for (const { kind, request } of adoptions) {
    const key = controlledBy(kind, request.forProvider.region);
    if (key === undefined) continue;
    const { api, chart, claim, resource, externalName, site } = request;
    const rival = holders.get(key);
    holders.set(key, rival ?? `The ${api.KIND.kind} "${claim}" of ${chart.node.path}`);
    if (rival === undefined) continue;
    const message = `${rival} already controls "${externalName}".`;
    const fix = 'Let one of the two only observe it.';
    addFinding(chart, { rule: 'adoption/twice', field: resource, message, fix }, site);
  }
}
