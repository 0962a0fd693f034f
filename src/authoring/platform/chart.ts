import { ApiObject, Chart } from 'cdk8s';
import type { Construct, IConstruct } from 'constructs';
import { cloudOfGroup } from '../../base/crossplane/managed';
import { messageOf } from '../../base/errors';
import { type Finding, FindingsError, hasErrors } from '../../base/manifest/finding';
import type { Scope } from '../../base/manifest/kind-schema';
import { groupOf, type KubeObject, stringAt } from '../../base/manifest/object';
import { kebabCase, shorten } from '../../base/names';
import { findingsOf, placeOf, rememberSite } from '../../synth/construct-findings';
import type { Rendered } from '../../synth/output';
import { place } from '../clouds/placement';
import { CustomResource } from '../resource/custom-resource';
import { type ResourceHost, setHost } from '../resource/host';
import { addressRewriter, stableId } from '../resource/stable-names';
import type { Cluster } from './cluster';

export interface ChartPlace {
  /** Relative to the cluster's folder. */
  readonly folder: string;
  /** The default for its objects, and its Application's destination. */
  readonly namespace: string;
  /** Whether an object that leaves Git is deleted from the cluster. */
  readonly prune?: boolean;
}

/** @internal Places the resources of a chart, or of a part of one, in an account. Without `config`, it is the cluster's own. */
export function hostIn(chart: ClusterChart, facts: () => Cluster['facts'], config?: string): ResourceHost {
  return {
    objectName: (_scope, objectId) => objectId,
    place: (_scope, request) => ({
      ...place(request, {
        fact: (name) => facts()[name] ?? '',
        namespace: stringAt(request, 'metadata', 'namespace') ?? chart.place.namespace,
        resource: stringAt(request, 'metadata', 'name') ?? request.id,
      }),
      config: cloudOfGroup(groupOf(request.kind)) && config,
    }),
  };
}

/** One folder of a cluster's output. Any cdk8s construct can be added to it. */
export class ClusterChart extends Chart {
  /** cdk8s's own would have every chart be an instance of every subclass. */
  public static override [Symbol.hasInstance]<T extends Chart>(this: { prototype: T }, value: unknown): value is T {
    return Object.prototype.isPrototypeOf.call(this.prototype, value as object);
  }

  /** @internal */
  public readonly place: ChartPlace;

  /** @internal */
  constructor(
    scope: Construct,
    id: string,
    public readonly cluster: Cluster,
    chartPlace: ChartPlace,
  ) {
    super(scope, id, { namespace: chartPlace.namespace });
    this.place = chartPlace;
    setHost(
      this,
      hostIn(this, () => cluster.facts),
    );
  }

  public override generateObjectName(apiObject: ApiObject): string {
    rememberSite(apiObject);
    return shorten(kebabCase(stableId(apiObject)), apiObject.kind === 'CronJob' ? 52 : 63);
  }

  /** The chart's objects, derived ones included. Unlike cdk8s's, it does not walk the other clusters. */
  public override toJson(): KubeObject[] {
    if (!this.cluster.derive()) return [];
    const { rendered, findings } = this.render();
    const all = [...this.cluster.platform.findings(), ...this.cluster.findings(), ...findings];
    if (hasErrors(all)) throw new FindingsError(all);
    return rendered.map(({ object }) => object);
  }

  /** @internal Undefined for a kind whose CRD is neither imported nor in this cluster. */
  public scopeOf(apiObject: ApiObject): Scope | undefined {
    return (apiObject instanceof CustomResource ? apiObject.type : this.cluster.schemas.summary(apiObject))?.scope;
  }

  /** @internal */
  public render(): { rendered: Rendered[]; findings: Finding[] } {
    const constructs = this.node.findAll();
    const findings = constructs.flatMap(findingsOf);
    const rewriteAddresses = addressRewriter(this.cluster, ({ kind, name }) =>
      shorten(`${kind.toLowerCase()}-${name}`, 63),
    );
    const rendered: Rendered[] = [];
    for (const construct of constructs.filter((candidate) => candidate instanceof ApiObject)) {
      try {
        const object =
          construct instanceof CustomResource ? construct.toJson() : rewriteAddresses(this.foreign(construct));
        rendered.push({ object: this.cluster.adapt?.(object, this) ?? object, construct });
      } catch (error) {
        findings.push(unwritable(construct, error));
      }
    }
    return { rendered, findings };
  }

  private foreign(construct: ApiObject): KubeObject {
    if (!Object.prototype.isPrototypeOf.call(ApiObject.prototype, construct)) throw new SecondCdk8s();
    const object = construct.toJson() as KubeObject;
    // cdk8s puts the chart's namespace on cluster-scoped kinds too.
    if (this.scopeOf(construct) !== 'Cluster' || object.metadata?.namespace !== construct.chart.namespace)
      return object;
    return {
      ...object,
      metadata: Object.fromEntries(Object.entries(object.metadata ?? {}).filter(([key]) => key !== 'namespace')),
    };
  }
}

class SecondCdk8s extends Error {}

function unwritable(construct: IConstruct, error: unknown): Finding {
  const mistake =
    error instanceof SecondCdk8s
      ? {
          rule: 'construct/second-cdk8s',
          message: 'This object comes from a second copy of cdk8s, and two copies cannot share one tree.',
          fix: 'Find them with `npm ls cdk8s`, and make them one with `npm dedupe`.',
        }
      : {
          rule: 'construct/not-data',
          message: messageOf(error),
          fix: 'Give it only strings, numbers, booleans, lists and plain objects, and patch only fields that exist.',
        };
  return { severity: 'error', ...placeOf(construct), ...mistake };
}
