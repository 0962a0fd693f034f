import { groupKindOf, groupOf, type KubeObject } from '../../base/manifest/object';
import { manifestOf } from '../../base/manifest/read';
import { BINDING, POLICY } from '../admission/admission';
import { PROVIDER } from '../check/rules/package/references';
import { COMPOSITION, XRD } from '../check/view';
import { groupBy } from '../gitops/collections';
import { ApiError, type ClusterClient, connect, type ConnectOptions, ifFound } from '../live/client';
import { discover, type ServedKind } from '../live/discovery';
import { SchemaRegistry } from '../schema/registry';
import { auditInventory } from './cluster';
import { Inventory, RBAC } from './inventory';
import type { AuditResult } from './types';

/** Without these there is no answer. */
const NEEDED = ['roles', 'clusterroles', 'rolebindings', 'clusterrolebindings'];

/** Without one of these the answer has a gap, which it names. */
const WANTED = new Set([
  ...[POLICY, BINDING, XRD, COMPOSITION, PROVIDER],
  ...['DeploymentRuntimeConfig.pkg.crossplane.io', 'AppProject.argoproj.io'],
]);

/** A CRD with no schema, for all the versions of one kind. */
function outlineOf(preferred: ServedKind, versions: readonly ServedKind[]): KubeObject {
  const { kind, plural, categories, namespaced } = preferred;
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    spec: {
      group: groupOf(preferred),
      scope: namespaced ? 'Namespaced' : 'Cluster',
      names: { kind, plural, categories },
      versions: versions.map(({ apiVersion }) => ({ name: apiVersion.split('/')[1], served: true })),
    },
  };
}

async function readInventory(client: ClusterClient): Promise<Inventory> {
  const discovery = await discover(client);
  const gaps = discovery.stale.map((apiVersion) => `The kinds of ${apiVersion}, which does not answer.`);
  const kinds = groupBy(discovery.kinds.filter(groupOf), groupKindOf);
  const listIfAllowed = async (what: string, path: string): Promise<KubeObject[]> => {
    try {
      return await client.list(path);
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 403)) return ifFound(error) ?? [];
      gaps.push(`Every ${what}, which the user of this context may not list.`);
      return [];
    }
  };
  const lists = await Promise.all([
    ...NEEDED.map((plural) => client.list(`/apis/${RBAC}/v1/${plural}`)),
    listIfAllowed('Namespace', '/api/v1/namespaces'),
    ...[...kinds].flatMap(([name, [first]]) =>
      first && WANTED.has(name) ? listIfAllowed(name, `/apis/${first.apiVersion}/${first.plural}`) : [],
    ),
  ]);
  const outlines = [...kinds.values()].flatMap((versions) => (versions[0] ? outlineOf(versions[0], versions) : []));
  const inventory = new Inventory({
    name: client.context,
    extent: 'live',
    manifests: lists.flat().map((object) => manifestOf(object)),
    schemas: SchemaRegistry.kubernetes().with(outlines),
  });
  for (const gap of gaps) inventory.unknown.add(gap);
  inventory.unknown.add("Rights from an authorizer other than RBAC, such as your cloud's IAM.");
  return inventory;
}

/**
 * Who can do what to the cloud, from a live cluster. It only reads, and reads no Secret.
 *
 * @throws InputError if the cluster cannot be reached, or its roles and bindings cannot be listed.
 */
export async function auditCluster(options: ConnectOptions = {}): Promise<AuditResult> {
  return { clusters: [auditInventory(await readInventory(await connect(options)))] };
}
