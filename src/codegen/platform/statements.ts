import { isManaged, isProviderConfig } from '../../analysis/check/resources';
import { compact, without } from '../../analysis/migrate/files/draft';
import { nameOf } from '../../analysis/migrate/kinds';
import { xrdScope } from '../../analysis/schema/definition';
import { CROSSPLANE_NAMESPACE } from '../../base/crossplane/releases';
import { groupKindOf, groupOf, type JsonRecord, type KubeObject, recordAt } from '../../base/manifest/object';
import { isDnsLabel, kebabCase } from '../../base/names';
import { pascalCase } from '../types/type-names';
import { type Api, type Contents, typeKey } from './contents';
import { specSchemaOf } from './spec-types';
import { call, code, nameGiver, satisfying } from './values';

/** What a program calls an API and the type of its `spec`. */
export interface ApiNames {
  readonly variable: string;
  readonly type: string;
}

/** What Crossplane adds to the spec of an XR or a claim. */
const MACHINERY =
  /^(?:crossplane|composition(?:Revision)?(?:Ref|Selector)|compositionUpdatePolicy|compositeDeletePolicy|resourceRefs?|claimRef|writeConnectionSecretToRef)$/;

const canBeTenant = (namespace: string): boolean =>
  isDnsLabel(namespace) && !/^kube-/.test(namespace) && ![CROSSPLANE_NAMESPACE, 'argocd'].includes(namespace);

/** Writes each object as an expression that adds it to the right chart. */
export class Statements {
  /** By namespace, the variable of each one that holds a claim. */
  public readonly tenants = new Map<string, string>();
  private readonly idFor = nameGiver('-');

  constructor(
    private readonly contents: Contents,
    private readonly names: ReadonlyMap<Api, ApiNames>,
  ) {
    const variableFor = nameGiver('_');
    for (const { object } of contents.objects) {
      const namespace = object.metadata?.namespace ?? '';
      if (!contents.apiOfType.has(typeKey(object)) || !canBeTenant(namespace) || this.tenants.has(namespace)) continue;
      this.tenants.set(namespace, variableFor(`tenant${pascalCase(namespace)}`));
    }
  }

  public chartOf(object: KubeObject): string {
    const [kind, namespace] = [groupKindOf(object), object.metadata?.namespace];
    const tenant = this.tenants.get(kind === 'Namespace' ? nameOf(object) : (namespace ?? ''));
    if (isProviderConfig(object)) return 'cluster.providerConfigs';
    if (isManaged(object, this.contents.schemas.summary(object))) return 'cluster.resources';
    if (tenant) return tenant;
    if (kind === 'Namespace' && nameOf(object) === CROSSPLANE_NAMESPACE) return 'cluster.core';
    // What a provider's pod or config needs is there before them.
    const isEarly =
      /^(?:Namespace|ServiceAccount|Secret|ConfigMap|CustomResourceDefinition|ManagedResourceActivationPolicy)(?:\.|$)/.test(
        kind,
      );
    if (isEarly || groupOf(object) === 'pkg.crossplane.io') return 'cluster.providers';
    return /^(?:apiextensions\.crossplane|rbac\.authorization\.k8s)\.io$/.test(groupOf(object)) &&
      object.kind !== 'Usage'
      ? 'cluster.compositions'
      : 'cluster.resources';
  }

  public expressionFor(object: KubeObject): string {
    const api = this.contents.apiOfType.get(typeKey(object));
    const names = api && this.names.get(api);
    const chart = this.chartOf(object);
    const props = without(object, 'status');
    const id = this.idFor(kebabCase(`${object.kind} ${nameOf(object)}`));
    if (!api || !names) return call('new ApiObject', code(chart), id, props);

    const entries = Object.entries(recordAt(object, 'spec'));
    const isOwn = ([key]: [string, unknown]): boolean => !MACHINERY.test(key) || !!specSchemaOf(api).properties?.[key];
    const [own, machinery] = [entries.filter(isOwn), entries.filter((entry) => !isOwn(entry))].map((each): JsonRecord =>
      Object.fromEntries(each),
    );
    const { name, namespace, labels, annotations, ...more } = object.metadata ?? {};
    const isPlain = !compact({ ...machinery, ...more });
    const isAtHome = xrdScope(api.xrd.object) === 'Namespaced' ? chart.startsWith('tenant') : !namespace;
    if (isPlain && isAtHome)
      return call(`${names.variable}.claim`, code(chart), name, own, compact({ labels, annotations }));
    const typed = satisfying(own, names.type);
    return call('new ApiObject', code(chart), id, {
      ...props,
      spec: compact({ ...machinery }) ? { '...': typed, ...machinery } : typed,
    });
  }

  /** cdk8s gives its chart's namespace to an object whose scope synth does not know. */
  public needsNamespaceRemoved(object: KubeObject): boolean {
    return !object.metadata?.namespace && !this.contents.schemas.summary(object);
  }
}
