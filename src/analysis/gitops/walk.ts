import { stringAt } from '../../base/manifest/object';
import type { Manifest } from '../../base/manifest/read';
import type { Folders } from './folders';
import type { Placement, Unit } from './model';
import type { Dialect } from './dialect';
import { isArgoCd } from './argocd/application';
import { APPLICATIONS } from './argocd/dialect';
import { place } from './argocd/placement';
import type { Mount } from './mount';
import { type Checkout, checkoutOf, inferCheckouts, resolveSource } from './sources';

/** A unit whose project and gate are filled in once its whole tree is known. */
export interface OpenUnit extends Unit {
  readonly members: Placement[];
  readonly children: Unit[];
  project?: Manifest;
  gated?: boolean;
}

function readUnit(placement: Placement, checkout: Checkout | undefined, dialect: Dialect, folders: Folders): OpenUnit {
  const { manifest } = placement;
  const { object } = manifest;
  const resolved = dialect.sourcesOf(manifest).map((declared) => resolveSource(declared, checkout, folders));
  const files = new Set(resolved.flatMap(({ source, inline }) => (inline ? [] : source.files)));
  const manifests = [
    ...[...files].flatMap((file) => folders.manifestsIn(file)),
    ...resolved.flatMap(({ inline }) => inline ?? []),
  ];
  const target = dialect.targetOf(object);
  const unit: OpenUnit = {
    name: stringAt(object, 'metadata', 'name') ?? '',
    manifest,
    placement,
    ...target,
    // A unit that is sent to another cluster is run by the controller there.
    destination: target.destination || (placement.unit?.destination ?? ''),
    sources: resolved.map(({ source }) => source),
    members: [],
    children: [],
    inSight:
      resolved.length > 0 &&
      resolved.every(({ inSight }) => inSight) &&
      !manifests.some((member) => isArgoCd(member.object, 'ApplicationSet')),
  };
  const placeMember = dialect.placer(unit);
  for (const member of manifests) unit.members.push(placeMember(member));
  return unit;
}

/** An Application that is not in the input, and whose repository the input is a checkout of. */
export interface Guest {
  readonly application: Manifest;
  readonly project?: Manifest;
  readonly mount: Mount;
}

export function guestUnit({ application, project, mount }: Guest, folders: Folders): Unit {
  const [declared] = APPLICATIONS.sourcesOf(application);
  const unit = readUnit(place(application), checkoutOf(declared?.spec, mount), APPLICATIONS, folders);
  unit.project = project;
  return unit;
}

/** A root and every unit below it, parents first. */
function walkFrom(root: Manifest, checkout: Checkout | undefined, dialect: Dialect, folders: Folders): OpenUnit[] {
  const units = [readUnit(place(root), checkout, dialect, folders)];
  // A unit may sync the folder that holds it, or its parent's.
  const seen = new Set([keyOf(root, '')]);
  for (const unit of units) {
    for (const member of unit.members) {
      if (!dialect.isUnit(member.manifest.object)) continue;
      const key = keyOf(member.manifest, unit.destination);
      if (seen.has(key)) continue;
      seen.add(key);
      const child = readUnit(member, checkout, dialect, folders);
      unit.children.push(child);
      units.push(child);
    }
  }
  return units;
}

function keyOf({ file, object }: Manifest, cluster: string): string {
  return JSON.stringify([cluster, file, object.metadata?.namespace, object.metadata?.name]);
}

/** Follows each unit that no other deploys. Each list starts with its root. */
export function walkUnits(manifests: readonly Manifest[], dialect: Dialect, folders: Folders): OpenUnit[][] {
  const checkouts = inferCheckouts(manifests, dialect, folders);
  const synced = new Set<string | undefined>();
  const syncsItself = new Set<Manifest>();
  for (const [manifest, checkout] of checkouts) {
    const files = dialect.sourcesOf(manifest).flatMap((one) => resolveSource(one, checkout, folders).source.files);
    for (const file of files) synced.add(file);
    if (files.includes(manifest.file ?? '')) syncsItself.add(manifest);
  }
  const rank = (one: Manifest): number => (!synced.has(one.file) ? 0 : syncsItself.has(one) ? 1 : 2);

  const reached = new Set<Manifest>();
  const walks: OpenUnit[][] = [];
  for (const root of manifests.toSorted((a, b) => rank(a) - rank(b))) {
    if (reached.has(root)) continue;
    const units = walkFrom(root, checkouts.get(root), dialect, folders);
    for (const { manifest } of units) reached.add(manifest);
    walks.push(units);
  }
  return walks;
}
