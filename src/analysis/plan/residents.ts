import {
  groupKindOf,
  groupOf,
  identityOf,
  type KubeObject,
  listAt,
  recordAt,
  valueAt,
} from '../../base/manifest/object';
import { isProviderConfig } from '../check/resources';
import { COMPOSITION } from '../check/view';
import { kindsDefinedBy } from '../schema/definition';
import { isPlatformObject } from './composer';
import type { Fates } from './fates';
import { canonical } from './fields';
import { hasUnits, type Site } from './sites';
import { objectOf, type Subject } from './subject';

/** What Git and Argo CD make of each object of a site, before anything is composed. */
export function residentsOf(site: Site, fates: Fates): Subject[] {
  const subjects: Subject[] = [];
  for (const entries of site.entries.before.values()) {
    const all = entries.map((entry) => ({ entry, fate: fates.of(entry, site) }));
    const decisive = all.find(({ fate }) => fate.is === 'deleted') ?? all.findLast(({ fate }) => fate.is === 'kept');
    const { entry, fate } = decisive ?? all.at(-1) ?? {};
    if (!entry || !fate) continue;
    const common = { before: entry.object, file: entry.placement.manifest.file, flags: [] };
    if (fate.is === 'kept') subjects.push({ ...common, after: fate.as.object, file: fate.as.placement.manifest.file });
    else if (fate.is === 'deleted') subjects.push({ ...common, cause: fate.cause });
    else subjects.push({ ...common, after: entry.object, cause: fate.cause, isLeftover: true });
  }
  for (const [identity, entries] of site.entries.after) {
    const entry = entries.at(-1);
    if (!entry || site.entries.before.has(identity)) continue;
    subjects.push({ after: entry.object, file: entry.placement.manifest.file, flags: [] });
  }
  return subjects;
}

/** The kinds that an XRD or a CRD defines, as `groupKindOf` spells them. */
export function kindsOf(object: KubeObject): string[] {
  return kindsDefinedBy(object).map(({ kind, group }) => `${kind}.${group}`);
}

/** The kind of XR that a Composition is for. */
export function composedKindOf(composition: KubeObject): string {
  const { apiVersion, kind } = recordAt(composition, 'spec', 'compositeTypeRef');
  return `${String(kind)}.${groupOf({ apiVersion: String(apiVersion) })}`;
}

/** What one site may take from another: the platform, and from files that belong to no cluster, more. */
export function lentBy(site: Site, subjects: readonly Subject[]): Subject[] {
  return subjects.filter((subject) => {
    const object = objectOf(subject);
    return isPlatformObject(object) || (!hasUnits(site) && (isProviderConfig(object) || object.kind === 'Namespace'));
  });
}

/** Each version of each object once, so that a fleet of equal clusters lends little. */
export function distinct(subjects: readonly Subject[]): Subject[] {
  return [...new Map(subjects.map((subject) => [canonical([subject.before, subject.after]), subject])).values()];
}

/** Claims may be in one folder and their platform in another. A site's own objects win. */
export function borrowed(site: Site, own: readonly Subject[], lent: () => readonly Subject[]): Subject[] {
  const { before, after } = site.deployments;
  if ([...before, ...after].some(({ complete }) => complete)) return [];
  const objects = own.map(objectOf);
  const identities = new Set(objects.map(identityOf));
  const isComposition = (object: KubeObject): boolean => groupKindOf(object) === COMPOSITION;
  const implemented = new Set(objects.filter(isComposition).map(composedKindOf));
  return lent().filter((subject) => {
    const object = objectOf(subject);
    return !identities.has(identityOf(object)) && !(isComposition(object) && implemented.has(composedKindOf(object)));
  });
}

/** Without what the cluster wrote, but for the uid, from which the names of composed resources come. */
function asWritten(claim: KubeObject): KubeObject {
  const { name, namespace, labels, annotations, uid } = claim.metadata ?? {};
  return {
    apiVersion: claim.apiVersion,
    kind: claim.kind,
    metadata: { name, namespace, labels, annotations, uid },
    spec: claim.spec,
  };
}

/** The exported claims that this site serves, and that neither Git nor another claim accounts for. */
export function exportedIn(subjects: readonly Subject[], exported: readonly KubeObject[]): Subject[] {
  if (exported.length === 0) return [];
  const served = new Set(
    subjects.flatMap(({ before }) =>
      !before ? [] : groupKindOf(before) === COMPOSITION ? composedKindOf(before) : kindsOf(before),
    ),
  );
  const inGit = new Set(subjects.flatMap(({ before }) => (before ? identityOf(before) : [])));
  const isOwned = (claim: KubeObject): boolean =>
    listAt(claim, 'metadata', 'ownerReferences').some((owner) => valueAt(owner, 'controller') === true);
  const heirs = new Map(subjects.flatMap(({ after }) => (after ? [[identityOf(after), after] as const] : [])));
  return exported
    .filter((claim) => served.has(groupKindOf(claim)) && !inGit.has(identityOf(claim)) && !isOwned(claim))
    .map(asWritten)
    .map((before) => ({ before, after: heirs.get(identityOf(before)) ?? before, flags: [] }));
}

/** Finds, among `holders`, the namespace or the definition whose deletion would take an object with it. */
export function holderFinder(holders: readonly Subject[]): (object: KubeObject) => Subject | undefined {
  const byKey = new Map<string, Subject>();
  for (const holder of holders) {
    const object = objectOf(holder);
    if (groupKindOf(object) === 'Namespace') byKey.set(`/${object.metadata?.name}`, holder);
    for (const kind of kindsOf(object)) byKey.set(kind, holder);
  }
  return (object) => byKey.get(`/${object.metadata?.namespace}`) ?? byKey.get(groupKindOf(object));
}

/** Kubernetes deletes what is in a deleted namespace, and Crossplane the claims of a deleted XRD, whatever Git says. */
export function cascade(subjects: readonly Subject[], holders: readonly Subject[]): Subject[] {
  const holderOf = holderFinder(holders.filter(({ before, after }) => before && !after));
  return subjects.filter((subject) => {
    const holder = subject.before && subject.after && holderOf(subject.before);
    if (!holder) return false;
    const { kind, metadata } = objectOf(holder);
    subject.after = undefined;
    subject.isLeftover = false;
    subject.cause = `The ${kind} ${metadata?.name} is deleted, and takes it along`;
    return true;
  });
}
