import { InputError } from '../../../base/errors';
import type { Finding } from '../../../base/manifest/finding';
import { type KubeObject, type ObjectRef, refOf, stringAt } from '../../../base/manifest/object';
import { compareText } from '../../../base/text';
import { clusterOfRoot, holdUpOf, isGated, objectsOf, waveOf } from '../applications';
import type { LiveCluster } from '../cluster';
import {
  type Declared,
  DEFAULT_DIST,
  isDeclared,
  ourApplications,
  readDeclared,
  requireSameCluster,
} from '../declared';
import { findingOf, kubectlTarget } from '../faults/fault';
import { faultInMessage } from '../faults/messages';
import { keyOf } from '../state';
import { isProviderConfig } from '../survey';
import type { Gaps } from './gaps';
import type { ChartStatus, StatusOptions } from './types';

/** The Applications that install one cluster, live and as declared. */
export class Chain {
  /** Undefined where the cluster has no root of ours, or it cannot be seen. */
  public static async find(cluster: LiveCluster, options: StatusOptions, gaps: Gaps): Promise<Chain | undefined> {
    const { dist = DEFAULT_DIST, cluster: wanted } = options;
    const named = wanted === undefined ? undefined : readDeclared(dist, wanted);
    const applications = await ourApplications(cluster);
    if (!applications) {
      gaps.add('The install chain: this user may not list Applications');
      return undefined;
    }
    if (named) await requireSameCluster(cluster, named);
    const roots = applications.filter((each) =>
      named ? each.metadata?.name === named.root.name : clusterOfRoot(each),
    );
    if (roots.length > 1) {
      const names = roots.map(clusterOfRoot).join(', ');
      throw new InputError(`The context "${cluster.client.context}" holds ${names}. Choose one with --cluster.`);
    }
    const [root] = roots;
    const name = root && clusterOfRoot(root);
    if (!root || !name) {
      gaps.add('The install chain: the cluster has no root Application from crosswave');
      return undefined;
    }
    const declared = named ?? (isDeclared(dist, name) ? readDeclared(dist, name) : undefined);
    if (!declared) gaps.add(`${dist}/${name}, which does not exist here. What is declared is Argo CD's word alone`);
    const children = applications.filter(({ metadata }) => metadata?.name?.startsWith(`${root.metadata?.name}.`));
    return new Chain(name, root, children, declared);
  }

  public readonly rootName: string;
  /** In the order of installation. */
  public readonly charts: readonly ChartStatus[];

  constructor(
    public readonly cluster: string,
    public readonly root: KubeObject,
    public readonly applications: readonly KubeObject[],
    public readonly declared: Declared | undefined,
  ) {
    this.rootName = root.metadata?.name ?? '';
    const expected = declared?.root.children.map(({ manifest }) => manifest.object) ?? [];
    const byName = new Map([...expected, ...applications].map((each) => [each.metadata?.name ?? '', each]));
    this.charts = [...byName]
      .sort(([a, first], [b, second]) => waveOf(first) - waveOf(second) || compareText(a, b))
      .map(([name, application]) => ({
        name: name.slice(this.rootName.length + 1),
        application: refOf(application),
        sync: stringAt(application, 'status', 'sync', 'status'),
        health: stringAt(application, 'status', 'health', 'status'),
        holdUp: !applications.includes(application)
          ? 'It has not been created yet.'
          : isGated(application)
            ? holdUpOf(application)
            : undefined,
      }));
  }

  /** What stands beside the provider configs, the probes among it. */
  public besideConfigs(): ObjectRef[] {
    return this.applications
      .map((application) => objectsOf(application).map(({ ref }) => ref))
      .filter((refs) => refs.some(isProviderConfig))
      .flat();
  }

  /** The cause in the first chart that is not done. Until Argo CD has made that chart, it lies with the root. */
  public blocker(findings: readonly Finding[]): Finding | undefined {
    const chart = this.charts.find(({ holdUp }) => holdUp);
    const application =
      this.applications.find(({ metadata }) => metadata?.name === chart?.application.name) ?? this.root;
    const holdUp = holdUpOf(application) ?? (chart && `The chart ${chart.name} is in dist/, and not in Argo CD's Git.`);
    if (!holdUp) return undefined;
    const members = new Set(objectsOf(application).map(({ ref }) => keyOf(ref)));
    const isMember = ({ severity, object }: Finding): boolean =>
      severity === 'error' && !!object && members.has(keyOf(object));
    const fault = faultInMessage(holdUp) ?? {
      rule: 'status/chart-not-ready',
      message: holdUp,
      fix: `Wait if it is new. Otherwise look at it in Argo CD, or: kubectl describe ${kubectlTarget(application)}`,
    };
    return findings.find(isMember) ?? findingOf(refOf(application), fault);
  }
}
