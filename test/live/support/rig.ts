import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { load } from 'js-yaml';
import { Api, ignoring, type Target } from './api';
import { bridge } from './bridge';
import { installCrds } from './crds';
import { sharedPath } from './shared';
import { waitFor, type WaitOptions } from './wait';

export { Api, ApiError, conditionOf, ignoring, isTrue, type Kind, type Live, type Target, type User } from './api';
export { sharedPath } from './shared';
export { waitFor } from './wait';

export const APPLICATION = { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application' };

const RIG_HOME = process.env.RIG_HOME ?? join(homedir(), '.cache/crosswave-rig');

export interface RigOptions {
  /** Starts Argo CD, with an empty repository at https://github.com/acme/platform.git. */
  readonly argocd?: boolean;
  /** CRDs to install at once, as for `installCrds`. */
  readonly crds?: readonly string[];
  /** More versions under which Crossplane's chart is served. */
  readonly chartVersions?: readonly string[];
}

async function run(program: string, args: readonly string[], env: NodeJS.ProcessEnv) {
  return (await promisify(execFile)(program, args, { env: { ...process.env, ...env }, maxBuffer: 2 ** 28 })).stdout;
}

/** Runs one of the rig's programs (argocd, helm, kustomize) with no cluster in reach. */
export function rigTool(program: string, ...args: string[]) {
  return run(join(RIG_HOME, 'tools/bin', program), args, { KUBECONFIG: '/dev/null' });
}

/** Registers a cluster with Argo CD. To gzip what that fetches would take a quarter of the API server's time. */
function clusterSecret(name: string, server: string, access = {}) {
  const metadata = { name, namespace: 'argocd', labels: { 'argocd.argoproj.io/secret-type': 'cluster' } };
  const config = JSON.stringify({ ...access, disableCompression: true });
  return { apiVersion: 'v1', kind: 'Secret', metadata, stringData: { name, server, config } };
}

/** Starts etcd, an API server and, on request, Argo CD. Call `stop()` in `afterAll` or `onTestFinished`. */
export async function startRig({ argocd = false, crds = [], chartVersions = [] }: RigOptions = {}) {
  const name = `test-${process.pid}-${randomBytes(4).toString('hex')}`;
  const flags = [...(argocd ? ['--argocd'] : []), ...chartVersions.flatMap((version) => ['--chart-version', version])];
  await run(sharedPath('rig/up'), flags, { RIG_HOME, RIG_NAME: name, RIG_CRDS: sharedPath('crds') });
  const rig = new Rig(name, argocd);
  try {
    if (argocd) await rig.api.apply(clusterSecret('in-cluster', 'https://kubernetes.default.svc'));
    await rig.installCrds(...crds);
  } catch (error) {
    await rig.stop();
    throw error;
  }
  return rig;
}

export class Rig {
  readonly api: Api;
  readonly kubeconfig: string;
  /** The work tree whose commits Argo CD sees. */
  readonly repo: string;
  /** What a child process needs to reach this cluster, and no other. */
  readonly env: Record<string, string>;
  private readonly folder: string;
  private readonly bridges: (() => void)[] = [];
  private keepLogs = false;

  constructor(
    readonly name: string,
    private readonly argocd: boolean,
  ) {
    this.folder = join(RIG_HOME, 'run', name);
    this.kubeconfig = join(this.folder, 'kubeconfig');
    this.repo = join(this.folder, 'platform');
    this.api = Api.fromKubeconfig(this.kubeconfig);
    this.env = {
      KUBECONFIG: this.kubeconfig,
      KUBECACHEDIR: join(this.folder, 'kubecache'),
      PATH: `${join(RIG_HOME, 'tools/bin')}${delimiter}${process.env.PATH}`,
      NO_PROXY: '127.0.0.1',
      no_proxy: '127.0.0.1',
    };
  }

  /** Returns stdout, and throws with stderr when kubectl fails. */
  kubectl(...args: string[]) {
    return run('kubectl', ['--kubeconfig', this.kubeconfig, ...args], this.env);
  }

  /** Takes CRD objects, upstream projects (`crossplane`) and globs over names (`*.iam.aws.m.upbound.io`). */
  installCrds(...sources: (string | Target)[]) {
    return installCrds(this.api, sources);
  }

  /** Makes `path` in the repository a copy of `folder`, commits, and returns the commit's hash. */
  async commit(folder: string, path = 'dist') {
    const git = (...args: string[]) => run('git', ['-C', this.repo, ...args], { GIT_CONFIG_GLOBAL: '/dev/null' });
    rmSync(join(this.repo, path), { recursive: true, force: true });
    cpSync(folder, join(this.repo, path), { recursive: true });
    await git('add', '--all');
    await git('commit', '--quiet', '--allow-empty', '--message', `Update ${path}`);
    return (await git('rev-parse', 'HEAD')).trim();
  }

  /** Lets Argo CD, which has a network namespace of its own, reach another rig, and registers that as a cluster. */
  async addCluster(name: string, other: Rig) {
    const { clusters, users } = load(readFileSync(other.kubeconfig, 'utf8')) as any;
    const { server, 'certificate-authority-data': caData } = clusters[0].cluster;
    if (other !== this) this.bridges.push(await bridge(this.folder, Number(new URL(server).port)));
    await this.api.apply(
      clusterSecret(name, server, { bearerToken: users[0].user.token, tlsClientConfig: { caData } }),
    );
  }

  applications() {
    return this.api.list(APPLICATION);
  }

  /** Makes Argo CD look at Git now, as a webhook would, instead of minutes later. */
  async refresh() {
    const patch = { metadata: { annotations: { 'argocd.argoproj.io/refresh': 'normal' } } };
    await Promise.all((await this.applications()).map((app) => this.api.patch(app, patch).catch(ignoring(404))));
  }

  /** `waitFor`, whose failure also says what each Application is doing and where the logs are kept. */
  waitFor<T>(what: string, probe: () => T | Promise<T>, options: WaitOptions = {}) {
    const explain = async () => {
      this.keepLogs = true;
      const apps = this.argocd ? (await this.applications()).map(describeApplication) : [];
      return [await options.explain?.(), ...apps, `Logs: ${join(this.folder, 'logs')}`].filter(Boolean).join('\n');
    };
    return waitFor(what, probe, { ...options, explain });
  }

  async stop() {
    for (const close of this.bridges) close();
    this.api.close();
    await run(sharedPath('rig/down'), [], { RIG_HOME, RIG_NAME: this.name });
    if (!this.keepLogs) rmSync(this.folder, { recursive: true, force: true });
  }
}

function describeApplication({ metadata, status = {} }: any) {
  const { sync, health, operationState: operation, conditions = [], resources = [] } = status;
  const unsettled = resources.filter(
    (r: any) => r.status !== 'Synced' || (r.health?.status ?? 'Healthy') !== 'Healthy',
  );
  return [
    `${metadata.name}: ${sync?.status}, ${health?.status}, operation ${operation?.phase}: ${operation?.message}`,
    ...conditions.map((condition: any) => `${condition.type}: ${condition.message}`),
    ...unsettled.map((r: any) => `${r.kind} ${r.name}: ${r.status}, ${r.health?.status} ${r.health?.message ?? ''}`),
  ].join('\n  ');
}
