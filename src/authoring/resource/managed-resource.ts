import type { Construct } from 'constructs';
import {
  defaultLifecycle,
  EXTERNAL_NAME,
  type Lifecycle,
  managedFacts,
  MANAGEMENT_POLICIES,
} from '../../base/crossplane/managed';
import { PINNED_CONFIG } from '../../base/crossplane/organisation';
import type { JsonRecord } from '../../base/manifest/object';
import { addFinding } from '../../synth/construct-findings';
import { CustomResource, type ResourceMetadata } from './custom-resource';
import { hostOf, observerOf, type Placement } from './host';
import type { ManagedKind } from './kind';
import { checkKnownProps, checkProp, matching, oneOf } from './props';
import { type Input, isRef, type Members, type Observed, type Ref } from './ref';

export interface ManagedResourceProps<ForProvider, InitProvider> {
  /** The cloud resource's settings, which Crossplane keeps as they are given. */
  readonly forProvider: Members<ForProvider>;

  /**
   * Settings that are used at creation and may drift afterwards.
   *
   * @default - none
   */
  readonly initProvider?: Members<InitProvider>;

  /**
   * `manage` deletes the cloud resource with the object, `retain` leaves it, and `observe` only reads it.
   *
   * @default - `retain` for kinds that hold data and for their settings, else `manage`
   */
  readonly lifecycle?: Lifecycle;

  /**
   * The exact name in the cloud. A resource that already has this name is adopted, whoever made it.
   *
   * @default - a name that no other cluster, namespace, claim or id gets, where the cloud lets us choose
   */
  readonly externalName?: Input<string>;

  /**
   * The exact name of a resource that exists already. It is only observed, until a `lifecycle` takes control. For a
   * claim's resource, use `api.adopt`.
   *
   * @default - nothing is adopted
   */
  readonly adopt?: string;

  /**
   * The readable part of the cloud name that the platform chooses. Changing it changes the name.
   *
   * @default - the namespace, the claim's name and the id
   */
  readonly namePart?: Input<string>;

  /**
   * The Secret, in the resource's namespace, that the provider writes connection details to.
   *
   * @default - none, unless a composition reads a connection detail
   */
  readonly writeConnectionSecretToRef?: Members<{ readonly name: string; readonly namespace?: string }>;

  /**
   * The id that this resource had before. The object and the cloud resource keep the names that came from it.
   *
   * @default - it was never renamed
   */
  readonly formerId?: string;

  /** @default - only a name */
  readonly metadata?: Members<ResourceMetadata>;
}

type AnyProps = ManagedResourceProps<object, object>;

const PROPS = [
  'forProvider',
  'initProvider',
  'lifecycle',
  'externalName',
  'adopt',
  'namePart',
  'formerId',
  'writeConnectionSecretToRef',
  'metadata',
] satisfies (keyof AnyProps)[];

const MISPLACED_PROPS: Readonly<Record<string, string>> = {
  providerConfigRef: 'Remove it: the platform pins the provider config.',
  managementPolicies: 'Use `lifecycle`.',
  deletionPolicy: "Use `lifecycle: 'retain'` or `lifecycle: 'manage'`.",
  spec: 'Pass `forProvider` directly, with no `spec` around it.',
};

function control(kind: ManagedKind, lifecycle: Lifecycle, config = PINNED_CONFIG): JsonRecord {
  const managementPolicies = MANAGEMENT_POLICIES[lifecycle];
  if (kind.scope === 'Namespaced') {
    return { managementPolicies, providerConfigRef: { kind: 'ClusterProviderConfig', name: config } };
  }
  // Cluster-scoped kinds are older, and some have no management policies.
  return {
    deletionPolicy: lifecycle === 'manage' ? 'Delete' : 'Orphan',
    managementPolicies: lifecycle === 'observe' ? managementPolicies : undefined,
    providerConfigRef: { name: config },
  };
}

export const EXACT_NAME = matching(/^[^\s*?]+$/, 'the exact name or id of one resource in the cloud', 'acme-reports');

