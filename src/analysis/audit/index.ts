import { InputError } from '../../base/errors';
import { isComponent } from '../../base/manifest/component-operator';
import { groupKindOf, groupOf, identityOf, stringAt } from '../../base/manifest/object';
import {
  type Manifest,
  readManifests,
  readManifestsOrThrow,
  type ReadResult,
  requireReadable,
} from '../../base/manifest/read';
import { isImportsFolder } from '../check';
import { type Deployment, deploymentsOf, titleOf } from '../gitops';
import { SchemaRegistry } from '../schema/registry';
import { auditInventory } from './cluster';
import { Inventory, nameOf, type ProjectUse, RBAC } from './inventory';
import type { AuditResult } from './types';

export { auditCluster } from './live';
export type * from './types';

const THROUGH_COMPONENTS =
  'Who can write a Component or its source, or push to its repository. By default component-operator applies as a cluster admin.';

export interface AuditOptions {
  /**
   * Files and folders of what every cluster has as well, such as CRDs and RBAC that is applied by other means, and
   * folders that `crosswave import` wrote.
   *
   * @default - none
   */
  readonly with?: readonly string[];
}

function grantsSomething({ object }: Manifest): boolean {
  return (
    (groupOf(object) === RBAC && object.kind.endsWith('Binding')) || groupKindOf(object) === 'AppProject.argoproj.io'
  );
}

/** What gives meaning to a binding, and grants nothing by itself. */
function defines(manifest: Manifest): boolean {
  const isRole = groupOf(manifest.object) === RBAC && !grantsSomething(manifest);
  return isRole || /^(?:apiextensions\.(?:k8s|crossplane)|pkg\.crossplane)\.io$/.test(groupOf(manifest.object));
}

/** Gives a Role or RoleBinding that names no namespace the one in which it will land. */
function placed(manifest: Manifest, namespace: string | undefined, guessed: string[]): Manifest {
  const { object } = manifest;
  const isNamespaced = groupOf(object) === RBAC && object.kind.startsWith('Role');
  if (!isNamespaced || stringAt(object, 'metadata', 'namespace')) return manifest;
  if (!namespace) guessed.push(`The namespace of ${object.kind} ${nameOf(object)}, which is taken to be default.`);
  return { ...manifest, object: { ...object, metadata: { ...object.metadata, namespace: namespace || 'default' } } };
}

function remoteProjectsOf({ units }: Deployment): ProjectUse[] {
  const uses = units.flatMap(({ project, destination, manifest }) =>
    project && destination ? { project, application: manifest.object } : [],
  );
  return [...new Map(uses.map((use) => [use.project, use])).values()];
}

/** A misspelt kind would otherwise drop a role or a binding from the answer without a word. */
function misspeltIn(manifests: readonly Manifest[]): string[] {
  return manifests
    .filter(({ object }) => groupOf(object) === RBAC && !/^(?:Cluster)?Role(?:Binding)?$/.test(object.kind))
    .map(
      ({ object, file }) =>
        `What ${nameOf(object)} in ${file} grants: RBAC has no kind ${JSON.stringify(object.kind)}.`,
    );
}

function inventoryOf(
  deployment: Deployment,
  given: readonly Manifest[],
  elsewhere: readonly Manifest[],
  base: SchemaRegistry,
): Inventory {
  const guessed: string[] = [];
  const own = [
    ...deployment.placements.map(({ manifest, namespace }) => placed(manifest, namespace, guessed)),
    ...given.map((manifest) => placed(manifest, undefined, guessed)),
  ];
  const present = new Set(own.map(({ object }) => identityOf(object)));
  const borrowed = elsewhere.filter(({ object }) => !present.has(identityOf(object)));
  const manifests = [...new Set([...borrowed, ...own])];
  const inventory = new Inventory({
    name: deployment.name,
    manifests,
    schemas: base.with(manifests.map(({ object }) => object)),
    extent: deployment.complete ? 'complete' : 'partial',
    crossplaneNamespace: deployment.crossplane?.unit.namespace,
    defaultActivations: deployment.crossplane?.defaultActivations,
    remoteProjects: remoteProjectsOf(deployment),
  });
  for (const guess of guessed) inventory.unknown.add(guess);
  for (const unit of deployment.units) {
    if (!unit.inSight) inventory.unknown.add(`Some of what the ${titleOf(unit)} deploys is not in the input.`);
    if (isComponent(unit.manifest.object)) inventory.unknown.add(THROUGH_COMPONENTS);
  }
  if (!deployment.complete) inventory.unknown.add('Kinds that the input does not name. A wildcard covers them too.');
  return inventory;
}

/** {@link audit}, for what is already read. `paths` are those that it was read from. */
export function auditManifests(input: ReadResult, options: AuditOptions = {}, paths?: readonly string[]): AuditResult {
  const given = options.with ?? [];
  const schemas = given.filter(isImportsFolder).reduce((all, path) => all.withImports(path), SchemaRegistry.standard());
  const references = readManifestsOrThrow(given.filter((path) => !isImportsFolder(path)));
  const deployments = deploymentsOf(requireReadable(input), { paths });
  const relevant = deployments.filter(({ units, manifests }) => units.length > 0 || manifests.some(grantsSomething));
  const definitions = input.manifests.filter(defines);
  const misspelt = misspeltIn([...input.manifests, ...references]);
  const templates = input.skipped.filter(({ reason }) => ['template', 'kustomization', 'patch'].includes(reason));
  const clusters = (relevant.length > 0 ? relevant : deployments.slice(0, 1)).map((deployment) => {
    const inventory = inventoryOf(deployment, references, deployment.complete ? [] : definitions, schemas);
    for (const note of misspelt) inventory.unknown.add(note);
    for (const { file } of deployment.complete ? [] : templates)
      inventory.unknown.add(`What ${file} adds or changes. Pipe in the rendered manifests instead.`);
    return auditInventory(inventory);
  });
  return { clusters };
}

/**
 * Who can do what to the cloud, from the manifests in files, folders and `-` for standard input.
 *
 * @throws InputError if a path or a manifest cannot be read, or there is no manifest.
 */
export function audit(paths: readonly string[], options: AuditOptions = {}): AuditResult {
  const input = requireReadable(readManifests(paths));
  if (input.manifests.length === 0) {
    throw new InputError(
      `There is no manifest in ${paths.join(', ')}. Name the folder that holds them, or use --context.`,
    );
  }
  return auditManifests(input, options, paths);
}
