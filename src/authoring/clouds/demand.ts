import { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { cloudOfGroup, EXTERNAL_NAME, type Lifecycle, MANAGEMENT_POLICIES } from '../../base/crossplane/managed';
import { PINNED_CONFIG } from '../../base/crossplane/organisation';
import { allows } from '../../base/crossplane/policies';
import { groupKindOf, groupOf, type KubeObject, stringAt } from '../../base/manifest/object';
import { addFinding } from '../../synth/construct-findings';
import type { Pin } from '../accounts/pins';
import type { Cluster } from '../platform/cluster';
import type { Derivation } from '../platform/derive';
import type { AdoptedKind, UsedKind } from '../platform/needs';
import { type Declared, type NeedsShape, readNeeds } from './read-needs';

export type Verb = 'read' | 'write' | 'delete';

/** One use of a managed kind: by an API, or by an object in a chart. */
export interface Use {
  /** `Role.iam`, for the namespaced and the legacy group alike. */
  readonly kind: string;
  readonly verbs: readonly Verb[];
  /** Absent for what is composed, since each claim gives other names. */
  readonly object?: KubeObject;
  readonly source: UsedKind;
  /** Whether a chart holds it or the cluster activates it, so that no API can declare what it needs. */
  readonly isOwn?: boolean;
  /** For what a claim adopts, and for what it composes on that: the adopted resource. */
  readonly adopted?: { readonly kind: string; readonly name: string };
  /** Whether a declaration lists its kind. */
  readonly isDeclared: boolean;
  /** Whether its API, or the cluster, says what may be granted. */
  readonly hasGrants: boolean;
}

/** All that a cluster asks of its controller in one account. */
export interface Demand<Permission, Grant> {
  readonly uses: readonly Use[];
  readonly controller: readonly Permission[];
  readonly grants: readonly Grant[];
}

/** Gives a cloud its demand, once it has said what its declarations look like. */
export type DemandReader = <Permission, Grant>(shape: NeedsShape<Permission, Grant>) => Demand<Permission, Grant>;

/** `Role.iam.aws.m.upbound.io` is `Role.iam`. */
function shortKind(type: { readonly apiVersion: string; readonly kind: string }): string {
  return groupKindOf(type).replace(/\.(?:aws|azure|gcp)\.(?:m\.)?upbound\.io$/, '');
}

function objectOf(construct: IConstruct): KubeObject | undefined {
  try {
    return construct instanceof ApiObject ? (construct.toJson() as KubeObject) : undefined;
  } catch {
    // Its chart reports an object that cannot be written.
    return undefined;
  }
}

const VERBS: Readonly<Record<Lifecycle, readonly Verb[]>> = {
  manage: ['read', 'write', 'delete'],
  retain: ['read', 'write'],
  observe: ['read'],
};

function verbsOf(object: KubeObject): Verb[] {
  const verbs: Verb[] = ['read'];
  if (allows(object, 'Create') || allows(object, 'Update')) verbs.push('write');
  if (allows(object, 'Delete')) verbs.push('delete');
  return verbs;
}

function useOf(source: UsedKind, declared: readonly Declared<unknown, unknown>[], object?: KubeObject): Use {
  const kind = shortKind(source);
  return {
    kind,
    verbs: object ? verbsOf(object) : (VERBS[source.lifecycle ?? 'manage'] ?? []),
    object,
    source,
    isDeclared: declared.some(({ kinds }) => kinds.some((listed) => shortKind(listed) === kind)),
    hasGrants: declared.some(({ grants }) => grants !== undefined),
  };
}

/** As if the resource were a chart's own. What an API declares is for the names that it mints, so it does not count. */
function adoptedUses(adoption: AdoptedKind, own: readonly Declared<unknown, unknown>[]): Use[] {
  const { kind: source, request, forProvider, dependants } = adoption;
  const name = request.externalName;
  const adopted = { kind: shortKind(source), name };
  const object = {
    apiVersion: source.apiVersion,
    kind: source.kind,
    metadata: { annotations: { [EXTERNAL_NAME]: name } },
    spec: { forProvider, managementPolicies: MANAGEMENT_POLICIES[source.lifecycle ?? 'observe'] },
  };
  return [
    { ...useOf(source, own, object), adopted },
    // Whatever is wrong with these kinds is reported where the API composes them.
    ...dependants.map((used) => ({ ...useOf(used, own), adopted, isDeclared: true, hasGrants: true })),
  ];
}

/** An account gets what an API needs only if a claim can be in it. */
export function demandOf(cluster: Cluster, pin: Pin, derivation: Derivation): DemandReader {
  const { account, config, further, tenants } = pin;
  const cloud = account.cloud.name;
  const isHere = (used: UsedKind): boolean => used.isManaged && cloudOfGroup(groupOf(used)) === cloud;
  const facts = { ...cluster.factsIn(account), tenants, values: {} };
  const composed = new Set(derivation.installations.flatMap(({ composes }) => composes));
  const installations = derivation.installations.filter(({ values }) => values.has(pin));
  const ownNeeds = [
    ...pin.ownNeeds,
    ...(further ? [] : derivation.pins.flatMap((one) => one.account.asksOfHome ?? [])),
  ];

  return (shape) => {
    const own = ownNeeds.flatMap((needs) => readNeeds(further ?? cluster, needs, cloud, facts, shape));
    const apis = installations.map(({ api, composes, needs, values }) => ({
      composes,
      declared: needs.flatMap((one) => readNeeds(api, one, cloud, { ...facts, values: values.get(pin) }, shape)),
    }));
    const declared = [...own, ...apis.flatMap((api) => api.declared)];
    const adoptions = installations.flatMap(({ adopted }) => adopted).filter((one) => one.pin === pin);
    return {
      uses: [
        ...derivation.managedKinds
          .filter((used) => isHere(used) && !composed.has(used) && (used.config ?? PINNED_CONFIG) === config)
          .map((used) => ({ ...useOf(used, own, objectOf(used.usedBy)), isOwn: true })),
        ...apis.flatMap((api) => api.composes.filter(isHere).map((used) => useOf(used, [...api.declared, ...own]))),
        ...adoptions.flatMap((one) => adoptedUses(one, own)).filter(({ source }) => isHere(source)),
      ],
      controller: declared.flatMap(({ controller }) => controller),
      grants: declared.flatMap(({ grants }) => grants ?? []),
    };
  };
}

export function externalNameOf({ object }: Use): string | undefined {
  return stringAt(object, 'metadata', 'annotations', EXTERNAL_NAME);
}

/** Whether the cloud resource exists already, so that a permission can be bound to it alone. */
export function isExisting({ source, verbs }: Use): boolean {
  return source.adopts !== undefined || verbs.length === 1;
}

/** The names of the resources of one kind that claims have adopted and control. */
export function controlledByClaims(uses: readonly Use[], kind: string): string[] {
  return uses.flatMap(
    (use) => (use.kind === kind && use.adopted && use.verbs.includes('write') && use.source.adopts) || [],
  );
}

/** A string in the `forProvider` of a chart's own resource. */
export function settingOf({ object }: Use, ...path: string[]): string | undefined {
  return stringAt(object, 'spec', 'forProvider', ...path) ?? stringAt(object, 'spec', 'initProvider', ...path);
}

/** Those of a kind's actions that a use calls for. Each list is separated by spaces. */
export function actionsFor({ verbs }: Use, actions: Partial<Record<Verb, string>>): string[] {
  return verbs.flatMap((verb) => actions[verb]?.split(' ') ?? []);
}

export function warn({ source }: Use, rule: string, message: string, fix: string): void {
  addFinding(source.usedBy, { rule, severity: 'warning', message, fix });
}

function declaration(use: Use, fields: string): string {
  const isOwn = use.adopted ?? use.isOwn;
  const receiver = isOwn ? ((use.source.config ?? PINNED_CONFIG) === PINNED_CONFIG ? 'cluster' : 'account') : 'api';
  return `\`${receiver}.needs({ ${cloudOfGroup(groupOf(use.source))}: { ${fields} } })\``;
}

/** For a kind that we know nothing of. */
export function warnUnlessDeclared(use: Use): void {
  if (use.isDeclared) return;
  warn(
    use,
    'identity/unknown-kind',
    `Nothing says what the controller needs for ${groupKindOf(use.source)}, so it gets no permission for it.`,
    `Declare it: ${declaration(use, `kinds: [${use.source.kind}], controller: […]`)}.`,
  );
}

/** For a kind that gives access to an identity. */
export function warnUnlessGrants(use: Use): void {
  if (use.hasGrants || !use.verbs.includes('write')) return;
  warn(
    use,
    'identity/no-grants',
    `${groupKindOf(use.source)} gives access, and nothing says what it may give, so the cloud would not honour it.`,
    `List what may be given: ${declaration(use, 'grants: […]')}.`,
  );
}

/** A name goes into a policy only if it cannot match more than itself. */
export function isExactName(use: Use, name: string, pattern: RegExp): boolean {
  if (pattern.test(name)) return true;
  warn(
    use,
    'identity/bad-name',
    `${JSON.stringify(name)} is not a name that the cloud accepts here, so the controller gets no access to it.`,
    'Give the exact name of one resource.',
  );
  return false;
}
