import type { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import type { KubeObject } from '../../base/manifest/object';
import { freeId, rememberSite } from '../../synth/construct-findings';
import { captureSite, type SourceSite } from '../../synth/source-site';
import type { Pin } from '../accounts/pins';
import { CLOUDS, type Target } from '../clouds/clouds';
import type { ControllerNeeds } from '../clouds/permissions';
import { compose, type ComposeFunction } from '../compose/compose';
import type { ClaimSpec, DefaultedSpec, Fields } from '../compose/schema';
import type { ClusterChart } from '../platform/chart';
import type { Cluster } from '../platform/cluster';
import { type Installation, type KindSource, type Offerable, usedKind, usedKindOf } from '../platform/needs';
import type { Offer } from '../platform/offer';
import { Platform } from '../platform/platform';
import type { Tenant } from '../platform/tenant';
import type { Kind } from '../resource/kind';
import { type Adoption, requestAdoptions } from './adoption';
import { bindTemplate } from './binding';
import { addClaim, type ClaimOptions } from './claim';
import { type ApiDefinition, type CompositeApiProps, defineApi } from './definition';
import { readCompositions, readDefinition } from './existing-files';
import { compiledPipeline, compositionOf, type Implementation } from './implementation';
import { type ImplementationOptions, Implementations } from './implementations';
import { installApi } from './install';
import { limitsOn, type Restrictions } from './restrictions';
import type { PipelineStep } from './steps';

export interface ExistingApiProps {
  /** The file that holds the XRD, from the working directory. It is installed as it is. */
  readonly file: string;
}

interface Declared {
  /** Every kind that can be composed. Their providers, activations and RBAC are derived from this list. */
  readonly composes: readonly KindSource[];
}

export interface ReadyPipeline extends Declared {
  readonly steps: readonly PipelineStep[];
}

export interface CompositionFiles extends Declared {
  /** Files of Compositions, from the working directory. They are installed as they are. */
  readonly files: readonly string[];
}

/** An API of the platform: an XRD and its Compositions. A cluster installs it with `cluster.offer(api)`. */
export class CompositeApi<
  Spec extends Fields = Fields,
  Status extends Fields = Record<never, never>,
  Claim = ClaimSpec<Spec>,
  Values extends Fields = Record<never, never>,
>
  extends Construct
  implements Offerable<ClaimSpec<Values>>
{
  /** An API from an existing XRD. `Claim` is the type of a claim's `spec`, which synth checks against the XRD. */
  public static fromFile<Claim extends object = Record<string, unknown>>(
    scope: Construct,
    id: string,
    props: ExistingApiProps,
  ): CompositeApi<Fields, Fields, Claim> {
    return new CompositeApi(scope, id, new Existing(readDefinition(props.file)) as never);
  }

  /** The kind of its claims. */
  public readonly KIND: Kind;
  /** Only for the type of `offer`'s values. It is never set. */
  declare public readonly VALUES?: ClaimSpec<Values>;
  private readonly definition: ApiDefinition;
  private readonly implementations: Implementations;
  private readonly controllerNeeds: ControllerNeeds<never>[] = [];
  private readonly restrictions: { given: Restrictions; site: SourceSite }[] = [];
  private readonly tenantSetups: ((tenant: Tenant) => void)[] = [];
  private isInstalled = false;

  constructor(scope: Construct, id: string, props: CompositeApiProps<Spec, Status, Values>) {
    super(scope, freeId(scope, id));
    rememberSite(this);
    this.definition = props instanceof Existing ? props.definition : defineApi(this, props);
    this.KIND = this.definition.type;
    this.implementations = new Implementations(this, this.KIND.kind);
  }

  /**
   * Implements the API on the clusters of one cloud, or on `'any'` other. `describe` runs once, now, on symbolic values,
   * and is compiled to a template for function-go-templating.
   */
  public compose<On extends Target>(
    on: On,
    describe: ComposeFunction<On, Spec, Status, Values>,
    options: ImplementationOptions = {},
  ): void {
    const { schemas, resolvers } = Platform.of(this);
    const context = {
      id: `${this.node.id}[${on}${options.name === undefined ? '' : `, ${options.name}`}]`,
      on: on in CLOUDS ? on : ('any' as const),
      api: this.KIND,
      values: this.definition.values,
      schemas,
      resolvers,
    };
    const { compiled, objects } = compose(this, context, this.definition.schema, describe);
    this.implement(on, options, {
      composes: objects.map((object) => usedKindOf(object, schemas, this)),
      isSound: compiled !== undefined,
      program: compiled?.program,
      compositionsFor: (binding) => {
        const template = compiled && bindTemplate(compiled.program, compiled.template, binding);
        return [compositionOf(this.KIND, compiledPipeline(template))];
      },
    });
  }

  /** Declares what the controller needs in the cloud for this API, beyond what follows from the kinds it composes. */
  public needs(needs: ControllerNeeds<DefaultedSpec<Values>>): void {
    this.controllerNeeds.push(needs);
  }

  /** Has admission refuse these values in the claims of all but some tenants. */
  public restrict(restrictions: Restrictions): void {
    this.requireOpen();
    this.restrictions.push({ given: restrictions, site: captureSite() });
  }

  /** Adds objects to each tenant of each cluster that offers the API: what its claims share, and what must outlive them. */
  public forEachTenant(setUp: (tenant: Tenant) => void): void {
    this.requireOpen();
    this.tenantSetups.push(setUp);
  }

  /** Implements the API with a pipeline that is written out, on the clusters of one cloud or on `'any'` other. */
  public usePipeline(on: Target, { steps, composes }: ReadyPipeline, options: ImplementationOptions = {}): void {
    this.implement(on, options, this.written([compositionOf(this.KIND, steps)], composes));
  }

  /** Implements the API with existing Composition files, on the clusters of one cloud or on `'any'` other. */
  public useFiles(on: Target, { files, composes }: CompositionFiles, options: ImplementationOptions = {}): void {
    this.implement(on, options, this.written(readCompositions(files, this.KIND), composes));
  }

  /** Adds a claim to a tenant or, for a cluster-scoped API, to `cluster.resources`. */
  public claim(scope: ClusterChart, name: string, spec: Claim, options: ClaimOptions = {}): ApiObject {
    return addClaim(this, scope, name, spec, options);
  }

  /**
   * Binds existing cloud resources to the claim with this name, by their ids in `compose`. The claim may be in the
   * platform's code or in the team's own repository.
   */
  public adopt(scope: ClusterChart, name: string, resources: Readonly<Record<string, Adoption>>): void {
    requestAdoptions(this, scope, name, resources);
  }

  /** @internal */
  public install(cluster: Cluster, offer: Offer, pins: readonly Pin[]): Installation {
    this.isInstalled = true;
    for (const tenant of cluster.tenants.values()) for (const setUp of this.tenantSetups) setUp(tenant);
    const choice = this.implementations.choose(cluster, offer, pins);
    return {
      ...installApi(this, this.definition, choice, { cluster, offer, pins }),
      needs: this.controllerNeeds,
      limits: this.restrictions.flatMap((given) => limitsOn(cluster, this, this.definition.schema, given)),
    };
  }

  private written(compositions: readonly KubeObject[], composes: readonly KindSource[]): Implementation {
    const { schemas } = Platform.of(this);
    return {
      composes: composes.map((source) => usedKind(source, this, schemas)),
      isSound: true,
      compositionsFor: () => compositions,
    };
  }

  private implement(on: Target, options: ImplementationOptions, implementation: Implementation): void {
    this.requireOpen();
    this.implementations.add(on, implementation, options);
  }

  private requireOpen(): void {
    if (!this.isInstalled) return;
    throw new Error(
      `${this.KIND.kind} is already installed on a cluster. Implement it before \`synth\`, \`find\` or \`toJson\`.`,
    );
  }
}

/** Carries a definition from `fromFile` past the constructor's public signature. */
class Existing {
  constructor(public readonly definition: ApiDefinition) {}
}
