import { AGGREGATE_TO_CROSSPLANE, COMPOSABLE_WITHOUT_RBAC } from '../../../../base/crossplane/composing';
import { isProviderOwnKind } from '../../../../base/crossplane/managed';
import { groupKindOf, groupOf, listAt, stringAt, valueAt } from '../../../../base/manifest/object';
import type { Manifest } from '../../../../base/manifest/read';
import { type Blueprint, flowOf } from '../../../flow';
import { composedIn } from '../../composed';
import { apiOf } from '../../renderings';
import { namespacedTwinOf } from '../../resources';
import type { ClusterRule, Violation } from '../../rule';
import { type ClusterView, COMPOSITION } from '../../view';
import { at } from './report';

interface ComposedKind {
  readonly composition: Manifest;
  readonly apiVersion: string;
  readonly kind: string;
  readonly hasForProvider: boolean;
  readonly where: () => Pick<Violation, 'object' | 'field' | 'line'>;
}

/** Each kind once for each Composition: those that it spells out, on any branch, and those that only a run shows. */
function composedKinds(cluster: ClusterView): ComposedKind[] {
  const found = new Map<Manifest, Map<string, ComposedKind>>();
  const add = (composed: ComposedKind): void => {
    const kinds = found.get(composed.composition) ?? new Map<string, ComposedKind>();
    found.set(composed.composition, kinds);
    if (!kinds.has(groupKindOf(composed))) kinds.set(groupKindOf(composed), composed);
  };
  for (const composition of cluster.all(COMPOSITION)) {
    for (const resource of flowOf(composition.object).resources) {
      const { apiVersion, kind, hasForProvider } = resource;
      if (apiVersion && kind)
        add({
          composition,
          apiVersion,
          kind,
          hasForProvider,
          where: () => at(composition, resource.placeOf(['kind'])),
        });
    }
  }
  for (const manifest of composedIn(cluster)) {
    const { object, composedBy } = manifest;
    const { composition, claim } = composedBy;
    // A kind that a made-up claim names is made up too.
    if (!claim && !cluster.schemas.summary(object)) continue;
    const hasForProvider = valueAt(object, 'spec', 'forProvider') !== undefined;
    const where: ComposedKind['where'] = () => ({ object: composition, line: manifest.lineOf(['kind']) });
    add({ composition, apiVersion: object.apiVersion, kind: object.kind, hasForProvider, where });
  }
  return [...found.values()].flatMap((kinds) => [...kinds.values()]);
}

/** Whether a provider defines the kind, as far as can be told without its CRD. */
export function isProviderKind(
  { apiVersion = '', kind = '', hasForProvider }: Omit<Blueprint, 'placeOf'>,
  cluster: ClusterView,
): boolean {
  const isProviderGroup = /\.(?:crossplane|upbound)\.io$/.test(groupOf({ apiVersion }));
  return (
    hasForProvider ||
    isProviderGroup ||
    isProviderOwnKind(kind) ||
    cluster.schemas.summary({ apiVersion, kind })?.managed === true
  );
}

const CLUSTER_ROLE = 'ClusterRole.rbac.authorization.k8s.io';
const VERBS = ['get', 'create', 'patch', 'delete'];
/** The chart grants these for Crossplane's own work. */
const ALSO_GRANTED = new Set(['CustomResourceDefinition.apiextensions.k8s.io', 'Lease.coordination.k8s.io']);
const EVERYTHING = { apiGroups: ['*'], resources: ['*'], verbs: ['*'] };

/** The RBAC rules that are aggregated into Crossplane's role, or bound to its ServiceAccount. */
function grantsIn(view: ClusterView): unknown[] {
  const bound = view
    .all('ClusterRoleBinding.rbac.authorization.k8s.io')
    .filter(({ object }) => listAt(object, 'subjects').some((each) => stringAt(each, 'name') === 'crossplane'))
    .map(({ object }) => stringAt(object, 'roleRef', 'name'));
  const roles = view
    .all(CLUSTER_ROLE)
    .filter(
      ({ object }) =>
        valueAt(object, 'metadata', 'labels', AGGREGATE_TO_CROSSPLANE) === 'true' ||
        bound.includes(object.metadata?.name),
    );
  return [
    ...roles.flatMap(({ object }) => listAt(object, 'rules')),
    ...(bound.includes('cluster-admin') ? [EVERYTHING] : []),
    ...(view.outside?.memo(grantsIn) ?? []),
  ];
}

/** Where the plural is not known, any resource of the group is taken for it. */
function missingVerbs(group: string, plural: string | undefined, cluster: ClusterView): string[] {
  const lists = (rule: unknown, field: string, item: string): boolean =>
    listAt(rule, field).some((each) => each === item || each === '*');
  const rules = cluster
    .memo(grantsIn)
    .filter((rule) => lists(rule, 'apiGroups', group) && (!plural || lists(rule, 'resources', plural)));
  return VERBS.filter((verb) => !rules.some((rule) => lists(rule, 'verbs', verb)));
}

export const kindWithoutRbac: ClusterRule = {
  id: 'composition/kind-without-rbac',
  severity: 'error',
  why:
    'Crossplane may write only managed resources, XRs, Secrets, ConfigMaps, ServiceAccounts, Services and Deployments. ' +
    'The API server refuses it any other kind, and the XR never syncs.',
  fix: `Add a ClusterRole for the kind, with the label ${AGGREGATE_TO_CROSSPLANE}: "true".`,
  *check(cluster) {
    for (const composed of cluster.memo(composedKinds)) {
      const kind = groupKindOf(composed);
      if (COMPOSABLE_WITHOUT_RBAC.has(kind) || ALSO_GRANTED.has(kind) || isProviderKind(composed, cluster)) continue;
      const summary = cluster.schemas.summary(composed);
      // A kind that we do not know may be an XR that a package or another folder defines.
      if (!summary && !cluster.complete) continue;
      const origin =
        summary && cluster.schemas.find({ ...composed, apiVersion: `${summary.group}/${summary.versions[0]}` })?.origin;
      const missing =
        origin === 'xrd' || origin === 'claim' ? [] : missingVerbs(groupOf(composed), summary?.plural, cluster);
      if (missing.length === 0) continue;
      yield {
        ...composed.where(),
        severity: summary && cluster.complete ? 'error' : 'warning',
        message: `It composes a ${kind}, and no ClusterRole ${cluster.complete ? '' : 'in the input '}lets Crossplane ${missing.join(', ')} one.`,
      };
    }
  },
};

export const clusterScopedKind: ClusterRule = {
  id: 'composition/cluster-scoped-kind',
  severity: 'error',
  why: 'A namespaced XR composes only in its own namespace. Crossplane refuses a cluster-scoped resource under it, and the XR never syncs.',
  fix: 'Compose a namespaced kind, or give the XRD "scope: Cluster".',
  *check(cluster) {
    for (const composed of cluster.memo(composedKinds)) {
      const api = apiOf(composed.composition.object, cluster);
      const group = groupOf(composed);
      const twin = namespacedTwinOf(group);
      const scope = cluster.schemas.summary(composed)?.scope ?? (twin ? 'Cluster' : undefined);
      if (api?.scope !== 'Namespaced' || scope !== 'Cluster') continue;
      yield {
        ...composed.where(),
        message: `It composes a ${groupKindOf(composed)}, which is cluster-scoped, and a ${api.kind} is namespaced.`,
        fix: twin && `Use the namespaced kind, in ${twin}.`,
      };
    }
  },
};
