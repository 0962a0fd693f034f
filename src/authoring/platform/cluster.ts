import type { ApiObject } from 'cdk8s';
import { Construct, type IConstruct } from 'constructs';
import type { SchemaRegistry } from '../../analysis/schema/registry';
import { CROSSPLANE_NAMESPACE } from '../../base/crossplane/releases';
import type { Finding } from '../../base/manifest/finding';
import { sha256 } from '../../base/text';
import { addFinding, freeId, placeOf, rememberSite, skipSitesIn, withoutSites } from '../../synth/construct-findings';
import type { BootstrapStep, ClusterOutput } from '../../synth/output';
import { currentSession } from '../../synth/session';
import type { CloudAccount } from '../accounts/cloud-account';
import type { Account } from '../clouds/cloud';
import { demandOf } from '../clouds/demand';
import type { ControllerNeeds } from '../clouds/permissions';
import { type Adapt, type DeliveryPlan, HUB_ROOT_FOLDER } from '../delivery/delivery';
import { checkKnownProps, checkOptionalProp, checkProp, dnsLabel, listOf, matching, oneOf } from '../resource/props';
import { moduleFiles } from '../terraform/module';
import { bootstrapSteps } from './bootstrap-steps';
import { ClusterChart } from './chart';
import { deriveCluster } from './derive';
import { inherit } from './inherit';
import { isOfferable, type KindSource, type Offerable, type Requests } from './needs';
import { type OfferOptions, readOffer } from './offer';
import { Platform } from './platform';
import { SETTING_NAMES } from './setting-forms';
import type { ResolvedSettings, Settings } from './settings';
import type { Tenant } from './tenant';
import { apiObjectsIn, findingsOutsideCharts, jsonOf } from './tree';

const CHART_NAMES = ['core', 'providers', 'providerConfigs', 'compositions', 'resources', 'monitoring'] as const;

export interface ClusterProps extends Settings {
  /** Such as `dev` or `prod`. The cluster inherits this environment's settings, and its resources are tagged with it. */
  readonly environment: string;

  /**
   * The charts from which an object that leaves Git is deleted, with whatever it stands for in the cloud. Providers,
   * XRDs and namespaces never are.
   *
   * @default - none: such an object stays in the cluster
   */
  readonly prune?: readonly (typeof CHART_NAMES)[number][];
}

const NAME = matching(
  /^(?=.{1,63}$)[a-z][a-z0-9]*(?:-[a-z0-9]+)*$/,
  'at most 63 lower-case letters, digits and single dashes, starting with a letter and not ending with a dash',
  'prod-eu-1',
);

const ACTIVATION = matching(
  /^(?:\*|[-a-z0-9*?[\]]+(?:\.[-a-z0-9*?[\]]+)+)$/,
  "a kind's plural and its group, in lower case, with or without wildcards",
  'buckets.s3.aws.m.upbound.io',
);

/** One Kubernetes cluster. Its id is its name. */
export abstract class Cluster extends Construct {
  public readonly name: string;
  public readonly environment: string;

  /** Crossplane itself. Wave 0. */
  public readonly core: ClusterChart;
  /** Providers, Functions and what they run with. Wave 1. */
  public readonly providers: ClusterChart;
  /** The pinned provider config, and the probe that proves it. Wave 2. */
  public readonly providerConfigs: ClusterChart;
  /** XRDs, Compositions and their RBAC. Wave 3. */
  public readonly compositions: ClusterChart;
  /** The platform's own managed resources. Wave 4, with the tenants. */
  public readonly resources: ClusterChart;
  /** PodMonitors, alerts and the dashboard. Wave 4, and nothing waits for it. It is written only if it holds something. */
  public readonly monitoring: ClusterChart;
  /** What the root syncs: for each chart above and each tenant, an Application with its AppProject, or a Component. */
  public readonly apps: ClusterChart;
  /** The root, with its AppProject or its source. Except under a hub, it is applied by hand. */
  public readonly bootstrap: ClusterChart;

  /** @internal */
  public readonly platform: Platform;
  /** @internal */
  public readonly settings: ResolvedSettings;
  /** @internal The scope of the tenants, so that their ids cannot clash with the charts'. */
  public readonly tenantScope: Construct;
  /** @internal */
  public readonly tenants = new Map<string, Tenant>();
  /** @internal */
  public readonly accountScope: Construct;
  /** @internal Those beyond its own, by their ids. */
  public readonly accounts = new Map<string, CloudAccount>();
  /** @internal */
  public readonly requests: Requests = {
    apis: new Map(),
    adoptions: [],
    claims: [],
    providers: [],
    functions: [],
    kinds: [],
    patterns: [],
  };
  /** @internal */
  public readonly ownNeeds: ControllerNeeds[] = [];
  /** @internal */
  public account?: Account;
  /** @internal The platform's kinds and, once derived, those of the CRDs in the charts. */
  public schemas: SchemaRegistry;
  /** @internal Once derived. */
  public deliveryPlan?: DeliveryPlan;
  /** @internal Once derived. */
  public adapt?: Adapt;
  private texts?: ReadonlyMap<string, string>;
  private steps: readonly BootstrapStep[] = [];

