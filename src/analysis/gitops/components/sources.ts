// A Component names a Flux source or a Blueprint. These turn that into what an Application would have said.
import { isDeepStrictEqual } from 'node:util';
import { COMPONENT_CONFIG } from '../../../base/manifest/component-operator';
import { groupOf, type KubeObject, recordAt, stringAt, valueAt } from '../../../base/manifest/object';
import { type Manifest, manifestOf, readManifestsInMemory } from '../../../base/manifest/read';
import { groupBy } from '../collections';
import type { DeclaredSource } from '../dialect';
import { folderOf, type Folders, joinPath, upwardsFrom } from '../folders';
import { segmentsOf } from '../mount';

const GROUPS = ['source.toolkit.fluxcd.io', 'core.cs.sap.com'];
const FIELD = ['spec'];
/** The operator takes these, at any depth, unless their names start with a dot. */
const MANIFEST_FILE = /(?:^|\/)[^./][^/]*\.ya?ml$/;
const SPARES_MANIFESTS = /templateSuffix|leftTemplateDelimiter/i;
const EVERY_MANIFEST = { recurse: true, include: '{*.yaml,*.yml}', exclude: '{.*,*/.*}' };

function revisionOf(repository: KubeObject): string {
  const ref = recordAt(repository, 'spec', 'ref');
  return (stringAt(ref.commit ?? ref.name ?? ref.semver ?? ref.tag ?? ref.branch) ?? '').replace(/^refs\/heads\//, '');
}

export class ComponentSources {
  private readonly candidates: ReadonlyMap<string, Manifest[]>;
  private readonly blueprints = new Map<Manifest, Map<string, Manifest[]>>();

  constructor(
    manifests: readonly Manifest[],
    private readonly folders: Folders,
  ) {
    const sources = manifests.filter(({ object }) => GROUPS.includes(groupOf(object)));
    this.candidates = groupBy(sources, ({ object }) => `${object.kind}/${object.metadata?.name}`);
  }

  public of(component: Manifest): DeclaredSource {
    const { object } = component;
    const path = stringAt(object, 'spec', 'path') ?? '.';
    const named = (kind: string, field: string): Manifest | undefined =>
      this.nearest(kind, valueAt(object, 'spec', 'sourceRef', field), component);

    const repository = named('GitRepository', 'fluxGitRepository')?.object;
    if (repository) {
      const spec = { repoURL: stringAt(repository, 'spec', 'url'), targetRevision: revisionOf(repository), path };
      const runsTemplates = (folder = ''): boolean =>
        this.folders.isReadWhole(folder) &&
        !SPARES_MANIFESTS.test(
          JSON.stringify(this.folders.skippedAt(joinPath(folder, COMPONENT_CONFIG))?.documents ?? []),
        );
      return {
        field: FIELD,
        spec: { ...spec, directory: EVERY_MANIFEST },
        heedsMarkers: true,
        runsTemplates,
      };
    }
    const chart = named('HelmChart', 'fluxHelmChart');
    if (chart) return { field: FIELD, spec: this.helmSource(chart, object) };
    const blueprint = named('Blueprint', 'blueprint');
    return (blueprint && this.inlineSource(blueprint, path)) ?? { field: FIELD, spec: { unseen: object.spec } };
  }

  private helmSource(chart: Manifest, component: KubeObject): unknown {
    const spec = recordAt(chart.object, 'spec');
    const repository = this.nearest('HelmRepository', spec.sourceRef, chart)?.object;
    const helm = {
      valuesObject: valueAt(component, 'spec', 'values'),
      valueFiles: valueAt(component, 'spec', 'valuesFrom') ?? spec.valuesFiles,
    };
    return { repoURL: stringAt(repository, 'spec', 'url'), chart: spec.chart, targetRevision: spec.version, helm };
  }

  /** Undefined where Helm or kustomize would take the files. */
  private inlineSource(blueprint: Manifest, path: string): DeclaredSource | undefined {
    const prefix = segmentsOf(path)
      .map((segment) => `${segment}/`)
      .join('');
    const names = Object.keys(recordAt(blueprint.object, 'spec', 'files')).filter((name) => name.startsWith(prefix));
    if (names.some((name) => /^(?:Chart|kustomization)\.ya?ml$|\.tpl$/.test(name.slice(prefix.length))))
      return undefined;
    const files = names.filter((name) => MANIFEST_FILE.test(name));
    const objects = files.map((name) => this.objectsIn(blueprint).get(name));
    if (objects.includes(undefined)) return undefined;
    const config = stringAt(blueprint.object, 'spec', 'files', prefix + COMPONENT_CONFIG) ?? '';
    const runsTemplates = (): boolean => !SPARES_MANIFESTS.test(config);
    return { field: FIELD, spec: { path }, inline: objects.flatMap((each) => each ?? []), runsTemplates };
  }

  /** By file. A file of the input with the same path and object stands for the copy, so a finding has its line. */
  private objectsIn(blueprint: Manifest): Map<string, Manifest[]> {
    let known = this.blueprints.get(blueprint);
    if (known) return known;
    const files = Object.entries(recordAt(blueprint.object, 'spec', 'files'));
    const { manifests } = readManifestsInMemory(new Map(files.map(([name, text]) => [name, String(text)])));
    const above = upwardsFrom(folderOf(blueprint));
    const original = ({ file = '', object }: Manifest): Manifest =>
      above
        .flatMap((folder) => this.folders.manifestsIn(joinPath(folder, file)))
        .find((candidate) => isDeepStrictEqual(candidate.object, object)) ?? manifestOf(object, blueprint.file);
    known = new Map([...groupBy(manifests, ({ file }) => file ?? '')].map(([name, own]) => [name, own.map(original)]));
    this.blueprints.set(blueprint, known);
    return known;
  }

  /** Several clusters may use one name, so the one in the closest folder counts. */
  private nearest(kind: string, ref: unknown, from: Manifest): Manifest | undefined {
    const namespace = stringAt(ref, 'namespace') ?? from.object.metadata?.namespace;
    const candidates = (this.candidates.get(`${kind}/${stringAt(ref, 'name')}`) ?? []).filter(
      ({ object }) => !namespace || (object.metadata?.namespace ?? namespace) === namespace,
    );
    if (candidates.length < 2) return candidates[0];
    return upwardsFrom(folderOf(from))
      .map((folder) => candidates.find((candidate) => upwardsFrom(folderOf(candidate)).includes(folder)))
      .find(Boolean);
  }
}
