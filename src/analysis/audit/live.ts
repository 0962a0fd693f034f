import { InputError } from '../../base/errors';
import { type KubeObject, listAt, stringAt } from '../../base/manifest/object';
import { manifestOf } from '../../base/manifest/read';
import { BINDING, POLICY } from '../admission/admission';
import { PROVIDER } from '../check/rules/package/references';
import { COMPOSITION, XRD } from '../check/view';
import { groupBy } from '../gitops/collections';
import { ApiError, type ClusterClient, connect, type ConnectOptions, ifFound } from '../live/client';
import { SchemaRegistry } from '../schema/registry';
import { auditInventory } from './cluster';
import { Inventory, RBAC, textsAt } from './inventory';
import type { AuditResult } from './types';

const DISCOVERY = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList';

/** Without these there is no answer. */
const NEEDED = ['roles', 'clusterroles', 'rolebindings', 'clusterrolebindings'];

/** Without one of these the answer has a gap, which it names. */
const WANTED = new Set([
  ...[POLICY, BINDING, XRD, COMPOSITION, PROVIDER],
  ...['DeploymentRuntimeConfig.pkg.crossplane.io', 'AppProject.argoproj.io'],
]);

interface Served {
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  readonly plural: string;
  readonly entry: unknown;
}

/** Discovery says in one small answer what would take hundreds of megabytes of CRDs. The preferred version comes first. */
async function discover(client: ClusterClient, gaps: string[]): Promise<Served[]> {
  const answer = await client.request('GET', '/apis', { headers: { Accept: `${DISCOVERY},application/json` } });
  if (stringAt(answer, 'kind') !== 'APIGroupDiscoveryList') {
    throw new InputError(
      `The cluster "${client.context}" lacks aggregated discovery. It needs Kubernetes 1.30 or later.`,
    );
  }
  return listAt(answer, 'items').flatMap((item) =>
    listAt(item, 'versions').flatMap((served) => {
      const [group = '', version = ''] = [stringAt(item, 'metadata', 'name'), stringAt(served, 'version')];
      if (stringAt(served, 'freshness') === 'Stale')
        gaps.push(`The kinds of ${group}/${version}, which does not answer.`);
      return listAt(served, 'resources').map((entry) => ({
        ...{ group, version, entry },
        kind: stringAt(entry, 'responseKind', 'kind') ?? '',
        plural: stringAt(entry, 'resource') ?? '',
      }));
    }),
  );
}

/** A CRD with no schema, for all the versions of one kind. */
function outlineOf({ group, kind, plural, entry }: Served, versions: readonly Served[]): KubeObject {
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    spec: {
      group,
      scope: stringAt(entry, 'scope'),
      names: { kind, plural, categories: textsAt(entry, 'categories') },
      versions: versions.map(({ version }) => ({ name: version, served: true })),
    },
  };
}

async function readInventory(client: ClusterClient): Promise<Inventory> {
  const gaps: string[] = [];
  const kinds = groupBy(await discover(client, gaps), ({ kind, group }) => `${kind}.${group}`);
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
      first && WANTED.has(name) ? listIfAllowed(name, `/apis/${first.group}/${first.version}/${first.plural}`) : [],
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
