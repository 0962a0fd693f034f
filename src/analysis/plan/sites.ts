import { isNamespacedGroup } from '../../base/crossplane/managed';
import { groupOf, identityOf, type KubeObject } from '../../base/manifest/object';
import type { ReadResult } from '../../base/manifest/read';
import { type Deployment, deploymentsOf, type Placement } from '../gitops';
import { append, groupBy } from '../gitops/collections';
import { SchemaRegistry } from '../schema/registry';

/** An object in the namespace that it really gets. */
export interface Entry {
  readonly object: KubeObject;
  readonly identity: string;
  readonly placement: Placement;
}

/** One cluster, or one group of files, on both sides of the change. */
export interface Site {
  readonly name?: string;
  readonly deployments: Readonly<Record<Side, Deployment[]>>;
  /** By identity. There are several where an object is written twice. */
  readonly entries: Readonly<Record<Side, Map<string, Entry[]>>>;
}

export type Side = 'before' | 'after';

const SIDES = ['before', 'after'] as const;

function inItsNamespace({ manifest: { object }, namespace }: Placement, schemas: SchemaRegistry): KubeObject {
  const own = object.metadata?.namespace;
  const scope =
    schemas.summary(object)?.scope ?? (own || isNamespacedGroup(groupOf(object)) ? 'Namespaced' : 'Cluster');
  const real = scope === 'Cluster' ? undefined : namespace;
  return real === own ? object : { ...object, metadata: { ...object.metadata, namespace: real } };
}

function sitesIn(input: ReadResult, side: Side, schemas: SchemaRegistry): Site[] {
  return deploymentsOf(input, { paths: ['.'] }).map((deployment) => {
    const own = schemas.with(deployment.manifests.map(({ object }) => object));
    const entries = deployment.placements.map((placement) => {
      const object = inItsNamespace(placement, own);
      return { object, identity: identityOf(object), placement };
    });
    return {
      name: deployment.name,
      deployments: { before: [], after: [], [side]: [deployment] },
      entries: { before: new Map(), after: new Map(), [side]: groupBy(entries, ({ identity }) => identity) },
    };
  });
}

const unitsOf = (site: Site): Deployment['units'] =>
  SIDES.flatMap((side) => site.deployments[side].flatMap(({ units }) => units));

/** Whether Applications say which cluster this is. */
export const hasUnits = (site: Site): boolean => unitsOf(site).length > 0 || site.name !== undefined;

/** Synth's output names its clusters, and a name means the same cluster under every delivery. */
const isSynthesized = (site: Site): boolean =>
  unitsOf(site).some(
    ({ manifest }) => manifest.object.metadata?.labels?.['app.kubernetes.io/managed-by'] === 'crosswave',
  );

/** A hub's share of synth's output: Applications and their projects, and nothing that runs. */
export const isHubSite = (site: Site): boolean =>
  isSynthesized(site) &&
  SIDES.flatMap((side) => [...site.entries[side].values()].flat()).every(
    ({ object }) => groupOf(object) === 'argoproj.io',
  );

/** Joins the sites of one side to those of the other. */
class Joiner {
  private readonly joinedTo = new Map<Site, Site>();

  constructor(private readonly all: readonly Site[]) {}

  public current(site: Site): Site {
    const next = this.joinedTo.get(site);
    return next ? this.current(next) : site;
  }

  /** Refuses if both define one object on one side, since then they cannot be one cluster. */
  public join(first: Site, second: Site): boolean {
    const pair = [this.current(first), this.current(second)] as const;
    const [into, from] = pair[1].name !== undefined ? [pair[1], pair[0]] : pair;
    if (into === from) return true;
    if (SIDES.some((side) => [...from.entries[side].keys()].some((key) => into.entries[side].has(key)))) return false;
    for (const side of SIDES) {
      into.deployments[side].push(...from.deployments[side]);
      for (const [identity, entries] of from.entries[side]) into.entries[side].set(identity, entries);
    }
    this.joinedTo.set(from, into);
    return true;
  }

  public sites(): Site[] {
    return this.all.filter((site) => !this.joinedTo.has(site));
  }

  /** The objects of one side that the other side of their site lacks. */
  public unmatched(side: Side): { site: Site; entry: Entry }[] {
    const other = side === 'before' ? 'after' : 'before';
    return this.sites().flatMap((site) =>
      [...site.entries[side].values()].flatMap(([entry]) =>
        entry && !site.entries[other].has(entry.identity) ? { site, entry } : [],
      ),
    );
  }
}

/** Two trees of Applications are one cluster only if they have the same root. */
function mayJoin(entry: Entry, before: Site, after: Site): boolean {
  if (!hasUnits(before) || !hasUnits(after)) return true;
  if (isSynthesized(before) && isSynthesized(after) && isHubSite(before) !== isHubSite(after)) return false;
  return unitsOf(before).some(({ manifest, placement }) => manifest === entry.placement.manifest && !placement.unit);
}

function joinBy(joiner: Joiner, keyOf: (entry: Entry) => string): void {
  const candidates = new Map<string, Site[]>();
  for (const { site, entry } of joiner.unmatched('after')) append(candidates, keyOf(entry), site);
  for (const { site, entry } of joiner.unmatched('before')) {
    if (joiner.current(site).entries.after.has(entry.identity)) continue;
    candidates.get(keyOf(entry))?.some((other) => mayJoin(entry, site, other) && joiner.join(site, other));
  }
}

/** Pairs what the base deploys with what the head does: by cluster name, then by file, then by object alone. */
export function sitesOf(base: ReadResult, head: ReadResult): Site[] {
  const schemas = SchemaRegistry.standard().with([...head.manifests, ...base.manifests].map(({ object }) => object));
  const [before, after] = [sitesIn(base, 'before', schemas), sitesIn(head, 'after', schemas)];
  const joiner = new Joiner([...before, ...after]);
  const joinNamesakes = (nameOf: (site: Site) => string | undefined): void => {
    const namedAfter = groupBy(after, nameOf);
    for (const [name, [site, rival]] of groupBy(before, nameOf)) {
      const [twin, otherTwin] = namedAfter.get(name) ?? [];
      if (name !== undefined && site && twin && !rival && !otherTwin) joiner.join(site, twin);
    }
  };
  joinNamesakes((site) => site.name && `${site.name}\n${unitsOf(site)[0]?.destination ?? ''}`);
  joinNamesakes((site) => (isSynthesized(site) ? site.name : undefined));
  joinBy(joiner, ({ identity, placement }) => `${identity}\n${placement.manifest.file}`);
  joinBy(joiner, ({ identity }) => identity);
  // Files that share no object may still be one group, in which everything was renamed.
  const onlyOn = (side: Side): Site[] =>
    joiner
      .sites()
      .filter((site) => !hasUnits(site) && site.deployments[side === 'before' ? 'after' : 'before'].length === 0);
  const [[gone], [come]] = [onlyOn('before'), onlyOn('after')];
  if (gone && come) joiner.join(gone, come);
  return joiner.sites();
}
