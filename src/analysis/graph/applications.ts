import { refOf, stringAt } from '../../base/manifest/object';
import { compareText } from '../../base/text';
import { type Deployment, type Placement, type Source, stageOf, type Unit } from '../gitops';
import type { GraphApplication, GraphCluster } from './types';

const UNREAD: Readonly<Record<Source['state'], string | undefined>> = {
  read: undefined,
  opaque: 'is rendered by Helm, kustomize or a plugin',
  unseen: 'is not in the input',
  missing: 'does not exist',
};

const inOrder = (a: Placement, b: Placement): number => a.phase - b.phase || stageOf(a) - stageOf(b);

function sourceOf({ spec, repository, path }: Source): GraphApplication['sources'][number] {
  const at = (name: string): string | undefined => stringAt(spec, name);
  return {
    // A URL may hold a token.
    repository: (at('repoURL') ?? repository).replace(/(?<=:\/\/)[^/]*@/, '').replace(/\?.*/s, ''),
    path,
    chart: at('chart') && [at('chart'), at('targetRevision')].filter(Boolean).join(' '),
  };
}

function unknownIn(unit: Unit): string[] {
  const reasons = unit.sources.flatMap((source) => {
    // The effect of Crossplane's chart is known, though its objects are not.
    const reason = source.crossplane ? undefined : UNREAD[source.state];
    const { chart, path, repository } = sourceOf(source);
    return reason ? `${chart ?? path ?? repository} ${reason}.` : [];
  });
  return reasons.length > 0 || unit.inSight ? reasons : ['Some of what it deploys is not in the input.'];
}

function applicationOf(unit: Unit, shown: ReadonlySet<Unit>): GraphApplication {
  const { phase } = unit.placement;
  return {
    name: unit.name,
    file: unit.manifest.file,
    wave: stageOf(unit.placement),
    hook: phase === 0 ? undefined : phase < 0 ? 'PreSync' : 'PostSync',
    gate: unit.gated === undefined ? 'unknown' : unit.gated ? 'waits' : 'none',
    destination: unit.destination || undefined,
    sources: unit.sources.map(sourceOf),
    objects: unit.members
      .toSorted(inOrder)
      .map(({ manifest, wave }) => Object.assign(refOf(manifest.object), { wave })),
    unknown: unknownIn(unit),
    children: applicationsOf(unit.children, shown),
  };
}

function applicationsOf(units: readonly Unit[], shown: ReadonlySet<Unit>): GraphApplication[] {
  return units
    .filter((unit) => shown.has(unit))
    .sort((a, b) => inOrder(a.placement, b.placement) || compareText(a.name, b.name))
    .map((unit) => applicationOf(unit, shown));
}

/** The Applications that deploy to a cluster and, under a hub, those above them. */
export function clusterOf({ name, units }: Deployment): GraphCluster {
  const shown = new Set(units);
  for (const { placement } of shown) if (placement.unit) shown.add(placement.unit);
  const roots = [...shown].filter(({ placement }) => !placement.unit);
  return { name: name ?? 'in-cluster', applications: applicationsOf(roots, shown) };
}
