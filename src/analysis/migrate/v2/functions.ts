import { posix } from 'node:path';
import { lt, valid } from 'semver';
import { formatPackage, parsePackage } from '../../../base/crossplane/packages';
import { COMMUNITY_REPOSITORY, RELEASES } from '../../../base/crossplane/releases';
import { KUSTOMIZATION_FILES } from '../../../base/manifest/file-roles';
import { type KubeObject, listAt, stringAt } from '../../../base/manifest/object';
import type { Manifest } from '../../../base/manifest/read';
import { deploymentsOf } from '../../gitops';
import { folderOf, upwardsFrom } from '../../gitops/folders';
import { mapAt } from '../files/draft';
import type { Revision } from '../files/revision';
import { FUNCTION, nameOf, PACKAGE_SOURCE, packageOf, recordsAt } from '../kinds';
import { ENVIRONMENT_CONFIGS, PATCH_AND_TRANSFORM } from './pipeline';

/** The releases that run on both v1.20 and v2. Earlier ones ask for v1alpha1, and later ones refuse v1. */
const ENVIRONMENT_CONFIGS_RANGE = { first: 'v0.3.0', last: 'v0.6.0', beyond: 'v0.7.0' };

/** The releases whose behaviour the conversion is written for. */
const VERSIONS: Readonly<Record<string, string>> = {
  [PATCH_AND_TRANSFORM]: RELEASES[PATCH_AND_TRANSFORM].version,
  [ENVIRONMENT_CONFIGS]: ENVIRONMENT_CONFIGS_RANGE.last,
};

/** Moves a package's tag up to `version`, unless it is there or beyond, or is pinned in another way. Says if it did. */
export function raiseVersion(revision: Revision, manifest: Manifest, version: string): boolean {
  const reference = packageOf(manifest.object);
  if (!reference.tag || !valid(reference.tag) || !lt(reference.tag, version)) return false;
  const draft = revision.edit(manifest, `goes from ${reference.tag} to ${version}`);
  mapAt(draft, 'spec').package = formatPackage({ ...reference, tag: version, digest: undefined });
  return true;
}

/** v2 no longer serves the EnvironmentConfigs that the first releases of their function ask for. */
export function raiseEnvironmentFunctions(revision: Revision): void {
  const { first, last } = ENVIRONMENT_CONFIGS_RANGE;
  for (const manifest of revision.tree.all(FUNCTION)) {
    const { name, tag = '' } = packageOf(manifest.object);
    if (name === ENVIRONMENT_CONFIGS && valid(tag) && lt(tag, first)) raiseVersion(revision, manifest, last);
  }
}

/** Sees that each cluster has the Functions that its converted Compositions call. */
export class Functions {
  /** The packages whose Function has moved to a newer release. */
  public readonly raised = new Set<string>();
  /** By manifest: the cluster that it is deployed to, or the empty one for what nothing in sight deploys. */
  private readonly clusters = new Map<Manifest, Map<string, Manifest | undefined>[]>();
  private readonly loose = new Map<string, Manifest | undefined>();
  private readonly sources: ReadonlyMap<string, Manifest>;
  private readonly done = new Set<string>();

  constructor(private readonly revision: Revision) {
    const { tree } = revision;
    this.sources = new Map(tree.all(PACKAGE_SOURCE).map((manifest) => [folderOf(manifest), manifest]));
    const installed = new Set(tree.all(FUNCTION));
    for (const { manifests, units } of deploymentsOf(tree.read, { paths: ['.'] })) {
      const cluster = units.length > 0 ? new Map<string, Manifest | undefined>() : this.loose;
      for (const manifest of manifests) {
        this.clusters.set(manifest, [...(this.clusters.get(manifest) ?? []), cluster]);
        if (installed.has(manifest)) cluster.set(packageOf(manifest.object).name, manifest);
      }
    }
  }

  /** The name by which a Composition calls the package. */
  public nameFor(composition: Manifest, name: string): string {
    // Crossplane names what it installs as a dependency after its repository.
    if (this.sourceOf(composition)) return `crossplane-contrib-${name}`;
    const installed = this.clusters
      .get(composition)
      ?.find((cluster) => cluster.get(name))
      ?.get(name);
    return installed ? nameOf(installed.object) : name;
  }

  public install(composition: Manifest, name: string): void {
    const version = VERSIONS[name] ?? '';
    const source = this.sourceOf(composition);
    if (source) return this.dependOn(source, name, version);
    const clusters = this.clusters.get(composition) ?? [];
    for (const installed of clusters.map((cluster) => cluster.get(name))) {
      if (installed && this.isFirst(installed, name) && raiseVersion(this.revision, installed, version))
        this.raised.add(name);
    }
    if (clusters.every((cluster) => cluster.has(name))) return;
    this.add(composition, name, {
      apiVersion: 'pkg.crossplane.io/v1',
      kind: 'Function',
      metadata: { name: this.nameFor(composition, name) },
      spec: { package: `${COMMUNITY_REPOSITORY}/${name}:${version}` },
    });
    for (const cluster of clusters) cluster.set(name, cluster.get(name));
  }

  /** In a file of its own, unless a kustomization would have to list that. */
  private add(composition: Manifest, name: string, object: KubeObject): void {
    const { files } = this.revision.tree;
    const path = posix.join(folderOf(composition), `${name}.yaml`);
    const isListed = upwardsFrom(folderOf(composition)).some((folder) =>
      KUSTOMIZATION_FILES.some((file) => files.has(posix.join(folder, file))),
    );
    if (isListed || files.has(path)) this.revision.addAfter(composition, object, 'is new');
    else this.revision.addInFile(path, object, 'is new');
  }

  private dependOn(source: Manifest, name: string, version: string): void {
    const isListed = recordsAt(source.object, 'spec', 'dependsOn').some(
      (each) => parsePackage(stringAt(each, 'function') ?? stringAt(each, 'package') ?? '').name === name,
    );
    if (isListed || !this.isFirst(source, name)) return;
    const spec = mapAt(this.revision.edit(source, `depends on ${name}`), 'spec');
    // Crossplane installs the newest release that the constraint admits.
    const ceiling = name === ENVIRONMENT_CONFIGS ? `, <${ENVIRONMENT_CONFIGS_RANGE.beyond}` : '';
    spec.dependsOn = [
      ...listAt(spec, 'dependsOn'),
      { function: `${COMMUNITY_REPOSITORY}/${name}`, version: `>=${version}${ceiling}` },
    ];
  }

  private isFirst({ file, object }: Manifest, name: string): boolean {
    const key = `${file}\n${nameOf(object)}\n${name}`;
    return !this.done.has(key) && !!this.done.add(key);
  }

  /** A Composition that is built into a package cannot have a Function beside it. */
  private sourceOf(composition: Manifest): Manifest | undefined {
    return upwardsFrom(folderOf(composition))
      .map((folder) => this.sources.get(folder))
      .find(Boolean);
  }
}
