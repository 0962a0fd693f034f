import { cloudOfGroup, isNamespacedGroup, isProviderOwnKind } from '../../base/crossplane/managed';
import { familyOf, providerOfGroup } from '../../base/crossplane/packages';
import type { KindSummary } from '../../base/manifest/kind-schema';
import { groupKindOf, groupOf, listAt, stringAt } from '../../base/manifest/object';
import { compareText } from '../../base/text';
import { packageOf, PROVIDER } from '../check/rules/package/references';
import { COMPOSITION, XRD } from '../check/view';
import { flowOf } from '../flow';
import { groupBy } from '../gitops/collections';
import { matchesGlob } from '../gitops/glob';
import { kindsDefinedBy } from '../schema/definition';
import { type Inventory, RBAC, textsAt } from './inventory';
import { type RisksByVerb, risksOfClaim, risksOfManaged, risksOfPlatformKind } from './risks';
import type { AuditCategory } from './types';

/** A kind that the audit asks about. */
export interface Target {
  readonly resource: string;
  readonly group: string;
  /** `*` for the rest of a group. Where only one of `plural` and `kind` is known, it stands in for the other. */
  readonly plural: string;
  readonly kind: string;
  /** Absent where no definition is known. */
  readonly version?: string;
  /** Undefined where that is not known. */
  readonly namespaced?: boolean;
  readonly category: AuditCategory;
  readonly risks: RisksByVerb;
}

const CORE_GROUP = /^(?:apiextensions|pkg|ops|protection|secrets|.*\.fn|meta\.pkg)\.crossplane\.io$/;

function isProviderGroup(group: string): boolean {
  return /^[a-z0-9.-]+\.(?:crossplane|upbound)\.io$/.test(group) && !CORE_GROUP.test(group);
}

function categoryOf({ group, kind, managed }: KindSummary): AuditCategory | undefined {
  if (managed) return 'managed';
  if (/^(?:Cluster)?ProviderConfig$/.test(kind)) return 'provider-config';
  if (group === 'pkg.crossplane.io') return kind === 'Lock' ? undefined : 'package';
  if (group === 'ops.crossplane.io') return 'composition';
  if (group !== 'apiextensions.crossplane.io' || kind === 'Usage') return undefined;
  return kind.startsWith('Managed') ? 'package' : 'composition';
}

function known(
  { group, kind, plural, scope, versions }: KindSummary,
  category: AuditCategory,
  risks?: RisksByVerb,
): Target {
  risks ??= category === 'managed' ? risksOfManaged(group, kind, true) : risksOfPlatformKind(category, kind);
  const namespaced = scope === 'Namespaced';
  return { resource: `${plural}.${group}`, group, plural, kind, version: versions[0], namespaced, category, risks };
}

/** A provider's kind that a rule or an AppProject names, and that nothing defines. */
function undefinedKind(group: string, word: string): Target[] {
  if (word.includes('/') || /^(?:providerconfigusage|storeconfig)/i.test(word)) return [];
  const category = /^(?:cluster)?providerconfigs?$/i.test(word) ? 'provider-config' : 'managed';
  const risks =
    category === 'managed' ? risksOfManaged(group, word, /^[A-Z]\w*$/.test(word)) : risksOfPlatformKind(category, word);
  const isNamespaced = isNamespacedGroup(group) && !/^clusterproviderconfig/i.test(word);
  const namespaced = isNamespaced || (cloudOfGroup(group) || isNamespacedGroup(group) ? false : undefined);
  return [{ resource: `${word}.${group}`, group, plural: word, kind: word, namespaced, category, risks }];
}

function claimTargets(inventory: Inventory): Target[] {
  const compositions = groupBy(inventory.objects(COMPOSITION), (composition) => {
    const at = (field: string): string => stringAt(composition, 'spec', 'compositeTypeRef', field) ?? '';
    return groupKindOf({ apiVersion: at('apiVersion'), kind: at('kind') });
  });
  return inventory.objects(XRD).flatMap((xrd) => {
    const kinds = kindsDefinedBy(xrd);
    const flows = (compositions.get(`${kinds[0]?.kind}.${kinds[0]?.group}`) ?? []).map(flowOf);
    const composed = flows.flatMap(({ resources }) => resources);
    const risks = composed.flatMap(({ apiVersion, kind }) => {
      if (!apiVersion || !kind) return risksOfClaim([], false);
      const group = groupOf({ apiVersion });
      if (isProviderGroup(group) && !isProviderOwnKind(kind)) return risksOfManaged(group, kind, true);
      return risksOfClaim([], !compositions.has(groupKindOf({ apiVersion, kind })));
    });
    const isWhole = flows.length > 0 && flows.every((flow) => flow.isWhole);
    return kinds.map((kind) => known(kind, 'claim', risksOfClaim(risks, isWhole)));
  });
}