function checkAdoption(resource: Construct, { adopt, externalName }: AnyProps): void {
  const report = (message: string, fix: string): void =>
    addFinding(resource, { rule: 'props/invalid', field: 'adopt', message, fix });
  if (hostOf(resource)?.observer) {
    report('Inside `compose`, every claim would adopt this one resource.', 'Bind it to one claim with `api.adopt`.');
  } else if (externalName !== undefined) {
    report('Both `adopt` and `externalName` name the resource.', 'Remove `externalName`.');
  } else checkProp(resource, 'adopt', adopt, EXACT_NAME);
}

/** A reference in place of the whole map is refused later, with its own message. */
function annotatedName(annotations: unknown): string | undefined {
  return isRef(annotations) ? undefined : (annotations as Record<string, string> | undefined)?.[EXTERNAL_NAME];
}

/** The base of generated managed-resource classes. It works in a chart and inside `compose`. */
export class ManagedResource<AtProvider = unknown> extends CustomResource {
  public readonly lifecycle: Lifecycle;
  /** @internal The name of its provider config. */
  public readonly config: string;
  /** @internal The name of the existing resource that it adopts. */
  public readonly adopts?: string;
  private readonly placement: Placement;

  constructor(scope: Construct, currentId: string, kind: ManagedKind, props: AnyProps) {
    const id = props.formerId ?? currentId;
    const { metadata, adopt, externalName = adopt, namePart, initProvider, writeConnectionSecretToRef } = props;
    const lifecycle = props.lifecycle ?? (adopt === undefined ? defaultLifecycle(kind) : 'observe');
    const forProvider = (props.forProvider ?? {}) as JsonRecord;
    const placement: Placement = hostOf(scope)?.place(scope, {
      id,
      kind,
      lifecycle,
      forProvider,
      externalName: externalName ?? annotatedName(metadata?.annotations),
      namePart,
      metadata,
    }) ?? { forProvider, externalName, cloudName: externalName };

    const particular = Object.fromEntries(Object.entries(props).filter(([key]) => kind.specFields?.includes(key)));
    const spec = { ...particular, forProvider: placement.forProvider, initProvider, writeConnectionSecretToRef };
    super(scope, id, kind, { metadata, spec: { ...spec, ...control(kind, lifecycle, placement.config) } });
    // A reference is turned into its token when the metadata is written.
    if (placement.externalName !== undefined)
      this.metadata.addAnnotation(EXTERNAL_NAME, placement.externalName as string);
    this.lifecycle = lifecycle;
    this.config = placement.config ?? PINNED_CONFIG;
    this.adopts = adopt;
    this.placement = placement;
    checkKnownProps(this, props, [...PROPS, ...(kind.specFields ?? [])], MISPLACED_PROPS);
    if (adopt !== undefined) checkAdoption(this, props);
    checkProp(this, 'lifecycle', lifecycle, oneOf(Object.keys(MANAGEMENT_POLICIES) as [Lifecycle]));
    if (namePart !== undefined && !managedFacts(kind).naming) {
      addFinding(this, {
        rule: 'props/invalid',
        field: 'namePart',
        message: `The platform does not choose the cloud name of a ${kind.kind}, so \`namePart\` would have no effect.`,
        fix: 'Remove it. To choose the name yourself, set `externalName`, or the field of `forProvider` that holds it.',
      });
    }
  }

  /** Inside `compose`: what the cloud reports. Whatever reads it waits for it. */
  public get atProvider(): Observed<AtProvider> {
    return observerOf(this).field(this, ['status', 'atProvider']) as Observed<AtProvider>;
  }

  /** The resource's name in the cloud, for the kinds where it is known before the resource exists. */
  public get cloudName(): Input<string> {
    if (this.placement.cloudName !== undefined) return this.placement.cloudName;
    throw new Error(`${this.node.path}: the cloud names a ${this.kind}. Read \`atProvider\`, or set \`externalName\`.`);
  }

  /** Inside `compose`: one key of the resource's connection secret. It can go only into a Secret. */
  public connectionDetail(key: string): Ref<string> {
    return observerOf(this).connectionDetail(this, key);
  }
}
