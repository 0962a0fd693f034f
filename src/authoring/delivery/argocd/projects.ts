import type { AppProjectSpec } from '../../../../imports/argoproj.io';
import { groupOf } from '../../../base/manifest/object';
import { compareText } from '../../../base/text';
import { apiObjectsIn } from '../../platform/tree';
import type { TypeName, Unit } from '../delivery';
import type { Target } from './application';

interface Allowed {
  readonly group: string;
  readonly kind: string;
  readonly name?: string;
}

const ANYTHING: readonly Allowed[] = [{ group: '*', kind: '*' }];

function allowed(type: TypeName): Allowed {
  return { group: groupOf(type), kind: type.kind };
}

function distinct(entries: readonly Allowed[]): Allowed[] {
  const byKey = new Map(entries.map((entry) => [`${entry.group}/${entry.kind}/${entry.name}`, entry]));
  return [...byKey].sort(([a], [b]) => compareText(a, b)).map(([, entry]) => entry);
}

/** What a team's own repository may deploy: the offered claims, in its namespace. */
export function teamProjectSpec(
  repoUrl: string,
  destination: Target & { readonly namespace: string },
  claimKinds: readonly TypeName[],
): AppProjectSpec {
  return {
    sourceRepos: [repoUrl],
    destinations: [destination],
    ...(claimKinds.length > 0
      ? { namespaceResourceWhitelist: distinct(claimKinds.map(allowed)) }
      : { namespaceResourceBlacklist: ANYTHING }),
  };
}

/** What a chart's AppProject allows: the kinds and namespaces that the chart holds, and no more. */
export function projectSpec(
  unit: Omit<Unit, 'wave' | 'name'>,
  target: Target,
  managedKinds: readonly TypeName[],
): AppProjectSpec {
  const { chart, helm, claimKinds } = unit;
  const objects = apiObjectsIn(chart);
  // A kind of unknown scope goes on both lists: Argo CD looks only at the one that is true of it.
  const namespaced = objects.filter((object) => chart.scopeOf(object) !== 'Cluster');
  const namespaces = new Set([
    chart.place.namespace,
    ...namespaced.flatMap(({ metadata }) => metadata.namespace ?? []),
  ]);
  const namespacedKinds = distinct(
    [...namespaced, ...(helm?.kinds.namespaced ?? []), ...(claimKinds ?? [])].map(allowed),
  );
  const clusterKinds = distinct([
    // For CreateNamespace.
    { group: '', kind: 'Namespace', name: chart.place.namespace },
    ...(helm?.kinds.cluster ?? []).map(allowed),
    ...objects
      .filter((object) => chart.scopeOf(object) !== 'Namespaced')
      .map((object) => (object.kind === 'Namespace' ? { ...allowed(object), name: object.name } : allowed(object))),
  ]);

  const spec: AppProjectSpec = {
    sourceRepos: [chart.cluster.settings.repoUrl, ...(helm ? [helm.repoUrl] : [])],
    destinations: [...namespaces].sort(compareText).map((namespace) => ({ ...target, namespace })),
    clusterResourceWhitelist: clusterKinds,
    // To Argo CD an absent list allows every kind.
    ...(namespacedKinds.length > 0
      ? { namespaceResourceWhitelist: namespacedKinds }
      : { namespaceResourceBlacklist: ANYTHING }),
  };
  if (!chart.place.prune) return spec;

  // Argo CD does not see, and so cannot prune, an object whose kind or namespace has left the project with it.
  const open = { ...spec, namespaceResourceWhitelist: ANYTHING, namespaceResourceBlacklist: undefined };
  if (!claimKinds) {
    return { ...open, destinations: [{ ...target, namespace: '*' }], clusterResourceWhitelist: ANYTHING };
  }
  const providerGroups = ['*.crossplane.io', '*.upbound.io', ...managedKinds.map(groupOf)];
  const forbidden = [{ group: '*', kind: 'ProviderConfig' }, ...providerGroups.map((group) => ({ group, kind: '*' }))];
  return { ...open, namespaceResourceBlacklist: distinct(forbidden) };
}