  /** @internal */
  protected constructor(scope: Construct, id: string, props: ClusterProps, cloudProps: readonly string[]) {
    super(scope, freeId(scope, id));
    rememberSite(this);
    this.platform = Platform.of(this);
    this.schemas = this.platform.schemas;
    checkKnownProps(this, props, ['environment', 'prune', ...cloudProps, ...SETTING_NAMES]);
    this.name = this.claimName(id);
    this.platform.clusters.set(this.name, this);
    this.environment = checkProp(this, 'environment', props.environment, dnsLabel('dev'));
    this.settings = inherit(this, this.platform.settingsOf(this.environment), props);

    const pruned: readonly string[] = checkOptionalProp(this, 'prune', props.prune, listOf(oneOf(CHART_NAMES))) ?? [];
    const chart = (name: string, folder = name, namespace = CROSSPLANE_NAMESPACE): ClusterChart =>
      new ClusterChart(this, folder, this, { folder, namespace, prune: pruned.includes(name) });
    this.core = chart('core');
    this.providers = chart('providers');
    this.providerConfigs = chart('providerConfigs', 'provider-configs');
    this.compositions = chart('compositions');
    this.resources = chart('resources');
    this.monitoring = chart('monitoring');
    const { delivery, argocdNamespace, componentNamespace } = this.settings;
    const unitNamespace = delivery === 'component-operator' ? componentNamespace : argocdNamespace;
    this.apps = chart('apps', 'apps', unitNamespace);
    this.bootstrap = chart('bootstrap', delivery === 'argocd-hub' ? HUB_ROOT_FOLDER : 'bootstrap', unitNamespace);
    this.tenantScope = new Construct(this, 'tenants');
    if (currentSession()?.options.clusters?.includes(this.name) === false) skipSitesIn(this.tenantScope);
    this.accountScope = new Construct(this, 'accounts');
  }

  /** Every chart that is written for this cluster, the tenants included. */
  public get charts(): ClusterChart[] {
    const { bootstrap, apps, core, providers, providerConfigs, compositions, resources } = this;
    const monitoring = this.settings.monitoring || this.monitoring.node.children.length > 0 ? [this.monitoring] : [];
    return [
      bootstrap,
      apps,
      core,
      providers,
      providerConfigs,
      compositions,
      resources,
      ...monitoring,
      ...this.tenants.values(),
    ];
  }

  /** Installs an API, with the providers, functions, activations and RBAC that it needs. */
  public offer<Values>(api: Offerable<Values>, options: OfferOptions<NoInfer<Values>> = {}): void {
    if (!Construct.isConstruct(api) || !isOfferable(api))
      throw new TypeError('`offer` takes an API, such as a CompositeApi.');
    const { apis } = this.openRequests();
    const offer = readOffer(this, options);
    if (!apis.has(api)) apis.set(api, offer);
    else if (Object.keys(options).length > 0) {
      offer.report({
        rule: 'api/offered-twice',
        message: `The cluster already offers ${api.KIND.kind}, so these options would be lost.`,
        fix: 'Give them to the first call of `offer`, and remove this one.',
      });
    }
  }

  /** Installs a provider that nothing here implies: a name such as `provider-aws-rds`, or a full package reference. */
  public addProvider(provider: string): void {
    this.openRequests().providers.push(provider);
  }

  /** Installs a function, by name or by full package reference. Pipelines call it by the package's name. */
  public addFunction(fn: string): void {
    this.openRequests().functions.push(fn);
  }

  /** Activates managed kinds: a class, or a pattern such as `*.rds.aws.m.upbound.io`. Their provider is installed too. */
  public activate(...kinds: readonly (KindSource | string)[]): void {
    const requests = this.openRequests();
    for (const kind of kinds) {
      if (kind && typeof kind !== 'string') requests.kinds.push(kind);
      else if (checkProp(this, 'kind to activate', kind, ACTIVATION) === kind) requests.patterns.push(kind);
    }
  }

  /** Declares what the controller needs in the cloud for the cluster's own resources, beyond what follows from them. */
  public needs(needs: ControllerNeeds): void {
    this.openRequests();
    this.ownNeeds.push(needs);
  }

