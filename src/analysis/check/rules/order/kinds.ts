import { providerOfGroup } from '../../../../base/crossplane/packages';
import { isComponent } from '../../../../base/manifest/component-operator';
import { groupOf } from '../../../../base/manifest/object';
import type { Manifest } from '../../../../base/manifest/read';
import { type Placement, titleOf } from '../../../gitops';
import { retriesForEver } from '../../../gitops/argocd/application';
import { groupBy } from '../../../gitops/collections';
import { composedIn } from '../../composed';
import type { ClusterRule, Violation } from '../../rule';
import type { ClusterView } from '../../view';
import { absence, isMovedAhead, lateness, type Need, timingOf, WAVE_FIELD } from './need';
import { type Prerequisite, prerequisitesOf, PROVIDER } from './suppliers';

type KindNeed = Need & Prerequisite;

function writtenNeeds(cluster: ClusterView): KindNeed[] {
  return cluster.deployment.placements.flatMap((user) =>
    prerequisitesOf(user.manifest.object, cluster)
      .map((prerequisite) => ({ user, blocks: true, ...prerequisite }))
      .filter((need) => need.sort !== 'crd' || !isMovedAhead(need)),
  );
}

/** What a claim composes is needed as soon as the claim is. */
function composedNeeds(cluster: ClusterView): KindNeed[] {
  const needs: KindNeed[] = [];
  for (const [claim, composed] of groupBy(composedIn(cluster), ({ composedBy }) => composedBy.claim)) {
    const user = claim && cluster.deployment.placementOf(claim);
    if (!user) continue;
    const blocks = cluster.deployment.hasHealthCheck(user.manifest.object) === true;
    const prerequisites = composed.flatMap(({ object }) => prerequisitesOf(object, cluster));
    for (const prerequisite of new Map(prerequisites.map((one) => [one.what, one])).values()) {
      needs.push({ user, blocks, ...prerequisite, what: `${prerequisite.what} for what it composes` });
    }
  }
  return needs;
}

function needsBySort(cluster: ClusterView): Map<Prerequisite['sort'], KindNeed[]> {
  return groupBy([...cluster.memo(writtenNeeds), ...composedNeeds(cluster)], ({ sort }) => sort);
}

function late(...sorts: Prerequisite['sort'][]): ClusterRule['check'] {
  return function* (cluster) {
    for (const sort of sorts) for (const need of cluster.memo(needsBySort).get(sort) ?? []) yield* lateness(need);
  };
}

export const xrBeforeXrd: ClusterRule = {
  id: 'order/xr-before-xrd',
  severity: 'error',
  why: 'A claim cannot be applied until its XRD is established, and a wave that fails keeps the later ones from starting.',
  fix: 'Give the claim, or its Application, a later sync-wave than the XRD.',
  check: late('xrd'),
};

export const objectBeforeCrd: ClusterRule = {
  id: 'order/object-before-crd',
  severity: 'error',
  why: "An object cannot be applied until its CRD is served. Crossplane's own CRDs come only once its pod has started.",
  fix: "Give the object, or its Application, a later sync-wave than the CRD or Crossplane's chart.",
  check: late('crd', 'crossplane'),
};

export const providerTooLate: ClusterRule = {
  id: 'order/provider-too-late',
  severity: 'error',
  why: 'Provider configs and managed resources have no CRD until their Provider is installed.',
  fix: 'Give the Provider, or its Application, an earlier sync-wave.',
  check: late('provider'),
};

export const activationTooLate: ClusterRule = {
  id: 'order/activation-too-late',
  severity: 'error',
  why: 'A managed kind has no CRD until a ManagedResourceActivationPolicy names it.',
  fix: 'Put the policy in the same wave as the Providers.',
  check: late('activation'),
};

interface Unmet {
  readonly manifest: Manifest;
  readonly prerequisite: Prerequisite;
}

/** A Composition is named once for each thing that it lacks, however many claims and resources need it. */
function unmetIn(cluster: ClusterView): Unmet[] {
  const lacking = (manifest: Manifest): Unmet[] =>
    prerequisitesOf(manifest.object, cluster)
      .filter(({ suppliers }) => suppliers.length === 0)
      .map((prerequisite) => ({ manifest, prerequisite }));
  const byComposition = groupBy(composedIn(cluster), ({ composedBy }) => composedBy.composition);
  const composed = [...byComposition.values()].flatMap((manifests) =>
    [...groupBy(manifests.flatMap(lacking), ({ prerequisite }) => prerequisite.what).values()].flatMap(
      ([first]) => first ?? [],
    ),
  );
  return [...cluster.manifests.flatMap(lacking), ...composed];
}