/** The groups and words by which roles, AppProjects and activation policies name providers' kinds. */
function mentions(inventory: Inventory, activations: readonly string[]): [string, string][] {
  const rules = inventory.objects(`Role.${RBAC}`, `ClusterRole.${RBAC}`).flatMap((role) => listAt(role, 'rules'));
  const entries = inventory
    .objects('AppProject.argoproj.io')
    .flatMap((project) => ['cluster', 'namespace'].flatMap((of) => listAt(project, 'spec', `${of}ResourceWhitelist`)));
  const all: [string, string][] = [
    ...rules.flatMap((rule) =>
      textsAt(rule, 'apiGroups')
        .filter(isProviderGroup)
        .flatMap((group) => textsAt(rule, 'resources').map((word): [string, string] => [group, word])),
    ),
    ...entries.map((entry): [string, string] => [stringAt(entry, 'group') ?? '', stringAt(entry, 'kind') ?? '']),
    ...activations.map((name): [string, string] => [name.replace(/^[^.]*\./, ''), name.replace(/\..*/s, '')]),
  ];
  return all.filter(([group, word]) => word && isProviderGroup(group));
}

/** Manifests do not hold the CRDs that providers bring, so their kinds are told from the packages and the mentions. */
function providerTargetsOffline(inventory: Inventory, all: readonly Target[]): Target[] {
  const { schemas, extent, defaultActivations } = inventory.parts;
  const packages = inventory.objects(PROVIDER).map((provider) => packageOf(provider)?.name ?? '');
  const installed = new Set(packages.flatMap((name) => [name, familyOf(name)]));
  const policies = inventory.objects('ManagedResourceActivationPolicy.apiextensions.crossplane.io');
  const activations = [
    ...(defaultActivations ?? ['*']),
    ...policies.flatMap((one) => textsAt(one, 'spec', 'activate')),
  ];
  const isServed = ({ group, kind, version, resource, category }: Target): boolean => {
    if (extent === 'partial' || schemas.find({ apiVersion: `${group}/${version}`, kind })?.source) return true;
    const needsActivation = category === 'managed' && cloudOfGroup(group);
    const isActive = !needsActivation || activations.some((pattern) => matchesGlob(pattern, resource));
    return isActive && installed.has(providerOfGroup(group) ?? '');
  };
  const services = packages.flatMap((name): [string, string][] => {
    const [, cloud, service] = /^provider-(aws|azure|gcp)-(\w+)$/.exec(name) ?? [];
    return cloud && activations.includes('*') ? ['m.', ''].map((m) => [`${service}.${cloud}.${m}upbound.io`, '*']) : [];
  });
  const byGroup = groupBy(all, ({ group }) => group);
  const named = [...mentions(inventory, activations), ...services].flatMap(([group, word]) => {
    const found = (byGroup.get(group) ?? []).filter(({ plural, kind }) => [plural, kind, '*'].includes(word));
    if (found.length > 0 && word !== '*') return found;
    const rest = schemas.lookup({ apiVersion: `${group}/v1`, kind: '*' });
    return rest.status === 'unknown-kind' && rest.groupIsComplete ? found : [...found, ...undefinedKind(group, word)];
  });
  return [...all.filter(isServed), ...named];
}

export function isOfProvider({ category }: Target): boolean {
  return category === 'managed' || category === 'provider-config';
}

/** The kinds of a cluster that act on the cloud, or decide what does. */
export function targetsOf(inventory: Inventory): Target[] {
  const all = inventory.parts.schemas.kinds().flatMap((kind) => {
    const category = categoryOf(kind);
    return category ? known(kind, category) : [];
  });
  const ofProviders = all.filter(isOfProvider);
  const targets = [
    ...(inventory.isLive ? ofProviders : providerTargetsOffline(inventory, ofProviders)),
    ...all.filter((target) => !isOfProvider(target)),
    ...claimTargets(inventory),
  ];
  const unique = [...new Map(targets.map((target) => [target.resource, target])).values()];
  for (const { resource } of unique.filter(({ version }) => !version)) {
    inventory.unknown.add(`No CRD of ${resource} is in the input, so its effect is judged by its name alone.`);
  }
  return unique.sort((a, b) => compareText(a.group, b.group) || compareText(a.plural, b.plural));
}
