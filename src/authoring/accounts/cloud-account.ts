import { Construct } from 'constructs';
import { sha256 } from '../../base/text';
import { addFinding, freeId, rememberSite } from '../../synth/construct-findings';
import type { Account } from '../clouds/cloud';
import type { ControllerNeeds } from '../clouds/permissions';
import { hostIn } from '../platform/chart';
import type { Cluster } from '../platform/cluster';
import { setHost } from '../resource/host';
import { checkKnownProps, checkProp, matching } from '../resource/props';

/** Short enough for `account-<id>-probe` to be a label's value. */
const NAME = matching(
  /^[a-z](?:[-a-z0-9]{0,38}[a-z0-9])?$/,
  'at most 40 lower-case letters, digits and dashes, starting with a letter and not ending with a dash',
  'payments',
);

/** A further account that a cluster provisions into. Its id names its provider config and its Terraform module. */
export abstract class CloudAccount extends Construct {
  public readonly name: string;
  /** The scope for the platform's own managed resources in this account. It is part of `cluster.resources`. */
  public readonly resources: Construct;

  /** @internal */
  public readonly cluster: Cluster;
  /** @internal */
  public readonly config: string;
  /** @internal */
  public readonly ownNeeds: ControllerNeeds[] = [];
  /** @internal Absent after a mistake. */
  public account?: Account;

  /** @internal */
  protected constructor(cluster: Cluster, id: string, props: object, knownProps: readonly string[]) {
    cluster.openRequests();
    super(cluster.accountScope, freeId(cluster.accountScope, id));
    rememberSite(this);
    checkKnownProps(this, props, knownProps);
    this.cluster = cluster;
    this.name = this.claimName(id);
    this.config = `account-${this.name}`;
    cluster.accounts.set(this.name, this);

    this.resources = new Construct(cluster.resources, freeId(cluster.resources, `account:${this.name}`));
    setHost(
      this.resources,
      hostIn(cluster.resources, () => cluster.factsIn(this.account), this.config),
    );
  }

  /** Declares what the controller needs in this account for its `resources`, beyond what follows from them. */
  public needs(needs: ControllerNeeds): void {
    this.cluster.openRequests();
    this.ownNeeds.push(needs);
  }

  /** @internal Called by the subclass of each cloud. `reach` gets the cluster's own account. */
  protected useAccount(reach: (home: Account) => Account): void {
    const { cluster } = this;
    if (!cluster.account) {
      return addFinding(this, {
        rule: 'cluster/no-account',
        message: `The cluster "${cluster.name}" runs on no cloud, so it has no identity that an account could trust.`,
        fix: 'Add the account to an EksCluster, a GkeCluster or an AksCluster.',
      });
    }
    const account = reach(cluster.account);
    const isSame = (other?: Account): boolean =>
      other?.cloud === account.cloud && other.facts.account.toLowerCase() === account.facts.account.toLowerCase();
    const twin = [...cluster.accounts.values()].find((other) => isSame(other.account));
    this.account = account;
    if (!twin && !isSame(cluster.account)) return cluster.reserve(account, this);
    addFinding(this, {
      rule: 'account/duplicate',
      message: `The cluster already reaches ${account.facts.account}, as ${twin ? `"${twin.name}"` : 'its own account'}.`,
      fix: twin ? `Use "${twin.name}" in its place.` : 'Remove it: a tenant that is given no account gets that one.',
    });
  }

  /** @internal The issuer of the cluster's tokens, for an account that has to trust those. */
  protected issuerOf({ issuer }: Account): string {
    if (issuer !== undefined) return issuer;
    addFinding(this, {
      rule: 'account/no-issuer',
      message: `This account must trust the tokens of the cluster "${this.cluster.name}", whose issuer is not known.`,
      fix: 'Give the cluster its `oidcIssuer`: the field issuer of `kubectl get --raw /.well-known/openid-configuration`.',
    });
    return 'https://issuer.invalid';
  }

  private claimName(id: string): string {
    const isTaken = this.cluster.accounts.has(id);
    if (isTaken) {
      addFinding(this, {
        rule: 'account/duplicate',
        message: `The cluster "${this.cluster.name}" already has an account named "${id}".`,
        fix: 'Give each account an id of its own.',
      });
    }
    const isSound = checkProp(this, 'id', id, NAME) === id && !isTaken;
    return isSound ? id : `invalid-${sha256(this.node.id).slice(0, 8)}`;
  }
}