  /** An object to read or patch, derived ones included. It derives the cluster, so nothing can be added afterwards. */
  public find(kind: string, name: string): ApiObject {
    this.derive();
    const ofKind = apiObjectsIn(this).filter((object) => object.kind === kind);
    const [found, ...others] = ofKind.filter((object) => object.name === name);
    if (found && others.length === 0) return found;
    const names = ofKind.map((object) => `${object.name} (${object.node.path})`).join(', ') || 'none';
    throw new Error(`${this.name} has ${found ? 'more than one' : 'no'} ${kind} named "${name}". It has: ${names}.`);
  }

  /** @internal Those of its own account. */
  public get facts(): Readonly<Record<string, string | undefined>> {
    return this.factsIn(this.account);
  }

  /** @internal What `scope.cluster` is bound to. */
  public factsIn(account: Account | undefined): Readonly<Record<string, string | undefined>> {
    return { name: this.name, environment: this.environment, ...account?.facts };
  }

  /** @internal Adds all that follows from what the user stated, once. False if no object is to be written. */
  public derive(): boolean {
    if (!this.texts) {
      this.texts = withoutSites(() => this.deriveFiles());
      this.node.lock();
    }
    return this.settings.enabled && !this.account?.isPending;
  }

  /** @internal Mistakes outside the charts. */
  public findings(): Finding[] {
    const charts = new Set<IConstruct>(this.charts);
    return findingsOutsideCharts(this, (construct) => charts.has(construct));
  }

  /** @internal */
  public output(): ClusterOutput | undefined {
    if (!this.settings.enabled) return undefined;
    const hasObjects = this.derive();
    const charts = this.charts.map((chart) => ({ folder: chart.place.folder, ...chart.render() }));
    return {
      folders: new Map(hasObjects ? charts.map(({ folder, rendered }) => [folder, rendered]) : []),
      texts: this.texts ?? new Map(),
      steps: this.steps,
      findings: [...this.findings(), ...charts.flatMap(({ findings }) => findings)],
    };
  }

  /** @internal */
  public openRequests(): Requests {
    if (!this.texts) return this.requests;
    throw new Error(
      `Nothing can be added to the cluster "${this.name}" now: its objects have been derived. ` +
        "Move this above the first call of `synth`, `find` or a chart's `toJson`.",
    );
  }

  /** @internal Called by the subclass of each cloud. */
  protected useAccount(account: Account): void {
    this.account = account;
    this.reserve(account, this);
  }

  /** @internal Keeps other clusters from the names that this one has in an account. */
  public reserve(account: Account, owner: IConstruct): void {
    if (!this.settings.enabled) return;
    const { cloudNames } = this.platform;
    const taken = account.exclusive.find((name) => cloudNames.has(name));
    for (const name of account.exclusive) if (!cloudNames.has(name)) cloudNames.set(name, this.name);
    if (taken === undefined) return;
    // On the platform, so that it also stops a synth of the other cluster alone.
    addFinding(this.platform, {
      ...placeOf(owner),
      rule: 'identity/collision',
      message: `The clusters "${cloudNames.get(taken)}" and "${this.name}" would share ${taken}.`,
      fix: 'Give each cluster an identity of its own. If the name was shortened to fit, rename the newer cluster.',
    });
  }

  /** Derives the objects, and returns the files that hold none. */
  private deriveFiles(): Map<string, string> {
    const crds = apiObjectsIn(this).filter(({ kind }) => kind === 'CustomResourceDefinition');
    this.schemas = this.schemas.with(crds.flatMap((crd) => jsonOf(crd) ?? []));
    const derivation = deriveCluster(this);
    const modules: string[] = [];
    this.deliveryPlan = derivation.plan;
    this.adapt = derivation.adapt;
    const ofAccounts = derivation.pins.flatMap((pin) => {
      const module = pin.account.terraform?.(demandOf(this, pin, derivation));
      const folder = pin.further ? `terraform/accounts/${pin.further.name}` : 'terraform';
      if (module) modules.push(folder);
      return [...(pin.account.texts ?? []), ...(module ? moduleFiles(folder, module) : [])];
    });
    this.steps = bootstrapSteps(this, derivation, modules);
    return new Map([...(this.account?.isPending ? [] : derivation.texts), ...ofAccounts]);
  }

  private claimName(id: string): string {
    const twin = this.platform.clusters.get(id);
    if (twin) {
      // On the platform, since a disabled twin reports nothing.
      addFinding(this.platform, {
        ...placeOf(this),
        rule: 'cluster/duplicate',
        message: `There is already a cluster named "${id}", and the two would share one folder.`,
        fix: 'Give each cluster an id of its own.',
      });
    }
    const isSound = checkProp(this, 'id', id, NAME) === id && !twin;
    return isSound ? id : `invalid-${sha256(this.node.path).slice(0, 8)}`;
  }
}

/** A cluster with no cloud, such as kind. */
export class LocalCluster extends Cluster {
  constructor(scope: Construct, id: string, props: ClusterProps) {
    super(scope, id, { ...props }, []);
  }
}
