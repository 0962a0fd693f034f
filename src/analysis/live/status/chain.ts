import { InputError } from '../../../base/errors';
import type { Finding } from '../../../base/manifest/finding';
import { type KubeObject, type ObjectRef, refOf } from '../../../base/manifest/object';
import { compareText } from '../../../base/text';
import type { LiveCluster } from '../cluster';
import { type Declared, DEFAULT_DIST, isDeclared, readDeclared } from '../declared';
import { findingOf, kubectlTarget } from '../faults/fault';
import { faultInMessage } from '../faults/messages';
import { requireSameCluster } from '../same-cluster';
import { keyOf } from '../state';
import { isProviderConfig, type Survey } from '../survey';
import { chartName, childrenOf, clusterOfRoot, isGated, kindOf, objectsOf, ourUnits } from '../units';
import type { Gaps } from './gaps';
import type { ChartStatus, StatusOptions } from './types';

const MOST_NAMED = 10;

/** The Applications or Components that install one cluster, live and as declared. */
export class Chain {
  /** Undefined where the cluster has no root of ours, or it cannot be seen. */
  public static async find(cluster: LiveCluster, options: StatusOptions, gaps: Gaps): Promise<Chain | undefined> {
    const { dist = DEFAULT_DIST, cluster: wanted } = options;
    if (cluster.hub && wanted === undefined)
      throw new InputError('A hub has many clusters. Name this one with --cluster.');
    const named = wanted === undefined ? undefined : readDeclared(dist, wanted);
    const units = await ourUnits(cluster);
    if (!units) {
      gaps.add('The install chain: this user may not list Applications or Components');
      return undefined;
    }
    if (named) await requireSameCluster(cluster, named, true);
    const roots = units.filter((each) => (named ? each.metadata?.name === named.root.name : clusterOfRoot(each)));
    if (roots.length > 1) {
      const names = roots.slice(0, MOST_NAMED).map(clusterOfRoot).join(', ');
      throw new InputError(`The context "${cluster.client.context}" holds ${names}. Choose one with --cluster.`);
    }
    const [root] = roots;
    const name = root && clusterOfRoot(root);
    if (!root || !name) {
      gaps.add('The install chain: the cluster has no root from crosswave. If a hub holds it, give --hub-context');
      return undefined;
    }
    const declared = named ?? (isDeclared(dist, name) ? readDeclared(dist, name) : undefined);
    if (declared?.isUnderHub && !named) await requireSameCluster(cluster, declared);
    if (!declared) gaps.add(`${dist}/${name}, which does not exist here. What is declared is the cluster's word alone`);
    return new Chain(name, root, childrenOf(root.metadata?.name ?? '', units), declared);
  }

  public readonly rootName: string;
  /** In the order of installation. */
  public readonly charts: readonly ChartStatus[];

  constructor(
    public readonly cluster: string,
    public readonly root: KubeObject,
    public readonly units: readonly KubeObject[],
    public readonly declared: Declared | undefined,
  ) {
    this.rootName = root.metadata?.name ?? '';
    const expected = declared?.charts.map(({ manifest }) => manifest.object) ?? [];
    const all = [...new Map([...expected, ...units].map((each) => [each.metadata?.name, each])).values()];
    const holdUpOf = (unit: KubeObject): string | undefined =>
      units.includes(unit) ? kindOf(unit).holdUpOf(unit) : 'It has not been created yet.';
    this.charts = all
      .map((unit) => ({ unit, name: unit.metadata?.name ?? '', rank: kindOf(unit).rankOf(unit, all) }))
      .sort((a, b) => a.rank - b.rank || compareText(a.name, b.name))
      .map(({ unit, name }) => ({
        name: chartName(name, this.rootName),
        object: refOf(unit),
        ...kindOf(unit).stateOf(unit),
        holdUp: isGated(unit) ? holdUpOf(unit) : undefined,
      }));
  }

  /** What stands beside the provider configs, the probes among it. */
  public besideConfigs(): ObjectRef[] {
    return this.units
      .map((unit) => objectsOf(unit).map(({ ref }) => ref))
      .filter((refs) => refs.some(isProviderConfig))
      .flat();
  }

  /** A unit that no longer follows Git can look Synced and Healthy for weeks. */
  public pauses(): Finding[] {
    const declared =
      this.declared && [this.declared.root, ...this.declared.charts].map(({ manifest }) => manifest.object);
    const healing = declared?.filter((unit) => kindOf(unit).isHealing(unit)).map(({ metadata }) => metadata?.name);
    return [this.root, ...this.units]
      .filter((unit) => !kindOf(unit).isHealing(unit) && (healing?.includes(unit.metadata?.name) ?? true))
      .map((unit) =>
        findingOf(refOf(unit), {
          rule: 'status/not-healing',
          message:
            'It does not follow Git: no commit is applied, and no edit is reverted. A teardown starts with that.',
          fix: 'Run the teardown again to finish it, or apply the root again to keep the platform.',
        }),
      );
  }

  /** The cause in the first chart that is not done. Until that chart has been made, it lies with the root. */
  public blocker(findings: readonly Finding[], survey: Survey): Finding | undefined {
    const chart = this.charts.find(({ holdUp }) => holdUp);
    const unit = this.units.find(({ metadata }) => metadata?.name === chart?.object.name) ?? this.root;
    const holdUp =
      kindOf(unit).holdUpOf(unit) ??
      (chart && `The chart ${chart.name} is in dist/, and not in the commit that the cluster follows.`);
    if (!holdUp) return undefined;
    const members = new Set(objectsOf(unit).map(({ ref }) => keyOf(ref)));
    // A claim shows no error of its own when one of its resources fails.
    const isMember = ({ severity, object }: Finding): boolean => {
      const live = object && survey.find(object);
      const top = live ? refOf(survey.topOf(live)) : object;
      return severity === 'error' && !!top && members.has(keyOf(top));
    };
    const fault = faultInMessage(holdUp) ?? {
      rule: 'status/chart-not-ready',
      message: holdUp,
      fix: `Wait if it is new. Otherwise: kubectl describe ${kubectlTarget(unit)}`,
    };
    return findings.find(isMember) ?? findingOf(refOf(unit), fault);
  }
}
