import { familyOf } from '../../../base/crossplane/packages';
import {
  groupKindOf,
  groupOf,
  identityOf,
  isKubeObject,
  type KubeObject,
  stringAt,
} from '../../../base/manifest/object';
import type { Manifest } from '../../../base/manifest/read';
import { isManaged, isProviderConfig } from '../../check/resources';
import { configRefOf } from '../../check/rules/identity/configs';
import { flowOf } from '../../flow';
import { append } from '../../gitops/collections';
import {
  COMPOSITION,
  compositeTypeOf,
  packageOf,
  CONTROLLER_CONFIG,
  kindsOfXrd,
  PROVIDER,
  recordsAt,
  RUNTIME_CONFIG,
  XRD,
} from '../kinds';

/** The names that a package which serves this group can have, by the conventions of upjet and crossplane-contrib. */
function packagesFor(group: string): string[] {
  const [, service, name] = /^(?:([a-z\d-]+)\.)??([a-z\d-]+)\.(?:m\.)?(?:upbound|crossplane)\.io$/.exec(group) ?? [];
  if (!name) return [];
  if (group.endsWith('.crossplane.io')) return [`provider-${name}`];
  return [`provider-${name}`, `provider-family-${name}`, ...(service ? [`provider-${name}-${service}`] : [])];
}

/** What an object gives to others, as labels that `needsOf` names. */
function offersOf(object: KubeObject): string[] {
  const kind = groupKindOf(object);
  if (kind === PROVIDER) return [packageOf(object).name];
  if (kind === XRD) return Object.values(kindsOfXrd(object)).flatMap((each) => each ?? []);
  if (kind === COMPOSITION) return [`composition of ${groupKindOf(compositeTypeOf(object))}`];
  return [identityOf(object)];
}

/** A provider keeps its configs in a resource's group or in the one above. */
function needsOfResource(resource: KubeObject): string[] {
  const { kind, name, namespace = '' } = configRefOf(resource);
  const group = groupOf(resource);
  return [
    ...packagesFor(group),
    ...[group, group.replace(/^[^.]+\./, '')].map((each) => `${kind}.${each}/${namespace}/${name}`),
  ];
}

function needsOfComposition(composition: KubeObject): string[] {
  const inputs = [composition.spec, ...recordsAt(composition, 'spec', 'pipeline').map(({ input }) => input)];
  const bases = inputs.flatMap((input) => recordsAt(input, 'resources')).map(({ base }) => base);
  const templated = flowOf(composition).resources.flatMap(({ apiVersion }) =>
    apiVersion ? packagesFor(groupOf({ apiVersion })) : [],
  );
  return [...bases.filter(isKubeObject).flatMap((base) => [groupKindOf(base), ...needsOfResource(base)]), ...templated];
}

function needsOf(object: KubeObject, xrKinds: ReadonlyMap<string | undefined, string>): string[] {
  const kind = groupKindOf(object);
  if (kind === COMPOSITION) return [groupKindOf(compositeTypeOf(object)), ...needsOfComposition(object)];
  if (isProviderConfig(object)) return packagesFor(groupOf(object));
  if (isManaged(object, undefined)) return needsOfResource(object);
  const xrKind = xrKinds.get(kind);
  if (xrKind) return [kind, `composition of ${xrKind}`];
  if (!groupOf(object).endsWith('pkg.crossplane.io')) return [];
  const configs = Object.entries({ controllerConfigRef: CONTROLLER_CONFIG, runtimeConfigRef: RUNTIME_CONFIG });
  return [
    familyOf(packageOf(object).name) ?? '',
    ...configs.map(([field, config]) => `${config}//${stringAt(object, 'spec', field, 'name')}`),
  ];
}

/** For each object, those that cannot work without it. */
export function usersIn(manifests: readonly Manifest[]): (manifest: Manifest) => Manifest[] {
  const xrKinds = new Map<string | undefined, string>();
  for (const { object } of manifests.filter((each) => groupKindOf(each.object) === XRD)) {
    const { xr, claim } = kindsOfXrd(object);
    xrKinds.set(xr, xr).set(claim, xr);
  }
  const byNeed = new Map<string, Manifest[]>();
  for (const manifest of manifests) {
    for (const need of new Set(needsOf(manifest.object, xrKinds))) if (need) append(byNeed, need, manifest);
  }
  return (manifest) =>
    offersOf(manifest.object)
      .flatMap((offer) => byNeed.get(offer) ?? [])
      .filter((user) => user !== manifest);
}
