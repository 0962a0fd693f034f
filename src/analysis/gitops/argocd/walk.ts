import { stringAt } from '../../../base/manifest/object';
import type { Manifest } from '../../../base/manifest/read';
import type { Folders } from '../folders';
import type { Placement, Unit } from '../model';
import { declaredSources, destinationOf, isArgoCd, syncOptionsOf } from './application';
import { place, placer } from './placement';
import { type Checkout, inferCheckouts, resolveSource } from './sources';

/** An Application whose project and gate are filled in once its whole tree is known. */
export interface OpenUnit extends Unit {
  readonly members: Placement[];
  readonly children: Unit[];
  project?: Manifest;
  gated?: boolean;
}

function readUnit(placement: Placement, checkout: Checkout | undefined, folders: Folders): OpenUnit {
  const { manifest } = placement;
  const { object } = manifest;
  const resolved = declaredSources(object).map((declared) => resolveSource(declared, checkout, folders));
  const files = new Set(resolved.flatMap(({ source }) => source.files));
  const manifests = [...files].flatMap((file) => folders.manifestsIn(file));
  const unit: OpenUnit = {
    name: stringAt(object, 'metadata', 'name') ?? '',
    manifest,
    placement,
    // An Application that is sent to another cluster is run by the Argo CD there.
    destination: destinationOf(object) || (placement.unit?.destination ?? ''),
    namespace: stringAt(object, 'spec', 'destination', 'namespace') || undefined,
    createsNamespace: syncOptionsOf(object).get('CreateNamespace') === 'true',
    sources: resolved.map(({ source }) => source),
    members: [],
    children: [],
    inSight:
      resolved.length > 0 &&
      resolved.every(({ inSight }) => inSight) &&
      !manifests.some((member) => isArgoCd(member.object, 'ApplicationSet')),
  };
  const placeMember = placer(unit);
  for (const member of manifests) unit.members.push(placeMember(member));
  return unit;
}

/** A root and every Application below it, parents first. */
function walkFrom(root: Manifest, checkout: Checkout | undefined, folders: Folders): OpenUnit[] {
  const units = [readUnit(place(root), checkout, folders)];
  // An Application may sync the folder that holds it, or its parent's.
  const seen = new Set([keyOf(root, '')]);
  for (const unit of units) {
    for (const member of unit.members) {
      if (!isArgoCd(member.manifest.object, 'Application')) continue;
      const key = keyOf(member.manifest, unit.destination);
      if (seen.has(key)) continue;
      seen.add(key);
      const child = readUnit(member, checkout, folders);
      unit.children.push(child);
      units.push(child);
    }
  }
  return units;
}

function keyOf({ file, object }: Manifest, cluster: string): string {
  return JSON.stringify([cluster, file, object.metadata?.namespace, object.metadata?.name]);
}

/** Follows each Application that no other deploys. Each list starts with its root. */
export function walkApplications(applications: readonly Manifest[], folders: Folders): OpenUnit[][] {
  const checkouts = inferCheckouts(applications, folders);
  const synced = new Set<string | undefined>();
  const syncsItself = new Set<Manifest>();
  for (const [application, checkout] of checkouts) {
    const files = declaredSources(application.object).flatMap(
      (one) => resolveSource(one, checkout, folders).source.files,
    );
    for (const file of files) synced.add(file);
    if (files.includes(application.file ?? '')) syncsItself.add(application);
  }
  const rank = (one: Manifest): number => (!synced.has(one.file) ? 0 : syncsItself.has(one) ? 1 : 2);

  const reached = new Set<Manifest>();
  const walks: OpenUnit[][] = [];
  for (const root of applications.toSorted((a, b) => rank(a) - rank(b))) {
    if (reached.has(root)) continue;
    const units = walkFrom(root, checkouts.get(root), folders);
    for (const { manifest } of units) reached.add(manifest);
    walks.push(units);
  }
  return walks;
}
