import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Cluster, type Platform, status, type StatusOptions, verify, type VerifyOptions } from 'crosswave';
import { load } from 'js-yaml';
import { createPilot } from '../../../apps/pilot';
import { crosswave } from '../../support/cli';
import type { MemoryCloud } from '../stand-in';
import { type Install, prepareInstall } from '../support/install';
import type { User } from '../support/api';

export const IAM_ROLE = { apiVersion: 'platform.acme.io/v1alpha1', kind: 'IamRole' };
export const ROLE = { apiVersion: 'iam.aws.m.upbound.io/v1beta1', kind: 'Role' };

export function claim(name: string, namespace = 'canary') {
  return { ...IAM_ROLE, metadata: { name, namespace }, spec: { serviceAccountName: name, access: ['read-artifacts'] } };
}

/** One of the pilot's clusters, as its operator meets it: through a kubeconfig and dist/. */
export class Operated {
  install!: Install;
  private readonly scratch = mkdtempSync(join(tmpdir(), 'crosswave-'));

  constructor(readonly name: string) {}

  async start(cloud?: MemoryCloud) {
    this.install = await prepareInstall(this.name, { cloud, interval: 300 });
  }

  async stop() {
    await this.install?.stop();
    rmSync(this.scratch, { recursive: true });
  }

  get api() {
    return this.install.rig.api;
  }

  get faults() {
    return this.install.standIn.faults;
  }

  get cloud() {
    return this.install.standIn.cloud;
  }

  get options() {
    return { kubeconfig: this.install.rig.kubeconfig, dist: join(this.install.rig.repo, 'dist'), timeoutSeconds: 60 };
  }

  status(options: StatusOptions = {}) {
    return status({ ...this.options, ...options });
  }

  verify(options: Partial<VerifyOptions> = {}) {
    return verify({ ...this.options, cluster: this.name, waitSeconds: 120, ...options });
  }

  cli(...args: string[]) {
    return crosswave([...args, '--request-timeout=60s'], { cwd: this.install.rig.repo, env: this.install.rig.env });
  }

  /** The first status that has a finding of this rule. */
  findingOf(rule: string) {
    return this.install.waitFor(rule, async () => (await this.status()).findings.find((each) => each.rule === rule));
  }

  endFaults() {
    for (const fault of Object.keys(this.faults)) this.faults[fault] = undefined;
    this.cloud.refuse = undefined;
  }

  /** Ends every fault, and waits until nothing is left of them. */
  async recover() {
    this.endFaults();
    let looks = 0;
    await this.install.waitFor('a status with no finding', async () => {
      const { ready, findings } = await this.status();
      // Argo CD would take minutes to look again by itself.
      if (findings.some(({ rule }) => rule === 'status/chart-not-ready') && ++looks % 10 === 1)
        await this.install.rig.refresh();
      if (findings.length > 0) throw new Error(JSON.stringify(findings));
      return ready;
    });
  }

  /** The rig's kubeconfig, with other fields for its user. */
  kubeconfigWith(user: object) {
    const config: any = load(readFileSync(this.install.rig.kubeconfig, 'utf8'));
    Object.assign(config.users[0].user, user);
    const file = join(mkdtempSync(join(this.scratch, 'user-')), 'config');
    writeFileSync(file, JSON.stringify(config));
    return file;
  }

  /** A kubeconfig for a new ServiceAccount that has only these rules. */
  async kubeconfigFor({ name }: User, rules: object[]) {
    const rbac = { apiVersion: 'rbac.authorization.k8s.io/v1', metadata: { name } };
    const subject = { kind: 'ServiceAccount', name, namespace: 'default' };
    await this.api.apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace: 'default' } });
    await this.api.apply({ ...rbac, kind: 'ClusterRole', rules });
    const roleRef = { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name };
    await this.api.apply({ ...rbac, kind: 'ClusterRoleBinding', roleRef, subjects: [subject] });
    return this.kubeconfigWith({
      token: (await this.install.rig.kubectl('create', 'token', name, '-n=default')).trim(),
    });
  }

  /** Commits the pilot with a change to this cluster. Returns the commit's hash. */
  push(change: (cluster: Cluster, platform: Platform) => unknown = () => {}) {
    const platform = createPilot();
    const cluster = platform.node.findChild(this.name) as Cluster;
    change(cluster, platform);
    const outdir = mkdtempSync(join(this.scratch, 'dist-'));
    platform.synth({ outdir, clusters: [this.name] });
    return this.install.push(outdir);
  }
}
