import { CROSSPLANE_NAMESPACE } from '../../base/crossplane/releases';
import { isDnsLabel } from '../../base/names';
import { sha256 } from '../../base/text';
import { addFinding, freeId, rememberSite } from '../../synth/construct-findings';
import type { CloudAccount } from '../accounts/cloud-account';
import { checkKnownProps, checkOptionalProp, checkProp, dnsLabel, FLAG, listOf } from '../resource/props';
import { ClusterChart } from './chart';
import { Cluster } from './cluster';
import { GROUP } from './setting-forms';
import { type GitSource, readSource } from './team-source';

export interface TenantProps {
  /**
   * Whether the tenant exists only to prove the platform. Until the milestone `in-use`, only such tenants are admitted.
   *
   * @default false
   */
  readonly synthetic?: boolean;

  /**
   * Kubernetes groups whose members may manage claims in the namespace, and read what those compose.
   *
   * @default - none
   */
  readonly groups?: readonly string[];

  /**
   * Whether a claim that leaves Git is deleted, with what it composed.
   *
   * @default false
   */
  readonly prune?: boolean;

  /**
   * Labels of the namespace.
   *
   * @default - only ours
   */
  readonly namespaceLabels?: Readonly<Record<string, string>>;

  /**
   * The account that its claims are provisioned in, or that account's id. A list holds at most one for each cloud.
   * Changing it makes every resource anew, and abandons the old ones.
   *
   * @default - the cluster's own account, and none in any other cloud
   */
  readonly account?: CloudAccount | string | readonly (CloudAccount | string)[];

  /**
   * A repository of the team's with claims as plain YAML. It can deploy nothing else, and only to this namespace.
   *
   * @default - the claims are in the platform's code, or are applied by hand
   */
  readonly source?: GitSource;

  /**
   * Admits no new claim, and keeps all that the existing ones need. The step before the tenant leaves the code.
   *
   * @default false
   */
  readonly retiring?: boolean;
}

function nameMistake(cluster: Cluster, name: string): { rule: string; message: string; fix: string } | undefined {
  if (cluster.tenants.has(name)) {
    return {
      rule: 'tenant/duplicate',
      message: `The cluster "${cluster.name}" already has a tenant named "${name}".`,
      fix: 'Add to that tenant, or give this one another id.',
    };
  }
  if (
    ![CROSSPLANE_NAMESPACE, cluster.settings.argocdNamespace, cluster.apps.namespace].includes(name) &&
    !/^kube-/.test(name)
  )
    return undefined;
  return {
    rule: 'tenant/reserved-namespace',
    message: `"${name}" is the namespace of a controller. Whoever can write there can borrow its power.`,
    fix: 'Give the tenant another id.',
  };
}

/** A team's namespace on one cluster, with its RBAC and its claims. Its id is the namespace's name. */
export class Tenant extends ClusterChart {
  public readonly name: string;
  public readonly synthetic: boolean;
  /** @internal */
  public readonly groups: readonly string[];
  /** @internal */
  public readonly namespaceLabels: Readonly<Record<string, string>>;
  /** @internal As they were given: an account may be made further down in the program. */
  public readonly accounts: readonly unknown[];
  /** @internal */
  public readonly source?: Required<GitSource>;
  /** @internal */
  public readonly retiring: boolean;

  constructor(cluster: Cluster, id: string, props: TenantProps = {}) {
    if (!(cluster instanceof Cluster)) throw new TypeError(`The scope of the tenant "${id}" must be a cluster.`);
    cluster.openRequests();
    const constructId = freeId(cluster.tenantScope, id);
    const mistake = nameMistake(cluster, id);
    const name = !mistake && isDnsLabel(id) ? id : `invalid-${sha256(constructId).slice(0, 8)}`;
    super(cluster.tenantScope, constructId, cluster, {
      folder: `tenants/${name}`,
      namespace: name,
      prune: props.prune === true,
    });
    rememberSite(this);
    cluster.tenants.set(name, this);

    this.name = name;
    if (mistake) addFinding(this, mistake);
    else checkProp(this, 'id', id, dnsLabel('team-a'));
    checkKnownProps(this, props, ['synthetic', 'groups', 'prune', 'namespaceLabels', 'account', 'source', 'retiring']);
    checkOptionalProp(this, 'prune', props.prune, FLAG);
    this.synthetic = checkOptionalProp(this, 'synthetic', props.synthetic, { ...FLAG, example: true }) ?? false;
    this.groups = checkOptionalProp(this, 'groups', props.groups, listOf(GROUP)) ?? [];
    this.namespaceLabels = props.namespaceLabels ?? {};
    this.accounts = props.account === undefined ? [] : [props.account].flat();
    this.source = readSource(this, props.source);
    this.retiring = checkOptionalProp(this, 'retiring', props.retiring, FLAG) ?? false;

    if (!this.synthetic && cluster.settings.milestone !== 'in-use') {
      addFinding(this, {
        rule: 'tenant/before-milestone',
        message: `The cluster "${cluster.name}" is at the milestone platform-ready, which admits only synthetic tenants.`,
        fix: "Once the platform is proven there, set `milestone: 'in-use'`. For a test tenant, set `synthetic: true`.",
      });
    }
  }
}
