import { cloudOfGroup, isProviderOwnKind } from '../../../../base/crossplane/managed';
import { familyOf, parsePackage, providerOfGroup } from '../../../../base/crossplane/packages';
import { groupKindOf, groupOf, type KubeObject, listAt, stringAt } from '../../../../base/manifest/object';
import { oncePerType } from '../../../../base/memo';
import type { Placement } from '../../../gitops';
import { append } from '../../../gitops/collections';
import { matchesGlob } from '../../../gitops/glob';
import { kindsDefinedBy } from '../../../schema/definition';
import { type ClusterView, XRD } from '../../view';
import { actOf, placementsOf } from './need';

export const PROVIDER = 'Provider.pkg.crossplane.io';
const CRD = 'CustomResourceDefinition.apiextensions.k8s.io';
const ACTIVATION_POLICY = 'ManagedResourceActivationPolicy.apiextensions.crossplane.io';
const MANAGED_DEFINITION = 'ManagedResourceDefinition.apiextensions.crossplane.io';
const CORE_GROUP = /^(?:apiextensions|pkg|ops|protection|secrets)\.crossplane\.io$/;

/** One thing that must be in the cluster before a kind is served. */
export interface Prerequisite {
  readonly sort: 'crossplane' | 'crd' | 'xrd' | 'provider' | 'activation';
  readonly what: string;
  readonly suppliers: readonly Placement[];
}

/** By convention, `helm.m.crossplane.io` and `ec2.aws.crossplane.io` come from provider-helm and provider-aws. */
function likelyProviderOf(group: string): string | undefined {
  if (CORE_GROUP.test(group) || group.endsWith('.fn.crossplane.io')) return undefined;
  const name = /(?:^|\.)([a-z0-9-]{2,})\.(?:m\.)?(?:crossplane|upbound)\.io$/.exec(group)?.[1];
  return providerOfGroup(group) ?? (name && `provider-${name}`);
}

function definersIn(cluster: ClusterView): Map<string, Placement[]> {
  const definers = new Map<string, Placement[]>();
  for (const placement of placementsOf(cluster, [...cluster.all(CRD), ...cluster.all(XRD)])) {
    for (const { kind, group } of kindsDefinedBy(placement.manifest.object))
      append(definers, `${kind}.${group}`, placement);
  }
  return definers;
}

const packageOf = ({ manifest }: Placement): ReturnType<typeof parsePackage> =>
  parsePackage(stringAt(manifest.object, 'spec', 'package') ?? '');

/** A member of a family installs the family too. */
function providersIn(cluster: ClusterView): Map<string, Placement[]> {
  const providers = new Map<string, Placement[]>();
  for (const placement of placementsOf(cluster, cluster.all(PROVIDER))) {
    const name = packageOf(placement).name.replace('upjet-', '');
    for (const served of new Set([name, familyOf(name) ?? name])) append(providers, served, placement);
  }
  return providers;
}

function providerFor(group: string, cluster: ClusterView): Prerequisite | undefined {
  const name = likelyProviderOf(group);
  if (name === undefined) return undefined;
  const providers = cluster.memo(providersIn);
  const cloud = cloudOfGroup(group);
  // Before the families, one package served all of a cloud.
  const suppliers = providers.get(name) ?? (cloud && providers.get(`provider-${cloud}`)) ?? [];
  return { sort: 'provider', what: name, suppliers };
}

/** From v2, these providers leave each kind without a CRD until it is activated. */
function needsActivation(object: KubeObject, providers: readonly Placement[]): boolean {
  if (!cloudOfGroup(groupOf(object)) || isProviderOwnKind(object.kind)) return false;
  return providers.length > 0 && providers.every((provider) => !/^v?[01]\b/.test(packageOf(provider).tag ?? ''));
}

function activationFor(object: KubeObject, cluster: ClusterView): Prerequisite | undefined {
  const group = groupOf(object);
  const plural = cluster.schemas.summary(object)?.plural;
  const name = `${plural ?? '<plural>'}.${group}`;
  // Without the kind's plural, any name in its group may be the right one.
  const activates = (pattern: unknown): boolean =>
    typeof pattern === 'string' && (matchesGlob(pattern, name) || (!plural && pattern.endsWith(`.${group}`)));
  // Unless the chart's values say otherwise, everything is active from the start.
  if (cluster.deployment.crossplane?.defaultActivations?.some(activates) ?? true) return undefined;
  const policies = cluster
    .all(ACTIVATION_POLICY)
    .filter((policy) => listAt(policy.object, 'spec', 'activate').some(activates));
  const definition = cluster.get(MANAGED_DEFINITION, name);
  const byHand = definition && stringAt(definition.object, 'spec', 'state') === 'Active' ? [definition] : [];
  return {
    sort: 'activation',
    what: `the activation of ${name}`,
    suppliers: placementsOf(cluster, [...policies, ...byHand]),
  };
}

function findPrerequisites(object: KubeObject, cluster: ClusterView): Prerequisite[] {
  const group = groupOf(object);
  const definers = cluster.memo(definersIn).get(groupKindOf(object));
  if (definers) {
    const isXr = definers.every(({ manifest }) => groupKindOf(manifest.object) === XRD);
    return [{ sort: isXr ? 'xrd' : 'crd', what: `the ${isXr ? 'XRD' : 'CRD'} of ${object.kind}`, suppliers: definers }];
  }
  if (CORE_GROUP.test(group)) {
    const unit = cluster.deployment.crossplane?.unit;
    return unit ? [{ sort: 'crossplane', what: 'Crossplane', suppliers: [actOf(unit, 0)] }] : [];
  }
  const provider = providerFor(group, cluster);
  const activation =
    provider && needsActivation(object, provider.suppliers) ? activationFor(object, cluster) : undefined;
  return [provider, activation].filter((prerequisite) => prerequisite !== undefined);
}

const prerequisitesByKind = (cluster: ClusterView): ((object: KubeObject) => Prerequisite[]) =>
  oncePerType((type) => findPrerequisites({ ...type }, cluster));

/** What serves an object's kind in this cluster. Empty for Kubernetes' own kinds, and where nothing is known. */
export function prerequisitesOf(object: KubeObject, cluster: ClusterView): readonly Prerequisite[] {
  return cluster.memo(prerequisitesByKind)(object);
}
