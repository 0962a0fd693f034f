import { ApiObject } from 'cdk8s';
import { ManagedResourceActivationPolicy } from '../../../imports/apiextensions.crossplane.io';
import { Function as FunctionPackage, Provider } from '../../../imports/pkg.crossplane.io';
import { cloudOfGroup } from '../../base/crossplane/managed';
import { PINNED_CONFIG } from '../../base/crossplane/organisation';
import { familyOf, parsePackage, providerOfGroup } from '../../base/crossplane/packages';
import { releaseOf } from '../../base/crossplane/releases';
import { groupKindOf, groupOf, stringAt } from '../../base/manifest/object';
import { compareText } from '../../base/text';
import { addFinding } from '../../synth/construct-findings';
import { isUsable, type Pin } from '../accounts/pins';
import type { Account } from '../clouds/cloud';
import { sortedGroups } from '../clouds/lists';
import { inWave, NEVER_DELETE } from '../delivery/delivery';
import type { Cluster } from './cluster';
import type { Installation, UsedKind } from './needs';
import { checkedReference, PackageSet } from './package-set';
import { addCloudRuntime, addRuntime } from './runtime';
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

/** The name of each cloud's runtime config, by its provider family. */
function addRuntimes(cluster: Cluster, pins: readonly Pin[]): Map<string | undefined, string> {
  const accounts = pins.filter(isUsable).map(({ account }) => account);
  const familyFor = ({ cloud }: Account): string => `provider-family-${cloud.name}`;
  return new Map(
    sortedGroups(accounts, familyFor).map((group) => [familyFor(group[0]), addCloudRuntime(cluster, group)]),
  );
}

/** Whether the cluster has an identity in the kind's cloud, if it needs one. */
function isReachable(cluster: Cluster, used: UsedKind, pins: readonly Pin[]): boolean {
  const cloud = cloudOfGroup(groupOf(used));
  const there = pins.filter(({ account }) => account.cloud.name === cloud);
  const config = used.usedBy instanceof ApiObject ? used.config : undefined;
  if (!cloud || there.some((pin) => config === undefined || (pin.config === config && isUsable(pin)))) return true;
  const names = there.flatMap((pin) => (isUsable(pin) && pin.further?.name) || []).join(', ');
  const isOwn = config === undefined || config === PINNED_CONFIG;
  addFinding(used.usedBy, {
    rule: 'cluster/no-account',
    message:
      there.length === 0
        ? `${groupKindOf(used)} needs an identity on ${cloud}, and the cluster "${cluster.name}" has none.`
        : `${groupKindOf(used)} needs an identity on ${cloud}, and ${isOwn ? "the cluster's own" : 'this'} account has none there.`,
    fix: names
      ? `Put it in the \`resources\` of one of these accounts: ${names}.`
      : `Use it only on clusters that run on ${cloud}, or give this one an account there.`,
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
export function deriveProviders(cluster: Cluster, managedKinds: readonly UsedKind[], pins: readonly Pin[]): void {
  const kinds = managedKinds.filter((used) => isReachable(cluster, used, pins));
  const own = new Set(handMade(cluster, 'Provider').map(({ packageName }) => packageName));
  const runtimes = addRuntimes(cluster, pins);

  for (const { name, qualifiedName, reference } of providersFor(cluster, kinds, own).all) {
    if (own.has(name)) continue;
    const family = familyOf(name);
    const isMember = family !== undefined && family !== name;
    // A provider that we do not know may lack the flag, and would then not start.
    const pollInterval = releaseOf(name) && cluster.settings.pollInterval;
    const runtime = family ? runtimes.get(family) : addRuntime(cluster, qualifiedName, qualifiedName, { pollInterval });
    new Provider(cluster.providers, qualifiedName, {
      metadata: { annotations: { ...inWave(isMember ? MEMBER_WAVE : FAMILY_WAVE), ...NEVER_DELETE } },
      spec: {
        package: reference,
        packagePullSecrets: pullSecrets(cluster),
        runtimeConfigRef: runtime === undefined ? undefined : { name: runtime },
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
