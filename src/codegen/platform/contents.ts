import { keysIn } from '../../analysis/check/rules/identity/keys';
import { groupBy } from '../../analysis/gitops/collections';
import { kustomizationsIn } from '../../analysis/migrate/files/kustomizations';
import type { Tree } from '../../analysis/migrate/files/tree';
import { COMPOSITION, compositeTypeOf, kindsOfXrd, recordsAt, XRD } from '../../analysis/migrate/kinds';
import type { Report } from '../../analysis/migrate/report';
import { SchemaRegistry } from '../../analysis/schema/registry';
import { groupOf, identityOf, type JsonRecord, type KubeObject, stringAt } from '../../base/manifest/object';
import type { Manifest } from '../../base/manifest/read';

export interface Api {
  readonly xrd: Manifest;
  /** The referenceable one. */
  readonly version: JsonRecord;
  readonly compositions: readonly Manifest[];
}

/** What goes under the Platform. */
export interface Contents {
  readonly apis: readonly Api[];
  /** All but the XRDs and Compositions of those APIs. */
  readonly objects: readonly Manifest[];
  /** By `apiVersion kind`: the API of an XR or a claim. */
  readonly apiOfType: ReadonlyMap<string, Api>;
  readonly leftOut: readonly Manifest[];
  readonly schemas: SchemaRegistry;
}

export const typeKey = ({ apiVersion, kind }: KubeObject): string => `${apiVersion} ${kind}`;

function objectionTo(object: KubeObject, isRepeated: boolean, schemas: SchemaRegistry): [string, string] | undefined {
  if (isRepeated) return ['The input holds it more than once.', 'Run migrate on the files of one cluster at a time.'];
  if (keysIn(object).length > 0)
    return ['It holds a cloud key.', 'Keep the key out of Git. "crosswave migrate --retire" says how to revoke it.'];
  if (groupOf(object) === 'argoproj.io' && ['Application', 'ApplicationSet', 'AppProject'].includes(object.kind)) {
    return [
      'A Platform writes Applications of its own.',
      'Delete this without cascade before its folder leaves Git, or it may prune all that it synced.',
    ];
  }
  if (groupOf(object) === 'meta.pkg.crossplane.io')
    return ['It is the source of a package.', 'Add the packages that it depends on to the cluster.'];
  if (!object.metadata?.name) return ['It has no name.', 'Give it the name that it has in the cluster.'];
  if (!object.metadata.namespace && schemas.summary(object)?.scope === 'Namespaced') {
    return [
      'It names no namespace, and in another one it would be made a second time.',
      'Write the namespace that it runs in.',
    ];
  }
  return undefined;
}

function apisIn(manifests: ReadonlySet<Manifest>, tree: Tree): Api[] {
  const kept = (kind: string): Manifest[] => tree.all(kind).filter((manifest) => manifests.has(manifest));
  const byType = groupBy(kept(COMPOSITION), ({ object }) => typeKey(compositeTypeOf(object)));
  return kept(XRD).flatMap((xrd) => {
    const version = recordsAt(xrd.object, 'spec', 'versions').find(({ referenceable }) => referenceable === true);
    return version ? [{ xrd, version, compositions: byType.get(typesOf({ xrd, version })[0] ?? '') ?? [] }] : [];
  });
}

/** The XR's, then the claim's. */
function typesOf({ xrd: { object }, version }: Omit<Api, 'compositions'>): string[] {
  const apiVersion = `${stringAt(object, 'spec', 'group')}/${stringAt(version, 'name')}`;
  return Object.values(kindsOfXrd(object)).flatMap((kind) =>
    kind ? typeKey({ apiVersion, kind: kind.split('.')[0] ?? '' }) : [],
  );
}

/** Sorts the manifests of one cluster, and reports those that cannot go under a Platform. */
export function contentsOf(tree: Tree, report: Report): Contents {
  const schemas = SchemaRegistry.standard().with(tree.manifests.map(({ object }) => object));
  const twins = groupBy(tree.manifests, ({ object }) => identityOf(object));
  const kept = new Set<Manifest>();
  const leftOut: Manifest[] = [];
  for (const manifest of tree.manifests) {
    const [why, fix = ''] =
      objectionTo(manifest.object, twins.get(identityOf(manifest.object))?.[0] !== manifest, schemas) ?? [];
    if (why) {
      report.add(manifest, { rule: 'not-converted', message: `It is left out of the TypeScript. ${why}`, fix });
      leftOut.push(manifest);
    } else kept.add(manifest);
  }
  const templates = tree.read.skipped.filter(({ reason }) => reason === 'template');
  const overlays = kustomizationsIn(tree).filter(({ changes }) => Object.keys(changes).length > 0);
  for (const { file } of [...templates, ...overlays]) {
    report.addAt(file, 1, {
      rule: 'not-converted',
      message: 'What this file adds or changes is left out of the TypeScript.',
      fix: 'Run migrate on what "helm template" or "kustomize build" prints.',
    });
  }
  const apis = apisIn(kept, tree);
  for (const manifest of apis.flatMap(({ xrd, compositions }) => [xrd, ...compositions])) kept.delete(manifest);
  const apiOfType = new Map(apis.flatMap((api) => typesOf(api).map((type) => [type, api] as const)));
  return { apis, objects: [...kept], apiOfType, leftOut, schemas };
}