export const providerMissing: ClusterRule = {
  id: 'order/provider-missing',
  severity: 'error',
  why: 'Without its Provider a kind has no CRD, so the object can be neither applied nor composed.',
  fix: 'Add the Provider to this cluster.',
  *check(cluster) {
    const hasPeers = cluster.deployment.units.length > 0 && cluster.all(PROVIDER).length > 0;
    if (!cluster.complete && !hasPeers) return;
    for (const { manifest, prerequisite } of cluster.memo(unmetIn)) {
      if (prerequisite.sort !== 'provider') continue;
      yield* absence(cluster, hasPeers, {
        object: manifest,
        message: `No Provider here installs ${prerequisite.what}, which serves ${manifest.object.kind}.`,
        // Outside the pinned providers, the package's name is a guess from the group.
        severity: providerOfGroup(groupOf(manifest.object)) ? 'error' : 'warning',
      });
    }
  },
};

export const activationMissing: ClusterRule = {
  id: 'order/activation-missing',
  severity: 'error',
  why: "With the chart's default activations turned off, a managed kind has no CRD until a policy names it.",
  fix: 'Add the name to spec.activate of a ManagedResourceActivationPolicy. "*.aws.upbound.io" does not match the ".m." groups.',
  *check(cluster) {
    if (!cluster.deployment.crossplane) return;
    for (const { manifest, prerequisite } of cluster.memo(unmetIn)) {
      if (prerequisite.sort !== 'activation') continue;
      const message = `It needs ${prerequisite.what}, which neither a policy nor Crossplane's chart gives.`;
      yield* absence(cluster, true, { object: manifest, message });
    }
  },
};

function failsDryRun({ user, suppliers }: KindNeed): boolean {
  if (user.options.get('SkipDryRunOnMissingResource') === 'true') return false;
  return suppliers.length > 0 && suppliers.every(({ unit }) => unit === user.unit);
}

/** Without an Application in sight, only a wave of its own shows that Argo CD applies the object. */
function isSyncedWith(user: Placement, suppliers: readonly Placement[]): boolean {
  return !!user.unit || (user.wave !== 0 && suppliers.every(({ manifest }) => manifest.file === user.manifest.file));
}

export const dryRunFails: ClusterRule = {
  id: 'order/dry-run-fails',
  severity: 'error',
  why: 'Argo CD tries every object before the first wave. One unknown kind fails the sync, so what would define it is never applied.',
  fix: 'Add the sync option SkipDryRunOnMissingResource=true to the object or its Application.',
  *check(cluster): Iterable<Violation> {
    const reported = new Set<Placement>();
    for (const need of cluster.memo(writtenNeeds)) {
      const { user, suppliers, what } = need;
      if (!failsDryRun(need) || !isSyncedWith(user, suppliers) || reported.has(user)) continue;
      reported.add(user);
      yield {
        object: user.manifest,
        field: ['kind'],
        fix: user.unit?.placement.awaits && 'Move it to a Component that depends on this one.',
        severity: user.unit ? 'error' : 'warning',
        message: user.unit
          ? `It needs ${what}, which ${titleOf(user.unit)} also deploys, so on a new cluster ${user.unit.placement.awaits ? 'component-operator applies neither' : 'the dry run fails'}.`
          : `It needs ${what}. If one Application syncs both without the option, on a new cluster the dry run fails.`,
      };
    }
  },
};

export const sameWave: ClusterRule = {
  id: 'order/same-wave',
  severity: 'warning',
  why: 'An object applied together with what defines its kind fails at first, and by default Argo CD gives up after five retries.',
  fix: 'Move the object to a later sync-wave, or give its Application "retry: {limit: -1}".',
  *check(cluster) {
    const reported = new Set<Placement>();
    for (const need of cluster.memo(writtenNeeds)) {
      const { user, what } = need;
      const keepsTrying =
        user.unit && (isComponent(user.unit.manifest.object) || retriesForEver(user.unit.manifest.object));
      if (!user.unit || keepsTrying || failsDryRun(need) || reported.has(user)) continue;
      if (timingOf(need)?.order !== 0) continue;
      reported.add(user);
      yield {
        object: user.manifest,
        field: WAVE_FIELD,
        message: `It needs ${what}, and nothing makes it wait for that.`,
      };
    }
  },
};
