import { dirname, join } from 'node:path';
import { describeRef, refOf, type KubeObject } from '../../../src/base/manifest/object';
import { readManifestsOrThrow } from '../../../src/base/manifest/read';
import { ROOT } from '../../support/files';
import { startStandIn, type MemoryCloud, type StandIn, type StandInOptions } from '../stand-in';
import { KINDS, NAMESPACE } from '../stand-in/context';
import { startRig, type Live, type Rig, type Target } from './rig';

/** One child of the root Application, with what it deploys. */
export interface Chart {
  /** Its folder within the cluster's, such as `providers` or `tenants/canary`. */
  readonly folder: string;
  readonly application: Live;
  readonly objects: readonly Live[];
}

/** The order that the design promises. It is not read from the sync-waves, because those are under test. */
const ORDER = ['core', 'providers', 'provider-configs', 'compositions'];
const rankOf = ({ folder }: Chart) => (ORDER.includes(folder) ? ORDER.indexOf(folder) : ORDER.length);

const isApplication = (object: KubeObject) => object.kind === 'Application';
const objectsIn = (path: string) => readManifestsOrThrow([path]).map(({ object }) => object as Live);

export interface InstallOptions extends StandInOptions<MemoryCloud> {
  /** What synth wrote; the committed pilot by default. */
  readonly dist?: string;
  /** Whether the cluster has the Prometheus operator's CRDs, as by default. */
  readonly prometheusOperator?: boolean;
}

/** Commits the output to a new rig and starts the stand-in. Nothing is applied until `bootstrap()`. */
export async function prepareInstall(
  cluster: string,
  { dist = join(ROOT, 'dist'), prometheusOperator = true, ...options }: InstallOptions = {},
) {
  const rig = await startRig({ argocd: true, crds: prometheusOperator ? ['prometheus-operator'] : [] });
  try {
    await rig.commit(dist);
    const charts = readCharts(rig, cluster);
    const watch = charts.flatMap(({ application, objects }) => [application, ...objects]);
    return new Install(rig, await startStandIn(rig.api, { watch, ...options }), cluster);
  } catch (error) {
    await rig.stop();
    throw error;
  }
}

function readCharts(rig: Rig, cluster: string): Chart[] {
  const prefix = `dist/${cluster}/`;
  return objectsIn(join(rig.repo, prefix, 'apps'))
    .filter(isApplication)
    .map((application) => {
      const sources: any[] = application.spec.sources ?? [application.spec.source];
      const paths: string[] = sources.flatMap((source) => source.path ?? []);
      const objects = paths.flatMap((path) => objectsIn(join(rig.repo, path)));
      if (!sources.some((source) => source.chart))
        return { folder: paths[0]!.slice(prefix.length), application, objects };
      const crossplane = { ...KINDS.deployment, metadata: { name: 'crossplane', namespace: NAMESPACE } };
      return { folder: 'core', application, objects: [...objects, crossplane] };
    });
}

function isSettled({ operation, status }: Live) {
  const phase = status?.operationState?.phase ?? 'Succeeded';
  return !operation && phase === 'Succeeded' && status?.sync?.status === 'Synced' && status.health.status === 'Healthy';
}

/** One cluster of a platform, on a rig with Argo CD and the stand-in. */
export class Install {
  readonly folder: string;
  readonly root: Live;
  /** As of the last commit. */
  charts: Chart[];

  constructor(
    readonly rig: Rig,
    readonly standIn: StandIn,
    readonly cluster: string,
  ) {
    this.folder = join(rig.repo, 'dist', cluster);
    this.root = objectsIn(this.folder).find(({ spec }) => spec?.source?.path === `dist/${cluster}/apps`)!;
    this.charts = readCharts(rig, cluster);
  }

  chart(folder: string) {
    const chart = this.charts.find((each) => each.folder === folder);
    if (!chart) throw new Error(`${this.cluster} has no Application for ${folder}/.`);
    return chart;
  }

  /** What a user does by hand, once. */
  async bootstrap({ healthChecks = true } = {}) {
    const folder = join(this.folder, 'bootstrap');
    const patch = ['--type', 'merge', '--patch-file', join(folder, 'argocd-cm.patch.yaml')];
    if (healthChecks) await this.rig.kubectl('-n', 'argocd', 'patch', 'configmap', 'argocd-cm', ...patch);
    const byHand = this.manifests().filter(({ file }) => dirname(file!) === folder);
    await this.rig.kubectl('apply', '--server-side', ...byHand.map(({ file }) => `--filename=${file}`));
  }

  /** All that is applied to the cluster. The folders below bootstrap/ hold patches for Argo CD's own install. */
  manifests() {
    return readManifestsOrThrow([this.folder]).filter(({ file }) => !/\/bootstrap\/.+\//.test(file!));
  }

  /** Commits new output and tells Argo CD, as a webhook would. Returns the commit's hash. */
  async push(dist: string) {
    const revision = await this.rig.commit(dist);
    this.charts = readCharts(this.rig, this.cluster);
    await this.rig.refresh();
    return revision;
  }

  waitFor<T>(what: string, probe: () => T | Promise<T>, timeout = 480) {
    return this.rig.waitFor(what, probe, { timeout, explain: this.standIn.explain });
  }

  /** Waits until the root and every child are Synced, Healthy and idle at one moment, and at this commit if given. */
  settled(revision?: string, only?: readonly Target[]) {
    const wanted = only ?? [this.root, ...this.charts.map((chart) => chart.application)];
    const names = wanted.map((app) => app.metadata!.name);
    return this.waitFor(`${this.cluster} to be Synced and Healthy`, async () => {
      const apps = (await this.rig.applications()).filter((app) => names.includes(app.metadata.name));
      const done = (app: Live) => isSettled(app) && (!revision || hasSeen(app, revision));
      return apps.length === names.length && apps.every(done) && apps;
    });
  }

  /** The revision at which an object became healthy or, if its kind has no health, was created. */
  doneAt(object: Live) {
    return this.standIn.timeline.of(object)?.[this.standIn.reportsHealthOf(object) ? 'healthy' : 'seen'] ?? Infinity;
  }

  /** Each object that was created while something in an earlier chart was missing or not yet healthy. */
  outOfOrder() {
    const { timeline } = this.standIn;
    return this.charts.flatMap((chart) => {
      const earlier = this.charts.filter((other) => rankOf(other) < rankOf(chart)).flatMap((other) => other.objects);
      return [chart.application, ...chart.objects].flatMap((object) => {
        const created = timeline.of(object)?.seen ?? Infinity;
        const pending = earlier.find((other) => this.doneAt(other) > created);
        return pending ? [`${chart.folder}: ${describeRef(refOf(object))} before ${describeRef(refOf(pending))}`] : [];
      });
    });
  }

  async stop() {
    await this.standIn.stop();
    await this.rig.stop();
  }
}

/** Whether an Application last compared itself with this commit. One with only a Helm source follows no commit. */
export function hasSeen({ spec, status }: Live, revision: string) {
  return !!spec.source?.chart || (status?.sync?.revisions ?? [status?.sync?.revision]).includes(revision);
}
