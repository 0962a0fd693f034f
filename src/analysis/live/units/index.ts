// The Applications or Components that install a cluster, as they stand on it.
import { TENANT } from '../../../base/crossplane/organisation';
import { OPTIONAL } from '../../../base/manifest/argocd';
import { isComponent } from '../../../base/manifest/component-operator';
import { type KubeObject, refOf } from '../../../base/manifest/object';
import { ApiError } from '../client';
import type { LiveCluster } from '../cluster';
import { keyOf } from '../state';
import { APPLICATIONS } from './applications';
import { COMPONENTS } from './components';
import type { TrackedObject, UnitKind } from './types';

const MANAGED_BY = 'app.kubernetes.io/managed-by';
const SELECTORS = [`${MANAGED_BY}=crosswave`, `${TENANT},${MANAGED_BY}!=crosswave`, OPTIONAL];

export function kindOf(unit: KubeObject): UnitKind {
  return isComponent(unit) ? COMPONENTS : APPLICATIONS;
}

export function objectsOf(unit: KubeObject): TrackedObject[] {
  return kindOf(unit).objectsOf(unit);
}

export function isHealing(unit: KubeObject): boolean {
  return kindOf(unit).isHealing(unit);
}

export function clusterOfRoot(unit: KubeObject): string | undefined {
  return isGated(unit) ? kindOf(unit).clusterOf(unit) : undefined;
}

export function trackerOf(object: KubeObject): string | undefined {
  return APPLICATIONS.trackerOf(object) ?? COMPONENTS.trackerOf(object);
}

/** Monitoring, a team's own repository and a retiring tenant are not, so that they cannot hold up the platform. */
export function isGated(unit: KubeObject): boolean {
  return unit.metadata?.labels?.[MANAGED_BY] === 'crosswave';
}

/** Such as `providers` or `tenant.canary`. */
export function chartName(name: string, rootName: string): string {
  return name.startsWith(`${rootName}.`) ? name.slice(rootName.length + 1) : name;
}

/** A long name is shortened, and then only the root's own list tells. */
export function childrenOf(rootName: string, units: readonly KubeObject[]): KubeObject[] {
  const root = units.find(({ metadata }) => metadata?.name === rootName);
  const listed = new Set(root && objectsOf(root).map(({ ref }) => keyOf(ref)));
  return units.filter(
    (unit) =>
      unit.metadata?.name?.startsWith(`${rootName}.`) || trackerOf(unit) === rootName || listed.has(keyOf(refOf(unit))),
  );
}

/** Undefined if the user may not list them. */
export async function ourUnits(cluster: LiveCluster): Promise<KubeObject[] | undefined> {
  const trim = (unit: KubeObject): KubeObject => ({
    ...unit,
    metadata: { ...unit.metadata, managedFields: undefined },
  });
  try {
    const lists = [APPLICATIONS, COMPONENTS].flatMap(({ type }) =>
      SELECTORS.map((labelSelector) => cluster.list(type, { query: { labelSelector }, trim })),
    );
    return (await Promise.all(lists)).flat();
  } catch (error) {
    if (error instanceof ApiError && error.status === 403) return undefined;
    throw error;
  }
}
