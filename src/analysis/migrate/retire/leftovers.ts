import { major, valid } from 'semver';
import { familyOf } from '../../../base/crossplane/packages';
import { allows } from '../../../base/crossplane/policies';
import { groupKindOf, groupOf, type KubeObject, stringAt, valueAt } from '../../../base/manifest/object';
import { isNamespacedGroup } from '../../../base/crossplane/managed';
import { isManaged } from '../../check/resources';
import { xrdScope } from '../../schema/definition';
import {
  COMPOSITION,
  compositeTypeOf,
  CONTROLLER_CONFIG,
  controllerOf,
  kindsOfXrd,
  packageOf,
  PROVIDER,
  XRD,
} from '../kinds';
import { isResourcesMode } from '../v2/names';

/** In the order of removal: each needs those after it in order to go cleanly. */
export const TIERS = {
  claims:
    'Delete the claims and XRs, and wait until their managed resources are gone. That deletes each cloud resource that is not orphaned.',
  resources:
    'Delete the other managed resources, and wait until they are gone. They need their provider and its key for that.',
  configurations: 'Delete the Configuration packages, which would install their XRDs and providers again.',
  apis: 'Delete the Compositions and XRDs. Deleting an XRD deletes every XR of its kind, listed here or not.',
  configs: 'Delete the provider configs.',
  providers:
    'Delete the providers. Deleting one deletes its CRDs, and so every object of its kinds, listed here or not.',
  families: 'Delete the provider families.',
  settings: 'Delete the settings that v2 has dropped.',
} as const;

export type Tier = keyof typeof TIERS;

export interface Age {
  readonly tier: Tier;
  readonly why: string;
  /** Whether it goes with the object that made it. */
  readonly isOwned?: boolean;
}

function ageOfProvider(provider: KubeObject): Age | undefined {
  const { name, registry, tag } = packageOf(provider);
  const reasons = [
    /^provider-(?:jet-)?(?:aws|azure|gcp)$/.test(name) && 'is a monolithic provider',
    familyOf(name) && valid(tag) && major(tag ?? '') < 2 && `is at ${tag}, which has no namespaced kinds`,
    !registry && 'names no registry',
    valueAt(provider, 'spec', 'controllerConfigRef') != null && 'uses a ControllerConfig',
  ].filter(Boolean);
  if (reasons.length === 0) return undefined;
  return { tier: familyOf(name) === name ? 'families' : 'providers', why: `It ${reasons.join(', and ')}.` };
}

function ageOfResource(resource: KubeObject): Age {
  const effect = allows(resource, 'Delete')
    ? 'Deleting it deletes its cloud resource.'
    : 'Its cloud resource outlives it.';
  return {
    tier: 'resources',
    why: `It is a cluster-scoped managed resource. ${effect}`,
    isOwned: !!controllerOf(resource),
  };
}

/** Tells the objects of the v1 era from the others. */
export function ageFinder(objects: readonly KubeObject[]): (object: KubeObject) => Age | undefined {
  const isLegacyXrd = (object: KubeObject): boolean =>
    groupKindOf(object) === XRD && xrdScope(object) === 'LegacyCluster';
  const legacyKinds = new Set(objects.filter(isLegacyXrd).flatMap((xrd) => Object.values(kindsOfXrd(xrd))));
  return (object) => {
    const kind = groupKindOf(object);
    const isClusterWide = !isNamespacedGroup(groupOf(object)) && !object.metadata?.namespace;
    if (kind === PROVIDER) return ageOfProvider(object);
    if (kind === CONTROLLER_CONFIG) return { tier: 'settings', why: 'v2 has no ControllerConfig.' };
    if (object.kind === 'StoreConfig') return { tier: 'settings', why: 'v2 has no external secret stores.' };
    if (kind === 'Configuration.pkg.crossplane.io' && !packageOf(object).registry)
      return { tier: 'configurations', why: 'It names no registry.' };
    if (isLegacyXrd(object)) return { tier: 'apis', why: 'It defines a legacy XR.' };
    if (kind === COMPOSITION && isResourcesMode(object)) return { tier: 'apis', why: 'It is in mode Resources.' };
    if (kind === COMPOSITION && legacyKinds.has(groupKindOf(compositeTypeOf(object))))
      return { tier: 'apis', why: 'It composes a legacy XR.' };
    if (legacyKinds.has(kind)) {
      const isOwned = !!(controllerOf(object) ?? stringAt(object, 'spec', 'claimRef', 'name'));
      return { tier: 'claims', why: 'It is a claim or an XR of a legacy XRD.', isOwned };
    }
    if (object.kind === 'ProviderConfig' && isClusterWide)
      return { tier: 'configs', why: 'Only cluster-scoped managed resources can use it.' };
    return isClusterWide && isManaged(object, undefined) ? ageOfResource(object) : undefined;
  };
}
