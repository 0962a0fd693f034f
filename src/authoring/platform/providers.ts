import { ManagedResourceActivationPolicy } from '../../../imports/apiextensions.crossplane.io';
import { DeploymentRuntimeConfig, Function as FunctionPackage, Provider } from '../../../imports/pkg.crossplane.io';
import { cloudOfGroup } from '../../base/crossplane/managed';
import { familyOf, parsePackage, providerOfGroup } from '../../base/crossplane/packages';
import { groupKindOf, groupOf, stringAt } from '../../base/manifest/object';
import { compareText } from '../../base/text';
import { addFinding } from '../../synth/construct-findings';
import type { Account } from '../clouds/cloud';
import { inWave, NEVER_DELETE } from '../delivery/delivery';
import { addServiceAccount } from './built-ins';
import type { Cluster } from './cluster';
import type { Installation, UsedKind } from './needs';
import { checkedReference, PackageSet } from './package-set';
import { apiObjectsIn, jsonOf } from './tree';

// What the pods need is in wave 0, with whatever the user adds.
const FAMILY_WAVE = 1;
const MEMBER_WAVE = 2;

/** The name that Crossplane gives a function which it installs as a dependency. */
const AUTOMATIC_PREFIX = /^crossplane-contrib-(?=function-)/;

/** The packages that the user wrote as objects. They must be pinned like ours. */
function handMade(cluster: Cluster, kind: string): { readonly objectName: string; readonly packageName: string }[] {
  const objects = apiObjectsIn(cluster).filter((object) => groupKindOf(object) === `${kind}.pkg.crossplane.io`);
  return objects.map((object) => {
    const reference = stringAt(jsonOf(object), 'spec', 'package');
    if (reference) checkedReference(reference, object);
    return { objectName: object.name, packageName: parsePackage(reference ?? '').name };
  });
}

function pullSecrets({ settings }: Cluster): { name: string }[] | undefined {
  return settings.packagePullSecrets?.map((name) => ({ name }));
}

type Identity = Pick<Account, 'serviceAccountAnnotations' | 'podLabels'>;

/** Crossplane's own ServiceAccount is named after the revision, so whatever is bound to it is lost at an upgrade. */
function addRuntime({ providers }: Cluster, name: string, serviceAccountName: string, identity?: Identity): string {
  addServiceAccount(providers, serviceAccountName, { metadata: { annotations: identity?.serviceAccountAnnotations } });
  const template = {
    metadata: identity?.podLabels && { labels: identity.podLabels },
    spec: { serviceAccountName, containers: [{ name: 'package-runtime' }] },
  };
  // The schema demands a selector, and Crossplane replaces it.
  new DeploymentRuntimeConfig(providers, name, { spec: { deploymentTemplate: { spec: { selector: {}, template } } } });
  return name;
}

/** Whether the cluster has an identity in the kind's cloud, if it needs one. */
function isReachable(cluster: Cluster, used: UsedKind): boolean {
  const cloud = cloudOfGroup(groupOf(used));
  if (!cloud || cloud === cluster.account?.cloud.name) return true;
  addFinding(used.usedBy, {
    rule: 'cluster/no-account',
    message: `${groupKindOf(used)} needs an identity on ${cloud}, and the cluster "${cluster.name}" has none.`,
    fix: `Use it only on clusters that run on ${cloud}.`,
  });
  return false;
}

function providersFor(cluster: Cluster, kinds: readonly UsedKind[], own: ReadonlySet<string>): PackageSet {
  const providers = new PackageSet('provider', cluster.settings);
  for (const wanted of cluster.requests.providers) providers.add(wanted, cluster);
  for (const pattern of cluster.requests.patterns) {
    const group = pattern.slice(pattern.indexOf('.') + 1);
    const pinned = cloudOfGroup(group) === cluster.account?.cloud.name && providerOfGroup(group);
    if (pinned) providers.add(pinned, cluster);
  }
  const stated = [...own, ...providers.all.map(({ name }) => name)];
  const hasOthers = stated.some((name) => !familyOf(name));
  for (const used of kinds) {
    const pinned = providerOfGroup(groupOf(used));
    if (pinned) providers.add(pinned, cluster);
    else if (used.package && !stated.includes(parsePackage(used.package).name)) {
      providers.addImported(used.package, cluster);
    }
    if (pinned || used.package || hasOthers) continue;
    addFinding(used.usedBy, {
      rule: 'package/unknown',
      message: `Nothing says which provider serves ${groupKindOf(used)}.`,
      fix: "Import the kind from its package, or call `cluster.addProvider` with the package's full reference.",
    });
  }
  return providers;
}

