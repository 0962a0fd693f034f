import { cloudOfGroup, managedFacts } from '../../../../base/crossplane/managed';
import { allows } from '../../../../base/crossplane/policies';
import { type FieldPath, groupKindOf, groupOf, type JsonRecord } from '../../../../base/manifest/object';
import { type KubeObject, listAt, recordAt, stringAt } from '../../../../base/manifest/object';
import type { Manifest } from '../../../../base/manifest/read';
import { toYaml } from '../../../../base/manifest/write-yaml';
import { chosenCloudName, EXTERNAL_NAME_FIELD, hasGeneratedName, isMadeUp, managedResourcesOf } from '../../resources';
import type { ClusterView } from '../../view';
import { configOf, configRefOf } from './configs';
import { IRSA_ROLE } from './service-accounts';

/** Which thing in the cloud a managed resource changes. */
export interface ExternalResource {
  /** Equal for two objects that change the same thing. */
  readonly key: string;
  /** Whether the key means the same in another cluster. */
  readonly isGlobal: boolean;
  readonly name: string;
  readonly field: FieldPath;
}

const accountOfArn = (arn: string | undefined): string | undefined => /^arn:[\w-]+:iam::(\d{12}):/.exec(arn ?? '')?.[1];

/** The account of the role that the cluster's providers run as, if there is only one. */
function podAccountOf(cluster: ClusterView): string | undefined {
  const role = (holder: unknown): string | undefined => stringAt(holder, 'metadata', 'annotations', IRSA_ROLE);
  const roles = cluster.all('DeploymentRuntimeConfig.pkg.crossplane.io').flatMap(({ object }) => {
    const name = stringAt(object, 'spec', 'deploymentTemplate', 'spec', 'template', 'spec', 'serviceAccountName');
    if (name === undefined) return [role(recordAt(object, 'spec', 'serviceAccountTemplate'))];
    return cluster.all('ServiceAccount').map((each) => (each.object.metadata?.name === name ? role(each.object) : ''));
  });
  const accounts = new Set(roles.map(accountOfArn).filter(Boolean));
  return accounts.size === 1 ? [...accounts][0] : undefined;
}

/** The AWS account, GCP project or Azure subscription, where the input tells it. */
function accountOf(resource: KubeObject, cluster: ClusterView): string | undefined {
  const config = recordAt(configOf(resource, cluster)?.object, 'spec');
  const cloud = cloudOfGroup(groupOf(resource));
  if (cloud === 'gcp') return stringAt(resource, 'spec', 'forProvider', 'project') ?? stringAt(config, 'projectID');
  if (cloud === 'azure') return stringAt(config, 'subscriptionID');
  const role =
    stringAt(listAt(config, 'assumeRoleChain').at(-1), 'roleARN') ??
    stringAt(config, 'credentials', 'webIdentity', 'roleARN');
  if (role) return accountOfArn(role);
  return stringAt(config, 'credentials', 'source') === 'IRSA' ? cluster.memo(podAccountOf) : undefined;
}

/** Where a name must be unique. `local` is a place that only this cluster can tell. */
interface Reach {
  readonly within: string;
  readonly local?: boolean;
}

/** A parent that is picked by a selector is not known before it exists. */
function parentOf(resource: KubeObject, settings: JsonRecord, field: string): Reach | undefined {
  const name = stringAt(settings, field);
  if (name) return { within: name };
  const target = stringAt(settings, `${field}Ref`, 'name');
  const namespace = stringAt(settings, `${field}Ref`, 'namespace') ?? resource.metadata?.namespace;
  return target ? { within: `${namespace}/${target}`, local: true } : undefined;
}

/** An identifier that the cloud made, which needs no parent to be unique. */
const CLOUD_ID = /^(?:arn:|\/subscriptions\/|projects\/)|^[a-z]+-[0-9a-f]{8}(?:[0-9a-f]{9})?$/;

function reachOfName(resource: KubeObject, name: string): Reach | undefined {
  const { naming } = managedFacts(resource);
  const settings = recordAt(resource, 'spec', 'forProvider');
  if (naming?.parent) return parentOf(resource, settings, naming.parent);
  if (naming) return { within: naming.uniqueIn === 'region' ? String(settings.region) : '' };
  if (CLOUD_ID.test(name)) return { within: '' };
  // For other kinds any setting may be the parent, so only two that agree in all of them are surely one.
  const keys = Object.keys(settings);
  if (keys.some((key) => key.endsWith('Selector'))) return undefined;
  const within = toYaml({ ...settings, tags: undefined, labels: undefined });
  if (keys.some((key) => /Refs?$/.test(key)))
    return { within: `${resource.metadata?.namespace}\n${within}`, local: true };
  return { within };
}

export function externalResourceOf(resource: KubeObject, cluster: ClusterView): ExternalResource | undefined {
  const { naming, onePer } = managedFacts(resource);
  const kind = groupKindOf(resource).replace('.m.', '.');
  if (onePer) {
    const parent = parentOf(resource, recordAt(resource, 'spec', 'forProvider'), onePer);
    const field = ['spec', 'forProvider', parent?.local ? `${onePer}Ref` : onePer];
    return parent && { key: `${kind} ${parent.within}`, isGlobal: !parent.local, name: parent.within, field };
  }
  const stated = { name: stringAt(resource, ...EXTERNAL_NAME_FIELD) ?? '', field: EXTERNAL_NAME_FIELD };
  const { name, field } = chosenCloudName(resource) ?? stated;
  if (!name || (field.join('.') === 'metadata.name' && hasGeneratedName(resource))) return undefined;
  const reach = reachOfName(resource, name);
  if (!reach) return undefined;
  const account = naming?.uniqueIn === 'world' ? '' : accountOf(resource, cluster);
  const place = [account ?? configRefOf(resource), reach.within];
  const key = JSON.stringify([kind, place, naming?.ignoresCase ? name.toLowerCase() : name]);
  return { key, isGlobal: account !== undefined && !reach.local, name, field };
}

/** The cluster's managed resources that may change something in the cloud, where it can be told what. */
export function ownersOf(cluster: ClusterView): ReadonlyMap<Manifest, ExternalResource> {
  const owners = new Map<Manifest, ExternalResource>();
  for (const manifest of cluster.memo(managedResourcesOf)) {
    const { object } = manifest;
    const writes = allows(object, 'Create') || allows(object, 'Update') || allows(object, 'Delete');
    const external = writes && !isMadeUp(manifest) && externalResourceOf(object, cluster);
    if (external) owners.set(manifest, external);
  }
  return owners;
}
