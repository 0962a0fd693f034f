import type { IConstruct } from 'constructs';
import { closest } from '../../analysis/schema/suggest';
import { type CloudName, cloudOfGroup } from '../../base/crossplane/managed';
import { groupOf } from '../../base/manifest/object';
import { addFinding, type Mistake } from '../../synth/construct-findings';
import { captureSite, type SourceSite } from '../../synth/source-site';
import type { Pin } from '../accounts/pins';
import { CLOUDS, type Target } from '../clouds/clouds';
import type { Cluster } from '../platform/cluster';
import type { Offer } from '../platform/offer';
import { checkKnownProps, checkOptionalProp, dnsLabel, listOf, matching } from '../resource/props';
import type { Implementation } from './implementation';

export interface ImplementationOptions {
  /**
   * Makes this one of several implementations. A cluster picks it with `offer(api, { implementation: name })`.
   *
   * @default - none: it is installed wherever no other is picked
   */
  readonly name?: string;

  /**
   * The environments whose clusters get this implementation unless `offer` picks another. It needs a `name`.
   *
   * @default - none
   */
  readonly environments?: readonly string[];
}

export interface Entry extends ImplementationOptions {
  readonly on: Target;
  readonly implementation: Implementation;
  readonly site: SourceSite;
}

export interface Choice {
  readonly name?: string;
  readonly implementation: Implementation;
  /** The cloud that it provisions into, on a cluster that has one. */
  readonly cloud?: CloudName;
}

const TARGETS = [...Object.keys(CLOUDS), 'any'];

/** The implementations of one API, and the choice among them for a cluster. */
export class Implementations {
  private readonly entries: Entry[] = [];

  constructor(
    private readonly api: IConstruct,
    private readonly kind: string,
  ) {}

  public add(on: Target, implementation: Implementation, options: ImplementationOptions): void {
    const { api } = this;
    checkKnownProps(api, options, ['name', 'environments']);
    const environments = checkOptionalProp(api, 'environments', options.environments, listOf(dnsLabel('dev')));
    const name = checkOptionalProp(
      api,
      'name',
      options.name,
      matching(/^[a-z0-9][-a-z0-9]*$/, 'in kebab-case', 'next'),
    );
    const entry = { on, implementation, name, environments, site: captureSite() };
    const mistake = this.mistakeIn(entry);
    if (mistake) addFinding(api, mistake, entry.site);
    else this.entries.push(entry);
  }

  /** Undefined after a mistake. */
  public choose(cluster: Cluster, offer: Offer, pins: readonly Pin[]): Choice | undefined {
    this.checkEnvironments(cluster);
    const reached = [...new Set(pins.map(({ account }) => account.cloud.name))];
    if (offer.cloud && !reached.includes(offer.cloud)) {
      return void offer.report({
        rule: 'cluster/no-account',
        field: 'cloud',
        message: `${this.kind} is offered on ${offer.cloud}, and the cluster has no account there.`,
        fix: 'Add one with `new AwsAccount(cluster, …)`, `GcpProject` or `AzureSubscription`.',
      });
    }
    const on = (target: Target): Entry | undefined => this.find(target, cluster.environment, offer.implementation);
    const first = offer.cloud ?? reached[0];
    const near = (first && on(first)) ?? on('any');
    const [entry, ...rivals] = near ? [near] : offer.cloud ? [] : reached.flatMap((cloud) => on(cloud) ?? []);
    if (!entry) return void offer.report(this.missing(offer, first));

    const kinds = entry.implementation.composes.flatMap((used) => cloudOfGroup(groupOf(used)) ?? []);
    const clouds = reached.filter((cloud) => cloud === entry.on || kinds.includes(cloud));
    if (rivals.length > 0 || clouds.length > 1) offer.report(this.torn([entry, ...rivals], clouds));
    return { name: entry.name, implementation: entry.implementation, cloud: clouds[0] ?? first };
  }

  private find(target: Target, environment: string, name: string | undefined): Entry | undefined {
    const entries = this.entries.filter(({ on }) => on === target);
    const staged = name === undefined && entries.find(({ environments }) => environments?.includes(environment));
    return staged || entries.find((entry) => entry.name === name);
  }

  private mistakeIn({ on, name, environments = [] }: Entry): Mistake | undefined {
    if (!TARGETS.includes(on)) {
      return { rule: 'props/invalid', message: `"${on}" is not a cloud.`, fix: `Use one of: ${TARGETS.join(', ')}.` };
    }
    if (name === undefined && environments.length > 0) {
      const message = 'An implementation for some environments has no name.';
      return { rule: 'props/invalid', field: 'name', message, fix: "Give it one, such as `name: 'next'`." };
    }
    const others = this.entries.filter((other) => other.on === on);
    const shared = environments.find((one) => others.some((other) => other.environments?.includes(one)));
    if (shared === undefined && others.every((other) => other.name !== name)) return undefined;
    const which = shared === undefined ? (name === undefined ? '' : ` named "${name}"`) : ` in "${shared}"`;
    return {
      rule: 'api/implemented-twice',
      message: `${this.kind} already has an implementation for "${on}"${which}.`,
      fix: shared === undefined ? 'Keep one of them, or give this one a `name` of its own.' : 'List it in one of them.',
    };
  }

  /** A misspelt environment would give its clusters what is meant for the others. */
  private checkEnvironments({ platform }: Cluster): void {
    const listed = this.entries.flatMap(({ environments = [], site }) => environments.map((name) => ({ name, site })));
    if (listed.length === 0) return;
    const known = platform.environmentNames();
    for (const { name, site } of listed.filter((one) => !known.includes(one.name))) {
      const meant = closest(name, known);
      const mistake = {
        rule: 'api/unknown-environment',
        field: `environments.${name}`,
        message: `No cluster is in the environment "${name}".`,
        fix: meant
          ? `Did you mean "${meant}"?`
          : `Use one of: ${known.join(', ')}, or list it in the platform's \`environments\`.`,
      };
      addFinding(this.api, mistake, site);
    }
  }

  private missing({ implementation }: Offer, cloud: CloudName | undefined): Mistake {
    const where = cloud ?? 'a cluster with no cloud';
    const names = this.entries.flatMap(({ on, name }) => (on === cloud || on === 'any' ? (name ?? []) : []));
    const picking = names.length > 0 ? `Set \`implementation\` to one of: ${names.join(', ')}. Or call` : 'Call';
    const [named, options] = implementation
      ? [` named "${implementation}"`, `, { name: '${implementation}' }`]
      : ['', ''];
    return {
      rule: 'api/not-implemented',
      message: `The cluster offers ${this.kind}, which has no implementation${named} for ${where}.`,
      fix: `${picking} \`compose('${cloud ?? 'any'}', …${options})\` on the API, or do not offer it here.`,
    };
  }

  private torn(entries: readonly Entry[], clouds: readonly CloudName[]): Mistake {
    return entries.length > 1
      ? {
          rule: 'api/two-clouds',
          message: `${this.kind} could be provisioned in ${entries.map(({ on }) => on).join(' or in ')}.`,
          fix: `Say which: \`offer(api, { cloud: '${entries[0]?.on}' })\`.`,
        }
      : {
          rule: 'api/two-clouds',
          message: `${this.kind} is implemented for, or composes kinds of, both ${clouds.join(' and ')}. A claim has one account.`,
          fix: 'Write an API for each cloud, with `compose` for that cloud.',
        };
  }
}