function addActivations(cluster: Cluster, kinds: readonly UsedKind[]): void {
  const { patterns } = cluster.requests;
  const names = kinds.flatMap((used) => {
    if (used.plural) return `${used.plural}.${groupOf(used)}`;
    if (!patterns.some((pattern) => pattern.endsWith(`.${groupOf(used)}`))) {
      addFinding(used.usedBy, {
        rule: 'kind/unknown-plural',
        message: `${groupKindOf(used)} cannot be activated without its plural name.`,
        fix: `Import its CRD with \`crosswave import\`, or call cluster.activate('<plural>.${groupOf(used)}').`,
      });
    }
    return [];
  });
  const activate = [...new Set([...names, ...patterns])].sort(compareText);
  if (activate.length > 0) new ManagedResourceActivationPolicy(cluster.providers, 'platform', { spec: { activate } });
}

/** The providers of the managed kinds in use, what they run as, and the activation of just those kinds. */
export function deriveProviders(cluster: Cluster, managedKinds: readonly UsedKind[]): void {
  const { account } = cluster;
  const kinds = managedKinds.filter((used) => isReachable(cluster, used));
  const own = new Set(handMade(cluster, 'Provider').map(({ packageName }) => packageName));
  const cloudRuntime = account && addRuntime(cluster, account.cloud.name, account.workload.name, account);

  for (const { name, qualifiedName, reference } of providersFor(cluster, kinds, own).all) {
    if (own.has(name)) continue;
    const family = familyOf(name);
    const isMember = family !== undefined && family !== name;
    const ownRuntime = family ? undefined : addRuntime(cluster, qualifiedName, qualifiedName);
    const runtime = family === `provider-family-${account?.cloud.name}` ? cloudRuntime : ownRuntime;
    new Provider(cluster.providers, qualifiedName, {
      metadata: { annotations: { ...inWave(isMember ? MEMBER_WAVE : FAMILY_WAVE), ...NEVER_DELETE } },
      spec: {
        package: reference,
        packagePullSecrets: pullSecrets(cluster),
        runtimeConfigRef: runtime ? { name: runtime } : undefined,
        // A member that does not recognise its family, as behind a mirror, would install the newest one beside it.
        skipDependencyResolution: isMember || undefined,
      },
    });
  }
  addActivations(cluster, kinds);
}

/** The functions that the pipelines call, under the names by which they call them. */
export function deriveFunctions(cluster: Cluster, installations: readonly Installation[]): void {
  const own = new Set(handMade(cluster, 'Function').map(({ objectName }) => objectName));
  const functions = new PackageSet('function', cluster.settings);
  for (const wanted of cluster.requests.functions) functions.add(wanted, cluster);

  const aliases = new Map<string, Set<string>>();
  for (const { api, functions: called } of installations) {
    for (const alias of called.filter((name) => !own.has(name))) {
      const name = alias.replace(AUTOMATIC_PREFIX, '');
      functions.add(name, api);
      aliases.set(name, (aliases.get(name) ?? new Set<string>()).add(alias));
    }
  }
  for (const { name, reference } of functions.all) {
    for (const alias of aliases.get(name) ?? [name]) {
      new FunctionPackage(cluster.providers, alias, {
        metadata: { annotations: inWave(FAMILY_WAVE) },
        spec: { package: reference, packagePullSecrets: pullSecrets(cluster) },
      });
    }
  }
}
