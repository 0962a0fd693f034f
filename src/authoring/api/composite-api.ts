import type { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { CompositeResourceDefinition } from '../../../imports/apiextensions.crossplane.io';
import { groupKindOf, type KubeObject } from '../../base/manifest/object';
import { addFinding, freeId, inheritPlace, rememberSite } from '../../synth/construct-findings';
import { captureSite } from '../../synth/source-site';
import { CLOUDS, type Target } from '../clouds/clouds';
import type { ControllerNeeds } from '../clouds/permissions';
import { compose, type ComposeFunction } from '../compose/compose';
import type { ClaimSpec, Fields } from '../compose/schema';
import { NEVER_DELETE } from '../delivery/delivery';
import type { ClusterChart } from '../platform/chart';
import type { Cluster } from '../platform/cluster';
import {
  type Installation,
  type KindSource,
  type Offerable,
  type UsedKind,
  usedKind,
  usedKindOf,
} from '../platform/needs';
import { Platform } from '../platform/platform';
import type { Kind } from '../resource/kind';
import { addClaim, type ClaimOptions } from './claim';
import { type ApiDefinition, type CompositeApiProps, defineApi } from './definition';
import { readCompositions, readDefinition } from './existing-files';
import {
  addAsGiven,
  addComposition,
  apiName,
  compiledPipeline,
  compositionOf,
  functionsCalledBy,
  type Implementation,
} from './implementation';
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

const apiKinds = new WeakMap<Platform, Set<string>>();

/** An API of the platform: an XRD and its Compositions. A cluster installs it with `cluster.offer(api)`. */
export class CompositeApi<
  Spec extends Fields = Fields,
  Status extends Fields = Record<never, never>,
  Claim = ClaimSpec<Spec>,
>
  extends Construct
  implements Offerable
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
  private readonly definition: ApiDefinition;
  private readonly implementations = new Map<Target, Implementation>();
  private readonly controllerNeeds: ControllerNeeds[] = [];
  private isInstalled = false;

  constructor(scope: Construct, id: string, props: CompositeApiProps<Spec, Status>) {
    super(scope, freeId(scope, id));
    rememberSite(this);
    this.definition = props instanceof Existing ? props.definition : defineApi(this, props);
    this.KIND = this.definition.type;
    const platform = Platform.of(this);
    apiKinds.set(platform, (apiKinds.get(platform) ?? new Set<string>()).add(groupKindOf(this.KIND)));
  }

  /**
   * Implements the API on the clusters of one cloud, or on `'any'` other. `describe` runs once, now, on symbolic values,
   * and is compiled to a template for function-go-templating.
   */
  public compose<On extends Target>(on: On, describe: ComposeFunction<On, Spec, Status>): void {
    const { schemas, resolvers } = Platform.of(this);
    const context = {
      id: `${this.node.id}[${on}]`,
      on: on in CLOUDS ? on : ('any' as const),
      api: this.KIND,
      schemas,
      resolvers,
    };
    const { template, objects } = compose(this, context, this.definition.schema, describe);
    this.implement(on, {
      composes: objects.map((object) => usedKindOf(object, schemas, this)),
      compositionsFor: (cluster) => [compositionOf(this.KIND, compiledPipeline(template, cluster, this.KIND))],
    });
  }

  /** Declares what the controller needs in the cloud for this API, beyond what follows from the kinds it composes. */
  public needs(needs: ControllerNeeds): void {
    this.controllerNeeds.push(needs);
  }

  /** Implements the API with a pipeline that is written out, on the clusters of one cloud or on `'any'` other. */
  public usePipeline(on: Target, { steps, composes }: ReadyPipeline): void {
    this.useCompositions(on, [compositionOf(this.KIND, steps)], composes);
  }

  /** Implements the API with existing Composition files, on the clusters of one cloud or on `'any'` other. */
  public useFiles(on: Target, { files, composes }: CompositionFiles): void {
    this.useCompositions(on, readCompositions(files, this.KIND), composes);
  }

  /** Adds a claim to a tenant or, for a cluster-scoped API, to `cluster.resources`. */
  public claim(scope: ClusterChart, name: string, spec: Claim, options: ClaimOptions = {}): ApiObject {
    return addClaim(this, scope, name, spec, options);
  }

  /** @internal */
  public install(cluster: Cluster): Installation {
    this.isInstalled = true;
    const cloud = cluster.account?.cloud.name;
    const implementation = this.implementations.get(cloud ?? 'any') ?? this.implementations.get('any');
    if (!implementation) {
      addFinding(cluster, {
        rule: 'api/not-implemented',
        message: `The cluster offers ${this.KIND.kind}, which has no implementation for ${cloud ?? 'a cluster with no cloud'}.`,
        fix: `Call \`compose('${cloud ?? 'any'}', …)\` on the API, or do not offer it here.`,
      });
    }
    this.requireOffered(cluster, implementation?.composes ?? []);
    const compositions = implementation?.compositionsFor(cluster) ?? [];
    const objects = [
      this.addXrd(cluster, compositions),
      ...compositions.map((one) => addComposition(cluster.compositions, one)),
    ];
    for (const object of objects) inheritPlace(object, this);
    return {
      api: this,
      composes: implementation?.composes ?? [],
      functions: compositions.flatMap(functionsCalledBy),
      needs: this.controllerNeeds,
    };
  }

  /** A claim that is composed needs its API on the cluster, like any other. */
  private requireOffered(cluster: Cluster, composes: readonly UsedKind[]): void {
    const offered = new Set([...cluster.requests.apis].map(({ KIND }) => groupKindOf(KIND)));
    for (const kind of new Set(composes.map(groupKindOf))) {
      if (offered.has(kind) || !apiKinds.get(cluster.platform)?.has(kind)) continue;
      addFinding(cluster, {
        rule: 'claim/not-offered',
        message: `${this.KIND.kind} composes a claim of ${kind}, which the cluster "${cluster.name}" does not offer.`,
        fix: 'Offer that API here too.',
      });
    }
  }

  /** Deleting an XRD deletes every claim of its kind. */
  private addXrd({ compositions: chart }: Cluster, compositions: readonly KubeObject[]): ApiObject {
    const { xrd } = this.definition;
    if ('existing' in xrd) return addAsGiven(chart, CompositeResourceDefinition.KIND, xrd.existing, NEVER_DELETE);
    const name = compositions.length === 1 ? compositions[0]?.metadata?.name : undefined;
    return new CompositeResourceDefinition(chart, apiName(this.KIND), {
      metadata: { annotations: NEVER_DELETE },
      spec: { ...xrd.spec, enforcedCompositionRef: name === undefined ? undefined : { name } },
    });
  }

  private useCompositions(on: Target, compositions: readonly KubeObject[], composes: readonly KindSource[]): void {
    const { schemas } = Platform.of(this);
    this.implement(on, {
      composes: composes.map((source) => usedKind(source, this, schemas)),
      compositionsFor: () => compositions,
    });
  }

  private implement(on: Target, implementation: Implementation): void {
    if (this.isInstalled) {
      throw new Error(
        `${this.KIND.kind} is already installed on a cluster. Implement it before \`synth\`, \`find\` or \`toJson\`.`,
      );
    }
    const targets = [...Object.keys(CLOUDS), 'any'];
    if (targets.includes(on) && !this.implementations.has(on)) return void this.implementations.set(on, implementation);
    const mistake = targets.includes(on)
      ? {
          rule: 'api/implemented-twice',
          message: `${this.KIND.kind} already has an implementation for "${on}".`,
          fix: 'Keep one of them.',
        }
      : { rule: 'props/invalid', message: `"${on}" is not a cloud.`, fix: `Use one of: ${targets.join(', ')}.` };
    addFinding(this, mistake, captureSite());
  }
}

/** Carries a definition from `fromFile` past the constructor's public signature. */
class Existing {
  constructor(public readonly definition: ApiDefinition) {}
}
