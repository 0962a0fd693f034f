import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { App, type IResolver } from 'cdk8s';
import type { IConstruct } from 'constructs';
import type { Rule } from '../../analysis/check';
import { SchemaRegistry } from '../../analysis/schema/registry';
import type { Finding } from '../../base/manifest/finding';
import { groupKindOf } from '../../base/manifest/object';
import { toYamlStream } from '../../base/manifest/write-yaml';
import { withProgress } from '../../base/progress';
import { placeOf, rememberSite } from '../../synth/construct-findings';
import { currentSession } from '../../synth/session';
import { progressOf, synthesize, type SynthOptions, type SynthResult } from '../../synth/synthesize';
import { hubOf } from '../delivery/argocd/hub';
import { checkKnownProps, checkProp, dnsLabel } from '../resource/props';
import type { Cluster } from './cluster';
import { inherit } from './inherit';
import { isOfferable } from './needs';
import { GIT_URL, isRepoPath, SETTING_NAMES } from './setting-forms';
import { DEFAULT_SETTINGS, type ResolvedSettings, type Settings } from './settings';
import { findingsOutsideCharts } from './tree';

export interface PlatformProps extends Settings {
  /** The start of every Application's name. */
  readonly name: string;

  /** The Git repository that holds the output, and that Argo CD reads. */
  readonly repoUrl: string;

  /**
   * Settings for the clusters of one environment, by its name.
   *
   * @default - every environment has the platform's settings
   */
  readonly environments?: Readonly<Record<string, Settings>>;

  /**
   * Where synth writes, from the working directory.
   *
   * @default 'dist'
   */
  readonly outdir?: string;

  /**
   * The folder that `crosswave import` writes. Objects of its kinds are checked against its schemas.
   *
   * @default 'imports', if it exists
   */
  readonly imports?: string;

  /**
   * cdk8s resolvers, for values that come from outside the program.
   *
   * @default - none
   */
  readonly resolvers?: IResolver[];

  /**
   * Rules of your own, which synth runs beside those of `crosswave check`.
   *
   * @default - none
   */
  readonly rules?: readonly Rule[];
}

const OWN_PROPS = ['name', 'environments', 'outdir', 'imports', 'resolvers', 'rules'];

/** The root: a repository, its release pins, and the defaults of its clusters. */
export class Platform extends App {
  /** The platform that a construct belongs to. */
  public static of(construct: IConstruct): Platform {
    const { root } = construct.node;
    if (root instanceof Platform) return root;
    throw new TypeError(`${construct.node.path || 'This construct'} needs a Platform at the root of its tree.`);
  }

  public readonly name: string;
  /** @internal */
  public readonly clusters = new Map<string, Cluster>();
  /** @internal The cluster that has each name in the clouds. */
  public readonly cloudNames = new Map<string, string>();
  /** @internal */
  public readonly schemas: SchemaRegistry;
  private readonly rules: readonly Rule[] | undefined;
  /** @internal */
  public readonly settings: ResolvedSettings;
  private readonly environments = new Map<string, ResolvedSettings>();
  private apiKinds?: ReadonlySet<string>;

  constructor(props: PlatformProps) {
    super({ outdir: props.outdir ?? 'dist', resolvers: props.resolvers });
    rememberSite(this);
    checkKnownProps(this, props, [...OWN_PROPS, ...SETTING_NAMES]);
    this.name = checkProp(this, 'name', props.name, dnsLabel('acme'));
    if (props.repoUrl === undefined) checkProp(this, 'repoUrl', undefined, GIT_URL);

    this.rules = props.rules;
    const folder = posix.normalize(this.outdir.replaceAll('\\', '/')).replace(/\/$/, '');
    const repoPath = isRepoPath(folder) ? folder : DEFAULT_SETTINGS.repoPath;
    this.settings = inherit(this, { ...DEFAULT_SETTINGS, repoPath }, props);
    for (const [name, settings] of Object.entries(props.environments ?? {})) {
      checkKnownProps(this, settings, SETTING_NAMES);
      this.environments.set(name, inherit(this, this.settings, settings, `environments.${name}.`));
    }

    const imports = props.imports ?? (existsSync(join('imports', 'schemas', 'index.json')) ? 'imports' : undefined);
    this.schemas = imports ? SchemaRegistry.standard().withImports(imports) : SchemaRegistry.standard();
  }

  /** @internal */
  public settingsOf(environment: string): ResolvedSettings {
    return this.environments.get(environment) ?? this.settings;
  }

  /** @internal Whether one of the platform's APIs has this kind. It is asked only once the program has made them all. */
  public definesKind(groupKind: string): boolean {
    this.apiKinds ??= new Set(this.node.findAll().flatMap((each) => (isOfferable(each) ? groupKindOf(each.KIND) : [])));
    return this.apiKinds.has(groupKind);
  }

  /** @internal Those that have a cluster or settings. */
  public environmentNames(): string[] {
    const inUse = Array.from(this.clusters.values(), ({ environment }) => environment);
    return [...new Set([...this.environments.keys(), ...inUse])];
  }

  /** @internal Mistakes that belong to no one cluster. */
  public findings(): Finding[] {
    const clusters = new Set<IConstruct>(this.clusters.values());
    return [...findingsOutsideCharts(this, (construct) => clusters.has(construct)), ...this.unusedEnvironments()];
  }

  /**
   * Checks every cluster and writes the output folder. On any error it writes nothing and throws a `FindingsError`.
   * Under `crosswave synth`, the command's flags override `options`.
   */
  public override synth(options: SynthOptions = {}): SynthResult {
    const session = currentSession();
    const clusters = session?.options.clusters ?? options.clusters;
    // Deriving a cluster can find mistakes in an API, and those are among the platform's findings.
    for (const cluster of withProgress([...this.clusters.values()], progressOf('Deriving', session?.onProgress))) {
      if (cluster.settings.enabled && (clusters?.includes(cluster.name) ?? true)) cluster.derive();
    }
    const result = synthesize(
      {
        name: this.name,
        schemas: this.schemas,
        rules: this.rules,
        findings: this.findings(),
        clusters: [...this.clusters.values()],
        hub: hubOf(this),
      },
      {
        outdir: session?.options.outdir ?? options.outdir ?? this.outdir,
        clusters,
        check: session?.options.check ?? options.check,
        onProgress: session?.onProgress,
      },
    );
    session?.results.push(result);
    return result;
  }

  /** Every object of every cluster, as one YAML stream. */
  public override synthYaml(): string {
    const charts = [...this.clusters.values()].flatMap((cluster) => cluster.charts);
    return toYamlStream(charts.flatMap((chart) => chart.toJson()));
  }

  /** Settings that reach no cluster, while some cluster has none, are likely under a misspelt name. */
  private unusedEnvironments(): Finding[] {
    const used = new Set(Array.from(this.clusters.values(), ({ environment }) => environment));
    const unlisted = [...used].filter((name) => !this.environments.has(name));
    const unused = unlisted.length > 0 ? [...this.environments.keys()].filter((name) => !used.has(name)) : [];
    return unused.map((name) => ({
      rule: 'props/unused-environment',
      severity: 'warning',
      ...placeOf(this),
      field: `environments.${name}`,
      message: `No cluster is in the environment "${name}", so its settings have no effect.`,
      fix: `Correct the name, or remove it. These environments have clusters and no settings: ${unlisted.join(', ')}.`,
    }));
  }
}
